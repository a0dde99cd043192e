"""What every classifier shares: checked input, priors, costs, and a predictor at the end."""

from abc import ABC, abstractmethod
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from starsieve.arrays import Array, Floats
from starsieve.classifiers import inputs
from starsieve.classifiers.training import TrainingData
from starsieve.errors import StarsieveError, some_of
from starsieve.predictors import Predictor
from starsieve.predictors.classes import OnClasses
from starsieve.predictors.constant import Constant
from starsieve.predictors.decision import decide

__all__ = ["Classifier", "TrainingData"]


class Classifier(ClassifierMixin, BaseEstimator, ABC):
    """A scikit-learn classifier whose `fit` ends in `predictor_`.

    A subclass writes `_learn`, and takes these parameters besides its own.

    priors: "uniform" (each class counts the same), "empirical", or a share for each class.
    costs: `costs[true][predicted]` in the order of `classes_`; `predict` takes the cheapest class.
    categorical_features: the nominal columns, as positions, names, a mask or `Table.nominal`.
    random_state: the seed.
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
            groups=None if groups is None else _by_row(groups, "groups", n_rows),
            scored=np.ones(n_rows, bool)
            if scored is None
            else _by_row(scored, "scored", n_rows) > 0,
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

    def _seed(self) -> int:
        """`random_state` as a number, whichever of scikit-learn's forms it has."""
        if isinstance(self.random_state, Integral):
            return int(self.random_state) % 2**32
        return int(check_random_state(self.random_state).randint(2**31))

    def _number(self, name: str, low: float, high: float = np.inf, above: bool = False) -> float:
        """The parameter `name`, checked to be from `low` (or `above` it) to `high`."""
        value: Any = getattr(self, name)
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not (is_number and low <= value <= high and value < np.inf) or (above and value == low):
            floor = f"above {low:g}" if above else f"of at least {low:g}"
            ceiling = f" and at most {high:g}" if high < np.inf else ""
            raise self._wrong(name, f"a number {floor}{ceiling}")
        return float(value)

    def _count(self, name: str, low: int = 1) -> int:
        """The parameter `name`, checked to be a whole number of at least `low`."""
        value: Any = getattr(self, name)
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < low:
            raise self._wrong(name, f"a whole number of at least {low}")
        return int(value)

    def _choice(self, name: str, choices: Any) -> Any:
        """The parameter `name`, checked to be one of `choices`."""
        if getattr(self, name) not in tuple(choices):
            raise self._wrong(name, f"one of {some_of(choices, 20)}")
        return getattr(self, name)

    def _wrong(self, name: str, wanted: str) -> StarsieveError:
        given = getattr(self, name)
        return StarsieveError(f"{type(self).__name__}: {name} must be {wanted}, not {given!r}.")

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


def _by_row(values: Any, name: str, n_rows: int) -> Array:
    array = np.asarray(values)
    if array.shape != (n_rows,):
        raise StarsieveError(f"{name} has shape {array.shape}, but there are {n_rows:,} rows.")
    return array


def _sample_weights(given: Any, n_rows: int) -> Floats:
    if given is None:
        return np.ones(n_rows)
    weights = _by_row(given, "sample_weight", n_rows).astype(float)
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise StarsieveError("sample_weight must hold finite numbers that are not negative.")
    if not weights.any():
        raise StarsieveError("Every sample weight is zero. Give some row a weight above zero.")
    return weights
