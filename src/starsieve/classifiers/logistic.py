"""Logistic regression."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from starsieve.arrays import Floats
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.classifiers.encoding import behind, standardise
from starsieve.predictors import Predictor
from starsieve.predictors.calibrated import logarithms
from starsieve.predictors.linear import Linear, in_own_units


class Logistic(Classifier):
    """Multinomial logistic regression with a ridge penalty, on standardised columns.

    Parameters
    ----------
    C : float
        The inverse strength of the penalty.
    priors, costs, categorical_features, random_state
        See `Classifier`.

    Attributes
    ----------
    coef_, intercept_ : ndarray
        Log-odds in the columns' own units, shaped as in scikit-learn. A nominal column's is the
        range of those of its levels.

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

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of the second class or, with more, of each against the mean of all."""
        logs = logarithms(self.predict_proba(X))
        return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs - logs.mean(axis=1)[:, None]

    @property
    def coef_(self) -> Floats:
        slopes, n_levels = self._linear().coefficients, vars(self.predictor_)["n_levels"]
        nominal = n_levels > 0
        numeric, *levels = np.split(
            slopes, np.cumsum([(~nominal).sum(), *n_levels[nominal]])[:-1], 1
        )
        by_column = np.empty((len(slopes), len(n_levels)))
        by_column[:, ~nominal] = numeric
        for column, own in zip(np.flatnonzero(nominal), levels, strict=True):
            by_column[:, column] = np.ptp(own, axis=1)
        return by_column

    @property
    def intercept_(self) -> Floats:
        return self._linear().intercepts

    def _linear(self) -> Linear:
        if (linear := in_own_units(self.predictor_)) is None:
            raise AttributeError("There are no coefficients, since a class had no weight.")
        return linear

    def _learn(self, data: TrainingData) -> Predictor:
        encoding = standardise(data)
        solver = LogisticRegression(C=self._number("C", 0, above=True), max_iter=5000)
        solver.fit(encoding.encode(data.X), data.y, sample_weight=data.prior_weights)
        coefficients, intercepts = solver.coef_, solver.intercept_
        if data.n_classes == 2:
            coefficients = np.vstack([np.zeros_like(coefficients), coefficients])
            intercepts = np.append(0.0, intercepts)
        return behind(encoding, Linear(np.ascontiguousarray(coefficients), intercepts))
