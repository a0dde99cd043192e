"""What fastexcel does not tell of an .xlsx sheet: how far it reaches, and its merged cells."""

import io
import re
import zipfile
from typing import NamedTuple
from xml.etree import ElementTree

import polars as pl

from starsieve.errors import StarsieveError

MOST_CELLS = 100_000_000  # from the first filled cell to the last; each takes 32 bytes at once
_FILLED = r"""<(?:\w+:)?c\s[^>]*?\br=["'][A-Za-z]+\d+["'](?:[^>]*[^/])?>"""
_MERGED = re.compile(r"""<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})""")


class Merge(NamedTuple):
    """Rows and columns from the sheet's first filled ones. The last ones belong to it."""

    top: int
    left: int
    bottom: int
    right: int


def merges_of(data: bytes, title: str, name: str) -> list[Merge]:
    """Also refuses a sheet that would fill the memory."""
    if not data.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        xml = archive.read(_sheet_path(archive, title)).decode(errors="replace")
    tags = pl.Series([xml]).str.extract_all(_FILLED).explode().drop_nulls()
    if tags.is_empty():
        return []
    places = tags.str.extract_groups(r"""\br=["']([A-Za-z]+)(\d+)""").struct.unnest()
    columns = [_column_number(letters) for letters in places["1"].unique()]
    rows = places["2"].cast(pl.Float64).to_numpy()
    top, left = int(rows.min()), min(columns)
    height, width = int(rows.max()) - top + 1, max(columns) - left + 1
    if height * width > min(MOST_CELLS, 1_000_000 + 1000 * len(tags)):
        raise StarsieveError(
            f"{name}: the sheet {title} spans {height:,} rows and {width:,} columns, which is too "
            "many. Delete any stray cell far from the table, or save the sheet as CSV."
        )
    return [
        Merge(int(up) - top, _column_number(a) - left, int(down) - top, _column_number(b) - left)
        for a, up, b, down in (_MERGED.findall(xml) if "mergeCell" in xml else ())
    ]


def filled(cells: pl.DataFrame, merges: list[Merge]) -> pl.DataFrame:
    """Give every cell of a merged range its value. A title or a note stays one cell."""
    grid = cells.to_numpy().astype(object)
    n_filled = cells.select(pl.sum_horizontal(pl.all().is_not_null())).to_series()
    for top, left, bottom, right in merges:
        is_inside = 0 <= top < cells.height and 0 <= left < cells.width
        if is_inside and (n_filled[top] > 1 or left == right):
            grid[top : bottom + 1, left : right + 1] = grid[top, left]
    return pl.DataFrame(dict(zip(cells.columns, grid.T.tolist(), strict=True)), cells.schema)


def _sheet_path(archive: zipfile.ZipFile, title: str) -> str:
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{part}"))
        for part in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    sheets = {sheet.get("name"): sheet.attrib for sheet in book.iterfind(".//{*}sheet")}
    (key,) = (value for label, value in sheets[title].items() if label.endswith("}id"))
    return "xl/" + targets[key].lstrip("/").removeprefix("xl/")


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(letters.upper()[:-9:-1]))
