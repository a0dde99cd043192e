"""A star's bands pooled into the one series that the search sees."""

import math
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import kernel, subroutine
from starsieve.period.grouping import Points, grouped_points, weigh
from starsieve.period.numerics import dot, moments, sorting
from starsieve.period.sampling import night_shares

OUTLYING = 3.0  # in deviations: a point further out weighs as if it lay here


class Series(NamedTuple):
    """One star's points, by group and then by time. A group is a band, or a camera within one.

    `time` runs from 0 to `span`. `y` is the magnitude over its band's amplitude: with `weight`,
    which sums to one, its mean in each group is zero and its variance is one.
    """

    time: Floats
    y: Floats
    weight: Floats  # neither a tiny error, an outlying magnitude nor a crowded night decides
    untamed: Floats  # the same, but an outlying magnitude keeps its weight
    stated: Floats  # the inverse variance of `y`, by the errors as stated
    bounds: Integers  # of the groups
    order: Integers  # the points by time
    start: float
    span: float
    scale: float  # magnitudes of the first band for one unit of `y`
    n_effective: float  # points, after crowded nights are discounted


class Pooled(NamedTuple):
    """The series of a block of stars. Each row of a star starts at `offsets[star]`."""

    columns: Floats
    indices: Integers
    offsets: Integers
    sizes: Integers  # points and groups
    numbers: Floats


@kernel
def series_of(pooled: Pooled, star: int) -> Series:
    first, numbers = pooled.offsets[star], pooled.numbers[star]
    last, columns = first + pooled.sizes[star, 0], pooled.columns
    return Series(
        columns[0][first:last],
        columns[1][first:last],
        columns[2][first:last],
        columns[3][first:last],
        columns[4][first:last],
        pooled.indices[0][first : first + pooled.sizes[star, 1] + 1],
        pooled.indices[1][first:last],
        numbers[0],
        numbers[1],
        numbers[2],
        numbers[3],
    )


def pool(points: Points, plain: bool = False) -> Pooled:
    """Pool each star's bands. `plain` weighs by errors and outliers alone, as features must."""
    offsets = np.concatenate([[0], np.cumsum(points.ends - points.starts + 1)])
    stars, room = len(points.starts), offsets[-1]
    columns, indices = np.zeros((5, room)), np.zeros((2, room), np.int64)
    pooled = Pooled(columns, indices, offsets, np.zeros((stars, 2), np.int64), np.zeros((stars, 4)))
    _pool(points, plain, pooled)
    return pooled


@subroutine
def standardise(values: Floats, weight: Floats, bounds: Integers) -> float:
    """Make weights sum to one, and values have mean 0 in each group and variance 1, in place.

    Returns the standard deviation that the values had.
    """
    total = 0.0
    for group in range(len(bounds) - 1):
        first, last = bounds[group], bounds[group + 1]
        share = 0.0
        for i in range(first, last):
            share += weight[i]
        mean = dot(weight[first:last], values[first:last]) / share
        for i in range(first, last):
            values[i] -= mean
        total += share
    scale = math.sqrt(moments(weight, values)[2] / total)
    scale = scale if scale > 0 else 1.0
    for i in range(len(values)):
        weight[i], values[i] = weight[i] / total, values[i] / scale
    return scale


@subroutine
def with_values(series: Series, y: Floats, weight: Floats) -> Series:
    """The same points with other values, such as the residuals of a fit, and other weights."""
    y, weight = y.copy(), weight.copy()
    scale = standardise(y, weight, series.bounds) * series.scale
    time, _, _, untamed, stated, bounds, order, start, span, _, count = series
    return Series(time, y, weight, untamed, stated, bounds, order, start, span, scale, count)


@subroutine
def in_time_order(series: Series, values: Floats) -> Floats:
    ordered = np.empty(len(values))
    for i in range(len(values)):
        ordered[i] = values[series.order[i]]
    return ordered


@kernel
def _pool(points: Points, plain: bool, pooled: Pooled) -> None:
    for star in range(len(points.starts)):
        if points.ends[star] == points.starts[star]:
            continue
        first = pooled.offsets[star]
        kept, bounds, bands = grouped_points(points, points.starts[star], points.ends[star])
        if len(kept) == 0:
            continue
        pooled.sizes[star, 0], pooled.sizes[star, 1] = len(kept), len(bounds) - 1
        series = series_of(pooled, star)
        time, y, weight, untamed = series.time, series.y, series.weight, series.untamed
        for i, point in enumerate(kept):
            time[i], y[i] = points.time[point], points.value[point]
            series.stated[i] = points.error[point]
        for i, bound in enumerate(bounds):
            pooled.indices[0, first + i] = bound
        for i, point in enumerate(sorting(time)):
            series.order[i] = point
        start, end = time[series.order[0]], time[series.order[-1]]

        weigh(y, series.stated, untamed, bounds, bands, plain)
        total = squares = 0.0
        for i, share in enumerate(night_shares(in_time_order(series, time))):
            share = 1.0 if plain else share
            untamed[series.order[i]] *= share
            total, squares = total + share, squares + share * share
        count = total * total / squares
        scale = standardise(y, untamed, bounds)
        for i in range(len(y)):
            weight[i] = untamed[i] / max(untamed[i] * y[i] ** 2 * total / OUTLYING**2, 1.0)
        scale *= standardise(y, weight, bounds)
        for i in range(len(y)):
            time[i] -= start
            series.stated[i] *= scale * scale
        numbers = pooled.numbers[star]
        numbers[0], numbers[1], numbers[2], numbers[3] = start, end - start, scale, count
