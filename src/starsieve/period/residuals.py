"""Further frequencies: remove each signal with its harmonics, and search what is left."""

import math

import numpy as np

from starsieve.arrays import Floats
from starsieve.compiled import kernel, subroutine
from starsieve.period.harmonics import SMOOTH_FALL_OFF, explained_at, fit, penalties, scan
from starsieve.period.numerics import clip, extremes, moments
from starsieve.period.peaks import climb, weighted
from starsieve.period.series import OUTLYING, Pooled, Series, series_of, with_values
from starsieve.period.shape import N_PHASES, profile
from starsieve.period.significance import log_false_alarm
from starsieve.period.spectrum import OVERSAMPLING, highest_peaks

N_PEAKS = 16
N_HARMONICS = 3
UNRESOLVED = 3.0  # cycles over the span: a nearer peak is a drift in the period already found
# Slow change and nightly systematics both put peaks beside whole numbers of cycles a day.
DAILY_WIDTH, DAILY_DISCOUNT = 0.03, 0.2


@kernel
def further_signals(
    pooled: Pooled, ranges: Floats, frequencies: Floats, residuals: Floats, count: int
) -> Floats:
    """Period, amplitude and log false alarm, by stars, by `count` signals after the first."""
    table = np.empty((3, len(ranges), count))
    table.fill(math.nan)
    for star, frequency in enumerate(frequencies):
        lowest, highest = ranges[star, 0], ranges[star, 1]
        if not (frequency > 0 and lowest < highest):
            continue
        series, first = series_of(pooled, star), pooled.offsets[star]
        left, taken = residuals[first : first + len(series.y)], np.zeros(count + 1)
        taken[0] = frequency
        for signal in range(count):
            series = _tamed(series, left)
            frequency = _strongest(series, lowest, highest, taken[: signal + 1])
            if frequency == 0:
                break
            power = explained_at(series, frequency)
            ridge = penalties(series, np.int64(N_HARMONICS), 1 - power, SMOOTH_FALL_OFF)
            ridge[0] = 0.0  # or a weak signal's amplitude would shrink
            found = fit(series, frequency, ridge)
            curve = profile(found.coefficients, np.int64(N_PHASES))
            brightest, faintest = extremes(curve)
            table[0, star, signal] = 1 / frequency
            table[1, star, signal] = (curve[faintest] - curve[brightest]) * series.scale
            table[2, star, signal] = log_false_alarm(series, power, highest)
            left, taken[signal + 1] = found.residuals, frequency
    return table


@subroutine
def _tamed(series: Series, residuals: Floats) -> Series:
    limit = OUTLYING * math.sqrt(moments(series.untamed, residuals)[2])
    values = np.empty(len(residuals))
    for i in range(len(values)):
        values[i] = clip(residuals[i], -limit, limit)
    return with_values(series, values, series.untamed)


@subroutine
def _strongest(series: Series, lowest: float, highest: float, taken: Floats) -> float:
    """The highest peak that is no harmonic of a frequency already taken, or 0."""
    step = 1 / (OVERSAMPLING * series.span)
    peaks = highest_peaks(series.time, weighted(series), lowest, highest, step, np.int64(N_PEAKS))
    power, best, top = scan(series, peaks, np.zeros(1))[0], np.zeros(1), 0.0
    for i, peak in enumerate(peaks):
        daily = (peak - max(np.rint(peak), 1.0)) / DAILY_WIDTH
        height = power[i] * (1 - DAILY_DISCOUNT * math.exp(-daily * daily / 2))
        for other in taken:
            if abs(peak - other * max(np.rint(peak / other), 1.0)) < min(
                UNRESOLVED / series.span, other / 8
            ):
                height = 0.0
        if height > top:
            best[0], top = peak, height
    if top == 0:
        return 0.0
    climb(series, best, step / 8, np.zeros(1))
    return clip(best[0], lowest, highest)
