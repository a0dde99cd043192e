"""What every selector shares: checked input, a ranking, and a cut."""

import logging
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from starsieve.arrays import Floats, Integers, Mask, Matrix
from starsieve.classifiers import inputs
from starsieve.errors import StarsieveError
from starsieve.information import TIE
from starsieve.selection.cut import Amount, count_to_keep, cut_ranking, share_of_mass

log = logging.getLogger(__name__)

_MOST_NUMBERED_CLASSES = 100


class Examples(NamedTuple):
    X: Matrix
    y: Integers  # class codes
    n_levels: Integers  # by column; zero if it is numeric
    groups: Any


class Ranking(NamedTuple):
    columns: Integers
    scores: Floats

    @classmethod
    def by_score(cls, scores: Floats) -> "Ranking":
        """All columns from the highest score down. Ties go to the lowest column."""
        order = np.argsort(-scores, kind="stable")
        tiers = np.cumsum(np.diff(scores[order], prepend=np.inf) < -TIE)
        order = order[np.lexsort((order, tiers))]
        return cls(order, scores[order])


class Selector(SelectorMixin, BaseEstimator, ABC):
    """A scikit-learn transformer that ranks the columns and keeps the top.

    k: the columns to keep, as a count or as a share ("10%" or 0.1). None keeps the ranking as far
        as its last score above zero.
    mass: in place of `k`, keep the shortest top that holds this share of the summed score.
    categorical_features: the nominal columns, as positions, names, a mask or `Table.nominal`.

    After `fit`, `order_` holds the kept columns, best first, and `scores_` their scores.
    `ranking_` and `ranking_scores_` go on past the cut, as far as the method ranked.
    `transform` returns the kept columns in the order that they have in `X`.
    """

    k: Amount | None
    mass: Amount | None
    categorical_features: Any

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rank the columns. Rows whose label is "" are left out."""
        examples = self._examples(X, y, groups)
        n_columns = examples.X.shape[1]
        depth = None
        if self.mass is not None:
            share_of_mass(self.mass)
        elif self.k is not None:
            depth = count_to_keep(self.k, n_columns)
            if depth > n_columns:
                self._say_all_are_kept(depth, n_columns)
        self.ranking_, self.ranking_scores_ = self._rank(examples, depth)
        if depth is None and self.mass is None:
            depth = int(np.flatnonzero(self.ranking_scores_ > 0).max(initial=0)) + 1
        n_kept = cut_ranking(self.ranking_scores_, n_columns, depth, self.mass)
        self.order_, self.scores_ = self.ranking_[:n_kept], self.ranking_scores_[:n_kept]
        return self

    @abstractmethod
    def _rank(self, examples: Examples, depth: int | None) -> Ranking:
        """Rank at least the first `depth` columns; with None, as many as the method can."""

    def _say_all_are_kept(self, wanted: int, n_columns: int) -> None:
        log.warning(
            f"Keeping all columns: {wanted:,} are wanted, and the table has only {n_columns:,}."
        )

    def _examples(self, X: Any, y: Any, groups: Any) -> Examples:
        X, n_levels = inputs.training_matrix(self, X, self.categorical_features, dtype="numeric")
        classes, codes = inputs.class_codes(y, X.shape[0])
        if classes.dtype.kind in "OU" and classes[0] == "":
            labelled = codes > 0
            X, classes, codes = X[labelled], classes[1:], codes[labelled] - 1
            groups = None if groups is None else np.asarray(groups)[labelled]
        if len(classes) < 2:
            found = f"only one class, {classes[0]}" if len(classes) else "no class"
            raise StarsieveError(f"The labels hold {found}. Selection needs two or more.")
        if len(classes) > _MOST_NUMBERED_CLASSES and classes.dtype.kind in "iuf":
            raise StarsieveError(
                f"y holds {len(classes):,} different numbers, so it is a measurement, not "
                "classes. Cut it into a few classes, or pass the labels as text."
            )
        if groups is not None and len(np.unique(groups)) == len(codes):
            groups = None
        return Examples(X, codes, n_levels, groups)

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "order_")
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
