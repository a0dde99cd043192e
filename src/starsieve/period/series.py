"""One star's points as the period search sees them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from starsieve.arrays import Array, Floats
from starsieve.period import harmonics

LEAST_SQUARES = np.zeros(1)
ERROR_FLOOR = 0.3  # of the median error
OUTLYING = 3.0  # in deviations: a point further out weighs as if it lay here
WILD = 2.0  # in ranges of the other points; an eclipse caught only twice is not yet wild


@dataclass(frozen=True)
class Series:
    """Times from the first point, and magnitudes with weighted mean zero and variance one.

    `weight` is for fitting shapes: neither a tiny error nor an outlying magnitude lets one
    point decide the fit. `error` is as stated, or NaN.
    """

    start: float
    time: Floats
    y: Floats
    weight: Floats
    error: Floats
    scale: float

    @classmethod
    def of(cls, time: Floats, magnitude: Floats, error: Floats) -> Self:
        second_least, second_most = np.partition(magnitude, (1, -2))[[1, -2]]
        reach = WILD * (second_most - second_least)
        if reach > 0:
            tame = (magnitude >= second_least - reach) & (magnitude <= second_most + reach)
            time, magnitude, error = time[tame], magnitude[tame], error[tame]
        variance = error**2 + (ERROR_FLOOR * np.sort(error)[len(error) // 2]) ** 2
        weight, y, _ = _standardise(magnitude, variance)
        excess = np.maximum(weight * y**2 * len(y) / OUTLYING**2, 1)
        weight, y, scale = _standardise(magnitude, excess / weight)
        return cls(float(time[0]), time - time[0], y, weight, error, scale)

    @property
    def span(self) -> float:
        return float(self.time[-1])

    def with_values(self, y: Floats) -> Self:
        """The same points with other values, such as the residuals of a fit."""
        weight, y, scale = _standardise(y, 1 / self.weight)
        return type(self)(self.start, self.time, y, weight, self.error, scale * self.scale)

    def power(self, frequencies: Floats) -> Floats:
        """The exact floating-mean Lomb-Scargle power, with the errors as stated."""
        weight, y, _ = _standardise(self.y, self.error**2)
        return harmonics.scan(self.time, y, weight, frequencies, LEAST_SQUARES)[0]

    def scan(self, frequencies: Floats, ridge: Floats = LEAST_SQUARES) -> tuple[Floats, Floats]:
        return harmonics.scan(self.time, self.y, self.weight, frequencies, ridge)

    def fit(self, frequency: float, ridge: Floats) -> tuple[Array, Floats]:
        return harmonics.fit(self.time, self.y, self.weight, frequency, ridge)

    def ridge(self, orders: Floats, noise: float, fall_off: float) -> Floats:
        """Penalties for harmonics whose variance is expected to go as order**-fall_off.

        `noise` is the share of the curve's variance that the first harmonic leaves.
        """
        noise = min(max(noise, 0.01), 0.99)
        return noise / (1 - noise) / len(self.time) * orders**fall_off


def _standardise(values: Floats, variance: Floats) -> tuple[Floats, Floats, float]:
    weight = 1 / variance if variance[0] > 0 else np.ones(len(values))
    weight /= weight.sum()
    centred = values - weight @ values
    scale = math.sqrt(weight @ centred**2) or 1.0
    return weight, centred / scale, scale
