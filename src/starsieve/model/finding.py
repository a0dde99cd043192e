"""The stages that learn nothing: detrending before the classes, and findings after them."""

from dataclasses import dataclass

import numpy as np

from starsieve.curves import LightCurves
from starsieve.findings import detrend
from starsieve.model.sieve import Sifting, Stage


@dataclass(frozen=True, eq=False)
class DetrendingStage(Stage):
    """Hands the later stages dense curves without their drift. It must come first."""

    kind = "detrending_stage"
    features = ()
    question = "Does it run day and night? Then takes out drift, steps and wild points."

    def answer(self, sifting: Sifting) -> None:
        if measured := sifting.inputs.measurements:
            measured.curves, removed = detrend(measured.curves)
            for star, causes in removed.items():
                if slow := [cause for cause in causes if cause != "wild points"]:
                    sifting.predictions.caution(np.array([star]), f"{' and '.join(slow)} removed")

    def check(self, n_features: int, n_classes: int) -> None:
        """It holds nothing that could be wrong."""


def as_seen_by(sieve: list[Stage], curves: LightCurves) -> LightCurves:
    """The curves that these stages measure: detrended, if one of them does that."""
    detrends = any(isinstance(stage, DetrendingStage) for stage in sieve)
    return detrend(curves)[0] if detrends else curves
