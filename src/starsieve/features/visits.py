"""Is the scatter the star's own? Noise does not repeat within a visit, and a bad night is rare.

Throughout, z is the magnitude about the median, in units of `scatter` and clipped at 3.
"""

import math

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Row
from starsieve.compiled import kernel, subroutine, vector_subroutine
from starsieve.curves import LightCurves
from starsieve.features.feature import Feature, filled, record_of
from starsieve.numerics import ratio

FEATURES = (
    Feature("pooled_points", "", "the number of points"),
    Feature("pooled_span", "d", "from the first point to the last"),
    Feature("typical_error", "mag", "the harmonic mean of the errors"),
    Feature("mean_chi", "", "the mean of abs(m − median) / e, each at most 10"),
    Feature("close_share", "", "the share of successive points that are under an hour apart"),
    Feature("close_correlation", "", "Σ 2ab / (Σ (a² + b²) + 2) over the z of those pairs"),
    Feature("close_significance", "", "Σ ab / sqrt(Σ a²b²) over those pairs"),
    Feature("close_step_over_error", "", "their mean abs(step) / e, each at most 10"),
    Feature("faint_outliers", "", "the share of points over 3 robust deviations too faint"),
    Feature("bright_outliers", "", "the same, too bright"),
    Feature("faint_pairs", "", "successive points that are both 2 robust deviations too faint"),
    Feature("bright_pairs", "", "the same, too bright"),
    Feature("nights", "", "groups of points that lie within 0.4 d of their first"),
    Feature("faint_nights", "", "nights whose mean is over 2.5 robust deviations too faint"),
    Feature("bright_nights", "", "the same, too bright"),
    Feature("night_scatter", "", "the mean of abs(a night's mean z)"),
    Feature("night_excess", "", "the mean of abs(a night's mean z) sqrt(its points)"),
    Feature("worst_nights", "", "the two worst nights' share of Σ (a night's mean − median)²"),
    Feature("night_correlation", "", "the correlation of successive nights' mean z"),
    Feature("night_significance", "", "that, times the root of the number of nights"),
    Feature("season_share", "", "the share of the nights' variance that seasons' means explain"),
    Feature("season_correlation", "", "`night_correlation` once the seasons' means are removed"),
)
WINDOW_FEATURES = (
    Feature("daily_window", "", "abs(mean of exp(2πi t)): near 1 from one site, near 0 from space"),
)

CLOSE, NIGHT, SEASON_GAP, SEASON = 1 / 24, 0.4, 45.0, 300.0  # days
CLIP, MOST_CHI = 3.0, 10.0
MAD_TO_SIGMA = 1.4826
ROW = record_of(FEATURES)


def compute(curves: LightCurves, scales: Floats) -> Floats:
    """`scales` holds each star's median, MAD and scatter."""
    return filled(
        ROW, len(curves), fill, curves.time, curves.value, curves.error, curves.offsets, scales
    )


def compute_window(curves: LightCurves) -> Floats:
    """Every star must have points."""
    every = curves.all_bands
    angle = (2 * np.pi * (every.time - np.floor(every.time))).astype(np.float32)
    sums = np.add.reduceat([np.cos(angle), np.sin(angle)], every.offsets[:-1], 1, float)
    return (np.hypot(*sums) / every.n_points)[:, None]


@kernel
def fill(
    time: Floats, value: Floats, error: Floats, offsets: Integers, scales: Floats, rows: Array
) -> None:
    for star, row in enumerate(rows):
        median, mad, scatter = scales[star, 0], scales[star, 1], scales[star, 2]
        if not scatter > 0:
            continue
        own = slice(offsets[star], offsets[star + 1])
        t, m, work = time[own], value[own], np.empty((4, own.stop - own.start))
        z, starts, means, left = work[0], work[1], work[2], work[3]
        deviation = max(MAD_TO_SIGMA * mad, scatter / 4)
        for i in range(len(m)):
            z[i] = min(max((m[i] - median) / scatter, -CLIP), CLIP)
        _points(t, m, error[own], z, median, deviation, row)
        n_nights = _nights(t, m, z, median, deviation, starts, means, row)
        _seasons(starts[:n_nights], means[:n_nights], left, row)


