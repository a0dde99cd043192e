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

    Parameters
    ----------
    base : classifier, optional
        None is C4.5.
    threshold : float
        A probability.
    priors, costs, categorical_features, random_state
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> from starsieve.classifiers import NaiveBayes
    >>> Cautious(NaiveBayes(), 0.99).fit(X, y).predict_or_abstain(X[[0, 52]]).tolist()
    [0, None]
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
    """What is gained by giving no class to the least sure rows.

    Parameters
    ----------
    confidence : ndarray
        The probability of each row's predicted class.
    correct : ndarray of bool

    Returns
    -------
    polars.DataFrame
        For each `threshold`, the share of rows below it (`abstention`) and the rest's `error`.

    Examples
    --------
    >>> error_against_abstention(np.array([0.6, 0.9]), np.array([False, True])).rows()
    [(0.6, 0.0, 0.5), (0.9, 0.5, 0.0)]
    """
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
