"""An approximate power spectrum by FFT, which only has to propose candidates.

The frequencies are cut into stretches. Each is shifted down to zero, spread on a short grid and
transformed in single precision, with eight neighbouring frequencies side by side in SIMD lanes.
Short transforms stay in the cache, and a long span needs more of them, not more memory.
"""

import math
from typing import Any

import numpy as np

from starsieve.arrays import Floats, Index, Integers
from starsieve.compiled import hot_step, kernel, step, subroutine
from starsieve.numerics import fill_phasors, keep_highest, unit_circle
from starsieve.period.candidates.lanes import WIDTH, load, repeat, store

OVERSAMPLING = 3  # a peak loses at most 9% of its height between two samples
SMALLEST_GRID, LARGEST_GRID = 256, 16384  # powers of four
CELLS = 6  # that each point is spread over
SHARPNESS = 0.55  # of the spreading Gaussian, exp(-SHARPNESS * cells²)
RUN = 64
AT_ONCE = 3 << 17  # frequencies in memory while peaks are sought


@kernel
def power_spectrum(time: Floats, signal: Floats, lowest: float, step: float, count: int) -> Floats:
    """About 2 |Σ signal exp(2πi f t)|² at f = lowest + j step, for times from zero upwards.

    For weights that sum to one times magnitudes of unit variance, that is the classical
    periodogram on the scale of the Lomb-Scargle power.
    """
    n, size = len(time), SMALLEST_GRID
    while size < min(n, count // WIDTH, LARGEST_GRID):
        size *= 4
    kept = 3 * size // 4  # the edges of a transform are spoilt by aliasing
    cells, shares = _place(time, WIDTH * step, size)
    phasors = _phasors(time, signal, lowest + kept // 2 * WIDTH * step, step)
    turn_c, turn_s = np.empty(n), np.empty(n)
    fill_phasors(time, -kept * WIDTH * step, turn_c, turn_s)
    twiddles, rows, correction = _plan(size, kept)

    stretches = (count - 1) // (kept * WIDTH) + 1
    power = np.empty(stretches * kept * WIDTH, np.float32)
    grid = np.empty(2 * WIDTH * (size + CELLS), np.float32)
    for stretch in range(stretches):
        _spread(cells, shares, phasors, turn_c, turn_s, grid)
        _transform(grid, twiddles)
        for j in range(kept):
            real, imaginary = load(grid, 2 * rows[j]), load(grid, 2 * rows[j] + 1)
            squared = real * real + imaginary * imaginary
            store(power, stretch * kept + j, squared * repeat(correction[j]))
    return power[:count]


@subroutine
def highest_peaks(
    time: Floats, signal: Floats, lowest: float, highest: float, step: float, count: Index
) -> Floats:
    """Frequencies of the highest local maxima of the spectrum, in no order."""
    heights, places = np.zeros(count), np.zeros(count)
    total = int((highest - lowest) / step) + 1
    for first in range(0, total, AT_ONCE):
        power = power_spectrum(
            time, signal, lowest + first * step, step, min(AT_ONCE, total - first)
        )
        collect_peaks(power, first, heights, places)
    found = 0
    for i in range(count):
        if heights[i] > 0:
            places[found] = min(max(lowest + places[i] * step, lowest), highest)
            found += 1
    return places[:found]


@subroutine
def collect_peaks(power: Floats, first: Index, heights: Floats, places: Floats) -> None:
    """Offer the local maxima to a heap, with their positions counted from `first`."""
    last = len(power) - 1
    for start in range(0, len(power), RUN):
        end, floor, above = min(start + RUN, len(power)), np.float32(heights[0]), False
        for j in range(np.uint64(start), np.uint64(end)):  # in SIMD, and most runs end here
            above |= power[j] > floor
        for j in range(start, end if above else start):
            height = power[j]
            if height <= floor:
                continue
            left, right = power[max(j - 1, 0)], power[min(j + 1, last)]
            if height >= left and height >= right:
                bend = 2 * height - left - right
                shift = (right - left) / (2 * bend) if bend > 0 else 0.0
                keep_highest(heights, places, np.float64(height), first + j + shift)
                floor = np.float32(heights[0])


@subroutine
def _place(time: Floats, step: float, size: int) -> tuple[Integers, Floats]:
    """The first cell that each point reaches, and its share of that and the following cells."""
    cells, shares = np.empty(len(time), np.int64), np.empty((len(time), CELLS), np.float32)
    for i in range(len(time)):
        position = time[i] * step * size
        cells[i] = int(position) & (size - 1)  # a shift of all points leaves the power alone
        distance = int(position) - position - (CELLS // 2 - 1)
        share = math.exp(-SHARPNESS * distance * distance)
        ratio = math.exp(-SHARPNESS * (2 * distance + 1))
        for j in range(CELLS):
            shares[i, j] = share
            share, ratio = share * ratio, ratio * math.exp(-2 * SHARPNESS)
    return cells, shares


@subroutine
def _phasors(time: Floats, signal: Floats, centre: float, step: float) -> Floats:
    """Each point's signal shifted down by `centre`, and by one more step in each lane."""
    phasors, work = np.empty((len(time), 2, WIDTH), np.float32), np.empty((4, len(time)))
    fill_phasors(time, -centre, work[0], work[1])
    fill_phasors(time, -step, work[2], work[3])
    for i in range(len(time)):
        c, s = signal[i] * work[0, i], signal[i] * work[1, i]
        for lane in range(WIDTH):
            phasors[i, 0, lane], phasors[i, 1, lane] = c, s
            c, s = c * work[2, i] - s * work[3, i], c * work[3, i] + s * work[2, i]
    return phasors


@subroutine
def _plan(size: int, kept: int) -> tuple[Floats, Integers, Floats]:
    """Roots of unity; and for each kept frequency its row, and what undoes the spreading."""
    twiddles, reverse = np.empty((size, 2), np.float32), np.zeros(size, np.int64)
    for j in range(size):
        twiddles[j, 0], twiddles[j, 1] = unit_circle(-j / size)
        reverse[j] = (reverse[j >> 2] >> 2) + (j & 3) * (size >> 2)
    rows, correction = np.empty(kept, np.int64), np.empty(kept, np.float32)
    for j in range(kept):
        rows[j] = reverse[(j - kept // 2) & (size - 1)]
        angle = math.pi * (j - kept // 2) / size
        correction[j] = 2 * SHARPNESS / math.pi * math.exp(2 * angle * angle / SHARPNESS)
    return twiddles, rows, correction


@step
def _spread(
    cells: Integers, shares: Floats, phasors: Floats, turn_c: Floats, turn_s: Floats, grid: Floats
) -> None:
    """Fill the grid, whose rows are real and imaginary in turn, and move on to the next stretch."""
    rows = len(grid) // WIDTH
    for row in range(rows):
        store(grid, row, repeat(0.0))
    for i in range(len(cells)):
        cell = cells[i]
        real, imaginary = load(phasors, 2 * i), load(phasors, 2 * i + 1)
        for j in range(CELLS):
            row, share = 2 * (cell + j), repeat(shares[i, j])
            store(grid, row, load(grid, row) + share * real)
            store(grid, row + 1, load(grid, row + 1) + share * imaginary)
        c, s = repeat(turn_c[i]), repeat(turn_s[i])
        store(phasors, 2 * i, real * c - imaginary * s)
        store(phasors, 2 * i + 1, real * s + imaginary * c)
    for row in range(2 * CELLS):  # the grid is a ring
        store(grid, row, load(grid, row) + load(grid, rows - 2 * CELLS + row))


@step
def _transform(grid: Floats, twiddles: Floats) -> None:
    """A radix-4 FFT in place, which leaves the frequencies with their digits reversed."""
    size = len(twiddles)
    quarter = size // 4
    while quarter >= 1:
        stride = size // (4 * quarter)
        for start in range(0, size, 4 * quarter):
            for j in range(quarter):
                a = 2 * (start + j)
                b, c, d = a + 2 * quarter, a + 4 * quarter, a + 6 * quarter
                a_re, a_im = load(grid, a), load(grid, a + 1)
                b_re, b_im = load(grid, b), load(grid, b + 1)
                c_re, c_im = load(grid, c), load(grid, c + 1)
                d_re, d_im = load(grid, d), load(grid, d + 1)
                even_re, even_im = a_re + c_re, a_im + c_im
                odd_re, odd_im = b_re + d_re, b_im + d_im
                real, imaginary = a_re - c_re, a_im - c_im
                across_re, across_im = b_im - d_im, d_re - b_re
                store(grid, a, even_re + odd_re)
                store(grid, a + 1, even_im + odd_im)
                if quarter == 1:  # the last pass turns by nothing
                    store(grid, b, real + across_re)
                    store(grid, b + 1, imaginary + across_im)
                    store(grid, c, even_re - odd_re)
                    store(grid, c + 1, even_im - odd_im)
                    store(grid, d, real - across_re)
                    store(grid, d + 1, imaginary - across_im)
                    continue
                turn = j * stride
                _store_turned(grid, b, real + across_re, imaginary + across_im, twiddles, turn)
                _store_turned(grid, c, even_re - odd_re, even_im - odd_im, twiddles, 2 * turn)
                _store_turned(grid, d, real - across_re, imaginary - across_im, twiddles, 3 * turn)
        quarter //= 4


@hot_step
def _store_turned(
    grid: Floats, row: int, real: Any, imaginary: Any, twiddles: Floats, turn: int
) -> None:
    at = np.uint64(turn)
    c, s = repeat(twiddles[at, 0]), repeat(twiddles[at, 1])
    store(grid, row, real * c - imaginary * s)
    store(grid, row + 1, real * s + imaginary * c)
