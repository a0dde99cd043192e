"""Scales for expression values and counts. Each acts on a row alone, so no fold learns from it."""

import logging
from dataclasses import replace

import numpy as np

from starsieve.arrays import Floats
from starsieve.errors import StarsieveError
from starsieve.tables.matrices import is_sparse
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

TRANSFORMS = ("log2", "logcpm", "rank")


def transform(table: Table, name: str | None) -> Table:
    """Put the numeric cells of each row on another scale.

    Parameters
    ----------
    table : Table
        Its nominal columns and missing cells stay as they are, and a sparse table stays sparse.
    name : {"log2", "logcpm", "rank", None}
        "log2" is log2(1 + x), and "logcpm" is log2(1 + x per million of the row's sum). "rank" is
        the share of the row's cells that lie below x, which any rising scale leaves the same.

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
        raise StarsieveError(f"There is no transform {name}. Use log2, logcpm or rank.")
    X = table.X.astype(float).tocsr() if is_sparse(table.X) else table.X.astype(float, order="C")
    is_numeric = np.ones(X.shape[1], bool)
    is_numeric[list(table.nominal)] = False
    n_negative = 0
    for row in range(len(table)):
        if is_sparse(X):
            stored = slice(*X.indptr[row : row + 2])
            cells, columns = X.data[stored], X.indices[stored]
        else:
            cells, columns = X[row], np.arange(X.shape[1])
        chosen = is_numeric[columns] & np.isfinite(cells)
        values = cells[chosen]
        negative = values < 0
        if name == "rank":
            cells[chosen] = _shares_below(values, is_numeric.sum() - is_numeric[columns].sum())
            continue
        if name == "logcpm":
            if negative.any():
                column = table.feature_names[columns[chosen][negative.argmax()]]
                raise StarsieveError(
                    f"logcpm is for counts, but row {table.ids[row]} has a negative value in "
                    f'{column}. Leave out `transform=`, or use `transform="rank"`.'
                )
            values = values * 1e6 / (values.sum() or 1)
        n_negative += int(negative.sum())
        cells[chosen] = np.log2(1 + np.maximum(values, 0))
    if n_negative:
        log.warning("log2: %s negative values count as 0.", f"{n_negative:,}")
    return replace(table, X=X)


def _shares_below(values: Floats, n_zeros: int) -> Floats:
    """`n_zeros` more cells are zeros that a sparse row does not store, and they must stay zero."""
    if n_zeros and (values < 0).any():
        raise StarsieveError(
            "rank cannot take a sparse table with negative values. Save it as CSV or Parquet."
        )
    below = np.searchsorted(np.sort(values), values) + n_zeros * (values > 0)
    return below / max(len(values) + n_zeros, 1)
