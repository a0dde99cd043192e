"""The final fit at a star's period: harmonics, or eclipses on a gentle wave if that fits better."""

import math
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats
from starsieve.compiled import subroutine
from starsieve.numerics import clip, moments
from starsieve.period.fits.eclipses import (
    EDGE_CAUTION,
    WIDEST,
    Eclipse,
    both_eclipses,
    fit_depth,
    polish,
    template,
    trapezoid,
)
from starsieve.period.fits.harmonics import fit, fitness, penalties, residuals_of, synthesise
from starsieve.period.series.pooling import Series, serial_correlation, variance, with_values

N_ORDERS = 28  # for a sharp, well measured curve
FINE_FALL_OFF = 4.0  # that of a curve with corners
ORDERS_TO_A_CYCLE, MOST_ORDERS = 10, 16
RAMPS = (0.04, 0.15, 0.3, 0.45, 0.6, 0.75, 0.88, 1.0)
FALL_OFFS = (9.0, 3.5, 1.5)
HALF_ORDER_PENALTY = 4.0
HOPELESS = 5.0  # a penalty that leaves a tenth of a harmonic
CLEARLY_WORSE = 1.0  # in log evidence
LEAST_SIGNIFICANCE, LEAST_SECONDARY = 5.0, 4.0  # of eclipses, in standard deviations
PARAMETER_COSTS = 2.5  # in log likelihood
FLANK_MARGIN = 1.15  # on the error, since width and depth come from the same few points
OUTLYING = 4.0  # deviations of the residuals

# The rows and the columns of `Fold.eclipses`.
PRIMARY, SECONDARY = range(2)
CENTRE, HALF_WIDTH, RAMP, DEPTH = range(4)


class Fold(NamedTuple):
    """A periodic curve in the units of `Series.y`.

    `harmonics` holds a cosine and a sine for each order. A row of `eclipses` is a trapezoid,
    whose DEPTH is 0 where there is none.
    """

    frequency: float
    harmonics: Floats
    eclipses: Floats
    residuals: Floats
    evidence: float
    frequency_error: float


@subroutine
def evaluate(time: Floats, frequency: float, harmonics: Floats, eclipses: Floats) -> Floats:
    model = synthesise(harmonics, time, frequency)
    for row in eclipses:
        for i in range(len(time) if row[DEPTH] > 0 else 0):
            model[i] += row[DEPTH] * trapezoid(
                frequency * time[i] - row[CENTRE], row[HALF_WIDTH], row[RAMP]
            )
    return model


@subroutine
def fold_penalties(series: Series, cycles: int, power: float, fall_off: float) -> Floats:
    """A ridge for a period of one or two cycles, whose sinusoid explains `power`."""
    ridge = penalties(series, min(ORDERS_TO_A_CYCLE * cycles, MOST_ORDERS), 1 - power, fall_off)
    first = ridge[0]
    for k in range(len(ridge) if cycles == 2 else 0):
        ridge[k] = first * max((k + 1) / 2, 1.0) ** fall_off
        ridge[k] *= 1.0 if k % 2 else HALF_ORDER_PENALTY
    orders = len(ridge)
    while orders > 2 * cycles and ridge[orders - 1] > HOPELESS:
        orders -= 1
    return ridge[:orders]


