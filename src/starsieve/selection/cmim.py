"""Conditional mutual information maximisation."""

from starsieve.information import Counter
from starsieve.selection.base import Ranking
from starsieve.selection.counted import CountingSelector, greedy_depth, then_constants


class CMIM(CountingSelector):
    """Pick the largest min(I(X;Y), I(X;Y|Z) for each picked Z) (Fleuret 2004).

    With `k=None` it stops when the best score is zero. See `Selector` and `CountingSelector` for
    the parameters.
    """

    def _rank_counted(self, counter: Counter, depth: int | None) -> Ranking:
        return then_constants(counter, *counter.conditional_minima(greedy_depth(counter, depth)))
