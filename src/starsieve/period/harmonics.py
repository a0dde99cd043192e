"""Exact weighted fits of a mean and harmonics; with one harmonic, the Lomb-Scargle power.

Throughout, `weight` sums to one and `y` has weighted mean zero and variance one. `ridge[k - 1]`
is the penalty on harmonic k; zeros give plain least squares.
"""

import math

import numpy as np

from starsieve.arrays import Array, Floats
from starsieve.compiled import inlined, kernel, vector_kernel

JITTER = 1e-12  # keeps the normal equations solvable where all points share a phase


@inlined
def _unit_circle(turns: float) -> tuple[float, float]:
    """Cosine and sine to 1e-11 by series for a quarter of the angle; unlike libm's, it is SIMD."""
    x = (turns - np.rint(turns)) * (math.pi / 2)
    q = x * x
    c = 1 - q / 2 * (1 - q / 12 * (1 - q / 30 * (1 - q / 56 * (1 - q / 90 * (1 - q / 132)))))
    s = x * (1 - q / 6 * (1 - q / 20 * (1 - q / 42 * (1 - q / 72 * (1 - q / 110 * (1 - q / 156))))))
    c, s = c * c - s * s, 2 * c * s
    return c * c - s * s, 2 * c * s


@vector_kernel
def _sum_phasors(
    time: Floats, y: Floats, weight: Floats, frequency: float, work: Floats, sums: Floats
) -> None:
    """sums[k] = the real and imaginary parts of Σ w exp(2πi k f t), then of Σ w y exp(...)."""
    turn_c, turn_s, c, s = work[0], work[1], work[2], work[3]
    for i in range(len(time)):
        turn_c[i], turn_s[i] = _unit_circle(frequency * time[i])
    for i in range(len(time)):
        c[i], s[i] = weight[i], 0.0
    sums[0, 0], sums[0, 1] = 1.0, 0.0
    for k in range(1, len(sums)):
        window_c = window_s = signal_c = signal_s = 0.0
        for i in range(len(time)):
            real, imaginary = (
                c[i] * turn_c[i] - s[i] * turn_s[i],
                c[i] * turn_s[i] + s[i] * turn_c[i],
            )
            c[i], s[i] = real, imaginary
            window_c += real
            window_s += imaginary
            signal_c += real * y[i]
            signal_s += imaginary * y[i]
        sums[k, 0], sums[k, 1], sums[k, 2], sums[k, 3] = window_c, window_s, signal_c, signal_s


@kernel
def _normal_equations(sums: Floats, ridge: Floats, system: Floats) -> None:
    """The lower triangle for cos 1, sin 1, cos 2, ..., mean removed; the last row is the data."""
    c, s = sums[:, 0], sums[:, 1]
    for j in range(1, len(ridge) + 1):
        cos_j, sin_j = 2 * j - 2, 2 * j - 1
        for k in range(1, j + 1):
            cos_k, sin_k = 2 * k - 2, 2 * k - 1
            apart, together = j - k, j + k
            system[cos_j, cos_k] = (c[apart] + c[together]) / 2 - c[j] * c[k]
            system[sin_j, sin_k] = (c[apart] - c[together]) / 2 - s[j] * s[k]
            system[sin_j, cos_k] = (s[together] + s[apart]) / 2 - s[j] * c[k]
            system[cos_j, sin_k] = (s[together] - s[apart]) / 2 - c[j] * s[k]
        system[cos_j, cos_j] += ridge[j - 1] + JITTER
        system[sin_j, sin_j] += ridge[j - 1] + JITTER
        system[-1, cos_j], system[-1, sin_j] = sums[j, 2], sums[j, 3]


@kernel
def _factorise(system: Floats, ridge: Floats) -> tuple[float, float]:
    """Cholesky in place. Returns the share of variance explained, and the log Occam factor."""
    size = system.shape[1]
    explained, volume = 0.0, 1.0
    for j in range(size):
        pivot = system[j, j]
        for k in range(j):
            pivot -= system[j, k] ** 2
        system[j, j] = math.sqrt(max(pivot, JITTER))
        inverse = 1 / system[j, j]
        for i in range(j + 1, size + 1):
            entry = system[i, j]
            for k in range(j):
                entry -= system[i, k] * system[j, k]
            system[i, j] = entry * inverse
        explained += system[size, j] ** 2
        volume *= (ridge[j // 2] + JITTER) * inverse * inverse
    return min(explained, 1.0), math.log(volume) / 2


@kernel
def scan(
    time: Floats, y: Floats, weight: Floats, frequencies: Floats, ridge: Floats
) -> tuple[Floats, Floats]:
    """At each frequency, the variance explained by `len(ridge)` harmonics, and the Occam factor."""
    size = 2 * len(ridge)
    work, sums = np.empty((4, len(time))), np.empty((size + 1, 4))
    system = np.empty((size + 1, size))
    explained, occam = np.empty(len(frequencies)), np.empty(len(frequencies))
    for i, frequency in enumerate(frequencies):
        _sum_phasors(time, y, weight, frequency, work, sums)
        _normal_equations(sums, ridge, system)
        explained[i], occam[i] = _factorise(system, ridge)
    return explained, occam


@kernel
def fit(
    time: Floats, y: Floats, weight: Floats, frequency: float, ridge: Floats
) -> tuple[Array, Floats]:
    """Coefficients c of y ≈ mean + Σ Re(c[k-1] exp(2πi k f t)), and the residuals."""
    size = 2 * len(ridge)
    work, sums = np.empty((4, len(time))), np.empty((size + 1, 4))
    system = np.empty((size + 1, size))
    _sum_phasors(time, y, weight, frequency, work, sums)
    _normal_equations(sums, ridge, system)
    _factorise(system, ridge)
    solution = system[size]
    for j in range(size - 1, -1, -1):
        for i in range(j + 1, size):
            solution[j] -= system[i, j] * solution[i]
        solution[j] /= system[j, j]

    coefficients = np.empty(len(ridge), np.complex128)
    mean = 0.0
    for k in range(len(ridge)):
        coefficients[k] = complex(solution[2 * k], -solution[2 * k + 1])
        mean -= solution[2 * k] * sums[k + 1, 0] + solution[2 * k + 1] * sums[k + 1, 1]
    residuals = np.empty(len(time))
    for i in range(len(time)):
        turn, series = complex(work[0, i], work[1, i]), 0j
        for k in range(len(ridge) - 1, -1, -1):
            series = (series + coefficients[k]) * turn
        residuals[i] = y[i] - mean - series.real
    return coefficients, residuals
