"""Join cells of time into exposures, and find those on which many stars jump."""

import math

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers, Mask
from starsieve.compiled import kernel
from starsieve.field.counts import LOG_STEP

# Heliocentric corrections spread one exposure over a minute for each seven degrees of sky.
WIDEST_GAP, WIDEST_SPREAD = 2 / 1440, 10 / 1440  # days

# For each kind of deviation: its rate in good data, and the share of stars that spoils an exposure.
# Leaps are so rare that they show a fault on a small part of the field, such as one chip.
RATES = {"jumps": (0.01, 0.15), "leaps": (0.001, 0.015)}
TIMES_USUAL = 5
FALSE_ALARM = 0.01  # for all of a band's exposures together
LEAST_GROUP = 0.1  # of an exposure's stars


def find_exposures(points: pl.DataFrame, cell_width: float) -> pl.DataFrame:
    """From one band's `Counts.points`: `start`, `end`, `n_stars`, `n_jumping` and `is_bad`."""
    cells = points.group_by("cell").agg(pl.col("n", "log_gap").sum()).sort("cell")
    time = cells["cell"].to_numpy() * cell_width
    cadence = np.exp(cells["log_gap"].to_numpy() / cells["n"].to_numpy() * LOG_STEP)
    is_first = _starts(time, cadence, cell_width)
    exposure = (np.cumsum(is_first) - 1)[cells["cell"].search_sorted(points["cell"]).to_numpy()]
    n_exposures, group = int(is_first.sum()), points["group"].to_numpy()

    def total(name: str, rows: Mask | slice = slice(None)) -> Integers:
        counts = points[name].to_numpy()[rows]
        return np.bincount(exposure[rows], counts, n_exposures).astype(np.int64)

    n_stars, is_bad = total("n"), np.zeros(n_exposures, bool)
    # Clouds and bad flat fields show in the bright stars long before the faint ones.
    for brighter in (group <= limit for limit in np.unique(group)):
        n = total("n", brighter)
        for kind, rates in RATES.items():
            is_bad |= too_many(total(kind, brighter), n, *rates) & (n >= LEAST_GROUP * n_stars)
    return pl.DataFrame(
        {
            "start": time[is_first],
            "end": time[np.roll(is_first, -1)] + cell_width,
            "n_stars": n_stars,
            "n_jumping": total("jumps"),
            "is_bad": is_bad,
        }
    )


def too_many(deviant: Integers, n: Integers, good_rate: float, bad_share: float) -> Mask:
    """Where the share is large, far above the field's usual one, and beyond chance."""
    share = deviant / np.maximum(n, 1)
    is_calm = share <= np.quantile(share, 0.75, weights=n, method="inverted_cdf")
    usual = max(deviant[is_calm].sum() / n[is_calm].sum(), good_rate)
    if not (is_large := share >= max(bad_share, TIMES_USUAL * usual)).any():
        return is_large
    # Good exposures differ too, hence twice the usual share.
    is_large[is_large] = _tail(deviant[is_large], n[is_large], 2 * usual) < FALSE_ALARM / len(n)
    return is_large


def _tail(least: Integers, n: Integers, rate: float) -> Floats:
    """The binomial chance of `least` or more, far above the mean. SciPy is slow to import."""
    log_factorial = np.vectorize(lambda k: math.lgamma(k + 1), otypes=[float])
    ways = log_factorial(n) - log_factorial(least) - log_factorial(n - least)
    k = least[:, None] + np.arange(40)  # each term is under half of the one before
    first = np.exp(ways + least * np.log(rate) + (n - least) * np.log1p(-rate))
    steps = (n[:, None] - k) / (k + 1) * rate / (1 - rate)
    return first * (1 + steps.cumprod(axis=1).sum(axis=1))


@kernel
def _starts(time: Floats, cadence: Floats, cell_width: float) -> Mask:
    """An exposure ends at a gap, or before its stars come round again."""
    is_first = np.zeros(len(time), np.bool_)
    start = previous = -np.inf
    for i in range(len(time)):
        spread = time[i] + cell_width - start
        if time[i] - previous > WIDEST_GAP or spread > min(0.9 * cadence[i], WIDEST_SPREAD):
            is_first[i], start = True, time[i]
        previous = time[i]
    return is_first
