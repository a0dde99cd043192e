"""An approximate power spectrum by FFT, which only has to propose candidates.

The frequencies are cut into bands. Each band is shifted down to zero, spread on a short grid and
transformed in single precision. Short transforms stay in the cache and run side by side in SIMD
lanes, and a long span needs more bands, not more memory.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import kernel, vector_kernel

OVERSAMPLING = 3  # a peak loses at most 9% of its height between two samples
SMALLEST_GRID = 2048
CELLS_AT_ONCE = 1 << 16
KEPT_SHARE = 0.75  # of a transform; its edges are spoilt by aliasing
REACH = 3  # grid cells on each side of a point
SHARPNESS = 0.55  # of the spreading Gaussian, exp(-SHARPNESS * cells²)


def frequency_step(time: Floats) -> float:
    return 1 / (OVERSAMPLING * float(time[-1] - time[0]))


def stretches(
    time: Floats, signal: Floats, lowest: float, highest: float
) -> Iterator[tuple[int, Floats]]:
    """Yield (k, power), where power[j] ≈ 2 |Σ signal exp(2πi f t)|² at f = lowest + (k + j) step.

    For weights that sum to one times magnitudes of unit variance, that is the classical
    periodogram on the scale of the Lomb-Scargle power.
    """
    step = frequency_step(time)
    count = int((highest - lowest) / step) + 1
    grid_size = max(SMALLEST_GRID, 1 << len(time).bit_length())
    band = int(grid_size * KEPT_SHARE)
    elapsed = time - time[0]
    cells, shares = _place(elapsed * (step * grid_size))
    phasors = signal * np.exp(-2j * np.pi * (lowest + band // 2 * step) * elapsed)
    next_band = np.exp(-2j * np.pi * band * step * elapsed)
    bands_at_once = max(1, CELLS_AT_ONCE // grid_size)
    for first in range(0, count, bands_at_once * band):
        n_bands = min(bands_at_once, math.ceil((count - first) / band))
        grid: Array = np.zeros((n_bands, grid_size), np.complex64)
        _spread(cells, shares, phasors, next_band, grid)
        power = np.empty((n_bands, band), np.float32)
        # "forward" scaling makes NumPy keep to single precision throughout.
        np.fft.fft(grid, norm="forward", out=grid)
        _undo_spreading(grid.view(np.float32), _correction(grid_size), power)
        yield first, power.ravel()[: count - first]


def highest_peaks(
    time: Floats, signal: Floats, lowest: float, highest: float, count: int
) -> Floats:
    """Frequencies of the highest local maxima of the spectrum, highest first."""
    heights, places = np.full(count, -1.0), np.zeros(count)
    for first, power in stretches(time, signal, lowest, highest):
        _keep_highest(power, first, heights, places)
    return lowest + places[heights >= 0] * frequency_step(time)


@cache
def _correction(grid_size: int) -> Floats:
    band = int(grid_size * KEPT_SHARE)
    angle = np.pi * (np.arange(band) - band // 2) / grid_size
    response = math.sqrt(math.pi / SHARPNESS) * np.exp(-(angle**2) / SHARPNESS) / grid_size
    return (2 / response**2).astype(np.float32)


@kernel
def _place(positions: Floats) -> tuple[Integers, Floats]:
    """The first cell that each point reaches, and its share of that and the following cells."""
    cells = np.empty(len(positions), np.uint64)
    shares = np.empty((len(positions), 2 * REACH), np.float32)
    for i, position in enumerate(positions):
        cells[i] = int(position)  # shifting every point by REACH - 1 cells leaves the power alone
        for j in range(2 * REACH):
            distance = int(position) + j - REACH + 1 - position
            shares[i, j] = math.exp(-SHARPNESS * distance * distance)
    return cells, shares


@vector_kernel
def _spread(cells: Integers, shares: Floats, phasors: Array, next_band: Array, grid: Array) -> None:
    for band in range(len(grid)):
        parts = grid[band].view(np.float32)
        for i in range(len(cells)):
            real, imaginary = np.float32(phasors[i].real), np.float32(phasors[i].imag)
            for j in range(2 * REACH):
                at = np.uint64(2) * (cells[i] + np.uint64(j))
                parts[at] += shares[i, j] * real
                parts[at + np.uint64(1)] += shares[i, j] * imaginary
            phasors[i] *= next_band[i]


@vector_kernel
def _undo_spreading(parts: Floats, correction: Floats, power: Floats) -> None:
    """Square the transform, put its negative frequencies first, and divide out the Gaussian."""
    half = len(correction) // 2
    for band in range(len(parts)):
        below, above = parts[band, -2 * half :], parts[band, : 2 * half]
        for source, first in ((below, 0), (above, half)):
            factor, target = correction[first:], power[band, first:]
            for j in range(half):
                target[j] = factor[j] * (source[2 * j] ** 2 + source[2 * j + 1] ** 2)


@kernel
def _keep_highest(power: Floats, first: int, heights: Floats, places: Floats) -> None:
    """Insert the local maxima into the descending list `heights`, and their positions too."""
    floor = heights[-1]
    for j, height in enumerate(power):
        if height <= floor:
            continue
        left, right = power[max(j - 1, 0)], power[min(j + 1, len(power) - 1)]
        if height < left or height < right:
            continue
        slot = len(heights) - 1
        while slot > 0 and heights[slot - 1] < height:
            heights[slot], places[slot] = heights[slot - 1], places[slot - 1]
            slot -= 1
        bend = 2 * height - left - right
        heights[slot] = height
        places[slot] = first + j + ((right - left) / (2 * bend) if bend > 0 else 0.0)
        floor = heights[-1]
