"""The same answer for every row."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.predictors.base import Predictor


@dataclass(frozen=True, eq=False)
class Constant(Predictor):
    kind = "constant"

    probabilities: Floats

    def predict_proba(self, X: Matrix) -> Floats:
        return np.tile(self.probabilities, (X.shape[0], 1))

    def check(self, n_features: int, n_classes: int) -> None:
        probabilities = self.require_array("probabilities", np.float64, n_classes)
        self.require(((probabilities >= 0) & (probabilities <= 1)).all(), "probabilities")
