"""Make stars of every class in every kind of survey, so that no survey gives a class away."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Array, Floats
from starsieve.simulation import cadences, noise
from starsieve.simulation.degrade import LEAST_POINTS, Observations, crop, sparser, thin
from starsieve.simulation.field import CONSTANT
from starsieve.simulation.signals.processes import log_uniform
from starsieve.simulation.templates import Templates

SHORT_POINTS = 10, 45
SINGLE_EVENTS = ("CV", "SN", "ML", "EA")
# The least span in days that shows a kind, and the share of it seen by a staring telescope.
LEAST_SPAN = {"M": 200, "SR": 60, "QSO": 200, "BE": 200, "RV": 120, "CV": 60, "ML": 60, "SN": 40}
STARED_AT = {"SOLAR": 1, "GDOR": 0.55, "ROT": 0.3, "DSCT": 0.18, "YSO": 0.12, "EA": 0.12}
USUALLY_STARED_AT = 0.05
FAINT = ("QSO", "SN", "CV")  # seldom bright enough for small errors
LEAST_BLENDED = 50  # points; with fewer, a blend cannot be told from a pulsator
LEAST_CHI_SQUARE = 32  # a weaker signal is beyond any search, and is not called variable


class Host(NamedTuple):
    """Where a signal can be planted: the magnitudes of `noise` are those of a constant star.

    With `is_real` they are a real star's, and otherwise of about one, to be scaled.
    """

    noise: Observations
    telescope: str = ""
    id: str = ""
    is_real: bool = False


class Made(NamedTuple):
    """A made star, and the real telescopes and star that it owes something to."""

    observations: Observations
    label: str
    subtype: str
    period: float
    telescope: str  # of its signal
    host: str  # of its times
    id: str  # of its signal or noise


@dataclass(frozen=True)
class Surveys:
    """Draws hosts: real `quiet` stars, the times of real `others`, and simulated surveys.

    Both map telescopes to their stars. With `short`, a star from the ground has few points, and
    with `infrared` they are all in Ks.
    """

    quiet: Mapping[str, Sequence[Host]] = field(default_factory=dict)
    others: Mapping[str, Sequence[Host]] = field(default_factory=dict)
    short: bool = False
    infrared: bool = False

    def __call__(self, kind: str, random: Generator) -> Host:
        share = 0 if kind in LEAST_SPAN else STARED_AT.get(kind, USUALLY_STARED_AT)
        if random.random() < share:
            return _simulated(*cadences.by_staring(random), random, in_space=True)
        host = self._not_staring(random)
        if self.infrared:
            host = host._replace(
                noise=host.noise._replace(band=np.full(len(host.noise.time), "Ks"))
            )
        if not self.short:
            return host
        star, days = host.noise, log_uniform(random, 50, 800)
        if random.random() < 0.5:  # a young survey
            star = crop(star, random, min(days / float(np.ptp(star.time)), 1), SHORT_POINTS[0])
        return host._replace(noise=thin(star, random, log_uniform(random, *SHORT_POINTS)))

    def _not_staring(self, random: Generator) -> Host:
        draw = random.random()
        stars = self.quiet if draw < 0.2 else self.others
        if draw > 0.5 or not stars:
            cadence = cadences.by_scanning if draw > 0.83 else cadences.from_the_ground
            return _simulated(*cadence(random), random)
        own = stars[random.choice(list(stars))]
        host = own[int(random.integers(len(own)))]
        star = sparser(host.noise, random, 0.5)
        if stars is self.quiet:
            return host._replace(noise=star.centred(), is_real=True)
        band = np.full(len(star.time), "Ks") if random.random() < 0.1 else star.band
        return _simulated(star.time, band, random)._replace(telescope=host.telescope)


def _simulated(time: Floats, band: Array, random: Generator, in_space: bool = False) -> Host:
    error = noise.errors(band, random, in_space)
    scatter = noise.scatter(time, error, random, in_space)
    return Host(Observations(time, scatter, error / noise.misstatement(random), band))


class Planter(NamedTuple):
    """Plants signals in what `hosts` draws for a kind.

    `own_level` is the share of real hosts whose noise keeps its size. The rest is scaled, so that
    every kind comes at every ratio of signal to noise.
    """

    hosts: Callable[[str, Generator], Host]
    templates: Templates
    random: Generator
    own_level: float = 0.35

    def stars(self, counts: Mapping[str, int]) -> list[Made]:
        """So many of each kind, or of CONST. A kind that the hosts cannot show is left out."""
        made: list[Made] = []
        for kind, count in counts.items():
            for _ in range(count):
                if not (star := self.constant_star() if kind == CONSTANT else self.variable(kind)):
                    break
                made.append(star)
        return made

    def constant_star(self) -> Made:
        host = self.hosts(CONSTANT, self.random)
        star, in_space = host.noise, host.noise.is_stared_at
        level = log_uniform(self.random, *((3e-5, 0.02) if in_space else (0.003, 0.3)))
        if not host.is_real and np.median(star.error) < 0.65:
            level = min(level, log_uniform(self.random, 0.02, 0.12))  # only a floor is ever missing
        scale = self._scale(host, level)
        strays, error = noise.owned_up_to(scale * star.error, self.random)
        star = star._replace(magnitude=scale * star.magnitude + strays, error=error)
        return Made(star, CONSTANT, "", np.nan, "", host.telescope, host.id)

    def blended_stars(self, count: int) -> list[Made]:
        """Constant stars with a neighbour, from those of so many that have points to show that."""
        made = []
        for star in (self.constant_star() for _ in range(count)):
            points = star.observations
            if len(points.time) >= LEAST_BLENDED and noise.weather(points.time) > 0.7:
                magnitude = points.magnitude + noise.blending(points.time, self.random)
                made.append(star._replace(observations=points._replace(magnitude=magnitude)))
        return made

    def variable(self, kind: str, tries: int = 200) -> Made | None:
        """None if it does not stand out from the noise in so many hosts."""
        for _ in range(tries):
            host = self.hosts(kind, self.random)
            time, _, _, band = host.noise
            for _ in range(3 * (np.ptp(time) > LEAST_SPAN.get(kind, 0))):
                signal, telescope = self.templates.simulate(kind, time, self.random, band)
                is_covered = not 1.5 * signal.period > np.ptp(time) or signal.label == "LPV"
                if is_covered and (star := self._observed(kind, host, signal.magnitude)):
                    subtype = kind * (kind != signal.label)
                    owed = telescope, host.telescope, host.id
                    return Made(star, signal.label, subtype, signal.period, *owed)
        return None

    def _scale(self, host: Host, level: float) -> float:
        """What to multiply the host's noise by, for it to be of this level or its own."""
        if not host.is_real:
            return level
        if self.random.random() < self.own_level:
            return 1.0
        error = float(np.median(host.noise.error))
        return level / (error if error > 0 else host.noise.magnitude.std())

    def _observed(self, kind: str, host: Host, signal: Floats) -> Observations | None:
        """The signal in the host's noise; None if it could not be told from that."""
        random, seen = self.random, np.isfinite(signal)
        if seen.all() and np.ptp(signal) > 1.2 and random.random() < 0.2:  # too faint at times
            seen = signal <= max(np.quantile(signal, random.uniform(0.3, 0.9)), signal.min() + 1)
        if seen.sum() < max(min(LEAST_POINTS, len(seen)), SHORT_POINTS[0]):
            return None
        time, scatter, error, band = host.noise.take(seen)
        # Neighbours' light shrinks an amplitude. So does a broad band, for a star as red as a Mira.
        blend = random.uniform(0.5, 1) if random.random() < (0.5 if kind == "M" else 0.12) else 1
        signal = (signal[seen] - np.median(signal[seen])) * random.lognormal(0, 0.1) * blend
        in_space = host.noise.is_stared_at
        if (
            in_space and kind in ("EB", "EW") and random.random() < 0.35
        ):  # barely aslant, or diluted
            signal *= log_uniform(random, 0.004, 0.3)

        floor = log_uniform(random, *((2e-5, 3e-4) if in_space else (0.0012, 0.012)))
        level = max(signal.std() / log_uniform(random, 0.35, 50), floor)
        if kind in FAINT:
            level = max(level, 3 * floor, log_uniform(random, 0.003, 0.3))
        scale = self._scale(host, min(level, 0.4 if kind in FAINT else 0.3))
        fainter = scale * (10 ** (0.4 * random.uniform(0, 0.7) * signal)).clip(0.2, 3)
        error, scatter = error * fainter, scatter * fainter
        deviation = max(1.48 * np.median(np.abs(scatter)), scatter.std() / 4)
        if not _stands_out(time, signal / deviation, kind):
            return None
        if in_space and not host.is_real:
            signal += min(signal.std(), 0.01) * noise.scattered_light(time, random)
        if not in_space and random.random() < 0.15:  # a neighbour, or saturation
            scatter = scatter + min(signal.std(), 0.2) * noise.spoilt_points(time, random)
        strays, error = noise.owned_up_to(error, random)
        return Observations(time, signal + scatter + strays, error, band)


def _stands_out(time: Floats, signal: Floats, kind: str) -> bool:
    """`signal` is in units of the noise. Points of one night share some of their noise."""
    nights = np.floor(time - time[0])
    independent = (len(np.unique(nights)) / len(time)) ** 0.35
    signal = signal.clip(-12, 12)
    if kind in SINGLE_EVENTS:
        return len(np.unique(nights[np.abs(signal) > 3])) > 2 and signal @ signal > 60 / independent
    return signal.std() > 0.3 and independent * len(time) * signal.var() > LEAST_CHI_SQUARE
