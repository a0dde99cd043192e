"""95% confidence intervals of proportions, and of the area under a ROC curve."""

import numpy as np

from starsieve.arrays import Floats, Integers, Mask

Z = 1.959963984540054  # the normal distribution's 97.5% point
# Each fold's model learns from the other folds' test rows, so their errors go together. Nadeau and
# Bengio (2003) multiply the variance by 1 + k / (k - 1) for k folds: at most this, from 3 folds on.
FOLD_INFLATION = 2.5


def wilson(share: Floats | float, trials: Floats | float) -> Floats:
    """Wilson's score interval, as (low, high) along a new last axis. NaN without trials."""
    share, trials = np.asarray(share, dtype=float), np.asarray(trials, dtype=float)
    centre = share * trials + Z**2 / 2
    reach = Z * np.sqrt(share * (1 - share) * trials + Z**2 / 4)
    bounds = np.stack([centre - reach, centre + reach], axis=-1) / (trials + Z**2)[..., None]
    return np.clip(bounds, 0, 1)


def area_interval(area: float, n_members: float, n_others: float) -> Floats:
    """Newcombe's (2006) score interval of the area under a ROC curve. It holds near 1 too."""
    areas = np.linspace(0, 1, 20_001)
    pairs = max((n_members + n_others) / 2 - 1, 0) * (
        (1 - areas) / (2 - areas) + areas / (1 + areas)
    )
    variances = areas * (1 - areas) * (1 + pairs) / (n_members * n_others)
    likely = np.append(areas[(areas - area) ** 2 <= Z**2 * variances], area)
    return np.array([likely.min(), likely.max()])


def effective_trials(hits: Mask, groups: Integers | None, n_repeats: int = 1) -> float:
    """How many independent rows would give the share of `hits` as precisely as these do.

    With groups it is Korn and Graubard's (1998) estimate, which lies between the number of groups
    and that of rows: near the first if a patient's rows are right or wrong together.
    """
    from scipy.special import stdtrit

    n_rows = len(hits) / n_repeats
    if groups is None or not len(hits):
        return n_rows
    units = np.unique(groups, return_inverse=True)[1]
    sizes, share = np.bincount(units) / len(hits), hits.mean()
    least, n_units = 1 / float(sizes @ sizes), len(sizes)
    variance = ((np.bincount(units, hits) / len(hits) - share * sizes) ** 2).sum()
    if n_units == 1 or not 0 < share < 1:
        return least
    variance *= n_units / (n_units - 1) * (stdtrit(n_units - 1, 0.975) / Z) ** 2
    return float(np.clip(share * (1 - share) / max(variance, 1e-300), least, n_rows))


def interval_of_mean(shares: Floats, trials: Floats) -> Floats:
    """The interval of the mean of independent proportions.

    Each side's distances add in quadrature, as in Newcombe's interval for a difference. That is
    too tight near 0 and 1, so it reaches at least as far as Wilson's for the mean itself.
    """
    reach = np.sqrt(((wilson(shares, trials) - shares[:, None]) ** 2).sum(axis=0)) / len(shares)
    low, high = wilson(shares.mean(), len(shares) ** 2 / (1 / trials).sum())
    return np.array([min(low, shares.mean() - reach[0]), max(high, shares.mean() + reach[1])])
