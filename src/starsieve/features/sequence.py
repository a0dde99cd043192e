"""Kernels for the statistics of magnitudes in time order."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from starsieve.arrays import Array, Floats, Integers, Row
from starsieve.compiled import kernel, subroutine, vector_subroutine
from starsieve.features.feature import Feature

# Bin b holds separations within a factor sqrt(2) of 2**(b + SHORTEST) days. Nightly visits then
# fall in the middle of a bin, and no round separation falls on an edge.
SHORTEST, N_BINS = -6, 17
LABELS = ("22m", "45m", "90m", "3h", "6h", "12h", *(f"{2**power}d" for power in range(11)))
RISE_BINS = (2, 4, 6, 7, 8, 10, 12)
FEATURES = (
    Feature("cusum", "", "the range of the running sum of z, over n"),
    Feature("trend", "", "the absolute correlation of z with time"),
    Feature("serial_correlation", "", "1 − mean(d²) / 2, over successive points"),
    Feature("faint_persistence", "", "Σ ab / Σ a² over successive z, where a > 0 is the fainter"),
    Feature("bright_persistence", "", "the same where a < 0 is the brighter"),
    Feature("step_kurtosis", "", "mean(d⁴) / mean(d²)² − 3, over successive points"),
    Feature("variogram_<lag>", "", "the weighted mean of abs(d)", LABELS),
    Feature(
        "step_skew_<lag>",
        "",
        "Σ w d abs(d) / (Σ w d² + 2): is the rise faster than the fall?",
        [LABELS[b] for b in RISE_BINS],
    ),
)

CLIP = 3.0  # in scatters
CLOSE_LAGS = 4  # pairs up to this many points apart are all used; beyond, the lags double
NEIGHBOUR = 0.04  # weight of a pair in the next bin; it fills empty bins and steadies thin ones
LANES = 8  # successive pairs add to different cells, so that none waits for the one before
COUNT, SIZE, SIGNED_SQUARE, SQUARE = range(4)  # what a bin sums of its steps


@vector_subroutine
def _order_statistics(t: Floats, z: Floats, row: Row) -> None:
    """`z` is the clipped magnitude about its mean, in units of its own deviation."""
    n = len(z)
    running = lowest = highest = 0.0
    for i in range(n):
        running += z[i]
        lowest, highest = min(lowest, running), max(highest, running)
    row.cusum = (highest - lowest) / n

    first = second = mixed = 0.0
    for i in range(n):
        elapsed = t[i] - t[0]
        first += elapsed
        second += elapsed * elapsed
        mixed += elapsed * z[i]
    spread = second - first * first / n
    row.trend = abs(mixed) / math.sqrt(n * spread) if spread > 0 else 0.0

    pairs = squares = fourths = faint = both_faint = bright = both_bright = 0.0
    for i in range(n - 1):
        counted = 1.0 if t[i + 1] > t[i] else 0.0
        square = counted * (z[i + 1] - z[i]) ** 2
        pairs += counted
        squares += square
        fourths += square * square
        low, high = min(z[i], z[i + 1]), max(z[i], z[i + 1])
        faint += counted * max(high, 0.0) ** 2
        both_faint += counted * max(high, 0.0) * low
        bright += counted * min(low, 0.0) ** 2
        both_bright += counted * min(low, 0.0) * high
    row.serial_correlation = 1 - squares / (2 * pairs) if pairs else 0.0
    row.faint_persistence = both_faint / faint if faint else 0.0
    row.bright_persistence = both_bright / bright if bright else 0.0
    row.step_kurtosis = fourths * pairs / squares**2 - 3 if squares else 0.0


def _add_step_code(_: Any, cells: Any, place: Any, step: Any) -> Any:
    """Add 1, |step|, step |step| and step² to four cells as one vector. Numba would add each."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        four = ir.VectorType(ir.DoubleType(), 4)
        picks, masks = (ir.VectorType(ir.IntType(bits), 4) for bits in (32, 64))
        one_step = builder.insert_element(four(None), arguments[2], ir.IntType(32)(0))
        steps = builder.shuffle_vector(one_step, four(None), picks([0, 0, 0, 0]))
        unsigned = builder.and_(builder.bitcast(steps, masks), masks([2**63 - 1] * 3 + [-1]))
        ones = four([1.0] * 4)
        left = builder.shuffle_vector(steps, ones, picks([4, 5, 2, 3]))
        right = builder.shuffle_vector(builder.bitcast(unsigned, four), ones, picks([4, 1, 2, 3]))
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        cell = builder.bitcast(builder.gep(start, [arguments[1]]), four.as_pointer())
        total = builder.fadd(builder.load(cell, align=8), builder.fmul(left, right))
        builder.store(total, cell, align=8)

    return types.void(cells, place, step), generate


