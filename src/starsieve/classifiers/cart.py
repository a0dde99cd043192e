"""CART."""

from collections.abc import Callable
from typing import Any

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.parallel import thread_map
from starsieve.predictors import Predictor
from starsieve.predictors.tree import Columns, Node, Tree, column_reader
from starsieve.trees.cost_pruning import PruningPath, pruning_path
from starsieve.trees.export import as_nodes
from starsieve.trees.grower import Grower
from starsieve.trees.ranks import rank_columns
from starsieve.trees.records import CRITERIA, Rules
from starsieve.trees.surrogates import find_surrogates


class CART(Classifier):
    """A binary tree pruned by cost and complexity (Breiman et al. 1984).

    Costs shape the splits and the pruning as well as the decision. `feature_importances_` gives a
    column the impurity that its splits remove and, where it is a surrogate, that of the split times
    their association; it sums to one.

    Parameters
    ----------
    criterion : str
        "gini" or "entropy".
    ccp_alpha : float, optional
        The price of a leaf, in cost for each row; None picks it by cross-validation.
    max_depth, min_samples_leaf
        Limits on growth.
    n_surrogates : int
        The most stand-ins that a split keeps for rows that lack its column.
    n_folds : int
        The folds of the cross-validation.
    priors, costs, categorical_features, random_state, n_jobs
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> CART().fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        criterion: str = "gini",
        ccp_alpha: float | None = None,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        n_surrogates: int = 5,
        n_folds: int = 10,
        *,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.ccp_alpha = ccp_alpha
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.n_surrogates = n_surrogates
        self.n_folds = n_folds
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _learn(self, data: TrainingData) -> Predictor:
        costs = self._regrets(data)
        rules = Rules(
            criterion=CRITERIA[self._choice("criterion", CRITERIA)],
            min_leaf=self._count("min_samples_leaf") * float(data.weights.min()),
            max_depth=2**31 if self.max_depth is None else self._count("max_depth"),
            share_missing=True,
        )
        ranks = rank_columns(data.X, data.n_levels, self.n_jobs)
        columns = column_reader(data.X)
        # Splits see the costs as altered priors: a class weighs what mistaking it costs.
        stakes = costs.sum(axis=1) + 1e-6 * costs.max() + 1e-300
        altered_weights = data.class_weights * stakes / stakes.mean()

        def grow_on(rows: Integers) -> tuple[PruningPath, dict[Node, float]]:
            weights = np.bincount(rows, data.weights[rows], len(data)).astype(float)
            grown = Grower(ranks, data.y, altered_weights, rules).grow(weights)
            nodes = as_nodes(grown, ranks)
            gains = dict(zip(nodes, grown.gain.tolist(), strict=True))
            return pruning_path(nodes[0], data.class_weights, costs), gains

        path, gains = grow_on(np.arange(len(data)))
        if self.ccp_alpha is None:
            alpha = self._tune(path, lambda rows: grow_on(rows)[0], data, columns, costs)
        else:
            alpha = self._number("ccp_alpha", 0)
        root = path.prune(alpha)

        importances = np.zeros(data.X.shape[1])
        most = self._count("n_surrogates", 0)
        for node, cases in root.descend(columns, (np.arange(len(data)), data.prior_weights)):
            if node.children:
                importances[node.questions[0].column] += gains[node]
                for surrogate, association in find_surrogates(node, ranks, columns, cases, most):
                    node.questions.append(surrogate)
                    importances[surrogate.column] += association * gains[node]
        self.feature_importances_ = importances / (importances.sum() or 1)

        tree = Tree.from_root(root, data.class_weights)
        self.summary_ = {"ccp_alpha": alpha, "leaves": tree.n_leaves}
        return tree

    def _regrets(self, data: TrainingData) -> Floats:
        """The costs, less each true class's least, which changes no decision."""
        if self.costs is None:
            return 1 - np.eye(data.n_classes)
        costs = np.asarray(self.costs, float)[np.ix_(data.classes, data.classes)]
        return costs - costs.min(axis=1, keepdims=True)

    def _tune(
        self,
        path: PruningPath,
        path_of: Callable[[Integers], PruningPath],
        data: TrainingData,
        columns: Columns,
        costs: Floats,
    ) -> float:
        """The alpha with the least cross-validated cost; of equals, the largest."""
        alphas, weights = path.alphas(), data.scoring_weights()

        def losses(fold: tuple[Integers, Integers]) -> Floats:
            train, test = fold
            return path_of(train).losses(alphas, columns, (test, weights[test]), data.y, costs)

        folds = data.folds(self._count("n_folds", 2), self._seed())
        total = np.sum(thread_map(losses, folds, self.n_jobs), axis=0)
        best = alphas[np.flatnonzero(total <= total.min() + 1e-12)[-1]]
        return float(min(best, path.leaf_from[0]))
