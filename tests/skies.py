"""Simulated fields with the faults of three kinds of telescope."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from starsieve import LightCurves


@dataclass
class Sky:
    """Tables of stars by exposures. `seen` marks the points that were measured."""

    time: np.ndarray
    value: np.ndarray
    error: np.ndarray
    seen: np.ndarray
    band: np.ndarray

    def curves(self, name="star"):
        offsets = np.append(0, self.seen.sum(axis=1).cumsum())
        time, value, error, band = (
            np.broadcast_to(table, self.seen.shape)[self.seen]
            for table in (self.time, self.value, self.error, self.band)
        )
        ids = [f"{name}{number}" for number in range(len(self.seen))]
        return LightCurves.from_points(time, value, error, offsets, ids, band)


def wander(random, shape, memory):
    """Noise of unit variance that keeps `memory` of itself from one column to the next."""
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=shape))


def backyard(seed, n_stars=400, n_nights=8, a_night=70):
    """Dense runs: airmass, clouds, a meridian flip, a new flat each night, small errors."""
    random = np.random.default_rng(seed)
    night = np.arange(n_nights).repeat(a_night)
    hours = (
        np.tile(np.linspace(-2.5, 3.5, a_night), n_nights) + random.normal(0, 0.6, n_nights)[night]
    )
    time = 59000.4 + np.sort(random.choice(4 * n_nights, n_nights, False))[night] + hours / 24
    magnitude = 16.5 - random.exponential(1.6, (n_stars, 1)).clip(0, 6)
    colour, x, flip = random.normal(size=(3, n_stars, 1))
    airmass = 1 / np.cos(np.radians(15 * hours)).clip(0.3)
    cloud = (wander(random, len(time), 0.9) - 1).clip(0)
    seeing = 0.7 * wander(random, len(time), 0.8) + 0.7 * random.normal(size=n_nights)[night]
    blend = (random.random((n_stars, 1)) < 0.15) * random.exponential(0.02, (n_stars, 1))
    noise = np.hypot(0.004, 0.05 * 10 ** (0.36 * (magnitude + cloud - 16.5)))
    value = magnitude + noise * random.standard_t(8, noise.shape)
    value += 0.015 * random.normal(size=n_nights)[night] + (0.02 + 0.012 * colour) * airmass
    value += cloud * (0.05 + 0.02 * x * random.normal(size=len(time)) + 0.02 * (magnitude - 14))
    value += 0.008 * flip * (hours > 0) - blend * seeing
    value += 0.5 * noise.min(axis=1)[:, None] * random.normal(size=(n_stars, n_nights))[:, night]
    value += 0.003 * wander(random, noise.shape, 0.9)
    value -= (random.random(noise.shape) < 0.002) * random.exponential(10 * noise)
    return Sky(time, value, noise / 2, (noise < 0.25) & (random.random(noise.shape) < 0.98), "V")


def crowded(seed, n_stars=400, n_exposures=500):
    """Years in two instrumental bands: blends, refraction, seasons, bad nights, wrong errors."""
    random = np.random.default_rng(seed)
    days = np.sort(random.choice(2400, n_exposures, False))
    hour_angle = np.sin(2 * np.pi * days / 365.25) + random.normal(0, 0.4, n_exposures)
    time = 48900.55 + days + 0.1 * hour_angle
    magnitude = -4.5 - random.exponential(1.0, (n_stars, 1)).clip(0, 5)
    seeing = random.lognormal(0, 0.3, n_exposures)
    crowding = random.lognormal(0, 0.2, (n_stars, 1))
    blend, colour = random.standard_t(3, (2, n_stars, 1))
    is_bad, side = random.random(n_exposures) < 0.03, random.random(n_exposures) < 0.4
    tables = []
    for offset in (0, -0.3):
        noise = np.hypot(0.012, 0.12 * seeing * 10 ** (0.33 * (magnitude + 4.5)))
        level = noise.mean(axis=1, keepdims=True)
        value = magnitude + offset + crowding * noise * random.standard_t(5, noise.shape)
        value += level * (blend * 1.5 * (seeing - 1) + 0.3 * colour * hour_angle)
        value += level * 0.4 * random.normal(size=(n_stars, 1)) * side
        value += 0.01 * random.normal(size=7)[days // 365] * (magnitude + 7)
        value += is_bad * (random.random(noise.shape) < 0.3) * random.normal(0.3, 0.5, noise.shape)
        value += (random.random(noise.shape) < 0.004) * random.normal(0, 1, noise.shape)
        tables.append((value, 0.6 * noise, random.random(noise.shape) < 0.9))
    value, error, seen = map(np.hstack, zip(*tables, strict=True))
    return Sky(np.tile(time, 2), value, error, seen, np.repeat(["B", "R"], n_exposures))


def wide(seed, n_stars=400, n_exposures=80):
    """A survey's tile: heliocentric times, a detection limit, zero points and a faulty chip."""
    random = np.random.default_rng(seed)
    days = np.sort(random.choice(600, n_exposures, False))
    x = random.uniform(-1, 1, (n_stars, 1))
    time = 58300.3 + days + random.uniform(-0.12, 0.12, n_exposures) + x * np.sin(days / 58) / 4000
    magnitude = 20 - random.exponential(2, (n_stars, 1)).clip(0, 7.5)
    limit = random.normal(20.7, 0.4, n_exposures)
    noise = np.hypot(0.012, 0.2 * 10 ** (0.38 * (magnitude - limit)))
    value = magnitude + noise * random.standard_t(10, noise.shape)
    zero, slope, tilt = 0.008 * random.standard_t(3, (3, n_exposures))
    value += zero + slope * (magnitude - 16) / 3 + tilt * x
    value += 0.015 * random.normal(size=(n_stars, 1)) * (days > 330)
    value += (x > 0.8) * (random.random(n_exposures) < 0.04) * 0.4
    return Sky(time, value, 0.9 * noise, value < limit, "r")
