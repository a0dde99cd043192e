"""What is measured of a star and of each of its candidates, for the learned choice among them.

A change here needs `scripts/build_period_choice.py` to be run again.
"""

import math

import numpy as np

from starsieve.arrays import Floats
from starsieve.compiled import kernel, subroutine
from starsieve.period.dips import dips_of, largest_event
from starsieve.period.eclipses import Eclipse, both_eclipses, measure, template, without
from starsieve.period.harmonics import (
    SMOOTH_FALL_OFF,
    explained_at,
    fit,
    fitness,
    penalties,
)
from starsieve.period.numerics import clip, dot, extremes, fill_phasors, moments
from starsieve.period.series import Pooled, Series, series_of
from starsieve.period.shape import (
    N_PHASES,
    alternation,
    first_amplitude,
    profile,
    ratio_error,
    relative_harmonic,
    secondary_minimum,
    shape_of,
)

N_STAR, N_HARMONIC, N_ECLIPSE = 12, 30, 22
N_EVIDENCES = 5, 2  # the first columns of the harmonic and the eclipse measures
SIDEREAL_DAY = 1.0027379  # cycles a day


@kernel
def measure_stars(pooled: Pooled, flat: Floats, skewness: Floats, candidates: Floats) -> Floats:
    """Stars by N_STAR."""
    table = np.zeros((len(candidates), N_STAR))
    for star in range(len(candidates)):
        if not candidates[star, 0] > 0:
            continue
        series, row = series_of(pooled, star), table[star]
        noise = nights = 0.0
        for i in range(len(series.y)):
            noise += series.weight[i] / series.stated[i]
            nights += series.time[series.order[i]] - series.time[series.order[i - 1]] > 0.3
        row[0], row[1] = math.log(series.n_effective), math.log(series.span)
        row[2], row[3] = math.log(nights + 1), math.log(len(series.bounds) - 1)
        row[4], row[5] = math.log(series.scale), math.log(clip(noise, 1e-4, 2.0))
        row[6] = math.asinh(moments(series.untamed, series.y)[3])
        row[7] = math.log(moments(series.untamed, series.y)[4] + 1e-9)
        row[8] = serial_correlation(series, series.y)
        if skewness[star] > 0:
            dips = dips_of(pooled, flat, star)
            row[9], row[10] = math.asinh(skewness[star]), math.log(dips.scale / series.scale)
            row[11] = largest_event(dips)[0]
    return table


@kernel
def measure_harmonics(pooled: Pooled, candidates: Floats) -> Floats:
    """Stars by candidates by N_HARMONIC."""
    table = np.zeros((*candidates.shape, N_HARMONIC))
    for star in range(len(candidates)):
        for slot, frequency in enumerate(candidates[star]):
            if frequency > 0:
                series = series_of(pooled, star)
                _harmonic_measures(series, frequency, table[star, slot])
                _sampling_measures(series, frequency, table[star, slot, 23:])
    return table


@subroutine
def serial_correlation(series: Series, values: Floats) -> float:
    """Between neighbours in time, with outliers held to three deviations."""
    limit = 3 * math.sqrt(moments(series.weight, values)[2])
    product, square, before = 0.0, 1e-30, 0.0
    for point in series.order:
        value = clip(values[point], -limit, limit)
        product, square, before = product + value * before, square + value * value, value
    return product / square


@subroutine
def _harmonic_measures(series: Series, frequency: float, row: Floats) -> None:
    power, shape = explained_at(series, frequency), shape_of(series, frequency)
    smooth = fit(series, frequency, penalties(series, np.int64(5), 1 - power, SMOOTH_FALL_OFF))
    row[0], row[1] = fitness(series, power), smooth.evidence
    row[2], row[3] = shape.single.evidence, shape.double.evidence
    # Absolute residuals judge a fit without the few worst points deciding.
    before = after = 1e-30
    for i in range(len(series.y)):
        root = math.sqrt(series.weight[i])
        before, after = before + root * abs(series.y[i]), after + root * abs(smooth.residuals[i])
    row[4] = series.n_effective * math.log(before / after)

    error = ratio_error(series, shape)
    for k in range(1, 4):
        cosine, sine = relative_harmonic(shape.single.coefficients, k, np.int64(0))
        row[3 + 2 * k], row[4 + 2 * k] = math.asinh(5 * cosine), math.asinh(5 * sine)
        if k == 1:
            row[11], row[12] = math.asinh(cosine / error), math.asinh(sine / error)
    for k in range(2):  # which of two cycles comes first is chance, so only sizes are kept
        cosine, sine = relative_harmonic(shape.double.coefficients, 2 * k, np.int64(1))
        row[13 + 2 * k], row[14 + 2 * k] = math.asinh(20 * abs(cosine)), math.asinh(20 * abs(sine))
    folded = profile(shape.single.coefficients, np.int64(N_PHASES))
    brightest, faintest = extremes(folded)
    row[17], row[18] = math.log(error), math.asinh(alternation(series, shape))
    row[19] = math.asinh(secondary_minimum(series, frequency, folded))
    row[20] = (brightest - faintest) % N_PHASES / N_PHASES
    row[21] = math.log(first_amplitude(shape) + 1e-3)
    row[22] = serial_correlation(series, shape.single.residuals)


