"""From a block of stars to each one's candidate frequencies."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.curves import LightCurves
from starsieve.period.box import N_BOXES, box_candidates
from starsieve.period.dips import flatten
from starsieve.period.grouping import Points
from starsieve.period.peaks import N_SMOOTH, smooth_candidates
from starsieve.period.ranges import aliases_beyond, frequency_ranges
from starsieve.period.series import Pooled, pool
from starsieve.period.settings import SearchSettings

BLOCK_POINTS, BLOCK_STARS = 16_000, 64
MOST_WIDENINGS = 2


class Candidates(NamedTuple):
    """`frequencies` is stars by candidates, with NaN for none. `flat` is the curves less trends."""

    pooled: Pooled
    ranges: Floats
    obstacles: Integers
    flat: Floats
    skewness: Floats
    frequencies: Floats

    @property
    def spans(self) -> Floats:
        return self.pooled.numbers[:, 1]


def points_of(curves: LightCurves, all_bands: bool = True) -> tuple[Points, Mask]:
    """The points that a search uses, and the stars that have enough."""
    if all_bands:
        bands = curves.all_bands
        columns, offsets, usable = bands.columns, bands.offsets, bands.usable
    else:
        zeros = np.zeros(len(curves.time), np.int16)
        columns = curves.time, curves.value, curves.error, zeros, zeros
        offsets, usable = curves.offsets, curves.usable
    arrays: list[Array] = [
        np.require(array, requirements=["C", "W"])
        for array in (*columns, offsets[:-1], offsets[1:])
    ]
    return Points(*arrays), usable


def blocks_of(points: Points, stars: Integers, size: int = 1) -> list[Integers]:
    """Cut stars into shares of similar work, `size` times the usual, whatever the threads."""
    work = np.maximum((points.ends - points.starts)[stars], BLOCK_POINTS // BLOCK_STARS)
    block = np.cumsum(work) // (size * BLOCK_POINTS)
    return np.split(stars, np.flatnonzero(np.diff(block)) + 1) if len(stars) else []


def pool_stars(points: Points, stars: Integers, plain: bool = False) -> Pooled:
    return pool(points._replace(starts=points.starts[stars], ends=points.ends[stars]), plain)


def ranges_of(pooled: Pooled, settings: SearchSettings) -> tuple[Floats, Integers]:
    limits = float(settings.shortest), float(settings.longest)
    return frequency_ranges(pooled, *limits, settings.min_period is None)


def propose(pooled: Pooled, settings: SearchSettings, searched: Mask | None = None) -> Candidates:
    """Candidates for the stars that are `searched`; by default all."""
    ranges, obstacles = ranges_of(pooled, settings)
    wanted = ranges.copy() if searched is None else ranges * searched[:, None]
    frequencies = np.full((len(ranges), N_SMOOTH + N_BOXES), np.nan)
    smooth_candidates(pooled, wanted, frequencies)
    for _ in range(MOST_WIDENINGS if settings.min_period is None else 0):
        beyond = aliases_beyond(pooled, ranges, frequencies[:, 0].copy()) > 0
        if not beyond.any():
            break
        ranges[beyond, 1] *= 2
        frequencies[beyond] = np.nan
        smooth_candidates(pooled, ranges * beyond[:, None], frequencies)
    flat = np.zeros(pooled.offsets[-1])
    skewness = flatten(pooled, pooled.sizes[:, 0] >= 10, flat)
    box_candidates(pooled, wanted, flat, skewness, frequencies)
    return Candidates(pooled, ranges, obstacles, flat, skewness, frequencies)
