"""Classes that meet one against one, as in a support vector machine."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.decision import softmax
from starsieve.predictors.rows import check_offsets, dense

# The log-odds of a row on the margin, until calibration says better.
SHARPNESS = 4.0


@dataclass(frozen=True, eq=False)
class Pairwise(Predictor):
    """The columns `class_offsets[i]:class_offsets[i + 1]` speak for class i.

    Each does so against class j with the weight `coefficients[column, j]`.
    """

    kind = "pairwise"

    class_offsets: Integers
    coefficients: Floats
    intercepts: Floats

    def margins(self, X: Matrix) -> Floats:
        """By how much each class beats each other one: rows x classes x classes."""
        X, spans = dense(X), pairwise(self.class_offsets)
        support = np.stack([X[:, a:b] @ self.coefficients[a:b] for a, b in spans], axis=1)
        return support - support.transpose(0, 2, 1) + self.intercepts

    def predict_proba(self, X: Matrix) -> Floats:
        # One over p(i) is the sum over j of the odds of j against i (Price et al. 1995).
        odds = np.exp(np.minimum(-SHARPNESS * self.margins(X), 600))
        return softmax(-np.log(odds.sum(axis=2)))

    def check(self, n_features: int, n_classes: int) -> None:
        self.require(check_offsets(self, "class_offsets", n_features) == n_classes, "class_offsets")
        self.require_array("coefficients", np.float64, n_features, n_classes)
        self.require_array("intercepts", np.float64, n_classes, n_classes)
