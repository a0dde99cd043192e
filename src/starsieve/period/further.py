"""Further frequencies: remove each signal with its harmonics, and search what is left."""

import math

import numpy as np

from starsieve.arrays import Array, Floats, record
from starsieve.compiled import kernel, subroutine
from starsieve.numerics import clip, extent, moments
from starsieve.period.candidates.peaks import climb
from starsieve.period.candidates.spectrum import OVERSAMPLING, highest_peaks
from starsieve.period.fits.harmonics import (
    SMOOTH_FALL_OFF,
    explained_at,
    fit,
    log_false_alarm,
    penalties,
    scan,
)
from starsieve.period.fits.shape import N_PHASES, profile
from starsieve.period.series.pooling import (
    OUTLYING,
    Block,
    Series,
    series_of,
    weighted,
    with_values,
)

N_PEAKS = 16
N_HARMONICS = 3
UNRESOLVED = 3.0  # cycles over the span: a nearer peak is a drift in the period already found
# Slow change and nightly systematics both put peaks beside whole numbers of cycles a day.
DAILY_WIDTH, DAILY_DISCOUNT = 0.03, 0.2
SIGNAL = record("period amplitude log_false_alarm")


@kernel
def find_further(block: Block, frequencies: Floats, residuals: Floats, signals: Array) -> None:
    """Fill `signals`, stars by SIGNAL records, from the residuals of each star's first one."""
    for at, star in enumerate(block.stars):
        frequency, lowest, highest = frequencies[at], star.lowest, star.highest
        if not (frequency > 0 and lowest < highest):
            continue
        series, taken = series_of(block, at), np.zeros(len(signals[at]) + 1)
        left, taken[0] = residuals[star.first : star.first + star.n_points], frequency
        for signal, row in enumerate(signals[at]):
            series = _clipped(series, left)
            frequency = _strongest(series, lowest, highest, taken[: signal + 1])
            if frequency == 0:
                break
            power = explained_at(series, frequency)
            ridge = penalties(series, np.int64(N_HARMONICS), 1 - power, SMOOTH_FALL_OFF)
            ridge[0] = 0.0  # or a weak signal's amplitude would shrink
            found = fit(series, frequency, ridge)
            curve = profile(found.coefficients, np.int64(N_PHASES))
            row.period, row.amplitude = 1 / frequency, extent(curve) * series.scale
            row.log_false_alarm = log_false_alarm(series, power, highest)
            left, taken[signal + 1] = found.residuals, frequency


@subroutine
def _clipped(series: Series, residuals: Floats) -> Series:
    limit = OUTLYING * math.sqrt(moments(series.full_weight, residuals)[2])
    values = np.empty(len(residuals))
    for i in range(len(values)):
        values[i] = clip(residuals[i], -limit, limit)
    return with_values(series, values, series.full_weight)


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
