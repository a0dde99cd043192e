"""Kernels for the statistics that need no period.

They take each star's values already sorted, because NumPy's sort is faster than Numba's.
"""

import math

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Row
from starsieve.compiled import kernel, subroutine, vector_subroutine
from starsieve.features.feature import Feature
from starsieve.numerics import ratio

ROBUST_FEATURES = (
    Feature("median", "mag", "Q(1/2)"),
    Feature("mad", "mag", "the median of abs(m − median), unscaled"),
    Feature("octile_skewness", "", "(Q(7/8) + Q(1/8) − 2 Q(1/2)) / (Q(7/8) − Q(1/8))"),
    Feature("left_octile_weight", "", "−(Q(7/16) + Q(1/16) − 2 Q(1/4)) / (Q(7/16) − Q(1/16))"),
    Feature("right_octile_weight", "", "(Q(15/16) + Q(9/16) − 2 Q(3/4)) / (Q(15/16) − Q(9/16))"),
    Feature("modified_abbe", "", "H((m[i+1] − m[i])²) / (2 H((m − H(m))²))"),
)
PERCENTS = (1, 3, 5, 10, 20, 30, 40, 60, 70, 80, 90, 95, 97, 99)
DISTRIBUTION_FEATURES = (
    Feature("scatter", "mag", "(Q(0.9) − Q(0.1)) / 2.5631; if that is 0, a sixth of the range"),
    Feature("range_90", "mag", "Q(0.95) − Q(0.05)"),
    Feature("quantile_<p>", "", "(Q(p/100) − median) / `scatter`", [f"{p:02}" for p in PERCENTS]),
    Feature("bimodality", "", "the share of the variance of c that Otsu's best split explains"),
    Feature("bright_fraction", "", "the share of points on the bright side of that split"),
    Feature("standard_deviation", "mag", "of c, without a small-sample correction"),
    Feature("skewness", "", "of c, likewise"),
    Feature("kurtosis", "", "of c, likewise, less 3"),
    Feature("weighted_scatter", "mag", "the deviation of c, weighted by 1/e²"),
    Feature("weighted_skewness", "", "the skewness of c, weighted by 1/e²"),
    Feature("stetson_k", "", "the mean of abs(r/e), over the root mean square of r/e"),
    Feature("scatter_over_error", "", "sqrt(Σ (r/e)² / (n − 1))"),
    Feature("excess_scatter", "mag", "sqrt(`weighted_scatter`² − (n − 1) / Σ 1/e²), or 0"),
)

HUBER_K = 1.5
MAD_TO_SIGMA = 1.4826
DECILES_TO_SIGMA = 1 / 2.5631
CLIP = 6.0  # in scatters: how far one point can pull a moment


@kernel
def pad_values(value: Floats, offsets: Integers, stars: Integers, rows: Floats) -> None:
    """Copy each star's magnitudes into a row, with infinity after them."""
    for row, star in enumerate(stars):
        magnitudes = value[offsets[star] : offsets[star + 1]]
        padded = rows[row]
        for i in range(len(magnitudes)):
            padded[i] = magnitudes[i]
        padded[len(magnitudes) :] = np.inf


@kernel
def pad_squares(
    time: Floats, value: Floats, offsets: Integers, stars: Integers, values: Floats, rows: Floats
) -> None:
    """Two such rows a star: squared steps between different times, and from its Huber centre."""
    for row, star in enumerate(stars):
        t, m = time[offsets[star] : offsets[star + 1]], value[offsets[star] : offsets[star + 1]]
        steps, distances = rows[row, 0], rows[row, 1]
        for i in range(len(m) - 1):
            square = (m[i + 1] - m[i]) ** 2
            steps[i] = square if t[i + 1] > t[i] else np.inf
        centre = _huber(values[row, : len(m)])
        for i in range(len(m)):
            distances[i] = (m[i] - centre) ** 2
        steps[len(m) - 1 :] = np.inf
        distances[len(m) :] = np.inf


@subroutine
def _quantile(ordered: Floats, share: float) -> float:
    position = share * (len(ordered) - 1)
    below = int(position)
    above = min(below + 1, len(ordered) - 1)
    return ordered[below] + (position - below) * (ordered[above] - ordered[below])


