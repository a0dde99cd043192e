"""What every classifier shares: checked input, priors, costs, and a predictor at the end."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from starsieve.arrays import Array, Floats
from starsieve.classifiers import inputs
from starsieve.classifiers.parameters import CheckedParameters
from starsieve.classifiers.training import TrainingData
from starsieve.errors import StarsieveError, some_of
from starsieve.predictors import Predictor
from starsieve.predictors.classes import OnClasses
from starsieve.predictors.constant import Constant
from starsieve.predictors.decision import decide

__all__ = ["Classifier", "TrainingData"]


class Classifier(CheckedParameters, ClassifierMixin, BaseEstimator, ABC):
    """A scikit-learn classifier whose `fit` ends in `predictor_`.

    A subclass writes `_learn`, and takes these parameters besides its own.

    Parameters
    ----------
    priors : str or sequence
        "uniform" (each class counts the same), "empirical", or a share for each class.
    costs : array, optional
        Those of each true class (rows) and prediction (columns), in the order of `classes_`.
        `predict` takes the cheapest class.
    categorical_features : optional
        The nominal columns, as positions, names, a mask or `Table.nominal`.
    random_state : int
        The seed.
    n_jobs : int, optional
        The threads, for a classifier that uses several. They never change a result.
    """

    priors: Any
    costs: Any
    categorical_features: Any
    random_state: Any

    def fit(
        self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None, scored: Any = None
    ) -> Self:
        """Learn from the rows. Tuning keeps each group in one fold and tests only `scored` rows."""
        X, n_levels = inputs.training_matrix(self, X, self.categorical_features)
        self.classes_, codes = inputs.class_codes(y, X.shape[0])
        self._check_costs()
        n_rows = len(codes)
        data = TrainingData(
            X=X,
            y=codes,
            n_classes=len(self.classes_),
            weights=_sample_weights(sample_weight, n_rows),
            priors=self._prior_shares(),
            groups=None if groups is None else inputs.by_row(groups, "groups", n_rows),
            scored=np.ones(n_rows, bool)
            if scored is None
            else inputs.by_row(scored, "scored", n_rows) > 0,
            n_levels=n_levels,
        )
        self.predictor_ = self.learn(data)
        return self

    def learn(self, data: TrainingData) -> Predictor:
        """Learn from rows that are checked already, such as a fold, which may lack classes."""
        if not data.weights.all():
            data = data.take_rows(data.weights > 0)
        known = data.class_totals > 0
        if known.sum() == 1:
            return Constant(known.astype(float))
        if known.all():
            return self._learn(data)
        return OnClasses(known, self._learn(data.take_classes(known)))

    @abstractmethod
    def _learn(self, data: TrainingData) -> Predictor:
        """Learn from rows of positive weight, with two or more classes and none absent."""

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self, "predictor_")
        return self.predictor_.predict_proba(inputs.matrix(self, X))

    def predict(self, X: Any) -> Array:
        codes = decide(self.predict_proba(X), self.costs)
        return self.classes_[codes]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _prior_shares(self) -> Floats | None:
        n_classes = len(self.classes_)
        if isinstance(self.priors, str):
            uniform = self._choice("priors", ("uniform", "empirical")) == "uniform"
            return np.full(n_classes, 1 / n_classes) if uniform else None
        shares = np.asarray(self.priors, float)
        if shares.shape != (n_classes,) or not (np.isfinite(shares) & (shares > 0)).all():
            raise self._wrong("priors", f"a positive share for each of {some_of(self.classes_)}")
        return shares / shares.sum()

    def _check_costs(self) -> None:
        if self.costs is None:
            return
        costs = np.asarray(self.costs, float)
        if costs.shape != (len(self.classes_),) * 2 or not np.isfinite(costs).all():
            raise StarsieveError(
                "costs must have a row and a column of numbers for each class, in the order "
                f"{some_of(self.classes_)}; its shape is {costs.shape}."
            )


def _sample_weights(given: Any, n_rows: int) -> Floats:
    if given is None:
        return np.ones(n_rows)
    weights = inputs.by_row(given, "sample_weight", n_rows).astype(float)
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise StarsieveError("sample_weight must hold finite numbers that are not negative.")
    if not weights.any():
        raise StarsieveError("Every sample weight is zero. Give some row a weight above zero.")
    return weights
