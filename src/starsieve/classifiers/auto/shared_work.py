"""The work that `auto`'s candidates share on one set of rows: rankings, a forest, Gram matrices."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.classifiers.base import Classifier
from starsieve.classifiers.encoding import compress_tails, standardise
from starsieve.classifiers.forest import RandomForest
from starsieve.classifiers.moments import class_moments
from starsieve.classifiers.training import TrainingData
from starsieve.parallel import unlocked_cached_property
from starsieve.predictors import Predictor
from starsieve.predictors.encoded import Encoding
from starsieve.predictors.kernel import inner_products

SCALINGS: dict[str, Callable[[TrainingData], Encoding]] = {
    "standardised": standardise,
    "logged": compress_tails,
    "logged in one unit": partial(compress_tails, shared_unit=True),
}
# The most rows of a fold or a forest, and of a Gram matrix.
SAMPLE_ROWS = 20_000
KERNEL_ROWS = 3_000
TREES = 200
# A second forest ranks this many of the first one's best columns, free of the noise of the rest.
SHORTLIST = 128


class Columns(NamedTuple):
    """The best `keep` columns by `ranking`: "F" or "forest"."""

    ranking: str
    keep: int


class Geometry(NamedTuple):
    encoding: Encoding
    X: Matrix
    gram: Floats
    data: TrainingData


class SharedWork:
    def __init__(self, data: TrainingData, seed: int, n_jobs: int | None) -> None:
        self.data, self.seed, self.n_jobs = data, seed, n_jobs
        self._last_geometry: dict[tuple[Columns | None, str], Geometry] = {}

    def positions(self, columns: Columns) -> Integers:
        ranking = self._by_forest if columns.ranking == "forest" else self._by_f_ratio
        return np.sort(ranking[: columns.keep])

    def view(self, columns: Columns | None) -> TrainingData:
        return self.data if columns is None else self.data.take_columns(self.positions(columns))

    def learn(self, classifier: Classifier, data: TrainingData) -> tuple[Classifier, Predictor]:
        fresh = clone(classifier).set_params(random_state=self.seed)
        if hasattr(fresh, "n_jobs"):
            fresh.n_jobs = self.n_jobs
        return fresh, fresh.learn(data)

    def geometry(self, columns: Columns | None, scaling: str) -> Geometry:
        """The encoded rows and their inner products. Only the last is kept: they are large."""
        if (columns, scaling) not in self._last_geometry:
            data, _ = self.view(columns).subsample(KERNEL_ROWS, self.seed)
            encoding = SCALINGS[scaling](data)
            X = encoding.encode(data.X)
            geometry = Geometry(encoding, X, inner_products(X, X), data)
            self._last_geometry = {(columns, scaling): geometry}
        return self._last_geometry[columns, scaling]

    @unlocked_cached_property
    def forest(self) -> tuple[Classifier, Predictor]:
        return self.learn(RandomForest(TREES), self._sample)

    @unlocked_cached_property
    def _sample(self) -> TrainingData:
        return self.data.subsample(SAMPLE_ROWS, self.seed)[0]

    @unlocked_cached_property
    def _by_forest(self) -> Integers:
        """Trees find the columns that matter only together, which no test of one column can."""
        ranking = _best_first(self.forest[0].feature_importances_)
        if len(ranking) <= SHORTLIST:
            return ranking
        second, _ = self.learn(RandomForest(TREES), self._sample.take_columns(ranking[:SHORTLIST]))
        return ranking[_best_first(second.feature_importances_)]

    @unlocked_cached_property
    def _by_f_ratio(self) -> Integers:
        """Variance between classes over that within. A nominal column has its best level's."""
        data = self.data
        X = compress_tails(data).encode(data.X)
        _, means, variances = class_moments(X, data.y, data.n_classes, data.weights)
        shares = data.class_totals * data.class_weights / data.class_totals.sum()
        between = shares @ (means - shares @ means) ** 2
        within = data.class_totals @ variances / data.class_totals.sum()
        # The floor keeps a column that barely varies from winning by luck.
        ratios = between / (within + 0.1 * within.mean() + 1e-12)
        numeric, everyone = np.flatnonzero(data.n_levels == 0), np.arange(len(data.n_levels))
        scores = np.zeros(len(everyone))
        np.maximum.at(scores, np.append(numeric, np.repeat(everyone, data.n_levels)), ratios)
        return _best_first(scores)


def _best_first(scores: Floats) -> Integers:
    return np.argsort(-scores, kind="stable")
