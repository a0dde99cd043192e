"""The one tree grower, under CART, C4.5 and the forest."""

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.trees import kernels
from starsieve.trees.ranks import Ranks
from starsieve.trees.records import Ballot, Bench, Grown, Rules, Waiting


class Grower:
    """Grows unpruned trees one after another, in one room to work. It serves a single thread."""

    def __init__(
        self, ranks: Ranks, y: Integers, class_weights: Floats, rules: Rules, seed: int = 0
    ) -> None:
        self._ranks, self._rules = ranks, rules
        self._bench = Bench.empty(ranks, y, class_weights)
        gains, ratios = np.empty((2, len(ranks.n_levels)))
        self._ballot = Ballot(np.arange(len(gains)), gains, ratios, np.array([seed], np.uint64))
        # Enough for any binary tree of whole rows. Fragments and levels may call for more.
        self._make_room(2 * len(y))

    def grow(self, weights: Floats) -> Grown:
        """A tree on the rows whose weight is not zero."""
        while True:
            n_nodes, n_levels = kernels.grow_tree(
                self._ranks,
                self._rules,
                self._bench,
                self._ballot,
                weights,
                self._waiting,
                self._tree,
            )
            if n_nodes != kernels.OUT_OF_ROOM:
                return self._tree.trimmed(n_nodes, n_levels)
            self._make_room(4 * len(self._waiting.rows))

    def _make_room(self, size: int) -> None:
        n_levels = 4 * size if self._ranks.n_levels.any() else 0
        self._tree = Grown.empty(size, len(self._bench.totals), n_levels)
        nodes = np.empty((size, 3), np.int64)
        self._waiting = Waiting(nodes, np.empty(size, np.uint32), np.empty(size))


def split_every_column(
    ranks: Ranks, y: Integers, rows: Integers, weights: Floats, class_weights: Floats, rules: Rules
) -> Grown:
    """Each column's best split of these rows, an entry a column. No split has a negative gain."""
    n_columns = len(ranks.n_levels)
    splits = Grown.empty(n_columns, 0, int(ranks.n_levels.sum()))
    splits.column[:] = np.arange(n_columns)
    bench = Bench.empty(ranks, y, class_weights)
    kernels.split_every_column(ranks, rules, bench, rows.astype(np.uint32), weights, splits)
    return splits