@subroutine
def _fine_penalties(series: Series, cycles: int, noise: float) -> Floats:
    """A ridge for as many orders as can be measured, given the noise over the first one's power."""
    ridge, orders = np.empty(min(N_ORDERS, len(series.y) // 5)), 0
    for k in range(len(ridge)):
        ridge[k] = noise / series.n_effective * max((k + 1) / cycles, 1.0) ** FINE_FALL_OFF
        orders += ridge[k] < 1
    return ridge[:orders]


@subroutine
def smooth_fold(series: Series, frequency: float, cycles: int, power: float, free: bool) -> Fold:
    """Harmonics, penalised as the data favour. If `free`, the frequency is fitted too."""
    ridge = fold_penalties(series, cycles, power, FALL_OFFS[0])
    found, error, none = fit(series, frequency, ridge), math.nan, np.zeros((2, 4))
    sharp = False
    for fall_off in FALL_OFFS[1:]:
        sharper = fold_penalties(series, cycles, power, fall_off)
        again = fit(series, frequency, sharper)
        if again.evidence < found.evidence - CLEARLY_WORSE:
            break
        if again.evidence > found.evidence:
            found, ridge, sharp = again, sharper, True
    for _ in range(2 if free else 0):  # Gauss-Newton, on what the harmonics cannot take up
        slope = with_values(
            series, _slope(series, frequency, found.coefficients, none)[0], series.weight
        )
        own, size = fit(slope, frequency, ridge).residuals, slope.scale / series.scale
        information = max(_overlap(series, own, slope.y), 1e-6)
        error = _noise(series, found.residuals, 1.0 * len(ridge)) / math.sqrt(information) / size
        change = _overlap(series, slope.y, found.residuals) / information / size
        moved = frequency + clip(change, -0.1 / series.span, 0.1 / series.span)
        again = fit(series, moved, ridge)
        if again.evidence < found.evidence:
            break
        frequency, found = moved, again
        if abs(change) < error:
            break
    finer = _fine_penalties(series, cycles, variance(series, found.residuals) / power)
    if len(finer) > len(ridge) and sharp:
        again = fit(series, frequency, finer)
        if again.evidence > found.evidence:
            found = again
    return Fold(frequency, found.coefficients, none, found.residuals, found.evidence, error)


@subroutine
def eclipse_fold(flat: Series, dips: Series, frequency: float, free: bool) -> tuple[Fold, float]:
    """Up to two eclipses and two harmonics, each fitted in turn to what the others leave.

    Also the significance of the primary eclipse.
    """
    span = flat.span if free else math.inf
    primary, secondary = both_eclipses(dips, frequency, np.int64(8), span)
    significance = math.sqrt(2 * fitness(dips, primary.explained))
    beyond = secondary.explained / max(1 - primary.explained, 1e-9)
    count = 2 if 2 * fitness(dips, beyond) > LEAST_SECONDARY**2 else 1
    frequency, eclipses = primary.frequency, np.zeros((2, 4))
    harmonics: Floats = np.zeros((2, 2))
    if significance < LEAST_SIGNIFICANCE:
        return Fold(frequency, harmonics, eclipses, flat.y, -math.inf, math.nan), 0.0
    _write(primary, dips.scale / flat.scale, eclipses[PRIMARY])
    if count == 2:
        _write(secondary, dips.scale / flat.scale, eclipses[SECONDARY])
    ridge = penalties(flat, np.int64(2), 0.9, 0.0)
    parameters, error = 2.0 + 4 * count, math.nan
    for _ in range(3):
        for which in range(count):
            row, only = eclipses[which], eclipses[which : which + 1]
            rest = _part(flat, frequency, harmonics, eclipses, harmonics[:0], only)
            _refit(rest, frequency, rest.scale / flat.scale, row)
        rest = _part(flat, frequency, harmonics, eclipses, harmonics, eclipses[:0])
        harmonics = fit(rest, frequency, ridge).coefficients
        for k in range(4):
            harmonics[k // 2, k % 2] *= rest.scale / flat.scale
        if free:
            frequency, error = _refine(flat, frequency, harmonics, eclipses, parameters)

    residuals = residuals_of(flat, evaluate(flat.time, frequency, harmonics, eclipses))
    evidence = fitness(flat, 1 - variance(flat, residuals)) - PARAMETER_COSTS * parameters
    return Fold(frequency, harmonics, eclipses, residuals, evidence, error), significance


@subroutine
def _refine(
    flat: Series, frequency: float, harmonics: Floats, eclipses: Floats, parameters: float
) -> tuple[float, float]:
    """A Gauss-Newton step in frequency, which moves the eclipses' phases too; and its error."""
    residuals = residuals_of(flat, evaluate(flat.time, frequency, harmonics, eclipses))
    slope, pivot = _slope(flat, frequency, harmonics, eclipses)
    information, scatter = variance(flat, slope) + 1e-300, 0.0
    for i in range(len(slope)):
        scatter += (flat.weight[i] * slope[i] * residuals[i]) ** 2
    # Points on the flanks may fit worse than the rest; where they are few, the fit follows them.
    error = max(_noise(flat, residuals, parameters), math.sqrt(scatter / information))
    reach = eclipses[PRIMARY, HALF_WIDTH] / flat.span
    change = clip(_overlap(flat, slope, residuals) / information, -reach / 4, reach / 4)
    eclipses[PRIMARY, CENTRE] += change * pivot
    eclipses[SECONDARY, CENTRE] += change * pivot
    return frequency + change, min(FLANK_MARGIN * error / math.sqrt(information), reach)


@subroutine
def _refit(rest: Series, frequency: float, scale: float, row: Floats) -> None:
    """Fit one row of eclipses anew. Ramps are tried at equal area, which single steps miss."""
    time, y, weight = rest.time, rest.y, rest.weight
    best = fit_depth(time, y, weight, frequency, row[CENTRE], row[HALF_WIDTH], row[RAMP])
    for ramp in RAMPS:
        half_width = row[HALF_WIDTH] * (2 - row[RAMP]) / (2 - ramp)
        trial = fit_depth(time, y, weight, frequency, row[CENTRE], half_width, ramp)
        if trial.explained > best.explained and half_width <= WIDEST:
            best = trial
    best = polish(time, y, weight, best, np.int64(6), math.inf)
    _write(best, scale, row)
    # Where the bottom was seen, the depth needs none of the caution that `fit_depth` has.
    _, mean, square, _, _ = moments(weight, template(time, best))
    if square > 0.4 * mean:
        row[DEPTH] *= 1 + EDGE_CAUTION * mean / (square - mean * mean)


@subroutine
def _write(eclipse: Eclipse, scale: float, row: Floats) -> None:
    row[CENTRE], row[HALF_WIDTH], row[RAMP] = eclipse.centre, eclipse.half_width, eclipse.ramp
    row[DEPTH] = max(eclipse.depth, 0.0) * scale


@subroutine
def _part(
    series: Series,
    frequency: float,
    harmonics: Floats,
    eclipses: Floats,
    waves: Floats,
    dips: Floats,
) -> Series:
    """Some parts of a model, plus the whole model's residuals with outliers held back."""
    residuals = residuals_of(series, evaluate(series.time, frequency, harmonics, eclipses))
    limit = OUTLYING * math.sqrt(variance(series, residuals))
    values = evaluate(series.time, frequency, waves, dips)
    for i in range(len(values)):
        values[i] += clip(residuals[i], -limit, limit)
    return with_values(series, values, series.weight)


@subroutine
def _slope(
    series: Series, frequency: float, harmonics: Floats, eclipses: Floats
) -> tuple[Floats, float]:
    """How the model changes with frequency, about the time of best known phase; and that time."""
    turn = eclipses[PRIMARY, HALF_WIDTH] / 10 if eclipses[PRIMARY, DEPTH] > 0 else 1e-4
    early, late = series.time.copy(), series.time.copy()
    for i in range(len(early)):
        early[i], late[i] = early[i] - turn / frequency, late[i] + turn / frequency
    slope = evaluate(late, frequency, harmonics, eclipses)
    before = evaluate(early, frequency, harmonics, eclipses)
    total, pivot = 1e-300, 0.0
    for i in range(len(slope)):
        slope[i] = (slope[i] - before[i]) / (2 * turn)
        share = series.weight[i] * slope[i] ** 2
        total, pivot = total + share, pivot + share * series.time[i]
    for i in range(len(slope)):
        slope[i] *= series.time[i] - pivot / total
    return slope, pivot / total


@subroutine
def _overlap(series: Series, left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += series.weight[i] * left[i] * right[i]
    return total


@subroutine
def _noise(series: Series, residuals: Floats, parameters: float) -> float:
    """The standard error of a mean of the residuals, widened where neighbours are correlated."""
    freedom = max(series.n_effective - parameters - len(series.bounds), series.n_effective / 4)
    correlation = clip(serial_correlation(series, residuals) - 1 / math.sqrt(freedom), 0.0, 0.95)
    return math.sqrt(variance(series, residuals) / freedom * (1 + correlation) / (1 - correlation))
