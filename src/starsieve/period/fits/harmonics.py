"""Exact weighted fits of offsets and harmonics; with one harmonic, the Lomb-Scargle power.

Each group of a series has an offset of its own. `ridge[k - 1]` is the penalty on harmonic k;
zeros give plain least squares.
"""

import math
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Index, Integers
from starsieve.compiled import step, subroutine, vector_subroutine
from starsieve.numerics import clip, dot, fill_phasors, moments
from starsieve.period.series.pooling import Series, with_values

JITTER = 1e-12  # keeps the normal equations solvable where all points share a phase
AT_ONCE = 6  # harmonics in one pass over the points

# Before the data are seen, the variance of harmonic k goes as k**-fall_off.
SMOOTH_FALL_OFF = 4.5  # a pulsator
SHARP_FALL_OFF = 1.5  # eclipses


class Fit(NamedTuple):
    """y ≈ offset + Σ coefficients[k - 1] · (cos 2πkft, sin 2πkft)."""

    coefficients: Floats
    residuals: Floats
    evidence: float


@subroutine
def penalties(series: Series, orders: Index, noise: float, fall_off: float) -> Floats:
    """A ridge. `noise` is the share of the curve's variance that the first harmonic leaves."""
    noise = clip(noise, 0.01, 0.99)
    ridge = np.empty(orders)
    for k in range(orders):
        ridge[k] = noise / (1 - noise) / series.n_effective * (k + 1.0) ** fall_off
    return ridge


@step
def fitness(series: Series, explained: float) -> float:
    """The log likelihood ratio of a fit that explains this share, with the noise unknown."""
    freedom = max(series.n_effective - (len(series.bounds) - 1), 1.0)
    return -freedom / 2 * math.log(max(1 - explained, 1e-12))


@subroutine
def scan(series: Series, frequencies: Floats, ridge: Floats) -> tuple[Floats, Floats]:
    """At each frequency, the variance explained by `len(ridge)` harmonics, and the Occam factor."""
    work, sums, means, system = _workspace(series, len(ridge))
    explained, occam = np.empty(len(frequencies)), np.empty(len(frequencies))
    time, y, weight, bounds = series.time, series.y, series.weight, series.bounds
    for i, frequency in enumerate(frequencies):
        fill_phasors(time, frequency, work[0], work[1])
        _sum_phasors(y, weight, bounds, work, sums, means)
        explained[i], occam[i] = _factorise(sums, means, ridge, system)
    return explained, occam


@subroutine
def explained_at(series: Series, frequency: float) -> float:
    """The share of the variance that a sinusoid explains."""
    frequencies = np.empty(1)
    frequencies[0] = frequency
    return scan(series, frequencies, np.zeros(1))[0][0]


@subroutine
def as_stated(series: Series) -> Series:
    """The series weighed by its errors alone, as the Lomb-Scargle power is defined."""
    return with_values(series, series.y, series.stated_weight)


