"""The layouts of the NIPS 2003 feature selection challenge: dense, sparse, and sparse binary."""

import re
from itertools import pairwise

import numpy as np
import polars as pl

from starsieve.arrays import Floats
from starsieve.errors import StarsieveError
from starsieve.tables.columns import row_numbers
from starsieve.tables.formats.svmlight import numbered_features, numbered_lines, sparse_rows
from starsieve.tables.table import Table


def read_nips(text: str, name: str, param: str = "") -> Table:
    """`param` is the text of the data set's .param file, which states the layout and the width."""
    stated = re.search(r"Number of features:\s*(\d{1,12})", param)
    width = int(stated[1]) if stated else None
    lines = numbered_lines(text, name)
    if ":" in text or "sparse" in param.replace("non-sparse", "") or _lists_columns(lines, param):
        X, names = sparse_rows(lines, name, with_values=":" in text, width=width)
    else:
        X = _dense_rows(lines.filter(pl.col("text").str.contains(r"\S")), name, width)
        names = numbered_features(range(1, X.shape[1] + 1))
    return Table(X, names, row_numbers(X.shape[0]))


def _lists_columns(lines: pl.DataFrame, param: str) -> bool:
    """Without a .param file: rows of several lengths, each of rising whole numbers."""
    rows = [line.split() for line in lines["text"].head(50) if line.strip()]
    return (
        not param
        and len({len(row) for row in rows}) > 1
        and all(word.isdecimal() and len(word) < 12 for row in rows for word in row)
        and all(int(low) < int(high) for row in rows for low, high in pairwise(row))
    )


def _dense_rows(lines: pl.DataFrame, name: str, width: int | None) -> Floats:
    rows: list[Floats] = []
    for number, line in lines.iter_rows():
        try:
            rows.append(np.array(line.split(), float))
        except ValueError as error:
            raise StarsieveError(f"{name}, line {number:,}: {error}. Write numbers.") from None
        if len(rows[-1]) != (width := width or len(rows[0])):
            raise StarsieveError(
                f"{name}, line {number:,}: this row has {len(rows[-1]):,} values, but the table "
                f"has {width:,} columns. Check that the file was saved whole."
            )
    return np.array(rows).reshape(len(rows), width or 0)
