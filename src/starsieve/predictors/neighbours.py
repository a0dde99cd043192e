"""A vote of the nearest stored rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.compiled import inlined, vector_kernel
from starsieve.predictors.base import Predictor
from starsieve.predictors.decision import normalise
from starsieve.predictors.rows import check_stored_rows, dense, is_number, row_blocks


@dataclass(frozen=True, eq=False)
class Neighbours(Predictor):
    """Each of the `k` rows nearest by Minkowski distance gives its weight to its class."""

    kind = "neighbours"

    cells: Floats
    indices: Integers | None
    offsets: Integers | None
    labels: Integers
    weights: Floats
    n_classes: int
    k: int
    p: float

    def predict_proba(self, X: Matrix) -> Floats:
        probabilities = np.empty((X.shape[0], self.n_classes))
        for rows, distances in self.distances(X):
            probabilities[rows] = self.vote(nearest(distances, self.k))
        return probabilities

    def distances(self, X: Matrix) -> Iterator[tuple[slice, Floats]]:
        """For each block of rows, the p-th power of its distances to the stored rows."""
        for rows in row_blocks(X.shape[0], max(len(self.labels), X.shape[1])):
            block = dense(X[rows])
            distances = np.empty((len(block), len(self.labels)))
            if self.offsets is None or self.indices is None:
                _to_dense_rows(block, self.cells, float(self.p), distances)
            else:
                _to_sparse_rows(
                    block, self.cells, self.indices, self.offsets, float(self.p), distances
                )
            yield rows, distances

    def vote(self, neighbours: Integers) -> Floats:
        """Class shares among each row's neighbours, nearest first. The nearer win a tie."""
        n_rows, k = neighbours.shape
        ballots = self.weights[neighbours] * (1 + 1e-9 / np.arange(1, k + 1))
        places = np.arange(n_rows)[:, None] * self.n_classes + self.labels[neighbours]
        votes = np.bincount(places.ravel(), ballots.ravel(), n_rows * self.n_classes).astype(float)
        return normalise(votes.reshape(n_rows, self.n_classes))

    def check(self, n_features: int, n_classes: int) -> None:
        n_rows = check_stored_rows(self, n_features)
        labels = self.require_array("labels", np.int64, n_rows)
        self.require(((labels >= 0) & (labels < n_classes)).all(), "labels")
        weights = self.require_array("weights", np.float64, n_rows)
        self.require((np.isfinite(weights) & (weights >= 0)).all(), "weights")
        self.require(isinstance(self.n_classes, int) and self.n_classes == n_classes, "n_classes")
        self.require(isinstance(self.k, int) and 1 <= self.k <= n_rows, "k")
        self.require(is_number(self.p) and self.p > 0, "p")


def nearest(distances: Floats, k: int) -> Integers:
    """The positions of each row's `k` least distances, in rising order."""
    picked = np.sort(np.argpartition(distances, k - 1, axis=1)[:, :k], axis=1)
    order = np.argsort(np.take_along_axis(distances, picked, axis=1), axis=1, kind="stable")
    return np.take_along_axis(picked, order, axis=1)


@inlined
def _power(gap: float, p: float) -> float:
    return gap * gap if p == 2 else abs(gap) if p == 1 else abs(gap) ** p


@vector_kernel
def _to_dense_rows(block: Floats, stored: Floats, p: float, distances: Floats) -> None:
    for other in range(len(stored)):
        for row in range(len(block)):
            total = 0.0
            if p == 2:  # the usual powers get loops of their own, which use SIMD
                for column in range(block.shape[1]):
                    total += (block[row, column] - stored[other, column]) ** 2
            elif p == 1:
                for column in range(block.shape[1]):
                    total += abs(block[row, column] - stored[other, column])
            elif p == 0.5:
                for column in range(block.shape[1]):
                    total += np.sqrt(abs(block[row, column] - stored[other, column]))
            else:
                for column in range(block.shape[1]):
                    total += abs(block[row, column] - stored[other, column]) ** p
            distances[row, other] = total


@vector_kernel
def _to_sparse_rows(
    block: Floats, cells: Floats, indices: Integers, offsets: Integers, p: float, distances: Floats
) -> None:
    """Start from the distance to the origin, and correct it where a stored row is not zero."""
    for row in range(len(block)):
        to_origin = 0.0
        for cell in block[row]:
            if cell != 0:
                to_origin += _power(cell, p)
        for other in range(len(offsets) - 1):
            total = to_origin
            for at in range(offsets[other], offsets[other + 1]):
                cell = block[row, indices[at]]
                total += _power(cell - cells[at], p) - _power(cell, p)
            distances[row, other] = total
