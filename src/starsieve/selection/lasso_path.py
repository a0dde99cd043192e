"""The elastic-net path of logistic and linear regression (Friedman, Hastie and Tibshirani 2010)."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.compiled import vector_kernel
from starsieve.predictors.rows import dense, is_sparse

N_PENALTIES = 100
TOLERANCE = 1e-7  # a step that lowers the loss by less than this ends the descent
FORESIGHT = 0.85  # columns join the descent in batches: all whose pull is this near the penalty
SATURATED = 0.001  # the share of the first loss at which nothing is left to explain


class PathPoint(NamedTuple):
    """The solution at one penalty. With two classes there is one score, that of the second."""

    penalty: float
    columns: Integers
    coefficients: Floats  # scores by `columns`; those of all other columns are zero


def logistic_path(
    X: Matrix, y: Integers, weights: Floats, l1_ratio: float, tolerance: float = TOLERANCE
) -> Iterator[PathPoint]:
    """Solutions at falling penalties, from the least that keeps no column. `weights` sum to one."""
    targets = (y == np.arange(y.max() + 1)[:, None]).astype(float)
    shares = targets @ weights
    first_loss = -shares @ np.log(shares)
    targets, odds = (targets[1:], shares[1:] / shares[0]) if len(shares) == 2 else (targets, shares)
    scores = np.log(odds)[:, None] + np.zeros(len(y))

    def solve(cells: Floats, l1: float, l2: float, coefficients: Floats) -> Floats:
        return _descend(cells, targets, weights, l1, l2, tolerance, coefficients, scores)

    for point, fitted in _path(X, targets, weights, l1_ratio, solve):
        yield point
        if X.shape[0] >= X.shape[1] and _loss(fitted, y, weights) < SATURATED * first_loss:
            return


def linear_path(
    X: Matrix, y: Floats, weights: Floats, l1_ratio: float, tolerance: float = TOLERANCE
) -> Iterator[PathPoint]:
    """The same for a measurement. As in glmnet, it is standardised while the path is solved."""
    spread = float(np.sqrt(weights @ (y - weights @ y) ** 2))
    target, fitted = (y - weights @ y) / spread, np.zeros(len(y))

    def solve(cells: Floats, l1: float, l2: float, coefficients: Floats) -> Floats:
        gain = np.inf
        while gain >= tolerance:
            residuals = weights * (target - fitted)
            gain = _sweep(cells, weights, residuals, l1, l2, tolerance, coefficients[0], fitted)
        return fitted

    for point, _ in _path(X, target[None], weights, l1_ratio, solve):
        yield PathPoint(point.penalty * spread, point.columns, point.coefficients * spread)


def _path(
    X: Matrix, targets: Floats, weights: Floats, l1_ratio: float, solve: Callable[..., Floats]
) -> Iterator[tuple[PathPoint, Floats]]:
    """Each solution with its fitted values, which `solve` returns as it updates the coefficients.

    Only the columns that could enter are solved for (Tibshirani et al. 2012), so `X` may be wide
    and sparse. The gradient of all the others then shows whether one was missed.
    """
    X = X.tocsc() if is_sparse(X) else X

    def pulls(fitted: Floats) -> Floats:
        residuals = (targets - fitted) * weights
        residuals -= residuals.sum(axis=1, keepdims=True) * weights  # as if X were centred
        return np.abs((residuals / l1_ratio) @ X).max(axis=0)

    pull = pulls((targets @ weights)[:, None])
    if (previous := pull.max()) < 1e-12:
        return
    least = 0.01 if X.shape[0] < X.shape[1] else 1e-4
    columns, coefficients = np.empty(0, np.int64), np.empty((len(targets), 0))
    cells = np.empty((0, len(weights)))
    for penalty in np.geomspace(previous, least * previous, N_PENALTIES)[1:]:
        bar = 2 * penalty - previous
        while True:
            if pull.max() > bar:
                joining = np.flatnonzero(pull > min(bar, FORESIGHT * penalty))
                new = dense(X[:, joining]).T
                cells = np.vstack([cells, new - (new @ weights)[:, None]])
                columns = np.append(columns, joining)
                coefficients = np.hstack([coefficients, np.zeros((len(targets), len(joining)))])
            fitted = solve(cells, penalty * l1_ratio, penalty * (1 - l1_ratio), coefficients)
            pull = pulls(fitted)
            pull[columns] = 0
            if pull.max() <= (bar := penalty):
                break
        active = coefficients.any(axis=0)
        yield PathPoint(penalty, columns[active], coefficients[:, active]), fitted
        previous = penalty


def _loss(probabilities: Floats, y: Integers, weights: Floats) -> float:
    if len(probabilities) == 1:
        probabilities = np.vstack([1 - probabilities, probabilities])
    return float(-weights @ np.log(np.maximum(probabilities[y, np.arange(len(y))], 1e-300)))


@vector_kernel
def _descend(
    cells: Floats,
    targets: Floats,
    weights: Floats,
    l1: float,
    l2: float,
    tolerance: float,
    coefficients: Floats,
    scores: Floats,
) -> Floats:
    """Newton's steps, one class at a time, on `coefficients` and `scores`. The probabilities."""
    n_scores, n_rows = scores.shape
    odds, probabilities = np.empty((n_scores, n_rows)), np.empty((n_scores, n_rows))
    curvatures, residuals = np.empty(n_rows), np.empty(n_rows)
    totals = np.full(n_rows, 1.0 if n_scores == 1 else 0.0)  # a lone score stands against zero
    for k in range(n_scores):
        for i in range(n_rows):
            odds[k, i] = np.exp(min(max(scores[k, i], -20.0), 20.0))
            totals[i] += odds[k, i]
    for _ in range(200):
        largest = 0.0
        for k in range(n_scores):
            for i in range(n_rows):
                p = odds[k, i] / totals[i]
                curvatures[i] = weights[i] * max(p * (1 - p), 1e-5)
                residuals[i] = weights[i] * (targets[k, i] - p)
            gain = _sweep(
                cells, curvatures, residuals, l1, l2, tolerance, coefficients[k], scores[k]
            )
            largest = max(largest, gain)
            for i in range(n_rows):
                new = np.exp(min(max(scores[k, i], -20.0), 20.0))
                totals[i] += new - odds[k, i]
                odds[k, i] = new
        if largest < tolerance:
            break
    for k in range(n_scores):
        for i in range(n_rows):
            probabilities[k, i] = odds[k, i] / totals[i]
    return probabilities


