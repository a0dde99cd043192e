"""Naive Bayes: normal densities for numeric columns, tables of levels for nominal ones."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.decision import softmax
from starsieve.predictors.encoded import MOST_LEVELS
from starsieve.predictors.rows import dense_blocks, is_level


@dataclass(frozen=True, eq=False)
class Bayes(Predictor):
    """A missing cell or an unseen level says nothing of the class."""

    kind = "bayes"

    log_priors: Floats
    numeric: Integers
    means: Floats
    deviations: Floats
    nominal: Integers
    n_levels: Integers
    log_frequencies: Floats

    def predict_proba(self, X: Matrix) -> Floats:
        scores = np.tile(self.log_priors, (X.shape[0], 1))
        for rows, cells in dense_blocks(X):
            if len(self.numeric):
                scores[rows] += self._log_densities(cells.take(self.numeric, axis=1))
            if len(self.nominal):
                scores[rows] += self._log_frequencies(cells.take(self.nominal, axis=1))
        return softmax(scores)

    def _log_densities(self, cells: Floats) -> Floats:
        present = np.isfinite(cells)
        scores = -np.einsum("rf,cf->rc", present.astype(float), np.log(self.deviations))
        for index, (mean, deviation) in enumerate(zip(self.means, self.deviations, strict=True)):
            distance = np.where(present, (cells - mean) / deviation, 0.0)
            scores[:, index] -= 0.5 * np.einsum("rf,rf->r", distance, distance)
        return scores

    def _log_frequencies(self, cells: Floats) -> Floats:
        known = is_level(cells, self.n_levels)
        levels = np.cumsum(self.n_levels) - self.n_levels + np.where(known, cells, 0).astype(int)
        return np.stack([(table[levels] * known).sum(axis=1) for table in self.log_frequencies], 1)

    def check(self, n_features: int, n_classes: int) -> None:
        self.require_array("log_priors", np.float64, n_classes)
        for name in ("numeric", "nominal"):
            columns = self.require_array(name, np.int64, None)
            self.require(((columns >= 0) & (columns < n_features)).all(), name)
        self.require_array("means", np.float64, n_classes, len(self.numeric))
        deviations = self.require_array("deviations", np.float64, n_classes, len(self.numeric))
        self.require((deviations > 0).all(), "deviations")
        n_levels = self.require_array("n_levels", np.int64, len(self.nominal))
        self.require(((n_levels > 0) & (n_levels <= MOST_LEVELS)).all(), "n_levels")
        self.require_array("log_frequencies", np.float64, n_classes, int(n_levels.sum()))
