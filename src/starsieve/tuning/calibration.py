"""Make out-of-fold probabilities honest, score them and blend them."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, nnls

from starsieve.arrays import Floats, Integers
from starsieve.predictors import Predictor
from starsieve.predictors.calibrated import Calibrated, logarithms, recalibrate
from starsieve.predictors.decision import softmax

# The share of labels taken to be unpredictable, which bounds the pull of any one row.
MISLABELLED = 0.002
# The pull of a blend towards equal shares, in rows, and the least share worth keeping.
EVENNESS = 20
LEAST_SHARE = 0.06


class Calibration(NamedTuple):
    power: float
    offsets: Floats

    def apply(self, probabilities: Floats) -> Floats:
        return recalibrate(probabilities, self.power, self.offsets)

    def wrap(self, predictor: Predictor) -> Calibrated:
        return Calibrated(predictor, self.power, self.offsets)


def calibrate(probabilities: Floats, y: Integers, weights: Floats) -> Calibration:
    """Fit a power and an offset a class by likelihood. `weights` sum to one.

    With two classes this is Platt's scaling, with a slope that cannot turn negative. The offsets
    move the decision threshold: a standard normal prior holds them back on few rows.
    """
    counted = weights > 0
    probabilities, y, weights = probabilities[counted], y[counted], weights[counted]
    n_rows, n_classes = probabilities.shape
    scores = logarithms(probabilities)
    unit = float(np.median(np.ptp(np.partition(scores, -2, axis=1)[:, -2:], axis=1)))
    scores /= (unit := np.clip(unit, 1e-3, 10))
    truth = np.eye(n_classes)[y]
    # The prior's pull on the logarithm of the power and on each offset, against the rows' number.
    stiffness = np.append(1 / 1.5**2, np.ones(n_classes)) * (weights @ weights)

    def objective(parameters: Floats) -> tuple[float, Floats]:
        sharpened = np.exp(parameters[0]) * scores
        fitted = softmax(sharpened + parameters[1:])
        right = fitted[np.arange(n_rows), y]
        pull = (weights * right / (right + MISLABELLED))[:, None] * (fitted - truth)
        gradient = np.append((pull * sharpened).sum(), pull.sum(axis=0))
        loss = -weights @ np.log(right + MISLABELLED) + stiffness @ parameters**2 / 2
        return loss, gradient + stiffness * parameters

    start, bounds = np.zeros(1 + n_classes), [(-10, 10)] * (1 + n_classes)
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return Calibration(float(np.exp(best[0]) / unit), best[1:].copy())


def brier_score(probabilities: Floats, y: Integers, weights: Floats) -> float:
    """The weighted squared distance from the truth: like the error rate, but far less noisy."""
    right = probabilities[np.arange(len(y)), y]
    return float(weights @ ((probabilities**2).sum(axis=1) - 2 * right + 1))


def blend_shares(opinions: Floats, y: Integers, weights: Floats) -> Floats:
    """Shares, summing to one, for the mean of `opinions` (members x rows x classes).

    They minimise its Brier score plus a pull towards equal shares. So on few rows, where the best
    score is largely luck, many members count; on many rows, only those that earn it.
    """
    errors = (opinions - np.eye(opinions.shape[2])[y]) * np.sqrt(weights)[:, None]
    errors = errors.reshape(len(opinions), -1)
    cost = errors @ errors.T + EVENNESS * (weights @ weights) * np.eye(len(opinions))
    kept = np.arange(len(opinions))
    while True:
        # The least s'Cs on the simplex is the least s'Cs - 2 sum(s) for s >= 0, rescaled.
        factor = np.linalg.cholesky(cost[np.ix_(kept, kept)])
        shares = nnls(factor.T, np.linalg.solve(factor, np.ones(len(kept))))[0]
        shares /= shares.sum()
        if shares.min() >= LEAST_SHARE:
            return np.bincount(kept, shares, len(opinions)).astype(float)
        kept = np.delete(kept, shares.argmin())
