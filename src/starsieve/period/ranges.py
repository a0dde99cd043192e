"""The frequencies that each star is searched over, or the reason why it cannot be."""

import math

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import kernel
from starsieve.period.harmonics import explained_at, fitness
from starsieve.period.sampling import (
    below_aliases,
    default_highest,
    gaps_between,
    grid_step,
)
from starsieve.period.series import Pooled, in_time_order, series_of
from starsieve.period.spectrum import OVERSAMPLING

MOST_FREQUENCIES = 100_000_000  # 3,800 years at 24 cycles a day
LEAST_TIMES = 6

TOO_FEW_TIMES = "too few distinct times for a period"
SPAN_TOO_SHORT = "span shorter than the least period"
SPAN_TOO_LONG = "span too long for a period search: are the times in days?"
NO_FULL_CYCLE = "no full cycle within the span"
ONE_ECLIPSE = "only one eclipse within the span"
OBSTACLES = ("", TOO_FEW_TIMES, SPAN_TOO_SHORT, SPAN_TOO_LONG, NO_FULL_CYCLE, ONE_ECLIPSE)

# Cycles a day at which surveys return: the day, the sidereal day, and Gaia's spin.
RHYTHMS = (1.0, 1.0027379, 4.0)
N_ALIASES = 8
CLEAR_SIGNAL = 20.0  # in log likelihood
CLOSE_RIVAL = 2.0


@kernel
def frequency_ranges(
    pooled: Pooled, shortest: float, longest: float, adapt: bool
) -> tuple[Floats, Integers]:
    """Each star's lowest and highest frequency and the step of its grid of times, if any.

    Also its place in OBSTACLES. With `adapt`, a dense cadence raises the highest frequency.
    """
    stars = len(pooled.sizes)
    ranges, obstacles = np.zeros((stars, 3)), np.zeros(stars, np.int64)
    for star in range(stars):
        series = series_of(pooled, star)
        gaps = gaps_between(in_time_order(series, series.time))
        if min(len(gaps) + 1, len(series.time) - len(series.bounds) + 2) < LEAST_TIMES:
            obstacles[star] = 1
            continue
        lowest = 1 / (longest if longest < math.inf else series.span)
        highest, step = (
            default_highest(gaps, series.span) if adapt else 1 / shortest,
            grid_step(gaps),
        )
        highest = below_aliases(lowest, highest, step)
        if lowest >= highest:
            obstacles[star] = 2
        elif highest * series.span * OVERSAMPLING > MOST_FREQUENCIES:
            obstacles[star] = 3
        else:
            ranges[star, 0], ranges[star, 1], ranges[star, 2] = lowest, highest, step
    return ranges, obstacles


@kernel
def aliases_beyond(pooled: Pooled, ranges: Floats, frequencies: Floats) -> Floats:
    """An alias above each star's range that fits about as well as its clear frequency, or 0."""
    aliases = np.zeros(len(ranges))
    for star, frequency in enumerate(frequencies):
        highest, step = ranges[star, 1], ranges[star, 2]
        if not frequency > 0 or step * highest > 0.499:  # on a grid all aliases fit alike
            continue
        series = series_of(pooled, star)
        best = fitness(series, explained_at(series, frequency))
        if best < CLEAR_SIGNAL:
            continue
        best -= CLOSE_RIVAL if frequency > highest / 2 else -CLOSE_RIVAL
        for rhythm in RHYTHMS:
            for k in range(1, N_ALIASES + 1):
                alias = frequency + k * rhythm
                own = fitness(series, explained_at(series, alias)) if alias > highest else 0.0
                if own > best:
                    aliases[star], best = alias, own
    return aliases
