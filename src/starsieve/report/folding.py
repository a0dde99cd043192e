"""A light curve in phase."""

import numpy as np

from starsieve.arrays import Floats, Integers

MOST_WILD_POINTS = 2  # more than that on one side may be a narrow eclipse


def two_cycles(time: Floats, period: float, epoch: float) -> tuple[Floats, Integers]:
    """Phases from 0 to 2, and the point that each belongs to."""
    phase = (time - (epoch if np.isfinite(epoch) else time[0])) / period % 1
    return np.concatenate([phase, phase + 1]), np.tile(np.arange(len(time)), 2)


def magnitude_limits(magnitudes: Floats) -> tuple[float, float]:
    """The faint and the bright end of an axis. One wild point must not flatten the others."""
    wild = min(MOST_WILD_POINTS, len(magnitudes) // 10)
    low, high = np.sort(magnitudes)[[wild, -1 - wild]]
    reach = 3 * (high - low) or np.inf
    seen = magnitudes[(magnitudes >= low - reach) & (magnitudes <= high + reach)]
    margin = 0.08 * np.ptp(seen) or 0.1
    return seen.max() + margin, seen.min() - margin
