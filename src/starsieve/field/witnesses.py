"""A few stars of a field, kept to say whether a period belongs to a star or to the field."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.curves.bands import offsets_of

ORDINARY = 2.0  # the greatest excess of an ordinary witness
LEAST_WITNESSES, MOST_WITNESSES = 20, 80  # of each kind: ordinary, and the loudest
MOST_POINTS, MOST_TIMES = 40_000, 8_000  # of each kind; of stars that share no exposures
WHITE = np.log(10)  # the power that a tenth of stars with white noise exceed
RED, BY_CHANCE = 2, 8  # times white; the strength that the best of many periods reaches in noise
FOLLOWS, SIGNIFICANT, LEAST_FOLLOWERS = 0.15, 7, 5  # a share of variance; a power; stars
BESIDE = np.array([-3.5, -2, 2, 3.5])  # widths of a peak


class _Table(NamedTuple):
    """`terms` is sparse, stars by `time`, and its Fourier sums have unit power in noise.

    `variance` is each star's, in units of the field's.
    """

    terms: Any
    time: Floats
    variance: Floats


@dataclass(frozen=True)
class Witnesses:
    """Corrected curves, one after another. Their points on one exposure have one time."""

    time: Floats
    value: Floats
    error: Floats
    n_points: Integers
    is_ordinary: Mask

    @cached_property
    def _table(self) -> "_Table":
        """Made for the first period, since most fields of a run without a search never need it."""
        from scipy.sparse import csr_array

        (time, column), ends = np.unique(self.time, return_inverse=True), offsets_of(self.n_points)
        owns = map(slice, ends[:-1], ends[1:])
        terms, variance = zip(*(_terms(self.value[o], self.error[o]) for o in owns), strict=True)
        table = csr_array((np.concatenate(terms), column, ends))
        return _Table(table, time - time[0], np.array(variance))

    def weigh(self, curve: tuple[Floats, Floats, Floats], period: float) -> tuple[bool, float]:
        """Whether many stars share this star's period, and its strength.

        That is its power over the one that a tenth of the ordinary stars exceed at this period.
        """
        (time, value, error), (terms, times, _) = curve, self._table
        # A binary's power lies at half of its period.
        frequencies = np.array([1, 2]) / period
        own = _power(_terms(value, error)[0][None], time - time[0], frequencies)[0]
        frequency = frequencies[own.argmax()]
        power = _power(terms, times, np.array([frequency]))[:, 0]
        # Powers are exponential, so a low quantile, which faint variables spare, gives a high one.
        level = np.quantile(power[self.is_ordinary], 0.4) * WHITE / -np.log(0.6)
        strength = float(own.max() / max(level, WHITE))
        n_followers = self._followers(power[:, None])[0]
        if n_followers >= LEAST_FOLLOWERS:
            # Slow or crowded variables have neighbouring periods too.
            beside = _power(terms, times, frequency + BESIDE / max(times[-1], 1e-3))
            n_followers -= 3 * self._followers(beside).mean()
        is_red = level > RED * WHITE and strength < BY_CHANCE
        return bool(is_red or n_followers >= LEAST_FOLLOWERS), strength

    def _followers(self, power: Floats) -> Floats:
        least = self._table.variance * np.maximum(SIGNIFICANT, FOLLOWS * self.n_points / 2)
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
