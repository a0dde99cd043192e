"""A predictor that knows only some of the classes."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Mask, Matrix
from starsieve.predictors.base import Predictor


@dataclass(frozen=True, eq=False)
class OnClasses(Predictor):
    kind = "classes"

    known: Mask
    inner: Predictor

    def predict_proba(self, X: Matrix) -> Floats:
        probabilities = np.zeros((X.shape[0], len(self.known)))
        probabilities[:, self.known] = self.inner.predict_proba(X)
        return probabilities

    def check(self, n_features: int, n_classes: int) -> None:
        known = self.require_array("known", np.bool_, n_classes)
        self.require(known.any() and isinstance(self.inner, Predictor), "classes")
        self.inner.check(n_features, int(known.sum()))
