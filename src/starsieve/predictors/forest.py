"""Many binary trees whose leaves are added up: a random forest, or boosted trees."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Matrix
from starsieve.compiled import kernel
from starsieve.parallel import thread_map
from starsieve.predictors.base import Predictor
from starsieve.predictors.decision import normalise, softmax
from starsieve.predictors.rows import dense, row_blocks

LEAF = NUMERIC = -1
# The rows that walk a tree together, few enough to stay in the processor's first cache.
ABREAST = 128
NO_ROWS = np.zeros((0, 0), np.uint8)


@dataclass(frozen=True, eq=False)
class Forest(Predictor):
    """Node i tests `columns[feature[i]]`, and leads to `child[i]` or, to the right, the next node.

    Right is above `threshold[i]` or, unless `table[i]` is -1, where `sides[table[i] + level]` is 1.
    A missing cell, or a level whose side is -1, takes the side `fallback[i]`. A leaf has the
    feature -1, and adds the row `child[i]` of `leaves` to the sum. The probabilities are the sum
    or, if `boosted`, its softmax, times `class_weights`. Where `leaves` has one column, the trees
    take turns over the classes.
    """

    kind = "forest"

    columns: Integers
    n_levels: Integers
    roots: Integers
    feature: Integers
    threshold: Floats
    child: Integers
    table: Integers
    fallback: Integers
    sides: Integers
    leaves: Floats
    class_weights: Floats
    boosted: bool = False

    def predict_proba(self, X: Matrix) -> Floats:
        sums = self.sums(X)
        return normalise((softmax(sums) if self.boosted else sums) * self.class_weights)

    def sums(self, X: Matrix, skipped: Integers = NO_ROWS, n_jobs: int | None = None) -> Floats:
        """Each row's sum of leaves. `skipped` has a bit for each tree and row, packed by tree."""
        sums = np.zeros((X.shape[0], len(self.class_weights)))

        def add(rows: slice) -> None:
            self.add_leaves(dense(X[rows][:, self.columns]), sums[rows], skipped, rows.start)

        thread_map(add, row_blocks(X.shape[0], max(len(self.columns), 512)), n_jobs)
        return sums

    def add_leaves(
        self, cells: Floats, sums: Floats, skipped: Integers = NO_ROWS, first_row: int = 0
    ) -> None:
        """Add to `sums` the leaves of `cells`, a dense matrix of just `columns`."""
        nodes = (self.feature, self.threshold, self.child, self.table, self.fallback)
        levels = (self.n_levels, self.sides)
        _add_leaves(cells, self.roots, *nodes, *levels, self.leaves, skipped, first_row, sums)

    def check(self, n_features: int, n_classes: int) -> None:
        columns = self.require_array("columns", np.int64, None)
        self.require(((columns >= 0) & (columns < n_features)).all(), "columns")
        n_levels = self.require_array("n_levels", np.int64, len(columns))
        n_nodes = len(feature := self.require_array("feature", np.int32, None))
        self.require(((feature >= LEAF) & (feature < len(columns))).all(), "feature")
        roots = self.require_array("roots", np.int64, None)
        self.require(((roots >= 0) & (roots < n_nodes)).all(), "roots")
        self.require_array("threshold", np.float64, n_nodes)
        self.require(
            np.isin(self.require_array("fallback", np.int8, n_nodes), (0, 1)).all(), "sides"
        )
        sides = self.require_array("sides", np.int8, None)
        self.require(np.isin(sides, (-1, 0, 1)).all(), "sides")
        leaves = self.require_array("leaves", np.float64, None, None)
        self.require(leaves.shape[1] in (1, n_classes), "leaves")
        weights = self.require_array("class_weights", np.float64, n_classes)
        self.require(np.isfinite(leaves).all() and np.isfinite(weights).all(), "leaves")

        # A child that follows its parent rules out loops.
        child, inner = self.require_array("child", np.int32, n_nodes), feature != LEAF
        follows = (child > np.arange(n_nodes)) & (child < n_nodes - 1)
        self.require(np.where(inner, follows, (child >= 0) & (child < len(leaves))).all(), "child")
        table = self.require_array("table", np.int32, n_nodes)
        nominal = inner & (table != NUMERIC)
        starts, lengths = table[nominal].astype(np.int64), n_levels[feature[nominal]]
        self.require(((starts >= 0) & (lengths <= len(sides) - starts)).all(), "table")


