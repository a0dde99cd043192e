"""One decision tree, with many-way splits, surrogate splits and fractional rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.decision import normalise
from starsieve.predictors.rows import check_offsets, dense, is_sparse

UNKNOWN = -1
Columns: TypeAlias = Callable[[int], Floats]
Cases: TypeAlias = tuple[Integers, Floats]


class Question(NamedTuple):
    """Which branch a cell takes: `branches[level]`, or `branches[cell > threshold]`."""

    column: int
    threshold: float  # NaN for a nominal column
    branches: Integers

    def answer(self, cells: Floats) -> Integers:
        if np.isnan(self.threshold):
            known = (cells >= 0) & (cells < len(self.branches))
            outcome = np.where(known, cells, 0).astype(np.intp)
        else:
            known, outcome = ~np.isnan(cells), (cells > np.float64(self.threshold)).view(np.int8)
        return np.where(known, self.branches[outcome], UNKNOWN)


@dataclass(eq=False, repr=False)
class Node:
    """`questions` holds the split, then its surrogates. `counts` is the weight of each class."""

    counts: Floats
    questions: list[Question] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)

    def cut_back(self) -> None:
        self.questions, self.children = [], []

    def subtree(self) -> list["Node"]:
        """This node and all below it, level by level."""
        nodes = [self]
        for node in nodes:
            nodes.extend(node.children)
        return nodes

    def divide(self, columns: Columns, cases: Cases, as_trained: bool = True) -> list[Cases]:
        """Each child's rows and their weights.

        A row that answers no question goes down every branch, in the proportions of the training
        rows or else of the rows here that do answer.
        """
        rows, weights = cases
        first, *surrogates = self.questions
        branches = first.answer(columns(first.column)[rows])
        unknown = np.flatnonzero(branches == UNKNOWN)
        for question in surrogates if len(unknown) else ():
            branches[unknown] = question.answer(columns(question.column)[rows[unknown]])
            unknown = unknown[branches[unknown] == UNKNOWN]
        taken = [branches == branch for branch in range(len(self.children))]
        if not len(unknown):
            return [(rows[mask], weights[mask]) for mask in taken]

        sizes = (
            [child.counts for child in self.children] if as_trained else [weights[m] for m in taken]
        )
        divided = []
        for mask, share in zip(taken, normalise(np.array([s.sum() for s in sizes])), strict=True):
            parts = weights * mask
            parts[unknown] = weights[unknown] * share
            divided.append((rows[parts > 0], parts[parts > 0]))
        return divided

    def descend(
        self, columns: Columns, cases: Cases, as_trained: bool = True
    ) -> Iterator[tuple["Node", Cases]]:
        """Every node that some of the cases reach, parents first, with those cases."""
        waiting = [(self, cases)]
        while waiting:
            node, cases = waiting.pop()
            yield node, cases
            if node.children:
                divided = zip(node.children, node.divide(columns, cases, as_trained), strict=True)
                waiting.extend(pair for pair in divided if len(pair[1][0]))


def column_reader(X: Matrix) -> Columns:
    if not is_sparse(X):
        return lambda column: X[:, column]
    by_column = X.tocsc()
    return cache(lambda column: dense(by_column[:, [column]]).ravel())


@dataclass(frozen=True, eq=False)
class Tree(Predictor):
    """The nodes of `Node.subtree`, flattened: each `_offsets` field marks runs of the next kind."""

    kind = "tree"

    counts: Floats
    class_weights: Floats
    child_offsets: Integers
    question_offsets: Integers
    column: Integers
    threshold: Floats
    branch_offsets: Integers
    branches: Integers

    @classmethod
    def from_root(cls, root: Node, class_weights: Floats) -> "Tree":
        nodes = root.subtree()
        questions = [question for node in nodes for question in node.questions]
        return cls(
            counts=np.array([node.counts for node in nodes]),
            class_weights=class_weights,
            child_offsets=np.cumsum([0, *(len(node.children) for node in nodes)]),
            question_offsets=np.cumsum([0, *(len(node.questions) for node in nodes)]),
            column=np.array([question.column for question in questions], np.int64),
            threshold=np.array([question.threshold for question in questions], np.float64),
            branch_offsets=np.cumsum([0, *(len(question.branches) for question in questions)]),
            branches=np.concatenate([np.empty(0, np.int64), *(q.branches for q in questions)]),
        )

    @property
    def n_nodes(self) -> int:
        return len(self.counts)

    @property
    def n_leaves(self) -> int:
        return int((np.diff(self.child_offsets) == 0).sum())

    def predict_proba(self, X: Matrix) -> Floats:
        probabilities = np.zeros((X.shape[0], len(self.class_weights)))
        root, shares = self._unpack()
        everyone = (np.arange(X.shape[0]), np.ones(X.shape[0]))
        for node, (rows, weights) in root.descend(column_reader(X), everyone):
            if not node.children:
                probabilities[rows] += weights[:, None] * shares[node]
        return normalise(probabilities)

    def describe(
        self,
        feature_names: Sequence[str],
        nominal: Mapping[int, Sequence[str]] | None,
        classes: Sequence[Any],
    ) -> dict[str, Any]:
        """The tree as nested dicts of `test` (a column's name, None at a leaf), `class`, `counts`
        and `branches`, a list of (label, child)."""
        described: dict[Node, dict[str, Any]] = {}
        root, shares = self._unpack()
        for node in reversed(root.subtree()):
            split = node.questions[0] if node.children else None
            labels = _labels(split, len(node.children), nominal or {}) if split else []
            described[node] = {
                "test": feature_names[split.column] if split else None,
                "class": str(classes[int(shares[node].argmax())]),
                "counts": node.counts.tolist(),
                "branches": list(zip(labels, map(described.get, node.children), strict=True)),
            }
        return described[root]

    def check(self, n_features: int, n_classes: int) -> None:
        counts = self.require_array("counts", np.float64, None, n_classes)
        weights = self.require_array("class_weights", np.float64, n_classes)
        self.require(all((np.isfinite(a) & (a >= 0)).all() for a in (counts, weights)), "counts")
        column = self.require_array("column", np.int64, None)
        self.require(((column >= 0) & (column < n_features)).all(), "column")
        threshold = self.require_array("threshold", np.float64, len(column))
        branches = self.require_array("branches", np.int64, None)
        for name, total, n_runs in (
            ("child_offsets", len(counts) - 1, len(counts)),
            ("question_offsets", len(column), len(counts)),
            ("branch_offsets", len(branches), len(column)),
        ):
            self.require(check_offsets(self, name, total) == n_runs, name)

        n_children, n_questions = np.diff(self.child_offsets), np.diff(self.question_offsets)
        follows = self.child_offsets[:-1] >= np.arange(len(counts))
        self.require(follows.all() and ((n_children > 0) == (n_questions > 0)).all(), "children")
        n_outcomes = np.diff(self.branch_offsets)
        self.require((n_outcomes >= np.where(np.isnan(threshold), 1, 2)).all(), "branches")
        limits = np.repeat(np.repeat(n_children, n_questions), n_outcomes)
        self.require(((branches >= UNKNOWN) & (branches < limits)).all(), "branches")

    def _unpack(self) -> tuple[Node, dict[Node, Floats]]:
        """The root, and each node's class probabilities. An empty node takes its parent's."""
        branches = np.split(self.branches, self.branch_offsets[1:-1])
        questions = list(map(Question, self.column.tolist(), self.threshold.tolist(), branches))
        nodes = [Node(counts) for counts in self.counts]
        for at, node in enumerate(nodes):
            node.questions = questions[self.question_offsets[at] : self.question_offsets[at + 1]]
            node.children = nodes[1 + self.child_offsets[at] : 1 + self.child_offsets[at + 1]]
        shares = normalise(self.counts * self.class_weights)
        parents = np.repeat(np.arange(len(nodes)), np.diff(self.child_offsets))
        for empty in np.flatnonzero(~self.counts[1:].any(axis=1)):
            shares[1 + empty] = shares[parents[empty]]
        return nodes[0], dict(zip(nodes, shares, strict=True))


def _labels(split: Question, n_branches: int, nominal: Mapping[int, Sequence[str]]) -> list[str]:
    if not np.isnan(split.threshold):
        return [f"≤ {split.threshold:.6g}", f"> {split.threshold:.6g}"]
    names = dict(enumerate(nominal.get(split.column, ())))
    levels = [np.flatnonzero(split.branches == branch).tolist() for branch in range(n_branches)]
    return ["= " + " or ".join(str(names.get(level, level)) for level in each) for each in levels]
