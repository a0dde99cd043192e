"""CART's pruning (Breiman et al. 1984): the subtree with the least risk + alpha x leaves."""

import heapq
from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.predictors.decision import decide
from starsieve.predictors.tree import Cases, Columns, Node


@dataclass(frozen=True)
class PruningPath:
    """Every subtree that some alpha makes the best.

    `nodes[i]` decides for `verdicts[i]`, and is a leaf for `leaf_from[i] <= alpha < gone_from[i]`.
    """

    nodes: list[Node]
    verdicts: Integers
    leaf_from: Floats
    gone_from: Floats

    def alphas(self) -> Floats:
        """One alpha for each subtree: the geometric middle of the range in which it is best."""
        steps = np.unique(self.leaf_from)
        return np.append(np.sqrt(steps[:-1] * steps[1:]), np.inf)

    def losses(
        self, alphas: Floats, columns: Columns, cases: Cases, y: Integers, costs: Floats
    ) -> Floats:
        """The cost of the mistakes on these cases, for each of the rising `alphas`."""
        place = {node: at for at, node in enumerate(self.nodes)}
        as_leaf = np.zeros(len(self.nodes))
        for node, (rows, weights) in self.nodes[0].descend(columns, cases):
            as_leaf[place[node]] = weights @ costs[y[rows], self.verdicts[place[node]]]
        first, last = (
            np.searchsorted(alphas, self.leaf_from),
            np.searchsorted(alphas, self.gone_from),
        )
        last[0] = len(alphas)  # the root outlasts even an infinite alpha
        size = len(alphas) + 1
        return np.cumsum(np.bincount(first, as_leaf, size) - np.bincount(last, as_leaf, size))[:-1]

    def prune(self, alpha: float) -> Node:
        for at in np.flatnonzero(self.leaf_from <= alpha):
            self.nodes[at].cut_back()
        return self.nodes[0]


def pruning_path(root: Node, class_weights: Floats, costs: Floats) -> PruningPath:
    """Risk is the cost of the mistakes over the weight of all the cases."""
    nodes = root.subtree()
    weights = np.array([node.counts for node in nodes]) * class_weights
    verdicts = decide(weights, costs)
    risks = (weights * costs.T[verdicts]).sum(axis=1) / weights[0].sum()
    strength = _link_strengths(nodes, dict(zip(nodes, risks.tolist(), strict=True)))
    gone_from = {root: np.inf}
    for node in nodes:
        strength[node] = min(strength[node], gone_from[node])
        gone_from.update(dict.fromkeys(node.children, strength[node]))
    by_node = (np.array([alphas[node] for node in nodes]) for alphas in (strength, gone_from))
    return PruningPath(nodes, verdicts, *by_node)


def _link_strengths(nodes: list[Node], risk: dict[Node, float]) -> dict[Node, float]:
    """The alpha at which each node of a binary tree would turn into a leaf, were it the root.

    A subtree is a heap of links: splits that go together, with the risk that they save and the
    leaves that they add. A split takes along every link below it that would otherwise outlast it.
    """
    strength = dict.fromkeys(nodes, 0.0)
    heaps: dict[Node, list[tuple[float, float, int]]] = {}
    for node in reversed(nodes):
        if not node.children:
            heaps[node] = []
            continue
        smaller, links = sorted((heaps.pop(child) for child in node.children), key=len)
        for link in smaller:
            heapq.heappush(links, link)
        saved, added = risk[node] - sum(risk[child] for child in node.children), 1
        while links and -links[0][0] >= saved / added:
            _, more_saved, more_added = heapq.heappop(links)
            saved, added = saved + more_saved, added + more_added
        heapq.heappush(links, (-saved / added, saved, added))
        strength[node], heaps[node] = max(round(saved / added, 14), 0.0), links
    return strength
