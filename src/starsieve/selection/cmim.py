"""Conditional mutual information maximisation."""

from starsieve.information import Counter
from starsieve.selection.counted import CountingSelector, greedy_depth, then_constants
from starsieve.selection.ranking import Precedence, Ranking


class CMIM(CountingSelector):
    """Pick the largest min(I(X;Y), I(X;Y|Z) for each picked Z) (Fleuret 2004).

    With `k=None` it stops when the best score is zero.

    Parameters
    ----------
    k, mass, categorical_features, discretizer, n_bins, n_jobs
        See `Selector` and `CountingSelector`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> CMIM(k=2).fit(X, y).order_.tolist()
    [2, 3]
    """

    def _rank_counted(self, counter: Counter, precedence: Precedence, depth: int | None) -> Ranking:
        columns, depth = precedence(counter.varying), greedy_depth(counter, depth)
        picks, scores, n_tied = counter.conditional_minima(columns, depth)
        return then_constants(counter, precedence, Ranking(picks, scores, n_tied=n_tied))