def starts_of(lengths: list[int]) -> Integers:
    """Where each of several arrays starts once they are joined."""
    return np.cumsum([0, *lengths[:-1]], dtype=np.int64)


def join_forests(parts: list[Forest], n_levels: Integers) -> Forest:
    """One forest with the trees of several. `n_levels` covers every column of the data."""

    def joined(name: str) -> Array:
        return np.concatenate([getattr(part, name) for part in parts])

    def before(name: str, each: str = "feature") -> Integers:
        """For each node (or root), the length of this field in the parts before its own."""
        starts = starts_of([len(getattr(part, name)) for part in parts])
        return np.repeat(starts, [len(getattr(part, each)) for part in parts])

    feature, table, first_node = joined("feature"), joined("table"), before("feature")
    inner = feature != LEAF
    columns, place = np.unique(joined("columns"), return_inverse=True)
    feature[inner] = place[(feature + before("columns"))[inner]]
    return Forest(
        columns=columns,
        n_levels=n_levels[columns],
        roots=joined("roots") + before("feature", "roots"),
        feature=feature,
        threshold=joined("threshold"),
        child=(joined("child") + np.where(inner, first_node, before("leaves"))).astype(np.int32),
        table=np.where(table == NUMERIC, table, table + before("sides")).astype(np.int32),
        fallback=joined("fallback"),
        sides=joined("sides"),
        leaves=joined("leaves"),
        class_weights=parts[0].class_weights,
        boosted=parts[0].boosted,
    )


@kernel
def _add_leaves(
    cells: Floats,
    roots: Integers,
    feature: Integers,
    threshold: Floats,
    child: Integers,
    table: Integers,
    fallback: Integers,
    n_levels: Integers,
    sides: Integers,
    leaves: Floats,
    skipped: Integers,
    first_row: int,
    sums: Floats,
) -> None:
    """Rows walk a level at a time: their steps are independent, so the processor overlaps them."""
    node_of = np.empty(ABREAST, np.uint32)
    walking = np.empty(ABREAST, np.uint32)
    voting = np.empty(ABREAST, np.uint32)
    for tree in range(len(roots)):
        first_label = tree % sums.shape[1] if leaves.shape[1] == 1 else 0
        for start in range(0, len(cells), ABREAST):
            n_voting = 0
            for at in range(min(ABREAST, len(cells) - start)):
                row = first_row + start + at
                node_of[at], walking[n_voting], voting[n_voting] = roots[tree], at, at
                n_voting += len(skipped) == 0 or not skipped[tree, row >> 3] & (128 >> (row & 7))

            n_walking = n_voting if feature[roots[tree]] != LEAF else 0
            while n_walking:
                n_stepping, n_walking = n_walking, 0
                for place in range(n_stepping):
                    at = walking[place]
                    node = node_of[at]
                    cell = cells[np.uint64(start + at), np.uint32(feature[node])]
                    side = int(cell > threshold[node])
                    if table[node] != NUMERIC:
                        known = 0 <= cell < n_levels[feature[node]]
                        side = sides[table[node] + int(cell)] if known else -1
                    if side < 0 or np.isnan(cell):
                        side = fallback[node]
                    node_of[at] = child[node] + side
                    walking[n_walking] = at
                    n_walking += feature[node_of[at]] != LEAF

            for place in range(n_voting):
                at = voting[place]
                leaf = np.uint32(child[node_of[at]])
                for label in range(leaves.shape[1]):
                    sums[start + at, np.uint64(first_label + label)] += leaves[leaf, label]
