"""Give a column another role than feature: label, id or group."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from starsieve.arrays import Array, Mask
from starsieve.errors import StarsieveError, some_of
from starsieve.tables.columns import (
    as_extra,
    as_labels,
    as_series,
    as_text,
    level_names,
    no_such_column,
    require_column,
    warn_of_lookalikes,
)
from starsieve.tables.matrices import is_sparse, to_dense
from starsieve.tables.table import Table

FEW_CLASSES, _MOST_FRACTIONAL_CLASSES, _MOST_NUMBERED_CLASSES = 5, 20, 100
NOT_CLASSES = (
    "are a continuous measurement, not classes. Prediction is of classes: starsieve does no "
    "regression. To find the columns that track them, use select with ftest or lasso; or cut them "
    "into a few named classes, or name another column with `label_column=`."
)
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
    """Take a column out of a table, to serve as groups or labels.

    Parameters
    ----------
    table : Table
    name : str
        A feature or an extra, in any letter case.
    file : str
        What a message calls the table.

    Returns
    -------
    tuple
        The table without the column, and its cells as text, "" where missing.

    Examples
    --------
    >>> table = Table(np.array([[1.0, 7], [2, 9]]), ["gene", "patient"], ["s1", "s2"])
    >>> rest, patients = take_out(table, "Patient")
    >>> rest.feature_names, patients.tolist()
    (['gene'], ['7', '9'])
    """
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

    Parameters
    ----------
    table : Table
    names : sequence of str
        The model's columns.

    Returns
    -------
    Table

    Examples
    --------
    >>> new = Table(np.ones((1, 1)), ["age"], ["s1"], extras={"sex": np.array(["f"])})
    >>> with_features(new, ["age", "sex"]).nominal
    {1: ['f']}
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


def drop(table: Table, classes: Sequence[str] = (), columns: Sequence[str] = ()) -> Table:
    """Leave out the rows of some classes, and some columns.

    Parameters
    ----------
    table : Table
    classes, columns : sequence of str
        Exact names. One that the table lacks is an error, since it may be a slip of the pen.

    Returns
    -------
    Table

    Examples
    --------
    >>> table = Table(np.eye(3), ["a", "b", "c"], ["1", "2", "3"], np.array(["x", "y", "QC"]))
    >>> drop(table, classes=["QC"], columns=["b"])
    <Table: 2 rows, 2 features>
    """
    if classes:
        table = table.take_rows(~in_classes(np.asarray(table.y), classes))
    if not columns:
        return table
    dropped, names = set(columns), column_names(table)
    if absent := sorted(dropped.difference(names)):
        raise no_such_column(names, absent[0], "`drop_column=`")
    kept = [at for at, name in enumerate(table.feature_names) if name not in dropped]
    if not kept:
        raise StarsieveError("`drop_column=` leaves no column to learn from. Keep at least one.")
    extras = {name: cells for name, cells in table.extras.items() if name not in dropped}
    return replace(table.take_columns(kept), extras=extras)


def in_classes(labels: Array, classes: Sequence[str]) -> Mask:
    """Which rows are of the classes that are to be dropped."""
    known = np.unique(labels[labels != ""]).tolist()
    if absent := [name for name in classes if name not in known]:
        raise StarsieveError(
            f"`drop_class=`: there is no class {some_of(absent)}. "
            f"The classes are {some_of(known, 20)}."
        )
    return np.isin(labels, classes)


def check_classes(labels: Array, place: str = "The labels") -> None:
    """Refuse a measured quantity, or an id, that was given as the class."""
    labels = labels[labels != ""]
    values = np.unique(labels)
    if not len(values):
        raise StarsieveError(f"{place}: no row has a label. Give them with `labels=`.")
    numbers = pl.Series(values).str.replace(",", ".").cast(pl.Float64, strict=False)
    most = _MOST_FRACTIONAL_CLASSES if (numbers % 1 != 0).any() else _MOST_NUMBERED_CLASSES
    seldom_repeat = len(values) > FEW_CLASSES and 2 * len(values) > len(labels)
    if not numbers.null_count() and (seldom_repeat or len(values) > most):
        raise StarsieveError(
            f"{place}: {len(values):,} different numbers in {len(labels):,} rows {NOT_CLASSES}"
        )
    if len(values) == len(labels) > FEW_CLASSES:
        raise StarsieveError(
            f"{place}: every row has a label of its own, so they are no classes. "
            "Name the column of classes with `label_column=`."
        )
