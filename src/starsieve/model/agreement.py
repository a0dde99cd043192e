"""A class must agree with its own period and amplitude."""

from dataclasses import dataclass, replace

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.features.measurements import Measurements
from starsieve.model.predictions import Predictions
from starsieve.model.sieve import Sifting, Stage
from starsieve.period import find_periods

# What a period is to a class: nothing, something that some stars have, or its very definition.
# A pulsator's is one cycle, from one minimum of light to the next.
NO_PERIOD, MAY_HAVE, PERIODIC, PULSATING = range(4)
SECURE = 0.9  # the search's confidence, above which a class must yield to the period
RIVAL = 0.5  # a rival's log false alarm must reach this share of the best peak's


@dataclass(frozen=True, eq=False)
class AgreementStage(Stage):
    """Gives each star the period that its class calls for, or else takes the class away.

    For each class, `roles` says what a period is to it, and `limits` holds its least and
    greatest period in days and amplitude in magnitudes. A subtype in `doubled` has two cycles.
    """

    kind = "agreement_stage"
    features = ("best_period_cycles", "best_period_confidence")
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
        cycles[stars], confidence[stars] = measured.columns(self.features, stars).T
        cycles[sifting.given], confidence[sifting.given] = 1, 1

        is_out = stars & ~self._fits(found, cycles)[np.arange(len(stars)), found.codes]
        codes = found.codes
        for code in np.unique(codes[doubtful := is_out & (confidence < SECURE)]):
            self._search_again(measured, found, doubtful & (codes == code), code, cycles)
        _yield_to_period(found, stars, self._fits(found, cycles))

        roles, own = self.roles[found.codes], stars & ~sifting.given
        is_doubled = np.array([*(name in self.doubled for _, name in found.subtypes), False])
        wanted = np.where(
            roles == PULSATING, 1, np.where(is_doubled[found.subtype_codes], 2, cycles)
        )
        for column in (found.period, found.period_error):
            column[own] *= (wanted / cycles)[own]
        if sifting.period != "always":
            has_none = own & ((roles == NO_PERIOD) | ((roles == MAY_HAVE) & (confidence < SECURE)))
            for column in (found.period, found.period_error, found.amplitude, found.false_alarm):
                column[has_none] = np.nan

    def _fits(self, found: Predictions, cycles: Floats) -> Mask:
        """Stars by classes."""
        period = found.period[:, None] / np.where(self.roles == PULSATING, cycles[:, None], 1)
        amplitude, (shortest, longest, least, most) = found.amplitude[:, None], self.limits.T
        fits = (
            (shortest <= period) & (period <= longest) & (least <= amplitude) & (amplitude <= most)
        )
        return fits | (self.roles < PERIODIC)

    def _search_again(
        self, measured: Measurements, found: Predictions, stars: Mask, code: int, cycles: Floats
    ) -> None:
        """On a sparse curve an alias often wins. Take the class's own best peak if it is close."""
        shortest, longest = self.limits[code, :2].tolist()
        within = replace(
            measured.settings,
            min_period=max(shortest, measured.settings.shortest),
            max_period=longest if longest < np.inf else None,
        )
        again = find_periods(measured.curves.take(stars), n_jobs=measured.n_jobs, settings=within)
        is_rival = again.log_false_alarm < RIVAL * measured.solution(stars).log_false_alarm + 0.5
        adopted, again = np.flatnonzero(stars)[is_rival], again.take(is_rival)
        cycles[adopted] = again.cycles
        for name in ("period", "period_error", "amplitude", "false_alarm"):
            getattr(found, name)[adopted] = getattr(again, name)

    def check(self, n_features: int, n_classes: int) -> None:
        self.require_array("roles", np.int64, n_classes)
        self.require_array("limits", np.float64, n_classes, 4)
        self.require(isinstance(self.doubled, list), "doubled")


def _yield_to_period(found: Predictions, stars: Mask, fits: Mask) -> None:
    """Where the class does not fit, share its probability among all that do: none is likely."""
    stars = stars & ~fits[np.arange(len(fits)), found.codes]
    fits, probabilities = fits[stars] & found.allowed, found.probabilities[stars]
    kept = probabilities * fits
    lost = 1 - kept.sum(axis=1, keepdims=True)
    takers = np.where(fits.any(axis=1, keepdims=True), fits, found.allowed)
    found.probabilities[stars] = kept + lost * takers / takers.sum(axis=1, keepdims=True)
    found.probabilities[stars] += 1e-9 * (probabilities - found.probabilities[stars])  # no ties
    found.novelty[stars] = np.fmax(found.novelty[stars], lost[:, 0])
