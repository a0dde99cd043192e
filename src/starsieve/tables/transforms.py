"""Scales for expression values and counts."""

import logging
from dataclasses import replace

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.errors import StarsieveError
from starsieve.tables.covariates import outcome_columns
from starsieve.tables.matrices import is_sparse, with_zeros_written
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

TRANSFORMS = ("log2", "logcpm", "rank", "counts", "clr")
OF_SHARES = ("logcpm", "counts", "clr")  # they compare a cell with the rest of its library


def transform(table: Table, name: str | None) -> Table:
    """Put the numeric cells of each row on another scale.

    Parameters
    ----------
    table : Table
        Its nominal columns and missing cells stay as they are. A sparse table stays sparse,
        except under "counts" and "clr".
    name : {"log2", "logcpm", "rank", "counts", "clr", None}
        "log2" is log2(1 + x), and "logcpm" is log2(1 + x per million of the row's sum). "rank" is
        the share of the row's cells that lie below x, which any rising scale leaves the same.
        "clr" is log2 of x over the row's geometric mean, with half the row's least value for a
        zero. "counts" drops the columns that are too rare to test among the classes, and gives
        log2 counts per million of the TMM `library_sizes`; it alone looks at other rows.

    Returns
    -------
    Table

    Examples
    --------
    >>> import numpy as np
    >>> table = Table(np.array([[0.0, 7, 3, 3]]), ["a", "b", "c", "d"], ["s1"])
    >>> transform(table, "log2").X.tolist(), transform(table, "rank").X.tolist()
    ([[0.0, 3.0, 2.0, 2.0]], [[0.0, 0.75, 0.25, 0.25]])
    """
    if name is None:
        return table
    if name not in TRANSFORMS:
        raise StarsieveError(f"There is no transform {name}. Use one of {', '.join(TRANSFORMS)}.")
    if name in OF_SHARES:
        check_counts(table, name)
    if name == "counts":
        from starsieve.tables.counts import common_columns, normalise

        labels = np.zeros(len(table), int) if table.y is None else np.asarray(table.y)
        return normalise(common_columns(table, outcome_columns(labels)))[0]
    X: Matrix = with_zeros_written(table.X, '`transform="clr"`') if name == "clr" else table.X
    X = X.astype(float).tocsr() if is_sparse(X) else X.astype(float, order="C")
    is_numeric = table.is_numeric
    n_negative = 0
    for row in range(len(table)):
        if is_sparse(X):
            stored = slice(*X.indptr[row : row + 2])
            cells, columns = X.data[stored], X.indices[stored]
        else:
            cells, columns = X[row], np.arange(X.shape[1])
        chosen = is_numeric[columns] & np.isfinite(cells)
        values = cells[chosen]
        if name == "rank":
            cells[chosen] = _shares_below(values, is_numeric.sum() - is_numeric[columns].sum())
        elif name == "clr":
            cells[chosen] = _centred_logs(values)
        else:
            values = values * 1e6 / (values.sum() or 1) if name == "logcpm" else values
            n_negative += int((values < 0).sum())
            cells[chosen] = np.log2(1 + np.maximum(values, 0))
    if n_negative:
        log.warning("log2: %s negative values count as 0.", f"{n_negative:,}")
    return replace(table, X=X)


def check_counts(table: Table, name: str) -> None:
    """Refuse a negative cell and, for "counts", a missing one."""
    cells = table.X.data if is_sparse(table.X) else table.X
    wrong = ~np.isfinite(cells) | (cells < 0) if name == "counts" else cells < 0
    if not wrong.any():
        return
    if is_sparse(table.X):
        rows, columns = (places[wrong] for places in table.X.tocoo().coords)
    else:
        rows, columns = np.nonzero(wrong)
    for at in np.flatnonzero(table.is_numeric[columns])[:1]:
        place = f"row {table.ids[rows[at]]} has", f"in {table.feature_names[columns[at]]}"
        if table.X[rows[at], columns[at]] < 0:
            raise StarsieveError(
                f"{name} is for counts, but {place[0]} a negative value {place[1]}. If they are "
                'logged or scaled already, leave out `transform=`, or use `transform="rank"`.'
            )
        raise StarsieveError(
            f"counts needs every cell, but {place[0]} none {place[1]}. Write 0 for no reads, or "
            'use `transform="logcpm"`.'
        )


def _centred_logs(values: Floats) -> Floats:
    if not values.any():
        return np.full(len(values), np.nan)
    logs = np.log2(np.where(values > 0, values, values[values > 0].min() / 2))
    return logs - logs.mean()


def _shares_below(values: Floats, n_zeros: int) -> Floats:
    """`n_zeros` more cells are zeros that a sparse row does not store, and they must stay zero."""
    if n_zeros and (values < 0).any():
        raise StarsieveError(
            "rank cannot take a sparse table with negative values. Save it as CSV or Parquet."
        )
    below = np.searchsorted(np.sort(values), values) + n_zeros * (values > 0)
    return below / max(len(values) + n_zeros, 1)
