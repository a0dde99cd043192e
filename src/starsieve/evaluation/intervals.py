"""95% confidence intervals of proportions."""

import numpy as np

from starsieve.arrays import Floats

Z = 1.959963984540054  # the normal distribution's 97.5% point


def wilson(share: Floats | float, trials: Floats | float) -> Floats:
    """Wilson's score interval, as (low, high) along a new last axis. NaN without trials."""
    share, trials = np.asarray(share, dtype=float), np.asarray(trials, dtype=float)
    centre = share * trials + Z**2 / 2
    reach = Z * np.sqrt(share * (1 - share) * trials + Z**2 / 4)
    bounds = np.stack([centre - reach, centre + reach], axis=-1) / (trials + Z**2)[..., None]
    return np.clip(bounds, 0, 1)


def interval_of_mean(shares: Floats, intervals: Floats) -> Floats:
    """The interval of the mean of independent proportions, from the interval of each.

    Each side's distances add in quadrature, as in Newcombe's interval for a difference.
    """
    reach = np.sqrt(((intervals - shares[:, None]) ** 2).sum(axis=0)) / len(shares)
    return shares.mean() + reach * [-1, 1]
