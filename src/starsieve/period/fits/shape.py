"""The folded curve as harmonics of one cycle, and of two."""

import math
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Index
from starsieve.compiled import subroutine
from starsieve.numerics import extremes
from starsieve.period.fits.harmonics import Fit, explained_at, fit, penalties, synthesise
from starsieve.period.series.pooling import Series, variance

N_HARMONICS = 6
FALL_OFF = 2.0
HALF_ORDER_PENALTY = 4.0
N_PHASES = 64  # to a cycle
NEARLY_AS_STRONG = 0.6


class Shape(NamedTuple):
    """Fits at a cycle's frequency and at half of it, in units of the curve's scatter.

    `unexplained` and `unexplained_double` are the shares of the variance that each leaves.
    """

    single: Fit
    double: Fit
    unexplained: float
    unexplained_double: float


@subroutine
def shape_of(series: Series, frequency: float, power: float) -> Shape:
    """Both fits at a frequency whose sinusoid explains `power`."""
    ridge = penalties(series, np.int64(N_HARMONICS), 1 - power, FALL_OFF)
    both = np.empty(2 * N_HARMONICS)
    for k in range(N_HARMONICS):  # the half orders repeat only after two cycles
        both[2 * k] = HALF_ORDER_PENALTY * ridge[0] * max(k + 0.5, 1.0) ** FALL_OFF
        both[2 * k + 1] = ridge[k]
    single, double = fit(series, frequency, ridge), fit(series, frequency / 2, both)
    left, left_by_double = variance(series, single.residuals), variance(series, double.residuals)
    return Shape(single, double, max(left, 1e-12), max(left_by_double, 1e-12))


@subroutine
def cycles_within(series: Series, frequency: float, most: Index) -> int:
    """How many minima a curve that repeats at `frequency` has in one period, up to `most`.

    That is the lowest harmonic nearly as strong as any, since narrow eclipses make many alike.
    """
    power, strongest = np.empty(most), 0.0
    for k in range(most):
        power[k] = explained_at(series, (k + 1) * frequency)
        strongest = max(strongest, power[k])
    cycles = 1
    while power[cycles - 1] < NEARLY_AS_STRONG * strongest:
        cycles += 1
    return cycles


@subroutine
def relative_harmonic(coefficients: Floats, order: float, reference: float) -> tuple[float, float]:
    """A harmonic over another, with phase counted from that one's peak: R cos φ and R sin φ.

    The orders count from 1, and are floats since Numba compiles anew for each whole constant.
    """
    cosine, sine = coefficients[int(order) - 1, 0], coefficients[int(order) - 1, 1]
    base_cosine, base_sine = (
        coefficients[int(reference) - 1, 0],
        coefficients[int(reference) - 1, 1],
    )
    angle = math.atan2(-sine, cosine) - math.atan2(-base_sine, base_cosine) * order / reference
    size = math.hypot(base_cosine, base_sine)
    ratio = math.hypot(cosine, sine) / (size if size > 0 else 1.0)
    return ratio * math.cos(angle), ratio * math.sin(angle)


@subroutine
def first_amplitude(shape: Shape) -> float:
    return math.hypot(shape.single.coefficients[0, 0], shape.single.coefficients[0, 1])


@subroutine
def ratio_error(series: Series, shape: Shape) -> float:
    """The standard error of either part of a `relative_harmonic`."""
    freedom = max(series.n_effective - 2 * N_HARMONICS, 3.0)
    return math.sqrt(2 * shape.unexplained / freedom) / max(first_amplitude(shape), 1e-6)


@subroutine
def alternation(series: Series, shape: Shape) -> float:
    """By how many standard deviations of noise two cycles fit better than one."""
    added = 2 * N_HARMONICS
    freedom = series.n_effective - 2 * added - (len(series.bounds) - 1)
    if freedom < 3:
        return 0.0
    f_ratio = max(shape.unexplained / shape.unexplained_double - 1, 0.0) * freedom / added
    # Paulson's normal approximation to the F distribution
    root, top, bottom = f_ratio ** (1 / 3), 2 / (9 * added), 2 / (9 * freedom)
    return ((1 - bottom) * root - (1 - top)) / math.sqrt(top + bottom * root**2)


@subroutine
def profile(coefficients: Floats, size: Index) -> Floats:
    """A fit at even steps over its period, from the first point."""
    steps = np.empty(size)
    for i in range(size):
        steps[i] = i
    return synthesise(coefficients, steps, 1 / size)


@subroutine
def secondary_minimum(series: Series, frequency: float, folded: Floats) -> float:
    """By how many standard errors the star is fainter opposite its minimum than beside that."""
    brightest, deepest = extremes(folded)
    half_width = 0.0
    for value in folded:
        half_width += (value > (folded[brightest] + folded[deepest]) / 2) / (2 * len(folded))
    counts, sums, squares = np.zeros(2), np.zeros(2), np.zeros(2)  # opposite, and beside
    for i, y in enumerate(series.y):
        phase = series.time[i] * frequency - deepest / len(folded)
        distance = abs(phase - math.floor(phase) - 0.5)
        if distance < min(half_width, 0.1) or 0.12 < distance < 0.3:
            side = int(distance > 0.12)
            counts[side] += 1
            sums[side] += y
            squares[side] += y * y
    difference = spread = 0.0
    for side in range(2):
        if counts[side] < 3:
            return 0.0
        mean = sums[side] / counts[side]
        difference += -mean if side else mean
        spread += (squares[side] / counts[side] - mean**2) / counts[side]
    return difference / math.sqrt(max(spread, 1e-12))
