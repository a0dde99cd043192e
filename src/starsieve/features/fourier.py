"""The kernels of the periodic features. Each fills its part of a row of PERIODIC."""

import math

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import kernel, subroutine
from starsieve.period.harmonics import as_stated, explained_at
from starsieve.period.numerics import clip, dot, extremes, moments, ranked, sorting
from starsieve.period.peaks import weighted
from starsieve.period.ranges import LEAST_TIMES, MOST_FREQUENCIES
from starsieve.period.sampling import USUAL_HIGHEST, gaps_between
from starsieve.period.series import Pooled, Series, series_of, with_values
from starsieve.period.shape import (
    N_PHASES,
    Shape,
    alternation,
    cycles_within,
    first_amplitude,
    profile,
    ratio_error,
    relative_harmonic,
    secondary_minimum,
    shape_of,
)
from starsieve.period.significance import log_false_alarm
from starsieve.period.spectrum import AT_ONCE, OVERSAMPLING, power_spectrum

N_FOLDED = 8
MOST_CYCLES = 4  # in a period
LEAVITT_SLOPE = 3.0  # magnitudes that a Cepheid brightens with a tenfold period
DOUBLE_MODE_RATIOS = (0.735, 0.752)  # fundamental over first overtone, in RRd stars
MODULATION_REACH = 0.08  # cycles a day: Blazhko periods are longer than 12 days


