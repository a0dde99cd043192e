"""From a dense or sparse matrix to bit planes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from starsieve.arrays import Floats, Integers, Mask, Matrix
from starsieve.errors import StarsieveError
from starsieve.information import cuts as rules
from starsieve.information.counting import Counter, n_log_n_table
from starsieve.information.planes import (
    Planes,
    RowBits,
    as_small_integers,
    offsets,
    pack_integers,
    pack_sorted,
)
from starsieve.parallel import blocks, thread_map

DISCRETIZERS = {
    "mdl": rules.MDL,
    "equal-width": rules.EQUAL_WIDTH,
    "equal-frequency": rules.EQUAL_FREQUENCY,
    "median": rules.MEDIAN,
    None: rules.EVERY_VALUE,
}
MOST_CATEGORIES = 256
_MOST_CONSECUTIVE_LEVELS = 12  # beyond this, sorting is faster than a pass for each level
_CELLS_AT_ONCE = 2**17


class SortedColumns(NamedTuple):
    """Column `c` owns the cells from `ends[c]` to `ends[c + 1]`, ascending and then NaN.

    Rows that a column does not list hold zero.
    """

    values: Floats
    rows: Integers
    ends: Integers

    @classmethod
    def of(cls, X: Matrix) -> "SortedColumns":
        """`X` is an array or CSC."""
        if sparse.issparse(X):
            order = np.lexsort((X.data, np.repeat(np.arange(X.shape[1]), np.diff(X.indptr))))
            rows, ends = X.indices[order].astype(np.int64), X.indptr.astype(np.int64)
            return cls(X.data[order].astype(float), rows, ends)
        columns = np.ascontiguousarray(X.T, dtype=float)
        rows = np.argsort(columns, axis=1)
        values = np.take_along_axis(columns, rows, axis=1)
        return cls(values.ravel(), rows.ravel(), np.arange(X.shape[1] + 1) * X.shape[0])


@dataclass(frozen=True, eq=False)
class Bins:
    """Which columns a discretiser was applied to, and the cuts that it made.

    Attributes
    ----------
    is_binned : ndarray of bool
    n_cuts : ndarray
        By column.
    cuts : ndarray
        Column after column.
    """

    is_binned: Mask
    n_cuts: Integers
    cuts: Floats

    def cuts_of(self, column: int) -> Floats:
        start = self.n_cuts[:column].sum()
        return self.cuts[start : start + self.n_cuts[column]]

    @property
    def n_uncut(self) -> int:
        return int((self.is_binned & (self.n_cuts == 0)).sum())


def discretize(
    X: Matrix,
    y: Integers,
    is_nominal: Mask,
    discretizer: str | None = "mdl",
    n_bins: int = 10,
    n_jobs: int | None = None,
) -> tuple[Counter, Bins]:
    """Bin the columns of `X`, ready to be counted against each other and the class codes `y`.

    Nominal columns and those with two values stay as they are; without a discretiser all do.

    Parameters
    ----------
    X : array or sparse matrix
    y : ndarray
        Class codes from zero.
    is_nominal : ndarray of bool
    discretizer : str or None
        A key of `DISCRETIZERS`.
    n_bins : int
    n_jobs : int, optional

    Returns
    -------
    tuple
        The `Counter` and the `Bins`.

    Examples
    --------
    >>> X, y = np.arange(8.0)[:, None], np.arange(8) // 4
    >>> counter, bins = discretize(X, y, np.array([False]))
    >>> bins.cuts_of(0).tolist(), counter.relevance.tolist()
    ([3.5], [1.0])
    """
    layout = RowBits.of(y)
    as_they_are = is_nominal | (discretizer is None)
    if not sparse.issparse(X) and (found := _consecutive_levels(X, as_they_are, layout)):
        planes, bins = found
    else:
        planes, bins = _by_sorting(X, y, is_nominal, discretizer, n_bins, layout, n_jobs)
    return Counter(planes, layout, n_jobs), bins


def _consecutive_levels(
    X: Matrix, as_they_are: Mask, layout: RowBits
) -> tuple[Planes, Bins] | None:
    """Pack without sorting, if each column holds a few neighbouring integers and needs no bins."""
    small = as_small_integers(X)
    if small is None:
        return None
    low = small.min(axis=0)
    spans = small.max(axis=0).astype(np.int64) - low
    if (spans > np.where(as_they_are, _MOST_CONSECUTIVE_LEVELS - 1, 1)).any():
        return None
    cuts = np.repeat(low - offsets(spans)[:-1], spans) + np.arange(spans.sum()) + 0.5
    return pack_integers(small, low, spans, layout), Bins(np.zeros(len(low), bool), spans, cuts)


def _by_sorting(
    X: Matrix,
    y: Integers,
    is_nominal: Mask,
    discretizer: str | None,
    n_bins: int,
    layout: RowBits,
    n_jobs: int | None,
) -> tuple[Planes, Bins]:
    X = X.tocsc() if sparse.issparse(X) else X
    rule, n_log_n = DISCRETIZERS[discretizer], n_log_n_table(len(y))

    def bin_block(columns: slice) -> tuple[Planes, Mask, Integers, Floats]:
        values, rows, ends = SortedColumns.of(X[:, columns])
        cuts, n_cuts, is_binned = rules.find_cuts(
            values, y[rows], ends, layout.class_sizes, is_nominal[columns], rule, n_bins, n_log_n
        )
        crowded = (n_cuts >= MOST_CATEGORIES) & ~is_binned & ~is_nominal[columns]
        if crowded.any():
            raise StarsieveError(
                f"Column {columns.start + crowded.argmax()} has more than {MOST_CATEGORIES} "
                "different values, too many for categories. Choose a discretizer, such as mdl."
            )
        return pack_sorted(values, rows, ends, cuts, n_cuts, layout), is_binned, n_cuts, cuts

    width = _CELLS_AT_ONCE * X.shape[1] // (X.size + X.shape[1]) + 1
    planes, *bins = zip(*thread_map(bin_block, blocks(X.shape[1], width), n_jobs), strict=True)
    return Planes.join(planes), Bins(*map(np.concatenate, bins))
