"""A star's bands pooled into the one series that the search sees."""

import math
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.compiled import kernel, subroutine
from starsieve.curves import LightCurves
from starsieve.numerics import clip, dot, moments, sorting
from starsieve.period.series.groups import Observations, grouped_points, weigh
from starsieve.period.series.times import night_shares

OUTLYING = 3.0  # in deviations: a point further out weighs as if it lay here
BLOCK_POINTS, BLOCK_STARS = 16_000, 64

TIME, Y, WEIGHT, FULL_WEIGHT, STATED_WEIGHT, FLAT = range(6)  # the rows of `Block.columns`
BOUNDS, ORDER = range(2)  # those of `Block.indices`
STAR = np.dtype(
    [(name, np.int64) for name in ("first", "n_points", "n_groups")]
    + [(name, float) for name in ("start", "span", "scale", "n_effective")]
    + [(name, float) for name in ("lowest", "highest", "grid_step", "cadence")]  # by `set_ranges`
    + [("skewness", float)]  # by `remove_trends`, as is the row FLAT
)


class Series(NamedTuple):
    """One star's points, by group and then by time. A group is a band, or a camera within one.

    `time` runs from 0 to `span`. `y` is the magnitude over its band's amplitude: with `weight`,
    which sums to one, its mean in each group is zero and its variance is one.
    """

    time: Floats
    y: Floats
    weight: Floats  # neither a tiny error, an outlying magnitude nor a crowded night decides
    full_weight: Floats  # the same, but an outlying magnitude keeps its weight
    stated_weight: Floats  # the inverse variance of `y`, by the errors as stated
    bounds: Integers  # of the groups
    order: Integers  # the points by time
    start: float
    span: float
    scale: float  # magnitudes of the first band for one unit of `y`
    n_effective: float  # points, after crowded nights are discounted


class Block(NamedTuple):
    """The series of some stars, end to end, and a STAR record of each."""

    columns: Floats
    indices: Integers
    stars: Array


def observations_of(curves: LightCurves, all_bands: bool = True) -> tuple[Observations, Mask]:
    """The points that a search uses, and the stars that have enough."""
    if all_bands:
        bands = curves.all_bands
        columns, offsets, usable = bands.columns, bands.offsets, bands.usable
    else:
        zeros = np.zeros(len(curves.time), np.int16)
        columns = curves.time, curves.value, curves.error, zeros, zeros
        offsets, usable = curves.offsets, curves.usable
    arrays: list[Array] = [
        np.require(array, requirements=["C", "W"])
        for array in (*columns, offsets[:-1], offsets[1:])
    ]
    return Observations(*arrays), usable


def split_work(points: Observations, wanted: Mask, size: int = 1) -> list[Integers]:
    """The wanted stars in shares of similar work, `size` times the usual, whatever the threads."""
    stars = np.flatnonzero(wanted)
    work = np.maximum((points.ends - points.starts)[stars], BLOCK_POINTS // BLOCK_STARS)
    share = np.cumsum(work) // (size * BLOCK_POINTS)
    return np.split(stars, np.flatnonzero(np.diff(share)) + 1) if len(stars) else []


def empty_block(room: Integers) -> Block:
    """A block with this many places for each star."""
    stars, size = np.zeros(len(room), STAR), room.sum()
    stars["first"] = np.cumsum(room) - room
    return Block(np.zeros((FLAT + 1, size)), np.zeros((ORDER + 1, size), np.int64), stars)


def pool_bands(points: Observations, stars: Integers, plain: bool = False) -> Block:
    """The series of these stars. `plain` weighs by errors and outliers alone, as features must."""
    points = points._replace(starts=points.starts[stars], ends=points.ends[stars])
    block = empty_block(points.ends - points.starts + 1)
    _pool(points, plain, block)
    return block


def pool_star(curves: LightCurves, star: int) -> Block:
    """The block of one star, from all its bands."""
    return pool_bands(observations_of(curves)[0], np.array([star]))


@kernel
def series_of(block: Block, at: int) -> Series:
    star, columns = block.stars[at], block.columns
    first, last = star.first, star.first + star.n_points
    return Series(
        columns[TIME, first:last],
        columns[Y, first:last],
        columns[WEIGHT, first:last],
        columns[FULL_WEIGHT, first:last],
        columns[STATED_WEIGHT, first:last],
        block.indices[BOUNDS, first : first + star.n_groups + 1],
        block.indices[ORDER, first:last],
        star.start,
        star.span,
        star.scale,
        star.n_effective,
    )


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
    time, _, _, full_weight, stated, bounds, order, start, span, _, count = series
    return Series(time, y, weight, full_weight, stated, bounds, order, start, span, scale, count)


@subroutine
def in_time_order(series: Series, values: Floats) -> Floats:
    ordered = np.empty(len(values))
    for i in range(len(values)):
        ordered[i] = values[series.order[i]]
    return ordered


@subroutine
def weighted(series: Series) -> Floats:
    """Each value times its weight."""
    signal = np.empty(len(series.y))
    for i in range(len(signal)):
        signal[i] = series.weight[i] * series.y[i]
    return signal


@subroutine
def variance(series: Series, values: Floats) -> float:
    """The weighted mean square of `values`, which are residuals or otherwise centred."""
    return moments(series.weight, values)[2]


@subroutine
def serial_correlation(series: Series, values: Floats) -> float:
    """The correlation of neighbours in time, with outliers held to three deviations."""
    limit = 3 * math.sqrt(variance(series, values))
    product, square, before = 0.0, 1e-30, 0.0
    for point in series.order:
        value = clip(values[point], -limit, limit)
        product, square, before = product + value * before, square + value * value, value
    return product / square


@kernel
def _pool(points: Observations, plain: bool, block: Block) -> None:
    for at, star in enumerate(block.stars):
        if points.ends[at] == points.starts[at]:
            continue
        kept, bounds, bands = grouped_points(points, points.starts[at], points.ends[at])
        if len(kept) == 0:
            continue
        star.n_points, star.n_groups = len(kept), len(bounds) - 1
        series = series_of(block, at)
        time, y, weight, full_weight = series.time, series.y, series.weight, series.full_weight
        for i, point in enumerate(kept):
            time[i], y[i] = points.time[point], points.value[point]
            series.stated_weight[i] = points.error[point]
        for i, bound in enumerate(bounds):
            series.bounds[i] = bound
        for i, point in enumerate(sorting(time)):
            series.order[i] = point
        start, end = time[series.order[0]], time[series.order[-1]]

        weigh(y, series.stated_weight, full_weight, bounds, bands, plain)
        total = squares = 0.0
        for i, share in enumerate(night_shares(in_time_order(series, time))):
            share = 1.0 if plain else share
            full_weight[series.order[i]] *= share
            total, squares = total + share, squares + share * share
        count = total * total / squares
        scale = standardise(y, full_weight, bounds)
        for i in range(len(y)):
            weight[i] = full_weight[i] / max(full_weight[i] * y[i] ** 2 * total / OUTLYING**2, 1.0)
        scale *= standardise(y, weight, bounds)
        for i in range(len(y)):
            time[i] -= start
            series.stated_weight[i] *= scale * scale
        star.start, star.span, star.scale, star.n_effective = start, end - start, scale, count
