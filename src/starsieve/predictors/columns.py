"""A predictor that sees only some of the columns."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.predictors.base import Predictor


@dataclass(frozen=True, eq=False)
class OnColumns(Predictor):
    kind = "columns"

    columns: Integers
    inner: Predictor

    def predict_proba(self, X: Matrix) -> Floats:
        return self.inner.predict_proba(X[:, self.columns])

    def check(self, n_features: int, n_classes: int) -> None:
        columns = self.require_array("columns", np.int64, None)
        self.require(((columns >= 0) & (columns < n_features)).all(), "columns")
        self.inner.check(len(columns), n_classes)
