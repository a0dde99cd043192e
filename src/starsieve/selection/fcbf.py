"""The fast correlation-based filter."""

from typing import Any

import numpy as np

from starsieve.information import TIE, Counter
from starsieve.selection.counted import CountingSelector
from starsieve.selection.cut import Amount
from starsieve.selection.ranking import Precedence, Ranking


class FCBF(CountingSelector):
    """Keep the columns that no better column makes redundant (Yu and Liu 2003).

    Going down the ranking by symmetrical uncertainty SU(X,Y), each column Z that is still there
    removes every later X with SU(X,Z) >= SU(X,Y). `k` is an upper limit.

    Parameters
    ----------
    threshold : float
        Columns whose SU(X,Y) is not above it are dropped first; the best always stays.
    k, mass, categorical_features, discretizer, n_bins, n_jobs
        See `Selector` and `CountingSelector`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> FCBF(k=2).fit(X, y).order_.tolist()
    [3, 2]
    """

    def __init__(
        self,
        k: Amount | None = None,
        *,
        mass: Amount | None = None,
        threshold: float = 0.0,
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
        self.threshold = threshold

    def _rank_counted(self, counter: Counter, precedence: Precedence, depth: int | None) -> Ranking:
        threshold = self._number("threshold", 0, 1)
        h_x = counter.h_x
        su = 2 * counter.relevance / (h_x + counter.h_y)
        order = Ranking.by_score(su, precedence).columns
        picks, rest = [int(order[0])], order[1:][su[order[1:]] > threshold]
        while len(rest) and len(picks) != depth:
            h_xz = counter.pair_entropies(rest, picks[-1])
            su_with_pick = 2 - 2 * h_xz / (h_x[rest] + h_x[picks[-1]])
            rest = rest[su_with_pick < su[rest] - TIE]
            picks, rest = picks + rest[:1].tolist(), rest[1:]
        n_tied = int(np.count_nonzero(su[rest] >= su[picks[-1]] - TIE))
        return Ranking(np.array(picks), su[picks], n_tied=n_tied)
