"""How well a star's colours, parallax, brightness and position suit each population.

Dust is a mixture of a few normal amounts. With one of them a population stays jointly normal, so
each measured colour is one step of conditioning, and a missing one is a step left out. What is
then known of the luminosity gives a distance, whose parallax is compared with the measured one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.model.evidence.populations import (
    BEYOND,
    COLOUR,
    J_K,
    LENSED,
    LOG_PERIOD,
    MAGNITUDE,
    W1_W2,
    Population,
)
from starsieve.predictors.base import PlainData

# Amounts of E(BP−RP): their edges, means and deviations. REDDENS is what one does to each measure.
DUST_EDGES = np.array([0, 0.1, 0.35, 0.9, 2, np.inf])
DUST_MEANS, DUST_SPREADS = np.array([[0.04, 0.2, 0.58, 1.35, 2.9], [0.04, 0.1, 0.2, 0.4, 1]])
REDDENS = np.array([1, 1.85, 0, 0.38, 0.03])
NOISE = {COLOUR: 0.05, J_K: 0.06, W1_W2: 0.04, LOG_PERIOD: 0.02}
LEAST_W1_W2 = -0.35  # anything bluer is a saturated detector

# Gaia's typical parallax error in milliarcseconds, by G, and how far its parallaxes are too small.
GAIA_ERRORS = (
    (3, 6, 9, 14, 15, 17, 18, 20, 21),
    (0.4, 0.06, 0.025, 0.025, 0.035, 0.08, 0.14, 0.55, 1.3),
)
ZERO_POINT, LEAST_ERROR, UNDERSTATED = 0.02, 0.015, 1.2
SPURIOUS_SHARE, SPURIOUS_ERROR = 0.03, 5.0  # crowding and companions make a few errors far larger
NODES = np.linspace(-2.7, 2.7, 7)
ANY_MAGNITUDE = 13.5, 3.0  # the mean and deviation that stand in for a missing one

NORTH_POLE, CENTRE = (192.859, 27.128), (266.405, -28.936)
CLOUDS = (((80.9, -69.5), 7.0, 18.48), ((13.2, -72.8), 3.5, 18.96))  # place, radius, modulus


class Stars(NamedTuple):
    """What is known of some stars; NaN for what is not.

    G is `magnitude` plus `to_g` times BP−RP. `cycle` is the days from one minimum to the next, and
    `trust` the probability that it is right.
    """

    magnitude: Floats
    to_g: Floats
    bp_rp: Floats
    j_k: Floats
    w1_w2: Floats
    parallax: Floats
    parallax_error: Floats
    ra: Floats
    dec: Floats
    cycle: Floats
    trust: Floats

    def take(self, stars: Integers) -> "Stars":
        return Stars(*(column[stars] for column in self))


def parallax_and_error(stars: Stars) -> tuple[Floats, Floats]:
    """Corrected for Gaia's zero point, with an error that is honest, whether given or not."""
    usual = np.interp(np.nan_to_num(stars.magnitude, nan=17.5), *GAIA_ERRORS)
    usual *= np.where(stars.bp_rp > 2.5, 2.5, 1.3)  # red giants' spots move their centres
    error = np.where(stars.parallax_error > 0, UNDERSTATED * stars.parallax_error, usual)
    return stars.parallax + ZERO_POINT, np.hypot(error, LEAST_ERROR)


