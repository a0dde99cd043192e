"""A softmax of linear scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.cautious import Abstaining
from starsieve.predictors.decision import softmax
from starsieve.predictors.encoded import LEVEL_HEIGHT, Encoded
from starsieve.predictors.rows import dense, is_sparse


@dataclass(frozen=True, eq=False)
class Linear(Predictor):
    kind = "linear"

    coefficients: Floats
    intercepts: Floats

    def predict_proba(self, X: Matrix) -> Floats:
        if is_sparse(X):
            return softmax(X @ self.coefficients.T + self.intercepts)
        # Unlike BLAS, einsum sums in an order that does not depend on the number of rows.
        return softmax(np.einsum("rf,cf->rc", dense(X), self.coefficients) + self.intercepts)

    def check(self, n_features: int, n_classes: int) -> None:
        coefficients = self.require_array("coefficients", np.float64, n_classes, n_features)
        intercepts = self.require_array("intercepts", np.float64, n_classes)
        self.require(np.isfinite(coefficients).all() and np.isfinite(intercepts).all(), "numbers")


def term_names(names: Sequence[str], levels: Mapping[str, list[str]]) -> list[str]:
    """The names of encoded columns: the numeric ones, then each level of the nominal ones."""
    nominal = [name for name in names if name in levels]
    numeric = [name for name in names if name not in levels]
    return numeric + [f"{name} = {level}" for name in nominal for level in levels[name] or [""]]


def in_own_units(predictor: Predictor) -> Linear | None:
    """A linear model's log-odds on its columns as they are: the numeric ones, then each level.

    With two classes there is one row, for the second against the first; with more, each is against
    the mean of all. None for any other model.
    """
    predictor = predictor.inner if isinstance(predictor, Abstaining) else predictor
    if not (isinstance(predictor, Encoded) and isinstance(inner := predictor.inner, Linear)):
        return None
    if predictor.knee is not None or predictor.unit_rows:
        return None
    gains = np.append(predictor.gain, np.full(predictor.n_levels.sum(), LEVEL_HEIGHT))
    slopes = inner.coefficients * gains
    intercepts = inner.intercepts - slopes[:, : len(predictor.centre)] @ predictor.centre
    if len(slopes) == 2:
        return Linear(np.diff(slopes, axis=0), np.diff(intercepts))
    return Linear(slopes - slopes.mean(axis=0), intercepts - intercepts.mean())
