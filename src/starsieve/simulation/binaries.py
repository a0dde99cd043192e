"""Eclipsing binaries: two discs that cross, stretched by tides."""

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Floats
from starsieve.simulation.processes import as_magnitudes, fading_wave, log_uniform


def detached(time: Floats, random: Generator) -> Floats:
    """EA. A tenth are as shallow as a planet's transit."""
    reach = random.triangular(0.04, 0.4, 0.56)
    period = 0.42 * (0.6 / reach) ** 1.5 * log_uniform(random, 0.6, 5)
    if random.random() < 0.1:
        return _orbit(time, random, period, reach / 2, random.uniform(0.03, 0.2), 0.0)
    brightness = random.uniform(0.7, 1) if random.random() < 0.45 else random.uniform(0.03, 0.7)
    lag = random.normal(0, 0.09) if period > 2.5 and random.random() < 0.3 else 0.0
    magnitude = _orbit(time, random, period, reach, random.uniform(0.4, 1.2), brightness, lag)
    if random.random() < 0.3:
        magnitude += log_uniform(random, 0.002, 0.03) * fading_wave(time, period, 100, random)
    return magnitude


def semidetached(time: Floats, random: Generator) -> Floats:
    """EB: never at rest, with unequal minima."""
    period = 0.38 + log_uniform(random, 0.05, 4 if random.random() < 0.85 else 40)
    reach, brightness = random.uniform(0.62, 0.78), random.uniform(0.15, 0.7)
    return _orbit(time, random, period, reach, random.uniform(0.55, 1), brightness)


def contact(time: Floats, random: Generator) -> Floats:
    """EW."""
    period = 0.2 + float(np.clip(random.lognormal(np.log(0.17), 0.6), 0.02, 1.2))
    reach, brightness = random.uniform(0.78, 0.88), random.uniform(0.85, 1)
    return _orbit(time, random, period, reach, random.uniform(0.4, 1), brightness)


def _orbit(
    time: Floats,
    random: Generator,
    period: float,
    reach: float,
    size: float,
    brightness: float,
    lag: float = 0.0,
) -> Floats:
    """`reach` is the sum of the radii, in separations. `size` and (surface) `brightness` are the
    second star's over the first's, and its eclipse comes `lag` of an orbit after halfway.
    """
    angle = 2 * np.pi * (time / period + random.random())
    first, second = reach / (1 + size), reach * size / (1 + size)
    miss = random.uniform(0, 0.65) * reach

    def hidden(angle: Floats) -> Floats:
        apart = np.sqrt(np.sin(angle) ** 2 + (miss * np.cos(angle)) ** 2)
        return _overlap(apart, first, second) * (np.cos(angle) > 0)

    light = np.pi * (first**2 + brightness * second**2)
    flux = 1 - (hidden(angle) + brightness * hidden(angle + np.pi - 2 * np.pi * lag)) / light
    tide = 0.2 * reach**3 * (1 - miss**2) * min(2 * size, 1) ** 3 * random.lognormal(0, 0.2)
    heating = 0.06 * reach**2 * (1 - brightness) * min(size, 1) ** 2 * random.random()
    spots = random.normal(0, 0.1 * tide)
    flux *= 1 - tide * np.cos(2 * angle) - heating * np.cos(angle) + spots * np.sin(angle)
    return as_magnitudes(flux + random.uniform(0.02, 0.3))  # with some third light


def _overlap(apart: Floats, one: float, other: float) -> Floats:
    """The area that two discs share."""
    apart = np.clip(apart, abs(one - other) + 1e-9, one + other)
    area = np.zeros(len(apart))
    for near, far in ((one, other), (other, one)):
        half = np.arccos(np.clip((apart**2 + near**2 - far**2) / (2 * apart * near), -1, 1))
        area += near**2 * (half - np.sin(2 * half) / 2)
    return area
