"""A predictor with the confidence below which its answer is not to be used."""

from dataclasses import dataclass

from starsieve.arrays import Floats, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.rows import is_number


@dataclass(frozen=True, eq=False)
class Abstaining(Predictor):
    kind = "cautious"

    inner: Predictor
    threshold: float

    def predict_proba(self, X: Matrix) -> Floats:
        return self.inner.predict_proba(X)

    def check(self, n_features: int, n_classes: int) -> None:
        self.require(is_number(self.threshold) and 0 <= self.threshold <= 1, "threshold")
        self.require(isinstance(self.inner, Predictor), "inner")
        self.inner.check(n_features, n_classes)
