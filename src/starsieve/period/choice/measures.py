"""What is measured of a star and of each of its candidates, for the learned choice among them.

The names and their order are the inputs of every stored choice, so they are part of the format.
"""

import math

import numpy as np

from starsieve.arrays import Array, Floats, Row, as_columns, record
from starsieve.compiled import kernel, subroutine
from starsieve.numerics import clip, dot, extremes, fill_phasors, moments
from starsieve.period.fits.eclipses import Eclipse, both_eclipses, fit_depth, template, without
from starsieve.period.fits.harmonics import SMOOTH_FALL_OFF, explained_at, fit, fitness, penalties
from starsieve.period.fits.shape import (
    N_PHASES,
    alternation,
    first_amplitude,
    profile,
    ratio_error,
    relative_harmonic,
    secondary_minimum,
    shape_of,
)
from starsieve.period.series.dips import dips_of, largest_event
from starsieve.period.series.pooling import Block, Series, serial_correlation, series_of
from starsieve.period.series.times import NIGHT_GAP, SIDEREAL_DAY

# Most are logarithms or inverse hyperbolic sines, which keep them to the size that a network likes.
OF_STAR = record(
    "points span nights groups scale noise skewness kurtosis correlation "
    "dip_skewness dip_scale largest_dip"
)
# How well each kind of curve fits at the candidate, in log likelihood.
EVIDENCES = record("sinusoid smooth one_cycle two_cycles robust one_eclipse two_eclipses")
# The first of each pair less the second.
GAINS = (
    ("one_cycle", "smooth"),
    ("two_cycles", "one_cycle"),
    ("two_eclipses", "two_cycles"),
    ("two_eclipses", "one_eclipse"),
)
OF_WAVE = record(
    "cos21 sin21 cos31 sin31 cos41 sin41 cos21_significance sin21_significance "
    "half_cos half_sin three_halves_cos three_halves_sin ratio_error alternation "
    "secondary_minimum rise amplitude residual_correlation "
    "frequency cycles from_day from_sidereal_day window_at_half window window_at_twice"
)
OF_ECLIPSE = record(
    "width ramp depth second_significance second_depth second_width second_phase "
    "opposite_depth opposite_significance opposite_events second_events events rarer_events "
    "odd_even_significance odd_even_difference misfit missed_dips reflection tides coverage"
)
_ROWS = OF_STAR, *[EVIDENCES] * 3, OF_WAVE, OF_ECLIPSE
N_INPUTS = sum(len(row.names or ()) for row in _ROWS) + len(GAINS)


def measure(block: Block, candidates: Floats) -> tuple[Floats, Array]:
    """The networks' inputs, stars by candidates by N_INPUTS; and the EVIDENCES among them.

    An evidence counts by itself, and by how far it is behind that of the star's best candidate.
    """
    stars = np.zeros(len(candidates), OF_STAR)
    evidences, waves, eclipses = (
        np.zeros(candidates.shape, kind) for kind in (EVIDENCES, OF_WAVE, OF_ECLIPSE)
    )
    _measure_waves(block, candidates, stars, evidences, waves)
    if block.stars["skewness"].any():  # or a first run would compile it for nothing
        _measure_dips(block, candidates, stars, evidences, eclipses)
    evidence = as_columns(evidences)
    best = np.where(candidates[..., None] > 0, evidence, -1e9).max(axis=1, keepdims=True)
    gains = np.stack([evidences[one] - evidences[other] for one, other in GAINS], axis=2)
    columns = [
        as_columns(stars)[:, None].repeat(candidates.shape[1], axis=1),
        np.arcsinh(evidence / 10),
        np.arcsinh((best - evidence) / 2),
        np.arcsinh(10 * (best - evidence) / (np.abs(best) + 5)),
        np.arcsinh(gains / 3),
        as_columns(waves),
        as_columns(eclipses),
    ]
    return np.nan_to_num(np.concatenate(columns, axis=2, dtype=np.float32)).clip(-20, 20), evidences


