"""A grown tree, which speaks of ranks, as the structures that predict from values."""

import numpy as np

from starsieve.arrays import Floats
from starsieve.predictors.decision import normalise
from starsieve.predictors.forest import Forest, starts_of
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
    for at in np.flatnonzero(tree.column != LEAF).tolist():
        nodes[at].questions = [question(tree, at, thresholds[at], ranks)]
        nodes[at].children = nodes[tree.child[at] : tree.child[at] + tree.n_branches[at]]
    return nodes


def as_forest(trees: list[Grown], ranks: Ranks, class_weights: Floats) -> Forest:
    """Binary trees as a forest. Pure leaves, nearly all, share a row for their class."""
    nodes = Grown(*map(np.concatenate, zip(*trees, strict=True)))
    sizes = [len(tree.column) for tree in trees]
    roots = starts_of(sizes)
    first_level = np.repeat(starts_of([len(tree.branch_of_level) for tree in trees]), sizes)
    inner = nodes.column != LEAF
    nominal = inner & (nodes.table != NO_TABLE)
    mixed = ~inner & (np.count_nonzero(nodes.counts, axis=1) > 1)
    leaf = np.where(mixed, len(class_weights) + np.cumsum(mixed) - 1, nodes.counts.argmax(axis=1))
    columns = np.unique(nodes.column[inner]).astype(np.int64)
    return Forest(
        columns=columns,
        n_levels=ranks.n_levels[columns],
        roots=roots,
        feature=np.where(inner, np.searchsorted(columns, nodes.column), LEAF).astype(np.int32),
        threshold=nodes.thresholds(ranks),
        child=np.where(inner, nodes.child + np.repeat(roots, sizes), leaf).astype(np.int32),
        table=np.where(nominal, nodes.table + first_level, NO_TABLE).astype(np.int32),
        fallback=(nodes.fallback * inner).astype(np.int8),
        sides=nodes.branch_of_level.astype(np.int8),
        leaves=np.concatenate([np.eye(len(class_weights)), normalise(nodes.counts[mixed])]),
        class_weights=class_weights,
    )