@subroutine
def fit(series: Series, frequency: float, ridge: Floats) -> Fit:
    work, sums, means, system = _workspace(series, len(ridge))
    fill_phasors(series.time, frequency, work[0], work[1])
    _sum_phasors(series.y, series.weight, series.bounds, work, sums, means)
    explained, occam = _factorise(sums, means, ridge, system)
    size = 2 * len(ridge)
    solution, coefficients = system[size], np.empty((len(ridge), 2))
    for j in range(size - 1, -1, -1):
        for i in range(j + 1, size):
            solution[j] -= system[i, j] * solution[i]
        solution[j] /= system[j, j]
        coefficients[j // 2, j % 2] = solution[j]
    residuals = residuals_of(series, synthesise(coefficients, series.time, frequency))
    return Fit(coefficients, residuals, fitness(series, explained) + occam)


@vector_subroutine
def synthesise(coefficients: Floats, time: Floats, frequency: float) -> Floats:
    """The sum of the harmonics at each time, by Horner's rule."""
    n = len(time)
    c, s, real, imaginary = np.empty(n), np.empty(n), np.zeros(n), np.zeros(n)
    fill_phasors(time, frequency, c, s)
    for k in range(len(coefficients) - 1, -1, -1):
        cosine, sine = coefficients[k, 0], coefficients[k, 1]
        for i in range(n):
            a, b = real[i] + cosine, imaginary[i] - sine
            real[i], imaginary[i] = a * c[i] - b * s[i], a * s[i] + b * c[i]
    return real


@subroutine
def residuals_of(series: Series, model: Floats) -> Floats:
    """What a model and the best offset for each group leave."""
    residuals = np.empty(len(model))
    for group in range(len(series.bounds) - 1):
        first, last = series.bounds[group], series.bounds[group + 1]
        weight = series.weight[first:last]
        offset = dot(weight, model[first:last]) / _total(weight)
        for i in range(first, last):
            residuals[i] = series.y[i] - model[i] + offset
    return residuals


@subroutine
def log_false_alarm(series: Series, power: float, highest: float) -> float:
    """log₁₀ of Baluev's (2008) bound for white noise, up to the frequency `highest`.

    Rows of a group that repeat a time count once, since they say nothing new about a period.
    Each group beyond the first costs one point for its offset.
    """
    n = 3.0 - len(series.bounds)
    for i in range(1, len(series.time)):
        n += series.time[i] != series.time[i - 1]
    n = min(n, series.n_effective)
    if n < 5:
        return 0.0
    variance = moments(series.weight, series.time)[2] - dot(series.weight, series.time) ** 2
    bandwidth = highest * math.sqrt(4 * math.pi * max(variance, 1e-300))
    power = clip(power, 1e-15, 1 - 1e-15)

    single = (n - 3) / 2 * math.log1p(-power)
    peaks = (
        math.lgamma((n - 1) / 2)
        - math.lgamma((n - 2) / 2)
        + math.log(bandwidth * math.sqrt(power))
        + (n - 4) / 2 * math.log1p(-power)
    )
    if peaks < -30:  # 1 - (1 - a) exp(-b) is a + b here, and would underflow
        natural = max(single, peaks) + math.log1p(math.exp(-abs(single - peaks)))
    else:
        natural = math.log(-math.expm1(math.log1p(-math.exp(single)) - math.exp(peaks)))
    return natural / math.log(10)


@subroutine
def _total(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@subroutine
def _workspace(series: Series, orders: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Room for one fit. The last column of `means` is each group's weight to the power -1/2."""
    groups, size = len(series.bounds) - 1, 2 * orders
    means = np.empty((groups, size + 1))
    for group in range(groups):
        share = _total(series.weight[series.bounds[group] : series.bounds[group + 1]])
        means[group, size] = 1 / math.sqrt(share)
    work = np.empty((4, len(series.time)))
    return work, np.empty((size + 1, 4)), means, np.empty((size + 1, size))


@step
def _sum_phasors(
    y: Floats, weight: Floats, bounds: Integers, work: Floats, sums: Floats, means: Floats
) -> None:
    """sums[k] = the real and imaginary parts of Σ w exp(2πi k f t), then of Σ w y exp(...).

    `means` gets the first two for each group, over the root of its weight.
    """
    size, real, imaginary = len(sums) - 1, work[2], work[3]
    for i in range(len(y)):
        real[i], imaginary[i] = weight[i], 0.0
    for k in range(size + 1):
        sums[k, 0], sums[k, 1] = k == 0, 0.0
    for done in range(0, size, AT_ONCE):
        for group in range(len(means)):
            parts = _next_harmonics(work, bounds[group], bounds[group + 1])
            for j in range(2 * min(AT_ONCE, size - done)):
                sums[done + 1 + j // 2, j % 2] += parts[j]
                if 2 * done + j < size:
                    means[group, 2 * done + j] = parts[j] * means[group, size]
    for i in range(len(y)):
        real[i], imaginary[i] = weight[i] * y[i], 0.0
    for done in range(0, size // 2, AT_ONCE):
        parts = _next_harmonics(work, bounds[0], bounds[-1])
        for j in range(2 * min(AT_ONCE, size - done)):
            sums[done + 1 + j // 2, 2 + j % 2] = parts[j]


@vector_subroutine
def _next_harmonics(work: Floats, first: int, last: int) -> tuple[float, ...]:
    """Turn the phasors in the last two rows AT_ONCE times by the first two; sum them each time.

    Chebyshev's recurrence takes half the products, and the turns between stay in registers.
    """
    c1 = s1 = c2 = s2 = c3 = s3 = c4 = s4 = c5 = s5 = c6 = s6 = 0.0
    for i in range(np.uint64(first), np.uint64(last)):
        c, s, twice = work[2, i], work[3, i], 2 * work[0, i]
        odd_c, odd_s = c * work[0, i] - s * work[1, i], c * work[1, i] + s * work[0, i]
        c, s = twice * odd_c - c, twice * odd_s - s
        c1, s1, c2, s2 = c1 + odd_c, s1 + odd_s, c2 + c, s2 + s
        odd_c, odd_s = twice * c - odd_c, twice * s - odd_s
        c, s = twice * odd_c - c, twice * odd_s - s
        c3, s3, c4, s4 = c3 + odd_c, s3 + odd_s, c4 + c, s4 + s
        odd_c, odd_s = twice * c - odd_c, twice * s - odd_s
        c, s = twice * odd_c - c, twice * odd_s - s
        c5, s5, c6, s6 = c5 + odd_c, s5 + odd_s, c6 + c, s6 + s
        work[2, i], work[3, i] = c, s
    return c1, s1, c2, s2, c3, s3, c4, s4, c5, s5, c6, s6


@step
def _factorise(sums: Floats, means: Floats, ridge: Floats, system: Floats) -> tuple[float, float]:
    """Set up the normal equations for cos 1, sin 1, cos 2, ... and factorise them by Cholesky.

    The last row is the data. Returns the share of variance explained, and the log Occam factor.
    """
    size = system.shape[1]
    for j in range(1, len(ridge) + 1):
        cos_j, sin_j = 2 * j - 2, 2 * j - 1
        for k in range(1, j + 1):
            cos_k, sin_k = 2 * k - 2, 2 * k - 1
            apart, together = j - k, j + k
            system[cos_j, cos_k] = (sums[apart, 0] + sums[together, 0]) / 2
            system[sin_j, sin_k] = (sums[apart, 0] - sums[together, 0]) / 2
            system[sin_j, cos_k] = (sums[together, 1] + sums[apart, 1]) / 2
            system[cos_j, sin_k] = (sums[together, 1] - sums[apart, 1]) / 2
        system[cos_j, cos_j] += ridge[j - 1] + JITTER
        system[sin_j, sin_j] += ridge[j - 1] + JITTER
        system[size, cos_j], system[size, sin_j] = sums[j, 2], sums[j, 3]
    for group in range(len(means)):
        for j in range(size):
            for k in range(j + 1):
                system[j, k] -= means[group, j] * means[group, k]

    explained, volume = 0.0, 1.0
    for j in range(size):
        pivot = system[j, j]
        for k in range(j):
            pivot -= system[j, k] ** 2
        system[j, j] = math.sqrt(max(pivot, JITTER))
        inverse = 1 / system[j, j]
        for i in range(j + 1, size + 1):
            entry = system[i, j]
            for k in range(j):
                entry -= system[i, k] * system[j, k]
            system[i, j] = entry * inverse
        explained += system[size, j] ** 2
        volume *= (ridge[j // 2] + JITTER) * inverse * inverse
    return min(explained, 1.0), math.log(max(volume, 1e-300)) / 2