@dataclass(frozen=True, eq=False)
class Populations(PlainData):
    """Populations as arrays. `shares` has a row for each and a column for each of `kinds`."""

    kind = "populations"

    names: list[str]
    kinds: list[str]
    shares: Floats
    means: Floats
    covariances: Floats
    cycles: Floats  # the minima in one period
    heights: Floats
    bright: Floats
    dust: Floats
    sky: Integers

    @classmethod
    def of(cls, table: Sequence[Population], binaries: Sequence[str]) -> Self:
        kinds = sorted({kind for each in table for kind in each.kinds})
        shares = np.array([[each.kinds.get(kind, 0) for kind in kinds] for each in table], float)
        means, covariances = map(np.array, zip(*(each.moments() for each in table), strict=True))
        cycles = np.array([1.0 + any(kind in binaries for kind in each.kinds) for each in table])
        heights, bright, dust = (
            np.array([getattr(each, name) for each in table], float)
            for name in ("height", "bright", "dust")
        )
        sky, names = np.array([each.sky for each in table]), [each.name for each in table]
        return cls(names, kinds, shares, means, covariances, cycles, heights, bright, dust, sky)

    def likelihoods(self, stars: Stars) -> Floats:
        """Stars by populations by kinds: what each population adds to the likelihood of a kind.

        The period is given, not weighed: the curve's classifier has counted it already.
        """
        found = np.empty((len(stars.cycle), *self.shares.shape))
        w1_w2 = np.where(stars.w1_w2 > LEAST_W1_W2, stars.w1_w2, np.nan)
        colours = {COLOUR: stars.bp_rp, J_K: stars.j_k, W1_W2: w1_w2}
        patterns = np.isfinite(list(colours.values())).T @ [1, 2, 4]
        for pattern in np.unique(patterns):
            rows = np.flatnonzero(patterns == pattern)
            own = stars.take(rows)
            given = {at: x[rows] for at, x in colours.items() if np.isfinite(x[rows[0]])}
            prior = self._reddened(len(rows))
            found[rows] = self._of(own, prior, given)[..., None] * _by_kind(self.shares)
            if (trust := np.where(own.cycle > 0, own.trust, 0)[:, None, None]).any():
                log_period = np.log10(np.where(own.cycle > 0, own.cycle, 1)[:, None] * self.cycles)
                timed, suits = prior.given(LOG_PERIOD, log_period[..., None])
                shares = _by_kind(suits[..., :1] * self.shares)
                found[rows] += trust * (
                    self._of(own, timed, given)[..., None] * shares - found[rows]
                )
        return found

    def seen_at(self, magnitude: Floats) -> Floats:
        """Stars by populations: how common each is at that brightness, from 1 down."""
        above = np.nan_to_num(self.bright[:, 0] - magnitude[:, None]).clip(0, 30)
        return 10 ** (-self.bright[:, 1] * above)

    def _reddened(self, n_stars: int) -> "_Normals":
        means = self.means[:, None] + DUST_MEANS[:, None] * REDDENS
        added = DUST_SPREADS[:, None, None] ** 2 * np.outer(REDDENS, REDDENS)
        return _Normals(
            np.broadcast_to(means, (n_stars, *means.shape)), self.covariances[:, None] + added
        )

    def _of(self, stars: Stars, normals: "_Normals", colours: dict[int, Floats]) -> Floats:
        """Stars by populations."""
        likelihood: Floats = np.ones(normals.means.shape[:-1])
        for at, values in colours.items():
            normals, suits = normals.given(at, values[:, None, None])
            likelihood *= suits

        has_magnitude = np.isfinite(stars.magnitude)[:, None, None]
        to_g = np.nan_to_num(stars.to_g)[:, None, None]
        g_mag = stars.magnitude[:, None, None] + to_g * normals.means[..., COLOUR]
        modulus = np.where(has_magnitude, g_mag, ANY_MAGNITUDE[0]) - normals.means[..., MAGNITUDE]
        both = normals.covariances
        variance = both[..., MAGNITUDE, MAGNITUDE] - 2 * to_g * both[..., COLOUR, MAGNITUDE]
        variance = variance + to_g**2 * (both[..., COLOUR, COLOUR] + 0.1)
        spread = np.sqrt(variance + np.where(has_magnitude, 0.01, ANY_MAGNITUDE[1] ** 2))
        modulus, spread = _single(modulus), _single(spread)

        if (rows := np.isfinite(stars.parallax)).any():
            parallax, error = (_single(x[rows, None, None]) for x in parallax_and_error(stars))
            likelihood[rows] *= _of_parallax(parallax, error, modulus[rows], spread[rows])
        return (likelihood * self._of_place(stars, modulus, spread)).sum(axis=2)

    def _of_place(self, stars: Stars, modulus: Floats, spread: Floats) -> Floats:
        """The chance of so much dust at that distance, times how common such stars are there."""
        kiloparsecs = _ten_to(modulus.clip(-5, 40) / 5 - 2)
        sine = _single(np.abs(_cosine(stars, NORTH_POLE)))[:, None, None]
        is_placed = np.isfinite(sine)
        # In the plane dust grows with distance; out of it the line of sight soon leaves the dust.
        deep = np.minimum(0.03 + 0.45 * kiloparsecs, 1.4)
        layer = np.minimum(deep, np.where(is_placed, 0.03 + 0.06 / np.fmax(sine, 0.02), 0.13))
        through_the_plane = np.where(self.heights < 0.5, 0.45, 0.25) * np.where(
            self.sky == BEYOND, 0.1, 1
        )
        deep_share = np.where(is_placed, 0.03 + 0.3 * np.exp(-5 * sine), through_the_plane[:, None])
        own, deep_share = _single(self.dust)[:, None], _single(deep_share)
        chance = (1 - deep_share) * _dust(layer + own) + deep_share * _dust(deep + own)

        above = np.nan_to_num(sine) * kiloparsecs * _ten_to(-spread / 5)
        common = 0.05 + 0.95 * np.exp((1 - above / _single(self.heights)[:, None]).clip(-50, 0))
        for place, radius, distance in CLOUDS:
            if (rows := _cosine(stars, place) > np.cos(np.radians(radius))).any():
                member = _student(modulus[rows] - distance, np.hypot(spread[rows], 0.2))
                common[rows] = 0.2 + 5 * member
        in_plane, bulge = 1 / (1 + (sine / 0.14) ** 4), _cosine(stars, CENTRE)[:, None, None] > 0.96
        common[:, self.sky == BEYOND] *= np.where(is_placed, 1 - 0.85 * in_plane, 1)
        common[:, self.sky == LENSED] *= np.where(is_placed & ~bulge, 0.1 + 0.3 * in_plane, 1)
        return chance * common

    def check(self, n_features: int, n_classes: int) -> None:
        n = len(self.names)
        self.require(all(isinstance(name, str) for name in (*self.names, *self.kinds)), "names")
        shapes = {
            "shares": (len(self.kinds),),
            "means": (5,),
            "covariances": (5, 5),
            "bright": (2,),
        }
        for name in (*shapes, "cycles", "heights", "dust"):
            self.require_array(name, np.float64, n, *shapes.get(name, ()))
        self.require_array("sky", np.int64, n)


