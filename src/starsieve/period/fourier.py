"""The Fourier description of a curve at its period, from which the periodic features are read."""

import math

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Row, record
from starsieve.compiled import kernel, subroutine
from starsieve.curves import LightCurves
from starsieve.numerics import clip, dot, extent, extremes, median, moments, sorting
from starsieve.parallel import thread_map
from starsieve.period.candidates.ranges import LEAST_TIMES, MOST_FREQUENCIES
from starsieve.period.candidates.spectrum import AT_ONCE, OVERSAMPLING, power_spectrum
from starsieve.period.fits.harmonics import as_stated, explained_at, log_false_alarm
from starsieve.period.fits.shape import (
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
from starsieve.period.series.groups import Observations
from starsieve.period.series.pooling import (
    Block,
    Series,
    observations_of,
    pool_bands,
    series_of,
    split_work,
    weighted,
    with_values,
)
from starsieve.period.series.times import USUAL_HIGHEST, gaps_between

N_FOLDED = 8
MOST_CYCLES = 4  # in a period
LEAVITT_SLOPE = 3.0  # magnitudes that a Cepheid brightens with a tenfold period
DOUBLE_MODE_RATIOS = (0.735, 0.752)  # fundamental over first overtone, in RRd stars
MODULATION_REACH = 0.08  # cycles a day: Blazhko periods are longer than 12 days
FOURIER = record(
    "period cycle power log_false_alarm amplitude leavitt_offset daily_distance fourier_a1 "
    "fourier[4,3] ratio_error double_a1 double_a3 double_cos1 double_sin1 alternation "
    "depth_difference height_difference secondary_minimum rise_fraction faint_fraction "
    f"folded[{N_FOLDED - 1}] folded_abbe unexplained residual_scatter residual_skewness "
    "residual_correlation residual_at_maximum second_power second_ratio second_amplitude "
    "double_mode_power modulation_power"
)


def fit_fourier(curves: LightCurves, periods: Floats, n_jobs: int | None = None) -> Array:
    """Describe each star's main band by Fourier series at a known period.

    Parameters
    ----------
    curves : LightCurves
    periods : ndarray
        Days, one for each star; NaN leaves it out.
    n_jobs : int, optional
        Threads; by default all cores.

    Returns
    -------
    ndarray
        A record a star, with a field for each of the periodic features or family of them.

    Examples
    --------
    >>> time = np.linspace(0, 20, 300)
    >>> curves = LightCurves.from_arrays([(time, 15 + 0.2 * np.cos(2 * np.pi * time / 3))])
    >>> fit_fourier(curves, np.array([3.0]))["fourier_a1"].round(2)
    array([0.2])
    """
    points, usable = observations_of(curves, all_bands=False)
    table = np.full(len(curves), np.nan, FOURIER)

    def fill(stars: Integers) -> None:
        rows = table[stars]
        rows["period"] = periods[stars]
        describe_block(pool_bands(points, stars, plain=True), points, stars, rows)
        table[stars] = rows

    thread_map(fill, split_work(points, usable & (periods > 0)), n_jobs)
    return table


@kernel
def describe_block(block: Block, points: Observations, stars: Integers, rows: Array) -> None:
    """Fill the FOURIER records of `stars`, which hold their periods."""
    for at, row in enumerate(rows):
        series = series_of(block, at)
        if len(gaps_between(series.time)) + 1 < LEAST_TIMES:
            row.period = math.nan
            continue
        count = cycles_within(series, 1 / row.period, np.int64(MOST_CYCLES))
        frequency, stated = count / row.period, as_stated(series)
        shape = shape_of(series, frequency, explained_at(series, frequency))
        single = profile(shape.single.coefficients, np.int64(N_PHASES))
        double = profile(shape.double.coefficients, np.int64(2 * N_PHASES))
        level = median(points.value[points.starts[stars[at]] : points.ends[stars[at]]])

        row.cycle, row.power = 1 / frequency, explained_at(stated, frequency)
        row.log_false_alarm = log_false_alarm(stated, row.power, USUAL_HIGHEST)
        row.amplitude = extent(single if count == 1 else double) * series.scale
        row.leavitt_offset = level - LEAVITT_SLOPE * math.log10(frequency)
        row.daily_distance = min(abs(frequency - max(np.rint(frequency), 1.0)), 0.1)
        row.secondary_minimum = secondary_minimum(series, frequency, single)
        _harmonics(series, shape, row)
        _alternate_cycles(series, shape, double, row)
        _folded(series, frequency, single, row)
        _residuals(series, shape, row)
        _second_signal(series, shape, frequency, row)


@subroutine
def _or_one(divisor: float) -> float:
    return divisor if divisor else 1.0


@subroutine
def _harmonics(series: Series, shape: Shape, row: Row) -> None:
    row.fourier_a1 = first_amplitude(shape) * series.scale
    row.ratio_error, ratios = ratio_error(series, shape), row.fourier
    for k in range(4):
        cosine, sine = relative_harmonic(shape.single.coefficients, k + 2.0, 1.0)
        ratios[k, 0], ratios[k, 1], ratios[k, 2] = math.hypot(cosine, sine), cosine, sine


@subroutine
def _alternate_cycles(series: Series, shape: Shape, double: Floats, row: Row) -> None:
    # Which of the two cycles comes first is chance, so only the sizes of the parts are kept.
    cosine, sine = relative_harmonic(shape.double.coefficients, 3.0, 2.0)
    row.double_a3 = math.hypot(cosine, sine)
    cosine, sine = relative_harmonic(shape.double.coefficients, 1.0, 2.0)
    row.double_a1, row.double_cos1, row.double_sin1 = (
        math.hypot(cosine, sine),
        abs(cosine),
        abs(sine),
    )
    row.alternation = alternation(series, shape)
    start, quarter = extremes(double)[1] - N_PHASES // 4, N_PHASES // 4
    depths = heights = 0.0
    for cycle in range(2):
        faintest, brightest = -math.inf, math.inf
        for step in range(N_PHASES):
            value = double[(start + cycle * N_PHASES + step) % len(double)]
            faintest = max(faintest, value) if step < 2 * quarter else faintest
            brightest = min(brightest, value) if step >= quarter else brightest
        depths, heights = faintest - depths, brightest - heights
    amplitude = _or_one(extent(double))
    row.depth_difference, row.height_difference = abs(depths) / amplitude, abs(heights) / amplitude


@subroutine
def _folded(series: Series, frequency: float, single: Floats, row: Row) -> None:
    brightest, faintest = extremes(single)
    amplitude = _or_one(extent(single))
    row.rise_fraction, row.faint_fraction = (brightest - faintest) % N_PHASES / N_PHASES, 0.0
    for step in range(N_PHASES):
        depth = (single[(faintest + step) % N_PHASES] - single[brightest]) / amplitude
        row.faint_fraction += (depth > 0.5) / N_PHASES
        if step and step % (N_PHASES // N_FOLDED) == 0:
            row.folded[step // (N_PHASES // N_FOLDED) - 1] = depth
    y, n = series.y, len(series.y)
    phases, mean, jumps = np.empty(n), 0.0, 0.0
    for i in range(n):
        phases[i], mean = series.time[i] * frequency % 1, mean + y[i] / n
    order = sorting(phases)
    for i in range(1, n):
        jumps += (y[order[i]] - y[order[i - 1]]) ** 2 / (n - 1)
    row.folded_abbe = jumps / _or_one(2 * (dot(y, y) / n - mean * mean))


@subroutine
def _residuals(series: Series, shape: Shape, row: Row) -> None:
    residuals, deviation = shape.single.residuals, math.sqrt(shape.unexplained)
    z, products, at_maximum, bright = np.empty(len(residuals)), 0.0, 0.0, 0.0
    for i in range(len(z)):
        z[i] = clip(residuals[i] / deviation, -3.0, 3.0)
        if i and series.time[i] > series.time[i - 1]:
            products += z[i] * z[i - 1]
        if series.y[i] < residuals[i]:
            at_maximum, bright = at_maximum + z[i] * z[i], bright + 1 / len(z)
    total = _or_one(dot(z, z))
    row.unexplained, row.residual_scatter = shape.unexplained, deviation * series.scale
    row.residual_skewness, row.residual_correlation = moments(series.weight, z)[3], products / total
    row.residual_at_maximum = at_maximum / total / _or_one(bright)


@subroutine
def _second_signal(series: Series, shape: Shape, cycle: float, row: Row) -> None:
    """What the spectrum of the residuals holds, up to a little beyond the second harmonic."""
    left = with_values(series, shape.single.residuals, series.weight)
    lowest, step, signal = 1 / left.span, 1 / (OVERSAMPLING * left.span), weighted(left)
    highest = max(min(2 * cycle + 1, USUAL_HIGHEST), 2 * lowest)
    total = min(int((highest - lowest) / step) + 1, MOST_FREQUENCIES)
    least, most = DOUBLE_MODE_RATIOS
    # The height and the frequency of the highest peak of each kind.
    anywhere = double_mode = modulation = (0.0, cycle)
    for first in range(0, total, AT_ONCE):
        start = lowest + first * step
        power = power_spectrum(left.time, signal, start, step, min(AT_ONCE, total - first))
        anywhere = _higher(anywhere, power, start, step, 0.0, highest)
        double_mode = _higher(double_mode, power, start, step, cycle * least, cycle * most)
        double_mode = _higher(double_mode, power, start, step, cycle / most, cycle / least)
        near = cycle - MODULATION_REACH, cycle + MODULATION_REACH
        modulation = _higher(modulation, power, start, step, *near)
    row.second_power, row.second_ratio = explained_at(left, anywhere[1]), anywhere[1] / cycle
    size = math.sqrt(2 * row.second_power * shape.unexplained)
    row.second_amplitude = size / _or_one(first_amplitude(shape))
    row.double_mode_power = explained_at(left, double_mode[1])
    row.modulation_power = explained_at(left, modulation[1])


@subroutine
def _higher(
    peak: tuple[float, float], power: Floats, start: float, step: float, low: float, high: float
) -> tuple[float, float]:
    """The height and frequency of `peak`, or of a higher one between `low` and `high`."""
    height, frequency = peak
    last = min(np.rint((high - start) / step), len(power) - 1.0)
    for j in range(int(clip(np.rint((low - start) / step), 0.0, 1e9)), int(last) + 1):
        if power[j] > height:
            height, frequency = power[j], start + j * step
    return height, frequency
