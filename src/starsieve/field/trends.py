"""What the stars of one field share in one band, and its removal from any of its stars.

A star's magnitude on an exposure is its mean, plus the exposure's zero point at that mean, plus
its own multiple of each of a few patterns in time, plus noise. The patterns are SysRem's (Tamuz,
Mazeh & Zucker 2005): they catch whatever goes with colour, position or a close neighbour.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.compiled import kernel
from starsieve.field.deviations import MIN_POINTS
from starsieve.field.finding import NONE, BandCurves

TAIL = 3.0  # degrees of freedom of the prior on a star's multiple of a pattern
SLOW_WEIGHT = 3.0  # the fit has already hidden part of what changes slowly
UNUSUAL = 2.5  # times the usual multiple


class Levels(NamedTuple):
    """Of each corrected curve, in magnitudes but for the last."""

    mean: Floats
    error: Floats  # the usual stated one
    scatter: Floats  # for a point with that error; NaN for a short curve
    unusual: Floats  # how much more it lost to the patterns than is usual
    redness: Floats  # the variance of its running mean, over that of white noise


@dataclass(frozen=True)
class Trends:
    """Tables with a row an exposure, and a last row for points on none of them.

    Attributes
    ----------
    knots : ndarray
        Two or more ascending magnitudes, between which tables are interpolated.
    common : ndarray
        The zero point of all stars.
    zero, noise : ndarray
        By knot, the zero point and a factor for stated errors.
    is_bad : ndarray of bool
    patterns : ndarray
        A column for each.
    usual, most : ndarray
        By knot and pattern, the usual multiple and the largest that a star may lose.
    """

    knots: Floats
    common: Floats
    zero: Floats
    noise: Floats
    is_bad: Mask
    patterns: Floats
    usual: Floats
    most: Floats

    @classmethod
    def none(cls) -> "Trends":
        """The trends of stars that share no exposures, which change no magnitude."""
        tables = np.zeros(1), np.zeros((1, 2)), np.ones((1, 2)), np.zeros(1, bool)
        return cls(np.arange(2.0), *tables, np.zeros((1, 0)), *np.zeros((2, 2, 0)))

    def remove(self, curves: BandCurves, rows: Integers, value: Floats, error: Floats) -> Levels:
        """Correct `value` in place, and make `error` relative to its curve's usual one.

        A point on a bad exposure gets an infinite error.
        """
        tables = self.knots, self.common, self.zero, self.noise, self.is_bad, self.patterns
        if len(self.common) == 1:
            rows[curves.points] = NONE
        points = curves.first, curves.last, rows, value, error
        return Levels(*_remove(*points, *tables, self.usual, self.most))


@kernel
def _remove(
    first: Integers,
    last: Integers,
    rows: Integers,
    value: Floats,
    error: Floats,
    knots: Floats,
    common: Floats,
    zero: Floats,
    noise: Floats,
    is_bad: Mask,
    patterns: Floats,
    usual: Floats,
    most: Floats,
) -> Floats:
    found, n_patterns = np.zeros((5, len(first))), patterns.shape[1]
    normal, vectors = np.zeros((n_patterns, n_patterns)), np.zeros((4, n_patterns))
    sums, projections, multiples, sizes = vectors[0], vectors[1], vectors[2], vectors[3]
    for curve in range(len(first)):
        n, mean, precision = 0, 0.0, 0.0
        for i in range(first[curve], last[curve]):
            if not is_bad[rows[i]]:
                n += 1
                mean += value[i] - common[rows[i]]
                precision += 1 / error[i]
        mean, stated, knot = mean / n, n / precision, 0
        while knot < len(knots) - 2 and mean > knots[knot + 1]:
            knot += 1
        high = min(max((mean - knots[knot]) / (knots[knot + 1] - knots[knot]), 0.0), 1.0)
        low, total, level = 1 - high, 0.0, 0.0
        normal.fill(0.0)
        vectors.fill(0.0)
        for i in range(first[curve], last[curve]):
            row = rows[i]
            if is_bad[row]:
                error[i] = np.inf
                continue
            value[i] -= low * zero[row, knot] + high * zero[row, knot + 1]
            error[i] = error[i] / stated if stated > 0 else 1.0
            error[i] *= low * noise[row, knot] + high * noise[row, knot + 1]
            weight = 1 / error[i] ** 2
            total += weight
            level += weight * (value[i] - mean)
            for k in range(n_patterns):
                weighted = weight * patterns[row, k]
                sums[k] += weighted
                projections[k] += weighted * (value[i] - mean)
                for m in range(k + 1):
                    normal[k, m] += weighted * patterns[row, m]
        for k in range(n_patterns):  # measure everything from its weighted mean
            projections[k] -= sums[k] * level / total
            sizes[k] = low * usual[knot, k] + high * usual[knot + 1, k]
            for m in range(k + 1):
                normal[k, m] = normal[m, k] = normal[k, m] - sums[k] * sums[m] / total

        # First a free fit. What it leaves, and how slowly that changes, is the noise of the second:
        # so a variable star, which no pattern explains, loses next to nothing.
        variance, unusual, scatter, redness = 0.0, 0.0, np.nan, 1.0
        fading = 1 - 1 / (1 + min(n / 20, 20))
        for is_last in (False, True):
            if n < MIN_POINTS or not (is_last or n_patterns):
                continue
            reach = 0.0
            for _ in range(8):
                reach = 0.0
                for k in range(n_patterns):
                    prior = (TAIL * sizes[k] ** 2 + multiples[k] ** 2) / (TAIL + 1)
                    rest = projections[k] + normal[k, k] * multiples[k]
                    for m in range(n_patterns):
                        rest -= normal[k, m] * multiples[m]
                    multiples[k] = rest / (normal[k, k] + variance / prior + 1e-9 * total)
                    reach += (multiples[k] / (low * most[knot, k] + high * most[knot + 1, k])) ** 2
            centre, unusual = mean + level / total, 0.0
            for k in range(n_patterns):
                multiples[k] /= np.sqrt(max(reach, 1.0))
                unusual += max(multiples[k] ** 2 - (UNUSUAL * sizes[k]) ** 2, 0.0)
                centre -= multiples[k] * sums[k] / total
            squares = slow = running = largest = second = 0.0
            for i in range(first[curve], last[curve]):
                rest = value[i]
                for k in range(n_patterns):
                    rest -= multiples[k] * patterns[rows[i], k]
                value[i] = rest if is_last else value[i]
                rest = (rest - centre) / error[i]
                squares += rest**2
                running = fading * running + rest
                slow += running**2 * (1 - fading**2)
                largest, second = max(largest, rest**2), max(second, min(largest, rest**2))
            variance = max(squares, SLOW_WEIGHT * slow - (SLOW_WEIGHT - 1) * squares)
            variance /= max(n - 1 - n_patterns, 1)
            if second > 0:  # one stray point is no scatter, so it counts as the next largest does
                scatter, redness = np.sqrt((squares - largest + second) / (n - 1)), slow / squares
        found[0, curve], found[1, curve], found[2, curve] = mean, stated, scatter
        found[3, curve], found[4, curve] = np.sqrt(unusual), redness
    return found
