"""The support vector machine."""

import logging
from itertools import product
from typing import Any

import numpy as np
from sklearn.svm import SVC

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.classifiers.encoding import behind, standardise, typical_distance
from starsieve.parallel import thread_map
from starsieve.predictors import Predictor
from starsieve.predictors.kernel import KernelMachine, likeness, squared_distances
from starsieve.predictors.pairwise import Pairwise
from starsieve.predictors.rows import store_rows
from starsieve.tuning import Fold
from starsieve.tuning.calibration import Calibration, brier_score, calibrate

log = logging.getLogger(__name__)

PENALTIES = (0.3, 3.0, 30.0, 300.0)
# Gamma times the typical squared distance between two rows.
WIDTHS = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
MOST_TUNING_ROWS = 1_500


class SVM(Classifier):
    """A radial-basis support vector machine on standardised columns, one class against one.

    Inner cross-validation picks C and gamma by the Brier score, and calibrates the probabilities.

    Parameters
    ----------
    C : float, optional
        The penalty on a row inside the margin; None tunes it.
    gamma : float, optional
        The kernel is exp(-gamma x squared distance); None tunes it.
    n_folds : int
        The folds of the cross-validation.
    max_samples : int
        Above this many rows, the largest classes are subsampled.
    scale : bool
        False leaves the columns in their own units.
    priors, costs, categorical_features, random_state, n_jobs
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> SVM(C=10, gamma=0.1).fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        C: float | None = None,
        gamma: float | None = None,
        n_folds: int = 5,
        max_samples: int = 8_000,
        scale: bool = True,
        *,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.n_folds = n_folds
        self.max_samples = max_samples
        self.scale = scale
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _learn(self, data: TrainingData) -> Predictor:
        n_rows = len(data)
        data, _ = data.subsample(self._count("max_samples"), self._seed())
        if len(data) < n_rows:
            log.info(
                f"The SVM learns from {len(data):,} of the {n_rows:,} rows, a sample of the "
                "largest classes. max_samples sets that number."
            )
        encoding = standardise(data, self._choice("scale", (True, False)))
        X = encoding.encode(data.X)
        sample, rows = data.subsample(MOST_TUNING_ROWS, self._seed())
        C, gamma, calibration = self._tune(squared_distances(X[rows], X[rows]), sample)

        gram = likeness(squared_distances(X, X), gamma)
        support, contests = _solve(gram, data.y, data.prior_weights, data.n_classes, C)
        self.summary_ = {"C": C, "gamma": gamma, "support_vectors": len(support)}
        machine = KernelMachine(**store_rows(X[support]), gamma=gamma, inner=contests)
        return behind(encoding, calibration.wrap(machine))

    def _tune(self, distances: Floats, data: TrainingData) -> tuple[float, float, Calibration]:
        penalties = PENALTIES if self.C is None else [self._number("C", 0, above=True)]
        if self.gamma is None:
            gammas = [width / typical_distance(distances) for width in WIDTHS]
        else:
            gammas = [self._number("gamma", 0, above=True)]
        folds = data.folds(self._count("n_folds", 2), self._seed())
        weights = data.scoring_weights()

        def trial(setting: tuple[float, float]) -> tuple[float, Calibration]:
            C, gamma = setting
            gram = likeness(distances, gamma)
            held_out = np.zeros((len(data), data.n_classes))
            for fold in folds:
                held_out[fold[1]] = _predict_fold(gram, data, fold, C)
            calibration = calibrate(held_out, data.y, weights)
            return brier_score(calibration.apply(held_out), data.y, weights), calibration

        settings = list(product(penalties, gammas))
        losses, calibrations = zip(*thread_map(trial, settings, self.n_jobs), strict=True)
        best = int(np.argmin(losses))
        return *settings[best], calibrations[best]


def _predict_fold(gram: Floats, data: TrainingData, fold: Fold, C: float) -> Floats:
    train, test = fold
    known, y = np.unique(data.y[train], return_inverse=True)
    probabilities = np.zeros((len(test), data.n_classes))
    if len(known) == 1:
        probabilities[:, known] = 1
        return probabilities
    weights = data.take_rows(train).prior_weights
    support, contests = _solve(gram[train].take(train, axis=1), y, weights, len(known), C)
    probabilities[:, known] = contests.predict_proba(gram[np.ix_(test, train[support])])
    return probabilities


def _solve(
    gram: Floats, y: Integers, weights: Floats, n_classes: int, C: float
) -> tuple[Integers, Pairwise]:
    """The support vectors, class after class, and the contests between the classes."""
    solved = SVC(C=C, kernel="precomputed", random_state=0).fit(gram, y, sample_weight=weights)
    own_class = y[solved.support_]
    coefficients = np.zeros((len(own_class), n_classes))
    coefficients[own_class[:, None] != np.arange(n_classes)] = np.abs(solved.dual_coef_.T).ravel()
    intercepts = np.zeros((n_classes, n_classes))
    # With two classes, scikit-learn's sign is for the second; with more, for the first of a pair.
    intercepts[np.triu_indices(n_classes, 1)] = solved.intercept_ * (-1 if n_classes == 2 else 1)
    class_offsets = np.searchsorted(own_class, np.arange(n_classes + 1))
    return solved.support_, Pairwise(class_offsets, coefficients, intercepts - intercepts.T)
