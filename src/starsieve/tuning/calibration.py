"""Make out-of-fold probabilities honest, and score them."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.predictors import Predictor
from starsieve.predictors.calibrated import Calibrated, logarithms, recalibrate
from starsieve.predictors.decision import softmax

# The share of labels taken to be unpredictable, which bounds the pull of any one row.
MISLABELLED = 0.002


class Calibration(NamedTuple):
    power: float
    offsets: Floats

    def apply(self, probabilities: Floats) -> Floats:
        return recalibrate(probabilities, self.power, self.offsets)

    def wrap(self, predictor: Predictor) -> Calibrated:
        return Calibrated(predictor, self.power, self.offsets)


def calibrate(
    probabilities: Floats, y: Integers, weights: Floats, leeway: float = 0.5
) -> Calibration:
    """Fit a power and an offset a class by likelihood. `weights` sum to one.

    With two classes this is Platt's scaling, with a slope that cannot turn negative. The offsets
    move the decision threshold: a normal prior of width `leeway` holds them back on few rows.
    """
    from scipy.optimize import minimize

    probabilities, y, weights = (array[weights > 0] for array in (probabilities, y, weights))
    n_rows, n_classes = probabilities.shape
    scores = logarithms(probabilities)
    unit = float(np.median(np.ptp(np.partition(scores, -2, axis=1)[:, -2:], axis=1)))
    scores /= (unit := np.clip(unit, 1e-3, 10))
    truth = np.eye(n_classes)[y]
    # The prior's pull on the logarithm of the power and on each offset, against the rows' number.
    stiffness = np.append(1 / 1.5**2, np.full(n_classes, 1 / leeway**2)) * (weights @ weights)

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
