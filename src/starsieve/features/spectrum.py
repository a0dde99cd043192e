"""The shape of the power spectrum of a dense curve, such as a space telescope's.

It is taken over the fullest 28 days, in bins of ten minutes, less a straight line. A curve that
covers under ten days' worth of that window has only `coverage`.
"""

import math

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import kernel, vector_kernel
from starsieve.features.feature import Feature

EDGES = np.array([0, 0.15, 0.3, 0.6, 1.2, 2.4, 4.8, 9.6, 16, 24])  # cycles a day
_LOWEST = [f"{edge:g}" for edge in EDGES[:-1]]
FEATURES = (
    Feature("coverage", "d", "the cells of 0.1 d that hold a point, in the fullest 28 days"),
    Feature("power_share_<f>", "", "the power from f cycles a day to the next f, or 24", _LOWEST),
    Feature("power_flatness_<f>", "", "its geometric over its arithmetic mean there", _LOWEST),
    Feature("power_centre", "1/d", "the mean frequency, in the logarithm, weighted by power²"),
    Feature("power_width", "", "the deviation of that logarithm"),
    Feature("power_peaks", "", "(Σ power)² / Σ power²: roughly, how many frequencies matter"),
)

WINDOW, CELL, BIN = 28.0, 0.1, 1 / 144  # days
LEAST_COVERAGE = 10.0
STEP = 1 / (1.5 * WINDOW)
CLIP = 6.0  # in scatters


@kernel
def compute(time: Floats, value: Floats, offsets: Integers, scales: Floats) -> Floats:
    """`scales` holds each star's median and scatter, or NaN to leave the star out."""
    out = np.full((len(scales), 2 * len(EDGES) + 2), np.nan)
    for star in range(len(scales)):
        median, scatter = scales[star, 0], scales[star, 1]
        if not scatter > 0:
            continue
        t, m = time[offsets[star] : offsets[star + 1]], value[offsets[star] : offsets[star + 1]]
        first, last, out[star, 0] = _fullest_window(t)
        if out[star, 0] >= LEAST_COVERAGE:
            x, y = _binned(t[first:last], m[first:last], median, scatter)
            _describe(_power(x, y), out[star, 1:])
    return out


@kernel
def _fullest_window(t: Floats) -> tuple[int, int, float]:
    cells = np.zeros(len(t), np.int64)  # how many new cells the points so far have entered
    for i in range(1, len(t)):
        cells[i] = cells[i - 1] + (int((t[i] - t[0]) / CELL) > int((t[i - 1] - t[0]) / CELL))
    first = best_first = best_last = 0
    for last in range(len(t)):
        while t[last] - t[first] > WINDOW:
            first += 1
        if cells[last] - cells[first] >= cells[best_last] - cells[best_first]:
            best_first, best_last = first, last
    return best_first, best_last + 1, (cells[best_last] - cells[best_first] + 1) * CELL


@kernel
def _binned(t: Floats, m: Floats, median: float, scatter: float) -> tuple[Floats, Floats]:
    """Mean times and clipped magnitudes of the bins, less their straight line."""
    x, y = np.zeros(len(t)), np.zeros(len(t))
    n = first = 0
    for i in range(len(t)):
        x[n] += t[i] - t[0]
        y[n] += min(max((m[i] - median) / scatter, -CLIP), CLIP)
        if i + 1 == len(t) or t[i + 1] - t[first] > 0.95 * BIN:
            x[n], y[n] = x[n] / (i + 1 - first), y[n] / (i + 1 - first)
            n, first = n + 1, i + 1
    mean_x, mean_y, mixed, squares = x.sum() / n, y.sum() / n, 0.0, 0.0
    for i in range(n):
        x[i] -= mean_x
        mixed += x[i] * y[i]
        squares += x[i] * x[i]
    for i in range(n):
        y[i] -= mean_y + mixed / squares * x[i]
    return x[:n], y[:n]


@vector_kernel
def _power(x: Floats, y: Floats) -> Floats:
    """|Σ y exp(2πi f x)|² at f = STEP, 2 STEP ..., by turning each point's phasor."""
    work = np.zeros((4, len(x)), np.float32)
    turn_c, turn_s, c, s = work[0], work[1], work[2], work[3]
    for i in range(len(x)):
        angle = 2 * math.pi * STEP * x[i]
        turn_c[i], turn_s[i], c[i] = math.cos(angle), math.sin(angle), y[i]
    power = np.empty(round(EDGES[-1] / STEP) - 1)
    for k in range(len(power)):
        real = imaginary = np.float32(0)
        for i in range(len(x)):
            c[i], s[i] = c[i] * turn_c[i] - s[i] * turn_s[i], c[i] * turn_s[i] + s[i] * turn_c[i]
            real += c[i]
            imaginary += s[i]
        power[k] = real * real + imaginary * imaginary + 1e-12
    return power


@kernel
def _describe(power: Floats, out: Floats) -> None:
    n_bands, total = len(EDGES) - 1, power.sum()
    sums = np.zeros((n_bands, 3))
    band, squares, first, second = 0, 0.0, 0.0, 0.0
    for k in range(len(power)):
        frequency = (k + 1) * STEP
        band += frequency >= EDGES[band + 1]
        sums[band, 0] += 1
        sums[band, 1] += power[k]
        sums[band, 2] += math.log(power[k])
        squares += power[k] ** 2
        first += power[k] ** 2 * math.log(frequency)
        second += power[k] ** 2 * math.log(frequency) ** 2
    for band in range(n_bands):
        count, inside, logarithms = sums[band, 0], sums[band, 1], sums[band, 2]
        out[band], out[n_bands + band] = (
            inside / total,
            math.exp(logarithms / count) * count / inside,
        )
    out[-3] = math.exp(first / squares)
    out[-2] = math.sqrt(max(second / squares - (first / squares) ** 2, 0.0))
    out[-1] = total * total / squares
