"""How far each point, and each band of a star as a whole, lies from constant light."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers
from starsieve.compiled import kernel
from starsieve.curves import LightCurves

MIN_POINTS = 10
MAD_TO_SIGMA = 1.4826


@dataclass(frozen=True)
class Deviations:
    """A batch as curves, each one band of one star, in the order of `LightCurves.all_bands`.

    `magnitude` is a curve's median, and `error` its median error, NaN if it states none.
    `scatter` is in magnitudes, for a point of that error. `sigmas` is each point's distance from
    the median in robust deviations of its own curve, so that a variable star seldom stands out.
    Both are NaN for a curve that is short or flat.
    """

    star: Integers
    band: pl.Series
    n_points: Integers
    magnitude: Floats
    error: Floats
    scatter: Floats
    sigmas: Floats

    @classmethod
    def of(cls, curves: LightCurves) -> "Deviations":
        every = curves.all_bands
        owner = np.arange(len(curves)).repeat(every.n_points)
        starts = np.flatnonzero(np.diff(owner, prepend=-1) | np.diff(every.band, prepend=0))
        star, offsets = owner[starts], np.append(starts, len(owner))
        band = pl.Series("band", curves.bands, pl.String).gather(star)
        if len(others := np.flatnonzero(every.band[starts])):
            places = zip(star[others].tolist(), every.band[starts[others]].tolist(), strict=True)
            band.scatter(others, [curves.band_names(at)[code] for at, code in places])
        by_curve, sigmas = np.full((3, len(star)), np.nan), np.full(len(owner), np.nan)
        _measure(every.value, every.error, offsets, by_curve, sigmas)
        magnitude, error, scatter = by_curve
        return cls(star, band, np.diff(offsets), magnitude, error, scatter, sigmas)


@kernel
def _measure(
    value: Floats, error: Floats, offsets: Integers, by_curve: Floats, sigmas: Floats
) -> None:
    for curve in range(len(offsets) - 1):
        first, n = offsets[curve], offsets[curve + 1] - offsets[curve]
        values, errors = value[first : first + n], error[first : first + n]
        has_errors = not np.isnan(errors[0])
        median, usual = np.median(values), np.median(errors) if has_errors else np.nan
        by_curve[0, curve], by_curve[1, curve] = median, usual
        if n < MIN_POINTS:
            continue
        total = largest = second = 0.0
        distances = sigmas[first : first + n]
        for i in range(n):
            distance, relative = abs(values[i] - median), errors[i] / usual if has_errors else 1.0
            # A large error excuses a point. A small one may only follow from its being too bright.
            distances[i] = distance / max(relative, 1.0)
            square = (distance / relative) ** 2
            total += square
            largest, second = max(largest, square), max(second, min(largest, square))
        if second > 0:  # one stray point is no scatter, so it counts as the next largest does
            by_curve[2, curve] = np.sqrt((total - largest + second) / (n - 1))
        spread = MAD_TO_SIGMA * np.median(distances)
        for i in range(n):
            distances[i] = distances[i] / spread if spread > 0 else np.nan
