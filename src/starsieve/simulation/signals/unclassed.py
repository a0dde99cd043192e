"""Signals of no class, of about unit size, so that the period choice knows more than the classes.

Each returns its magnitudes and its period: NaN for none, and infinite for a trend.
"""

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Floats
from starsieve.simulation.signals.cycles import Cycle
from starsieve.simulation.signals.processes import fading_wave, log_uniform, wave


def any_cycle(time: Floats, random: Generator) -> tuple[Floats, float]:
    """At any period, a sinusoid or any shape but a contact binary's, whose minimum is even."""
    period = log_uniform(random, 0.043, min(float(float(np.ptp(time))) / 1.3, 900))
    second = random.uniform(0.1, 0.6) * np.exp(1j * random.uniform(0.5, 2 * np.pi - 0.5))
    cycle = Cycle(period, second ** np.arange(random.choice([1, 1, 2, 3, 4, 5])))
    return cycle.at_phase(time / period + random.random()), period


def transits(time: Floats, random: Generator) -> tuple[Floats, float]:
    """A dark companion, sometimes under spots that outdo it."""
    period = min(log_uniform(random, 0.6, 30), float(float(np.ptp(time))) / random.uniform(2.2, 5))
    half = min(random.uniform(0.015, 0.05) * period ** (-2 / 3), 0.08)
    distance = np.abs((time / period + random.random()) % 1 - 0.5) / half
    magnitude = 4 * (1 - distance.clip(max=1) ** random.uniform(3, 20))
    if random.random() < 0.4:
        spots = fading_wave(time, log_uniform(random, 3, 60), 5, random)
        magnitude += log_uniform(random, 0.4, 12) * spots
    return magnitude, period


def trend(time: Floats, random: Generator) -> tuple[Floats, float]:
    return 2 * wave(time, float(float(np.ptp(time))) * log_uniform(random, 1.3, 20), random), np.inf


def one_eclipse(time: Floats, random: Generator) -> tuple[Floats, float]:
    distance = (time - random.choice(time)) / (
        float(float(np.ptp(time))) * log_uniform(random, 0.003, 0.1)
    )
    return 4 * np.exp(-9 * distance**2), np.nan
