"""One star's points, and the same star as a poorer or a different survey would have seen it."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Array, Floats, Integers
from starsieve.curves import LightCurves
from starsieve.simulation import noise
from starsieve.simulation.signals.processes import log_uniform

LEAST_POINTS = 14
MOST_POINTS = 1500  # from the ground; more would cost time and teach nothing


class Observations(NamedTuple):
    """The points of one star in order of time, with the name of each one's band."""

    time: Floats
    magnitude: Floats
    error: Floats
    band: Array

    @classmethod
    def of(cls, curves: LightCurves, star: int) -> "Observations":
        every = curves.all_bands
        own = np.arange(*every.offsets[star : star + 2])
        own = own[np.argsort(every.time[own], kind="stable")]
        names = np.array([name or "V" for name in curves.band_names(star)])
        return cls(every.time[own], every.value[own], every.error[own], names[every.band[own]])

    def take(self, points: Array) -> "Observations":
        return Observations(*(column[points] for column in self))

    def centred(self) -> "Observations":
        """With each band about its own median."""
        magnitude = self.magnitude.copy()
        for name in np.unique(self.band):
            magnitude[self.band == name] -= np.median(magnitude[self.band == name])
        return self._replace(magnitude=magnitude)

    @property
    def is_stared_at(self) -> bool:
        """Whether it was watched round the clock, as only a satellite can."""
        hours = np.unique(np.floor(self.time * 24))
        return len(hours) > 200 and len(hours) > 16 * len(np.unique(hours // 24))


def as_curves(stars: Sequence[Observations], ids: Iterable[str] | None = None) -> LightCurves:
    if not stars:
        return LightCurves.from_arrays([])
    time, magnitude, error, band = map(np.concatenate, zip(*stars, strict=True))
    offsets = np.cumsum([0, *(len(star.time) for star in stars)])
    return LightCurves.from_points(time, magnitude, error, offsets, ids, band)


def own_generator(seed: int, star_id: str) -> Generator:
    """A star's draws do not depend on the batch that it is in."""
    return np.random.default_rng([seed, zlib.crc32(star_id.encode())])


def crop(star: Observations, random: Generator, share: float, least: int = 20) -> Observations:
    """A random stretch of that share of the span; the whole, if too few points would be left."""
    time, span = star.time, np.ptp(star.time)
    start = time[0] + random.uniform(0, 1 - share) * span
    inside = (time >= start) & (time <= start + share * span)
    return star.take(inside) if inside.sum() >= least else star


def thin(star: Observations, random: Generator, count: float) -> Observations:
    """At most so many points, picked at random."""
    return star.take(np.sort(random.permutation(len(star.time))[: round(count)]))


def less_observed(
    star: Observations, random: Generator, span: float | None = None, points: float | None = None
) -> Observations:
    """Those shares of the span and then of its points, drawn if not given; 20 points at least."""
    star = crop(star, random, span or random.uniform(0.4, 1))
    return thin(star, random, max((points or random.uniform(0.3, 0.9)) * len(star.time), 20))


def make_copies(
    curves: LightCurves,
    counts: Integers | Sequence[int],
    seed: int,
    degrade: Callable[[Observations, Generator], Observations] = less_observed,
) -> LightCurves:
    """`counts[i]` degraded copies of star `i`, under its id."""
    copies, ids = [], []
    for star in np.flatnonzero(counts).tolist():
        whole, random = Observations.of(curves, star), own_generator(seed, curves.ids[star])
        copies += [degrade(whole, random) for _ in range(counts[star])]
        ids += [curves.ids[star]] * counts[star]
    return as_curves(copies, ids)


def sparser(star: Observations, random: Generator, chance: float) -> Observations:
    """With that chance, a stretch of the span and far fewer points; and maybe one band."""
    alone = star.band == random.choice(star.band)
    if random.random() < 0.3 and alone.sum() >= LEAST_POINTS:
        star = star.take(alone)
    if random.random() < chance / 2:
        star = crop(star, random, random.uniform(0.25, 1), 2 * LEAST_POINTS)
    count = min(len(star.time), MOST_POINTS)
    is_thinned = random.random() < chance and count > 18
    return thin(star, random, log_uniform(random, 18, count) if is_thinned else count)


def in_another_survey(star: Observations, random: Generator, varies: bool) -> Observations:
    """With fewer points, another amplitude, more noise, and errors that are wrong or missing."""
    in_space = star.is_stared_at
    star = _one_sector(star, random) if in_space else sparser(star, random, 0.8)
    time, magnitude, error, band = star.centred()
    # Amplitudes are larger in bluer bands, and any faults of the noise come at any brightness.
    gain = log_uniform(random, 0.7, 1.45) if varies else log_uniform(random, 0.1, 1.3)
    magnitude, error = gain * magnitude, gain * error
    if varies and random.random() < (0.85 if in_space else 0.5):
        added = magnitude.std() * log_uniform(random, 0.05, 1.2 if len(time) > 200 else 0.5)
        added *= noise.errors(band, random, in_space)
        magnitude = magnitude + noise.scatter(time, added, random, in_space)
        error = np.hypot(error, added)
    if in_space:
        magnitude = magnitude + min(magnitude.std(), 0.01) * noise.scattered_light(time, random)
    error = error * (np.nan if random.random() < 0.06 else random.lognormal(0, 0.12))
    return Observations(time, magnitude, error, band)


def _one_sector(star: Observations, random: Generator) -> Observations:
    """Most often a few weeks, with a gap in the middle."""
    if random.random() < 0.65:
        star = crop(star, random, min(random.uniform(20, 28) / float(np.ptp(star.time)), 1), 350)
    kept = np.abs(star.time - np.median(star.time)) > random.uniform(0.4, 2)
    return star.take(kept) if random.random() < 0.6 and kept.sum() > 300 else star
