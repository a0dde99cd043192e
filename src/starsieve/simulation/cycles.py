"""One cycle of a periodic star as a Fourier series, and the usual cycles of the pulsators."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Array, Floats
from starsieve.simulation.processes import log_uniform


class Cycle(NamedTuple):
    """The magnitude at phase x is the real part of Σ harmonics[k − 1] exp(2πi k x)."""

    period: float
    harmonics: Array

    def at_phase(self, phase: Floats) -> Floats:
        return np.polyval([*self.harmonics[::-1], 0], np.exp(2j * np.pi * phase)).real

    @property
    def amplitude(self) -> float:
        return float(np.ptp(self.at_phase(np.arange(64) / 64)))


def _series(
    random: Generator, period: float, amplitude: float, *shape: float, blur: float = 0.12
) -> Cycle:
    """From R21, φ21, R31 and φ31 (of cosines). Later harmonics go on in the same steps."""
    second, third = np.array(shape[::2]) * np.exp(
        1j * np.array(shape[1::2]) + random.normal(0, blur, 2) + 1j * random.normal(0, blur, 2)
    )
    step = third / second * min(1, min(0.68, 1.5 * abs(second)) * abs(second / third))
    cycle = Cycle(period, np.array([1, second, *(third * step ** np.arange(7))]))
    return Cycle(period, cycle.harmonics * amplitude / cycle.amplitude)


def rr_lyrae_ab(random: Generator) -> Cycle:
    late = float(np.clip(random.normal(0.45, 0.25), 0, 1.1))
    amplitude = max(random.normal(1.25 - 0.8 * late, 0.13), 0.25)
    shape = 0.52 - 0.13 * late**2, 3.85 + 0.6 * late, 0.36 - 0.17 * late**2, 1.7 + 1.3 * late
    return _series(random, 0.45 + 0.28 * late, amplitude, *shape, blur=0.08)


def rr_lyrae_c(random: Generator) -> Cycle:
    late = random.random()
    shape = 0.2 - 0.12 * late, 4.6 + 0.4 * late, 0.07, 2.6 + 1.8 * late
    return _series(random, 0.25 + 0.16 * late, random.uniform(0.3, 0.56), *shape, blur=0.25)


def rr_lyrae_d(random: Generator) -> Cycle:
    """The first overtone."""
    period = random.uniform(0.345, 0.42)
    return _series(random, period, random.uniform(0.3, 0.48), 0.18, 4.9, 0.06, 3.4, blur=0.2)


# The Hertzsprung progression: log10 of the period, amplitude, R21, φ21, R31, φ31.
_PROGRESSION = np.array(
    [
        (0.1, 0.85, 0.48, 4.05, 0.28, 1.9),
        (0.45, 0.75, 0.45, 4.25, 0.22, 2.3),
        (0.8, 0.7, 0.34, 4.7, 0.12, 3.0),
        (0.97, 0.55, 0.14, 5.5, 0.08, 4.6),
        (1.03, 0.65, 0.08, 4.0, 0.11, 6.2),
        (1.2, 1.0, 0.24, 4.3, 0.15, 7.9),
        (1.5, 1.1, 0.4, 4.5, 0.23, 8.8),
        (1.85, 0.7, 0.27, 5.0, 0.11, 9.6),
    ]
)


def cepheid(random: Generator) -> Cycle:
    log_period = random.triangular(0.1, 0.65, 1.85)
    amplitude, *shape = (np.interp(log_period, _PROGRESSION[:, 0], c) for c in _PROGRESSION.T[1:])
    return _series(random, 10**log_period, amplitude * random.uniform(0.65, 1.2), *shape)


def overtone_cepheid(random: Generator) -> Cycle:
    log_period = random.triangular(-0.25, 0.3, 0.75)
    ratio = float(np.interp(log_period, (0, 0.3, 0.45, 0.6), (0.25, 0.12, 0.04, 0.12)))
    angle = 4.2 + 1.5 * log_period if log_period < 0.45 else 3.4
    shape = ratio, angle, ratio / 3, 2 * angle
    return _series(random, 10**log_period, random.uniform(0.18, 0.48), *shape, blur=0.25)


def anomalous_cepheid(random: Generator) -> Cycle:
    period = log_uniform(random, 0.8, 2.2)
    shape = 0.46, 4.2 + 0.2 * period, 0.28, 2.1 + 0.4 * period
    return _series(random, period, random.uniform(0.5, 1.2), *shape)


def bl_herculis(random: Generator) -> Cycle:
    period = log_uniform(random, 1.0, 3.5)
    shape = 0.3, 4.5 + 1.2 * np.log(period), 0.13, 3.0 + 2.5 * np.log(period)
    return _series(random, period, random.uniform(0.45, 1.1), *shape, blur=0.3)


def w_virginis(random: Generator) -> Cycle:
    period = log_uniform(random, 6, 20)
    return _series(random, period, 0.065 * period + 0.1, 0.12, 6.1, 0.05, 5.4, blur=0.4)


def rv_tauri(random: Generator) -> Cycle:
    """From one minimum to the next."""
    period = log_uniform(random, 20, 70)
    return _series(random, period, random.uniform(0.5, 1.4), 0.22, 5.5, 0.08, 4.6, blur=0.4)


def high_amplitude_delta_scuti(random: Generator) -> Cycle:
    period, amplitude = log_uniform(random, 0.045, 0.19), log_uniform(random, 0.1, 0.7)
    ratio = min(0.1 + 0.55 * amplitude, 0.43)
    return _series(random, period, amplitude, ratio, 4.0, ratio**2, 1.8, blur=0.15)


def mira(random: Generator) -> Cycle:
    period = float(np.clip(random.lognormal(np.log(280), 0.35), 90, 700))
    shape = random.uniform(0.03, 0.25), 4.2, 0.05, 2.0
    return _series(random, period, random.uniform(2.5, 6), *shape, blur=0.6)
