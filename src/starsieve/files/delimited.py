"""CSV, TSV and their kin, as people save them."""

import csv
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from starsieve.arrays import Integers
from starsieve.errors import StarsieveError
from starsieve.files.cells import to_numbers, unguarded, unique_names
from starsieve.files.layout import (
    BLANKS,
    HeaderTest,
    Layout,
    find_layout,
    is_number,
    split_line,
    with_header_on_one_line,
)

__all__ = ["Grid", "check_width", "read_delimited", "read_grid", "split_lines", "to_numbers"]

log = logging.getLogger(__name__)

MAX_COLUMNS = 5_000_000
_CELLS_AT_ONCE = 500_000
_ID_HEADER = re.compile(r"(\w*[ _])?(id|name)|oid|star|object|sample", re.IGNORECASE)
_TOTALS = r"(?i)^(grand )?(totals?|sum|mean|average):?$"


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells as one String series, row after row, so that wide tables cost no more than long ones.

    A column without a header is named `column_1`, `column_2` and so on by its place.
    """

    names: list[str]
    cells: pl.Series
    line_numbers: Integers
    has_header: bool

    def column(self, position: int) -> pl.Series:
        return self.cells.gather_every(len(self.names), position).alias(self.names[position])


def read_delimited(text: str, name: str, *, is_header: HeaderTest | None = None) -> pl.DataFrame:
    """The file `name`, whose content is `text`, as String columns. Empty cells are null."""
    grid = read_grid(text, name, is_header=is_header)
    return pl.DataFrame([grid.column(position) for position in range(len(grid.names))])


def read_grid(text: str, name: str, *, is_header: HeaderTest | None = None) -> Grid:
    """Like `read_delimited`. Titles, comments, empty rows and footers are left out."""
    lines = split_lines(with_header_on_one_line(text) if '"' in text[:4096] else text, name)
    if not text or text.isspace():
        raise StarsieveError(f"{name}: the file is empty. Check that it was saved whole.")
    layout = find_layout(lines, is_header)
    width = len(layout.header)
    check_width(width, name)
    rows = _drop_notes(_split_rows(lines, layout, name), layout, name)
    _check_lengths(rows, width, name)
    cells = _clean_cells(rows, width, may_be_guarded="'" in text)
    header = pl.select(unguarded(pl.lit(pl.Series(layout.header)))).to_series().to_list()
    filled = cells.is_not_null().to_numpy().reshape(-1, width).any(axis=0)
    kept = filled | np.array([bool(title) for title in header])
    if not kept.any():
        raise StarsieveError(f"{name}: no rows were found. Check that it holds a table.")
    if not kept.all():
        cells = cells.filter(np.tile(kept, len(rows)))
    titles = [title for title, keep in zip(header, kept, strict=True) if keep]
    names = [title or f"column_{place}" for place, title in enumerate(titles, 1)]
    return Grid(unique_names(names, name), cells, rows["line"].to_numpy(), any(header))


def split_lines(text: str, name: str) -> list[str]:
    """The lines of a text file with any of the three line endings."""
    if "\0" in text[:4096]:
        raise StarsieveError(f"{name}: this is not a text file. Save it as CSV or TSV.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.lstrip("\ufeff").rstrip("\x1a").split("\n")
    if len(text) > MAX_COLUMNS:
        at = max(range(len(lines)), key=lambda at: len(lines[at]))
        check_width(max(lines[at].count(mark) for mark in ",;\t|") + 1, f"{name}, line {at + 1:,}")
    return lines


def check_width(n_columns: int, place: str) -> None:
    if n_columns > MAX_COLUMNS:
        raise StarsieveError(
            f"{place}: {n_columns:,} columns are more than the limit of {MAX_COLUMNS:,}. "
            "Split the table by columns."
        )


def _clean_cells(rows: pl.DataFrame, width: int, may_be_guarded: bool) -> pl.Series:
    cell = pl.col("cells")
    parts = [pl.Series("cells", [], pl.String)]
    for part in rows.iter_slices(_CELLS_AT_ONCE // width + 1):
        part = part.select(cell.list.head(width).explode().str.strip_chars())
        part = part.select(pl.when(cell != "").then(unguarded(cell) if may_be_guarded else cell))
        parts.append(part.to_series())
    return pl.concat(parts)


def _split_rows(lines: list[str], layout: Layout, name: str) -> pl.DataFrame:
    """The number and the cells of each line below the header."""
    body = pl.DataFrame({"text": lines[layout.first_row :]}, schema={"text": pl.String})
    if not body["text"].str.contains('"', literal=True).any():
        text = pl.col("text")
        blanks = layout.separator == BLANKS
        cells = text.str.extract_all(r"\S+") if blanks else text.str.split(layout.separator)
        return body.with_row_index("line", layout.first_row + 1).select("line", cells=cells)
    schema = pl.Schema({"line": pl.UInt32(), "cells": pl.List(pl.String)})
    rows, parts = _quoted_rows(lines, layout, name), []
    while part := list(islice(rows, _CELLS_AT_ONCE // len(layout.header) + 1)):
        numbers, cell_lists = zip(*part, strict=True)
        parts.append(pl.DataFrame([list(numbers), list(cell_lists)], schema, orient="col"))
    return pl.concat(parts)


def _quoted_rows(lines: list[str], layout: Layout, name: str) -> Iterator[tuple[int, list[str]]]:
    body, start = lines[layout.first_row :], layout.first_row + 1
    if layout.separator == BLANKS:
        yield from enumerate((split_line(line, BLANKS) for line in body), start)
        return
    ended = False

    def feed() -> Iterator[str]:
        nonlocal ended
        yield from (line + "\n" for line in body)
        ended = True

    reader = csv.reader(feed(), delimiter=layout.separator, skipinitialspace=True)
    number = start
    try:
        for cells in reader:
            if ended:
                raise csv.Error
            yield number, cells
            number = start + reader.line_num
    except csv.Error:
        raise StarsieveError(
            f'{name}, line {number:,}: a quote (") opens and never closes. Close or remove it.'
        ) from None


def _drop_notes(rows: pl.DataFrame, layout: Layout, name: str) -> pl.DataFrame:
    """Take out empty rows, comments, repeats of the header and the footer."""
    width, cells = len(layout.header), pl.col("cells")
    rows = rows.with_columns(
        first=cells.list.first().str.strip_chars().fill_null(""),
        length=cells.list.len(),
        filled=cells.list.eval(pl.element().str.contains(r"\S")).list.sum(),
    )
    first = pl.col("first")
    # "#12" is an id where it heads a whole row under ids, or among other text.
    among_ids = first.str.contains(r"^#[^\s#]") & (pl.col("length") == width)
    if _ID_HEADER.fullmatch(layout.header[0]):
        among_ids |= (pl.col("filled") == width) & (pl.col("length") == width) & (width > 2)
    else:
        among_ids &= ~first.str.contains(r"^(#.*|[+-]?[\d.,]*)$").all()
    rows = rows.filter(pl.col("filled") > 0, ~first.str.starts_with("#") | among_ids)
    if width > 1 and any(layout.header) and (rows["first"] == layout.header[0]).any():
        joined = cells.list.eval(pl.element().str.strip_chars()).list.join("\n")
        rows = rows.filter(joined != "\n".join(layout.header))
    n_notes = _count_footer(rows.tail(min(10, max(len(rows) - 1, 0))), width, layout.separator)
    if n_notes:
        log.warning("%s: left out the footer, from line %s.", name, f"{rows['line'][-n_notes]:,}")
    return rows.head(len(rows) - n_notes)


def _count_footer(tail: pl.DataFrame, width: int, separator: str) -> int:
    tail = tail.with_columns(total=pl.col("first").str.contains(_TOTALS))
    for count, row in enumerate(tail.reverse().iter_rows(named=True)):
        if row["length"] == width:
            is_note = width > 1 and row["filled"] == 1 and " " in row["first"]
        else:  # a row that was cut off or mistyped is a fault, not a note
            words = " ".join(row["cells"]).split()
            is_prose = len(words) > 2 * row["filled"] or row["filled"] == 1
            is_prose |= separator == BLANKS and 2 * sum(map(is_number, words)) < len(words)
            is_note = is_prose and not is_number(words[0])
        if not is_note and not (row["total"] and count == 0 and len(tail) > 1):
            return count
    return len(tail)


def _check_lengths(rows: pl.DataFrame, width: int, name: str) -> None:
    uneven = rows.filter(pl.col("length") != width)
    surplus = pl.col("cells").list.slice(width).list.join("").str.contains(r"\S")
    wrong = uneven.filter((pl.col("length") < width) | surplus)
    if len(wrong):
        raise StarsieveError(
            f"{name}, line {wrong['line'][0]:,}: this row has {wrong['length'][0]:,} cells, but "
            f"the table has {width:,} columns. Give every row one cell a column, and put quotes "
            "around text that holds the separator."
        )
