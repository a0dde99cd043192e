"""The one tree grower, under CART, C4.5 and the forest."""

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.trees import kernels
from starsieve.trees.ranks import Ranks
from starsieve.trees.records import Ballot, Bench, Grown, Rules, Waiting


def grow(
    ranks: Ranks, y: Integers, weights: Floats, class_weights: Floats, rules: Rules, seed: int = 0
) -> Grown:
    """Grow an unpruned tree on the rows whose weight is not zero."""
    rows = np.flatnonzero(weights)
    n_columns = len(ranks.n_levels)
    # Enough for any binary tree of whole rows. Fragments and levels may need a second attempt.
    room = 2 * len(rows) + 1
    while True:
        tree = Grown.empty(room, len(class_weights), 4 * room if ranks.n_levels.any() else 0)
        waiting = Waiting(np.empty((room, 3), np.int64), np.empty(room, np.uint32), np.empty(room))
        waiting.nodes[0] = 0, 0, len(rows)
        waiting.rows[: len(rows)], waiting.weights[: len(rows)] = rows, weights[rows]
        gains, ratios = np.empty((2, n_columns))
        ballot = Ballot(np.arange(n_columns), gains, ratios, np.array([seed], np.uint64))
        bench = Bench.empty(ranks, y, class_weights)
        n_nodes, n_levels = kernels.grow_tree(ranks, rules, bench, ballot, waiting, tree)
        if n_nodes != kernels.OUT_OF_ROOM:
            return tree.trimmed(n_nodes, n_levels)
        room *= 4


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
