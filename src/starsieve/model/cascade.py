"""Stages as one predictor, and back: the form that `Model.predictor` and format 1 have."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from starsieve.features.registry import SEARCHED
from starsieve.model.noise_test import NoiseTest
from starsieve.model.sieve import Stage
from starsieve.model.stages import ClassStage
from starsieve.predictors import Predictor
from starsieve.predictors.columns import OnColumns
from starsieve.predictors.delegating import Delegation


def as_stages(
    kind: str,
    features: list[str],
    n_classes: int,
    predictor: Predictor,
    novelty: Sequence[Any] = (),
) -> list[Stage]:
    """For curves, a `Delegation` on features that need a period is two stages."""
    always = np.zeros(n_classes)
    if kind != "curves":
        return [ClassStage(features, predictor, always)]
    first, second, *_ = *novelty, None, None
    uses_period = not SEARCHED.isdisjoint(features)
    if uses_period and isinstance(predictor, Delegation):
        return [
            NoiseTest(),
            ClassStage(features, predictor.first, always + predictor.threshold, False, first),
            ClassStage(features, predictor.second, always, True, second),
        ]
    return [NoiseTest(), ClassStage(features, predictor, always, uses_period, first)]


def as_predictor(stages: Sequence[ClassStage]) -> tuple[list[str], Predictor]:
    """All the stages' features, and a predictor on them that asks each stage in turn."""
    place = {name: None for stage in stages for name in stage.features}
    names, position = list(place), {name: at for at, name in enumerate(place)}

    def widened(stage: ClassStage) -> Predictor:
        if list(stage.features) == names:
            return stage.predictor
        return OnColumns(np.array([position[name] for name in stage.features]), stage.predictor)

    predictor = widened(stages[-1])
    for stage in stages[-2::-1]:
        predictor = Delegation(widened(stage), predictor, float(stage.sure_from.min()))
    return names, predictor
