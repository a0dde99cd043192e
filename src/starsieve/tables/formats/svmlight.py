"""Sparse rows as text: svmlight's `label 3:0.5 7:1`, and the two sparse NIPS 2003 layouts."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from starsieve.arrays import Matrix
from starsieve.errors import StarsieveError
from starsieve.files.delimited import check_width, split_lines
from starsieve.tables.columns import row_numbers
from starsieve.tables.matrices import sparse_matrix
from starsieve.tables.table import Table

_CHARACTERS_AT_ONCE = 4 * 2**20


def read_svmlight(text: str, name: str) -> Table:
    """The labels become the extra column `label`, and query ids the extra column `qid`."""
    lines = numbered_lines(text, name).with_columns(pl.col("text").str.replace("#.*", ""))
    lines = lines.filter(pl.col("text").str.contains(r"\S"))
    parts = lines["text"].str.extract_groups(r"^\s*(?:([^\s:]+)(?:\s+|$))?(?:qid:(\S+))?(.*)$")
    labels, queries, cells = parts.struct.unnest().get_columns()
    several = lines.filter(labels.str.contains(",", literal=True))
    if len(several):
        raise StarsieveError(
            f"{name}, line {several['line'][0]:,}: multi-label rows are not supported. "
            "Give each row one label."
        )
    extras = {"label": labels.str.strip_prefix("+"), "qid": queries}
    X, names = sparse_rows(lines.with_columns(text=cells), name, with_values=True)
    return Table(
        X,
        names,
        row_numbers(len(lines)),
        extras={title: text.to_numpy() for title, text in extras.items() if text.count()},
    )


def numbered_lines(text: str, name: str) -> pl.DataFrame:
    lines = split_lines(text, name)
    lines = lines if lines[-1] else lines[:-1]
    return pl.DataFrame({"text": lines}, {"text": pl.String}).with_row_index("line", 1)


def numbered_features(numbers: range) -> list[str]:
    """Names for the columns of a format that has none: `f7` is the file's column 7."""
    return [f"f{number}" for number in numbers]


def sparse_rows(
    lines: pl.DataFrame, name: str, with_values: bool, width: int | None = None
) -> tuple[Matrix, list[str]]:
    """Read lines of `column:value`, or of the columns that are 1. Return matrix and names.

    Columns count from 1, unless some row has a column 0.
    """
    cells = pl.concat(_cells(block, name, with_values) for block in _blocks(lines))
    rows, columns, values = (cells[part].to_numpy() for part in ("row", "column", "value"))
    first = int(columns.min(initial=1))
    used = int(columns.max(initial=0)) + 1 - first
    check_width(max(used, width or 0), name)
    if width is not None and used > width:
        raise StarsieveError(
            f"{name}, line {lines['line'][int(rows[columns.argmax()])]:,}: column {used:,} is "
            f"past the {width:,} that the .param file states. Correct one of the two files."
        )
    width = width or used
    matrix = sparse_matrix(rows, columns - first, np.ones(len(rows)), (len(lines), width))
    if matrix.nnz < len(rows):  # SciPy adds up the cells that share a place
        line = lines["line"][int(matrix.tocoo().row[matrix.data.argmax()])]
        raise StarsieveError(f"{name}, line {line:,}: a column is given twice. Give it once.")
    if with_values:
        matrix = sparse_matrix(rows, columns - first, values, matrix.shape)
    return matrix, numbered_features(range(first, first + width))


def _blocks(lines: pl.DataFrame) -> Iterator[pl.DataFrame]:
    lines = lines.with_row_index("row")
    size = int(lines["text"].str.len_bytes().cast(pl.Int64).sum())
    step = max(1, len(lines) * _CHARACTERS_AT_ONCE // (size + 1))
    return (lines.slice(start, step) for start in range(0, max(len(lines), 1), step))


def _cells(block: pl.DataFrame, name: str, with_values: bool) -> pl.DataFrame:
    words = block.select("row", "line", word=pl.col("text").str.extract_all(r"\S+"))
    words = words.explode("word").drop_nulls()
    halves = pl.col("word").str.splitn(":", 2).struct
    cells = words.with_columns(
        column=(halves[0] if with_values else pl.col("word")).cast(pl.Int64, strict=False),
        value=halves[1].cast(pl.Float64, strict=False) if with_values else 1.0,
    )
    wrong = cells.filter((pl.col("column").fill_null(-1) < 0) | pl.col("value").is_null())
    if len(wrong):
        wanted = "column:value, such as 3:0.5" if with_values else "the number of a column"
        raise StarsieveError(
            f"{name}, line {wrong['line'][0]:,}: cannot read {wrong['word'][0][:60]!r}. "
            f"Write {wanted}."
        )
    return cells.select("row", "column", "value")
