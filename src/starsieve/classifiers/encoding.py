"""Learn how to fill and scale columns for the methods that need distances or dot products."""

from dataclasses import replace

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.classifiers.moments import column_moments
from starsieve.classifiers.training import TrainingData
from starsieve.predictors import Predictor
from starsieve.predictors.encoded import Encoded, Encoding, compress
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


def compress_tails(data: TrainingData, shared_unit: bool = False) -> Encoding:
    """Take the logarithm of large cells, then standardise: for columns in which ratios matter.

    With `shared_unit` the columns are taken to measure one thing, as intensities and counts do.
    They then keep their relative sizes, and each row gets unit length, whatever its overall level.
    """
    X = numeric_columns(data)
    knee = _typical_sizes(X)
    if shared_unit:
        knee = np.full_like(knee, np.median(knee) if len(knee) else 1)
    if is_sparse(X):
        X = X.astype(np.float64)
        X.data = compress(X.data, knee[X.indices])
    else:
        X = compress(X, knee)
    numbers = replace(data, X=X, n_levels=np.zeros(len(knee), np.int64))
    scaled = standardise(numbers, scale=not shared_unit)
    return replace(scaled, n_levels=data.n_levels, knee=knee, unit_rows=shared_unit)


def _typical_sizes(X: Matrix) -> Floats:
    """Each column's geometric mean of the sizes of its cells that are not zero."""
    sizes = np.abs(X.data if is_sparse(X) else X)
    counted = sizes > 0
    logs = np.log(sizes, out=np.zeros(sizes.shape), where=counted)
    if is_sparse(X):
        totals, counts = (np.bincount(X.indices, values, X.shape[1]) for values in (logs, counted))
    else:
        totals, counts = logs.sum(axis=0), counted.sum(axis=0)
    overall = totals.sum() / max(counts.sum(), 1)
    return np.exp(np.where(counts > 0, totals / np.maximum(counts, 1), overall))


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
