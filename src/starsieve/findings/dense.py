"""Curves that run day and night, as only those from space do."""

from itertools import pairwise

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.compiled import kernel
from starsieve.curves import LightCurves

FEWEST_POINTS = 200
SLOWEST_CADENCE = 0.045  # days
GAP = 0.25  # days: shorter than any daytime, so it ends every night on the ground
SHORTEST_RUN = 2.0  # days
HALF_HOUR = 0.0204  # days: Kepler's cadence, to which faster ones are binned


def dense_stars(curves: LightCurves) -> Integers:
    """The positions of the stars that have most of their main band in unbroken runs of days."""
    stars = np.flatnonzero(curves.n_points >= FEWEST_POINTS)
    # A glance at five places in each curve spares a field from the ground any more work.
    stride = 40
    places = np.outer(curves.n_points[stars] - stride, [0.1, 0.3, 0.5, 0.7, 0.9]).astype(np.int64)
    places += curves.offsets[stars, None]
    is_quick = curves.time[places + stride] - curves.time[places] < stride * SLOWEST_CADENCE
    stars = stars[is_quick.sum(axis=1) >= 2]
    if not len(stars):
        return stars
    return stars[_is_unbroken(curves.time, curves.offsets, stars) & curves.usable[stars]]


@kernel
def _is_unbroken(time: Floats, offsets: Integers, stars: Integers) -> Mask:
    """Whether most of each star's points lie in long runs."""
    found = np.empty(len(stars), np.bool_)
    for at, star in enumerate(stars):
        own, start, n_in_long = time[offsets[star] : offsets[star + 1]], 0, 0
        for end in range(1, len(own) + 1):
            if end == len(own) or own[end] - own[end - 1] > GAP:
                n_in_long += (end - start) * (own[end - 1] - own[start] >= SHORTEST_RUN)
                start = end
        found[at] = 2 * n_in_long > len(own)
    return found


def runs(time: Floats, gap: float) -> list[slice]:
    """The stretches between the gaps that are longer than `gap`."""
    starts = np.flatnonzero(np.diff(time) > gap) + 1
    return [slice(*ends) for ends in pairwise([0, *starts.tolist(), len(time)])]


def cadence_of(time: Floats) -> float:
    """The usual days from one point to the next."""
    return _middle(np.diff(time))


def binned(time: Floats, value: Floats, width: float) -> tuple[Floats, Floats]:
    """Mean times and values in bins of `width` days, unless the points are about that far apart."""
    if cadence_of(time) > 0.7 * width:
        return time, value
    starts = np.flatnonzero(np.diff((time - time[0]) // width, prepend=-1))
    counts = np.diff(starts, append=len(time))
    return np.add.reduceat(time, starts) / counts, np.add.reduceat(value, starts) / counts


def scatter(values: Floats) -> float:
    """The standard deviation about zero, from the median, so that outliers do not count."""
    return 1.4826 * _middle(np.abs(values)) + 1e-9


def _middle(values: Floats) -> float:
    """The median, or the value above it, in a fifth of NumPy's time."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