@kernel
def describe(pooled: Pooled, value: Floats, starts: Integers, periods: Floats, X: Floats) -> None:
    """Fill a row for each star, whose magnitudes begin at `value[starts[star]]`."""
    for star, period in enumerate(periods):
        series, row = series_of(pooled, star), X[star]
        if len(gaps_between(series.time)) + 1 < LEAST_TIMES:
            continue
        count = cycles_within(series, 1 / period, np.int64(MOST_CYCLES))
        frequency, stated = count / period, as_stated(series)
        shape = shape_of(series, frequency)
        single = profile(shape.single.coefficients, np.int64(N_PHASES))
        double = profile(shape.double.coefficients, np.int64(2 * N_PHASES))
        values = value[starts[star] :][: pooled.offsets[star + 1] - pooled.offsets[star] - 1]
        median = (ranked(values, len(values) // 2) + ranked(values, (len(values) - 1) // 2)) / 2

        row[0], row[1], row[2] = period, 1 / frequency, explained_at(stated, frequency)
        row[3] = log_false_alarm(stated, row[2], USUAL_HIGHEST)
        row[4] = _range(single if count == 1 else double) * series.scale
        row[5] = median - LEAVITT_SLOPE * math.log10(frequency)
        row[6] = min(abs(frequency - max(np.rint(frequency), 1.0)), 0.1)
        _harmonics(series, shape, row[7:21])
        _alternate_cycles(series, shape, double, row[21:28])
        row[28] = secondary_minimum(series, frequency, single)
        _folded(series, frequency, single, row[29:39])
        _residuals(series, shape, row[39:44])
        _second_signal(series, shape, frequency, row[44:])


@subroutine
def _range(values: Floats) -> float:
    least, most = extremes(values)
    return values[most] - values[least]


@subroutine
def _or_one(divisor: float) -> float:
    return divisor if divisor else 1.0


@subroutine
def _harmonics(series: Series, shape: Shape, row: Floats) -> None:
    row[0], row[-1] = first_amplitude(shape) * series.scale, ratio_error(series, shape)
    for k in range(1, 5):
        cosine, sine = relative_harmonic(shape.single.coefficients, k, np.int64(0))
        row[3 * k - 2], row[3 * k - 1], row[3 * k] = math.hypot(cosine, sine), cosine, sine


@subroutine
def _alternate_cycles(series: Series, shape: Shape, double: Floats, row: Floats) -> None:
    # Which of the two cycles comes first is chance, so only the sizes of the parts are kept.
    cosine, sine = relative_harmonic(shape.double.coefficients, np.int64(2), np.int64(1))
    row[1] = math.hypot(cosine, sine)
    cosine, sine = relative_harmonic(shape.double.coefficients, np.int64(0), np.int64(1))
    row[0], row[2], row[3] = math.hypot(cosine, sine), abs(cosine), abs(sine)
    row[4] = alternation(series, shape)
    start, quarter = extremes(double)[1] - N_PHASES // 4, N_PHASES // 4
    depths = heights = 0.0
    for cycle in range(2):
        faintest, brightest = -math.inf, math.inf
        for step in range(N_PHASES):
            value = double[(start + cycle * N_PHASES + step) % len(double)]
            faintest = max(faintest, value) if step < 2 * quarter else faintest
            brightest = min(brightest, value) if step >= quarter else brightest
        depths, heights = faintest - depths, brightest - heights
    amplitude = _or_one(_range(double))
    row[5], row[6] = abs(depths) / amplitude, abs(heights) / amplitude


@subroutine
def _folded(series: Series, frequency: float, single: Floats, row: Floats) -> None:
    brightest, faintest = extremes(single)
    amplitude = _or_one(_range(single))
    row[0], row[1] = (brightest - faintest) % N_PHASES / N_PHASES, 0.0
    for step in range(N_PHASES):
        depth = (single[(faintest + step) % N_PHASES] - single[brightest]) / amplitude
        row[1] += (depth > 0.5) / N_PHASES
        if step and step % (N_PHASES // N_FOLDED) == 0:
            row[1 + step // (N_PHASES // N_FOLDED)] = depth
    y, n = series.y, len(series.y)
    phases, mean, jumps = np.empty(n), 0.0, 0.0
    for i in range(n):
        phases[i], mean = series.time[i] * frequency % 1, mean + y[i] / n
    order = sorting(phases)
    for i in range(1, n):
        jumps += (y[order[i]] - y[order[i - 1]]) ** 2 / (n - 1)
    row[-1] = jumps / _or_one(2 * (dot(y, y) / n - mean * mean))


@subroutine
def _residuals(series: Series, shape: Shape, row: Floats) -> None:
    residuals, deviation = shape.single.residuals, math.sqrt(shape.unexplained)
    z, products, at_maximum, bright = np.empty(len(residuals)), 0.0, 0.0, 0.0
    for i in range(len(z)):
        z[i] = clip(residuals[i] / deviation, -3.0, 3.0)
        if i and series.time[i] > series.time[i - 1]:
            products += z[i] * z[i - 1]
        if series.y[i] < residuals[i]:
            at_maximum, bright = at_maximum + z[i] * z[i], bright + 1 / len(z)
    total = _or_one(dot(z, z))
    row[0], row[1], row[2] = (
        shape.unexplained,
        deviation * series.scale,
        moments(series.weight, z)[3],
    )
    row[3], row[4] = products / total, at_maximum / total / _or_one(bright)


@subroutine
def _second_signal(series: Series, shape: Shape, cycle: float, row: Floats) -> None:
    """What the spectrum of the residuals holds, up to a little beyond the second harmonic."""
    left = with_values(series, shape.single.residuals, series.weight)
    lowest, step, signal = 1 / left.span, 1 / (OVERSAMPLING * left.span), weighted(left)
    highest = max(min(2 * cycle + 1, USUAL_HIGHEST), 2 * lowest)
    total, (least, most) = (
        min(int((highest - lowest) / step) + 1, MOST_FREQUENCIES),
        DOUBLE_MODE_RATIOS,
    )
    stretches = (  # of the second signal, the double mode, and the modulation
        (0, 0.0, highest),
        (1, cycle * least, cycle * most),
        (1, cycle / most, cycle / least),
        (2, cycle - MODULATION_REACH, cycle + MODULATION_REACH),
    )
    heights, peaks = np.zeros(3), np.zeros(3)
    peaks[0] = peaks[1] = peaks[2] = cycle
    for first in range(0, total, AT_ONCE):
        start = lowest + first * step
        power = power_spectrum(left.time, signal, start, step, min(AT_ONCE, total - first))
        for kind, low, high in stretches:
            last = min(np.rint((high - start) / step), len(power) - 1.0)
            for j in range(int(clip(np.rint((low - start) / step), 0.0, 1e9)), int(last) + 1):
                if power[j] > heights[kind]:
                    heights[kind], peaks[kind] = power[j], start + j * step
    row[0], row[1] = explained_at(left, peaks[0]), peaks[0] / cycle
    row[2] = math.sqrt(2 * row[0] * shape.unexplained) / _or_one(first_amplitude(shape))
    row[3], row[4] = explained_at(left, peaks[1]), explained_at(left, peaks[2])
