"""Stars that never quite repeat: spotted, young and Be stars, and quasars."""

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Floats
from starsieve.simulation.signals.processes import (
    as_magnitudes,
    damped_walk,
    fading_wave,
    log_uniform,
    wander,
    wave,
)


def spotted(time: Floats, random: Generator, period: float = 5.0) -> Floats:
    """Small spots last a few turns and large ones for years. Fast rotators flare.

    The spots of a chemically peculiar star or of a young M dwarf hardly change at all.
    """
    size = log_uniform(random, 0.001, 0.17)
    if random.random() < 0.22 and period < 10:
        size, turns, lasting = min(size, log_uniform(random, 0.008, 0.08)), 300.0, 8.0
    else:
        turns = log_uniform(random, 1.5, 12) * max(size / 0.006, 1) * max(3 / period, 1)
        lasting = random.random() * min(size / 0.015, 2.5)
    angle = 2 * np.pi * (time / period + random.random())
    second = 0.5 * random.random() ** 2 * np.cos(2 * angle + random.uniform(0, 2 * np.pi))
    magnitude = fading_wave(time, period, turns, random) + lasting * (np.cos(angle) + second)
    magnitude += 0.7 * random.random() ** 2 * fading_wave(time, period / 2, 2 * turns, random)
    magnitude += random.uniform(0, 0.9) * wander(time, 2 * turns * period, random)
    magnitude /= np.hypot(1, lasting) / 1.2
    if random.random() < 0.12:  # a spotted companion
        magnitude += random.uniform(0.2, 0.7) * wave(
            time, period * random.lognormal(0, 0.6), random
        )
    if period < 8 and random.random() < 0.35:
        magnitude -= (random.random(len(time)) < 0.005) * random.exponential(1.5, len(time))
    return size * magnitude


def young(time: Floats, random: Generator) -> Floats:
    """Accretion bursts or dusty dips, over rotation and slow change. Some hot spots last."""
    period = log_uniform(random, 1.5, 15)
    change = damped_walk(time, log_uniform(random, 0.5, 8), random)
    change += random.uniform(0.1, 0.35) * damped_walk(time, 0.1, random)
    change += random.uniform(0, 1.2) * fading_wave(time, period, log_uniform(random, 2, 60), random)
    change += random.uniform(0, 1) * damped_walk(time, log_uniform(random, 40, 600), random)
    if random.random() < 0.3:
        spot = fading_wave(time, period, 150, random) + wave(time, period, random)
        change = 0.5 * change + random.uniform(0.5, 1.5) * spot
    skew = random.choice([-0.35, 0.05, 0.5]) * random.uniform(0.5, 1.3)
    return log_uniform(random, 0.04, 0.33) * np.expm1(skew * change.clip(-4, 4) / 1.3) / skew


def be_star(time: Floats, random: Generator) -> Floats:
    """Discs that build up in weeks and fade over months. Seen edge-on, they dim the star."""
    rise = log_uniform(random, 10, 900)
    fall = rise * random.uniform(1.2, 5)
    span = time[-1] - time[0] + 2 * fall
    starts = time[-1] - span * random.random(min(1 + random.poisson(span / (4 * fall)), 30))
    since = (time[:, None] - starts).clip(0)
    discs = -np.expm1(-since / rise) * np.exp(-since / fall) @ random.uniform(0.5, 2, len(starts))
    magnitude = np.tanh(discs) * (1 if random.random() < 0.15 else -1)
    magnitude += random.uniform(0.05, 0.6) * wander(time, log_uniform(random, 150, 1200), random)
    magnitude += random.uniform(0, 0.08) * damped_walk(time, log_uniform(random, 1, 30), random)
    pulsation = random.uniform(0, 0.012) * wave(time, random.uniform(0.4, 2), random)
    return log_uniform(random, 0.08, 0.42) * magnitude + pulsation


def quasar(time: Floats, random: Generator) -> Floats:
    """A damped random walk. One in five is a blazar, which is faster and wilder."""
    if random.random() < 0.2:
        slow = damped_walk(time, log_uniform(random, 100, 900), random)
        fast = random.uniform(0.2, 0.55) * damped_walk(time, log_uniform(random, 3, 30), random)
        flux = np.exp(random.uniform(0.3, 0.95) * (slow + fast))
        return as_magnitudes(flux + 0.5 * random.random() ** 2)
    days, smooth = log_uniform(random, 150, 1500), random.uniform(0, 0.75)
    rough, slow = damped_walk(time, days, random), wander(time, days / 2, random)
    change = np.sqrt(1 - smooth) * rough + np.sqrt(smooth) * slow
    return as_magnitudes(np.exp(log_uniform(random, 0.07, 0.35) * change) + random.random() ** 3)
