"""C4.5's pruning (Quinlan 1993): by a pessimistic estimate of errors, with subtree raising."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.predictors.tree import Cases, Columns, Node

# The simpler tree wins unless it is expected to make this many more errors.
SLACK = 0.1


def collapse(root: Node, class_weights: Floats) -> None:
    """Cut back the subtrees that make no fewer training errors than a leaf would."""
    errors: dict[Node, float] = {}
    for node in reversed(root.subtree()):
        weights = node.counts * class_weights
        errors[node] = weights.sum() - weights.max()
        below = sum(errors[child] for child in node.children)
        if below >= errors[node] - 1e-3:
            node.cut_back()
        elif node.children:
            errors[node] = below


def pessimistic_errors(total: float, errors: float, confidence: float) -> float:
    """The upper confidence limit of the errors among `total` cases."""
    if total <= 0:
        return 0.0
    if errors < 1:  # the normal approximation fails here: interpolate from the exact limit at none
        at_none = total * (1 - confidence ** (1 / total))
        at_one = pessimistic_errors(total, 1, confidence) if errors > 0 else 0.0
        return at_none + errors * (at_one - at_none)
    if errors + 0.5 >= total:
        return max(total, errors)
    z, rate = NormalDist().inv_cdf(1 - confidence), (errors + 0.5) / total
    spread = z * sqrt(rate * (1 - rate) / total + (z / total) ** 2 / 4)
    return total * (rate + z * z / (2 * total) + spread) / (1 + z * z / total)


@dataclass(frozen=True)
class ErrorPruner:
    columns: Columns
    y: Integers
    class_weights: Floats
    confidence: float
    raising: bool

    def prune(self, root: Node, cases: Cases) -> None:
        """From the leaves up, make each node a leaf, its largest branch, or leave it be."""
        errors: dict[Node, float] = {}
        waiting = [(root, cases, False)]
        while waiting:
            node, cases, children_done = waiting.pop()
            if not children_done:
                node.counts = self._count(cases)
                errors[node] = self._leaf_errors(node.counts)
                if node.children:
                    waiting.append((node, cases, True))
                    divided = node.divide(self.columns, cases, as_trained=False)
                    pairs = zip(node.children, divided, strict=True)
                    waiting.extend((child, part, False) for child, part in pairs)
                continue

            as_it_is = sum(errors[child] for child in node.children)
            largest = max(node.children, key=lambda child: child.counts.sum())
            can_raise = self.raising and largest.children
            raised = self._subtree_errors(largest, cases) if can_raise else np.inf
            if errors[node] <= min(as_it_is, raised) + SLACK:
                node.cut_back()
            elif raised <= as_it_is + SLACK:
                node.questions, node.children = largest.questions, largest.children
                waiting.append((node, cases, False))
            else:
                errors[node] = as_it_is

    def _subtree_errors(self, top: Node, cases: Cases) -> float:
        reached = top.descend(self.columns, cases, as_trained=False)
        leaves = (part for node, part in reached if not node.children)
        return sum(self._leaf_errors(self._count(part)) for part in leaves)

    def _leaf_errors(self, counts: Floats) -> float:
        weights = (counts * self.class_weights).tolist()
        return pessimistic_errors(sum(weights), sum(weights) - max(weights), self.confidence)

    def _count(self, cases: Cases) -> Floats:
        rows, weights = cases
        return np.bincount(self.y[rows], weights, len(self.class_weights)).astype(float)
