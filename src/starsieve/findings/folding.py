"""The strongest periodic dip, by the fast folding algorithm (Staelin 1969)."""

from functools import cache, partial

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import bare_kernel, hot_step
from starsieve.findings.baseline import redness
from starsieve.findings.dense import HALF_HOUR, cadence_of

# Half hours in a cell, and the periods in days that are tried with it: long orbits have long dips.
LEVELS = (1, 0.33, 5.0), (2, 5.0, 25.0), (4, 25.0, 100.0), (8, 100.0, np.inf)
WIDTHS = np.array([2, 3, 4, 6, 8])  # cells
WIDEST = 0.15  # of the period


def strongest_dip(time: Floats, rest: Floats) -> tuple[float, float, float]:
    """The period, a mid-time and the length in days of the best box in half-hourly points."""
    longest = min(time[-1] - time[0], 1.5 * len(time) * cadence_of(time))
    best = (-1.0, longest, time[0], HALF_HOUR)
    red = cache(partial(redness, rest))
    for size, shortest, limit in LEVELS:
        cell = size * HALF_HOUR
        if shortest >= longest:
            break
        cells = ((time - time[0]) / cell + 0.5 / size).astype(np.int64)
        series = np.array([np.bincount(cells, rest), np.bincount(cells)], np.float32)
        trust = np.array([max(red(size * width), 1) ** -2 for width in WIDTHS], np.float32)
        first, last = int(shortest / cell), int(min(limit, longest) / cell)
        scratch = np.empty((3, 2, 2 * (series.shape[1] + last + 1)), np.float32)
        score, period, start, width = fold_all(series, first, last + 1, WIDTHS, trust, scratch)
        middle = time[0] + (start + width / 2) * cell - HALF_HOUR / 2
        best = max(best, (score, period * cell, middle, width * cell))
    return best[1:]


@bare_kernel
def fold_all(
    series: Floats, first: int, last: int, widths: Integers, trust: Floats, scratch: Floats
) -> tuple[float, float, int, int]:
    """The score, period, start and width of the best box, for periods of `first` to `last` cells.

    `series` has each cell's sum and count. A box scores its width's `trust` times the square of
    its sum, if that is positive, over its count.
    """
    n, best, period, start, length = series.shape[1], 0.0, float(first), 0, 1
    old, new, box = scratch[0], scratch[1], scratch[2]
    for p in range(first, last):
        n_rows = 2
        while n_rows * p < n:
            n_rows *= 2
        for part in range(2):
            for i in range(n_rows * p):
                old[part, i] = series[part, i] if i < n else 0
        size = 1
        while size < n_rows:  # two groups of rows, each folded at every drift, make one
            for row in range(n_rows):
                drift = row % (2 * size)
                early, shift = (row - drift + drift // 2) * p, (drift + 1) // 2 % p
                late = early + size * p
                for part in range(2):
                    into, a, b = new[part, row * p :], old[part, early:], old[part, late:]
                    _add(into, a, b[shift:], p - shift)
                    _add(into[p - shift :], a[p - shift :], b, shift)
            old, new, size = new, old, 2 * size
        for row in range(n_rows):
            sums, counts, width = box[0], box[1], 0
            for i in range(p):
                sums[i] = counts[i] = 0
            for at in range(len(widths)):
                if widths[at] > WIDEST * p:
                    break
                while width < widths[at]:
                    for part in range(2):
                        into, fold = box[part], old[part, row * p :]
                        _add_to(into, fold[width:], p - width)
                        _add_to(into[p - width :], fold, width)
                    width += 1
                bar, n_better = np.float32(best / trust[at]), 0
                for i in range(p):
                    n_better += sums[i] * abs(sums[i]) > bar * counts[i]
                for i in range(p if n_better else 0):
                    score = trust[at] * sums[i] * abs(sums[i]) / counts[i]
                    if score > best:
                        best, period, start, length = score, p + row / (n_rows - 1), i, width
    return best, period, start, length


@hot_step
def _add(into: Floats, one: Floats, other: Floats, size: int) -> None:
    for i in range(np.uint64(size)):
        into[i] = one[i] + other[i]


@hot_step
def _add_to(into: Floats, other: Floats, size: int) -> None:
    for i in range(np.uint64(size)):
        into[i] += other[i]
