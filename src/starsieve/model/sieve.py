"""The one loop that takes stars through a model's stages, to classify, to score or to train."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Mask, Matrix
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError
from starsieve.features.measurements import Measurements
from starsieve.features.registry import SEARCHED
from starsieve.model.predictions import NOT_VARIABLE, Predictions
from starsieve.period import Periods
from starsieve.predictors.base import PlainData


def check_period(period: str) -> None:
    if period not in ("auto", "always", "never"):
        raise StarsieveError(f"`period=` must be auto, always or never, not {period!r}.")


@dataclass(frozen=True)
class Inputs:
    """Where features come from: the columns `names` of `X`, and for the others light curves."""

    names: Sequence[str]
    X: Matrix
    measurements: Measurements | None = None

    def columns(self, names: Sequence[str], stars: Mask, searching: bool = True) -> Matrix:
        """A row for each of `stars`. Unless `searching`, what needs a period is missing."""
        if self.measurements is None and list(names) == list(self.names):
            return self.X if stars.all() else self.X[stars]
        at_hand: Mapping[str, int] = {name: at for at, name in enumerate(self.names)}
        wanted = [at for at, name in enumerate(names) if searching or name not in SEARCHED]
        held = [at for at in wanted if names[at] in at_hand]
        if self.measurements and not held and len(wanted) == len(names):
            return self.measurements.columns(names, stars)
        X = np.full((np.count_nonzero(stars), len(names)), np.nan)
        X[:, held] = self.X[:, [at_hand[names[at]] for at in held]][stars]
        if self.measurements:
            measured = [at for at in wanted if names[at] not in at_hand]
            X[:, measured] = self.measurements.columns([names[at] for at in measured], stars)
        return X


class Sifting:
    """One batch on its way through the stages.

    Attributes
    ----------
    waiting : ndarray of bool
        The stars that no stage has settled. An answer stands until a later stage replaces it.
    constant : ndarray of bool
        The stars that do not vary, by the latest answer.
    given, may_search, must_search, searched : ndarray of bool
        The stars whose period the user gave, that may have one sought, that must, and that had.
    sets_aside : bool
        Whether a star may be called not variable.
    weights : ndarray
        What each class's probability is multiplied by.
    curves : LightCurves or None
        The stars without their field's faults.
    odds : ndarray
        What each star's odds of varying are multiplied by.
    evidence : polars.DataFrame or None
        A row a star, as `evidence_of` gives it. None where only the curve may count.
    """

    def __init__(
        self,
        inputs: Inputs,
        predictions: Predictions,
        period: str = "auto",
        sets_aside: bool = False,
        weights: Floats | None = None,
    ) -> None:
        check_period(period)
        self.inputs, self.predictions, self.period = inputs, predictions, period
        self.sets_aside = sets_aside
        self.weights = np.ones(len(predictions.classes)) if weights is None else weights
        predictions.allowed = self.weights > 0
        self.waiting: Mask = predictions.status == OK
        self.constant, self.given, self.searched = np.zeros((3, len(self.waiting)), bool)
        self.odds: Floats = np.ones(len(self.waiting))
        self.curves: LightCurves | None = None
        self.evidence: pl.DataFrame | None = None
        if inputs.measurements:
            self.given = ~np.isnan(inputs.measurements.given_periods)
            predictions.period = inputs.measurements.given_periods.copy()
        self.may_search = self.given | (period != "never")
        self.must_search = self.given | (period == "always")

    def run(self, stages: Sequence["Stage"]) -> Predictions:
        for stage in stages:
            stage.answer(self)
        found = self.predictions
        found.status[self.constant] = NOT_VARIABLE
        found.probabilities[self.constant] = found.novelty[self.constant] = np.nan
        if measured := self.inputs.measurements:
            for star, phrase in measured.cautions(found.period):
                found.cautions.setdefault(star, []).append(phrase)
        return found

    def solution(self, stars: Mask) -> Periods:
        """What the period search finds for these stars. None of them is searched twice."""
        assert self.inputs.measurements
        return self.inputs.measurements.solution(stars)

    def search(self, names: Sequence[str], stars: Mask) -> tuple[Floats, Mask]:
        """Features for these stars, and which of them turn out to have a period. Records it."""
        X = self.inputs.columns(names, stars)
        self.searched |= stars
        searched = [at for at, name in enumerate(names) if name in SEARCHED]
        has_period = ~np.isnan(X[:, searched]).all(axis=1)
        if measured := self.inputs.measurements:
            found = self.predictions
            found.period[stars] = np.fmax(found.period, measured.known("best_period"))[stars]
            found.period_error[stars] = measured.known("best_period_error")[stars]
            # A model that sees the main band's Fourier fit reports that fit's amplitude.
            fitted = ~np.isnan(measured.known("amplitude"))
            for target, own, other in (
                (found.amplitude, "amplitude", "best_period_amplitude"),
                (found.false_alarm, "log_false_alarm", "best_period_false_alarm"),
            ):
                target[stars] = np.where(fitted, measured.known(own), measured.known(other))[stars]
            found.false_alarm[stars] = 10 ** found.false_alarm[stars]
        return X, has_period


class Stage(PlainData):
    """One question of a model. It names the `features` that it needs, and asks for no others.

    A new kind of stage is a subclass, and a row in `storage.KINDS`.
    """

    features: Sequence[str]

    @property
    @abstractmethod
    def question(self) -> str:
        """What it asks, in a line for people."""

    @abstractmethod
    def answer(self, sifting: Sifting) -> None:
        """Write answers for the stars that are waiting, and end the wait of those it is sure of."""
