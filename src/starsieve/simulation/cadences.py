"""When, and in which bands, a simulated survey looks at a star: ascending days, and names."""

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Array, Floats
from starsieve.simulation.signals.processes import log_uniform

GROUND_BANDS = {
    "V": 3,
    "r": 3,
    "g": 1.5,
    "I": 1.5,
    "B": 0.4,
    "Ks": 1.6,
    "g r": 2.5,
    "B R": 1,
    "V V I": 0.5,
    "I I I I V": 0.5,
    "g g r r i": 1.2,
    "g r i z y": 1.2,
    "u g r r i i z y": 0.8,
}


def from_the_ground(random: Generator) -> tuple[Floats, Array]:
    """Nights in seasons, with one or more visits a night."""
    span = log_uniform(random, 60, 500) if random.random() < 0.15 else random.uniform(500, 4000)
    nights = np.arange(int(span))
    nights = nights[nights % 365.25 < random.uniform(90, 330)]
    visits = random.choice([1, 1, 1, 1, 2, 2, 3, 4, 5])
    count = max(int(log_uniform(random, 22, 1100) / visits), 10)
    if random.random() < 0.2:  # a shared telescope gives runs of a few nights
        nights = nights[np.isin(nights // 5, random.choice(nights // 5, count // 3 + 3))]
    drift = (random.choice(nights, count) + random.uniform(0, 365)).round()
    hour = random.normal(0, random.uniform(0.03, 0.1), count) - 0.25 * (drift % 365.25) / 365.25
    time = _visits(drift + hour, log_uniform(random, 0.002, 0.07) * np.arange(visits))
    if random.random() < 0.12:  # a night or two of staring
        run = np.linspace(0, random.uniform(0.06, 0.3), int(log_uniform(random, 30, 250)))
        time = np.sort(np.append(time, _visits(random.choice(time, 2), run)))
    shares = np.array(list(GROUND_BANDS.values()))
    bands = random.choice(list(GROUND_BANDS), p=shares / shares.sum()).split()
    if len(bands) == 2 and random.random() < 0.4:
        return _at_once(time, bands)
    return time, random.choice(bands, len(time))


def by_scanning(random: Generator) -> tuple[Floats, Array]:
    """A spinning satellite: a few transits hours apart, every few weeks or months."""
    design = random.random()
    if design < 0.55:  # like Gaia
        delays, count = np.array([0, 0.074, 0.25, 0.324]), log_uniform(random, 16, 90)
        span, bands = random.uniform(640, 2000), ["G", "BP", "RP"][: random.choice([1, 3])]
    elif design < 0.9:  # like Hipparcos
        delays, count = np.array([0, 0.014, 0.089, 0.103, 0.178]), log_uniform(random, 45, 200)
        span, bands = 1200, ["V"]
    else:  # like WISE
        time = _visits(182.0 * np.arange(random.integers(5, 20)), 0.066 * np.arange(24))
        return _at_once(time[random.random(len(time)) < 0.55], ["W1"])
    starts = random.uniform(0, span, int(count * random.uniform(1.5, 2.5) / len(delays)) + 1)
    time = _visits(starts, delays)
    return _at_once(np.sort(random.choice(time, int(count), replace=False)), bands)


def by_staring(random: Generator) -> tuple[Floats, Array]:
    """Unbroken weeks from space, less a gap for each downlink."""
    step = random.choice([30, 29.4, 10, 2], p=[0.5, 0.36, 0.13, 0.01]) / 1440
    is_short = step < 0.01 or random.random() < 0.55
    days = random.uniform(22, 28) if is_short else random.triangular(28, 80, 92)
    time = np.arange(0, days, step)
    if random.random() < (0.85 if is_short else 0.1):
        time = time[time % 13.7 < 13.7 - random.uniform(0.8, 3.5)]
    if step > 0.02 and is_short and random.random() < 0.15:
        time = np.append(time, time + random.choice([27.4, 360, 730]) + 1)
    time = time[random.random(len(time)) < 0.98]
    return time, np.full(len(time), random.choice(["r", "i"]))


def _visits(starts: Array, delays: Floats) -> Floats:
    return np.sort(np.add.outer(starts, delays).ravel())


def _at_once(time: Floats, bands: list[str]) -> tuple[Floats, Array]:
    return time.repeat(len(bands)), np.tile(bands, len(time))
