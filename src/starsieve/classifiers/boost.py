"""Gradient-boosted trees: trained by LightGBM, and predicted without it."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.errors import StarsieveError
from starsieve.parallel import count_jobs
from starsieve.predictors import Predictor
from starsieve.predictors.forest import LEAF, NUMERIC, Forest, join_forests

log = logging.getLogger(__name__)


class Boost(Classifier):
    """Gradient-boosted trees. Training needs the `boost` extra; the fitted model does not.

    Parameters
    ----------
    n_estimators : int
        The rounds. Each adds one tree, or with more than two classes one for each.
    learning_rate : float
        The share of each tree's step that is taken.
    max_leaves : int
        The leaves of a tree.
    min_samples_leaf : int, optional
        The least rows of a leaf; None is 20, or fewer on a small table.
    max_features : float
        The share of the columns tried at a node.
    max_samples : int
        Above this many rows, the largest classes are subsampled.
    tree_features : float
        The share of the columns that a tree may draw on. Training takes time in proportion.
    max_bins : int
        The most cuts that are tried on a column.
    random_cuts : bool
        Whether to try one cut at random, as extremely randomised trees do.
    priors, costs, categorical_features, random_state, n_jobs
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> Boost(n_estimators=30).fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        n_estimators: int = 200,
        learning_rate: float = 0.08,
        max_leaves: int = 15,
        min_samples_leaf: int | None = None,
        max_features: float = 0.3,
        max_samples: int = 200_000,
        *,
        tree_features: float = 1.0,
        max_bins: int = 255,
        random_cuts: bool = False,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_leaves = max_leaves
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.max_samples = max_samples
        self.tree_features = tree_features
        self.max_bins = max_bins
        self.random_cuts = random_cuts
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _learn(self, data: TrainingData) -> Predictor:
        try:
            import lightgbm
        except (ImportError, OSError) as error:
            raise StarsieveError(
                f"The boost classifier needs LightGBM and a system OpenMP library ({error}). "
                "Run `pip install lightgbm`, or pick another classifier."
            ) from error

        n_rows = len(data)
        data, _ = data.subsample(self._count("max_samples"), self._seed())
        if len(data) < n_rows:
            log.info(
                f"Boosting learns from {len(data):,} of the {n_rows:,} rows, a sample of the "
                "largest classes. max_samples sets that number."
            )
        settings = self._settings(data)
        rows = lightgbm.Dataset(
            sparse.csr_matrix(data.X) if sparse.issparse(data.X) else data.X,
            label=data.y,
            weight=data.prior_weights,
            categorical_feature=np.flatnonzero(data.n_levels).tolist(),
            params=settings,
        )
        booster = lightgbm.train(settings, rows, self._count("n_estimators"))
        importances = booster.feature_importance("gain")
        self.feature_importances_ = importances / (importances.sum() or 1)
        return export(booster, data.n_levels, data.n_classes)

    def _settings(self, data: TrainingData) -> dict[str, Any]:
        small = int(np.clip(len(data) // 20, 1, 20))
        min_leaf = small if self.min_samples_leaf is None else self._count("min_samples_leaf")
        return {
            "objective": "binary" if data.n_classes == 2 else "multiclass",
            "num_class": 1 if data.n_classes == 2 else data.n_classes,
            "learning_rate": self._number("learning_rate", 0, 1, above=True),
            "num_leaves": self._count("max_leaves", 2),
            "min_data_in_leaf": min_leaf,
            "min_data_per_group": min_leaf,
            "feature_fraction_bynode": self._number("max_features", 0, 1, above=True),
            "feature_fraction": self._number("tree_features", 0, 1, above=True),
            "max_bin": self._count("max_bins", 2),
            "extra_trees": bool(self.random_cuts),
            # Without a bound, the weights of very rare classes make the steps explode.
            "max_delta_step": 4.0,
            "feature_pre_filter": False,
            "seed": self._seed() % 2**31,
            "num_threads": count_jobs(self.n_jobs),
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }


def export(booster: Any, n_levels: Integers, n_classes: int) -> Forest:
    """LightGBM's trees take turns over the classes. With two, all speak for the second."""
    dumped = booster.dump_model()["tree_info"]
    direction = np.array([0.0, 1.0] if n_classes == 2 else [1.0])
    trees = [_export_tree(tree["tree_structure"], direction, n_levels) for tree in dumped]
    return replace(join_forests(trees, n_levels), class_weights=np.ones(n_classes))


def _export_tree(root: dict[str, Any], direction: Floats, n_levels: Integers) -> Forest:
    nodes, entries = [root], []
    leaves: list[float] = []
    sides: list[bool] = []
    for node in nodes:
        if "leaf_value" in node:
            entries.append((LEAF, 0.0, len(leaves), NUMERIC, False))
            leaves.append(node["leaf_value"])
            continue
        column, threshold = node["split_feature"], node["threshold"]
        if node["decision_type"] == "==":
            entries.append((column, 0.0, len(nodes), len(sides), True))
            left = {int(level) for level in str(threshold).split("||")}
            sides.extend(level not in left for level in range(n_levels[column]))
        else:
            # Where training met no missing cell, LightGBM reads one as zero.
            right = threshold < 0 if node["missing_type"] == "None" else not node["default_left"]
            entries.append((column, threshold, len(nodes), NUMERIC, right))
        nodes += [node["left_child"], node["right_child"]]

    column, threshold, child, table, fallback = map(np.array, zip(*entries, strict=True))
    columns = np.unique(column[column != LEAF])
    return Forest(
        columns=columns,
        n_levels=n_levels[columns],
        roots=np.zeros(1, np.int64),
        feature=np.where(column == LEAF, LEAF, np.searchsorted(columns, column)).astype(np.int32),
        threshold=threshold.astype(np.float64),
        child=child.astype(np.int32),
        table=table.astype(np.int32),
        fallback=fallback.astype(np.int8),
        sides=np.array(sides, np.int8),
        leaves=np.outer(leaves, direction),
        class_weights=np.ones(len(direction)),
        boosted=True,
    )
