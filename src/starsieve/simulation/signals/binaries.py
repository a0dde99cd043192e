"""Eclipsing binaries: two discs that cross, stretched by tides."""

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Floats
from starsieve.simulation.signals.processes import as_magnitudes, fading_wave, log_uniform, wander


def detached(time: Floats, random: Generator, period: float = 2.0) -> Floats:
    """EA: twins, unequal dwarfs, or an Algol whose large cool star hides the hot one."""
    reach = float(np.clip(0.6 * (period / log_uniform(random, 0.25, 2.4)) ** -0.62, 0.02, 0.58))
    draw, lag = random.random(), 0.0
    if draw < 0.25 and period > 0.7:
        reach, size = random.uniform(0.75, 1.1) * 0.52 * period**-0.15, random.uniform(0.8, 1.9)
        brightness = log_uniform(random, 0.02, 0.3)
    elif draw < 0.32:
        size, brightness = random.uniform(0.15, 0.35), random.uniform(0, 0.1)
    else:
        size = random.uniform(0.4, 1.2)
        brightness = random.uniform(0.7, 1) if draw < 0.7 else random.uniform(0.03, 0.7)
        lag = random.normal(0, 0.09) if period > 2.5 and random.random() < 0.3 else 0.0
    magnitude = _orbit(time, random, period, reach, size, brightness, lag)
    if random.random() < 0.4:  # spots, which only close stars carry round with the orbit
        turn = period if period < random.uniform(2, 12) else log_uniform(random, 1, 30)
        spots = fading_wave(time, turn, log_uniform(random, 8, 150), random)
        magnitude += log_uniform(random, 0.002, 0.04) * spots
    return magnitude


def semidetached(time: Floats, random: Generator, period: float = 1.0) -> Floats:
    """EB: never at rest, with unequal minima. Those of long period shed gas, and flicker.

    Some are only ellipsoidal: seen from so high that the stars miss each other.
    """
    reach, brightness = random.uniform(0.62, 0.8), random.uniform(0.15, 0.75)
    size, most_miss = random.uniform(0.55, 1.1), 1.25 if period > 1 else 0.7
    magnitude = _orbit(time, random, period, reach, size, brightness, most_miss=most_miss)
    if period > 5:
        magnitude += 0.03 * random.random() ** 2 * wander(time, 5 * period, random)
    return magnitude


def contact(time: Floats, random: Generator, period: float = 0.37) -> Floats:
    """EW. Seen from high above the orbit it is nearly a sinusoid, and its period may creep."""
    reach, brightness = random.uniform(0.78, 0.88), random.uniform(0.85, 1)
    time = time + 0.03 * period * random.random() ** 3 * wander(time, 2000, random)
    size = random.uniform(0.35, 1)
    magnitude = _orbit(time, random, period, reach, size, brightness, most_miss=0.9)
    return magnitude + 0.015 * random.random() ** 2 * fading_wave(time, period, 800, random)


def _orbit(
    time: Floats,
    random: Generator,
    period: float,
    reach: float,
    size: float,
    brightness: float,
    lag: float = 0.0,
    most_miss: float = 0.7,
) -> Floats:
    """`reach` is the sum of the radii, in separations. `size` and (surface) `brightness` are the
    second star's over the first's, and its eclipse comes `lag` of an orbit after halfway.
    """
    angle = 2 * np.pi * (time / period + random.random())
    first, second = reach / (1 + size), reach * size / (1 + size)
    miss = random.uniform(0, most_miss) * reach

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
