"""A linear model's coefficients, for a page."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from starsieve.predictors.cautious import Abstaining
from starsieve.predictors.encoded import LEVEL_HEIGHT, Encoded
from starsieve.predictors.linear import Linear, term_names

if TYPE_CHECKING:
    from starsieve.model import Model


def coefficients(model: Model) -> pl.DataFrame | None:
    """Log-odds for one deviation of each column, or for a level, largest first; None if not linear.

    With two classes they are the second's against the first's, and otherwise each class's against
    the mean of all.
    """
    predictor = (
        model.predictor.inner if isinstance(model.predictor, Abstaining) else model.predictor
    )
    if not (isinstance(predictor, Encoded) and isinstance(predictor.inner, Linear)):
        return None
    terms, n_numeric = term_names(model.feature_names, model.levels), len(predictor.gain)
    heights = np.repeat([1, LEVEL_HEIGHT], [n_numeric, len(terms) - n_numeric])
    values = predictor.inner.coefficients * heights
    if len(model.classes) == 2:
        by_class = {f"{model.classes[1]} against {model.classes[0]}": values[1] - values[0]}
    else:
        by_class = {
            f"for {c}": row
            for c, row in zip(model.classes, values - values.mean(axis=0), strict=True)
        }
    frame = pl.DataFrame({"column": terms, **by_class})
    return frame[np.argsort(-np.abs(list(by_class.values())).max(axis=0), kind="stable")]
