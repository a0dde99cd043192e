"""A delegating classifier (Ferri, Flach and Hernández-Orallo 2004)."""

from typing import Any

import numpy as np
from sklearn.base import clone

from starsieve.arrays import Floats
from starsieve.classifiers import C45
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.ensembles.members import OnBase, learn_member
from starsieve.parallel import thread_map
from starsieve.predictors import Predictor
from starsieve.predictors.delegating import Delegation
from starsieve.tuning import Fold

INNER_FOLDS = 4


class Delegating(OnBase):
    """`base` keeps the rows that it is sure of, and `second` gets the rest.

    Parameters
    ----------
    second : classifier, optional
        None for another clone of `base`; a `Delegating` here makes a longer chain.
    threshold : float, optional
        The least probability that `base` keeps. None chooses it from out-of-fold predictions,
        according to `second_learns`.
    second_learns : str
        "rest" trains `second` on the delegated rows alone, which are by default the less sure half.
        "all" trains it on every row, for a second stage that is better but dearer; then as few rows
        are delegated as keep the accuracy within `tolerance` of its own.
    tolerance : float
        See `second_learns`.
    base : classifier, optional
        None is C4.5.
    priors, costs, categorical_features, random_state
        See `Classifier`.

    Attributes
    ----------
    threshold_ : float
        The threshold in use.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> Delegating().fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        base: Any = None,
        second: Any = None,
        *,
        threshold: float | None = None,
        second_learns: str = "rest",
        tolerance: float = 0.002,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.base = base
        self.second = second
        self.threshold = threshold
        self.second_learns = second_learns
        self.tolerance = tolerance
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, data: TrainingData) -> Predictor:
        base = C45() if self.base is None else self.base
        deputy = base if self.second is None else self.second
        if not (hasattr(base, "fit") and hasattr(deputy, "fit")):
            raise self._wrong("second" if hasattr(base, "fit") else "base", "a classifier")
        threshold = None if self.threshold is None else self._number("threshold", 0, 1)
        self.summary_: dict[str, Any] = {}
        first = second = _Stage(base, data, self._seed())

        if self._choice("second_learns", ("rest", "all")) == "all":
            second = _Stage(deputy, data, self._seed())
            if threshold is None:
                early, late = first.held_out, second.held_out
                tolerance = self._number("tolerance", 0, 1)
                threshold = cheapest_threshold(early, late, data.scoring_weights(), tolerance)
                self.summary_["delegated"] = np.mean(early[data.scored].max(axis=1) < threshold)
        else:
            confidence = first.held_out.max(axis=1)
            if threshold is None:
                threshold = float(np.median(confidence[data.scored]))
            if not data.scored.all():
                confidence[~data.scored] = first.predictor.predict_proba(data.X[~data.scored]).max(
                    1
                )
            rest = confidence < threshold
            self.summary_["delegated"] = np.mean(rest[data.scored])
            if rest[data.scored].any():
                second = _Stage(deputy, data.take_rows(rest), self._seed())

        self.threshold_ = self.summary_["threshold"] = threshold
        for name, stage in (("first", first), ("second", second)):
            told = getattr(stage.estimator, "summary_", {})
            self.summary_ |= {f"{name}_{key}": value for key, value in told.items()}
        if hasattr(second.estimator, "feature_importances_"):
            self.feature_importances_ = second.estimator.feature_importances_
        return Delegation(first.predictor, second.predictor, threshold)


class _Stage:
    """A classifier trained on `data`."""

    def __init__(self, base: Any, data: TrainingData, seed: int) -> None:
        self.estimator, self.data, self.seed = clone(base), data, seed
        if isinstance(base, Classifier):
            self.predictor = self.estimator.set_params(random_state=seed).learn(data)
        else:
            self.predictor = learn_member(base, data, seed)

    @property
    def held_out(self) -> Floats:
        """What it says of each scored row when trained without it; zeros for the other rows."""
        data, shape = self.data, (len(self.data), self.data.n_classes)
        known = getattr(self.estimator, "out_of_fold_", None)
        if known is not None and known.shape == shape:
            return np.nan_to_num(known)
        probabilities = np.zeros(shape)

        def predict(fold: Fold) -> None:
            train, test = fold
            predictor = learn_member(self.estimator, data.take_rows(train), self.seed)
            probabilities[test] = predictor.predict_proba(data.X[test])

        thread_map(predict, data.folds(INNER_FOLDS, self.seed))
        return probabilities


def cheapest_threshold(early: Floats, late: Floats, weights: Floats, tolerance: float) -> float:
    """The lowest threshold at which the first stage's answers cost at most `tolerance` in accuracy.

    The cost of a row is how much likelier the second stage finds its own class than the first
    stage's. That has the same mean as counting mistakes, and far less noise.
    """
    regret = weights * (late.max(axis=1) - late[np.arange(len(late)), early.argmax(axis=1)])
    confidence = early.max(axis=1)
    surest_first = np.argsort(-confidence, kind="stable")
    too_costly = np.cumsum(regret[surest_first]) > tolerance
    if not too_costly.any():
        return 0.0
    return float(np.nextafter(confidence[surest_first[too_costly.argmax()]], 2))
