"""Predict each row with a model that never saw it."""

from typing import Any

import numpy as np

from starsieve.arrays import Array, Floats, Mask, Matrix
from starsieve.parallel import thread_map
from starsieve.tuning.splits import Fold


def out_of_fold(
    estimator: Any,
    X: Matrix,
    y: Array,
    folds: list[Fold],
    groups: Array | None = None,
    scored: Mask | None = None,
    sample_weight: Floats | None = None,
    n_jobs: int | None = None,
) -> Floats:
    """Each row's probabilities, for the classes `np.unique(y)`, from a clone fitted without it.

    `groups`, `scored` and `sample_weight` go to the estimators whose `fit` takes them. A class
    that a training fold lacks gets probability zero.
    """
    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    y = np.asarray(y)
    classes = np.unique(y)
    offered = {"groups": groups, "scored": scored, "sample_weight": sample_weight}
    by_row = {
        name: np.asarray(values)
        for name, values in offered.items()
        if values is not None and has_fit_parameter(estimator, name)
    }
    probabilities = np.zeros((len(y), len(classes)))

    def predict(fold: Fold) -> None:
        train, test = fold
        arguments = {name: values[train] for name, values in by_row.items()}
        fitted = clone(estimator).fit(X[train], y[train], **arguments)
        known = np.searchsorted(classes, fitted.classes_)
        probabilities[np.ix_(test, known)] = fitted.predict_proba(X[test])

    thread_map(predict, folds, n_jobs)
    return probabilities
