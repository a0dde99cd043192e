"""How much a selection depends on the rows that happened to be collected."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from starsieve.arrays import Array, Floats, Integers, Matrix
from starsieve.parallel import thread_imap
from starsieve.selection.base import Selector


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
) -> Floats:
    """For each column, the share of resamples in which `selector` keeps it.

    A resample draws `share` of each class without replacement. A column that is kept with a score
    of exactly zero only fills up the count, and is not counted. `advance(1)` reports progress.
    """
    members = [np.flatnonzero(np.asarray(y) == label) for label in np.unique(y)]

    def picks(number: int) -> Integers:
        random = np.random.default_rng([seed, number])
        drawn = [random.permutation(rows)[: max(1, round(share * len(rows)))] for rows in members]
        rows = np.sort(np.concatenate(drawn))
        part = X.iloc[rows] if hasattr(X, "iloc") else X[rows]
        fitted = clone(selector).fit(part, np.asarray(y)[rows])
        return fitted.order_[fitted.scores_ != 0]

    counts = np.zeros(X.shape[1])
    for columns in thread_imap(picks, range(n_resamples), n_jobs):
        counts[columns] += 1
        if advance:
            advance(1)
    return counts / n_resamples
