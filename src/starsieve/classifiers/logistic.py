"""Logistic regression."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.classifiers.encoding import behind, standardise
from starsieve.predictors import Predictor
from starsieve.predictors.linear import Linear


class Logistic(Classifier):
    """Multinomial logistic regression with a ridge penalty, on standardised columns.

    Parameters
    ----------
    C : float
        The inverse strength of the penalty.
    priors, costs, categorical_features, random_state
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> Logistic().fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.C = C
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, data: TrainingData) -> Predictor:
        encoding = standardise(data)
        solver = LogisticRegression(C=self._number("C", 0, above=True), max_iter=5000)
        solver.fit(encoding.encode(data.X), data.y, sample_weight=data.prior_weights)
        coefficients, intercepts = solver.coef_, solver.intercept_
        if data.n_classes == 2:
            coefficients = np.vstack([np.zeros_like(coefficients), coefficients])
            intercepts = np.append(0.0, intercepts)
        return behind(encoding, Linear(np.ascontiguousarray(coefficients), intercepts))
