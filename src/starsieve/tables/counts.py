"""Read counts: which columns can be tested, and each sample's effective library size.

The rules are those of edgeR's `filterByExpr` (Chen, Lun and Smyth 2016) and of the trimmed mean of
M values, TMM (Robinson and Oshlack 2010), with their default settings.
"""

import math
from dataclasses import replace

import numpy as np

from starsieve.arrays import Floats, Integers, Mask, Matrix
from starsieve.compiled import kernel
from starsieve.errors import StarsieveError
from starsieve.parallel import blocks
from starsieve.tables.covariates import span
from starsieve.tables.matrices import is_sparse, with_zeros_written
from starsieve.tables.table import Table

LEAST_COUNT, LEAST_TOTAL = 10, 15  # reads, in a library of the median size and in all
LARGE_CLASS, LARGE_SHARE = 10, 0.7  # of the rows beyond so many, only this share need have reads
RATIO_TRIM, LEVEL_TRIM = 0.3, 0.05
_CELLS_AT_ONCE = 2**15


def common_columns(table: Table, design: Floats) -> Table:
    """The table, dense, without the numeric columns that are too rare to test in this design."""
    counts = numeric_cells(table)
    sizes = counts.sum(axis=1)
    basis = span(np.column_stack([np.ones(len(table)), design]))
    n_rows = 1 / (basis**2).sum(axis=1).max()  # for classes alone, the size of the smallest
    n_rows = min(n_rows, LARGE_CLASS + LARGE_SHARE * (n_rows - LARGE_CLASS))
    least = LEAST_COUNT * (sizes / np.median(sizes))
    if is_sparse(counts):
        cells = counts.tocoo()
        n_enough = np.bincount(cells.col[cells.data >= least[cells.row]], minlength=cells.shape[1])
    else:
        n_enough = (counts >= least[:, None]).sum(axis=0)
    is_common = (n_enough >= n_rows - 1e-9) & (counts.sum(axis=0) >= LEAST_TOTAL)
    if is_common.sum() < 2:
        raise StarsieveError(
            f"Fewer than two columns have {LEAST_COUNT} reads in {math.ceil(n_rows - 1e-9):,} "
            'samples, so none can be tested. For shallow counts use `transform="logcpm"`.'
        )
    kept = ~table.is_numeric
    kept[table.is_numeric] = is_common
    table = table.take_columns(np.flatnonzero(kept))
    return replace(table, X=with_zeros_written(table.X, '`transform="counts"`'))


def numeric_cells(table: Table) -> Matrix:
    return table.X[:, np.flatnonzero(table.is_numeric)] if table.nominal else table.X


def reference_sample(counts: Floats) -> Floats:
    """The row whose upper quartile is most typical; if those are mostly zero, the richest."""
    counts = counts[counts.any(axis=1)]
    quartiles = np.quantile(counts, 0.75, axis=1) / counts.sum(axis=1)
    if np.median(quartiles) == 0:
        return counts[np.sqrt(counts).sum(axis=1).argmax()]
    return counts[np.abs(quartiles - quartiles.mean()).argmin()]


def tmm_factors(counts: Floats, reference: Floats) -> Floats:
    """By how much each row's shares of its library exceed the reference's, in most columns."""
    shared = np.flatnonzero(reference)
    sizes, size = np.maximum(counts.sum(axis=1, keepdims=True), 1e-300), reference.sum()
    factors, reference = np.ones(len(counts)), reference[shared]
    for rows in blocks(len(counts), _CELLS_AT_ONCE // len(shared) + 1):
        cells = counts[rows].take(shared, axis=1)
        ratios, levels = _ratios_and_levels(cells / sizes[rows], reference / size)
        n_read = np.count_nonzero(cells, axis=1)
        kept = _untrimmed(ratios, n_read, RATIO_TRIM) & _untrimmed(levels, n_read, LEVEL_TRIM)
        with np.errstate(divide="ignore", invalid="ignore"):
            weights = kept / (1 / cells - 1 / sizes[rows] + (1 / reference - 1 / size))
            means = (np.where(kept, ratios, 0) * weights).sum(axis=1) / weights.sum(axis=1)
        factors[rows] = 2 ** np.nan_to_num(means)
    return factors


def per_million(table: Table, library_sizes: Floats) -> Table:
    """Counts as log2 counts per million, with half a read added. A row without reads is missing."""
    X = table.X + 0.5
    X *= np.where(library_sizes > 0, 1e6 / (library_sizes + 1), np.nan)[:, None]
    np.log2(X, out=X)
    X[:, list(table.nominal)] = table.X[:, list(table.nominal)]
    return replace(table, X=X, library_sizes=library_sizes)


def normalise(table: Table) -> tuple[Table, Floats, float]:
    """The table in logarithms; its reference sample; and the mean factor, which is divided out."""
    counts = numeric_cells(table)
    reference = reference_sample(counts)
    factors = tmm_factors(counts, reference)
    mean_factor = float(np.exp(np.log(factors).mean()))
    return per_million(table, counts.sum(axis=1) * factors / mean_factor), reference, mean_factor


def _untrimmed(values: Floats, n_values: Integers, share: float) -> Mask:
    """Which of a row's finite values are left after trimming each end. Ties share their rank."""
    n_cut = np.floor(n_values * share).astype(int)[:, None]
    ranks = np.hstack([n_cut + 1, n_values[:, None] - n_cut])
    edges = np.take_along_axis(np.sort(values, axis=1), ranks - 1, axis=1)
    kept = np.isfinite(values)
    for side, beyond in enumerate((np.less, np.greater)):
        edge = edges[:, [side]]
        is_tied = values == edge
        rank = (values < edge).sum(axis=1) + (is_tied.sum(axis=1) + 1) / 2
        kept &= ~(beyond(values, edge) | (is_tied & beyond(rank, ranks[:, side])[:, None]))
    return kept


@kernel
def _ratios_and_levels(shares: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """M and A; infinite without reads. NumPy's own log2 rounds otherwise, which moves the ties."""
    ratios, levels = np.empty(shares.shape), np.empty(shares.shape)
    logs = np.log2(reference)
    for row in range(len(shares)):
        for column in range(len(reference)):
            share = shares[row, column]
            ratios[row, column] = np.log2(share / reference[column]) if share else np.inf
            levels[row, column] = (np.log2(share) + logs[column]) / 2 if share else np.inf
    return ratios, levels
