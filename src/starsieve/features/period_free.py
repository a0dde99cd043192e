"""Run the period-free kernels over a batch."""

from collections.abc import Iterator

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.curves import LightCurves
from starsieve.features import sequence, statistics
from starsieve.parallel import blocks, thread_map

ROBUST = statistics.ROBUST
FAST = (*ROBUST, *statistics.DISTRIBUTION, *sequence.SEQUENCE)

POINTS_A_BLOCK = 65_536  # a block's padded rows stay in the processor's cache


def compute(curves: LightCurves, robust_only: bool, n_jobs: int | None) -> Floats:
    """The ROBUST or FAST columns; NaN for a star that is not usable."""
    X = np.full((len(curves), len(ROBUST if robust_only else FAST)), np.nan)
    n_points = curves.n_points

    def fill(stars: Integers) -> None:
        X[stars] = _compute_block(curves, stars, n_points[stars], robust_only)

    thread_map(fill, _blocks_of_like_length(n_points, np.flatnonzero(curves.usable)), n_jobs)
    return X


def _blocks_of_like_length(n_points: Integers, stars: Integers) -> Iterator[Integers]:
    """Lengths within a block differ by less than a factor sqrt(2), so padding wastes little."""
    size_class = np.ceil(2 * np.log2(n_points[stars]))
    for size in np.unique(size_class):
        alike = stars[size_class == size]
        for block in blocks(len(alike), max(1, int(POINTS_A_BLOCK / 2 ** (size / 2)))):
            yield alike[block]


def _compute_block(
    curves: LightCurves, stars: Integers, counts: Integers, robust_only: bool
) -> Floats:
    time, value, offsets = curves.time, curves.value, curves.offsets
    values = np.empty((len(stars), counts.max()))
    statistics.pad_values(value, offsets, stars, values)
    values.sort()
    # Single precision sorts twice as fast, and is ample for a difference.
    squares = np.empty((len(stars), 2, counts.max()), np.float32)
    statistics.pad_squares(time, value, offsets, stars, values, squares)
    squares.sort()

    robust = np.empty((len(stars), len(ROBUST)))
    statistics.robust(values, counts, squares, robust)
    if robust_only:
        return robust
    distribution = np.empty((len(stars), len(statistics.DISTRIBUTION)))
    statistics.distribution(values, value, curves.error, offsets, stars, distribution)
    in_order = np.empty((len(stars), len(sequence.SEQUENCE)))
    medians, scatters = robust[:, 0].copy(), distribution[:, 0].copy()
    sequence.sequence(time, value, offsets, stars, medians, scatters, in_order)
    return np.hstack([robust, distribution, in_order])
