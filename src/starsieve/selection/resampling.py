"""How much a selection depends on the rows that happened to be collected."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from starsieve.arrays import Array, Floats, Integers, Matrix
from starsieve.parallel import thread_imap
from starsieve.selection.base import Selector
from starsieve.tuning.splits import rarest_class


def stability(
    selector: Selector,
    X: Matrix,
    y: Array,
    n_resamples: int = 50,
    *,
    share: float = 0.8,
    seed: int = 0,
    n_jobs: int | None = None,
    advance: Callable[[int], Any] | None = None,
    groups: Array | None = None,
    feature_names: list[str] | None = None,
    **more: Any,
) -> Floats:
    """For each column, the share of resamples in which `selector` keeps it.

    A column that is kept with a score of exactly zero only fills up the count, and is not counted.

    Parameters
    ----------
    selector : Selector
    X, y, groups, feature_names, **more
        As for `Selector.fit`.
    n_resamples : int
    share : float
        The part of each class's rows, or whole groups, that is drawn, without replacement.
    seed : int
    n_jobs : int, optional
    advance : callable, optional
        Called with 1 after each resample.

    Returns
    -------
    ndarray
        A share from 0 to 1 for each column.

    Examples
    --------
    >>> from starsieve.selection import FTest
    >>> X = np.random.default_rng(0).normal(size=(40, 3))
    >>> stability(FTest(k=1), X, X[:, 1] > 0, n_resamples=10).tolist()
    [0.0, 1.0, 0.0]
    """
    examples = clone(selector).examples(X, y, groups, feature_names, **more)
    units = np.arange(len(examples.y)) if examples.groups is None else examples.groups
    strata = examples.y if examples.groups is None else rarest_class(examples.y, units)
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]

    def picks(number: int) -> Integers:
        random = np.random.default_rng([seed, number])
        drawn = [random.permutation(own)[: max(1, round(share * len(own)))] for own in members]
        rows = np.flatnonzero(np.isin(units, np.concatenate(drawn)))
        fitted = clone(selector).select(examples.take_rows(rows))
        return fitted.order_[fitted.scores_ != 0]

    counts = np.zeros(examples.X.shape[1])
    for columns in thread_imap(picks, range(n_resamples), n_jobs):
        counts[columns] += 1
        if advance:
            advance(1)
    return counts / n_resamples
