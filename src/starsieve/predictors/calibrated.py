"""Probabilities sharpened or softened, and reweighted by class."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.decision import softmax
from starsieve.predictors.rows import is_number


def logarithms(probabilities: Floats) -> Floats:
    return np.log(np.maximum(probabilities, 1e-300))


def recalibrate(probabilities: Floats, power: float, offsets: Floats) -> Floats:
    """Probabilities in proportion to p ** power * exp(offset)."""
    return softmax(power * logarithms(probabilities) + offsets)


@dataclass(frozen=True, eq=False)
class Calibrated(Predictor):
    kind = "calibrated"

    inner: Predictor
    power: float
    offsets: Floats

    def predict_proba(self, X: Matrix) -> Floats:
        return recalibrate(self.inner.predict_proba(X), self.power, self.offsets)

    def check(self, n_features: int, n_classes: int) -> None:
        self.require(is_number(self.power) and self.power > 0, "power")
        offsets = self.require_array("offsets", np.float64, n_classes)
        self.require(np.isfinite(offsets).all(), "offsets")
        self.require(isinstance(self.inner, Predictor), "inner")
        self.inner.check(n_features, n_classes)
