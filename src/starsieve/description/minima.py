"""A binary's minima, measured on its fitted curve and checked against its points."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Mask
from starsieve.description.maximum import ScaledPoints
from starsieve.period import FoldedCurve

PHASES = np.linspace(0, 1, 2000, endpoint=False)
BROAD_PRIMARY = 0.2  # of the period, on either side, where no eclipse was fitted
LEAST_SECONDARY = 0.03  # of the range
LEAST_SIGMAS, LEAST_POINTS = 4.0, 2
ERROR_MARGIN = 2.0  # the shape was fitted too: in simulation, that doubles the misses


class Secondary(NamedTuple):
    """The middle of the shallower minimum, and its width at half depth, both in periods."""

    phase: float
    width: float

    def holds(self, fit: FoldedCurve, time: Floats) -> Mask:
        """Which of these times fall within that width."""
        return np.abs(phase_of(fit, time) - self.phase) <= self.width / 2

    def magnitude(self, fit: FoldedCurve, band: int) -> float:
        return float(cycle_of(fit, band)[np.abs(PHASES - self.phase) <= self.width / 2].max())


def phase_of(fit: FoldedCurve, time: Floats) -> Floats:
    """From 0 to 1, counted from the deepest minimum."""
    return (time - fit.epoch_of_minimum) / fit.period % 1


def cycle_of(fit: FoldedCurve, band: int = 0) -> Floats:
    """The fitted magnitudes at `PHASES`."""
    return fit.magnitude(fit.epoch_of_minimum + fit.period * PHASES, band)


def primary_width(fit: FoldedCurve) -> float:
    """The width at half depth, in periods. Depths count from the brightest quarter's end."""
    cycle = cycle_of(fit)
    is_bright = cycle <= (cycle[0] + np.quantile(cycle, 0.25)) / 2
    return float(is_bright.argmax() + is_bright[::-1].argmax()) / len(cycle)


def secondary_of(points: ScaledPoints, fit: FoldedCurve) -> Secondary | None:
    """The fit's faintest dip away from the primary, if the points show it."""
    cycle = cycle_of(fit)
    reach = np.fmin(primary_width(fit) + fit.eclipse_duration / 2, BROAD_PRIMARY)
    is_far = np.abs(PHASES - 0.5) < 0.5 - reach
    far, phases = cycle[is_far], PHASES[is_far]
    # How far the curve rises on both sides of each phase.
    rims = np.maximum(np.minimum.accumulate(far), np.minimum.accumulate(far[::-1])[::-1])
    bottom = (far - rims).argmax()
    if far[bottom] - rims[bottom] <= LEAST_SECONDARY * np.ptp(cycle):
        return None
    half = (far[bottom] + rims[bottom]) / 2
    before, after = (far[bottom::-1] < half).argmax(), (far[bottom:] < half).argmax()
    start, end = phases[bottom - before], phases[bottom + after]
    found = Secondary(float(start + end) / 2, float(end - start))

    time, level, weight = points
    inside, outside = found.holds(fit, time), fit.magnitude(time) < half
    if inside.sum() < LEAST_POINTS or not outside.any():
        return None
    depth = np.average(level[inside], weights=weight[inside])
    depth -= np.average(level[outside], weights=weight[outside])
    error = np.sqrt(1 / weight[inside].sum() + 1 / weight[outside].sum())
    return found if depth > LEAST_SIGMAS * error else None


def error_of_minimum(points: ScaledPoints, fit: FoldedCurve) -> float:
    """One standard deviation, in days: how far the primary can move before the points object."""
    time, _, weight = points
    phase, width = phase_of(fit, time), primary_width(fit)
    step = fit.period * width / 20
    slope = (fit.magnitude(time + step) - fit.magnitude(time - step)) / np.ptp(cycle_of(fit))
    is_near = np.minimum(phase, 1 - phase) < width
    with np.errstate(divide="ignore", invalid="ignore"):
        shift = ERROR_MARGIN * 2 * step / np.sqrt(weight[is_near] @ slope[is_near] ** 2)
        # A few points may all lie on one side, and then leave the width open.
        error = np.hypot(shift, 2 * fit.period * width / is_near.sum() ** 2)
    return float(np.fmin(error, fit.period * width / 2))
