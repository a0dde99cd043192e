"""The random forest."""

import logging
from collections.abc import Callable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.parallel import blocks, thread_map
from starsieve.predictors import Predictor
from starsieve.predictors.decision import normalise
from starsieve.predictors.forest import Forest, join_forests
from starsieve.predictors.rows import dense
from starsieve.trees.export import as_forest
from starsieve.trees.grower import Grower
from starsieve.trees.ranks import rank_columns
from starsieve.trees.records import CRITERIA, LEAF, Rules
from starsieve.tuning import subsample_by_class

log = logging.getLogger(__name__)

# The trees of one task. A fixed number, so that threads change nothing.
GROVE = 25


class _Grove(NamedTuple):
    trees: Forest
    in_bag: list[Integers]  # for each tree, a bit a row
    impurity_decreases: Floats  # these two go by the grove's own columns
    error_increases: Floats


class RandomForest(Classifier):
    """Unpruned trees, each on a bootstrap sample and random columns at every node (Breiman 2001).

    The bootstrap draws whole groups. `oob_error_` is the error on the rows that a tree did not see,
    with classes weighted by the priors. `feature_importances_` is each column's share of the
    impurity removed.

    Parameters
    ----------
    n_estimators : int
        The trees.
    criterion : str
        "gini" or "entropy".
    max_features : str or float, optional
        The columns tried at a node: "sqrt", "log2", a count, a share, or None for all.
    max_depth, min_samples_leaf
        Limits on growth.
    max_samples : int
        Above this many rows, each tree sees its own sample of the largest classes.
    permutation_importance : bool
        Also set `permutation_importances_`, the mean rise in a tree's out-of-bag error when a
        column is shuffled.
    priors, costs, categorical_features, random_state, n_jobs
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> RandomForest(n_estimators=50).fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        n_estimators: int = 500,
        criterion: str = "gini",
        max_features: str | float | None = "sqrt",
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_samples: int = 50_000,
        permutation_importance: bool = False,
        *,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_features = max_features
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_samples = max_samples
        self.permutation_importance = permutation_importance
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _learn(self, data: TrainingData) -> Predictor:
        rules = Rules(
            criterion=CRITERIA[self._choice("criterion", CRITERIA)],
            min_leaf=self._count("min_samples_leaf") * float(data.weights.min()),
            max_depth=2**31 if self.max_depth is None else self._count("max_depth"),
            n_tried=self._n_tried(data.X.shape[1]),
        )
        ranks = rank_columns(data.X, data.n_levels, self.n_jobs)
        kept = self._kept_shares(data)
        class_weights = data.class_weights / kept
        bootstrap, scoring_weights = _bootstrapper(data, kept), data.scoring_weights()
        permute, seed = self._choice("permutation_importance", (True, False)), self._seed()

        def plant(numbers: slice) -> _Grove:
            random, shuffler = np.random.default_rng([seed, numbers.start]).spawn(2)
            grower = Grower(ranks, data.y, class_weights, rules, int(random.integers(2**63)))
            draws = [bootstrap(random) for _ in range(numbers.start, numbers.stop)]
            grown = [grower.grow(each * data.weights) for each in draws]
            trees = as_forest(grown, ranks, class_weights)
            gains, inner = np.concatenate([tree.gain for tree in grown]), trees.feature != LEAF
            decreases = np.bincount(trees.feature[inner], gains[inner], len(trees.columns)).astype(
                float
            )
            increases = np.zeros(len(trees.columns))
            for one, drawn in zip(grown, draws, strict=True) if permute else ():
                tree, unseen = (
                    as_forest([one], ranks, class_weights),
                    scoring_weights * (drawn == 0),
                )
                places = np.searchsorted(trees.columns, tree.columns)
                increases[places] += _error_increases(tree, data, unseen, shuffler)
            return _Grove(trees, [np.packbits(each > 0) for each in draws], decreases, increases)

        groves = thread_map(plant, blocks(self._count("n_estimators"), GROVE), self.n_jobs)
        trees, in_bag, decreases, increases = zip(*groves, strict=True)
        forest = join_forests(list(trees), data.n_levels)

        used = np.concatenate([tree.columns for tree in trees])
        importances = np.bincount(used, np.concatenate(decreases), data.X.shape[1])
        self.feature_importances_ = importances / (importances.sum() or 1)
        if permute:
            total = np.bincount(used, np.concatenate(increases), data.X.shape[1])
            self.permutation_importances_ = total / len(forest.roots)
        self._score_out_of_bag(forest, np.concatenate(in_bag), data)
        return forest

    def _n_tried(self, n_columns: int) -> int:
        if self.max_features is None:
            return n_columns
        if isinstance(self.max_features, str):
            rule = self._choice("max_features", ("sqrt", "log2"))
            return int(np.sqrt(n_columns) if rule == "sqrt" else np.log2(n_columns) + 1)
        if isinstance(self.max_features, Integral):
            return min(self._count("max_features"), n_columns)
        return max(1, int(self._number("max_features", 0, 1, above=True) * n_columns))

    def _kept_shares(self, data: TrainingData) -> Floats:
        """The share of each class that a tree may see."""
        rows = subsample_by_class(data.y, max(self._count("max_samples"), data.n_classes))
        if len(rows) < len(data):
            log.info(
                f"Each tree of the forest sees about {len(rows):,} of the {len(data):,} rows: "
                "its own sample of the largest classes. max_samples sets that number."
            )
        return np.bincount(data.y[rows]) / np.bincount(data.y)

    def _score_out_of_bag(self, forest: Forest, in_bag: Integers, data: TrainingData) -> None:
        votes = forest.sums(data.X, in_bag, self.n_jobs)
        self.oob_probabilities_ = normalise(votes * forest.class_weights)
        weights = data.scoring_weights() * votes.any(axis=1)
        wrong = self.oob_probabilities_.argmax(axis=1) != data.y
        self.oob_error_ = float(weights @ wrong / weights.sum()) if weights.any() else np.nan
        self.summary_ = {"oob_error": self.oob_error_ if weights.any() else None}


def _bootstrapper(data: TrainingData, kept: Floats) -> Callable[[np.random.Generator], Integers]:
    """A function that gives the number of times that each row is drawn."""
    units = np.arange(len(data))
    if data.groups is not None:
        units = np.unique(data.groups, return_inverse=True)[1]
    n_units, chance = units.max() + 1, kept[data.y]

    def draw(random: np.random.Generator) -> Integers:
        draws = np.bincount(random.integers(n_units, size=n_units), minlength=n_units)[units]
        return draws * (random.random(len(draws)) < chance) if kept.min() < 1 else draws

    return draw


def _error_increases(
    tree: Forest, data: TrainingData, weights: Floats, random: np.random.Generator
) -> Floats:
    """For each column of the tree, the rise in its weighted error when the column is shuffled."""
    rows = np.flatnonzero(weights)
    increases = np.zeros(len(tree.columns))
    if not len(rows):
        return increases
    cells = dense(data.X[:, tree.columns][rows])
    y, weights = data.y[rows], normalise(weights[rows])

    def error() -> float:
        votes = np.zeros((len(rows), data.n_classes))
        tree.add_leaves(cells, votes)
        return float(weights @ ((votes * tree.class_weights).argmax(axis=1) != y))

    unshuffled = error()
    for at in range(len(increases)):
        original = cells[:, at].copy()
        cells[:, at] = random.permutation(original)
        increases[at] = error() - unshuffled
        cells[:, at] = original
    return increases
