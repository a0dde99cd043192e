"""A bounded sample of the input that is the same in any order and any batches."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from starsieve.arrays import Array
from starsieve.curves import LightCurves

Pass = Callable[[Callable[[LightCurves], Any]], Iterable[Any]]

MOST_POINTS = 2_000_000
LEAST_COST = 100  # points that even a short curve counts as, which bounds the stars too
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


@dataclass
class _Lottery:
    """Takes the stars whose lot is at most `limit`, which falls as the sample fills."""

    limit: int = 2**64 - 1

    def __call__(self, curves: LightCurves) -> tuple[int, LightCurves]:
        usable = curves.all_bands.usable
        return int(usable.sum()), curves.take(usable & (lots(curves) <= np.uint64(self.limit)))

    def trim(self, batches: list[LightCurves]) -> LightCurves:
        curves = LightCurves.concatenate(batches)
        drawn, stars = np.unique(lots(curves), return_index=True)  # a copy is no second witness
        cost = np.maximum(curves.all_bands.n_points[stars], LEAST_COST)
        if len(left_out := drawn[np.cumsum(cost) > MOST_POINTS]):
            self.limit = min(self.limit, int(left_out[0]) - 1)
        return curves.take(stars[drawn <= np.uint64(self.limit)])


def draw_sample(stars: LightCurves | Pass) -> tuple[int, LightCurves]:
    """The number of usable stars, and those with the lowest lots, in the order of their lots."""
    lottery, n_stars, n_points = _Lottery(), 0, 0
    held: list[LightCurves] = []
    for n_usable, curves in [lottery(stars)] if isinstance(stars, LightCurves) else stars(lottery):
        held.append(curves)
        n_stars += n_usable
        n_points += len(curves.all_bands.time) + LEAST_COST * len(curves)
        if n_points > MOST_POINTS:
            held, n_points = [lottery.trim(held)], 0
    return n_stars, lottery.trim(held)


def lots(curves: LightCurves) -> Array:
    """A random-looking 64-bit number for each star, which depends on its magnitudes alone."""
    every = curves.all_bands
    drawn, has_points = np.zeros(len(curves), np.uint64), every.n_points > 0
    bits = np.ascontiguousarray(every.value).view(np.uint64) * _MIXER
    bits ^= bits >> np.uint64(29)  # or rounded magnitudes with one sum would share a lot
    drawn[has_points] = np.add.reduceat(bits, every.offsets[:-1][has_points])
    return drawn * _MIXER
