"""Kernels for the statistics that need no period.

They take each star's values already sorted, because NumPy's sort is faster than Numba's.
"""

import math

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import inlined, kernel, vector_kernel
from starsieve.features.feature import Feature, names_of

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
ROBUST, DISTRIBUTION = names_of(ROBUST_FEATURES), names_of(DISTRIBUTION_FEATURES)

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


@inlined
def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else 0.0


@kernel
def _quantile(ordered: Floats, share: float) -> float:
    position = share * (len(ordered) - 1)
    below = int(position)
    above = min(below + 1, len(ordered) - 1)
    return ordered[below] + (position - below) * (ordered[above] - ordered[below])


@kernel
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


@vector_kernel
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
        step = _ratio(pull, inside)
        location += step
        if abs(step) <= 1e-10 * reach:
            break
    return location


@kernel
def _huber_of_padded(row: Floats, widened: Floats) -> float:
    count = 0
    for i in range(len(row)):
        widened[i] = row[i]
        count += row[i] < np.inf
    return _huber(widened[:count]) if count else 0.0


@kernel
def _asymmetry(ordered: Floats, low: float, middle: float, high: float) -> float:
    bottom, top = _quantile(ordered, low), _quantile(ordered, high)
    return _ratio(top + bottom - 2 * _quantile(ordered, middle), top - bottom)


@kernel
def robust(values: Floats, counts: Integers, squares: Floats, out: Floats) -> None:
    widened = np.empty(values.shape[1])
    for row in range(len(counts)):
        ordered = values[row, : counts[row]]
        out[row, 0] = median = _quantile(ordered, 0.5)
        out[row, 1] = _mad(ordered, median)
        out[row, 2] = _asymmetry(ordered, 1 / 8, 1 / 2, 7 / 8)
        out[row, 3] = -_asymmetry(ordered, 1 / 16, 1 / 4, 7 / 16)
        out[row, 4] = _asymmetry(ordered, 9 / 16, 3 / 4, 15 / 16)
        jumps = _huber_of_padded(squares[row, 0], widened)
        out[row, 5] = _ratio(jumps, 2 * _huber_of_padded(squares[row, 1], widened))


@kernel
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


@vector_kernel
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
    skewness = _ratio(third / total, variance * math.sqrt(variance))
    return mean, variance, skewness, _ratio(fourth / total, variance * variance) - 3


@vector_kernel
def _against_errors(
    m: Floats, error: Floats, low: float, high: float, weight: Floats, out: Floats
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
    out[0] = math.sqrt(variance)
    out[1] = skewness
    out[2] = _ratio(absolute, math.sqrt(n * variance * total))
    out[3] = math.sqrt(variance * total / (n - 1)) if has_errors else np.nan
    out[4] = math.sqrt(max(variance - (n - 1) / total, 0.0)) if has_errors else np.nan


@kernel
def distribution(
    values: Floats, value: Floats, error: Floats, offsets: Integers, stars: Integers, out: Floats
) -> None:
    ones, weight = np.ones(values.shape[1]), np.empty(values.shape[1])
    for row, star in enumerate(stars):
        points = slice(offsets[star], offsets[star + 1])
        ordered = values[row, : offsets[star + 1] - offsets[star]]
        median = _quantile(ordered, 0.5)
        scatter = (_quantile(ordered, 0.9) - _quantile(ordered, 0.1)) * DECILES_TO_SIGMA
        if scatter == 0:
            scatter = (ordered[-1] - ordered[0]) / CLIP
        out[row, 0] = scatter
        out[row, 1] = _quantile(ordered, 0.95) - _quantile(ordered, 0.05)
        for i, percent in enumerate(PERCENTS):
            out[row, 2 + i] = _ratio(_quantile(ordered, percent / 100) - median, scatter)
        rest = out[row, 2 + len(PERCENTS) :]
        low, high = median - CLIP * scatter, median + CLIP * scatter
        mean, variance, rest[3], rest[4] = _moments(ordered, ones, low, high)
        between, rest[1] = _best_split(ordered, low, high, mean)
        rest[0] = _ratio(between, variance)
        rest[2] = math.sqrt(variance)
        _against_errors(value[points], error[points], low, high, weight, rest[5:])
