"""The shape of the power spectrum of a dense curve, such as a space telescope's.

It is taken over the fullest 28 days, in bins of ten minutes, less a straight line. A curve that
covers under ten days' worth of that window has only `coverage`.
"""

import math

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Row
from starsieve.compiled import kernel, subroutine, vector_subroutine
from starsieve.curves import LightCurves
from starsieve.features.feature import Feature, filled, record_of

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
N_FREQUENCIES = round(EDGES[-1] / STEP) - 1
CLIP = 6.0  # in scatters
ROW = record_of(FEATURES)


def compute(curves: LightCurves, scales: Floats) -> Floats:
    """`scales` holds each star's median and scatter."""
    return filled(ROW, len(curves), fill, curves.time, curves.value, curves.offsets, scales)


@kernel
def fill(time: Floats, value: Floats, offsets: Integers, scales: Floats, rows: Array) -> None:
    for star, row in enumerate(rows):
        median, scatter = scales[star, 0], scales[star, 1]
        if not scatter > 0:
            continue
        t, m = time[offsets[star] : offsets[star + 1]], value[offsets[star] : offsets[star + 1]]
        first, last, row.coverage = _fullest_window(t)
        if row.coverage >= LEAST_COVERAGE:
            x, y = _binned(t[first:last], m[first:last], median, scatter)
            _describe(_power(x, y), row)


@subroutine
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


@subroutine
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
    mean_x = mean_y = mixed = squares = 0.0
    for i in range(n):
        mean_x, mean_y = mean_x + x[i] / n, mean_y + y[i] / n
    for i in range(n):
        x[i] -= mean_x
        mixed += x[i] * y[i]
        squares += x[i] * x[i]
    for i in range(n):
        y[i] -= mean_y + mixed / squares * x[i]
    return x[:n], y[:n]


@vector_subroutine
def _power(x: Floats, y: Floats) -> Floats:
    """|Σ y exp(2πi f x)|² at f = STEP, 2 STEP ..., by turning each point's phasor."""
    work = np.zeros((4, len(x)), np.float32)
    turn_c, turn_s, c, s = work[0], work[1], work[2], work[3]
    for i in range(len(x)):
        angle = 2 * math.pi * STEP * x[i]
        turn_c[i], turn_s[i], c[i] = math.cos(angle), math.sin(angle), y[i]
    power = np.empty(N_FREQUENCIES)
    for k in range(len(power)):
        real = imaginary = np.float32(0)
        for i in range(len(x)):
            c[i], s[i] = c[i] * turn_c[i] - s[i] * turn_s[i], c[i] * turn_s[i] + s[i] * turn_c[i]
            real += c[i]
            imaginary += s[i]
        power[k] = real * real + imaginary * imaginary + 1e-12
    return power


@subroutine
def _describe(power: Floats, row: Row) -> None:
    n_bands = len(EDGES) - 1
    counts, sums, logarithms = np.zeros(n_bands), np.zeros(n_bands), np.zeros(n_bands)
    band, total, squares, first, second = 0, 0.0, 0.0, 0.0, 0.0
    for k in range(len(power)):
        frequency = (k + 1) * STEP
        band += frequency >= EDGES[band + 1]
        counts[band] += 1
        sums[band] += power[k]
        logarithms[band] += math.log(power[k])
        total, squares = total + power[k], squares + power[k] ** 2
        first += power[k] ** 2 * math.log(frequency)
        second += power[k] ** 2 * math.log(frequency) ** 2
    for band, count in enumerate(counts):
        row.power_share[band] = sums[band] / total
        row.power_flatness[band] = math.exp(logarithms[band] / count) * count / sums[band]
    row.power_centre = math.exp(first / squares)
    row.power_width = math.sqrt(max(second / squares - (first / squares) ** 2, 0.0))
    row.power_peaks = total * total / squares
