"""The default classifier: a blend of whatever cross-validates well."""

import logging
from typing import Any

import numpy as np

from starsieve.arrays import Floats
from starsieve.classifiers.auto.candidates import Candidate, candidates
from starsieve.classifiers.auto.shared_work import KERNEL_ROWS, SAMPLE_ROWS, SharedWork
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.parallel import thread_map
from starsieve.predictors import Predictor
from starsieve.predictors.combination import Combination, combine
from starsieve.tuning import Fold
from starsieve.tuning.calibration import blend_shares, calibrate

log = logging.getLogger(__name__)


class Auto(Classifier):
    """Cross-validates many recipes, and blends the calibrated probabilities of the best few.

    A last reweighting of the classes sets the decision threshold for the priors: with uniform
    ones, for balanced accuracy. `summary_` says what was chosen. `out_of_fold_` holds the blend's
    probabilities for each scored row, and NaN for the others. They flatter it a little, since they
    also chose it. `feature_importances_` are those of a forest.

    Parameters
    ----------
    n_folds : int, optional
        The inner folds; None is 10, 5 or 3, as the rows grow in number.
    priors, costs, categorical_features, random_state, n_jobs
        See `Classifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> Auto(n_folds=3).fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    out_of_fold_: Floats

    def __init__(
        self,
        n_folds: int | None = None,
        *,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_folds = n_folds
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def learn(self, data: TrainingData) -> Predictor:
        predictor = super().learn(data)
        # `_learn` saw neither the rows without weight nor the classes without rows.
        out_of_fold = np.full((len(data), data.n_classes), np.nan)
        rows, known = (data.weights > 0) & data.scored, data.class_totals > 0
        out_of_fold[rows] = 0
        out_of_fold[np.ix_(rows, known)] = self.out_of_fold_ if known.sum() > 1 else 1
        self.out_of_fold_ = out_of_fold
        return predictor

    def _learn(self, data: TrainingData) -> Predictor:
        tried = candidates(data)
        y, weights = data.y[data.scored], data.scoring_weights()[data.scored]
        opinions = self._cross_validate(tried, data)
        calibrations = [calibrate(opinion, y, weights) for opinion in opinions]
        for opinion, calibration in zip(opinions, calibrations, strict=True):
            opinion[:] = calibration.apply(opinion)
        shares = blend_shares(opinions, y, weights)
        blended = combine(opinions, "mean", shares)
        threshold = calibrate(blended, y, weights)
        self.out_of_fold_ = threshold.apply(blended)

        work, chosen = SharedWork(data, self._seed(), self.n_jobs), np.flatnonzero(shares)
        members: list[Predictor] = [calibrations[at].wrap(tried[at].learn(work)) for at in chosen]
        self.feature_importances_ = work.forest[0].feature_importances_
        accuracy = float(weights @ (self.out_of_fold_.argmax(axis=1) == y))
        self._tell(tried, shares, accuracy, len(data))
        return threshold.wrap(Combination(members, "mean", shares[chosen]))

    def _cross_validate(self, tried: list[Candidate], data: TrainingData) -> Floats:
        """What each candidate says of the scored rows when trained without them."""
        usual = 10 if len(data) <= 200 else 5 if len(data) <= KERNEL_ROWS else 3
        n_folds = usual if self.n_folds is None else self._count("n_folds", 2)
        seed, place = self._seed(), np.cumsum(data.scored) - 1
        opinions = np.zeros((len(tried), data.scored.sum(), data.n_classes))

        def predict(fold: Fold) -> None:
            train, _ = data.take_rows(fold[0]).subsample(SAMPLE_ROWS, seed)
            known = train.class_totals > 0
            work = SharedWork(train.take_classes(known), seed, self.n_jobs)
            asked, cells = data.X[fold[1]], np.ix_(place[fold[1]], known)
            for opinion, candidate in zip(opinions, tried, strict=True):
                opinion[cells] = (
                    candidate.learn(work).predict_proba(asked) if known.sum() > 1 else 1
                )

        thread_map(predict, data.folds(n_folds, seed), self.n_jobs)
        return opinions

    def _tell(self, tried: list[Candidate], shares: Floats, accuracy: float, n_rows: int) -> None:
        order = [at for at in np.argsort(-shares, kind="stable") if shares[at] > 0]
        parts = [f"{shares[at]:.0%} {tried[at]}" for at in order]
        self.summary_ = {"chosen": "; ".join(parts), "inner_accuracy": round(accuracy, 4)}
        rest = f"; and {len(parts) - 3} more" if len(parts) > 3 else ""
        log.info(f"auto tried {len(tried)} recipes and chose {'; '.join(parts[:3])}{rest}.")
        if n_rows > SAMPLE_ROWS:
            log.info(
                f"auto compared the recipes, and grew its forest, on {SAMPLE_ROWS:,} of the "
                f"{n_rows:,} rows, a sample of the largest classes."
            )
        if n_rows > KERNEL_ROWS and any("ridge" in part for part in parts):
            log.info(f"The ridge members learn from {KERNEL_ROWS:,} rows, sampled by class.")
