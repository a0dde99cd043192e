"""Correlation-based feature selection."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.information import Counter
from starsieve.selection.counted import CountingSelector
from starsieve.selection.cut import Amount
from starsieve.selection.ranking import Precedence, Ranking

PATIENCE = 5  # subsets that wait to be extended, and extensions without gain that end the search
LEAST_GAIN = 1e-5

Subset = tuple[int, ...]


class CFS(CountingSelector):
    """Find a subset whose columns tell of the class, and little of each other (Hall 1999).

    Its merit is the sum of SU(X,Y) over the root of the sum of SU(X,Z), for X and Z in the subset.
    The search is that of Weka's CfsSubsetEval with BestFirst. The subset is listed by SU(X,Y),
    which is the score; `k` is an upper limit.

    Parameters
    ----------
    k, mass, categorical_features, discretizer, n_bins, n_jobs
        See `Selector` and `CountingSelector`.
    locally_predictive : bool
        Afterwards, add each column that is closer to the class than to any kept column.

    Attributes
    ----------
    merit_ : float
        That of the best subset, before locally predictive columns are added.

    Examples
    --------
    >>> X = np.array([[0, 0, 0, 0], [0, 0, 1, 0], [1, 1, 0, 0]] * 9)  # the second repeats the first
    >>> CFS().fit(X, [0, 1, 2] * 9).order_.tolist()
    [0, 2]
    """

    usual_keep: ClassVar[int | None] = None

    def __init__(
        self,
        k: Amount | None = None,
        *,
        mass: Amount | None = None,
        locally_predictive: bool = True,
        discretizer: str | None = "mdl",
        n_bins: int = 10,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            k,
            mass=mass,
            discretizer=discretizer,
            n_bins=n_bins,
            categorical_features=categorical_features,
            n_jobs=n_jobs,
        )
        self.locally_predictive = locally_predictive

    def _rank_counted(self, counter: Counter, precedence: Precedence, depth: int | None) -> Ranking:
        columns = precedence(counter.varying)
        h_x, h_xy = counter.entropies_sharing_missing()
        with_class = _as_in_weka(2 - 2 * h_xy / (h_x + counter.h_y), if_zero=0)
        relevance = with_class[columns]

        @lru_cache(maxsize=max(64, 2**24 // (len(columns) + 1)))
        def redundancy(at: int) -> Floats:
            return _as_in_weka(
                counter.uncertainties_sharing_missing(columns, columns[at]), if_zero=1
            )

        subset, self.merit_ = _best_first(relevance, redundancy)
        if self._choice("locally_predictive", (True, False)):
            subset = _with_locally_predictive(subset, relevance, redundancy)
        ranking = Ranking.by_score(with_class, precedence).columns
        is_found = np.isin(ranking, columns[list(subset)])
        ranking = np.append(ranking[is_found], ranking[~is_found])
        return Ranking(ranking, with_class[ranking], len(subset))


def _as_in_weka(uncertainties: Floats, if_zero: float) -> Floats:
    """Weka stores them in single precision, and takes unrelated columns for redundant ones."""
    return np.where(uncertainties < 1e-6, if_zero, uncertainties).astype(np.float32).astype(float)


def _best_first(relevance: Floats, redundancy: Callable[[int], Floats]) -> tuple[Subset, float]:
    """Always extend the waiting subset of most merit by each other column."""
    best: Subset = ()
    best_merit, n_stale = 0.0, 0
    waiting: list[tuple[float, Subset]] = [(0.0, best)]
    last, shared = best, np.zeros(len(relevance))  # each column's summed SU with those of `last`
    while waiting and n_stale < PATIENCE:
        subset = waiting.pop(0)[1]
        for sign, changed in ((1, set(subset) - set(last)), (-1, set(last) - set(subset))):
            for at in changed:  # sums of single-precision numbers are exact in any order
                shared += sign * redundancy(at)
        last, inside = subset, list(subset)
        within = len(subset) + sum(shared[at] - redundancy(at)[at] for at in subset)
        merits = (relevance[inside].sum() + relevance) / np.sqrt(within + 1 + 2 * shared)
        merits[inside] = -np.inf

        n_stale += 1
        for at in _records(merits):
            if merits[at] > best_merit + LEAST_GAIN:
                best, best_merit, n_stale = (*subset, at), float(merits[at]), 0
        top = np.argsort(-merits, kind="stable")[: min(PATIENCE, len(merits) - len(subset))]
        waiting += [(merits[at], (*subset, at)) for at in top.tolist()]
        waiting = sorted(waiting, key=lambda each: -each[0])[:PATIENCE]
    return best, best_merit


def _records(merits: Floats) -> list[int]:
    """The positions of the merits that are above all before them."""
    before = np.maximum.accumulate(np.append(-np.inf, merits))[:-1]
    return np.flatnonzero(merits > before).tolist()


def _with_locally_predictive(
    subset: Subset, relevance: Floats, redundancy: Callable[[int], Floats]
) -> Subset:
    closest = np.zeros(len(relevance))
    for at in subset:
        closest = np.maximum(closest, redundancy(at))
    by_relevance: Integers = np.argsort(-relevance, kind="stable")
    for at in by_relevance[relevance[by_relevance] > 0].tolist():
        if closest[at] <= relevance[at] and at not in subset:
            subset, closest = (*subset, at), np.maximum(closest, redundancy(at))
    return subset
