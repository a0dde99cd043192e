"""Write ARFF, with sparse rows for a sparse table."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from starsieve.parallel import blocks
from starsieve.tables.columns import number_text
from starsieve.tables.formats.arff_header import ISO_DATE
from starsieve.tables.formats.arff_tokens import MISSING, quote
from starsieve.tables.matrices import is_sparse
from starsieve.tables.table import Table

_CELLS_AT_ONCE = 500_000


def arff_lines(table: Table, leading: list[pl.Series], label: str, relation: str) -> Iterator[str]:
    """The columns `leading`, then the features, then the labels under the name `label`."""
    yield f"@relation {quote(relation)}\n"
    for cells in leading:
        yield f"@attribute {quote(cells.name)} {_type_of(cells)}"
    for at, name in enumerate(table.feature_names):
        kind = _label_list(table.nominal[at]) if at in table.nominal else "numeric"
        yield f"@attribute {quote(name)} {kind}"
    if table.y is not None:
        levels = dict.fromkeys([*table.label_levels, *np.unique(table.y[table.y != ""]).tolist()])
        yield f"@attribute {quote(label)} {_label_list(list(levels))}"
    yield "\n@data"

    before = [_tokens(cells) for cells in leading]
    last = len(leading) + len(table.feature_names)
    for row, (columns, tokens) in enumerate(_feature_rows(table)):
        cells_of_row = [column[row] for column in before] + tokens
        if table.y is not None:
            cells_of_row.append(quote(table.y[row]) if table.y[row] else MISSING)
        if columns is None:
            line = ",".join(cells_of_row)
        else:
            places = [*range(len(leading)), *(column + len(leading) for column in columns), last]
            line = "{" + ",".join(map("{} {}".format, places, cells_of_row)) + "}"
        weight = 1.0 if table.weights is None else float(table.weights[row])
        yield line if weight == 1 else f"{line},{{{weight!r}}}"


def _feature_rows(table: Table) -> Iterator[tuple[list[int] | None, list[str]]]:
    """Each row's tokens, and for a sparse row the columns that they belong to."""
    width = len(table.feature_names)
    levels = pl.Series(
        [quote(n) for names in table.nominal.values() for n in names], dtype=pl.String
    )
    first_level = np.full(width, -1)
    first_level[list(table.nominal)] = np.cumsum([0, *map(len, table.nominal.values())])[:-1]
    cells_a_row = table.X.size // max(len(table), 1) + 1
    for rows in blocks(len(table), _CELLS_AT_ONCE // cells_a_row + 1):
        X = table.X[rows]
        if is_sparse(X):
            X = X.sorted_indices()
            values, columns, starts = X.data, X.indices, X.indptr
        else:
            values, columns = X.ravel(), np.tile(np.arange(width), len(X))
            starts = np.arange(len(X) + 1) * width
        text = number_text(values).replace({"inf": "Infinity", "-inf": "-Infinity"})
        nominal = np.flatnonzero((first_level[columns] >= 0) & ~np.isnan(values))
        names = levels.gather(first_level[columns[nominal]] + values[nominal].astype(np.int64))
        tokens = text.scatter(nominal, names).fill_null(MISSING).to_list()
        for start, stop in pairwise(starts):
            yield columns[start:stop].tolist() if is_sparse(X) else None, tokens[start:stop]


def _label_list(levels: list[str]) -> str:
    return "{" + ",".join(map(quote, levels)) + "}"


def _type_of(cells: pl.Series) -> str:
    if cells.dtype.is_temporal():
        return f'date "{ISO_DATE}{".SSS" if _has_milliseconds(cells) else ""}"'
    return "numeric" if cells.dtype.is_numeric() else "string"


def _tokens(cells: pl.Series) -> list[str]:
    cells = cells.alias("")
    if cells.dtype.is_temporal():
        cells = cells.dt.strftime("%Y-%m-%dT%H:%M:%S" + "%.3f" * _has_milliseconds(cells))
    return [MISSING if text is None else quote(text) for text in cells.cast(pl.String)]


def _has_milliseconds(dates: pl.Series) -> bool:
    return bool((dates.alias("").dt.millisecond() > 0).any())
