"""The stages that learn nothing: detrending and transits before the classes, flares after them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from starsieve.curves import LightCurves
from starsieve.findings import detrend, find_flares, find_transits
from starsieve.findings.transits import without_transits
from starsieve.model.sieve import Sifting, Stage

CUT_OUT, OUTBURST = "classed without its transits", "one night in outburst"
OUTBURST_IS_CV = 0.7  # about the share among labelled Catalina stars with such a night
ONE_POINTING = 90.0  # days: the longest that one drift runs


@dataclass(frozen=True, eq=False)
class _Fixed(Stage):
    features = ()

    def check(self, n_features: int, n_classes: int) -> None:
        """It holds nothing that could be wrong."""


class DetrendingStage(_Fixed):
    """Hands the later stages dense curves without their drift. It must come first."""

    kind = "detrending_stage"
    question = "Does it run day and night? Then takes out drift, steps and wild points."

    def answer(self, sifting: Sifting) -> None:
        if measured := sifting.inputs.measurements:
            found = sifting.predictions
            measured.curves, found.detrended = detrend(measured.curves, measured.n_jobs)
            for star, causes in found.detrended.items():
                if slow := [cause for cause in causes if cause != "wild points"]:
                    found.caution(np.array([star]), f"{' and '.join(slow)} removed")


class TransitStage(_Fixed):
    """Finds transits, and hides a planet's from the later stages, which would see a binary.

    It must come before any stage that measures features.
    """

    kind = "transit_stage"
    question = "Is there a transit? One that a planet could make is left out of the class."

    def answer(self, sifting: Sifting) -> None:
        found, measured = sifting.predictions, sifting.inputs.measurements
        if not measured:
            return
        found.transits, planets = find_transits(measured.curves, measured.n_jobs), {}
        for star, transit in found.transits.items():
            found.transit_period[star] = transit.period or np.nan
            found.transit_depth[star], found.transit_snr[star] = transit.depth, transit.snr
            is_cut = transit.like_a_planet and "ECL" in found.classes and not sifting.given[star]
            for phrase in transit.cautions + [CUT_OUT] * is_cut:
                found.caution(np.array([star]), phrase)
            if is_cut:
                planets[star] = transit
        if planets:
            measured.curves = without_transits(measured.curves, planets)


class FlareStage(_Fixed):
    """Counts flares. A star with a night in outburst is a CV, unless another class is likelier.

    Coming last, it also doubts a period so long that detrending may have left it.
    """

    kind = "flare_stage"
    question = "Does it flare? A night in outburst makes it a CV."

    def answer(self, sifting: Sifting) -> None:
        found, measured = sifting.predictions, sifting.inputs.measurements
        if not measured:
            return
        found.n_flares, found.flares = find_flares(measured.curves, measured.n_jobs)
        for star, causes in found.detrended.items():
            span = float(np.ptp(measured.curves.curve(star)[0]))
            if "drift" in causes and found.period[star] > min(span, ONE_POINTING) / 4.5:
                found.caution(np.array([star]), "period may be left by drift")
        is_cv = (np.array(found.classes) == "CV") & found.allowed
        for star, flares in found.flares.items():
            if not any(flare.is_outburst for flare in flares):
                continue
            found.caution(np.array([star]), OUTBURST)
            chances = found.probabilities[star]
            if is_cv.any() and (sifting.constant[star] or not chances.max() > OUTBURST_IS_CV):
                if np.isnan(chances[0]):
                    chances[:] = found.allowed / found.allowed.sum()
                chances[:] = (1 - OUTBURST_IS_CV) * chances + OUTBURST_IS_CV * is_cv
                found.variability[star] = np.fmax(found.variability[star], OUTBURST_IS_CV)
                sifting.constant[star] = False
                if not (sifting.given[star] or sifting.period == "always"):
                    for column in (found.period, found.period_error, found.amplitude):
                        column[star] = found.false_alarm[star] = np.nan


def with_findings(stages: Sequence[Stage]) -> list[Stage]:
    """These stages, with detrending and the transit search before them and flares after."""
    learned = (stage for stage in stages if not isinstance(stage, _Fixed))
    return [DetrendingStage(), TransitStage(), *learned, FlareStage()]


def as_seen_by(sieve: Sequence[Stage], curves: LightCurves) -> LightCurves:
    """The curves that these stages measure: detrended, if one of them does that."""
    detrends = any(isinstance(stage, DetrendingStage) for stage in sieve)
    return detrend(curves)[0] if detrends else curves
