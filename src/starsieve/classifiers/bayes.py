"""Naive Bayes."""

from typing import Any

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.classifiers.encoding import numeric_columns
from starsieve.classifiers.moments import Moments, class_moments
from starsieve.predictors import Predictor
from starsieve.predictors.bayes import Bayes
from starsieve.predictors.rows import dense_blocks, is_level

# No class is narrower than this share of its column's variance.
NARROWEST = 1e-6


class NaiveBayes(Classifier):
    """A normal density for each class and numeric column, and counts for nominal columns.

    Parameters
    ----------
    smoothing : float
        Added to each class's count of each level; 1 is Laplace's rule.
    pooling : float
        The weight, in rows, of the pooled variance in each class's own. It gives a class of one row
        a width.
    priors, costs, categorical_features, random_state
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> NaiveBayes().fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        smoothing: float = 1.0,
        pooling: float = 0.02,
        *,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.smoothing = smoothing
        self.pooling = pooling
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, data: TrainingData) -> Predictor:
        smoothing, pooling = (max(self._number(n, 0), 1e-12) for n in ("smoothing", "pooling"))
        moments = class_moments(numeric_columns(data), data.y, data.n_classes, data.weights)
        varying, means, variances = _normal_densities(moments, pooling)
        nominal = np.flatnonzero(data.n_levels)
        shares = data.class_totals * data.class_weights
        return Bayes(
            log_priors=np.log(shares / shares.sum()),
            numeric=np.flatnonzero(data.n_levels == 0)[varying],
            means=means.take(varying, axis=1),
            deviations=np.sqrt(variances.take(varying, axis=1)),
            nominal=nominal,
            n_levels=data.n_levels[nominal],
            log_frequencies=_log_frequencies(data.take_columns(nominal), smoothing),
        )


def _normal_densities(moments: Moments, pooling: float) -> tuple[Integers, Floats, Floats]:
    """The columns that vary, and each class's mean and variance in every column."""
    weight, mean, variance = moments
    shares = weight / np.maximum(weight.sum(axis=0), 1e-300)
    overall_mean = (shares * mean).sum(axis=0)
    pooled = (shares * variance).sum(axis=0)
    overall = pooled + (shares * (mean - overall_mean) ** 2).sum(axis=0)
    smoothed = (weight * variance + pooling * pooled) / (weight + pooling)
    return (
        np.flatnonzero(overall > (1e-12 * overall_mean) ** 2),
        np.where(weight > 0, mean, overall_mean),
        np.where(weight > 0, np.maximum(smoothed, NARROWEST * overall), overall),
    )


def _log_frequencies(data: TrainingData, smoothing: float) -> Floats:
    """Classes x the levels of one column after another."""
    width = int(data.n_levels.sum())
    if width == 0:
        return np.zeros((data.n_classes, 0))
    starts = np.cumsum(data.n_levels) - data.n_levels
    counts = np.full(data.n_classes * width, smoothing)
    for block, cells in dense_blocks(data.X):
        rows, columns = np.nonzero(is_level(cells, data.n_levels))
        places = data.y[block][rows] * width + starts[columns] + cells[rows, columns].astype(int)
        counts += np.bincount(places, data.weights[block][rows], len(counts))
    table = counts.reshape(data.n_classes, width)
    totals = np.add.reduceat(table, starts, axis=1)
    return np.log(table / np.repeat(totals, data.n_levels, axis=1))
