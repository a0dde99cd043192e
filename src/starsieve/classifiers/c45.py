"""C4.5."""

from typing import Any

import numpy as np

from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.predictors import Predictor
from starsieve.predictors.tree import Tree, column_reader
from starsieve.trees.error_pruning import ErrorPruner, collapse
from starsieve.trees.export import as_nodes
from starsieve.trees.grower import Grower
from starsieve.trees.ranks import rank_columns
from starsieve.trees.records import ENTROPY, Rules


class C45(Classifier):
    """Quinlan's decision tree, release 8, which Weka calls J48.

    It splits by gain ratio, gives each level of a nominal column a branch, and sends a row with a
    missing value down every branch in part.

    Parameters
    ----------
    confidence : float, optional
        Of the error estimate that prunes; smaller prunes more, and None not at all.
    min_samples_leaf : float
        The least weight that two branches of a split must have.
    subtree_raising : bool
        Let a node's largest branch take its place.
    priors, costs, categorical_features, random_state
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> C45().fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        confidence: float | None = 0.25,
        min_samples_leaf: float = 2,
        subtree_raising: bool = True,
        *,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf
        self.subtree_raising = subtree_raising
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, data: TrainingData) -> Predictor:
        min_leaf = self._number("min_samples_leaf", 0, above=True)
        ranks = rank_columns(data.X, data.n_levels, n_jobs=1)
        rules = Rules(ENTROPY, min_leaf, share_missing=True, c45=True)
        root = as_nodes(Grower(ranks, data.y, data.class_weights, rules).grow(data.weights), ranks)[
            0
        ]
        collapse(root, data.class_weights)
        for node in root.subtree():
            if node.children and not np.isnan((split := node.questions[0]).threshold):
                # C4.5's thresholds are values that occur.
                node.questions[0] = split._replace(threshold=ranks.floor(*split[:2]))

        if self.confidence is not None:
            pruner = ErrorPruner(
                columns=column_reader(data.X),
                y=data.y,
                class_weights=data.class_weights,
                confidence=self._number("confidence", 0, 0.5, above=True),
                raising=self._choice("subtree_raising", (True, False)),
            )
            pruner.prune(root, (np.arange(len(data)), data.weights))
        tree = Tree.from_root(root, data.class_weights)
        self.summary_ = {"leaves": tree.n_leaves, "nodes": tree.n_nodes}
        return tree