_add_step: Any = intrinsic(_add_step_code)


@vector_subroutine
def _bin_pairs(t: Floats, z: Floats, work: Floats, cells: Floats, sums: Floats) -> None:
    """Sum 1, |step|, step |step| and step² by bin. Spare cells take pairs at the same time."""
    places, steps = work[0].view(np.int64), work[1]
    cells[:] = 0.0
    lag = 1
    while lag < len(z):
        later_t, later_z, n_pairs = t[lag:], z[lag:], len(z) - lag
        for i in range(n_pairs):
            # A float's exponent is its base-2 logarithm, at no cost.
            bits: Any = np.float64((later_t[i] - t[i]) * math.sqrt(2.0)).view(np.int64)
            b = min(max((bits >> 52) - 1023 - SHORTEST, 0), N_BINS - 1) if bits else N_BINS
            places[i] = 4 * (b * LANES + (i & LANES - 1))
            steps[i] = later_z[i] - z[i]
        for i in range(n_pairs):
            _add_step(cells, places[i], steps[i])
        lag = lag + 1 if lag < CLOSE_LAGS else 2 * lag
    for b in range(N_BINS):
        for column in range(4):
            total = 0.0
            for lane in range(LANES):
                total += cells[b, lane, column]
            sums[b, column] = total


@subroutine
def _share_with_neighbours(sums: Floats, shared: Floats) -> None:
    """Give each bin the sums of all bins, weighted by NEIGHBOUR to the power of their distance."""
    for column in range(sums.shape[1]):
        carried = 0.0
        for b in range(N_BINS):
            shared[b, column] = carried = sums[b, column] + NEIGHBOUR * carried
        carried = 0.0
        for b in range(N_BINS - 1, -1, -1):
            shared[b, column] += NEIGHBOUR * carried
            carried = sums[b, column] + NEIGHBOUR * carried


@vector_subroutine
def _standardise(m: Floats, median: float, scatter: float, z: Floats) -> None:
    first = second = 0.0
    for i in range(len(m)):
        z[i] = min(max(m[i] - median, -CLIP * scatter), CLIP * scatter)
        first += z[i]
        second += z[i] * z[i]
    mean = first / len(m)
    variance = second / len(m) - mean * mean
    scale = 1 / math.sqrt(variance) if variance > 0 else 0.0
    for i in range(len(m)):
        z[i] = (z[i] - mean) * scale


@kernel
def sequence(time: Floats, value: Floats, offsets: Integers, stars: Integers, rows: Array) -> None:
    """Fill the rows of `stars`, which hold their median and scatter already."""
    longest = 0
    for star in stars:
        longest = max(longest, offsets[star + 1] - offsets[star])
    standardised, work = np.empty(longest), np.empty((2, longest))
    cells = np.empty((N_BINS + 1, LANES, 4))
    sums, shared = np.empty((N_BINS, 4)), np.empty((N_BINS, 4))
    for star in stars:
        t, m = time[offsets[star] : offsets[star + 1]], value[offsets[star] : offsets[star + 1]]
        z, row = standardised[: len(m)], rows[star]
        _standardise(m, row.median, row.scatter, z)
        _order_statistics(t, z, row)
        _bin_pairs(t, z, work, cells, sums)
        _share_with_neighbours(sums, shared)
        for b in range(N_BINS):
            row.variogram[b] = shared[b, SIZE] / shared[b, COUNT] if shared[b, COUNT] else 0.0
        for i, b in enumerate(RISE_BINS):
            # The 2 in the denominator draws a bin with few pairs towards no skew.
            row.step_skew[i] = shared[b, SIGNED_SQUARE] / (shared[b, SQUARE] + 2.0)
