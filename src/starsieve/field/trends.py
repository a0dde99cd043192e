"""What the stars of one field share in one band, and its removal from any of its stars.

A star's magnitude on an exposure is its mean, plus the exposure's zero point at that mean, plus
its own multiple of each of a few patterns in time, plus noise. The patterns are SysRem's (Tamuz,
Mazeh & Zucker 2005): they catch whatever goes with colour, position or a close neighbour.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.compiled import kernel, vector_kernel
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
        tables = self.knots, self.common, self.zero, self.noise, self.is_bad
        if len(self.common) == 1:
            rows[curves.points] = NONE
        points = curves.first, curves.last, rows, value, error
        longest = int(curves.n_points.max(initial=0))
        return Levels(*_remove(*points, *tables, self.patterns, self.usual, self.most, longest))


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
    longest: int,
) -> Floats:
    found, n_patterns = np.zeros((5, len(first))), patterns.shape[1]
    # The curve's patterns, a constant and the curve itself, each times its precision.
    series, rest = np.zeros((n_patterns + 2, longest)), np.zeros(longest)
    normal, vectors = np.zeros((n_patterns + 2, n_patterns + 2)), np.zeros((2, n_patterns))
    one, own, multiples, sizes = n_patterns, n_patterns + 1, vectors[0], vectors[1]
    for curve in range(len(first)):
        points, length = slice(first[curve], last[curve]), last[curve] - first[curve]
        values, errors, row_of = value[points], error[points], rows[points]
        n, mean, precision = 0, 0.0, 0.0
        for i in range(length):
            if not is_bad[row_of[i]]:
                n += 1
                mean += values[i] - common[row_of[i]]
                precision += 1 / errors[i]
        mean, stated, knot = mean / n, n / precision, 0
        while knot < len(knots) - 2 and mean > knots[knot + 1]:
            knot += 1
        high = min(max((mean - knots[knot]) / (knots[knot + 1] - knots[knot]), 0.0), 1.0)
        low, unit = 1 - high, precision / n
        for i in range(length):
            row = row_of[i]
            values[i] -= low * zero[row, knot] + high * zero[row, knot + 1]
            factor = low * noise[row, knot] + high * noise[row, knot + 1]
            errors[i] = np.inf if is_bad[row] else factor * (errors[i] * unit if unit > 0 else 1.0)
            series[one, i] = weight = 1 / errors[i]
            series[own, i] = weight * (values[i] - mean)
            for k in range(n_patterns):
                series[k, i] = weight * patterns[row, k]
        found[0, curve], found[1, curve], found[2, curve], found[4, curve] = mean, stated, np.nan, 1
        if n < MIN_POINTS:
            continue
        _products(series, length, normal)
        for k in range(n_patterns):
            multiples[k], sizes[k] = 0.0, low * usual[knot, k] + high * usual[knot + 1, k]

        # First a free fit. What it leaves, and how slowly that changes, is the noise of the second:
        # so a variable star, which no pattern explains, loses next to nothing.
        variance, fading = 0.0, 1 - 1 / (1 + min(n / 20, 20))
        for _ in range(2 if n_patterns else 1):
            reach = 0.0
            for _ in range(8):
                reach = 0.0
                for k in range(n_patterns):
                    prior = (TAIL * sizes[k] ** 2 + multiples[k] ** 2) / (TAIL + 1)
                    left = normal[own, k] + normal[k, k] * multiples[k]
                    for m in range(n_patterns):
                        left -= normal[k, m] * multiples[m]
                    multiples[k] = left / (normal[k, k] + variance / prior + 1e-9 * n)
                    reach += (multiples[k] / (low * most[knot, k] + high * most[knot + 1, k])) ** 2
            for i in range(length):
                rest[i] = series[own, i]
            unusual = 0.0
            for k in range(n_patterns):
                multiples[k] = multiple = multiples[k] / np.sqrt(max(reach, 1.0))
                unusual += max(multiple**2 - (UNUSUAL * sizes[k]) ** 2, 0.0)
                for i in range(length):
                    rest[i] -= multiple * series[k, i]
            squares = slow = running = largest = second = 0.0
            for i in range(length):
                square, running = rest[i] ** 2, fading * running + rest[i]
                squares, slow = squares + square, slow + running**2
                largest, second = max(largest, square), max(second, min(largest, square))
            slow *= 1 - fading**2
            variance = max(squares, SLOW_WEIGHT * slow - (SLOW_WEIGHT - 1) * squares)
            variance /= max(n - 1 - n_patterns, 1)
            if second > 0:  # one stray point is no scatter, so it counts as the next largest does
                found[2, curve] = np.sqrt((squares - largest + second) / (n - 1))
                found[3, curve], found[4, curve] = np.sqrt(unusual), slow / squares
        for i in range(length if n_patterns else 0):
            if series[one, i] > 0:
                values[i] -= (series[own, i] - rest[i]) * errors[i]
    return found


@vector_kernel
def _products(series: Floats, length: int, normal: Floats) -> None:
    """Centre the rows of `series` on the last but one, and put their products in `normal`."""
    one = series[len(series) - 2]
    for k in range(len(series)):
        if k != len(series) - 2:
            row, total, along = series[k], 0.0, 0.0
            for i in range(length):
                total += one[i] * one[i]
                along += one[i] * row[i]
            for i in range(length):
                row[i] -= along / total * one[i]
            for m in range(k + 1):
                other, product = series[m], 0.0
                for i in range(length):
                    product += row[i] * other[i]
                normal[k, m] = normal[m, k] = product
