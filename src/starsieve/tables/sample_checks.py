"""Look at the values before they are learned from, and name what would spoil the result."""

import logging

import numpy as np

from starsieve.arrays import Array, Floats, Mask
from starsieve.errors import StarsieveError, some_of
from starsieve.tables.matrices import is_sparse, to_dense
from starsieve.tables.table import Table
from starsieve.tables.transforms import OF_SHARES

log = logging.getLogger(__name__)

SHALLOW = 0.1  # of the median library
LEAST_PRESENT = 0.1  # of the rows
MOST_LOGGED = 35  # no log2 of an intensity or a count is larger
LEAST_COLUMNS = 20  # fewer are no assay, and each has a unit of its own
MOST_ROWS, MOST_COLUMNS = 400, 4000  # that a check looks at


def rows_with_reads(table: Table) -> Mask:
    """Which rows have any count. Warns of those that have few."""
    sizes = table.row_sums()
    if len(shallow := np.flatnonzero((sizes > 0) & (sizes < SHALLOW * np.median(sizes)))):
        named = (
            f"{table.ids[row]} ({sizes[row]:,.0f})" for row in shallow[sizes[shallow].argsort()]
        )
        log.warning(
            f"Very shallow samples, with under a tenth of the median {np.median(sizes):,.0f} "
            f"reads: {some_of(named, 5)}. Their values are mostly noise; `where=id!=NAME` leaves "
            f"one out, and `where='reads>={SHALLOW * np.median(sizes):.0f}'` all of them."
        )
    return sizes != 0


def check_scale(table: Table, transform: str | None) -> None:
    """Warn of values that are logged or scaled already, and of zeros that stand for missing."""
    if table.is_numeric.sum() < LEAST_COLUMNS or (is_sparse(table.X) and not transform):
        return
    X = _sample(table)
    cells = X[np.isfinite(X)]
    filled = cells[cells != 0]
    if not len(filled):
        return
    sums = table.row_sums()
    _warn_of_sentinel(filled)
    is_assay = filled.min() > 0 and filled.max() > 1 and 3 * len(filled) > len(cells)
    if is_assay and transform not in OF_SHARES and len(empty := np.flatnonzero(sums == 0)):
        ids = some_of(table.ids[row] for row in empty)
        log.warning(f"Empty samples, with no reads or values: {ids}. Add `where='reads>0'`.")
    are_shares = sums.min() > 0 and np.ptp(sums) < 1e-3 * sums.min()
    has_fractions = (filled % 1).any()
    looks_logged = has_fractions and filled.max() < MOST_LOGGED and not are_shares
    if transform not in (None, "rank") and looks_logged and np.median(np.abs(filled)) > 0.1:
        found = "scaled to variance 1" if are_standardised(table) else "logged"
        trouble = f'The values look {found} already, and `transform="{transform}"` is for raw ones.'
        if transform == "counts":
            raise StarsieveError(f"{trouble} Give the counts, or leave it out.")
        log.warning(f"{trouble} Leave it out.")
    elif transform == "counts" and are_shares and has_fractions:
        log.warning(
            "Every sample has the same sum, so these are shares or TPM, and not counts. Give the "
            'counts, or use `transform="clr"` or `transform="log2"`.'
        )
    elif _zeros_stand_apart(X, filled):
        log.warning(
            f"{1 - len(filled) / len(cells):.1%} of the cells are 0, far below the others, which "
            f"begin near {np.quantile(filled, 0.01):.3g}. If such a zero stands for a value that "
            "is missing, add `missing=0`: as a number it hides real differences."
        )


def are_standardised(table: Table) -> bool:
    """Whether the columns have been scaled to mean 0 and variance 1."""
    columns = np.flatnonzero(table.is_numeric)[:200]
    X = np.ma.masked_invalid(to_dense(table.X[:, columns]))
    X = X[:, X.std(axis=0).filled(0) > 0]
    if X.shape[1] < LEAST_COLUMNS:
        return False
    variances, tolerance = X.var(axis=0), min(0.02, 0.3 / np.sqrt(len(X)))
    is_unit = np.minimum(abs(variances - 1), abs(X.var(axis=0, ddof=1) - 1)) < tolerance
    return bool((is_unit & (abs(X.mean(axis=0)) < tolerance)).mean() > 0.9)


