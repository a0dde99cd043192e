"""A delegating classifier (Ferri, Flach and Hernández-Orallo 2004)."""

from typing import Any

import numpy as np
from sklearn.base import clone

from starsieve.arrays import Floats
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.ensembles.members import OnBase, learn_member
from starsieve.parallel import thread_map
from starsieve.predictors import Predictor
from starsieve.predictors.delegating import Delegation

INNER_FOLDS = 4


class Delegating(OnBase):
    """`base` keeps the rows that it is sure of, and `second` gets the rest.

    second: None for another clone of `base`; a `Delegating` here makes a longer chain.
    threshold: the least probability that `base` keeps. None chooses it from out-of-fold
        predictions, according to `second_learns`.
    second_learns: "rest" trains `second` on the delegated rows alone, which are by default the
        less sure half. "all" trains it on every row, for a second stage that is better but dearer;
        then as few rows are delegated as keep the accuracy within `tolerance` of its own.

    After `fit`, `threshold_` is the threshold in use.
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
        from starsieve.classifiers import C45

        base = C45() if self.base is None else self.base
        deputy = base if self.second is None else self.second
        if not (hasattr(base, "fit") and hasattr(deputy, "fit")):
            raise self._wrong("second" if hasattr(base, "fit") else "base", "a classifier")
        self.summary_: dict[str, Any] = {}
        threshold = None if self.threshold is None else self._number("threshold", 0, 1)
        first, early = self._learn_stage(base, data, "first")
        confidence, weights = early.max(axis=1), data.scoring_weights()

        if self._choice("second_learns", ("rest", "all")) == "all":
            second, late = self._learn_stage(deputy, data, "second")
            if threshold is None:
                tolerance = self._number("tolerance", 0, 1)
                threshold = cheapest_threshold(early, late, weights, tolerance)
        else:
            if threshold is None:
                threshold = float(np.median(confidence[data.scored]))
            confidence[~data.scored] = first.predict_proba(data.X)[~data.scored].max(axis=1)
            rest = confidence < threshold
            has_cases = data.scored[rest].any()
            second = (
                learn_member(deputy, data.take_rows(rest), self._seed()) if has_cases else first
            )

        self.threshold_ = threshold
        self.summary_["threshold"] = threshold
        self.summary_["delegated"] = float(np.mean(confidence[data.scored] < threshold))
        return Delegation(first, second, threshold)

    def _learn_stage(self, base: Any, data: TrainingData, name: str) -> tuple[Predictor, Floats]:
        """The stage's predictor, and what it says of each scored row when trained without it."""
        seed, held_out = self._seed(), None
        if isinstance(base, Classifier):
            stage = clone(base).set_params(random_state=seed)
            predictor = stage.learn(data)
            held_out = getattr(stage, "out_of_fold_", None)
            told = getattr(stage, "summary_", {})
            self.summary_ |= {f"{name}_{key}": value for key, value in told.items()}
            if name == "second" and hasattr(stage, "feature_importances_"):
                self.feature_importances_ = stage.feature_importances_
        else:
            predictor = learn_member(base, data, seed)
        if held_out is not None and held_out.shape == (len(data), data.n_classes):
            return predictor, np.nan_to_num(held_out)

        def predict(fold: tuple[Any, Any]) -> Floats:
            return learn_member(base, data.take_rows(fold[0]), seed).predict_proba(data.X[fold[1]])

        folds, held_out = data.folds(INNER_FOLDS, seed), np.zeros((len(data), data.n_classes))
        for (_, test), probabilities in zip(folds, thread_map(predict, folds), strict=True):
            held_out[test] = probabilities
        return predictor, held_out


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
