"""What the period search says of a star, as features."""

from itertools import pairwise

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
EDGES = np.array([0, 0.11, 0.2, 0.45, 1, 4, 20, np.inf])  # days, between the classes' periods
RIVAL_FEATURES = (
    Feature(
        "period_chance_<p>",
        "",
        "the probability that the period lies from p days to the next p, among the four best",
        [f"{edge:g}" for edge in EDGES[:-1]],
    ),
    Feature("period_chance_double", "", "the probability of twice the best period"),
    Feature("period_chance_half", "", "the probability of half of it"),
    Feature("period_rival", "d", "the second best period"),
    Feature("period_chance_rival", "", "its probability"),
)


def compute_screen(curves: LightCurves, settings: SearchSettings, n_jobs: int | None) -> Floats:
    log_false_alarm, frequency = screen(curves, n_jobs, settings=settings)
    return np.column_stack([log_false_alarm, frequency, np.abs(frequency - np.rint(frequency))])


def compute(found: Periods) -> Floats:
    fit = found.log_false_alarm, found.amplitude, found.box_significance
    return np.column_stack([found.period, found.period_error, found.cycles, found.confidence, *fit])


def compute_rivals(found: Periods) -> Floats:
    periods = np.column_stack([found.period, found.rivals])
    first = np.nan_to_num(found.confidence, nan=1)  # a given period is sure
    chances = np.nan_to_num(np.column_stack([first, found.rival_probabilities]))
    cells = [(low <= periods) & (periods < high) for low, high in pairwise(EDGES)]
    cells += [np.abs(periods / found.period[:, None] / times - 1) < 0.005 for times in (2, 0.5)]
    return np.column_stack([*(chances * cells).sum(axis=2), periods[:, 1], chances[:, 1]])