@kernel
def _measure_waves(
    block: Block, candidates: Floats, stars: Array, evidences: Array, waves: Array
) -> None:
    for at in range(len(candidates)):
        series = series_of(block, at)
        if candidates[at, 0] > 0:
            _of_star(series, stars[at])
        for slot, frequency in enumerate(candidates[at]):
            if frequency > 0:
                _of_wave(series, frequency, evidences[at, slot], waves[at, slot])
                _of_sampling(series, frequency, waves[at, slot])


@kernel
def _measure_dips(
    block: Block, candidates: Floats, stars: Array, evidences: Array, eclipses: Array
) -> None:
    for at, star in enumerate(block.stars):
        if star.skewness > 0 and candidates[at, 0] > 0:
            dips, row = dips_of(block, at), stars[at]
            row.dip_skewness = math.asinh(star.skewness)
            row.dip_scale = math.log(dips.scale / star.scale)
            row.largest_dip = largest_event(dips)[0]
            for slot, frequency in enumerate(candidates[at]):
                if frequency * star.span > 1:
                    _of_eclipse(dips, frequency, evidences[at, slot], eclipses[at, slot])


@subroutine
def _of_star(series: Series, row: Row) -> None:
    noise = nights = 0.0
    for i in range(len(series.y)):
        noise += series.weight[i] / series.stated_weight[i]
        nights += series.time[series.order[i]] - series.time[series.order[i - 1]] > NIGHT_GAP
    row.points, row.span = math.log(series.n_effective), math.log(series.span)
    row.nights, row.groups = math.log(nights + 1), math.log(len(series.bounds) - 1)
    row.scale, row.noise = math.log(series.scale), math.log(clip(noise, 1e-4, 2.0))
    _, _, _, skewness, kurtosis = moments(series.full_weight, series.y)
    row.skewness, row.kurtosis = math.asinh(skewness), math.log(kurtosis + 1e-9)
    row.correlation = serial_correlation(series, series.y)


@subroutine
def _of_wave(series: Series, frequency: float, evidence: Row, row: Row) -> None:
    power = explained_at(series, frequency)
    shape = shape_of(series, frequency, power)
    smooth = fit(series, frequency, penalties(series, np.int64(5), 1 - power, SMOOTH_FALL_OFF))
    evidence.sinusoid, evidence.smooth = fitness(series, power), smooth.evidence
    evidence.one_cycle, evidence.two_cycles = shape.single.evidence, shape.double.evidence
    # Absolute residuals judge a fit without the few worst points deciding.
    before = after = 1e-30
    for i in range(len(series.y)):
        root = math.sqrt(series.weight[i])
        before, after = before + root * abs(series.y[i]), after + root * abs(smooth.residuals[i])
    evidence.robust = series.n_effective * math.log(before / after)

    error = ratio_error(series, shape)
    single, double = shape.single.coefficients, shape.double.coefficients
    row.cos21, row.sin21 = _part(single, 2.0, 1.0, 5.0)
    row.cos31, row.sin31 = _part(single, 3.0, 1.0, 5.0)
    row.cos41, row.sin41 = _part(single, 4.0, 1.0, 5.0)
    row.cos21_significance, row.sin21_significance = _part(single, 2.0, 1.0, 1 / error)
    # Which of two cycles comes first is chance, so only sizes are kept.
    cosine, sine = _part(double, 1.0, 2.0, 20.0)
    row.half_cos, row.half_sin = abs(cosine), abs(sine)
    cosine, sine = _part(double, 3.0, 2.0, 20.0)
    row.three_halves_cos, row.three_halves_sin = abs(cosine), abs(sine)
    folded = profile(single, np.int64(N_PHASES))
    brightest, faintest = extremes(folded)
    row.ratio_error, row.alternation = math.log(error), math.asinh(alternation(series, shape))
    row.secondary_minimum = math.asinh(secondary_minimum(series, frequency, folded))
    row.rise = (brightest - faintest) % N_PHASES / N_PHASES
    row.amplitude = math.log(first_amplitude(shape) + 1e-3)
    row.residual_correlation = serial_correlation(series, shape.single.residuals)


