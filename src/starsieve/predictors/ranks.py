"""Columns turned into normal scores of their ranks among the training rows."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.compiled import kernel
from starsieve.predictors.base import PlainData, Predictor
from starsieve.predictors.rows import dense

N_KNOTS = 33
OUTERMOST = 2.8  # the score of the last knot
BEYOND = 4.0  # past the last knots the scores go on rising, up to this


@dataclass(frozen=True, eq=False)
class RankScale:
    """Column j is interpolated from `knots[j]` to `scores[j]`. A missing cell scores zero."""

    knots: Floats
    scores: Floats

    @classmethod
    def of(cls, X: Floats) -> Self:
        steps = np.linspace(-OUTERMOST, OUTERMOST, N_KNOTS)
        shares = [NormalDist().cdf(step) for step in steps]
        knots = np.zeros((X.shape[1], N_KNOTS))
        for column, cells in enumerate(X.T):
            if len(finite := cells[np.isfinite(cells)]):
                knots[column] = np.quantile(finite, shares, method="nearest")
        tied = knots[:, :, None] == knots[:, None, :]
        return cls(knots, (tied @ steps) / tied.sum(axis=2))

    def rescale(self, X: Matrix) -> Floats:
        rescaled = np.empty(X.shape, np.float32)
        _interpolate(dense(X), self.knots, self.scores, rescaled)
        return rescaled

    def check_scale(self, owner: PlainData, n_features: int) -> None:
        for name in ("knots", "scores"):
            values = owner.require_array(name, np.float64, n_features, N_KNOTS)
            owner.require(np.isfinite(values).all(), name)


@dataclass(frozen=True, eq=False)
class OnRanks(RankScale, Predictor):
    """A predictor that works on the normal scores."""

    kind = "ranks"

    inner: Predictor

    def predict_proba(self, X: Matrix) -> Floats:
        return self.inner.predict_proba(self.rescale(X))

    def check(self, n_features: int, n_classes: int) -> None:
        self.check_scale(self, n_features)
        self.inner.check(n_features, n_classes)


@kernel
def _interpolate(X: Floats, knots: Floats, scores: Floats, out: Floats) -> None:
    for row in range(X.shape[0]):
        for j in range(X.shape[1]):
            cell, left = X[row, j], np.uint64(0)
            for step in (16, 8, 4, 2, 1):  # bisection of the 32 intervals, without a branch
                left += np.uint64(step * (knots[j, left + np.uint64(step)] <= cell))
            right = left + np.uint64(1)
            width = knots[j, right] - knots[j, left]
            slope = (scores[j, right] - scores[j, left]) / width if width > 0 else 0.0
            score = scores[j, left] + slope * (cell - knots[j, left])
            out[row, j] = min(max(score, -BEYOND), BEYOND) if np.isfinite(score) else 0.0
