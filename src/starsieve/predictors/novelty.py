"""What the training rows of each class look like, to tell how new a row is."""

import math
from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import vector_kernel
from starsieve.predictors.base import PlainData
from starsieve.predictors.ranks import RankScale

N_NEIGHBOURS = 3
DOUBT_FLOOR, DOUBT_WEIGHT = 0.01, 1.4
MIDPOINT, SOFTNESS = 5.0, 1.5  # of the logistic curve from the summed evidence to the novelty


@dataclass(frozen=True, eq=False)
class NoveltyScale(RankScale, PlainData):
    """Two distances from a row to its predicted class, in normal scores of the columns.

    One is Mahalanobis's, from `means` and `whiteners`. The other is to the nearest `prototypes`,
    with each column stretched by its `relevance`. `typical` and `spread` hold, for each distance,
    the median and the deviation of its logarithm among held-out training rows.
    """

    kind = "familiarity"

    means: Floats
    whiteners: Floats
    relevance: Floats
    prototypes: Floats
    typical: Floats
    spread: Floats

    def distances(self, X: Floats, classes: Integers) -> Floats:
        return _log_distances(
            self.rescale(X), classes, self.means, self.whiteners, self.relevance, self.prototypes
        )

    def novelty(self, X: Floats, probabilities: Floats) -> Floats:
        """From 0 to 1: how far each row is from its class, and how unsure that class is."""
        classes = probabilities.argmax(axis=1)
        far = ((self.distances(X, classes) - self.typical[classes]) / self.spread).sum(axis=1)
        doubt = np.log1p((1 - probabilities.max(axis=1)).clip(0) / DOUBT_FLOOR)
        return (1 + np.tanh((far + DOUBT_WEIGHT * doubt - MIDPOINT) / (2 * SOFTNESS))) / 2

    def prototype_rows(self) -> Floats:
        """The prototypes in the columns' own units: classes by rows by columns."""
        with np.errstate(invalid="ignore"):
            scores = self.prototypes / self.relevance[:, None]
        columns = [
            np.interp(scores[:, column], self.scores[column], self.knots[column])
            for column in range(len(self.knots))
        ]
        # A missing cell was stored as a score of exactly zero.
        return np.where(scores.transpose(0, 2, 1) == 0, np.nan, np.stack(columns, axis=2))

    def check(self, n_features: int, n_classes: int) -> None:
        self.check_scale(self, n_features)
        self.require_array("means", np.float32, n_classes, n_features)
        self.require_array("whiteners", np.float32, n_classes, n_features, n_features)
        self.require_array("relevance", np.float32, n_features)
        self.require_array("prototypes", np.float32, n_classes, n_features, None)
        self.require_array("typical", np.float64, n_classes, 2)
        self.require((self.require_array("spread", np.float64, 2) > 0).all(), "spread")


@vector_kernel
def _log_distances(
    Z: Floats,
    classes: Integers,
    means: Floats,
    whiteners: Floats,
    relevance: Floats,
    prototypes: Floats,
) -> Floats:
    distances = np.empty((len(Z), 2))
    whitened, squares = np.empty(Z.shape[1], np.float32), np.empty(prototypes.shape[2], np.float32)
    for row, k in enumerate(classes):
        whitened[:], squares[:] = 0, 0
        for j in range(Z.shape[1]):
            centred, stretched = Z[row, j] - means[k, j], Z[row, j] * relevance[j]
            for i in range(len(whitened)):
                whitened[i] += centred * whiteners[k, j, i]
            for i in range(len(squares)):
                squares[i] += (stretched - prototypes[k, j, i]) ** 2
        mahalanobis = nearest = 1e-6
        for i in range(len(whitened)):
            mahalanobis += whitened[i] ** 2
        for _ in range(min(N_NEIGHBOURS, len(squares))):
            closest, least = 0, squares[0]
            for i, square in enumerate(squares):
                if square < least:
                    closest, least = i, square
            nearest += least
            squares[closest] = np.float32(1e30)
        distances[row, 0], distances[row, 1] = math.log(mahalanobis), math.log(nearest)
    return distances
