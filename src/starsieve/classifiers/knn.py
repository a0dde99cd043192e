"""Nearest neighbours."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from starsieve.arrays import Matrix
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.classifiers.encoding import behind, standardise
from starsieve.predictors import Predictor
from starsieve.predictors.neighbours import Neighbours, nearest
from starsieve.predictors.rows import store_rows

log = logging.getLogger(__name__)

CHOICES_OF_K = (1, 3, 5, 7, 9, 13, 17, 25, 35, 51)
MOST_TUNING_ROWS = 4_000


class KNN(Classifier):
    """The vote of the k nearest rows, by Minkowski distance on standardised columns.

    Parameters
    ----------
    k : int, optional
        The neighbours; None picks it by leaving out each row, with its group, in turn.
    p : float
        The exponent of the distance: 2 is Euclidean, 1 Manhattan, and values below 1 work too.
    max_samples : int
        Above this many rows, the largest classes are subsampled.
    scale : bool
        False leaves the columns in their own units.
    priors, costs, categorical_features, random_state
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> KNN(k=5).fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        k: int | None = None,
        p: float = 2.0,
        max_samples: int = 20_000,
        scale: bool = True,
        *,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.k = k
        self.p = p
        self.max_samples = max_samples
        self.scale = scale
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, data: TrainingData) -> Predictor:
        n_rows = len(data)
        data, _ = data.subsample(self._count("max_samples"), self._seed())
        if len(data) < n_rows:
            log.info(
                f"kNN keeps {len(data):,} of the {n_rows:,} rows, a sample of the largest "
                "classes. max_samples sets that number."
            )
        encoding = standardise(data, self._choice("scale", (True, False)))
        X = encoding.encode(data.X)
        voters = Neighbours(
            **store_rows(X),
            labels=data.y.astype(np.int64),
            weights=data.prior_weights,
            n_classes=data.n_classes,
            k=1,
            p=self._number("p", 0, 20, above=True),
        )
        k = self._tune(voters, X, data) if self.k is None else min(self._count("k"), len(data))
        self.summary_ = {"k": k}
        return behind(encoding, replace(voters, k=k))

    def _tune(self, voters: Neighbours, X: Matrix, data: TrainingData) -> int:
        """The k with the fewest weighted errors; of equals, the largest."""
        groups = np.arange(len(data)) if data.groups is None else data.groups
        _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        choices = [k for k in CHOICES_OF_K if k <= (len(data) - sizes.max()) / 2] or [1]
        tested, rows = data.subsample(MOST_TUNING_ROWS, self._seed())
        weights, errors = tested.scoring_weights(), np.zeros(len(choices))
        for block, distances in voters.distances(X[rows]):
            distances[groups[rows[block], None] == groups] = np.inf
            neighbours = nearest(distances, choices[-1])
            for at, k in enumerate(choices):
                wrong = voters.vote(neighbours[:, :k]).argmax(axis=1) != tested.y[block]
                errors[at] += weights[block] @ wrong
        return choices[np.flatnonzero(errors <= errors.min() + 1e-12)[-1]]