@subroutine
def _mad(ordered: Floats, median: float) -> float:
    """The values nearest the median are a run of the sorted ones, which bisection finds."""
    total = 0.0
    for nearest in ((len(ordered) + 1) // 2, len(ordered) // 2 + 1):
        low, high = 0, len(ordered) - nearest
        while low < high:
            start = (low + high) // 2
            if median - ordered[start] > ordered[start + nearest] - median:
                low = start + 1
            else:
                high = start
        total += max(median - ordered[low], ordered[low + nearest - 1] - median)
    return total / 2


@vector_subroutine
def _huber(ordered: Floats) -> float:
    """Huber's location, by Newton's method on its piecewise linear equation."""
    location = _quantile(ordered, 0.5)
    reach = HUBER_K * MAD_TO_SIGMA * _mad(ordered, location)
    for _ in range(50):
        pull, inside = 0.0, 0
        for i in range(len(ordered)):
            residual = ordered[i] - location
            pull += min(max(residual, -reach), reach)
            inside += abs(residual) < reach
        step = ratio(pull, inside)
        location += step
        if abs(step) <= 1e-10 * reach:
            break
    return location


@subroutine
def _huber_of_padded(row: Floats, widened: Floats) -> float:
    count = 0
    for i in range(len(row)):
        widened[i] = row[i]
        count += row[i] < np.inf
    return _huber(widened[:count]) if count else 0.0


@subroutine
def _asymmetry(ordered: Floats, low: float, middle: float, high: float) -> float:
    bottom, top = _quantile(ordered, low), _quantile(ordered, high)
    return ratio(top + bottom - 2 * _quantile(ordered, middle), top - bottom)


@kernel
def robust(values: Floats, counts: Integers, squares: Floats, stars: Integers, rows: Array) -> None:
    widened = np.empty(values.shape[1])
    for at, star in enumerate(stars):
        ordered, row = values[at, : counts[at]], rows[star]
        row.median = _quantile(ordered, 0.5)
        row.mad = _mad(ordered, row.median)
        row.octile_skewness = _asymmetry(ordered, 1 / 8, 1 / 2, 7 / 8)
        row.left_octile_weight = -_asymmetry(ordered, 1 / 16, 1 / 4, 7 / 16)
        row.right_octile_weight = _asymmetry(ordered, 9 / 16, 3 / 4, 15 / 16)
        jumps = _huber_of_padded(squares[at, 0], widened)
        row.modified_abbe = ratio(jumps, 2 * _huber_of_padded(squares[at, 1], widened))


@subroutine
def _best_split(ordered: Floats, low: float, high: float, mean: float) -> tuple[float, float]:
    """Otsu's split of the clipped values: the variance it explains, and the share below it."""
    n = len(ordered)
    best, best_size, to_beat, running = 0.0, 1, 0.0, 0.0
    for size in range(1, n):
        running += min(max(ordered[size - 1], low), high) - mean
        between = running * running / (size * (n - size))
        if between > to_beat:
            best, best_size = between, size
            to_beat = between * (1 + 1e-9)  # rounding must not choose between equal splits
    return best, best_size / n


@vector_subroutine
def _moments(m: Floats, weight: Floats, low: float, high: float) -> tuple[float, ...]:
    """Weighted mean, variance, skewness and excess kurtosis of the clipped magnitudes."""
    total = first = second = third = fourth = 0.0
    for i in range(len(m)):
        total += weight[i]
        first += weight[i] * min(max(m[i], low), high)
    mean = first / total
    for i in range(len(m)):
        residual = min(max(m[i], low), high) - mean
        square = weight[i] * residual * residual
        second += square
        third += square * residual
        fourth += square * residual * residual
    variance = second / total
    skewness = ratio(third / total, variance * math.sqrt(variance))
    return mean, variance, skewness, ratio(fourth / total, variance * variance) - 3


@vector_subroutine
def _against_errors(
    m: Floats, error: Floats, low: float, high: float, weight: Floats, row: Row
) -> None:
    """The five statistics that use the errors. Without errors, all points weigh the same."""
    n, has_errors = len(m), error[0] > 0
    total = absolute = 0.0
    for i in range(n):
        weight[i] = 1 / (error[i] * error[i]) if has_errors else 1.0
        total += weight[i]
    mean, variance, skewness, _ = _moments(m, weight, low, high)
    for i in range(n):
        root_weight = weight[i] * error[i] if has_errors else 1.0
        absolute += abs(min(max(m[i], low), high) - mean) * root_weight
    row.weighted_scatter = math.sqrt(variance)
    row.weighted_skewness = skewness
    row.stetson_k = ratio(absolute, math.sqrt(n * variance * total))
    row.scatter_over_error = math.sqrt(variance * total / (n - 1)) if has_errors else np.nan
    row.excess_scatter = math.sqrt(max(variance - (n - 1) / total, 0.0)) if has_errors else np.nan


@kernel
def distribution(
    values: Floats, value: Floats, error: Floats, offsets: Integers, stars: Integers, rows: Array
) -> None:
    ones, weight = np.ones(values.shape[1]), np.empty(values.shape[1])
    for at, star in enumerate(stars):
        points = slice(offsets[star], offsets[star + 1])
        ordered, row = values[at, : offsets[star + 1] - offsets[star]], rows[star]
        median = _quantile(ordered, 0.5)
        scatter = (_quantile(ordered, 0.9) - _quantile(ordered, 0.1)) * DECILES_TO_SIGMA
        if scatter == 0:
            scatter = (ordered[-1] - ordered[0]) / CLIP
        row.scatter = scatter
        row.range_90 = _quantile(ordered, 0.95) - _quantile(ordered, 0.05)
        for i, percent in enumerate(PERCENTS):
            row.quantile[i] = ratio(_quantile(ordered, percent / 100) - median, scatter)
        low, high = median - CLIP * scatter, median + CLIP * scatter
        mean, variance, row.skewness, row.kurtosis = _moments(ordered, ones, low, high)
        between, row.bright_fraction = _best_split(ordered, low, high, mean)
        row.bimodality = ratio(between, variance)
        row.standard_deviation = math.sqrt(variance)
        _against_errors(value[points], error[points], low, high, weight, row)
