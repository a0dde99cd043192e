"""Run the period-free kernels over a batch."""

from collections.abc import Iterator

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.curves import LightCurves
from starsieve.features import sequence, statistics
from starsieve.features.feature import filled, record_of
from starsieve.parallel import blocks, thread_map

FAST = (*statistics.ROBUST_FEATURES, *statistics.DISTRIBUTION_FEATURES, *sequence.FEATURES)
ROW = record_of(FAST)

POINTS_A_BLOCK = 65_536  # a block's padded rows stay in the processor's cache


def compute(curves: LightCurves, robust_only: bool, n_jobs: int | None) -> Floats:
    """The robust or all FAST columns; NaN for a star that is not usable."""
    n_points = curves.n_points

    def fill(rows: Array) -> None:
        thread_map(
            lambda stars: _fill_block(curves, stars, n_points[stars], robust_only, rows),
            _blocks_of_like_length(n_points, np.flatnonzero(curves.usable)),
            n_jobs,
        )

    X = filled(ROW, len(curves), fill)
    return X[:, : len(statistics.ROBUST_FEATURES)] if robust_only else X


def _blocks_of_like_length(n_points: Integers, stars: Integers) -> Iterator[Integers]:
    """Lengths within a block differ by less than a factor sqrt(2), so padding wastes little."""
    size_class = np.ceil(2 * np.log2(n_points[stars]))
    for size in np.unique(size_class):
        alike = stars[size_class == size]
        for block in blocks(len(alike), max(1, int(POINTS_A_BLOCK / 2 ** (size / 2)))):
            yield alike[block]


def _fill_block(
    curves: LightCurves, stars: Integers, counts: Integers, robust_only: bool, rows: Array
) -> None:
    time, value, offsets = curves.time, curves.value, curves.offsets
    values = np.empty((len(stars), counts.max()))
    statistics.pad_values(value, offsets, stars, values)
    values.sort()
    # Single precision sorts twice as fast, and is ample for a difference.
    squares = np.empty((len(stars), 2, counts.max()), np.float32)
    statistics.pad_squares(time, value, offsets, stars, values, squares)
    squares.sort()
    statistics.robust(values, counts, squares, stars, rows)
    if not robust_only:
        statistics.distribution(values, value, curves.error, offsets, stars, rows)
        sequence.sequence(time, value, offsets, stars, rows)
