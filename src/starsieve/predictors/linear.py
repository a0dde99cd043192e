"""A softmax of linear scores."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.decision import softmax
from starsieve.predictors.rows import dense, is_sparse


@dataclass(frozen=True, eq=False)
class Linear(Predictor):
    kind = "linear"

    coefficients: Floats
    intercepts: Floats

    def predict_proba(self, X: Matrix) -> Floats:
        if is_sparse(X):
            return softmax(X @ self.coefficients.T + self.intercepts)
        # Unlike BLAS, einsum sums in an order that does not depend on the number of rows.
        return softmax(np.einsum("rf,cf->rc", dense(X), self.coefficients) + self.intercepts)

    def check(self, n_features: int, n_classes: int) -> None:
        coefficients = self.require_array("coefficients", np.float64, n_classes, n_features)
        intercepts = self.require_array("intercepts", np.float64, n_classes)
        self.require(np.isfinite(coefficients).all() and np.isfinite(intercepts).all(), "numbers")
