"""Tell noise from variability by statistical tests, for a model that has seen no constant star.

A star is noise only if it passes every test: the period-free ones, and then a period search.
Together they wrongly call about 3% of white noise variable.
"""

from dataclasses import dataclass

import numpy as np

from starsieve.model.sieve import Sifting, Stage

QUIET = ("scatter_over_error", "serial_correlation", "weighted_skewness")
UNDERSTATED = 1.5  # surveys' errors are often too small by this factor
DEVIATIONS = 2.8
FALSE_ALARM = 0.02


@dataclass(frozen=True, eq=False)
class NoiseTest(Stage):
    """No more scatter than the errors allow, no memory from point to point, no dips, no period."""

    kind = "noise_test"
    features = ()
    question = "Is it noise, by statistical tests? Only where not-variable stars are asked for."

    def answer(self, sifting: Sifting) -> None:
        stars = sifting.waiting & sifting.may_search & ~sifting.given
        if not (sifting.sets_aside and sifting.inputs.measurements and stars.any()):
            return
        scatter, correlation, skewness = sifting.inputs.columns(QUIET, stars).T
        chance = DEVIATIONS / np.sqrt(sifting.inputs.measurements.curves.n_points[stars])
        too_scattered = scatter > UNDERSTATED * (1 + chance / np.sqrt(2))
        correlated, dipping = correlation > 1.1 * chance, skewness > 1.2 * np.sqrt(6) * chance
        stars[stars] = ~(too_scattered | correlated | dipping)
        X, _ = sifting.search(["log_false_alarm"], stars)
        sifting.must_search |= stars
        sifting.constant[stars] = X[:, 0] > np.log10(FALSE_ALARM)
        sifting.waiting &= ~sifting.constant

    def check(self, n_features: int, n_classes: int) -> None:
        """It holds nothing that could be wrong."""
