"""The analysis of variance of every column, among independent rows or within patients."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.classifiers.moments import class_moments
from starsieve.compiled import kernel
from starsieve.predictors.rows import dense, is_sparse, row_blocks


class Anova(NamedTuple):
    """Sums of squares and their degrees of freedom, by column. Missing cells are left out."""

    means: Floats  # classes by columns; NaN where a class has no say
    level: Floats  # the mean of all cells
    between: Floats
    between_df: Integers
    within: Floats
    within_df: Integers

    @property
    def explained(self) -> Floats:
        """The share of the variance that lies between the classes; -1 for a constant column."""
        total = self.between + self.within
        return np.divide(self.between, total, out=np.full(len(total), -1.0), where=total > 0)


def one_way(X: Matrix, y: Integers, n_classes: int) -> Anova:
    if is_sparse(X):
        counts, means, variances = class_moments(X, y, n_classes, np.ones(len(y)))
        counts, within = counts.round(), (counts * variances).sum(axis=0)
    else:
        starts = np.cumsum([0, *np.bincount(y, minlength=n_classes)], dtype=np.uint64)
        rows = np.argsort(y, kind="stable").astype(np.uint64)
        counts, means, within = _class_sums(np.asarray(X, float), rows, starts)
    n_cells, n_present = counts.sum(axis=0), np.count_nonzero(counts, axis=0)
    level = (counts * means).sum(axis=0) / np.maximum(n_cells, 1)
    between = (counts * (means - level) ** 2).sum(axis=0)
    between[between <= n_cells * (1e-14 * level) ** 2] = 0  # rounding alone
    means[counts == 0] = np.nan
    return Anova(means, level, between, n_present - 1, within, n_cells.astype(int) - n_present)


def within_patients(X: Matrix, y: Integers, n_classes: int, patients: Integers) -> Anova:
    """The effect of class once each patient's own level is taken out: for pairs, the paired test.

    There is at most one row for each patient and class.
    """
    n_patients, parts = patients.max() + 1, []
    X = X.tocsc() if is_sparse(X) else X
    for columns in row_blocks(X.shape[1], (n_patients + n_classes) * n_classes):
        cells = np.full((columns.stop - columns.start, n_patients, n_classes), np.nan)
        cells[:, patients, y] = dense(X[:, columns]).T
        parts.append(_two_way(cells))
    return Anova(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))


def _two_way(cells: Floats) -> Anova:
    """`cells` is columns by patients by classes. Each column has its own normal equations."""
    present = (~np.isnan(cells)).astype(float)
    cells, sizes = np.nan_to_num(cells), present.sum(axis=2, keepdims=True)
    level = cells.sum(axis=(1, 2)) / np.maximum(present.sum(axis=(1, 2)), 1)
    shares = present / np.maximum(sizes, 1)
    centred = (cells - (cells * shares).sum(axis=2, keepdims=True)) * present
    centred[np.abs(centred) <= 1e-14 * np.abs(cells)] = 0  # rounding alone
    information = present.sum(axis=1)[:, None] * np.eye(cells.shape[2]) - shares.mT @ present
    strengths, directions = np.linalg.eigh(information)
    estimable = strengths > 1e-8
    totals = (centred.sum(axis=1)[:, None] @ directions)[:, 0]
    along = np.divide(totals, strengths, out=np.zeros_like(totals), where=estimable)
    effects = (directions @ along[..., None])[..., 0]
    effects[information.diagonal(axis1=1, axis2=2) < 1e-8] = np.nan
    between, between_df = (along * totals).sum(axis=1), estimable.sum(axis=1)
    within = np.maximum((centred**2).sum(axis=(1, 2)) - between, 0)
    within_df = np.maximum(sizes - 1, 0).sum(axis=(1, 2)).astype(int) - between_df
    return Anova(level + effects.T, level, between, between_df, within, within_df)


@kernel
def _class_sums(X: Floats, rows: Integers, starts: Integers) -> tuple[Floats, Floats, Floats]:
    """Counts and means by class, and the squares about those means. `rows` go class by class."""
    counts, means = np.zeros((len(starts) - 1, X.shape[1])), np.zeros((len(starts) - 1, X.shape[1]))
    within = np.zeros(X.shape[1])
    for column in range(np.uint64(X.shape[1])):
        for code in range(len(starts) - 1):
            count = total = squares = origin = 0.0
            for at in range(starts[code], starts[code + 1]):
                cell = X[rows[at], column]
                if np.isnan(cell):
                    continue
                if not count:
                    origin = cell  # sums about a cell lose no digits
                count += 1
                total += cell - origin
                squares += (cell - origin) ** 2
            if count:
                counts[code, column], means[code, column] = count, origin + total / count
                within[column] += max(squares - total * total / count, 0.0)
    return counts, means, within
