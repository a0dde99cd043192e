"""Random draws and random curves that the simulations share."""

import math

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Floats


def log_uniform(random: Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def wander(time: Floats, days: float, random: Generator) -> Floats:
    """A smooth curve of about unit deviation that forgets itself over `days`."""
    place = (time - time.min()) / days + random.random()
    knots, cell = random.normal(0, 1.2, int(place.max()) + 4), place.astype(int)
    x = place - cell
    cubic = (1 - x) ** 3, 4 - 3 * x * x * (2 - x), 4 - 3 * (1 - x) ** 2 * (1 + x), x**3
    return np.sum([weight * knots[cell + at] for at, weight in enumerate(cubic)], axis=0) / 5


def damped_walk(time: Floats, days: float, random: Generator) -> Floats:
    """A damped random walk of unit deviation, at ascending times."""
    kept = np.exp(-np.diff(time, prepend=-np.inf) / days)
    kicks = np.sqrt(1 - kept**2) * random.normal(size=len(time))
    level, levels = 0.0, []
    for share, kick in zip(kept.tolist(), kicks.tolist(), strict=True):
        levels.append(level := share * level + kick)
    return np.array(levels)


def wave(time: Floats, period: float, random: Generator) -> Floats:
    return np.cos(2 * np.pi * (time / period + random.random()))


def fading_wave(time: Floats, period: float, cycles: float, random: Generator) -> Floats:
    """A wave of about unit amplitude whose height and phase change within that many cycles."""
    angle, days = 2 * np.pi * time / period, cycles * period
    along, across = wander(time, days, random), wander(time, days, random)
    return (along * np.cos(angle) + across * np.sin(angle)) / math.sqrt(2)


def as_magnitudes(flux: Floats) -> Floats:
    return -2.5 * np.log10(flux)
