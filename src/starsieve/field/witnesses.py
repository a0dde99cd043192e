"""A few stars of a field, kept to say whether a period belongs to a star or to the field."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.curves.bands import offsets_of
from starsieve.field.finding import BandCurves

ORDINARY = 2.0  # the greatest excess of an ordinary witness
LEAST_WITNESSES, MOST_WITNESSES = 20, 80  # of each kind: ordinary, and the loudest
MOST_POINTS, MOST_TIMES = 40_000, 8_000  # of each kind; of stars that share no exposures
WHITE = np.log(10)  # the power that a tenth of stars with white noise exceed
RED, BY_CHANCE = 2, 8  # times white; the strength that the best of many periods reaches in noise
FOLLOWS, SIGNIFICANT, LEAST_FOLLOWERS = 0.15, 7, 5  # a share of variance; a power; stars
BESIDE = np.array([-3.5, -2, 2, 3.5])  # widths of a peak


@dataclass(frozen=True)
class Witnesses:
    """`terms` is a sparse table of stars by `time`, whose Fourier sums have unit power in noise.

    `variance` is each star's, in units of the field's, and `n_points` its length.
    """

    time: Floats
    terms: Any
    variance: Floats
    n_points: Integers
    is_ordinary: Mask

    @classmethod
    def of(
        cls, curves: BandCurves, is_ordinary: Mask, time: Floats, value: Floats, error: Floats
    ) -> "Witnesses":
        """From corrected curves, whose points on one exposure have one time."""
        from scipy.sparse import csr_array

        time, column = np.unique(time[curves.points], return_inverse=True)
        owns = map(slice, curves.first, curves.last)
        terms, variance = zip(*(_terms(value[own], error[own]) for own in owns), strict=True)
        table = csr_array((np.concatenate(terms), column, offsets_of(curves.n_points)))
        return cls(time - time[0], table, np.array(variance), curves.n_points, is_ordinary)

    def weigh(self, curve: tuple[Floats, Floats, Floats], period: float) -> tuple[bool, float]:
        """Whether many stars share this star's period, and its strength.

        That is its power over the one that a tenth of the ordinary stars exceed at this period.
        """
        time, value, error = curve
        # A binary's power lies at half of its period.
        frequencies = np.array([1, 2]) / period
        own = _power(_terms(value, error)[0][None], time - time[0], frequencies)[0]
        frequency = frequencies[own.argmax()]
        power = _power(self.terms, self.time, np.array([frequency]))[:, 0]
        # Powers are exponential, so a low quantile, which faint variables spare, gives a high one.
        level = np.quantile(power[self.is_ordinary], 0.4) * WHITE / -np.log(0.6)
        strength = float(own.max() / max(level, WHITE))
        n_followers = self._followers(power[:, None])[0]
        if (
            n_followers >= LEAST_FOLLOWERS
        ):  # slow or crowded variables have neighbouring periods too
            beside = _power(self.terms, self.time, frequency + BESIDE / max(self.time[-1], 1e-3))
            n_followers -= 3 * self._followers(beside).mean()
        is_red = level > RED * WHITE and strength < BY_CHANCE
        return bool(is_red or n_followers >= LEAST_FOLLOWERS), strength

    def _followers(self, power: Floats) -> Floats:
        least = self.variance * np.maximum(SIGNIFICANT, FOLLOWS * self.n_points / 2)
        return (power > least[:, None]).sum(axis=0).astype(float)


def choose_witnesses(excess: Floats, n_points: Integers, is_shared: bool) -> Integers:
    """The places of the witnesses among stars in random order."""
    is_ordinary = excess < ORDINARY
    affordable = int((MOST_POINTS if is_shared else MOST_TIMES) / n_points.mean())
    n = min(max(affordable, LEAST_WITNESSES), MOST_WITNESSES)
    loudest = np.argsort(-np.nan_to_num(excess), kind="stable")[:n]
    return np.append(np.flatnonzero(is_ordinary)[:n], loudest[~is_ordinary[loudest]])


def _terms(value: Floats, error: Floats) -> tuple[Floats, float]:
    weight = error**-2
    rest = value - weight @ value / weight.sum()
    return weight * rest / np.sqrt(weight.sum()), float(np.mean(weight * rest**2))


def _power(terms: Any, time: Floats, frequencies: Floats) -> Floats:
    """By star and frequency."""
    angle = (2 * np.pi * (np.outer(time, frequencies) % 1)).astype(np.float32)
    return (terms @ np.cos(angle)) ** 2 + (terms @ np.sin(angle)) ** 2
