"""Weighted means and variances of columns with missing cells, dense or sparse."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.predictors.rows import is_sparse


class Moments(NamedTuple):
    """For each column: the weight of the cells that are present, their mean and their variance."""

    weight: Floats
    mean: Floats
    variance: Floats


def column_moments(X: Matrix, weights: Floats) -> Moments:
    """A column without cells has mean zero, and a constant one a variance of exactly zero."""
    weight, mean, squares = (_sparse_sums if is_sparse(X) else _dense_sums)(X, weights)
    variance = _ratio(squares, weight)
    variance[variance <= (1e-12 * mean) ** 2] = 0
    return Moments(weight, mean, variance)


def class_moments(X: Matrix, y: Integers, n_classes: int, weights: Floats) -> Moments:
    """`column_moments` of each class: every array is classes x columns."""
    each = [column_moments(X[y == code], weights[y == code]) for code in range(n_classes)]
    return Moments(*(np.stack(arrays) for arrays in zip(*each, strict=True)))


def _dense_sums(X: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    missing = np.isnan(X)
    weight = np.full(X.shape[1], weights.sum())
    if has_gaps := missing.any():
        weight, X = weights @ ~missing, np.where(missing, 0, X)
    mean = _ratio(weights @ X, weight)
    deviations = X - mean
    if has_gaps:
        deviations[missing] = 0
    return weight, mean, weights @ np.square(deviations, out=deviations)


def _sparse_sums(X: Matrix, weights: Floats) -> tuple[Floats, Floats, Floats]:
    def by_column(values: Floats) -> Floats:
        return np.bincount(X.indices, values, X.shape[1]).astype(float)

    cell_weights = np.repeat(weights, np.diff(X.indptr))
    zeros = weights.sum() - by_column(cell_weights)
    zeros[np.bincount(X.indices, minlength=X.shape[1]) == X.shape[0]] = 0
    cell_weights[np.isnan(X.data)] = 0
    cells = np.nan_to_num(X.data)
    weight = zeros + by_column(cell_weights)
    mean = _ratio(by_column(cell_weights * cells), weight)
    return weight, mean, zeros * mean**2 + by_column(cell_weights * (cells - mean[X.indices]) ** 2)


def _ratio(sums: Floats, weight: Floats) -> Floats:
    return sums / np.where(weight > 0, weight, 1)
