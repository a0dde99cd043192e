"""A bounded sample of the input that is the same in any order and any batches."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from starsieve.arrays import Array, Integers, Mask
from starsieve.curves import LightCurves

Pass = Callable[[Callable[[LightCurves], Any]], Iterable[Any]]

MOST_POINTS = 2_000_000
LEAST_COST = 100  # points that even a short curve counts as, which bounds the stars too
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


class _Drawn(NamedTuple):
    curves: LightCurves
    lots: Array

    def take(self, stars: Mask) -> "_Drawn":
        return self if stars.all() else _Drawn(self.curves.take(stars), self.lots[stars])


@dataclass
class _Lottery:
    """Takes the stars whose lot is at most `limit`, which falls as the sample fills."""

    limit: int = 2**64 - 1

    def __call__(self, curves: LightCurves) -> tuple[int, _Drawn]:
        usable, drawn = curves.all_bands.usable, _Drawn(curves, lots(curves))
        return int(usable.sum()), drawn.take(usable & (drawn.lots <= np.uint64(self.limit)))

    def winners(self, held: list[_Drawn]) -> Integers:
        """Their places among all that are held, in the order of their lots."""
        every = np.concatenate([batch.lots for batch in held])
        drawn, stars = np.unique(every, return_index=True)  # a copy is no second witness
        n_points = np.concatenate([batch.curves.all_bands.n_points for batch in held])
        cost = np.maximum(n_points[stars], LEAST_COST)
        if len(left_out := drawn[np.cumsum(cost) > MOST_POINTS]):
            self.limit = min(self.limit, int(left_out[0]) - 1)
        return stars[drawn <= np.uint64(self.limit)]

    def trim(self, held: list[_Drawn]) -> list[_Drawn]:
        ends = np.cumsum([len(batch.lots) for batch in held])
        masks = np.split(np.bincount(self.winners(held), minlength=ends[-1]) > 0, ends[:-1])
        return [batch.take(wins) for batch, wins in zip(held, masks, strict=True) if wins.any()]


def draw_sample(stars: LightCurves | Pass) -> tuple[int, LightCurves]:
    """The number of usable stars, and those with the lowest lots, in the order of their lots."""
    lottery, n_stars, n_points = _Lottery(), 0, 0
    held: list[_Drawn] = []
    for n_usable, drawn in [lottery(stars)] if isinstance(stars, LightCurves) else stars(lottery):
        held.append(drawn)
        n_stars += n_usable
        n_points += len(drawn.curves.all_bands.time) + LEAST_COST * len(drawn.lots)
        if n_points > MOST_POINTS:
            held, n_points = lottery.trim(held), 0
    curves = LightCurves.concatenate([batch.curves for batch in held])
    return n_stars, curves.take(lottery.winners(held)) if held else curves


def lots(curves: LightCurves) -> Array:
    """A random-looking 64-bit number for each star, which depends on its magnitudes alone."""
    every = curves.all_bands
    drawn, has_points = np.zeros(len(curves), np.uint64), every.n_points > 0
    bits = np.ascontiguousarray(every.value).view(np.uint64) * _MIXER
    bits ^= bits >> np.uint64(29)  # or rounded magnitudes with one sum would share a lot
    drawn[has_points] = np.add.reduceat(bits, every.offsets[:-1][has_points])
    return drawn * _MIXER