class _Normals(NamedTuple):
    """Means by stars, populations and amounts of dust; all stars share the covariances."""

    means: Floats
    covariances: Floats

    def given(self, measure: int, values: Floats) -> tuple["_Normals", Floats]:
        """What is left to know once a measure is known, and the density of its values."""
        shared = self.covariances[..., measure]
        variance = shared[..., measure] + NOISE[measure] ** 2
        gain, surprise = shared / variance[..., None], values - self.means[..., measure]
        covariances = self.covariances - gain[..., None] * shared[..., None, :]
        reach = 3 * np.sqrt(variance)  # a relation says nothing far beyond its stars
        means = self.means + gain * surprise.clip(-reach, reach)[..., None]
        return _Normals(means, covariances), _student(surprise, np.sqrt(variance))


def _by_kind(shares: Floats) -> Floats:
    return shares / shares.sum(axis=-2, keepdims=True)


def _student(miss: Floats, scale: Floats) -> Floats:
    """Student's density with five degrees of freedom: catalogues have long tails."""
    fall = 5 / (5 + np.square(miss / scale))
    return 0.3796 * fall * fall * fall / scale


def _of_parallax(parallax: Floats, error: Floats, modulus: Floats, spread: Floats) -> Floats:
    """In parallax, not distance, so that a negative or a useless one counts for what it is."""
    total, weights = np.zeros_like(modulus), np.exp(-(NODES**2) / 2)
    blur = np.minimum(0.46 * 0.5 * spread, 0.6)  # each node stands for its neighbourhood
    for node, weight in zip(NODES.tolist(), (weights / weights.sum()).tolist(), strict=True):
        expected = _ten_to(2 - (modulus + 0.87 * node * spread).clip(-6, 40) / 5)
        miss, own = parallax - expected, np.square(blur * expected)
        total += weight * (1 - SPURIOUS_SHARE) * _student(miss, np.sqrt(own + error**2))
        total += (
            weight * SPURIOUS_SHARE * _student(miss, np.sqrt(own + (SPURIOUS_ERROR * error) ** 2))
        )
    return total


def _dust(mean: Floats) -> Floats:
    """The chance of each amount, on the last axis, if reddening is exponential with this mean."""
    edges = _single(DUST_EDGES)
    return np.exp(-edges[:-1] / mean) - np.exp(-edges[1:] / mean)


def _single(values: Floats) -> Floats:
    """Single precision is ample for one factor of a likelihood, and several times as fast."""
    return values.astype(np.float32)


def _ten_to(power: Floats) -> Floats:
    return np.exp(math.log(10) * power)  # NumPy's power is far slower


def _cosine(stars: Stars, place: tuple[float, float]) -> Floats:
    """Of each star's angle from a place."""
    ra, dec, (other_ra, other_dec) = np.radians(stars.ra), np.radians(stars.dec), np.radians(place)
    return np.sin(dec) * np.sin(other_dec) + np.cos(dec) * np.cos(other_dec) * np.cos(ra - other_ra)
