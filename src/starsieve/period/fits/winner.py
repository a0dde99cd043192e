"""The fit at each star's chosen frequency, and the numbers that are reported from it."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Mask, record
from starsieve.compiled import kernel, subroutine
from starsieve.numerics import extremes
from starsieve.period.fits.folding import (
    CENTRE,
    DEPTH,
    N_ORDERS,
    PRIMARY,
    SECONDARY,
    Fold,
    eclipse_fold,
    evaluate,
    fold_penalties,
    smooth_fold,
)
from starsieve.period.fits.harmonics import (
    SHARP_FALL_OFF,
    as_stated,
    explained_at,
    fit,
    log_false_alarm,
)
from starsieve.period.fits.shape import cycles_within
from starsieve.period.series.dips import dips_of, flat_of, largest_event
from starsieve.period.series.pooling import Block, Series, series_of, variance, with_values

N_PHASES = 256
LONE_SHARE, LONE_POINTS = 0.85, 3  # of all dips, for one of them to stand alone
BAND_SPREAD = 0.25  # how far the main band's amplitude may be from what its scatter suggests
NUMBERS = record(
    "frequency frequency_error cycles power log_false_alarm epoch amplitude box_significance "
    "lone_eclipse"
)


class Winners(NamedTuple):
    """Each star's NUMBERS, and the parts of its `Fold`. `residuals` is like a row of the block."""

    numbers: Array
    harmonics: Floats
    eclipses: Floats
    residuals: Floats


def fit_winners(block: Block, frequencies: Floats, searched: Mask) -> Winners:
    """Fit each star whose frequency is not NaN. Only one that was `searched` is refined."""
    stars = len(frequencies)
    shapes = np.zeros((stars, N_ORDERS, 2)), np.zeros((stars, 2, 4))
    winners = Winners(np.full(stars, np.nan, NUMBERS), *shapes, np.zeros(block.columns.shape[1]))
    _fit_winners(block, frequencies, searched, winners)
    return winners


@kernel
def _fit_winners(block: Block, frequencies: Floats, searched: Mask, winners: Winners) -> None:
    for at, star in enumerate(block.stars):
        frequency, row = frequencies[at], winners.numbers[at]
        if not frequency > 0:
            continue
        series, free = series_of(block, at), searched[at] and frequency * star.span > 1
        highest = star.highest if searched[at] else max(star.highest, 2 * frequency)
        cycles = cycles_within(series, frequency, 2 if 2 * frequency <= highest else 1)
        power, stated = explained_at(series, cycles * frequency), as_stated(series)
        fold = smooth_fold(series, frequency, cycles, power, free)
        row.box_significance = 0.0
        if star.skewness > 0:
            dips = dips_of(block, at)
            share, points = largest_event(dips)
            row.lone_eclipse = share > LONE_SHARE and points >= LONE_POINTS and star.skewness > 1.5
            level = with_values(series, flat_of(block, at), series.full_weight)
            sharp, height = eclipse_fold(level, dips, frequency, free)
            if height > 0 and _prefers_eclipses(series, level, fold, sharp, cycles, power):
                fold, row.box_significance, series = sharp, height, level

        frequency = fold.frequency
        if searched[at] and frequency * star.span > 1:
            frequency = min(max(frequency, star.lowest), highest)
        row.frequency, row.frequency_error, row.cycles = frequency, fold.frequency_error, cycles
        row.power = explained_at(stated, cycles * frequency)
        row.log_false_alarm = log_false_alarm(stated, row.power, highest)
        phase, extent = _minimum_and_range(fold)
        row.epoch = star.start + phase / frequency
        row.amplitude = extent * series.scale * _first_band_factor(series, fold)
        parts = winners.harmonics[at], winners.eclipses[at], winners.residuals[star.first :]
        _keep(fold, series.scale / star.scale, *parts)


@subroutine
def _keep(fold: Fold, unit: float, harmonics: Floats, eclipses: Floats, residuals: Floats) -> None:
    """Copy a fold's parts, with its magnitudes times `unit`."""
    for order in range(len(fold.harmonics)):
        for part in range(2):
            harmonics[order, part] = fold.harmonics[order, part] * unit
    for which in range(2):
        for part in range(4):
            eclipses[which, part] = fold.eclipses[which, part] * (unit if part == DEPTH else 1.0)
    for i, residual in enumerate(fold.residuals):
        residuals[i] = residual * unit


@subroutine
def _prefers_eclipses(
    series: Series, level: Series, smooth: Fold, sharp: Fold, cycles: int, power: float
) -> bool:
    """Eclipses must beat harmonics on the curve less its trend, and leave no more than they do."""
    left = variance(level, sharp.residuals) * level.scale**2
    left_by_smooth = variance(level, smooth.residuals) * series.scale**2
    if left > left_by_smooth * (1 + 30 / series.n_effective):
        return False
    ridge = fold_penalties(level, cycles, power, SHARP_FALL_OFF)
    return sharp.evidence > fit(level, smooth.frequency, ridge).evidence


@subroutine
def _minimum_and_range(fold: Fold) -> tuple[float, float]:
    """The phase of the deepest minimum of light, and the range of the curve."""
    phases = np.empty(N_PHASES + 2)
    for i in range(N_PHASES):
        phases[i] = i / N_PHASES
    phases[-2], phases[-1] = fold.eclipses[PRIMARY, CENTRE], fold.eclipses[SECONDARY, CENTRE]
    curve = evaluate(phases, 1.0, fold.harmonics, fold.eclipses)
    brightest, top = extremes(curve[:N_PHASES])
    if fold.eclipses[PRIMARY, DEPTH] > 0:
        deeper = N_PHASES + (fold.eclipses[SECONDARY, DEPTH] > 0 and curve[-1] > curve[-2])
        return phases[deeper] % 1, curve[deeper] - curve[brightest]
    left, right = curve[(top - 1) % N_PHASES], curve[(top + 1) % N_PHASES]
    bend = 2 * curve[top] - left - right
    shift = (right - left) / (2 * bend) if bend > 0 else 0.0
    return (top + shift) / N_PHASES % 1, curve[top] - curve[brightest]


@subroutine
def _first_band_factor(series: Series, fold: Fold) -> float:
    """How much larger the variation is in the first group than the pooled fit says."""
    if len(series.bounds) == 2:
        return 1.0
    overlap = square = variance(series, fold.residuals) / series.n_effective / BAND_SPREAD**2
    for i in range(series.bounds[1]):
        model = series.y[i] - fold.residuals[i]
        overlap += series.weight[i] * model * series.y[i]
        square += series.weight[i] * model * model
    return max(overlap / square, 0.0) if square > 0 else 1.0
