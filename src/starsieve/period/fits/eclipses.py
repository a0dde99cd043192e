"""Eclipses as trapezoids in phase: a box finds one, and a pattern search fits its edges."""

import math
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Index
from starsieve.compiled import subroutine, vector_subroutine
from starsieve.numerics import clip, dot
from starsieve.period.series.pooling import Series

NARROWEST = 0.007  # half the duration, in phase, at a period of one day; Kepler's law scales it
WIDEST = 0.25
LEAST_BINS, MOST_BINS = 32, 1024
USUAL_RAMP = 0.8
EDGE_CAUTION = 0.02  # keeps points on the very edge from implying a bottomless eclipse


class Eclipse(NamedTuple):
    """Phase is frequency times time. `ramp` is the share of `half_width` that ingress takes."""

    frequency: float
    centre: float
    half_width: float
    ramp: float
    depth: float
    explained: float  # variance


@vector_subroutine
def trapezoid(phase: float, half_width: float, ramp: float) -> float:
    """From 0 outside an eclipse at phase zero to 1 at its bottom."""
    return min(max((half_width - abs(phase - np.rint(phase))) / (half_width * ramp), 0.0), 1.0)


@vector_subroutine
def template(time: Floats, eclipse: Eclipse) -> Floats:
    frequency, centre, half_width, ramp, _, _ = eclipse
    shape = np.empty(len(time))
    for i in range(len(time)):
        shape[i] = trapezoid(frequency * time[i] - centre, half_width, ramp)
    return shape


@vector_subroutine
def fit_depth(
    time: Floats,
    y: Floats,
    weight: Floats,
    frequency: float,
    centre: float,
    half_width: float,
    ramp: float,
) -> Eclipse:
    """Fit the depth. The weights sum to one, and the weighted mean of `y` is zero."""
    mean = square = overlap = 0.0
    for i in range(len(time)):
        shape = trapezoid(frequency * time[i] - centre, half_width, ramp)
        mean += weight[i] * shape
        square += weight[i] * shape * shape
        overlap += weight[i] * shape * y[i]
    depth = overlap / (square - mean * mean + EDGE_CAUTION * mean + 1e-12)
    return Eclipse(frequency, centre, half_width, ramp, depth, max(depth, 0.0) * overlap)


@subroutine
def narrowest(frequency: float) -> float:
    return clip(NARROWEST * frequency ** (2 / 3), 0.5 / MOST_BINS, 0.03)


@subroutine
def locate(time: Floats, y: Floats, weight: Floats, frequency: float) -> Eclipse:
    """The best box in the folded curve, as a trapezoid."""
    bins = int(clip(0.7 / narrowest(frequency), float(LEAST_BINS), float(MOST_BINS)))
    weights, sums = np.zeros(2 * bins + 1), np.zeros(2 * bins + 1)
    for i in range(len(time)):
        phase = frequency * time[i]
        at = np.uint64((phase - np.floor(phase)) * bins + 1)
        weights[at] += weight[i]
        sums[at] += weight[i] * y[i]
    for j in range(1, bins + 1):
        weights[bins + j], sums[bins + j] = weights[j], sums[j]
    for j in range(2 * bins):
        weights[j + 1] += weights[j]
        sums[j + 1] += sums[j]
    best, first, length, width = 0.0, 0, 1, 1
    while width <= WIDEST * bins:
        for j in range(0, bins, 1 + width // 3):
            share, total = weights[j + width] - weights[j], sums[j + width] - sums[j]
            if total * abs(total) > best * (share * (1 - share) + 1e-9):
                best, first, length = total * total / (share * (1 - share) + 1e-9), j, width
        width += 1 + width // 2
    half_width = clip(0.85 * length / bins, narrowest(frequency), WIDEST)
    return fit_depth(
        time, y, weight, frequency, (first + length / 2) / bins, half_width, USUAL_RAMP
    )


@subroutine
def polish(
    time: Floats, y: Floats, weight: Floats, best: Eclipse, rounds: Index, span: float
) -> Eclipse:
    """Improve centre, width and ramp by steps; the frequency too, unless `span` is infinite."""
    least, size, pivot = narrowest(best.frequency), 0.4, dot(weight, time)
    for turn in range(rounds):
        before = best.explained
        for parameter in range(1 if span == math.inf else 0, 3 if turn < 2 else 4):
            for sign in (1.0, -1.0):
                frequency, centre, half_width, ramp, _, _ = best
                move = sign * size
                if parameter == 0:
                    change = 2 * move * half_width / span
                    frequency, centre = frequency + change, centre + change * pivot
                elif parameter == 1:
                    centre += move * half_width / 2
                elif parameter == 2:
                    half_width = clip(half_width * math.exp(move), least, WIDEST)
                else:
                    ramp = clip(ramp + move, 0.1, 1.0)
                trial = fit_depth(time, y, weight, frequency, centre, half_width, ramp)
                if trial.explained > best.explained:
                    best = trial
                    break
        if best.explained < before * (1 + 0.1 * size * size):
            size /= 2
    return best


@subroutine
def without(series: Series, y: Floats, eclipse: Eclipse) -> Floats:
    """What an eclipse leaves of `y`, with weighted mean zero."""
    left = template(series.time, eclipse)
    mean = dot(series.weight, left)
    for i in range(len(left)):
        left[i] = y[i] - max(eclipse.depth, 0.0) * (left[i] - mean)
    return left


@subroutine
def both_eclipses(
    series: Series, frequency: float, rounds: Index, span: float
) -> tuple[Eclipse, Eclipse]:
    """The strongest eclipse, and the best one beside it. `span` is as for `polish`."""
    time, weight = series.time, series.weight
    primary = locate(time, series.y, weight, frequency)
    primary = polish(time, series.y, weight, primary, rounds, span)
    left = without(series, series.y, primary)
    # The primary's own residuals are no second eclipse.
    outside, level, share = left.copy(), 0.0, 1e-12
    for i in range(len(left)):
        if trapezoid(primary.frequency * time[i] - primary.centre, 1.3 * primary.half_width, 1.0):
            outside[i] = math.nan
        else:
            level, share = level + weight[i] * left[i], share + weight[i]
    for i in range(len(left)):
        outside[i] = 0.0 if math.isnan(outside[i]) else left[i] - level / share
    secondary = locate(time, outside, weight, primary.frequency)
    return primary, polish(time, outside, weight, secondary, rounds // 2, math.inf)
