"""A class must agree with its own period and amplitude."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.model.predictions import Predictions
from starsieve.model.sieve import Sifting, Stage
from starsieve.period import Periods, find_periods
from starsieve.predictors import Predictor

# What a period is to a class: nothing, something that some stars have, or its very definition.
# A pulsator's is one cycle, from one minimum of light to the next.
NO_PERIOD, MAY_HAVE, PERIODIC, PULSATING = range(4)
SECURE = 0.9  # the search's confidence, above which a class must yield to the period
RIVAL = 0.5  # a rival's log false alarm must reach this share of the best peak's
CHANCE_PEAK, LEAST_BOX = 0.05, 8.0  # a false-alarm probability; the significance of sure eclipses
MOST_UNTIMED = 0.55  # the probability of a periodic class that no period bears out
CLEAR_GAIN = 1.5  # the odds by which a rival must beat the search's own choice
UNTIMED = "class doubtful without a period"
MULTIPLES = np.array([1, 2, 0.5])
_CYCLES_AND_CONFIDENCE = ("best_period_cycles", "best_period_confidence")


@dataclass(frozen=True, eq=False)
class AgreementStage(Stage):
    """Gives each star the period that its class calls for, or else takes the class away.

    For each class, `roles` says what a period is to it, and `limits` holds its least and
    greatest period in days and amplitude in magnitudes. A subtype in `doubled` has two cycles.
    """

    kind = "agreement_stage"
    features: ClassVar[Sequence[str]] = _CYCLES_AND_CONFIDENCE  # type: ignore[misc]
    question = "Does the class agree with the period and the amplitude?"

    roles: Integers
    limits: Floats
    doubled: list[str]

    def answer(self, sifting: Sifting) -> None:
        found, measured = sifting.predictions, sifting.inputs.measurements
        if sifting.period != "always":  # the best peak of noise is no period
            for column in (found.period, found.period_error, found.amplitude):
                column[sifting.constant] = np.nan
        stars = ~np.isnan(found.amplitude + found.probabilities[:, 0]) & ~sifting.constant
        if not (measured and stars.any()):
            return
        cycles, confidence = np.ones((2, len(stars)))
        cycles[stars], confidence[stars] = measured.columns(_CYCLES_AND_CONFIDENCE, stars).T
        cycles[sifting.given], confidence[sifting.given] = 1, 1
        self._reconcile(sifting, stars, cycles, confidence)

        roles, own = self.roles[found.codes], stars & ~sifting.given
        wanted = self._cycles_wanted(sifting, own, cycles)
        for column in (found.period, found.period_error):
            column[own] *= (wanted / cycles)[own]
        if sifting.period != "always":
            has_none = own & ((roles == NO_PERIOD) | ((roles == MAY_HAVE) & (confidence < SECURE)))
            _drop_period(found, has_none)

    def _reconcile(self, sifting: Sifting, stars: Mask, cycles: Floats, confidence: Floats) -> None:
        """Change the period, and its `cycles`, or else the class, where the two do not fit."""
        self._search_again(sifting, stars & (confidence < SECURE), cycles)
        _yield_to_period(sifting.predictions, stars, self._fits(sifting.predictions, cycles))

    def _cycles_wanted(self, sifting: Sifting, stars: Mask, cycles: Floats) -> Floats:
        """The minima of light in the period that each star's class calls for."""
        found = sifting.predictions
        is_doubled = np.array([*(name in self.doubled for _, name in found.subtypes), False])
        as_binary = np.where(is_doubled[found.subtype_codes], 2, cycles)
        return np.where(self.roles[found.codes] == PULSATING, 1, as_binary)

    def _misfits(self, found: Predictions, cycles: Floats) -> Mask:
        return ~self._fits(found, cycles)[np.arange(len(cycles)), found.codes]

    def _fits(self, found: Predictions, cycles: Floats) -> Mask:
        """Stars by classes."""
        period = found.period[:, None] / np.where(self.roles == PULSATING, cycles[:, None], 1)
        amplitude, (shortest, longest, least, most) = found.amplitude[:, None], self.limits.T
        fits = (
            (shortest <= period) & (period <= longest) & (least <= amplitude) & (amplitude <= most)
        )
        return fits | (self.roles < PERIODIC)

    def _search_again(self, sifting: Sifting, doubtful: Mask, cycles: Floats) -> None:
        """On a sparse curve an alias often wins. Take the class's own best peak if it is close."""
        found, measured = sifting.predictions, sifting.inputs.measurements
        assert measured
        doubtful, codes = doubtful & self._misfits(found, cycles), found.codes
        for code in np.unique(codes[doubtful]):
            stars, (shortest, longest) = doubtful & (codes == code), self.limits[code, :2].tolist()
            within = replace(
                measured.settings,
                min_period=max(shortest, measured.settings.shortest),
                max_period=longest if longest < np.inf else None,
            )
            again = find_periods(
                measured.curves.take(stars), None, None, measured.n_jobs, settings=within
            )
            is_rival = (
                again.log_false_alarm < RIVAL * measured.solution(stars).log_false_alarm + 0.5
            )
            _adopt(found, np.flatnonzero(stars)[is_rival], again.take(is_rival), cycles)

    def check(self, n_features: int, n_classes: int) -> None:
        self.require_array("roles", np.int64, n_classes)
        self.require_array("limits", np.float64, n_classes, 4)
        self.require(isinstance(self.doubled, list), "doubled")


