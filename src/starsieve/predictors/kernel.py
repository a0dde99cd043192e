"""A kernel machine: a predictor that sees a row's likeness to each of the stored rows."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.rows import (
    check_stored_rows,
    dense,
    is_number,
    is_sparse,
    row_blocks,
    stored_rows,
)


def inner_products(A: Matrix, B: Matrix) -> Floats:
    return dense(A @ B.T)


def squared_distances(A: Matrix, B: Matrix) -> Floats:
    distances = inner_products(A, B)
    distances *= -2
    distances += _squared_lengths(A)[:, None]
    distances += _squared_lengths(B)
    return np.maximum(distances, 0, out=distances)


def _squared_lengths(X: Matrix) -> Floats:
    return (X * X).sum(axis=1) if is_sparse(X) else np.einsum("rf,rf->r", X, X)


def likeness(distances: Floats, gamma: float) -> Floats:
    """The radial basis function of squared distances."""
    scaled = distances * -gamma
    return np.exp(scaled, out=scaled)


@dataclass(frozen=True, eq=False)
class KernelMachine(Predictor):
    kind = "kernel"

    cells: Floats
    indices: Integers | None
    offsets: Integers | None
    gamma: float
    inner: Predictor

    def predict_proba(self, X: Matrix) -> Floats:
        stored = stored_rows(self, X.shape[1])
        blocks = row_blocks(X.shape[0], stored.shape[0]) or [slice(0)]
        values = (likeness(squared_distances(X[rows], stored), self.gamma) for rows in blocks)
        return np.concatenate([self.inner.predict_proba(block) for block in values])

    def check(self, n_features: int, n_classes: int) -> None:
        self.require(is_number(self.gamma) and self.gamma > 0, "gamma")
        self.require(isinstance(self.inner, Predictor), "inner")
        self.inner.check(check_stored_rows(self, n_features), n_classes)
