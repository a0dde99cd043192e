"""Thinned and cropped copies of light curves, which keep a model from leaning on the cadence."""

import zlib
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.curves import LightCurves

Curve: TypeAlias = tuple[Floats, Floats, Floats]
Degrade: TypeAlias = Callable[[Curve, np.random.Generator], Curve]

LEAST_POINTS = 20


def crop_and_thin(
    curve: Curve, random: np.random.Generator, span_share: float, point_share: float
) -> Curve:
    """A random stretch of the span, then a random share of its points; 20 points at least."""
    time, magnitude, error = curve
    span = time[-1] - time[0]
    start = time[0] + random.uniform(0, 1 - span_share) * span
    inside = np.flatnonzero((time >= start) & (time <= start + span_share * span))
    if len(inside) < LEAST_POINTS:
        inside = np.arange(len(time))
    count = min(max(round(point_share * len(inside)), LEAST_POINTS), len(inside))
    kept = np.sort(random.choice(inside, count, replace=False))
    return time[kept], magnitude[kept], error[kept]


def as_less_observed(curve: Curve, random: np.random.Generator) -> Curve:
    return crop_and_thin(curve, random, random.uniform(0.4, 1), random.uniform(0.3, 0.9))


def make_copies(
    curves: LightCurves,
    counts: Integers | Sequence[int],
    seed: int,
    degrade: Degrade = as_less_observed,
) -> LightCurves:
    """`counts[i]` degraded copies of star `i`, under its id. They do not depend on the batch."""
    copies, ids = [], []
    for star in np.flatnonzero(counts).tolist():
        random = np.random.default_rng([seed, zlib.crc32(curves.ids[star].encode())])
        copies += [degrade(curves.curve(star), random) for _ in range(counts[star])]
        ids += [curves.ids[star]] * counts[star]
    return LightCurves.from_arrays(copies, ids)
