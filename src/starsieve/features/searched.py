"""What the period search says of a star, as features."""

import numpy as np

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.features.feature import Feature
from starsieve.period import Periods, SearchSettings, screen

SCREEN_FEATURES = (
    Feature("screen_false_alarm", "", "log₁₀ of the false-alarm probability of the highest peak"),
    Feature("screen_frequency", "1/d", "that peak's frequency"),
    Feature("screen_daily", "1/d", "its distance from a whole number of cycles a day"),
)
FEATURES = (
    Feature("best_period", "d", "the period, found or given"),
    Feature("best_period_error", "d", "its standard error"),
    Feature("best_period_cycles", "", "the minima of light in one period: 1 or 2"),
    Feature("best_period_confidence", "", "the probability that it is the true period"),
    Feature("best_period_false_alarm", "", "log₁₀ of its false-alarm probability"),
    Feature("best_period_amplitude", "mag", "the range of the folded curve"),
    Feature("box_significance", "", "how clearly a box search found eclipses; 0 if it did not"),
)


def compute_screen(curves: LightCurves, settings: SearchSettings, n_jobs: int | None) -> Floats:
    log_false_alarm, frequency = screen(curves, n_jobs, settings=settings)
    return np.column_stack([log_false_alarm, frequency, np.abs(frequency - np.rint(frequency))])


def compute(found: Periods) -> Floats:
    fit = found.log_false_alarm, found.amplitude, found.box_significance
    return np.column_stack([found.period, found.period_error, found.cycles, found.confidence, *fit])