@subroutine
def _part(coefficients: Floats, order: float, reference: float, gain: float) -> tuple[float, float]:
    """Both parts of a `relative_harmonic`, times `gain` and compressed."""
    cosine, sine = relative_harmonic(coefficients, order, reference)
    return math.asinh(gain * cosine), math.asinh(gain * sine)


@subroutine
def _of_sampling(series: Series, frequency: float, row: Row) -> None:
    """Where the frequency lies, and how unevenly the times cover its phases."""
    row.frequency, row.cycles = math.log(frequency), math.log(min(frequency * series.span, 50.0))
    days = max(np.rint(frequency), 1.0)
    row.from_day = math.log(min(abs(frequency - days), 0.2) + 1e-4)
    row.from_sidereal_day = math.log(min(abs(frequency - days * SIDEREAL_DAY), 0.2) + 1e-4)
    row.window_at_half, row.window = _window(series, frequency / 2), _window(series, frequency)
    row.window_at_twice = _window(series, 2 * frequency)


@subroutine
def _window(series: Series, frequency: float) -> float:
    """From 0 where the times fall at all phases alike, to 1 where they share one."""
    cosine, sine = np.empty(len(series.y)), np.empty(len(series.y))
    fill_phasors(series.time, frequency, cosine, sine)
    return math.hypot(dot(series.weight, cosine), dot(series.weight, sine))


@subroutine
def _of_eclipse(dips: Series, frequency: float, evidence: Row, row: Row) -> None:
    primary, secondary = both_eclipses(dips, frequency, np.int64(4), dips.span)
    explained = min(primary.explained + secondary.explained, 1.0)
    evidence.one_eclipse = fitness(dips, primary.explained)
    evidence.two_eclipses = fitness(dips, explained)
    noise = math.sqrt(max(1 - explained, 1e-4) / dips.n_effective)
    depth = max(primary.depth, 1e-3)
    row.width, row.ramp = math.log(primary.half_width), primary.ramp
    row.depth = math.log(depth * dips.scale)
    row.second_significance = math.asinh(math.sqrt(secondary.explained) / noise / 3)
    row.second_depth = math.asinh(5 * secondary.depth / depth)
    row.second_width = math.log(secondary.half_width / primary.half_width)
    row.second_phase = math.log(abs((secondary.centre - primary.centre) % 1 - 0.5) + 0.005)

    left = without(dips, dips.y, primary)
    frequency, centre, half_width, ramp, _, _ = primary
    opposite = fit_depth(dips.time, left, dips.weight, frequency, centre + 0.5, half_width, ramp)
    row.opposite_depth = math.asinh(10 * opposite.depth / depth)
    row.opposite_significance = math.asinh(math.sqrt(opposite.explained) / noise)
    row.opposite_events = math.log1p(_events(dips, opposite)[0])
    row.second_events = math.log1p(_events(dips, secondary)[0])
    events, odd = _events(dips, primary)
    row.events, row.rarer_events = math.log1p(events), math.log1p(min(odd, events - odd))
    _compare_cycles(dips, primary, left, noise, row)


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
def _compare_cycles(dips: Series, primary: Eclipse, left: Floats, noise: float, row: Row) -> None:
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
    row.odd_even_significance = math.asinh(difference / math.sqrt(1 / even + 1 / odd) / noise)
    row.odd_even_difference = math.asinh(30 * difference / depth)
    row.misfit, row.missed_dips = math.log(math.sqrt(misfit / inside) / depth + 0.01), missed / deep
    row.reflection, row.tides = math.asinh(once / noise), math.asinh(twice / noise)
    row.coverage = math.log(inside / primary.half_width + 0.01)
