"""A curve as the box search sees it: slow change removed, and only the faint side left free."""

import math

import numpy as np

from starsieve.arrays import Floats, Index
from starsieve.compiled import kernel, subroutine
from starsieve.numerics import clip, dot, middle, moments, ranked
from starsieve.period.series.pooling import (
    FLAT,
    Block,
    Series,
    in_time_order,
    series_of,
    with_values,
)

LEAST_POINTS = 10
LEAST_STRETCH = 18  # points under one median of the trend
SHORTEST_STRETCH = 0.3  # days
FINER_TREND_COSTS = 1.25  # of the dips' contrast with the noise
BRIGHTEST = 2.5  # deviations: a brighter point is no part of any eclipse
LEAST_SKEWNESS = 0.45
DENSE = 20.0  # points a day, at which shallow transits are worth a search without skewness


@kernel
def remove_trends(block: Block) -> None:
    """Fill the row FLAT with each star less its trend, and note the skewness of its dips.

    The skewness stays 0 for a star that has no dips to search.
    """
    for at, star in enumerate(block.stars):
        if star.n_points < LEAST_POINTS:
            continue
        series, flat = series_of(block, at), flat_of(block, at)
        for i, value in enumerate(_without_trend(series)):
            flat[series.order[i]] = value
        dips = dips_of(block, at)
        _, _, _, skew, kurtosis = moments(dips.weight, dips.y)
        tail = skew > 2.5 * math.sqrt(6 / series.n_effective) and kurtosis > 3.1
        dense = series.n_effective > DENSE * series.span > DENSE and dips.scale > 0.2 * series.scale
        if skew > LEAST_SKEWNESS or tail or (dense and skew > -0.1 and kurtosis > 2.6):
            star.skewness = max(skew, 0.01)


@subroutine
def flat_of(block: Block, at: int) -> Floats:
    """A star's `Series.y` less its trend."""
    star = block.stars[at]
    return block.columns[FLAT, star.first : star.first + star.n_points]


@subroutine
def dips_of(block: Block, at: int) -> Series:
    """The flattened curve with bright points held back, and no one faint point standing out."""
    series, y = series_of(block, at), flat_of(block, at).copy()
    n, noise = len(y), _noise(y)
    deepest = max(ranked(y, n - min(2 + n // 100, 4)), BRIGHTEST * noise)
    for i in range(n):
        y[i] = clip(y[i], -BRIGHTEST * noise, deepest)
    return with_values(series, y, series.full_weight)


@subroutine
def largest_event(dips: Series) -> tuple[float, int]:
    """The share of all deep dips that the largest unbroken one holds, and its points."""
    y = in_time_order(dips, dips.y)
    level, noise = middle(y), _noise(y)
    total = event = largest = 0.0
    points = most = 0
    for value in y:
        depth = (value - level) / noise
        if depth < 2:
            event, points = 0.0, 0
        elif depth > 3:
            total, event, points = total + depth**2 - 9, event + depth**2 - 9, points + 1
        if event > largest:
            largest, most = event, points
    return largest / max(total, 1e-9), most


@subroutine
def _without_trend(series: Series) -> Floats:
    """In time order, `y` less the running median that makes its dips stand out most."""
    y = series.y.copy()
    for group in range(len(series.bounds) - 1):
        part = y[series.bounds[group] : series.bounds[group + 1]]
        level = middle(part)
        for i in range(len(part)):
            part[i] -= level
    time, y = in_time_order(series, series.time), in_time_order(series, y)
    best, contrast, stretches = y, _contrast(y), np.int64(5)
    while len(y) >= stretches * LEAST_STRETCH and series.span >= stretches * SHORTEST_STRETCH:
        flat = _less_medians(time, y, stretches)
        contrast *= FINER_TREND_COSTS
        finer = _contrast(flat)
        if finer > contrast:
            best, contrast = flat, finer
        stretches *= 3
    return best


@subroutine
def _less_medians(time: Floats, y: Floats, stretches: Index) -> Floats:
    """Subtract a line through the medians of stretches that overlap by half."""
    n, knots = len(y), 2 * stretches - 1
    centres, levels = np.empty(knots), np.empty(knots)
    for knot in range(knots):
        first, last = knot * n // (2 * stretches), (knot + 2) * n // (2 * stretches)
        centres[knot], levels[knot] = time[(first + last) // 2], middle(y[first:last])
    flat, knot = np.empty(n), 0
    for i in range(n):
        while knot < knots - 2 and time[i] > centres[knot + 1]:
            knot += 1
        along = clip(
            (time[i] - centres[knot]) / (centres[knot + 1] - centres[knot] + 1e-9), 0.0, 1.0
        )
        flat[i] = y[i] - levels[knot] - along * (levels[knot + 1] - levels[knot])
    return flat


@subroutine
def _noise(y: Floats) -> float:
    """A standard deviation from the bright side, which eclipses leave alone."""
    return max(middle(y) - ranked(y, len(y) // 6), 1e-3 * math.sqrt(dot(y, y) / len(y)), 1e-9)


@subroutine
def _contrast(y: Floats) -> float:
    """The variance of the faint side over that of the bright side."""
    faint = bright = 1e-12
    for value in y:
        faint, bright = faint + max(value, 0.0) ** 2, bright + min(value, 0.0) ** 2
    return faint / bright
