"""The frequencies that each star is searched over, or the reason why it cannot be."""

import math

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import kernel
from starsieve.curves import OK
from starsieve.numerics import middle
from starsieve.period.candidates.spectrum import OVERSAMPLING
from starsieve.period.fits.harmonics import explained_at, fitness
from starsieve.period.series.pooling import Block, in_time_order, series_of
from starsieve.period.series.times import (
    SIDEREAL_DAY,
    USUAL_HIGHEST,
    below_aliases,
    cadence,
    default_highest,
    gaps_between,
    grid_step,
)
from starsieve.period.settings import SearchSettings

MOST_FREQUENCIES = 100_000_000  # 3,800 years at 24 cycles a day
LEAST_TIMES = 6

TOO_FEW_TIMES = "too few distinct times for a period"
SPAN_TOO_SHORT = "span shorter than the least period"
SPAN_TOO_LONG = "span too long for a period search: are the times in days?"
LEAST_TOO_SHORT = "too many frequencies to search: raise `min_period=`"

# Cycles a day at which surveys return: the day, the sidereal day, and Gaia's spin.
RHYTHMS = (1.0, SIDEREAL_DAY, 4.0)
N_ALIASES = 8
CLEAR_SIGNAL = 20.0  # in log likelihood
CLOSE_RIVAL = 2.0


def set_ranges(block: Block, settings: SearchSettings) -> Array:
    """Note each star's lowest and highest frequency, and the rhythm of its times, if any.

    Returns each star's status: OK, or why it has no range.
    """
    stars, adapt = block.stars, settings.min_period is None
    times = _set_ranges(block, float(settings.shortest), float(settings.longest), adapt)
    most = MOST_FREQUENCIES / OVERSAMPLING
    status = np.full(len(stars), OK, object)
    status[too_many := stars["highest"] * stars["span"] > most] = SPAN_TOO_LONG
    status[too_many & (USUAL_HIGHEST * stars["span"] <= most)] = LEAST_TOO_SHORT
    status[stars["lowest"] >= stars["highest"]] = SPAN_TOO_SHORT
    status[times < LEAST_TIMES] = TOO_FEW_TIMES
    for name in ("lowest", "highest", "grid_step", "cadence"):
        stars[name][status != OK] = 0
    return status


@kernel
def _set_ranges(block: Block, shortest: float, longest: float, adapt: bool) -> Integers:
    """Returns how many distinct times each star has. With `adapt`, a dense cadence goes higher."""
    times = np.zeros(len(block.stars), np.int64)
    for at, star in enumerate(block.stars):
        series = series_of(block, at)
        gaps = gaps_between(in_time_order(series, series.time))
        times[at] = min(len(gaps) + 1, star.n_points - star.n_groups + 1)
        if times[at] >= LEAST_TIMES:
            star.lowest = 1 / (longest if longest < math.inf else star.span)
            star.grid_step, usual = grid_step(gaps), middle(gaps)
            star.cadence = star.grid_step or cadence(gaps, usual)
            highest = default_highest(gaps, usual, star.span) if adapt else 1 / shortest
            star.highest = below_aliases(star.lowest, highest, star.grid_step)
    return times


@kernel
def aliases_beyond(block: Block, frequencies: Floats) -> Floats:
    """An alias above each star's range that fits about as well as its clear frequency, or 0."""
    aliases = np.zeros(len(frequencies))
    for at, star in enumerate(block.stars):
        frequency, highest = frequencies[at], star.highest
        if not frequency > 0 or star.grid_step * highest > 0.499:  # on a grid all aliases fit alike
            continue
        series = series_of(block, at)
        best = fitness(series, explained_at(series, frequency))
        if best < CLEAR_SIGNAL:
            continue
        best -= CLOSE_RIVAL if frequency > highest / 2 else -CLOSE_RIVAL
        for rhythm in RHYTHMS:
            for k in range(1, N_ALIASES + 1):
                alias = frequency + k * rhythm
                own = fitness(series, explained_at(series, alias)) if alias > highest else 0.0
                if own > best:
                    aliases[at], best = alias, own
    return aliases
