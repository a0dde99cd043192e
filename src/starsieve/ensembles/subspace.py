"""The random subspace method (Ho 1998)."""

from typing import Any

import numpy as np

from starsieve.classifiers.base import TrainingData
from starsieve.ensembles.base import Ensemble
from starsieve.predictors import Predictor


class RandomSubspace(Ensemble):
    """Each member sees its own random sample of the columns.

    Parameters
    ----------
    n_estimators : int
        The number of members.
    max_features : float
        The columns of each, as a share or a count.
    base, combiner, exponent
        See `Ensemble`.
    priors, costs, categorical_features, random_state, n_jobs
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> RandomSubspace().fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        base: Any = None,
        n_estimators: int = 10,
        max_features: float = 0.5,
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
        self.n_estimators = n_estimators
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
        size = self._size("max_features", n_columns)
        random = np.random.default_rng(self._seed())
        subsets = [
            np.sort(random.choice(n_columns, size, replace=False))
            for _ in range(self._count("n_estimators"))
        ]
        return self._assemble(data, subsets)
