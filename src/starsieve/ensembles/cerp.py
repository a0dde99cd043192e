"""Classification by ensembles from random partitions (Ahn et al. 2007)."""

import logging
from typing import Any

import numpy as np

from starsieve.arrays import Integers
from starsieve.classifiers.base import TrainingData
from starsieve.ensembles.base import MOST_SEARCH_ROWS, Ensemble
from starsieve.predictors import Predictor
from starsieve.predictors.combination import Combination

PARTS_TO_TRY = (2, 3, 7, 15, 31, 63, 127)
TUNING_FOLDS = 3

log = logging.getLogger(__name__)


class CERP(Ensemble):
    """The columns are dealt into disjoint parts at random, and each part gets a member.

    Parameters
    ----------
    n_parts : int or str
        The number of parts, or "auto" to choose it by inner cross-validation.
    n_partitions : int
        How often to deal. `combiner` merges the parts of one partition, and the partitions vote
        with their probabilities.
    base, combiner, exponent
        See `Ensemble`.
    priors, costs, categorical_features, random_state, n_jobs
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> CERP().fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        base: Any = None,
        n_parts: int | str = 2,
        n_partitions: int = 5,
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
        self.n_parts = n_parts
        self.n_partitions = n_partitions
        self.combiner = combiner
        self.exponent = exponent
        self.n_jobs = n_jobs
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, data: TrainingData) -> Predictor:
        n_columns = data.X.shape[1]
        random = np.random.default_rng(self._seed())
        n_parts = self._tune(data, random) if self.n_parts == "auto" else self._given(n_columns)
        self.summary_["n_parts"] = n_parts
        partitions: list[Predictor] = [
            self._assemble(data, _partition(n_columns, n_parts, random))
            for _ in range(self._count("n_partitions"))
        ]
        # Two parts often tie, and a ballot for one class would then always go to the first.
        return Combination(partitions, "mean")

    def _given(self, n_columns: int) -> int:
        if isinstance(self.n_parts, str):
            raise self._wrong("n_parts", "a whole number or 'auto'")
        n_parts = self._count("n_parts")
        if n_parts > n_columns:
            log.info("CERP has more parts than columns, so each column is a part of its own.")
        return min(n_parts, n_columns)

    def _tune(self, data: TrainingData, random: np.random.Generator) -> int:
        n_columns = data.X.shape[1]
        sample, _ = data.subsample(MOST_SEARCH_ROWS, self._seed())
        folds = sample.folds(TUNING_FOLDS, self._seed())

        def merit(n_parts: int) -> float:
            parts = _partition(n_columns, n_parts, random)
            return self._merit(self._held_out(sample, parts, folds), sample)

        return max(sorted({min(n_parts, n_columns) for n_parts in PARTS_TO_TRY}), key=merit)


def _partition(n_columns: int, n_parts: int, random: np.random.Generator) -> list[Integers]:
    return [np.sort(part) for part in np.array_split(random.permutation(n_columns), n_parts)]
