"""Learn the stages that set ordinary stars aside, with thresholds from held-out stars."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from starsieve import tuning
from starsieve.arrays import Floats
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.model.stages import VariabilityStage
from starsieve.predictors import Predictor
from starsieve.predictors.combination import Combination

SET_ASIDE = 0.99  # the share of real ordinary stars that are to get no class
THRESHOLD_BOUNDS = 0.5, 0.65  # of the `varies_from` that brings that about
STRAGGLERS = 0.1  # `period="always"` sends on stars that a gate has ended, so some are kept
N_FOLDS = 2


class Gate(NamedTuple):
    """A stage to be learned. Its classifiers are averaged; `search` is as in `VariabilityStage`.

    To spare the later stages' work, it `loses` that share of the variables. With no `varies_from`,
    the ordinary stars among the scored rows set it.
    """

    features: list[str]
    classifiers: Sequence[Classifier]
    search: str = "none"
    loses: float = 0.005
    varies_from: float | None = None

    def learn(self, data: TrainingData) -> Predictor:
        members = [classifier.learn(data) for classifier in self.classifiers]
        return Combination(members) if members[1:] else members[0]


def learn_gates(
    gates: Sequence[Gate], data: TrainingData, names: list[str], seed: int = 0
) -> list[VariabilityStage]:
    """Each gate learns from the rows that reach it. `data.y` is 1 for a star that varies."""
    stages, waiting, varies = [], np.ones(len(data), bool), data.y == 1
    strays = np.random.default_rng(seed).random(len(data)) < STRAGGLERS
    for gate in gates:
        rows = waiting | strays if (waiting & ~varies).sum() > 50 else np.ones(len(data), bool)
        own = data.take_columns(np.array([names.index(name) for name in gate.features]))
        own, variability, is_last = own.take_rows(rows), np.zeros(len(data)), gate is gates[-1]
        if not (is_last and gate.varies_from):
            variability[rows] = _held_out(gate, own, seed)
            variability[~waiting] = 0

        ends_below = varies_from = gate.varies_from or _threshold(variability, data)
        if not is_last:
            at_risk = varies & waiting
            lost = _quantile(variability[at_risk], data.weights[at_risk], gate.loses)
            ends_below = min(lost, varies_from / 2)
        thresholds = round(ends_below, 4), round(varies_from, 4)
        stages.append(VariabilityStage(gate.features, gate.learn(own), *thresholds, gate.search))
        waiting &= variability >= ends_below
    return stages


def _held_out(gate: Gate, data: TrainingData, seed: int) -> Floats:
    variability = np.empty(len(data))
    for train, test in tuning.folds(data.y, N_FOLDS, data.groups, seed):
        variability[test] = gate.learn(data.take_rows(train)).predict_proba(data.X[test])[:, 1]
    return variability


def _threshold(variability: Floats, data: TrainingData) -> float:
    ordinary = variability[data.scored & (data.y == 0)]
    return float(np.clip(np.quantile(ordinary, SET_ASIDE), *THRESHOLD_BOUNDS))


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))
