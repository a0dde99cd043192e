"""Scales for expression values and counts. Each acts on a row alone, so no fold learns from it."""

import logging
from dataclasses import replace

import numpy as np

from starsieve.errors import StarsieveError
from starsieve.tables.matrices import is_sparse
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

TRANSFORMS = ("log2", "logcpm")


def transform(table: Table, name: str | None) -> Table:
    """`log2` is log2(1 + x), and `logcpm` is log2(1 + x per million of the row's sum).

    Zero stays zero, and nominal columns stay as they are.
    """
    if name is None:
        return table
    if name not in TRANSFORMS:
        raise StarsieveError(f"There is no transform {name}. Use log2 or logcpm.")
    X = table.X.astype(np.float64, order="C") if not is_sparse(table.X) else table.X.astype(float)
    is_numeric = np.ones(X.shape[1], bool)
    is_numeric[list(table.nominal)] = False
    if is_sparse(X):
        cells, columns = X.data, X.indices
        rows = np.repeat(np.arange(len(table)), np.diff(X.indptr))
    else:
        cells, (rows, columns) = X, np.indices(X.shape, sparse=True)
    rows, columns = np.broadcast_arrays(rows, columns)
    chosen = is_numeric[columns] & np.isfinite(cells)
    values, rows = cells[chosen], rows[chosen]
    negative = values < 0
    if name == "logcpm":
        if negative.any():
            column = table.feature_names[columns[chosen][negative.argmax()]]
            raise StarsieveError(
                f"logcpm is for counts, but row {table.ids[rows[negative.argmax()]]} has a "
                f"negative value in {column}. Leave out --transform, or use log2."
            )
        totals = np.bincount(rows, values)
        values = values * 1e6 / np.where(totals > 0, totals, 1)[rows]
    elif negative.any():
        log.warning("log2: %s negative values count as 0.", f"{negative.sum():,}")
    cells[chosen] = np.log2(1 + np.maximum(values, 0))
    return replace(table, X=X)
