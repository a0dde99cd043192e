"""Weights for logged counts, from the trend of their variance (Law et al. 2014)."""

import numpy as np

from starsieve.arrays import Floats
from starsieve.compiled import vector_kernel

SPAN = 0.5  # the share of the columns that each point of the trend is fitted to
N_ROBUST_ROUNDS = 3


def voom_weights(logs: Floats, basis: Floats, library_sizes: Floats) -> Floats:
    """The precision of each of these log counts per million. `basis` spans the whole design."""
    df = len(logs) - basis.shape[1]
    if df < 1 or logs.shape[1] < 2:
        return np.ones_like(logs)
    fitted = basis @ (basis.T @ logs)
    residuals = logs - fitted
    deviations = np.sqrt(np.einsum("rc,rc->c", residuals, residuals) / df)
    to_counts = np.log2(library_sizes + 1) - np.log2(1e6)
    knots, trend = lowess(logs.mean(axis=0) + to_counts.mean(), np.sqrt(deviations))
    fitted += to_counts[:, None]
    roots = np.interp(fitted.T, knots, np.maximum(trend, 1e-6)).T  # a column's cells lie together
    roots *= roots
    return 1 / (roots * roots)


def lowess(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Cleveland's (1979) robust local lines, at points about a hundredth of the range apart."""
    order = np.argsort(x)
    x, y, step = x[order], y[order], 0.01 * np.ptp(x)
    places = [x[0]]
    while places[-1] < x[-1]:
        following, within_step = x.searchsorted([places[-1], places[-1] + step], "right")
        places.append(x[max(following, within_step - 1)])
    knots, n_near = np.array(places), max(2, int(SPAN * len(x) + 1e-7))
    # The nearest points are a run, which moves on once the knot is past the middle of its ends.
    first = ((x[:-n_near] + x[n_near:]) / 2).searchsorted(knots)
    radii = np.maximum(knots - x[first], x[first + n_near - 1] - knots)
    reach = np.array([x.searchsorted(knots - radii), x.searchsorted(knots + radii, "right")])
    trend, trust = np.empty(len(knots)), np.ones(len(x))
    for _ in range(1 + N_ROBUST_ROUNDS):
        _local_lines(x, y, trust, knots, radii, reach.astype(np.uint64), trend)
        misses = np.abs(y - np.interp(x, knots, trend))
        if (far := 6 * np.median(misses)) <= 1e-7 * misses.mean():
            break
        trust = np.maximum(1 - (misses / far) ** 2, 0) ** 2
    return knots, trend


@vector_kernel
def _local_lines(
    x: Floats, y: Floats, trust: Floats, knots: Floats, radii: Floats, reach: Floats, trend: Floats
) -> None:
    for at in range(len(knots)):
        total = sum_x = sum_y = sum_xx = sum_xy = 0.0
        knot, scale = knots[at], 1 / max(radii[at], 1e-300)
        for i in range(reach[0, at], reach[1, at]):
            offset = x[i] - knot
            distance = abs(offset) * scale
            nearness = max(1 - distance * distance * distance, 0.0)
            weight = trust[i] * nearness * nearness * nearness
            total += weight
            sum_x += weight * offset
            sum_y += weight * y[i]
            sum_xx += weight * offset * offset
            sum_xy += weight * offset * y[i]
        if total > 0:
            mean_x, trend[at] = sum_x / total, sum_y / total
            variance = sum_xx / total - mean_x * mean_x
            if variance > (0.001 * (x[-1] - x[0])) ** 2:
                trend[at] -= mean_x * (sum_xy / total - mean_x * trend[at]) / variance
