"""Train one member, from one of our classifiers or from any of scikit-learn's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import has_fit_parameter

from starsieve import classifiers
from starsieve.arrays import Floats, Matrix
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.errors import StarsieveError
from starsieve.predictors import Predictor
from starsieve.predictors.constant import Constant


class OnBase(Classifier):
    """A classifier made of clones of `base`, which is C4.5 when None.

    The priors, costs, nominal columns and seed are those of the whole, not those of `base`.
    """

    base: Any

    def _learn_member(self, data: TrainingData, seed: int) -> Predictor:
        if self.base is not None and not hasattr(self.base, "fit"):
            raise self._wrong("base", "a classifier, such as NaiveBayes()")
        return learn_member(classifiers.C45() if self.base is None else self.base, data, seed)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.base, "__sklearn_tags__"):
            accepted = get_tags(self.base).input_tags
            tags.input_tags.allow_nan = accepted.allow_nan
            tags.input_tags.sparse = accepted.sparse
        return tags


@dataclass(frozen=True, eq=False)
class Foreign(Predictor):
    """Another library's fitted classifier. It predicts, but no model file can hold it."""

    kind = "foreign"

    estimator: Any
    n_classes: int

    def predict_proba(self, X: Matrix) -> Floats:
        if not hasattr(self.estimator, "predict_proba"):
            return np.eye(self.n_classes)[self.estimator.predict(X)]
        probabilities = np.zeros((X.shape[0], self.n_classes))
        probabilities[:, self.estimator.classes_] = self.estimator.predict_proba(X)
        return probabilities

    def check(self, n_features: int, n_classes: int) -> None:
        raise StarsieveError(
            f"{type(self.estimator).__name__} cannot be stored in a .sieve file. "
            "Use a base from starsieve.classifiers."
        )


def learn_member(base: Any, data: TrainingData, seed: int) -> Predictor:
    """Fit a clone of `base`, with every seed in it set to `seed`."""
    member = clone(base)
    seeds = [name for name in member.get_params() if name.endswith("random_state")]
    member.set_params(**dict.fromkeys(seeds, seed))
    if isinstance(member, Classifier):
        return member.learn(data)
    present = data.class_totals > 0
    if present.sum() == 1:
        return Constant(present.astype(float))
    weighs_rows = has_fit_parameter(member, "sample_weight")
    weights = {"sample_weight": data.prior_weights} if weighs_rows else {}
    return Foreign(member.fit(data.X, data.y, **weights), data.n_classes)