def check_libraries(table: Table, sides: Array, transform: str | None) -> None:
    """Warn where depth, or for logcpm the composition, differs among the `sides` of the rows."""
    if transform not in OF_SHARES:
        return
    depth = _fold_difference(table.row_sums(), sides)
    if depth > (1.5 if transform == "logcpm" else 3):
        remedy = 'Use `transform="counts"`.' if transform == "logcpm" else "Doubt the rare ones."
        log.warning(
            f"The depth of sequencing differs {depth:.1f}-fold between the classes, so rare "
            f"columns will seem to differ too. {remedy}"
        )
    if transform == "logcpm" and table.is_numeric.sum() >= LEAST_COLUMNS:
        rows = _spaced(len(table), MOST_ROWS)
        shift = _fold_difference(_typical_shares(table.take_rows(rows)), sides[rows])
        if shift > 1.1:
            log.warning(
                "The composition differs between the classes: against the totals, most columns "
                f'shift {shift:.2f}-fold, and all may seem to differ. Use `transform="counts"`.'
            )


def without_rare_columns(table: Table) -> Table:
    """For clr, under which a column of zeros only mirrors each row's geometric mean."""
    n_present = np.asarray((table.X > 0).sum(axis=0))
    is_rare = table.is_numeric & (n_present < LEAST_PRESENT * len(table))
    if not is_rare.any():
        return table
    if (table.is_numeric & ~is_rare).sum() < 2:
        raise StarsieveError('Too few columns are common enough for clr. Use `transform="logcpm"`.')
    log.info(f"Left out {is_rare.sum():,} columns that under {LEAST_PRESENT:.0%} of the rows have.")
    return table.take_columns(np.flatnonzero(~is_rare))


def warn_of_lone_rows(table: Table) -> None:
    classes, first, sizes = np.unique(np.asarray(table.y), return_index=True, return_counts=True)
    if lone := [f"{classes[at]} ({table.ids[first[at]]})" for at in np.flatnonzero(sizes == 1)]:
        log.warning(
            f"A class of only one sample: {some_of(lone)}. Any oddity of that sample passes for "
            "the class's. Check its spelling, or add `drop_class=`."
        )


def _spaced(count: int, most: int) -> slice:
    return slice(None, None, -(-count // most))


def _sample(table: Table) -> Floats:
    columns = np.flatnonzero(table.is_numeric)
    X = table.X[_spaced(len(table), MOST_ROWS)]
    return to_dense(X[:, columns[_spaced(len(columns), MOST_COLUMNS)]])


def _warn_of_sentinel(filled: Floats) -> None:
    is_least = filled == (least := filled.min())
    if least <= -99 and is_least.sum() > 2 and filled.min(where=~is_least, initial=0) > least / 3:
        log.warning(
            f"{is_least.mean():.1%} of the values are {least:g}, far below the others. If that "
            f"stands for a value that is missing, add `missing={least:g}`."
        )


def _zeros_stand_apart(X: Floats, filled: Floats) -> bool:
    """True zeros have small values next to them, and shun the columns with large ones."""
    is_zero = X == 0
    if not 0.002 < is_zero.mean() < 0.6 or filled.min() < 0 or len(np.unique(filled)) < 50:
        return False
    least = np.quantile(filled, 0.01)
    typical = np.nansum(X, axis=0) / np.maximum((X > 0).sum(axis=0), 1)
    in_large_columns = is_zero[:, typical >= np.median(typical)].mean() / is_zero.mean()
    return bool(least > 1000 or (least > 8 and in_large_columns > 0.2))


def _typical_shares(table: Table) -> Floats:
    """For each row, the median ratio of its shares to the mean shares, among the common columns."""
    shares = np.nan_to_num(_sample(table)) / table.row_sums()[:, None]
    common = shares[:, (shares > 0).mean(axis=0) >= 0.9]
    if common.shape[1] < LEAST_COLUMNS:
        return np.ones(len(table))
    return np.median(common / common.mean(axis=0), axis=1)


def _fold_difference(values: Floats, sides: Array) -> float:
    """The ratio of the extreme geometric means of the sides; 1 if chance may well explain it."""
    from scipy.special import fdtrc

    logs = np.log(values[values > 0])
    _, codes, sizes = np.unique(sides[values > 0], return_inverse=True, return_counts=True)
    means = np.bincount(codes, logs) / sizes
    df1, df2 = len(sizes) - 1, len(logs) - len(sizes)
    if min(df1, df2) < 1:
        return 1.0
    within = max(((logs - means[codes]) ** 2).sum() / df2, 1e-12)
    ratio = sizes @ (means - logs.mean()) ** 2 / df1 / within
    return float(np.exp(np.ptp(means[sizes > 1]))) if fdtrc(df1, df2, ratio) < 0.01 else 1.0
