"""A model's decision tree, cut down to what a page can show."""

from __future__ import annotations

import heapq
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from starsieve.predictors.cautious import Abstaining
from starsieve.predictors.columns import OnColumns
from starsieve.predictors.tree import Tree

if TYPE_CHECKING:
    from starsieve.model import Model

MOST_NODES = 300
MOST_DEPTH = 25


def shown_tree(model: Model) -> dict[str, Any] | None:
    """The largest nodes as `Tree.describe` gives them, or None if the model is no single tree.

    Of a cascade, it is the stage that has the period. Each label holds its whole test, and a node
    whose branches are left out is `pruned`.
    """
    predictor, columns = model.stages[-1], np.arange(len(model.feature_names))
    while isinstance(predictor, OnColumns | Abstaining):
        if isinstance(predictor, OnColumns):
            columns = columns[predictor.columns]
        predictor = predictor.inner
    if not isinstance(predictor, Tree):
        return None
    names = [model.feature_names[column] for column in columns]
    nominal = {at: model.levels[name] for at, name in enumerate(names) if name in model.levels}
    root = predictor.describe(names, nominal, model.classes)

    arrival, room = count(), MOST_NODES - 1
    waiting = [(0.0, next(arrival), 0, root)]
    while waiting:
        *_, depth, node = heapq.heappop(waiting)
        node["pruned"] = bool(node["branches"]) and (
            len(node["branches"]) > room or depth == MOST_DEPTH
        )
        branches = [] if node["pruned"] else node["branches"]
        node["branches"] = [(f"{node['test']} {label}", child) for label, child in branches]
        room -= len(branches)
        for _, child in branches:
            heapq.heappush(waiting, (-sum(child["counts"]), next(arrival), depth + 1, child))
    return root
