"""Give a column another role than feature: label, id or group."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from starsieve.arrays import Array
from starsieve.errors import StarsieveError
from starsieve.tables.columns import (
    as_extra,
    as_labels,
    as_series,
    as_text,
    level_names,
    require_column,
    warn_of_lookalikes,
)
from starsieve.tables.matrices import is_sparse, to_dense
from starsieve.tables.table import Table

_MOST_NUMBERED_CLASSES = 100
_NUMBERED = re.compile(r"f\d+")


def column_names(table: Table) -> list[str]:
    return [*table.extras, *table.feature_names]


def column_cells(table: Table, name: str) -> pl.Series:
    """A feature or an extra column, by its exact name. Nominal cells are text."""
    if name in table.extras:
        return as_series(name, table.extras[name])
    at = table.feature_names.index(name)
    cells = to_dense(table.X[:, [at]]).ravel()
    if at in table.nominal:
        return level_names(cells, table.nominal[at]).alias(name)
    return pl.Series(name, cells, nan_to_null=True)


def without_column(table: Table, name: str) -> Table:
    if name in table.extras:
        return replace(table, extras={k: cells for k, cells in table.extras.items() if k != name})
    return table.take_columns([at for at, other in enumerate(table.feature_names) if other != name])


def take_out(table: Table, name: str, file: str = "The table") -> tuple[Table, Array]:
    """Return the table without this column, and the column's cells as text, "" where missing."""
    names = column_names(table)
    name = names[require_column(names, name, file)]
    return without_column(table, name), as_labels(column_cells(table, name))


def as_no_feature(table: Table, name: str) -> Table:
    """Move a column to the extras."""
    cells = as_extra(column_cells(table, name))
    return replace(without_column(table, name), extras=table.extras | {name: cells})


def with_label(table: Table, name: str) -> Table:
    """Make this column the labels. Declared levels stand as they are, even one named NA."""
    levels = [] if name in table.extras else table.nominal.get(table.feature_names.index(name), [])
    cells = column_cells(table, name)
    y = as_text(cells) if levels else as_labels(cells)
    if not levels:
        warn_of_lookalikes(np.unique(y).tolist(), f"The column {name}")
    return replace(without_column(table, name), y=y, label_name=name, label_levels=levels)


def with_ids(table: Table, name: str) -> Table:
    """Make this column the ids, unless its cells repeat: `id` may be a word that is counted."""
    ids = as_text(column_cells(table, name)).tolist()
    if name not in table.extras and len(set(ids)) < len(ids):
        return table
    return replace(as_no_feature(table, name), ids=ids)


def with_features(table: Table, names: Sequence[str]) -> Table:
    """Add those of a model's columns that a few new rows hold without showing it.

    Categories that do not repeat in so few rows were set aside as ids or free text, and an
    svmlight file ends at the last column that it uses.
    """
    present = set(table.feature_names)
    absent = [name for name in names if name not in present]
    texts = [name for name in absent if name in table.extras]
    is_numbered = is_sparse(table.X) and all(map(_NUMBERED.fullmatch, table.feature_names))
    zeros = [name for name in absent if is_numbered and _NUMBERED.fullmatch(name)]
    if not texts and not zeros:
        return table
    codes, nominal = np.empty((len(table), len(texts))), dict(table.nominal)
    for at, name in enumerate(texts):
        cells = as_labels(column_cells(table, name))
        levels = np.unique(cells[cells != ""])
        codes[:, at] = np.where(cells == "", np.nan, np.searchsorted(levels, cells))
        nominal[len(present) + at] = levels.tolist()
    if is_sparse(table.X):
        from scipy import sparse

        blank = sparse.csr_array((len(table), len(zeros)))
        X = sparse.hstack([table.X, sparse.csr_array(codes), blank], format="csr")
    else:
        X = np.hstack([table.X, codes])
    return replace(table, X=X, feature_names=table.feature_names + texts + zeros, nominal=nominal)


def check_classes(labels: Array, place: str) -> None:
    """Refuse a measured quantity that was given as the class."""
    values = np.unique(labels[labels != ""])
    if not len(values):
        raise StarsieveError(f"{place}: no row has a label. Give labels with --labels FILE.")
    numbers = pl.Series(values).str.replace(",", ".").cast(pl.Float64, strict=False)
    is_measured = len(values) > 20 and ((numbers % 1 != 0).any() or 2 * len(values) > len(labels))
    if not numbers.null_count() and (is_measured or len(values) > _MOST_NUMBERED_CLASSES):
        raise StarsieveError(
            f"{place}: the labels are {len(values):,} different numbers in {len(labels):,} rows, "
            "so they are a measurement, not classes. Name the column of classes with "
            "--label-column, or cut the numbers into a few classes first."
        )
    if len(values) == len(labels) > 20:
        raise StarsieveError(
            f"{place}: every row has a label of its own, so they are no classes. "
            "Name the column of classes with --label-column."
        )
