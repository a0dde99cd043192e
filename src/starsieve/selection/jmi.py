"""Joint mutual information."""

from starsieve.arrays import Floats, Integers
from starsieve.information import Counter
from starsieve.selection.counted import CountingSelector, pick_greedily
from starsieve.selection.ranking import Precedence, Ranking


class JMI(CountingSelector):
    """Pick the largest sum of I(X,Z;Y) over the picked Z (Yang and Moody 1999).

    The score is that sum, so it grows with the rank. See `Selector` and `CountingSelector` for
    the parameters.
    """

    def _rank_counted(self, counter: Counter, precedence: Precedence, depth: int | None) -> Ranking:
        def joint_information(columns: Integers, z: int) -> Floats:
            h_xz, h_xzy = counter.joint_entropies(columns, z)
            return h_xz + counter.h_y - h_xzy

        return pick_greedily(
            counter, precedence, depth, joint_information, lambda columns, sums, n: sums
        )
