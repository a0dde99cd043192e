"""A classifier that may abstain (Ferri and Hernández-Orallo 2004)."""

from typing import Any

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Mask
from starsieve.classifiers.base import TrainingData
from starsieve.ensembles.members import OnBase
from starsieve.predictors import Predictor
from starsieve.predictors.cautious import Abstaining


class Cautious(OnBase):
    """`base`, which gives no class where its highest probability is below `threshold`.

    `predict` always answers, as scikit-learn expects; `predict_or_abstain` does not.
    """

    def __init__(
        self,
        base: Any = None,
        threshold: float = 0.8,
        *,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.base = base
        self.threshold = threshold
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def learn(self, data: TrainingData) -> Predictor:
        return Abstaining(super().learn(data), self._number("threshold", 0, 1))

    def _learn(self, data: TrainingData) -> Predictor:
        return self._learn_member(data, self._seed())

    def predict_or_abstain(self, X: Any) -> np.ma.MaskedArray:
        """The classes, masked where the classifier abstains."""
        unsure = self.predict_proba(X).max(axis=1) < self.threshold
        return np.ma.masked_array(self.predict(X), unsure)

    def error_against_abstention(self, X: Any, y: Any) -> pl.DataFrame:
        """What each threshold would do on these rows; see the function of this name."""
        confidence = self.predict_proba(X).max(axis=1)
        return error_against_abstention(confidence, self.predict(X) == np.asarray(y))


def error_against_abstention(confidence: Floats, correct: Mask) -> pl.DataFrame:
    """For each `threshold`, the share of rows below it (`abstention`) and the rest's `error`."""
    thresholds, level, rows = np.unique(confidence, return_inverse=True, return_counts=True)
    mistakes = np.bincount(level, np.logical_not(correct))
    answered = rows[::-1].cumsum()[::-1]
    return pl.DataFrame(
        {
            "threshold": thresholds,
            "abstention": 1 - answered / len(confidence),
            "error": mistakes[::-1].cumsum()[::-1] / answered,
        }
    )
