"""Curves that run day and night, as only those from space do."""

from itertools import pairwise

import numpy as np

from starsieve.arrays import Floats, Integers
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
    return stars[[_is_dense(curves.curve(at)[0]) and curves.status[at] == "ok" for at in stars]]


def _is_dense(time: Floats) -> bool:
    long = (run for run in runs(time, GAP) if np.ptp(time[run]) >= SHORTEST_RUN)
    return 2 * sum(run.stop - run.start for run in long) > len(time)


def runs(time: Floats, gap: float) -> list[slice]:
    """The stretches between the gaps that are longer than `gap`."""
    starts = np.flatnonzero(np.diff(time) > gap) + 1
    return [slice(*ends) for ends in pairwise([0, *starts.tolist(), len(time)])]


def binned(time: Floats, value: Floats, width: float) -> tuple[Floats, Floats]:
    """Mean times and values in bins of `width` days, unless the points are about that far apart."""
    if np.median(np.diff(time)) > 0.7 * width:
        return time, value
    starts = np.flatnonzero(np.diff((time - time[0]) // width, prepend=-1))
    counts = np.diff(starts, append=len(time))
    return np.add.reduceat(time, starts) / counts, np.add.reduceat(value, starts) / counts


def scatter(values: Floats) -> float:
    """The standard deviation about zero, from the median, so that outliers do not count."""
    middle = len(values) // 2
    return 1.4826 * float(np.partition(np.abs(values), middle)[middle]) + 1e-9
