"""Selection by the importances of a random forest."""

from functools import partial
from typing import Any, ClassVar

import numpy as np

from starsieve.classifiers.forest import RandomForest
from starsieve.selection.base import Selector
from starsieve.selection.cut import DEFAULT_KEEP, Amount
from starsieve.selection.examples import Examples
from starsieve.selection.ranking import Ranking
from starsieve.selection.ties import by_precedence


class _ForestSelector(Selector):
    """Grows a forest on all columns. The largest importance is scaled to 100."""

    criterion: ClassVar[str] = "gini"
    permutes: ClassVar[bool] = False

    def __init__(
        self,
        k: Amount | None = DEFAULT_KEEP,
        *,
        mass: Amount | None = None,
        n_estimators: int = 500,
        max_features: str | float | None = "sqrt",
        max_depth: int | None = None,
        priors: Any = "uniform",
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.mass = mass
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_depth = max_depth
        self.priors = priors
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _rank(self, examples: Examples, depth: int | None) -> Ranking:
        forest = RandomForest(
            n_estimators=self.n_estimators,
            criterion=self.criterion,
            max_features=self.max_features,
            max_depth=self.max_depth,
            permutation_importance=self.permutes,
            priors=self.priors,
            categorical_features=np.flatnonzero(examples.n_levels),
            random_state=self.random_state,
            n_jobs=self.n_jobs,
        ).fit(examples.X, examples.y, groups=examples.groups)
        scores = forest.permutation_importances_ if self.permutes else forest.feature_importances_
        scores = scores / (scores.max() if scores.max() > 0 else 1) * 100
        return Ranking.by_score(scores, partial(by_precedence, examples))


class ForestGini(_ForestSelector):
    """Rank by the Gini impurity that a column's splits remove, summed over a random forest.

    Parameters
    ----------
    k, mass, categorical_features
        See `Selector`.
    n_estimators, max_features, max_depth, priors, random_state, n_jobs
        See `classifiers.RandomForest`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> ForestGini(k=2, n_estimators=50).fit(X, y).get_support().tolist()
    [False, False, True, True]
    """


class ForestEntropy(_ForestSelector):
    """Like `ForestGini`, with entropy as the impurity.

    Parameters
    ----------
    k, mass, categorical_features
        See `Selector`.
    n_estimators, max_features, max_depth, priors, random_state, n_jobs
        See `classifiers.RandomForest`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> ForestEntropy(k=2, n_estimators=50).fit(X, y).get_support().tolist()
    [False, False, True, True]
    """

    criterion = "entropy"


class ForestPermutation(_ForestSelector):
    """Like `ForestGini`, by the rise in out-of-bag error when a column is shuffled.

    Parameters
    ----------
    k, mass, categorical_features
        See `Selector`.
    n_estimators, max_features, max_depth, priors, random_state, n_jobs
        See `classifiers.RandomForest`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> ForestPermutation(k=2, n_estimators=50).fit(X, y).get_support().tolist()
    [False, False, True, True]
    """

    permutes = True