@subroutine
def _sampling_measures(series: Series, frequency: float, row: Floats) -> None:
    """Where the frequency lies, and how unevenly the times cover its phases."""
    row[0], row[1] = math.log(frequency), math.log(min(frequency * series.span, 50.0))
    days = max(np.rint(frequency), 1.0)
    row[2] = math.log(min(abs(frequency - days), 0.2) + 1e-4)
    row[3] = math.log(min(abs(frequency - days * SIDEREAL_DAY), 0.2) + 1e-4)
    cosine, sine = np.empty(len(series.y)), np.empty(len(series.y))
    for k in range(3):
        fill_phasors(series.time, frequency * 2.0 ** (k - 1), cosine, sine)
        row[4 + k] = math.hypot(dot(series.weight, cosine), dot(series.weight, sine))


@kernel
def measure_eclipses(pooled: Pooled, flat: Floats, skewness: Floats, candidates: Floats) -> Floats:
    """Stars by candidates by N_ECLIPSE; zeros for a star without dips."""
    table = np.zeros((*candidates.shape, N_ECLIPSE))
    for star in range(len(candidates)):
        if skewness[star] > 0:
            dips = dips_of(pooled, flat, star)
            for slot, frequency in enumerate(candidates[star]):
                if frequency * dips.span > 1:
                    _eclipse_measures(dips, frequency, table[star, slot])
    return table


@subroutine
def _eclipse_measures(dips: Series, frequency: float, row: Floats) -> None:
    primary, secondary = both_eclipses(dips, frequency, np.int64(4), dips.span)
    explained = min(primary.explained + secondary.explained, 1.0)
    row[0], row[1] = fitness(dips, primary.explained), fitness(dips, explained)
    noise = math.sqrt(max(1 - explained, 1e-4) / dips.n_effective)
    depth = max(primary.depth, 1e-3)
    row[2], row[3], row[4] = (
        math.log(primary.half_width),
        primary.ramp,
        math.log(depth * dips.scale),
    )
    row[5] = math.asinh(math.sqrt(secondary.explained) / noise / 3)
    row[6] = math.asinh(5 * secondary.depth / depth)
    row[7] = math.log(secondary.half_width / primary.half_width)
    row[8] = math.log(abs((secondary.centre - primary.centre) % 1 - 0.5) + 0.005)

    left = without(dips, dips.y, primary)
    frequency, centre, half_width, ramp, _, _ = primary
    opposite = measure(dips.time, left, dips.weight, frequency, centre + 0.5, half_width, ramp)
    row[9] = math.asinh(10 * opposite.depth / depth)
    row[10] = math.asinh(math.sqrt(opposite.explained) / noise)
    row[11] = math.log1p(_events(dips, opposite)[0])
    row[12] = math.log1p(_events(dips, secondary)[0])
    events, odd = _events(dips, primary)
    row[13], row[14] = math.log1p(events), math.log1p(min(odd, events - odd))
    _compare_cycles(dips, primary, left, noise, row[15:])


@subroutine
def _events(dips: Series, eclipse: Eclipse) -> tuple[int, int]:
    """In how many cycles the core of an eclipse was observed, and how many of those are odd."""
    events, odd, last = 0, 0, -math.inf
    for point in dips.order:
        phase = eclipse.frequency * dips.time[point] - eclipse.centre
        cycle = np.rint(phase)
        if abs(phase - cycle) < 0.6 * eclipse.half_width and cycle != last:
            events, odd, last = events + 1, odd + (int(cycle) & 1), cycle
    return events, odd


@subroutine
def _compare_cycles(
    dips: Series, primary: Eclipse, left: Floats, noise: float, row: Floats
) -> None:
    """Odd eclipses against even ones, the misfit within them, and the waves outside them."""
    shape, n = template(dips.time, primary), len(left)
    cosine, sine = np.empty(n), np.empty(n)
    fill_phasors(dips.time, primary.frequency, cosine, sine)
    turn_c, turn_s = math.cos(2 * math.pi * primary.centre), math.sin(2 * math.pi * primary.centre)
    overlaps, squares = np.zeros(2), np.zeros(2)
    inside = misfit = missed = deep = once = twice = 1e-12
    for i in range(n):
        weight = dips.weight[i]
        if shape[i] > 0:
            parity = int(np.rint(primary.frequency * dips.time[i] - primary.centre)) & 1
            overlaps[parity] += weight * shape[i] * left[i]
            squares[parity] += weight * shape[i] ** 2
            inside, misfit = inside + weight * shape[i], misfit + weight * shape[i] * left[i] ** 2
        else:
            wave = cosine[i] * turn_c + sine[i] * turn_s
            once += weight * left[i] * wave
            twice += weight * left[i] * (2 * wave * wave - 1)
        excess = weight * max(dips.y[i] - 1.5, 0.0) ** 2
        deep, missed = deep + excess, missed + excess * (shape[i] == 0)
    depth, even, odd = max(primary.depth, 1e-3), squares[0] + 1e-9, squares[1] + 1e-9
    difference = abs(overlaps[0] / even - overlaps[1] / odd)
    row[0] = math.asinh(difference / math.sqrt(1 / even + 1 / odd) / noise)
    row[1] = math.asinh(30 * difference / depth)
    row[2], row[3] = math.log(math.sqrt(misfit / inside) / depth + 0.01), missed / deep
    row[4], row[5] = math.asinh(once / noise), math.asinh(twice / noise)
    row[6] = math.log(inside / primary.half_width + 0.01)