@vector_kernel
def _sweep(
    cells: Floats,
    curvatures: Floats,
    residuals: Floats,
    l1: float,
    l2: float,
    tolerance: float,
    coefficients: Floats,
    scores: Floats,
) -> float:
    """Coordinate descent on a weighted sum of squares. The largest gain of any one step.

    The first pass tries every column, and the later ones only those that are in use.
    """
    n_rows, largest = len(scores), 0.0
    squares = np.zeros(len(coefficients))
    for turn in range(1000):
        gain = 0.0
        for j in range(len(coefficients)):
            if turn and coefficients[j] == 0:
                continue
            slope = 0.0
            for i in range(n_rows):
                slope += cells[j, i] * residuals[i]
            if coefficients[j] == 0 and abs(slope) <= l1:
                continue
            if not turn:
                for i in range(n_rows):
                    squares[j] += curvatures[i] * cells[j, i] ** 2
            slope += squares[j] * coefficients[j]
            step = np.sign(slope) * max(abs(slope) - l1, 0.0) / (squares[j] + l2) - coefficients[j]
            coefficients[j] += step
            gain = max(gain, squares[j] * step**2)
            for i in range(n_rows):
                scores[i] += step * cells[j, i]
                residuals[i] -= step * cells[j, i] * curvatures[i]
        slope = curvature = 0.0
        for i in range(n_rows):
            slope += residuals[i]
            curvature += curvatures[i]
        for i in range(n_rows):  # the intercept, which has no penalty
            scores[i] += slope / curvature
            residuals[i] -= slope / curvature * curvatures[i]
        gain = max(gain, slope**2 / curvature)
        largest = max(largest, gain)
        if gain < tolerance:
            break
    return largest
