"""Input decimation (Tumer and Oza)."""

from typing import Any

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.classifiers.base import TrainingData
from starsieve.classifiers.moments import class_moments
from starsieve.ensembles.base import Ensemble
from starsieve.predictors import Predictor
from starsieve.predictors.rows import dense

FEWEST_COLUMNS, MOST_COLUMNS = 2, 50


class InputDecimation(Ensemble):
    """A member for each class, on the columns most correlated with that class against the rest.

    Every member learns all the classes. With two classes, both get the same columns.

    Parameters
    ----------
    max_features : float, optional
        The columns of each, as a share or a count. None is half, from 2 to 50.
    base, combiner, exponent
        See `Ensemble`.
    priors, costs, categorical_features, random_state, n_jobs
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> InputDecimation().fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        base: Any = None,
        max_features: float | None = None,
        combiner: str = "mean",
        exponent: float = 2.0,
        *,
        n_jobs: int | None = None,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.base = base
        self.max_features = max_features
        self.combiner = combiner
        self.exponent = exponent
        self.n_jobs = n_jobs
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, data: TrainingData) -> Predictor:
        n_columns = data.X.shape[1]
        if self.max_features is None:
            size = min(max((n_columns + 1) // 2, FEWEST_COLUMNS), MOST_COLUMNS)
        else:
            size = self._size("max_features", n_columns)
        # Rounded, so that equal columns tie and the first of them wins.
        rankings = np.argsort(-_correlations(data).round(12), axis=1, kind="stable")
        return self._assemble(data, [np.sort(ranking[:size]) for ranking in rankings])


def _correlations(data: TrainingData) -> Floats:
    """Classes x columns. A nominal column has the correlation of its best level."""
    strength = _point_biserial(data.X, data)
    nominal = np.flatnonzero(data.n_levels > 2)  # two levels are as good as a number
    cells = dense(data.X[:, nominal])
    strength[:, nominal] = 0
    for level in range(data.n_levels[nominal].max(initial=0)):
        has_level = data.n_levels[nominal] > level
        known, columns = cells[:, has_level], nominal[has_level]
        indicators = np.where(np.isnan(known), np.nan, known == level)
        strength[:, columns] = np.maximum(strength[:, columns], _point_biserial(indicators, data))
    return strength


def _point_biserial(X: Matrix, data: TrainingData) -> Floats:
    """The size of each column's correlation with each class's indicator, skipping gaps."""
    weight, mean, variance = class_moments(X, data.y, data.n_classes, data.weights)
    share = weight / np.maximum(weight.sum(axis=0), 1e-300)
    centre = (share * mean).sum(axis=0)
    spread = (share * (variance + (mean - centre) ** 2)).sum(axis=0)
    scale = np.sqrt(spread * share * (1 - share))
    varies = (scale > 0) & (spread > (1e-12 * centre) ** 2)
    return np.divide(share * abs(mean - centre), scale, out=np.zeros_like(scale), where=varies)
