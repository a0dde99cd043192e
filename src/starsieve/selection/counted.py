"""Selectors that bin the columns and count."""

import logging
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.errors import StarsieveError
from starsieve.information import DISCRETIZERS, TIE, Counter, discretize, without_noise
from starsieve.selection.base import Selector
from starsieve.selection.cut import DEFAULT_KEEP, Amount
from starsieve.selection.examples import Examples
from starsieve.selection.ranking import Precedence, Ranking
from starsieve.selection.ties import by_precedence

log = logging.getLogger(__name__)

_MOST_BINS = 256
# A greedy method counts each pick against every other column. These bound a ranking without `k`.
_MOST_WORK = 10**10  # in the units of Counter.cost_of_a_pair
_LEAST_DEPTH = 256


class CountingSelector(Selector):
    """A selector that bins numeric columns, and scores in bits.

    Parameters
    ----------
    k, mass, categorical_features
        See `Selector`.
    discretizer : {"mdl", "equal-width", "equal-frequency", "median", None}
        How numeric columns with more than two values are binned; None if they are categories.
    n_bins : int
        The bins of "equal-width" and "equal-frequency".
    n_jobs : int, optional

    Attributes
    ----------
    bins_ : Bins
        `bins_.cuts_of(column)` gives a column's cuts.
    """

    def __init__(
        self,
        k: Amount | None = DEFAULT_KEEP,
        *,
        mass: Amount | None = None,
        discretizer: str | None = "mdl",
        n_bins: int = 10,
        categorical_features: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.mass = mass
        self.discretizer = discretizer
        self.n_bins = n_bins
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs

    @abstractmethod
    def _rank_counted(
        self, counter: Counter, precedence: Precedence, depth: int | None
    ) -> Ranking: ...

    def _rank(self, examples: Examples, depth: int | None) -> Ranking:
        self._check_binning()
        X, y, n_levels = examples[:3]
        counter, self.bins_ = discretize(
            X, y, n_levels > 0, self.discretizer, int(self.n_bins), self.n_jobs
        )
        # A table of categories keeps its own order in ties, as in praznik.
        precedence = partial(by_precedence, examples) if self.bins_.is_binned.any() else np.sort
        return self._rank_counted(counter, precedence, depth)

    def _check_binning(self) -> None:
        if self.discretizer not in tuple(DISCRETIZERS):
            raise StarsieveError(
                f"There is no discretizer {self.discretizer}. "
                "Use mdl, equal-width, equal-frequency, median or None."
            )
        if not isinstance(self.n_bins, Integral) or not 2 <= self.n_bins <= _MOST_BINS:
            raise StarsieveError(
                f"n_bins must be a whole number from 2 to {_MOST_BINS}, not {self.n_bins!r}."
            )

    def _tell(self, examples: Examples) -> None:
        super()._tell(examples)
        n_binned = self.bins_.is_binned.sum()
        if n_binned:
            how = {"mdl": "by Fayyad and Irani's MDL rule", "median": "at their median"}.get(
                str(self.discretizer), f"into {self.n_bins} {self.discretizer} bins"
            )
            log.info(f"Numeric columns with more than two values are cut {how}.")
        if n_binned and self.bins_.n_uncut == n_binned:
            log.warning(
                "MDL left no numeric column with a cut: none tells the classes apart by itself, "
                "so all score 0. Try the discretizer "
                "equal-frequency or median, or a forest selector."
            )


def greedy_depth(counter: Counter, depth: int | None) -> int:
    """How many varying columns a greedy method is to pick."""
    n_varying = len(counter.varying)
    if depth is None:
        depth = max(_LEAST_DEPTH, int(_MOST_WORK / counter.cost_of_a_pair / max(n_varying, 1)))
        depth = 2 ** (depth.bit_length() - 1)  # so that the folds of one table agree
        if depth < n_varying:
            log.warning(
                f"The table is too wide to rank every column greedily. The top {depth:,} are "
                "ranked, and a mass is a share of their score."
            )
    return min(depth, n_varying)


def pick_greedily(
    counter: Counter,
    precedence: Precedence,
    depth: int | None,
    term: Callable[[Integers, int], Floats],
    score: Callable[[Integers, Floats, int], Floats],
) -> Ranking:
    """Take the most relevant column, then always the best by `score(columns, sums, n_picked)`.

    `sums` adds up `term(columns, z)` over the columns z that are picked already.
    """
    columns, sums = precedence(counter.varying), np.zeros(len(counter.varying))
    depth = greedy_depth(counter, depth)
    picks, best_scores = np.empty(depth, np.int64), np.empty(depth)
    is_best = np.ones(1, bool)
    taken: list[int] = []
    for n_picked in range(depth):
        if n_picked:
            sums += term(columns, int(picks[n_picked - 1]))
        scores = score(columns, sums, n_picked) if n_picked else counter.relevance[columns]
        scores[taken] = -np.inf
        best = np.argmax(is_best := scores >= scores.max() - TIE)
        picks[n_picked], best_scores[n_picked] = columns[best], scores[best]
        taken.append(int(best))
        if 16 * len(taken) > len(columns):  # deleting each pick at once costs more than it saves
            columns, sums, taken = np.delete(columns, taken), np.delete(sums, taken), []
    greedy = Ranking(picks, without_noise(best_scores), n_tied=int(is_best.sum()) - 1)
    return then_constants(counter, precedence, greedy)


def then_constants(counter: Counter, precedence: Precedence, greedy: Ranking) -> Ranking:
    """Once every varying column is picked, those of one bin follow with a score of zero."""
    if len(greedy.columns) < len(counter.varying):
        return greedy
    constants = precedence(np.delete(np.arange(counter.n_columns), counter.varying))
    zeros = np.zeros(len(constants))
    return Ranking(np.append(greedy.columns, constants), np.append(greedy.scores, zeros))