@dataclass(frozen=True, eq=False)
class ClassAndPeriodStage(AgreementStage):
    """Also weighs the search's rivals by the class, and doubts a class that no period bears out.

    `usual` holds the mean and deviation of log period for each class or subtype in `kinds`.
    For a binary, `multiples` says whether the orbit is once, twice or half the period found.
    """

    kind = "class_and_period_stage"
    features: ClassVar[Sequence[str]] = (  # type: ignore[misc]
        *_CYCLES_AND_CONFIDENCE,
        *("best_period", "best_period_amplitude", "box_significance", "pooled_alternation"),
        *("period_chance_double", "period_chance_half", "pooled_secondary_minimum"),
        *("pooled_double_cos1", "pooled_depth_difference", "pooled_fourier_r21"),
        *("eclipse_depth", "eclipse_width", "second_depth", "second_width", "second_phase"),
        *("profile_0.14", "profile_0.2", "profile_0.3", "profile_0.47", "pooled_ratio_error"),
    )
    question = "Which of the best periods suits the class, and does any bear it out?"

    kinds: list[str]
    usual: Floats
    multiples: Predictor

    def _reconcile(self, sifting: Sifting, stars: Mask, cycles: Floats, confidence: Floats) -> None:
        found, doubtful = sifting.predictions, stars & (confidence < SECURE)
        self._weigh_rivals(sifting, doubtful & (self.roles[found.codes] >= PERIODIC), cycles)
        self._search_again(sifting, doubtful, cycles)
        _yield_to_period(found, stars & ~doubtful, self._fits(found, cycles))

        assert sifting.inputs.measurements
        has_boxes = sifting.inputs.measurements.known("box_significance") > LEAST_BOX
        is_chance = (found.false_alarm > CHANCE_PEAK) & ~(has_boxes & self._is_binary(found))
        misfits = doubtful & self._misfits(found, cycles)
        untimed = (is_chance | misfits) & stars & ~sifting.given
        untimed &= self.roles[found.codes] >= PERIODIC
        if sifting.period != "always":
            _drop_period(found, misfits)
        untimed[list(found.reasons)] &= found.probability[list(found.reasons)] < SECURE
        found.caution(untimed, UNTIMED)
        found.probabilities[untimed] = _flattened(found.probabilities[untimed], MOST_UNTIMED)

    def _weigh_rivals(self, sifting: Sifting, stars: Mask, cycles: Floats) -> None:
        found, measured = sifting.predictions, sifting.inputs.measurements
        assert measured
        subtypes = np.array([*(name for _, name in found.subtypes), ""])[found.subtype_codes]
        names = np.where(
            np.isin(subtypes, self.kinds), subtypes, np.array(found.classes)[found.codes]
        )
        if not (stars := stars & np.isin(names, self.kinds)).any():
            return
        solution, rows = measured.solution(stars), np.arange(np.count_nonzero(stars))
        mean, deviation = self.usual[[self.kinds.index(name) for name in names[stars]]].T
        periods = np.column_stack([solution.period, solution.rivals])
        chances = np.column_stack([CLEAR_GAIN * solution.confidence, solution.rival_probabilities])
        # The class settles by itself whether a period holds one cycle or two.
        other = np.where(self._is_binary(found)[stars], 2, 0.5)[:, None]
        misses = np.abs(np.log10([periods, other * periods]) - mean[:, None]) / deviation[:, None]
        best = np.nan_to_num(chances * (1 + misses.min(axis=0) ** 2 / 7) ** -4).argmax(axis=1)
        period = periods[rows, best]
        is_new = ~np.isclose(period / solution.period, MULTIPLES[:, None], rtol=0.005).any(axis=0)
        if len(places := np.flatnonzero(stars)[is_new]):
            curves, known = measured.curves.take(places), period[is_new]
            again = find_periods(
                curves, None, None, measured.n_jobs, known=known, settings=measured.settings
            )
            error = found.period_error[places] * (known / found.period[places]) ** 2
            _adopt(found, places, replace(again, period_error=error), cycles)

    def _cycles_wanted(self, sifting: Sifting, stars: Mask, cycles: Floats) -> Floats:
        found, wanted = sifting.predictions, super()._cycles_wanted(sifting, stars, cycles)
        assert sifting.inputs.measurements
        as_found = found.period == sifting.inputs.measurements.known("best_period")
        if (stars := stars & as_found & self._is_binary(found) & (wanted == cycles)).any():
            X = sifting.inputs.columns(self.features, stars)
            times = MULTIPLES[self.multiples.predict_proba(X).argmax(axis=1)]
            least = super()._cycles_wanted(sifting, stars, np.ones(len(cycles)))[stars]
            wanted[stars] = (cycles[stars] * times).clip(least, 2)
        return wanted

    def _is_binary(self, found: Predictions) -> Mask:
        binaries = [owner for owner, name in found.subtypes if name in self.doubled]
        return np.isin(found.classes, binaries)[found.codes]

    def check(self, n_features: int, n_classes: int) -> None:
        super().check(n_features, n_classes)
        self.require(all(isinstance(name, str) for name in self.kinds), "kinds")
        self.require_array("usual", np.float64, len(self.kinds), 2)
        self.require(isinstance(self.multiples, Predictor), "multiples")
        self.multiples.check(n_features, len(MULTIPLES))


