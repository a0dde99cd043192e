"""What the grower's kernels are given, work in and fill."""

from typing import Any, NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.trees.ranks import Ranks

GINI, ENTROPY, ERRORS = range(3)
CRITERIA = {"gini": GINI, "entropy": ENTROPY}
LEAF = NO_BRANCH = NO_TABLE = -1
MISSING = 0


class Rules(NamedTuple):
    """How a tree grows.

    min_leaf: the least weight of a branch, before class weights.
    n_tried: the random columns tried at a node; 0 tries all, in order.
    share_missing: a row without a value goes down every branch in part, not down one whole.
    c45: choose by gain ratio, with Quinlan's corrections, and give each level its own branch.
    """

    criterion: int
    min_leaf: float
    max_depth: int = 2**31
    n_tried: int = 0
    share_missing: bool = False
    c45: bool = False


class Grown(NamedTuple):
    """A tree, an entry a node. Children follow their parent and sit side by side from `child`.

    A numeric split parts the codes up to `low` from those from `high`, which is 0 at other nodes.
    A nominal one gives the level k the branch `branch_of_level[table + k]`. `fallback` is the
    branch for missing cells.
    """

    column: Integers
    child: Integers
    n_branches: Integers
    low: Integers
    high: Integers
    table: Integers
    fallback: Integers
    gain: Floats
    counts: Floats
    branch_of_level: Integers

    @classmethod
    def empty(cls, n_nodes: int, n_classes: int, n_levels: int) -> "Grown":
        column, child, n_branches, low, high, table, fallback = np.zeros((7, n_nodes), np.int32)
        gain, counts = np.zeros(n_nodes), np.zeros((n_nodes, n_classes))
        levels = np.empty(n_levels, np.int32)
        return cls(column, child, n_branches, low, high, table, fallback, gain, counts, levels)

    def trimmed(self, n_nodes: int, n_levels: int) -> "Grown":
        fields: list[Any] = [array[:n_nodes].copy() for array in self[:-1]]
        fields.append(self.branch_of_level[:n_levels].copy())
        return Grown(*fields)

    def thresholds(self, ranks: Ranks) -> Floats:
        numeric = self.high > 0
        thresholds = np.zeros(len(numeric))
        thresholds[numeric] = ranks.midpoints(
            self.column[numeric], self.low[numeric], self.high[numeric]
        )
        return thresholds


class Bench(NamedTuple):
    """Room to study one node, allocated once a tree."""

    y: Integers
    class_weights: Floats
    # The node's rows, each row's weight in it (0 outside), and its weight in each class.
    rows: Integers
    labels: Integers
    weights: Floats
    weight_of_row: Floats
    totals: Floats
    # One column's cells in the node.
    codes: Integers
    sparse_labels: Integers
    sparse_weights: Floats
    # The codes that occur: marked, or as bits and words in use; listed; and counted by class.
    marks: Integers
    bits: Integers
    words: Integers
    bins: Integers
    bin_of_code: Integers
    table: Floats
    # The search for a cut.
    order: Integers
    keys: Floats
    sums: Floats
    branch_of_bin: Integers
    branch_weights: Floats
    branch_ends: Integers

    @classmethod
    def empty(cls, ranks: Ranks, y: Integers, class_weights: Floats) -> "Bench":
        n_classes, n_codes = len(class_weights), int(ranks.n_codes.max()) + 2
        rows, labels, codes, sparse_labels = np.empty((4, len(y) + n_classes), np.uint32)
        weights, weight_of_row, sparse_weights = np.zeros((3, len(y) + n_classes))
        bins, bin_of_code, order = np.empty((3, n_codes), np.uint32)
        return cls(
            y=np.array(y, np.uint32),
            class_weights=np.array(class_weights, np.float64),
            rows=rows,
            labels=labels,
            weights=weights,
            weight_of_row=weight_of_row,
            totals=np.empty(n_classes),
            codes=codes,
            sparse_labels=sparse_labels,
            sparse_weights=sparse_weights,
            marks=np.zeros(n_codes, np.uint8),
            bits=np.zeros(n_codes // 64 + 1, np.uint64),
            words=np.zeros(n_codes // 4096 + 1, np.uint64),
            bins=bins,
            bin_of_code=bin_of_code,
            table=np.empty(n_codes * n_classes),
            order=order,
            keys=np.empty(n_codes),
            sums=np.empty((3, n_classes)),
            branch_of_bin=np.empty(n_codes, np.int32),
            branch_weights=np.empty(n_codes),
            branch_ends=np.empty(n_codes, np.int64),
        )


class Waiting(NamedTuple):
    """A stack of the nodes to split, as (node, depth, end of its rows), and of their rows."""

    nodes: Integers
    rows: Integers
    weights: Floats


class Ballot(NamedTuple):
    """The columns in the order of trial, their merits at this node, and the random state."""

    columns: Integers
    gains: Floats
    ratios: Floats
    state: Integers
