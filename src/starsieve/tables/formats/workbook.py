"""Excel workbooks. A sheet becomes text, so that titles and notes are found as in any CSV."""

import logging
import re

import polars as pl

from starsieve.errors import StarsieveError, some_of

log = logging.getLogger(__name__)

_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"


def is_workbook(head: bytes) -> bool:
    return head.startswith(_MAGIC)


def as_delimited(data: bytes, name: str) -> bytes:
    """A workbook's first sheet that holds anything, with tabs. Any other file stays as it is."""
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
        book = fastexcel.read_excel(data)
        for title in book.sheet_names:
            text, numbers = (
                book.load_sheet(title, header_row=None, dtypes=kind).to_polars()
                for kind in ("string", "float")
            )
            if not text.is_empty():
                break
        else:
            raise StarsieveError(f"{name}: the workbook is empty. Check that it was saved whole.")
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0]
        raise StarsieveError(
            f"{name}: this is no workbook, or a damaged or locked one ({cause}). Save it again."
        ) from None
    if others := [other for other in book.sheet_names if other != title]:
        log.warning(f"{name}: read the sheet {title}, and not {some_of(others)}.")
    cells = pl.DataFrame(map(_with_all_digits, text.iter_columns(), numbers.iter_columns()))
    _warn_of_dated_genes(text, name)
    return cells.write_csv(include_header=False, separator="\t").encode()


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
