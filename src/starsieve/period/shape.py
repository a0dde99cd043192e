"""The folded curve over two cycles."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from starsieve.arrays import Array, Floats
from starsieve.period.series import Series

N_HARMONICS = 6
FALL_OFF = 2.0
N_PHASES = 128
ORDERS = np.arange(1, 2 * N_HARMONICS + 1) / 2  # of the cycle; the half orders repeat at 2P only
PHASORS = np.exp(2j * np.pi * np.outer(2 * np.arange(N_PHASES) / N_PHASES, ORDERS))
WHOLE_ORDERS = np.arange(1.0, N_HARMONICS + 1)
HALF_ORDER_PENALTY = np.tile([4.0, 1.0], N_HARMONICS)


@dataclass(frozen=True)
class Shape:
    """Fourier fits at a cycle's frequency and at half of it, in units of the curve's scatter.

    `single` holds the harmonics of the cycle, and `double` those of two cycles. `unexplained` and
    `unexplained_double` are the shares of the variance that each leaves.
    """

    series: Series
    frequency: float
    single: Array
    double: Array
    residuals: Floats
    unexplained: float
    unexplained_double: float

    @classmethod
    def of(cls, series: Series, frequency: float) -> Self:
        noise = 1 - series.scan(np.array([frequency]))[0][0]
        single, residuals = series.fit(frequency, series.ridge(WHOLE_ORDERS, noise, FALL_OFF))
        ridge = series.ridge(np.maximum(ORDERS, 1), noise, FALL_OFF) * HALF_ORDER_PENALTY
        double, left = series.fit(frequency / 2, ridge)
        shares = (max(float(series.weight @ r**2), 1e-12) for r in (residuals, left))
        return cls(series, frequency, single, double, residuals, *shares)

    @cached_property
    def ratios(self) -> Array:
        """Each harmonic over the first: the modulus is R_k1, the argument φ_k1 (cosine series)."""
        first = complex(self.single[0]) or 1.0
        return self.single / abs(first) * (abs(first) / first) ** WHOLE_ORDERS

    @cached_property
    def ratio_error(self) -> float:
        """The standard error of the real or imaginary part of a ratio."""
        freedom = max(len(self.series.time) - 2 * N_HARMONICS, 3)
        return math.sqrt(2 * self.unexplained / freedom) / max(abs(self.single[0]), 1e-6)

    @cached_property
    def alternation(self) -> float:
        """By how many standard deviations of noise two cycles fit better than one."""
        added = 2 * N_HARMONICS
        freedom = len(self.series.time) - 2 * added - 1
        if freedom < 3:
            return 0.0
        f_ratio = max(self.unexplained / self.unexplained_double - 1, 0) * freedom / added
        # Paulson's normal approximation to the F distribution
        root, top, bottom = f_ratio ** (1 / 3), 2 / (9 * added), 2 / (9 * freedom)
        return ((1 - bottom) * root - (1 - top)) / math.sqrt(top + bottom * root**2)

    @cached_property
    def secondary_minimum(self) -> float:
        """By how many standard errors the star is fainter opposite its minimum than beside that."""
        profile = self.profile(1)
        deepest = profile.argmax() / len(profile)
        half_width = np.mean(profile > (profile.max() + profile.min()) / 2) / 2
        distance = np.abs((self.series.time * self.frequency - deepest) % 1 - 0.5)
        opposite, beside = distance < min(half_width, 0.1), (distance > 0.12) & (distance < 0.3)
        if opposite.sum() < 3 or beside.sum() < 3:
            return 0.0
        inner, outer = self.series.y[opposite], self.series.y[beside]
        error = math.sqrt(inner.var() / len(inner) + outer.var() / len(outer))
        return float(inner.mean() - outer.mean()) / max(error, 1e-6)

    def profile(self, cycles: int) -> Floats:
        """The fit over one or two cycles from the first point, at even steps, in magnitudes."""
        if cycles == 1:
            return (PHASORS[: N_PHASES // 2, 1::2] @ self.single).real * self.series.scale
        return (PHASORS @ self.double).real * self.series.scale
