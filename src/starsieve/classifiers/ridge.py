"""Ridge regression on class indicators, solved through the Gram matrix.

It is as accurate as a support vector machine on wide tables, and one Gram matrix serves every
penalty and kernel width.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from starsieve.arrays import Floats, Matrix
from starsieve.classifiers.encoding import typical_distance
from starsieve.classifiers.training import TrainingData
from starsieve.predictors.kernel import KernelMachine, likeness
from starsieve.predictors.linear import Linear
from starsieve.predictors.rows import dense, store_rows

# The log-odds of a perfect fit, until calibration says better.
SHARPNESS = 4.0


def linear_ridge(X: Matrix, gram: Floats, data: TrainingData, penalty: float) -> Linear:
    """`gram` holds the inner products of `X`, which is `data` encoded."""
    dual = _solve(gram.copy(), data, penalty)
    return Linear(dense(dual.coefficients @ X), dual.intercepts)


def radial_ridge(
    X: Matrix, gram: Floats, data: TrainingData, penalty: float, narrowness: float
) -> KernelMachine:
    """`narrowness` is gamma times the typical squared distance between two rows."""
    lengths = np.diag(gram)
    distances = np.maximum(lengths[:, None] + lengths - 2 * gram, 0)
    gamma = narrowness / typical_distance(distances)
    dual = _solve(likeness(distances, gamma), data, penalty)
    return KernelMachine(**store_rows(X), gamma=gamma, inner=dual)


def _solve(kernel: Floats, data: TrainingData, penalty: float) -> Linear:
    """Scores as a function of kernel values, with free intercepts. This overwrites `kernel`.

    The penalty is in units of the rows' variance, so one value suits tables of any scale.
    """
    size = np.diag(kernel).mean()
    variance = max(size - kernel.mean(), 1e-6 * size) or 1.0
    weights = data.prior_weights / data.prior_weights.mean()
    kernel[np.diag_indices(len(data))] += penalty * variance / weights
    targets = np.column_stack([np.eye(data.n_classes)[data.y], np.ones(len(data))])
    solved = cho_solve(cho_factor(kernel.T, overwrite_a=True, check_finite=False), targets)
    for_classes, for_ones = solved[:, :-1], solved[:, -1]
    intercepts = for_classes.sum(axis=0) / for_ones.sum()
    coefficients = for_classes.T - np.outer(intercepts, for_ones)
    return Linear(dense(SHARPNESS * coefficients), SHARPNESS * intercepts)
