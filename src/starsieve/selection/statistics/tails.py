"""The upper tail of the F distribution as a logarithm, which does not round to zero."""

import math

import numpy as np

from starsieve.arrays import Floats
from starsieve.compiled import inlined, kernel


@kernel
def log_f_tail(ratios: Floats, df1: Floats, df2: Floats) -> Floats:
    """log P(F > ratio), from the incomplete beta function I_x(df2 / 2, df1 / 2)."""
    logs = np.empty(len(ratios))
    a = b = log_beta = 0.0
    for at in range(len(ratios)):
        if df2[at] != 2 * a or df1[at] != 2 * b:
            a, b = df2[at] / 2, df1[at] / 2
            log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
        odds = min(max(ratios[at] * b / a, 1e-300), 1e300)
        x = 1 / (1 + odds)
        front = b * math.log(odds) - (a + b) * math.log1p(odds) - log_beta
        if odds * a > b + 3:  # nearer the middle, the other tail's series is quicker
            logs[at] = front + math.log(_continued_fraction(a, b, x) / a)
        else:
            logs[at] = math.log1p(-math.exp(front) * _series(b, a, odds * x) / b)
    return logs


@inlined
def _series(a: float, b: float, x: float) -> float:
    """The hypergeometric series F(a + b, 1; a + 1; x) of DLMF 8.17.8."""
    total = term = 1.0
    n = 0.0
    while term > 1e-13 * total:
        term *= x * ((a + b + n) / (a + 1 + n))
        total += term
        n += 1
    return total


@inlined
def _continued_fraction(a: float, b: float, x: float) -> float:
    """The same function as 1 / (1 + d1 / (1 + d2 / (1 + ...))), by DLMF 8.17.22."""
    last_above, last_below, above, below = 0.0, 1.0, 1.0, 1.0
    for m in range(10_000):
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        before = above
        last_above, last_below = above + odd * last_above, below + odd * last_below
        above, below = last_above + even * above, last_below + even * below
        scale = 1 / below
        last_above, last_below, above, below = (
            last_above * scale,
            last_below * scale,
            above * scale,
            1.0,
        )
        if abs(above - before) < 1e-13 * above:
            break
    return above
