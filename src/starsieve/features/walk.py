"""The damped random walk, which describes a quasar, fitted by a Kalman filter on a grid.

The variance is split between the walk and white noise in proportion to the squared errors. Its
total is fitted, so errors that are wrong by a factor do no harm.
"""

import math

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Row
from starsieve.compiled import kernel, subroutine
from starsieve.curves import LightCurves
from starsieve.features.feature import Feature, filled, record_of

FEATURES = (
    Feature("walk_timescale", "d", "the damping time: its geometric mean, weighted by likelihood"),
    Feature("walk_over_noise", "", "the walk's variance over the noise's, averaged likewise"),
    Feature("walk_gain", "", "the best walk's log likelihood less white noise's, for each point"),
    Feature("walk_smoothness", "", "the correlation of its successive innovations"),
    Feature("walk_skewness", "", "their third moment: above 0 where the sudden changes are dips"),
    Feature("walk_kurtosis", "", "their fourth moment"),
)

TIMESCALES = 0.03 * 4.0 ** np.arange(9)  # days
RATIOS = np.array([0.3, 2.0, 15.0, 120.0, 2000.0])
CLIP = 6.0  # in scatters
ROW = record_of(FEATURES)


def compute(curves: LightCurves, scales: Floats) -> Floats:
    """`scales` holds each star's median and scatter."""
    return filled(
        ROW, len(curves), fill, curves.time, curves.value, curves.error, curves.offsets, scales
    )


@kernel
def fill(
    time: Floats, value: Floats, error: Floats, offsets: Integers, scales: Floats, rows: Array
) -> None:
    for star in range(len(rows)):
        if scales[star, 1] > 0:
            own = slice(offsets[star], offsets[star + 1])
            t, m, e, n = time[own], value[own], error[own], own.stop - own.start
            z, noise, mean, typical = np.empty(n), np.empty(n), 0.0, 0.0
            for i in range(n):
                z[i] = min(max((m[i] - scales[star, 0]) / scales[star, 1], -CLIP), CLIP)
                noise[i] = e[i] ** 2 if e[0] > 0 else 1.0
                mean, typical = mean + z[i] / n, typical + noise[i] / n
            for i in range(n):
                z[i], noise[i] = z[i] - mean, 0.2 + 0.8 * noise[i] / typical
            _fit(t, z, noise, rows[star])


@subroutine
def _fit(t: Floats, z: Floats, noise: Floats, found: Row) -> None:
    n = len(t)
    kept, innovations = np.zeros((len(TIMESCALES), n)), np.empty(n)
    likelihood = np.empty((len(TIMESCALES), len(RATIOS)))
    best_row = best_column = 0
    for row, timescale in enumerate(TIMESCALES):
        for i in range(1, n):
            kept[row, i] = math.exp(-min((t[i] - t[i - 1]) / timescale, 30.0))
        for column, ratio in enumerate(RATIOS):
            likelihood[row, column] = _filter(z, noise, kept[row], ratio, innovations)
            if likelihood[row, column] > likelihood[best_row, best_column]:
                best_row, best_column = row, column
    best = likelihood[best_row, best_column]
    total = log_timescale = log_ratio = 0.0
    for row, timescale in enumerate(TIMESCALES):
        for column, ratio in enumerate(RATIOS):
            weight = math.exp(likelihood[row, column] - best)
            total += weight
            log_timescale += weight * math.log(timescale)
            log_ratio += weight * math.log(ratio)
    found.walk_timescale, found.walk_over_noise = (
        math.exp(log_timescale / total),
        math.exp(log_ratio / total),
    )
    found.walk_gain = (best - _filter(z, noise, kept[0], 0.0, innovations)) / n

    _filter(z, noise, kept[best_row], RATIOS[best_column], innovations)
    second = third = fourth = products = 0.0
    for i in range(n):
        second += innovations[i] ** 2 / n
        third += innovations[i] ** 3 / n
        fourth += innovations[i] ** 4 / n
        products += innovations[i] * innovations[i - 1] / n if i else 0.0
    found.walk_smoothness, found.walk_skewness, found.walk_kurtosis = (
        products / second,
        third / second**1.5,
        fourth / second**2,
    )


@subroutine
def _filter(z: Floats, noise: Floats, kept: Floats, ratio: float, innovations: Floats) -> float:
    """The log likelihood at the best overall scale. Fills the standardised `innovations`."""
    level = doubt = squares = log_volume = 0.0
    volume = 1.0
    for i in range(len(z)):
        level *= kept[i]
        doubt = ratio + kept[i] ** 2 * (doubt - ratio)
        variance, surprise = doubt + noise[i], z[i] - level
        innovations[i] = surprise / math.sqrt(variance)
        squares += innovations[i] ** 2
        level += doubt / variance * surprise
        doubt *= noise[i] / variance
        volume *= variance
        if i % 16 == 15:  # a logarithm for each point would double the cost
            log_volume, volume = log_volume + math.log(volume), 1.0
    return -(len(z) * math.log(squares / len(z)) + log_volume + math.log(volume)) / 2