@vector_subroutine
def _points(
    t: Floats, m: Floats, e: Floats, z: Floats, median: float, deviation: float, row: Row
) -> None:
    n = len(m)
    inverse = chi = faint = bright = 0.0
    for i in range(n):
        weight = 1 / e[i]
        inverse += weight
        chi += min(abs(m[i] - median) * weight, MOST_CHI)
        faint += m[i] > median + 3 * deviation
        bright += m[i] < median - 3 * deviation
    pairs = products = squares = fourths = steps = both_faint = both_bright = 0.0
    for i in range(n - 1):
        close = 1.0 if t[i + 1] - t[i] < CLOSE else 0.0
        product = close * z[i] * z[i + 1]
        pairs += close
        products += product
        squares += close * (z[i] * z[i] + z[i + 1] * z[i + 1])
        fourths += product * product
        steps += close * min(2 * abs(m[i + 1] - m[i]) / (e[i] + e[i + 1]), MOST_CHI)
        both_faint += min(m[i], m[i + 1]) > median + 2 * deviation
        both_bright += max(m[i], m[i + 1]) < median - 2 * deviation
    row.pooled_points, row.pooled_span = n, t[-1] - t[0]
    if e[0] > 0:
        row.typical_error, row.mean_chi, row.close_step_over_error = (
            n / inverse,
            chi / n,
            steps / pairs,
        )
    row.close_share, row.close_correlation = pairs / (n - 1), 2 * products / (squares + 2)
    row.close_significance = ratio(products, math.sqrt(fourths))
    row.faint_outliers, row.bright_outliers, row.faint_pairs, row.bright_pairs = (
        faint / n,
        bright / n,
        both_faint,
        both_bright,
    )


@subroutine
def _nights(
    t: Floats,
    m: Floats,
    z: Floats,
    median: float,
    deviation: float,
    starts: Floats,
    means: Floats,
    row: Row,
) -> int:
    """Fill `starts` and `means` with each night's first time and mean z, and count the nights."""
    count = faint = bright = first = 0
    sizes = excess = squares = worst = next_worst = level = total = 0.0
    for i in range(len(t)):
        level += m[i] - median
        total += z[i]
        if i + 1 < len(t) and t[i + 1] - t[first] < NIGHT:
            continue
        share = 1 / (i + 1 - first)
        level *= share
        starts[count], means[count] = t[first], total * share
        faint += level > 2.5 * deviation
        bright += level < -2.5 * deviation
        sizes += abs(total) * share
        excess += abs(total) * math.sqrt(share)
        squares += level * level
        next_worst = max(next_worst, min(worst, level * level))
        worst = max(worst, level * level)
        count, first, level, total = count + 1, i + 1, 0.0, 0.0
    row.nights, row.faint_nights, row.bright_nights = count, faint, bright
    row.night_scatter, row.night_excess, row.worst_nights = (
        sizes / count,
        excess / count,
        ratio(worst + next_worst, squares),
    )
    return count


@subroutine
def _seasons(starts: Floats, means: Floats, left: Floats, row: Row) -> None:
    n, first, total = len(means), 0, 0.0
    for i in range(n):
        total += means[i]
        if i + 1 == n or starts[i + 1] > min(starts[i] + SEASON_GAP, starts[first] + SEASON):
            level = total / (i + 1 - first)
            for j in range(first, i + 1):
                left[j] = means[j] - level
            first, total = i + 1, 0.0
    row.night_correlation, variance = _serial(means)
    row.season_correlation, remaining = _serial(left[:n])
    row.night_significance, row.season_share = (
        row.night_correlation * math.sqrt(n),
        ratio(variance - remaining, variance),
    )


@vector_subroutine
def _serial(x: Floats) -> tuple[float, float]:
    """The correlation of successive values, and their sum of squares, both about their mean."""
    mean = products = squares = 0.0
    for i in range(len(x)):
        mean += x[i]
    mean /= len(x)
    for i in range(len(x)):
        squares += (x[i] - mean) ** 2
    for i in range(len(x) - 1):
        products += (x[i] - mean) * (x[i + 1] - mean)
    return ratio(products, squares - 1e-20), squares if squares > 1e-20 else 0.0
