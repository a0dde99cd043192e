"""Two predictors in turn: the second gets the rows that the first is unsure of."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Mask, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.rows import is_number


@dataclass(frozen=True, eq=False)
class Delegation(Predictor):
    kind = "delegating"

    first: Predictor
    second: Predictor
    threshold: float

    def doubtful(self, probabilities: Floats) -> Mask:
        """Which of the first predictor's answers go to the second."""
        return probabilities.max(axis=1) < self.threshold

    def predict_proba(self, X: Matrix) -> Floats:
        probabilities = self.first.predict_proba(X)
        if len(rows := np.flatnonzero(self.doubtful(probabilities))):
            probabilities[rows] = self.second.predict_proba(X[rows])
        return probabilities

    def check(self, n_features: int, n_classes: int) -> None:
        self.require(is_number(self.threshold), "threshold")
        for stage in (self.first, self.second):
            self.require(isinstance(stage, Predictor), "stages")
            stage.check(n_features, n_classes)
