"""A grown tree, which speaks of ranks, as the structures that predict from values."""

import numpy as np

from starsieve.arrays import Floats
from starsieve.predictors.decision import normalise
from starsieve.predictors.forest import Forest
from starsieve.predictors.tree import Node, Question
from starsieve.trees.ranks import Ranks
from starsieve.trees.records import LEAF, NO_TABLE, Grown

LEFT_THEN_RIGHT = np.array([0, 1])


def question(tree: Grown, node: int, threshold: float, ranks: Ranks) -> Question:
    column, table = int(tree.column[node]), tree.table[node]
    if table == NO_TABLE:
        return Question(column, threshold, LEFT_THEN_RIGHT)
    branches = tree.branch_of_level[table : table + ranks.n_levels[column]]
    return Question(column, np.nan, branches.astype(np.int64))


def as_nodes(tree: Grown, ranks: Ranks) -> list[Node]:
    """Linked nodes, in the tree's own order: the root is first."""
    nodes = [Node(counts) for counts in tree.counts]
    thresholds = tree.thresholds(ranks)
    for at in np.flatnonzero(tree.column != LEAF):
        nodes[at].questions = [question(tree, at, thresholds[at], ranks)]
        nodes[at].children = nodes[tree.child[at] : tree.child[at] + tree.n_branches[at]]
    return nodes


def as_forest(tree: Grown, ranks: Ranks, class_weights: Floats) -> Forest:
    """A binary tree as a forest of one. Pure leaves, nearly all, share a row for their class."""
    inner = tree.column != LEAF
    mixed = ~inner & (np.count_nonzero(tree.counts, axis=1) > 1)
    leaf = np.where(mixed, len(class_weights) + np.cumsum(mixed) - 1, tree.counts.argmax(axis=1))
    columns = np.unique(tree.column[inner]).astype(np.int64)
    return Forest(
        columns=columns,
        n_levels=ranks.n_levels[columns],
        roots=np.zeros(1, np.int64),
        feature=np.where(inner, np.searchsorted(columns, tree.column), LEAF).astype(np.int32),
        threshold=tree.thresholds(ranks),
        child=np.where(inner, tree.child, leaf).astype(np.int32),
        table=np.where(inner, tree.table, NO_TABLE),
        fallback=tree.fallback.astype(np.int8),
        sides=tree.branch_of_level.astype(np.int8),
        leaves=np.concatenate([np.eye(len(class_weights)), normalise(tree.counts[mixed])]),
        class_weights=class_weights,
    )
