"""Is the scatter the star's own? Noise does not repeat within a visit, and a bad night is rare.

Throughout, z is the magnitude about the median, in units of `scatter` and clipped at 3.
"""

import math

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import inlined, kernel, vector_kernel
from starsieve.features.feature import Feature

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

CLOSE, NIGHT, SEASON_GAP, SEASON = 1 / 24, 0.4, 45.0, 300.0  # days
CLIP, MOST_CHI = 3.0, 10.0
MAD_TO_SIGMA = 1.4826


@kernel
def compute(
    time: Floats, value: Floats, error: Floats, offsets: Integers, scales: Floats
) -> Floats:
    """`scales` holds each star's median, MAD and scatter, or NaN to leave the star out."""
    out = np.full((len(scales), 22), np.nan)
    work = np.empty((4, len(time) and np.diff(offsets).max()))
    for star in range(len(scales)):
        median, mad, scatter = scales[star, 0], scales[star, 1], scales[star, 2]
        if not scatter > 0:
            continue
        own = slice(offsets[star], offsets[star + 1])
        t, m, z = time[own], value[own], work[0, : own.stop - own.start]
        deviation = max(MAD_TO_SIGMA * mad, scatter / 4)
        for i in range(len(m)):
            z[i] = min(max((m[i] - median) / scatter, -CLIP), CLIP)
        _points(t, m, error[own], z, median, deviation, out[star])
        n_nights = _nights(t, m, z, median, deviation, work[1], work[2], out[star, 12:])
        _seasons(work[1, :n_nights], work[2, :n_nights], work[3], out[star, 18:])
    return out


@inlined
def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else 0.0


@vector_kernel
def _points(
    t: Floats, m: Floats, e: Floats, z: Floats, median: float, deviation: float, out: Floats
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
    out[0], out[1] = n, t[-1] - t[0]
    if e[0] > 0:
        out[2], out[3], out[7] = n / inverse, chi / n, steps / pairs
    out[4], out[5] = pairs / (n - 1), 2 * products / (squares + 2)
    out[6] = _ratio(products, math.sqrt(fourths))
    out[8], out[9], out[10], out[11] = faint / n, bright / n, both_faint, both_bright


@kernel
def _nights(
    t: Floats,
    m: Floats,
    z: Floats,
    median: float,
    deviation: float,
    starts: Floats,
    means: Floats,
    out: Floats,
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
    out[0], out[1], out[2] = count, faint, bright
    out[3], out[4], out[5] = sizes / count, excess / count, _ratio(worst + next_worst, squares)
    return count


@kernel
def _seasons(starts: Floats, means: Floats, left: Floats, out: Floats) -> None:
    n, first, total = len(means), 0, 0.0
    for i in range(n):
        total += means[i]
        if i + 1 == n or starts[i + 1] > min(starts[i] + SEASON_GAP, starts[first] + SEASON):
            level = total / (i + 1 - first)
            for j in range(first, i + 1):
                left[j] = means[j] - level
            first, total = i + 1, 0.0
    out[0], variance = _serial(means)
    out[3], remaining = _serial(left[:n])
    out[1], out[2] = out[0] * math.sqrt(n), _ratio(variance - remaining, variance)


@vector_kernel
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
    return _ratio(products, squares - 1e-20), squares if squares > 1e-20 else 0.0