def _adopt(found: Predictions, stars: Integers, solution: Periods, cycles: Floats) -> None:
    cycles[stars] = solution.cycles
    for name in ("period", "period_error", "amplitude", "false_alarm"):
        getattr(found, name)[stars] = getattr(solution, name)


def _drop_period(found: Predictions, stars: Mask) -> None:
    for column in (found.period, found.period_error, found.amplitude, found.false_alarm):
        column[stars] = np.nan


def _yield_to_period(found: Predictions, stars: Mask, fits: Mask) -> None:
    """Where the class does not fit, share its probability among all that do: none is likely."""
    for every in (found.probabilities, found.curve_probabilities):
        if every is None:
            continue
        rows = stars & ~fits[np.arange(len(fits)), found.decide(every)]
        fitting, probabilities = fits[rows] & found.allowed, every[rows]
        kept = probabilities * fitting
        lost = 1 - kept.sum(axis=1, keepdims=True)
        takers = np.where(fitting.any(axis=1, keepdims=True), fitting, found.allowed)
        every[rows] = kept + lost * takers / takers.sum(axis=1, keepdims=True)
        every[rows] += 1e-9 * (probabilities - every[rows])  # no ties
        if every is found.probabilities:
            found.novelty[rows] = np.fmax(found.novelty[rows], lost[:, 0])


def _flattened(probabilities: Floats, most: float) -> Floats:
    """Mixed with equal shares until none is above `most`. The order stays."""
    is_possible = probabilities > 0
    even = is_possible / is_possible.sum(axis=1, keepdims=True)
    top, level = probabilities.max(axis=1, keepdims=True), even.max(axis=1, keepdims=True)
    share = ((top - most) / np.maximum(top - level, 1e-9)).clip(0, 0.99)
    return probabilities + share * (even - probabilities)
