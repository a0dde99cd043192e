"""Excel workbooks. A sheet becomes text, so that titles and notes are found as in any CSV."""

import io
import logging
import re
import zipfile
import zlib
from typing import Any

import polars as pl

from starsieve.errors import StarsieveError, some_of
from starsieve.files.layout import is_number
from starsieve.tables.columns import names_genes
from starsieve.tables.formats.merged_cells import Merge, filled, merges_of

log = logging.getLogger(__name__)

_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_MOST_UNPACKED = 1000  # times the file's size
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, ValueError, OSError)
_SAMPLE_SHEET = re.compile("sample|label|meta|pheno|clinic|design|coldata", re.IGNORECASE)
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"


def is_workbook(head: bytes) -> bool:
    return head.startswith(_MAGIC)


def as_delimited(data: bytes, name: str, sheet: str | None = None, is_side: bool = False) -> bytes:
    """A workbook's `sheet`, or its first that holds anything, with tabs. Other files stay.

    For a side file, a sheet that is named like a list of samples comes first.
    """
    if not is_workbook(data):
        return data
    try:
        import fastexcel
    except ImportError:
        raise StarsieveError(
            f"{name}: a workbook needs the fastexcel package. Install starsieve[omics], or save "
            "the sheet as CSV."
        ) from None
    try:
        _check_archive(data)
        book = fastexcel.read_excel(data)
        titles = _titles(book, sheet, name)
        if is_side:
            titles = sorted(titles, key=lambda title: not _SAMPLE_SHEET.search(title))
        title, text, numbers, merges = _first_filled(book, titles, data, name)
    except StarsieveError:
        raise
    except (fastexcel.FastExcelError, RuntimeError, *_DAMAGE) as error:
        cause = str(error).partition("\n")[0]
        raise StarsieveError(
            f"{name}: this is no workbook, or a damaged or locked one ({cause}). Save it again."
        ) from None
    if not sheet and (others := [other for other in book.sheet_names if other != title]):
        remedy = "" if is_side else " `sheet=` picks another."
        log.warning(f"{name}: read the sheet {title}, and not {some_of(others)}.{remedy}")
    cells = pl.DataFrame(map(_with_all_digits, text.iter_columns(), numbers.iter_columns()))
    _warn_of_dated_genes(text, name)
    if merges:
        cells = _with_one_header(filled(cells, merges), merges)
    return cells.write_csv(include_header=False, separator="\t").encode()


def _check_archive(data: bytes) -> None:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED * len(data):
                raise ValueError(f"it unpacks to over {_MOST_UNPACKED:,} times its size")
            if part := archive.testzip():
                raise ValueError(f"its part {part} fails its checksum")


def _titles(book: Any, sheet: str | None, name: str) -> list[str]:
    """The sheets to try. One may be asked for in any letter case, or by its number from 1."""
    titles = book.sheet_names
    if sheet is None:
        return titles
    found = [title for title in titles if title.strip().casefold() == sheet.strip().casefold()]
    found += [title for number, title in enumerate(titles, 1) if str(number) == sheet]
    if not found:
        raise StarsieveError(f"{name}: there is no sheet {sheet}. It has {some_of(titles, 20)}.")
    return found[:1]


def _first_filled(
    book: Any, titles: list[str], data: bytes, name: str
) -> tuple[str, pl.DataFrame, pl.DataFrame, list[Merge]]:
    """A sheet's title, its cells as text and as numbers, and its merged ranges."""
    for title in titles:
        merges = merges_of(data, title, name)
        text, numbers = (
            book.load_sheet(title, header_row=None, dtypes=kind).to_polars()
            for kind in ("string", "float")
        )
        if not text.is_empty():
            return title, text, numbers, merges
    what = f"sheet {titles[0]}" if len(titles) == 1 < len(book.sheet_names) else "workbook"
    raise StarsieveError(f"{name}: the {what} is empty. Check that it was saved whole.")


def _with_one_header(cells: pl.DataFrame, merges: list[Merge]) -> pl.DataFrame:
    """Merged cells above the header group its columns. Above samples, they name the classes."""
    at = next((row for row in range(cells.height - 2) if len(set(cells.row(row))) > 2), None)
    if at is None or not any(merge.top == at and merge.left < merge.right for merge in merges):
        return cells
    band, header = list(cells.row(at)), cells.row(at + 1)
    if any(is_number(cell) for cell in header if cell):
        return cells
    rows = [[below or above for above, below in zip(band, header, strict=True)]]
    if names_genes(rows[0][0] or "gene"):
        rows.append(["class", *band[1:]])
    return pl.concat([pl.DataFrame(rows, cells.schema, orient="row"), cells[at + 2 :]])


def _with_all_digits(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, fastexcel rounds a number to nine decimals."""
    is_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    exact = numbers.cast(pl.String).zip_with(is_rounded, text)
    return exact.str.replace(_MIDNIGHT, "$1").alias(text.name)


def _warn_of_dated_genes(text: pl.DataFrame, name: str) -> None:
    for names in (text.to_series(0).drop_nulls().to_list(), [c for c in text.row(0) if c]):
        dates = [cell[:10] for cell in names if re.match(_MIDNIGHT, cell)]
        if 0 < 4 * len(dates) <= len(names):
            log.warning(
                f"{name}: some names are dates ({some_of(dates, 3)}). Excel does that to genes "
                "such as SEPT2 and MARCH1; restore them from the original file."
            )
