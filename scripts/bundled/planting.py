"""Make stars of every class in every kind of survey, so that no survey gives a class away."""

from typing import NamedTuple

import numpy as np

from bundled import cadences, noise, templates
from bundled.sets import CONSTANT
from starsieve.simulation import KINDS
from starsieve.simulation.processes import log_uniform

LEAST_POINTS = 14
SHORT_POINTS = 10, 45
TEMPLATE_SHARE = 0.7
SINGLE_EVENTS = ("CV", "SN", "ML", "EA")
# The least span in days that shows a class, and the share of it seen by a staring telescope.
LEAST_SPAN = {"M": 300, "SR": 150, "QSO": 300, "BE": 300, "RV": 120, "CV": 100, "ML": 100, "SN": 40}
STARED_AT = {"SOLAR": 1.0, "GDOR": 0.65, "ROT": 0.3, "DSCT": 0.2, "YSO": 0.12, "EA": 0.15}
USUALLY_STARED_AT = 0.07
LEAST_CHI_SQUARE = 60  # a weaker signal is beyond any search, and is not called variable


class Made(NamedTuple):
    """A star's points, and the telescopes whose signal and whose times it owes something to."""

    points: tuple
    label: str
    subtype: str
    origin: str
    telescope: str
    host: str
    id: str  # of the real star whose noise it has, if any


class Host(NamedTuple):
    """Times and bands, with errors and noise of about one. `level` is a real star's noise."""

    time: np.ndarray
    bands: np.ndarray
    error: np.ndarray
    noise: np.ndarray
    telescope: str
    in_space: bool = False
    level: float | None = None
    id: str = ""

    def shortened(self, random):
        """As a young survey would have seen it: a few points, often of one season."""
        kept = np.arange(len(self.time))
        if random.random() < 0.6:
            near = np.abs(self.time - random.choice(self.time)) < log_uniform(random, 25, 400)
            kept = kept[near] if near.sum() >= SHORT_POINTS[0] else kept
        kept = np.sort(random.permutation(kept)[: int(log_uniform(random, *SHORT_POINTS))])
        return Host(*(column[kept] for column in self[:4]), *self[4:])


