"""Minimum redundancy, maximum relevance."""

from starsieve.arrays import Floats, Integers
from starsieve.information import Counter
from starsieve.selection.counted import CountingSelector, pick_greedily
from starsieve.selection.ranking import Precedence, Ranking


class MRMR(CountingSelector):
    """Pick the largest I(X;Y) less the mean I(X;Z) over the picked Z (Peng, Long and Ding 2005).

    Parameters
    ----------
    k, mass, categorical_features, discretizer, n_bins, n_jobs
        See `Selector` and `CountingSelector`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> MRMR(k=2).fit(X, y).order_.tolist()
    [2, 3]
    """

    def _rank_counted(self, counter: Counter, precedence: Precedence, depth: int | None) -> Ranking:
        def redundancy(columns: Integers, z: int) -> Floats:
            return counter.h_x[columns] + counter.h_x[z] - counter.pair_entropies(columns, z)

        def score(columns: Integers, redundancies: Floats, n_picked: int) -> Floats:
            return counter.relevance[columns] - redundancies / n_picked

        return pick_greedily(counter, precedence, depth, redundancy, score)
