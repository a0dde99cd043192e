"""Another predictor's answer, carried over to new classes and corrected for one survey."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.calibrated import logarithms
from starsieve.predictors.decision import softmax
from starsieve.predictors.rows import is_number


def carried_over(probabilities: Floats, transition: Floats, power: float) -> Floats:
    """Log odds of the new classes, before any correction."""
    return power * logarithms(np.einsum("rk,kc->rc", probabilities, transition))


@dataclass(frozen=True, eq=False)
class Adapted(Predictor):
    """Probabilities in proportion to (`inner`'s times `transition`) ** `power` * `correction`'s.

    Row k of `transition` says what the stars that `inner` puts in class k turned out to be.
    """

    kind = "adapted"

    inner: Predictor
    transition: Floats
    power: float
    correction: Predictor

    def predict_proba(self, X: Matrix) -> Floats:
        prior = carried_over(self.inner.predict_proba(X), self.transition, self.power)
        return softmax(prior + logarithms(self.correction.predict_proba(X)))

    def check(self, n_features: int, n_classes: int) -> None:
        transition = self.require_array("transition", np.float64, None, n_classes)
        self.require(((transition >= 0) & (transition <= 1)).all(), "transition")
        self.require(is_number(self.power) and self.power > 0, "power")
        for name, count in (("inner", len(transition)), ("correction", n_classes)):
            self.require(isinstance(getattr(self, name), Predictor), name)
            getattr(self, name).check(n_features, count)
