"""Noise with the faults of real photometry."""

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Array, Floats, Integers
from starsieve.simulation.signals.processes import log_uniform, wander, wave


def errors(bands: Array, random: Generator, in_space: bool = False) -> Floats:
    """Relative errors of about one, which differ between bands and points."""
    _, band = np.unique(bands, return_inverse=True)
    by_band = random.lognormal(0, 0.35, band.max() + 1)[band]
    return by_band * random.lognormal(0, 0.02 if in_space else random.uniform(0, 0.45), len(band))


def scatter(time: Floats, error: Floats, random: Generator, in_space: bool = False) -> Floats:
    """What a constant star shows, if `error` were right."""
    n = len(time)
    noise = random.normal(size=n)
    if random.random() < 0.4:
        noise *= random.lognormal(-0.05, random.uniform(0.1, 0.4), n)
    noise *= error
    typical = np.median(error)
    night = _nights(time)
    if in_space:
        noise += (
            typical * 0.5 * random.random() ** 2 * wander(time, log_uniform(random, 1, 15), random)
        )
    else:
        noise += typical * weather(time) * _systematics(time, night, random)
    faults = np.zeros(n)
    if random.random() < 0.45:
        is_bad = random.random(n) < log_uniform(random, 0.002, 0.01 if in_space else 0.05)
        faults += is_bad * log_uniform(random, 3, 14) * random.normal(random.normal(0, 1), 0.7, n)
    if not in_space and random.random() < 0.25 * weather(time):
        for bad in random.choice(night, random.choice([1, 1, 2])):
            size = random.choice([-1, 1]) * log_uniform(random, 2, 9)
            faults += (night == bad) * size * random.normal(1, 0.25, n)
    return noise + typical * faults


def weather(time: Floats) -> float:
    """How much the air harms these times: 1 if they keep to the night, and less for a satellite."""
    return float(np.interp(abs(np.exp(2j * np.pi * time).mean()), (0.35, 0.6), (0.45, 1)))


def _nights(time: Floats) -> Integers:
    """The number of each point's night."""
    return np.unique(np.floor(time + 0.5 - np.median(time % 1)), return_inverse=True)[1]


def _systematics(time: Floats, night: Integers, random: Generator) -> Floats:
    """Offsets by night, season, camera, airmass and moon, in typical errors."""
    total = np.zeros(len(time))
    if random.random() < 0.55:
        total += random.uniform(0, 0.9) * random.normal(size=night.max() + 1)[night]
    if random.random() < 0.3:
        season = ((time - time[0] + 30) // 365.25).astype(int)
        total += random.uniform(0, 0.6) * random.normal(size=season[-1] + 1)[season]
    if random.random() < 0.08:
        total += random.normal(0, 1.3) * (time > random.choice(time))
    if random.random() < 0.2:
        period = random.choice([0.99727, 0.99727, 0.99727 / 2, 29.53, 365.25])
        total += 1.5 * random.random() ** 2 * wave(time, period, random)
    return total


def spoilt_points(time: Floats, random: Generator) -> Floats:
    """Faults that the errors know nothing of, as a share of the signal: strays, or a new camera."""
    if random.random() < 0.35:
        return random.normal(0, 0.7) * (time > random.choice(time))
    is_spoilt = random.random(len(time)) < log_uniform(random, 0.005, 0.06)
    return is_spoilt * random.normal(random.normal(1, 2), log_uniform(random, 1, 5), len(time))


def owned_up_to(error: Floats, random: Generator) -> tuple[Floats, Floats]:
    """The strays of a pipeline that keeps its failed measurements, and the errors that it states.

    Small errors often count the photons alone, and leave out the floor of the calibration.
    """
    strays, usual = np.zeros(len(error)), np.median(error)
    if usual > 0 and random.random() < 0.15:
        has_failed = random.random(len(error)) < log_uniform(random, 0.005, 0.08)
        more = has_failed * np.minimum(usual * random.lognormal(2.3, 1, len(error)), 0.7)
        strays, error = more * random.normal(0.8, 1.3, len(error)), np.hypot(error, more)
    if random.random() < 0.25:
        floor = log_uniform(random, 0.002, 0.012)
        error = np.sqrt(np.maximum(error**2 - floor**2, (error / 5) ** 2))
    return strays, error


def blending(time: Floats, random: Generator) -> Floats:
    """Magnitudes that the seeing adds: a neighbour merges and parts, or a halo comes and goes."""
    night = _nights(time)
    steady = random.uniform(0, 0.7)
    seeing = np.sqrt(1 - steady) * random.normal(size=len(time))
    seeing += np.sqrt(steady) * random.normal(size=night.max() + 1)[night]
    size = log_uniform(random, 0.1, 1.2)
    if random.random() < 0.4:
        return -1.7 * size * (seeing > random.uniform(-1, 1.5))
    skew = random.uniform(0.01, 0.6)
    return -size * np.expm1(skew * seeing) / (skew * (1 + skew))


def scattered_light(time: Floats, random: Generator) -> Floats:
    """What a staring telescope's pipeline leaves of its drifts, as a share of the signal."""
    if random.random() < 0.55:
        return np.zeros(len(time))
    settling = np.exp(-((time - time[0]) % 13.7) / random.uniform(0.2, 1.5))
    return random.normal(0, 0.25) * wander(time, 6, random) + random.normal(0, 0.5) * settling


def misstatement(random: Generator) -> float:
    """The true noise over the stated error; NaN where the survey states none."""
    draw = random.random()
    if draw < 0.07:
        return np.nan
    if draw < 0.17:
        return log_uniform(random, 1.4, 3.5)
    return log_uniform(random, 0.35, 0.9) if draw < 0.25 else random.lognormal(0.05, 0.15)
