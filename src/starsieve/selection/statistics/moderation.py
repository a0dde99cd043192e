"""Shrink each column's variance towards those of the others (Smyth 2004; Law et al. 2014)."""

import numpy as np
from scipy import special

from starsieve.arrays import Floats, Integers

LEAST_VARIANCE = 1e-5  # as a share of the median, so that a variance of zero has a logarithm


def moderate(variances: Floats, df: Integers, levels: Floats | None = None) -> tuple[Floats, float]:
    """The posterior variances, and the degrees of freedom that the prior adds.

    The prior, a scaled inverse chi-square, is fitted by the moments of the log variances. With
    `levels`, its scale is a smooth function of each column's mean. Every `df` is above zero.
    """
    if len(variances) < 2:
        return variances, 0.0
    floored = variances
    if variances.min() <= LEAST_VARIANCE * 2 * variances.mean():  # the median is at most 2 means
        floored = np.maximum(variances, LEAST_VARIANCE * (np.median(variances) or 1))
    counts = np.bincount(df)
    seen = np.flatnonzero(counts)
    bias = np.zeros(len(counts))
    bias[seen] = special.digamma(seen / 2) - np.log(seen / 2)
    logs = np.log(floored) - bias[df]
    fitted, n_terms = (logs.mean(), 1) if levels is None else _trend(levels, logs)
    from_sampling = counts[seen] @ special.zeta(2, seen / 2) / len(df)
    excess = ((logs - fitted) ** 2).sum() / (len(logs) - n_terms) - from_sampling
    if excess <= 0:  # the columns differ no more than samples of one variance would
        return np.full(len(logs), floored.mean() if n_terms == 1 else np.exp(fitted)), np.inf
    prior_df = 2 * _inverse_trigamma(excess)
    prior = np.exp(fitted + special.digamma(prior_df / 2) - np.log(prior_df / 2))
    return (prior_df * prior + df * variances) / (prior_df + df), prior_df


def _trend(levels: Floats, logs: Floats) -> tuple[Floats, int]:
    """A natural cubic spline through `logs`, with as many terms as limma gives it."""
    n_terms = 1 + sum(len(levels) >= least for least in (3, 6, 30))
    knots = np.unique(np.quantile(levels, np.linspace(0, 1, min(n_terms, len(set(levels))))))
    span = np.ptp(knots) or 1.0
    x, knots = (levels - knots[0]) / span, (knots - knots[0]) / span
    cubes = [np.maximum(x - knot, 0) ** 3 / (1 - knot) for knot in knots[:-1]]
    terms = [np.ones_like(x), x, *(cube - cubes[-1] for cube in cubes[:-1])]
    basis = np.column_stack(terms[: len(knots)])
    coefficients, _, rank, _ = np.linalg.lstsq(basis, logs)
    return basis @ coefficients, int(rank)


def _inverse_trigamma(value: float) -> float:
    """Newton's method on the reciprocal, which is nearly linear (Smyth 2004, appendix)."""
    x = 0.5 + 1 / value
    for _ in range(60):
        trigamma, slope = special.zeta(2, x), -2 * special.zeta(3, x)
        step = trigamma * (1 - trigamma / value) / slope
        x += step
        if abs(step) < 1e-10 * x:
            break
    return float(x)