class Planter:
    """Draws on the real stars `real`, and on `shapes`, the templates made of them.

    With `short`, every star that is seen from the ground has few points.
    """

    def __init__(self, real, shapes, random, short=False):
        self.real, self.shapes, self.random, self.short = real, shapes, random, short
        facts = real.facts.with_row_index()
        self.constant = _by_telescope(facts.filter(label=CONSTANT))
        on_the_ground = (facts["telescope"] != "Kepler") & (facts["label"] != "SN")
        self.donors = _by_telescope(facts.filter(on_the_ground))

    def constant_star(self):
        random = self.random
        host = self._host(random.random() < 0.07)
        level = log_uniform(random, *((3e-5, 0.02) if host.in_space else (0.003, 0.3)))
        level = host.level if host.level and random.random() < 0.4 else level
        if np.median(host.error) < 0.65:  # errors are far too small only where a floor is missing
            level = min(level, log_uniform(random, 0.02, 0.12))
        points = host.time, level * host.noise, level * host.error, host.bands
        return Made(points, CONSTANT, "", "planted", "", host.telescope, host.id)

    def variable(self, name):
        random, kind = self.random, KINDS[name]
        in_space = name not in LEAST_SPAN and random.random() < STARED_AT.get(
            name, USUALLY_STARED_AT
        )
        while True:
            host = self._host(in_space)
            for _ in range(3 * (np.ptp(host.time) > LEAST_SPAN.get(name, 20))):
                signal, subtype, telescope = self._signal(name, host.time)
                if points := self._observe(name, host, signal):
                    owed = telescope, host.telescope, host.id
                    return Made(points, kind.label, subtype, "planted", *owed)

    def _signal(self, name, time):
        random = self.random
        own, chances = self.shapes.get(name, ((), ()))
        share = TEMPLATE_SHARE if KINDS[name].cycle or KINDS[name].label == "ECL" else 0.35
        if own and random.random() < share:
            template = own[chances.searchsorted(random.random())]
            subtype = name if KINDS[name].label == "T2CEP" else template.subtype
            return templates.observe(template, time, random), subtype, template.telescope
        return KINDS[name].simulate(time, random), "" if KINDS[name].label == name else name, ""

    def _observe(self, name, host, signal):
        """The signal in the host's bands and noise; None if it could not be told from noise."""
        random, seen = self.random, np.isfinite(signal)
        if seen.sum() < (SHORT_POINTS[0] if self.short else LEAST_POINTS):
            return None
        time, bands, error, scatter = (column[seen] for column in host[:4])
        names, band = np.unique(bands, return_inverse=True)
        slope = KINDS[name].colour_slope + random.normal(0, 0.2)
        gains = np.array([templates.band_gain(each, slope) for each in names])
        # Neighbours' light shrinks an amplitude. So does a broad band, for a star as red as a Mira.
        blend = random.uniform(0.5, 1) if random.random() < (0.5 if name == "M" else 0.12) else 1
        signal = signal[seen] - np.median(signal[seen])
        signal *= gains[band] * random.lognormal(0, 0.1) * blend

        floor = log_uniform(random, *((2e-5, 3e-4) if host.in_space else (0.0025, 0.015)))
        level = np.clip(signal.std() / log_uniform(random, 0.5, 45), floor, 0.3)
        level = host.level if host.level and random.random() < 0.3 else level
        fainter = level * (10 ** (0.4 * random.uniform(0, 0.7) * signal)).clip(0.2, 3)
        error, scatter = error * fainter, scatter * fainter
        if host.in_space:
            signal += min(signal.std(), 0.01) * noise.scattered_light(time, random)
        deviation = max(1.48 * np.median(np.abs(scatter)), scatter.std() / 4)
        if not _stands_out(time, signal / deviation, name):
            return None
        return time, signal + scatter + random.normal(0, 0.5, len(names))[band], error, bands

    def _host(self, in_space):
        if self.short and not in_space:
            return self._whole_host(in_space).shortened(self.random)
        return self._whole_host(in_space)

    def _whole_host(self, in_space):
        random, draw = self.random, self.random.random()
        if in_space:
            time, bands = cadences.by_staring(random)
            return self._simulated(time, bands, noise.errors(bands, random, True), "", True)
        if draw > 0.5:
            time, bands = (cadences.by_scanning if draw > 0.83 else cadences.from_the_ground)(
                random
            )
            return self._simulated(time, bands, noise.errors(bands, random), "")
        stars = self.constant if draw < 0.2 else self.donors
        telescope = random.choice(list(stars))
        star = int(random.choice(stars[telescope]))
        time, magnitude, error, bands = thinned(self.real.points(star), random, 0.5)
        level = np.median(error) if error[0] > 0 else 1.0
        if stars is self.constant:
            scatter = (magnitude - np.median(magnitude)) / level
            name = self.real.curves.ids[star]
            return Host(time, bands, error / level, scatter, telescope, False, level, name)
        return self._simulated(time, bands, noise.errors(bands, random), telescope)

    def _simulated(self, time, bands, error, telescope, in_space=False):
        scatter = noise.scatter(time, error, self.random, in_space)
        stated = error / noise.misstatement(self.random)
        return Host(time, bands, stated, scatter, telescope, in_space)


def _by_telescope(facts):
    return {name: part["index"].to_numpy() for (name,), part in sorted(facts.group_by("telescope"))}


def _stands_out(time, signal, name):
    """`signal` is in units of the noise. Points of one night share some of their noise."""
    nights = np.floor(time - time[0])
    independent = (len(np.unique(nights)) / len(time)) ** 0.35
    signal = signal.clip(-12, 12)
    if name in SINGLE_EVENTS:
        return len(np.unique(nights[np.abs(signal) > 3])) > 2 and signal @ signal > 80 / independent
    return signal.std() > 0.5 and independent * len(time) * signal.var() > LEAST_CHI_SQUARE


def thinned(points, random, chance):
    """With that chance, a stretch of the span and a share of its points; and maybe one band."""
    time, bands = points[0], points[3]
    kept = np.arange(len(time))
    if random.random() < 0.3 and (alone := bands == random.choice(bands)).sum() >= LEAST_POINTS:
        kept = kept[alone]
    if random.random() < chance / 2:
        length = random.uniform(0.25, 1) * np.ptp(time)
        start = time[0] + random.uniform(0, np.ptp(time) - length)
        inside = kept[(time[kept] >= start) & (time[kept] <= start + length)]
        kept = inside if len(inside) >= 2 * LEAST_POINTS else kept
    count = min(len(kept), 1500)
    if random.random() < chance and count > LEAST_POINTS:
        count = int(log_uniform(random, min(18, count), count))
    kept = np.sort(random.choice(kept, count, replace=False))
    return tuple(column[kept] for column in points)
