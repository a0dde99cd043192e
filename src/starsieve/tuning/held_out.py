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
    """Each row's probabilities, from a clone that was fitted without it.

    Parameters
    ----------
    estimator : classifier
    X, y : array
    folds : list of tuple
        As `folds` returns them.
    groups, scored, sample_weight : array, optional
        They go to the estimators whose `fit` takes them.
    n_jobs : int, optional

    Returns
    -------
    ndarray
        Rows by sorted classes. A class that a training fold lacks gets probability zero.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from starsieve.tuning import folds
    >>> out_of_fold(GaussianNB(), X, y, folds(y, 5))[0].round(2).tolist()
    [1.0, 0.0, 0.0]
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
