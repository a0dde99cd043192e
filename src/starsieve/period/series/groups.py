"""Which of a star's points enter the search, in which groups, and with what weights."""

import math
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import subroutine
from starsieve.numerics import dot, middle, moments, ranked, sorting
from starsieve.period.series.times import without_strays

ERROR_FLOOR = 0.3  # of a band's median error
MODEL_FLOOR = 0.1  # of its scatter: no fit is better than that at every point
WILD = 2.0  # in ranges of the other points; an eclipse caught only twice is not yet wild
LEAST_TO_JUDGE = 8  # points in a band, for one of them to be called wild
LEAST_FOR_CAMERA = 5  # points, for an offset of its own
AMPLITUDE_SPREAD = 0.35  # of the logarithm of a band's amplitude, before the data are seen


class Observations(NamedTuple):
    """The flat arrays of `AllBands`. Star `i` owns the points `starts[i]:ends[i]`."""

    time: Floats
    value: Floats
    error: Floats
    band: Array
    camera: Array
    starts: Integers
    ends: Integers


@subroutine
def grouped_points(
    points: Observations, first: int, last: int
) -> tuple[Integers, Integers, Integers]:
    """The points worth fitting, by group; the bounds of the groups; and each group's band.

    A group has an offset of its own. Stray times, wild magnitudes and bands of one point go.
    """
    time = points.time[first:last].copy()
    for i, point in enumerate(sorting(time)):
        time[i] = points.time[first + point]
    earliest, latest = without_strays(time)
    size = last - first
    kept, bounds = np.empty(size, np.int64), np.zeros(size + 1, np.int64)
    bands, groups = np.empty(size, np.int64), 0
    while first < last:
        end = first
        while end < last and points.band[end] == points.band[first]:
            end += 1
        sound = _sound_points(points, first, end, earliest, latest)
        if len(sound) > 1:
            keys = _camera_keys(points, sound, latest - earliest)
            order, filled = sorting(keys), bounds[groups]
            for i in range(len(sound)):
                kept[filled + i] = sound[order[i]]
                if i + 1 == len(sound) or keys[order[i + 1]] != keys[order[i]]:
                    bands[groups], bounds[groups + 1] = points.band[first], filled + i + 1
                    groups += 1
        first = end
    return kept[: bounds[groups]], bounds[: groups + 1], bands[:groups]


@subroutine
def _sound_points(
    points: Observations, first: int, last: int, earliest: float, latest: float
) -> Integers:
    """The places of a band's points that are neither stray in time nor wild in magnitude."""
    least, most = -math.inf, math.inf
    if last - first >= LEAST_TO_JUDGE:
        values = points.value[first:last]
        second_least, second_most = ranked(values, np.int64(1)), ranked(values, len(values) - 2)
        if second_most > second_least:
            reach = WILD * (second_most - second_least)
            least, most = second_least - reach, second_most + reach
    sound, count = np.empty(last - first, np.int64), 0
    for point in range(first, last):
        if earliest <= points.time[point] <= latest and least <= points.value[point] <= most:
            sound[count] = point
            count += 1
    return sound[:count]


@subroutine
def _camera_keys(points: Observations, sound: Integers, span: float) -> Floats:
    """Each point's camera, or -1 where an offset would swallow most of what that camera saw."""
    cameras = 0
    for point in sound:
        cameras = max(cameras, points.camera[point] + 1)
    counts, earliest, latest = np.zeros(cameras), np.zeros(cameras), np.zeros(cameras)
    for point in sound:
        camera = points.camera[point]
        if counts[camera] == 0:
            earliest[camera] = points.time[point]
        counts[camera] += 1
        latest[camera] = points.time[point]
    keys = np.empty(len(sound))
    for i, point in enumerate(sound):
        camera = points.camera[point]
        share = max(counts[camera] / len(sound), (latest[camera] - earliest[camera]) / span)
        keys[i] = camera if counts[camera] >= LEAST_FOR_CAMERA and share > 0.05 else -1
    return keys


@subroutine
def weigh(
    y: Floats, error: Floats, weight: Floats, bounds: Integers, bands: Integers, plain: bool
) -> None:
    """Put all bands on the amplitude of the first, and fill `weight`. All is done in place.

    `error` becomes the inverse variance of the new `y`.
    """
    count = bands[-1] + 1
    firsts, lasts = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for group in range(len(bands) - 1, -1, -1):
        firsts[bands[group]] = bounds[group]
        lasts[bands[group]] = max(lasts[bands[group]], bounds[group + 1])
    for group in range(len(bands)):
        part = y[bounds[group] : bounds[group + 1]]
        centre = middle(part)
        for i in range(len(part)):
            part[i] -= centre

    usual = _usual_error(error)
    amplitudes, trust, total_trust = np.zeros(count), np.zeros(count), 0.0
    for band in range(count):
        first, last = firsts[band], lasts[band]
        if first < last:
            amplitudes[band], trust[band] = _weigh_band(
                y[first:last], error[first:last], weight[first:last], usual, plain
            )
            total_trust += trust[band]
    common = dot(trust, amplitudes) / max(total_trust, 1e-300)
    for band in range(count):
        own = trust[band] / (trust[band] + AMPLITUDE_SPREAD**-2)
        amplitudes[band] = math.exp(common + own * (amplitudes[band] - common))
    for band in range(count):
        ratio = amplitudes[band] / amplitudes[bands[0]]
        for i in range(firsts[band], lasts[band]):
            y[i], weight[i], error[i] = y[i] / ratio, weight[i] * ratio**2, (ratio / error[i]) ** 2


@subroutine
def _usual_error(error: Floats) -> float:
    """What stands in for the errors of a band that has none: a little over the others', or 1."""
    total = count = 0.0
    for value in error:
        if value > 0:
            total, count = total + value, count + 1
    return 1.5 * total / count if count else 1.0


@subroutine
def _weigh_band(
    y: Floats, error: Floats, weight: Floats, usual: float, plain: bool
) -> tuple[float, float]:
    """Fill the weights. Returns the logarithm of the amplitude, and its inverse variance."""
    n, stated = len(y), error[0] > 0
    if not stated:
        for i in range(n):
            error[i] = usual
    floor, total = (ERROR_FLOOR * middle(error)) ** 2, 0.0
    for i in range(n):
        weight[i] = 1 / (error[i] ** 2 + floor)
        total += weight[i]
    mean, second = dot(weight, y) / total, moments(weight, y)[2] / total
    variance = max((second - mean * mean) * n / (n - 1), 1e-18)
    noise = moments(weight, error)[2] / total if stated else 0.0
    signal = max(variance - noise, 0.1 * variance)
    # A variance is poorly known from few points, in heavy tails, and close to the noise.
    kurtosis = max(moments(weight, y)[4] / total / max(second, 1e-18) ** 2, 2.0)
    trust = 4 * (n - 1) / (kurtosis - 1) * (signal / variance) ** 2
    if not plain:
        for i in range(n):
            weight[i] = 1 / (1 / weight[i] + MODEL_FLOOR**2 * signal)
    return math.log(signal) / 2, trust if variance > 1e-18 else 0.0
