"""Learn how to fill and scale columns for the methods that need distances or dot products."""

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.classifiers.moments import column_moments
from starsieve.classifiers.training import TrainingData
from starsieve.predictors import Predictor
from starsieve.predictors.encoded import Encoded, Encoding
from starsieve.predictors.rows import is_sparse

# A column with a smaller share of non-zero cells is rare.
RARE = 0.1


def standardise(data: TrainingData, scale: bool = True) -> Encoding:
    """Fill gaps with the mean, and divide by the standard deviation.

    A rare column is divided by the typical size of its non-zero cells instead: its deviation is so
    small that the rarest columns would outweigh all the rest.
    """
    X = numeric_columns(data)
    moments = column_moments(X, data.weights)
    filled = data.weights @ (X != 0) / data.weights.sum()
    size = np.sqrt((moments.variance + moments.mean**2) / np.where(filled > 0, filled, 1))
    spread = np.where(filled < RARE, size, np.sqrt(moments.variance))
    return Encoding(
        n_levels=data.n_levels,
        fill=moments.mean,
        centre=np.zeros_like(moments.mean) if is_sparse(X) else moments.mean,
        gain=reciprocal(spread) if scale else np.ones_like(spread),
        limit=1e6 if scale else 1e100,
    )


def numeric_columns(data: TrainingData) -> Matrix:
    return data.X[:, np.flatnonzero(data.n_levels == 0)] if data.n_levels.any() else data.X


def reciprocal(spread: Floats) -> Floats:
    """One over the spread, and zero for a column that does not vary."""
    return np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-300)


def behind(encoding: Encoding, inner: Predictor) -> Encoded:
    """The predictor that encodes rows and hands them to `inner`."""
    return Encoded(**vars(encoding), inner=inner)


def typical_distance(distances: Floats) -> float:
    """The median of the entries that are not zero, from a few hundred rows of a square matrix."""
    sample = distances[:: 1 + len(distances) // 200]
    apart = sample[sample > 1e-9 * sample.mean()]
    return float(np.median(apart)) if len(apart) else 1.0
