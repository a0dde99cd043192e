"""Joint mutual information."""

from starsieve.arrays import Floats, Integers
from starsieve.information import Counter
from starsieve.selection.counted import CountingSelector, pick_greedily
from starsieve.selection.ranking import Precedence, Ranking


class JMI(CountingSelector):
    """Pick the largest sum of I(X,Z;Y) over the picked Z (Yang and Moody 1999).

    The score is that sum, so it grows with the rank.

    Parameters
    ----------
    k, mass, categorical_features, discretizer, n_bins, n_jobs
        See `Selector` and `CountingSelector`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> JMI(k=2).fit(X, y).order_.tolist()
    [2, 3]
    """

    def _rank_counted(self, counter: Counter, precedence: Precedence, depth: int | None) -> Ranking:
        def joint_information(columns: Integers, z: int) -> Floats:
            h_xz, h_xzy = counter.joint_entropies(columns, z)
            return h_xz + counter.h_y - h_xzy

        return pick_greedily(
            counter, precedence, depth, joint_information, lambda columns, sums, n: sums.copy()
        )
