"""The discretisers and criteria straight from their definitions, to test the kernels against."""

from collections import Counter
from itertools import pairwise
from math import log2

import numpy as np


def entropy(*columns):
    counts = Counter(zip(*columns, strict=True)).values()
    return -sum(count / sum(counts) * log2(count / sum(counts)) for count in counts)


def information(x, y):
    return entropy(x) + entropy(y) - entropy(x, y)


def uncertainty(x, y):
    return 2 * information(x, y) / (entropy(x) + entropy(y))


def midpoints(x):
    return [(low + high) / 2 for low, high in pairwise(np.unique(x))]


def mdl_cuts(x, y):
    def left_over(cut):
        return sum(side.mean() * entropy(y[side]) for side in (x <= cut, x > cut))

    candidates = midpoints(x)
    if not candidates:
        return []
    cut = min(candidates, key=lambda cut: round(left_over(cut), 10))
    low, high = x <= cut, x > cut
    bits = [len(set(part)) * entropy(part) for part in (y, y[low], y[high])]
    cost = log2(len(candidates)) + log2(3 ** len(set(y)) - 2) - bits[0] + bits[1] + bits[2]
    if entropy(y) - left_over(cut) <= max(cost / len(x), 0):
        return []
    return [*mdl_cuts(x[low], y[low]), cut, *mdl_cuts(x[high], y[high])]


def cuts(x, y, discretizer, n_bins):
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    gaps = midpoints(x)
    if discretizer is None or len(gaps) < 2:
        return gaps
    if discretizer == "mdl":
        return mdl_cuts(x, y)
    if discretizer == "equal-width":
        return np.linspace(x.min(), x.max(), n_bins + 1)[1:-1]
    if discretizer == "median":
        return [next((gap for gap in gaps if gap >= np.median(x)), gaps[-1])]
    nearest = {
        min(gaps, key=lambda gap: abs((x < gap).sum() * n_bins - quantile * len(x)))
        for quantile in range(1, n_bins)
    }
    return sorted(nearest)


def binned(x, cuts):
    """A missing cell is the level -1, unless the column has no other levels to tell apart."""
    return np.where(np.isnan(x) & (len(cuts) > 0), -1, np.searchsorted(cuts, x))


def greedy(method, columns, y):
    """The ranking of all columns that vary, as (column, score)."""

    def score(x, picked):
        if not picked:
            return information(x, y)
        if method == "mrmr":
            return information(x, y) - np.mean([information(x, z) for z in picked])
        joint = [entropy(x, z) + entropy(y) - entropy(x, z, y) for z in picked]
        if method == "jmi":
            return sum(joint)
        given = [both - information(z, y) for both, z in zip(joint, picked, strict=True)]
        return min(information(x, y), *given)

    rest, ranking = [at for at, x in enumerate(columns) if len(set(x)) > 1], []
    while rest:
        scores = {at: score(columns[at], [columns[z] for z, _ in ranking]) for at in rest}
        best = next(at for at in rest if scores[at] >= max(scores.values()) - 1e-12)
        ranking.append((best, scores[best]))
        rest.remove(best)
    return ranking


def fcbf(columns, y):
    su = [round(uncertainty(x, y), 11) for x in columns]
    kept = []
    for at in sorted(range(len(columns)), key=lambda at: -su[at]):
        if not kept or (
            su[at] > 0 and all(uncertainty(columns[at], columns[z]) < su[at] - 1e-10 for z in kept)
        ):
            kept.append(at)
    return kept
