"""One cycle of a periodic star as a Fourier series, and the usual cycles of the pulsators."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Array, Floats
from starsieve.simulation.signals.processes import log_uniform


class Cycle(NamedTuple):
    """The shape of a periodic star.

    Attributes
    ----------
    period : float
        Days.
    harmonics : ndarray of complex
        The magnitude at phase x is the real part of Σ harmonics[k − 1] exp(2πi k x).

    Examples
    --------
    >>> Cycle(2.0, np.array([0.25])).amplitude
    0.5
    """

    period: float
    harmonics: Array

    def at_phase(self, phase: Floats) -> Floats:
        """The magnitudes at these phases."""
        return np.polyval([*self.harmonics[::-1], 0], np.exp(2j * np.pi * phase)).real

    @property
    def amplitude(self) -> float:
        """From peak to peak."""
        return float(np.ptp(self.at_phase(np.arange(64) / 64)))

    def delayed(self, lag: float, back: bool = False) -> "Cycle":
        """A pulsator's cycle in a redder band, where the first harmonic comes `lag` radians later.

        There the radius counts for more, and it is the integral of a velocity curve that mirrors
        the light curve. So the infrared curve is rounder, with a sharp minimum.
        """
        factors = np.cos(lag) - 1j * np.sin(lag) / np.arange(1, len(self.harmonics) + 1)
        return Cycle(self.period, self.harmonics / factors if back else self.harmonics * factors)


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


def rr_lyrae_ab(random: Generator, period: float = 0.57) -> Cycle:
    late = float(np.clip(random.normal((period - 0.45) / 0.28, 0.12), 0, 1.15))
    amplitude = max(random.normal(1.25 - 0.8 * late, 0.15), 0.2)
    shape = 0.52 - 0.13 * late**2, 3.85 + 0.6 * late, 0.36 - 0.17 * late**2, 1.7 + 1.3 * late
    return _series(random, period, amplitude, *shape, blur=0.08)


def rr_lyrae_c(random: Generator, period: float = 0.32) -> Cycle:
    late = float(np.clip((period - 0.25) / 0.16, 0, 1))
    shape = 0.2 - 0.12 * late, 4.6 + 0.4 * late, 0.07, 2.6 + 1.8 * late
    return _series(random, period, random.uniform(0.28, 0.56), *shape, blur=0.25)


def rr_lyrae_d(random: Generator, period: float = 0.37) -> Cycle:
    """The first overtone."""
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


def cepheid(random: Generator, period: float = 5.0) -> Cycle:
    log_period = np.log10(period)
    amplitude, *shape = (np.interp(log_period, _PROGRESSION[:, 0], c) for c in _PROGRESSION.T[1:])
    return _series(random, period, amplitude * random.uniform(0.65, 1.2), *shape)


def overtone_cepheid(random: Generator, period: float = 2.0) -> Cycle:
    log_period = np.log10(period)
    ratio = float(np.interp(log_period, (0, 0.3, 0.45, 0.6), (0.25, 0.12, 0.04, 0.12)))
    angle = 4.2 + 1.5 * log_period if log_period < 0.45 else 3.4
    shape = ratio, angle, ratio / 3, 2 * angle
    return _series(random, period, random.uniform(0.18, 0.48), *shape, blur=0.25)


def anomalous_cepheid(random: Generator, period: float = 1.3) -> Cycle:
    """Those of short period are first overtones, and rounder than an RR Lyrae star of theirs."""
    if period < random.uniform(0.72, 0.9):
        return _series(random, period, random.uniform(0.45, 0.8), 0.28, 4.3, 0.11, 2.2, blur=0.2)
    shape = 0.46, 4.0 + 0.25 * period, 0.29, 1.8 + 0.5 * period
    return _series(random, period, random.uniform(0.5, 1.3), *shape)


def bl_herculis(random: Generator, period: float = 1.7) -> Cycle:
    shape = 0.3, 4.5 + 1.2 * np.log(period), 0.13, 3.0 + 2.5 * np.log(period)
    return _series(random, period, random.uniform(0.45, 1.1), *shape, blur=0.3)


def w_virginis(random: Generator, period: float = 13.0) -> Cycle:
    """The amplitude dips near eight days."""
    usual = np.interp(period, (4, 7, 10, 13, 18), (0.6, 0.32, 0.42, 0.9, 1.15))
    amplitude = min(usual * random.lognormal(0, 0.3), 1.4)
    return _series(random, period, amplitude, 0.1, 6.1, 0.05, 5.4, blur=0.4)


def rv_tauri(random: Generator, period: float = 35.0) -> Cycle:
    """From one minimum to the next."""
    return _series(random, period, random.uniform(0.5, 1.4), 0.22, 5.5, 0.08, 4.6, blur=0.4)


def high_amplitude_delta_scuti(random: Generator, period: float = 0.09) -> Cycle:
    amplitude = log_uniform(random, 0.06, 0.7)
    ratio = min(0.1 + 0.55 * amplitude, 0.43)
    return _series(random, period, amplitude, ratio, 4.0, ratio**2, 1.8, blur=0.15)


def mira(random: Generator, period: float = 280.0) -> Cycle:
    shape = random.uniform(0.03, 0.25), 4.2, 0.05, 2.0
    return _series(random, period, random.uniform(2.5, 6.5), *shape, blur=0.6)
