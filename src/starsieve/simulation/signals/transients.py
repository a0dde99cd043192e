"""Outbursts and single brightenings. NaN stands for a night when nothing was detected."""

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Floats
from starsieve.simulation.signals.processes import as_magnitudes, damped_walk, log_uniform, wave


def cataclysmic(time: Floats, random: Generator) -> Floats:
    """A dwarf nova or, one time in seven, a star with high and low states."""
    flicker = log_uniform(random, 0.04, 0.25) * (
        damped_walk(time, 0.03, random)
        + random.random() * damped_walk(time, log_uniform(random, 3, 300), random)
        + random.random() * wave(time, log_uniform(random, 0.06, 0.3), random)
    )
    if random.random() < 1 / 7:
        state = damped_walk(time, log_uniform(random, 100, 800), random) + random.normal(0, 0.5)
        return random.uniform(0.5, 1.5) * np.tanh(3 * state) + 1.5 * flicker
    interval = log_uniform(random, 12, 700)
    count = int((time[-1] - time[0]) / interval * 1.3) + 4
    starts = time[0] - 2 * interval + np.cumsum(interval * random.lognormal(0, 0.3, count))
    latest = (starts.searchsorted(time) - 1).clip(0)
    since = time - starts[latest]
    is_long = (random.random(count) < 0.3)[latest]
    plateau = np.where(is_long, min(random.uniform(6, 16), interval / 2), random.uniform(0.5, 2.5))
    height = np.log(interval) * random.uniform(0.5, 1) * np.where(is_long, 1.1, 0.9)
    fading = 0.1 * since + random.uniform(0.4, 1.1) * (since - plateau).clip(0)
    outburst = (height * (since / random.uniform(0.5, 2)).clip(0, 1) - fading).clip(0)
    flux = 10 ** (0.4 * (outburst - flicker / (1 + outburst)))
    return as_magnitudes(flux + (random.random() < 0.5) * log_uniform(random, 0.5, 40))


def supernova(time: Floats, random: Generator) -> Floats:
    """Type Ia or a plateau. Half show their galaxy's light, and half only the event."""
    stretch = random.lognormal(0.05, 0.25)
    age = (time - random.choice(time) + random.uniform(-10, 25)) / stretch
    if random.random() < 0.65:
        ages = [-19, -15, -10, -5, 0, 5, 15, 25, 40, 100, 700]
        bump = random.uniform(0.6, 1.2)
        fading = [8, 2.3, 0.8, 0.17, 0, 0.13, 0.9 * bump, 1.45 * bump, 1.3 + bump, 3.8, 14]
    else:
        ages = [-10, -7, -4, 0, 15, 80, 105, 700]
        slope = random.uniform(0.3, 1.8)
        fading = [8, 1.2, 0.3, 0, 0.2 * slope, slope, slope + 1.8, 12]
    below_peak = np.interp(age, ages, fading)
    if random.random() < 0.45:
        return np.where(below_peak < random.uniform(1, 3.2), below_peak, np.nan)
    return as_magnitudes(1 + log_uniform(random, 0.4, 20) * 10 ** (-0.4 * below_peak))


def microlensing(time: Floats, random: Generator) -> Floats:
    """Paczyński's curve, with the light of neighbours."""
    crossing = float(np.clip(random.lognormal(np.log(25), 0.8), 2, 250))
    peak = random.choice(time) + random.normal(0, crossing / 3)
    squared = random.uniform(0.1, 1) ** 4 + ((time - peak) / crossing) ** 2
    magnification = (squared + 2) / np.sqrt(squared * (squared + 4))
    return as_magnitudes(1 + random.uniform(0.15, 1) * (magnification - 1))
