"""What a selection method returns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.information import TIE

Precedence = Callable[[Integers], Integers]


class Ranking(NamedTuple):
    """Columns from the best down, with their scores.

    `n_found` bounds the columns that may be kept, for a method that accepts or rejects each.
    `n_tied` is for a greedy method that stopped: the columns that scored as well as its last pick.
    `has_ties` is false where equal scores hide an order that the method knows.
    """

    columns: Integers
    scores: Floats
    n_found: int | None = None
    n_tied: int = 0
    has_ties: bool = True

    @classmethod
    def by_score(cls, scores: Floats, precedence: Precedence) -> "Ranking":
        """All columns from the highest score down. `precedence` orders those that tie."""
        order = np.argsort(-scores)
        tiers = np.empty(len(scores), np.int64)
        tiers[order] = np.cumsum(np.diff(scores[order], prepend=np.inf) < -TIE)
        places = np.flatnonzero(np.bincount(tiers)[tiers[order]] > 1)
        if len(places):
            tied = precedence(order[places])
            order[places] = tied[np.argsort(tiers[tied], kind="stable")]
        return cls(order, scores[order])

    def tied_beyond(self, n_kept: int) -> int:
        """The columns that a cut after `n_kept` leaves out, though they tie with the last kept."""
        if not n_kept or n_kept == self.n_found or not self.has_ties:
            return 0
        tied = np.abs(self.scores[n_kept:] - self.scores[n_kept - 1]) <= TIE
        at_end = n_kept == len(self.scores)
        return self.n_tied if at_end else int(np.logical_and.accumulate(tied).sum())
