"""From each star's chosen frequency to the numbers that are reported."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Mask
from starsieve.compiled import kernel, subroutine
from starsieve.period.candidates import Candidates
from starsieve.period.dips import dips_of, largest_event
from starsieve.period.folding import (
    N_ORDERS,
    Fold,
    eclipse_fold,
    evaluate,
    fold_penalties,
    smooth_fold,
)
from starsieve.period.harmonics import SHARP_FALL_OFF, as_stated, explained_at, fit
from starsieve.period.numerics import extremes, moments
from starsieve.period.series import Pooled, Series, series_of, with_values
from starsieve.period.shape import cycles_within
from starsieve.period.significance import log_false_alarm

N_PHASES = 256
LONE_SHARE, LONE_POINTS = 0.85, 3  # of all dips, for one of them to stand alone
BAND_SPREAD = 0.25  # how far the main band's amplitude may be from what its scatter suggests


class Solutions(NamedTuple):
    """An entry for each star of a block; `residuals` is laid out like a row of `Pooled`."""

    frequency: Floats
    frequency_error: Floats
    cycles: Floats
    power: Floats
    log_false_alarm: Floats
    epoch: Floats
    amplitude: Floats
    box_significance: Floats
    lone_eclipse: Mask
    harmonics: Floats
    eclipses: Floats
    residuals: Floats


def solve(found: Candidates, frequencies: Floats, searched: Mask) -> Solutions:
    """Fit each star whose frequency is not NaN. Only one that was `searched` is refined."""
    stars = len(frequencies)
    numbers = np.full((8, stars), np.nan)
    shapes = np.zeros((stars, N_ORDERS, 2)), np.zeros((stars, 2, 4))
    solutions = Solutions._make(
        [*numbers, np.zeros(stars, bool), *shapes, np.zeros(len(found.flat))]
    )
    solutions.frequency[:] = frequencies
    _solve(found.pooled, found.ranges, found.flat, found.skewness, searched, solutions)
    return solutions


@kernel
def _solve(
    pooled: Pooled, ranges: Floats, flat: Floats, skewness: Floats, searched: Mask, out: Solutions
) -> None:
    for star, frequency in enumerate(out.frequency):
        if not frequency > 0:
            continue
        series, first = series_of(pooled, star), pooled.offsets[star]
        free = searched[star] and frequency * series.span > 1
        highest = ranges[star, 1] if searched[star] else max(ranges[star, 1], 2 * frequency)
        cycles = cycles_within(series, frequency, 2 if 2 * frequency <= highest else 1)
        power = explained_at(series, cycles * frequency)
        fold, unit, significance = smooth_fold(series, frequency, cycles, power, free), 1.0, 0.0
        if skewness[star] > 0:
            dips = dips_of(pooled, flat, star)
            share, points = largest_event(dips)
            out.lone_eclipse[star] = (
                share > LONE_SHARE and points >= LONE_POINTS and skewness[star] > 1.5
            )
            level = with_values(series, flat[first : first + len(series.y)], series.untamed)
            sharp, height = eclipse_fold(level, dips, frequency, free)
            if height > 0 and _prefers_eclipses(series, level, fold, sharp, cycles, power):
                fold, unit, significance, series = sharp, level.scale / series.scale, height, level

        frequency = fold.frequency
        if searched[star] and frequency * series.span > 1:
            frequency = min(max(frequency, ranges[star, 0]), highest)
        stated = as_stated(series_of(pooled, star))
        out.power[star] = explained_at(stated, cycles * frequency)
        out.log_false_alarm[star] = log_false_alarm(stated, out.power[star], highest)
        phase, extent = _minimum_and_range(fold)
        out.frequency[star], out.frequency_error[star] = frequency, fold.frequency_error
        out.cycles[star], out.box_significance[star] = cycles, significance
        out.epoch[star] = series.start + phase / frequency
        out.amplitude[star] = extent * series.scale * _first_band_factor(series, fold)
        for k in range(2 * len(fold.harmonics)):
            out.harmonics[star, k // 2, k % 2] = fold.harmonics[k // 2, k % 2] * unit
        for k in range(8):
            out.eclipses[star, k // 4, k % 4] = fold.eclipses[k // 4, k % 4] * (
                unit if k % 4 == 3 else 1.0
            )
        for i, residual in enumerate(fold.residuals):
            out.residuals[first + i] = residual * unit


@subroutine
def _prefers_eclipses(
    series: Series, level: Series, smooth: Fold, sharp: Fold, cycles: int, power: float
) -> bool:
    """Eclipses must beat harmonics on the curve less its trend, and leave no more than they do."""
    left = moments(level.weight, sharp.residuals)[2] * level.scale**2
    if left > moments(level.weight, smooth.residuals)[2] * series.scale**2 * (
        1 + 30 / series.n_effective
    ):
        return False
    ridge = fold_penalties(level, cycles, power, SHARP_FALL_OFF)
    return sharp.evidence > fit(level, smooth.frequency, ridge).evidence


@subroutine
def _minimum_and_range(fold: Fold) -> tuple[float, float]:
    """The phase of the deepest minimum of light, and the range of the curve."""
    phases = np.empty(N_PHASES + 2)
    for i in range(N_PHASES):
        phases[i] = i / N_PHASES
    phases[-2], phases[-1] = fold.eclipses[0, 0], fold.eclipses[1, 0]
    curve = evaluate(phases, 1.0, fold.harmonics, fold.eclipses)
    brightest, top = extremes(curve[:N_PHASES])
    if fold.eclipses[0, 3] > 0:
        deeper = N_PHASES + (fold.eclipses[1, 3] > 0 and curve[-1] > curve[-2])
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
    overlap = square = (
        moments(series.weight, fold.residuals)[2] / series.n_effective / BAND_SPREAD**2
    )
    for i in range(series.bounds[1]):
        model = series.y[i] - fold.residuals[i]
        overlap += series.weight[i] * model * series.y[i]
        square += series.weight[i] * model * model
    return max(overlap / square, 0.0) if square > 0 else 1.0
