"""One of scikit-learn's own selectors, behind the interface of ours."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from starsieve.selection.base import Selector
from starsieve.selection.cut import Amount
from starsieve.selection.examples import Examples
from starsieve.selection.ranking import Ranking
from starsieve.selection.ties import by_precedence


class ForeignSelector(Selector):
    """Keeps what `estimator` keeps. If that has `scores_`, it can be cut anywhere else too."""

    usual_keep: ClassVar[int | None] = None

    def __init__(
        self,
        estimator: Any,
        k: Amount | None = None,
        *,
        mass: Amount | None = None,
        categorical_features: Any = None,
    ) -> None:
        self.estimator = estimator
        self.k = k
        self.mass = mass
        self.categorical_features = categorical_features

    def _rank(self, examples: Examples, depth: int | None) -> Ranking:
        fitted = clone(self.estimator).fit(examples.X, examples.y)
        kept = fitted.get_support()
        scores = np.nan_to_num(getattr(fitted, "scores_", kept).astype(float))
        ranking = Ranking.by_score(scores, partial(by_precedence, examples))
        if hasattr(fitted, "scores_") and (depth or self.mass):
            return ranking
        order = ranking.columns[np.argsort(~kept[ranking.columns], kind="stable")]
        return Ranking(order, scores[order], int(kept.sum()))
