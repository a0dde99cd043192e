"""Fit the networks with which the period search chooses among a star's candidates."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Array, Floats, Mask
from starsieve.classifiers.network import BATCH, Lesson, descend
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError
from starsieve.parallel import thread_map
from starsieve.period.choice import SAME_PERIOD
from starsieve.period.options import Options, list_options
from starsieve.predictors.network import Perceptrons
from starsieve.simulation.degrade import Observations, as_curves, in_another_survey
from starsieve.simulation.planting import Planter
from starsieve.simulation.signals import unclassed
from starsieve.simulation.signals.processes import log_uniform

# Stars to make, by kind; and by signal, with the kind whose hosts it takes.
PLANTED = {
    **{"EA": 11_000, "EB": 2500, "EW": 4500, "RRAB": 3000, "RRC": 2200, "RRD": 600, "DSCT": 2500},
    **dict.fromkeys(("DCEP", "DCEPS", "ROT"), 1400),
    **dict.fromkeys(("CWB", "CWA", "RV", "ACEP", "M", "SR", "GDOR"), 500),
    **{"CONST": 1800, "QSO": 1000, "YSO": 400, "CV": 200, "ML": 400},
}
UNCLASSED = (
    (unclassed.any_cycle, "RRAB", 8000),
    (unclassed.transits, "SOLAR", 1000),
    (unclassed.transits, "EA", 800),
    (unclassed.trend, "EA", 1200),
    (unclassed.one_eclipse, "ROT", 700),
)
# How well a kind's period is defined, and how often a real star of a rare or hard kind counts.
TOLERANCES, USUAL_TOLERANCE = {"ROT": 0.1, "M": 0.05, "SR": 0.05, "LPV": 0.05}, 1e-3
REPEATS = {"DSCT": 5, "CWB": 3, "CWA": 3, "RV": 3, "EW": 2}
MEMBERS, WIDTHS, EPOCHS, LEAST_STEPS = 4, (96, 48), 16, 200
TREND_CYCLES, CLEAR_SIGNAL = 1.05, 12.0  # in the span; in log likelihood
FALLBACK_WEIGHT = 0.3


class _Answers(NamedTuple):
    """Stars by candidates by 2, for one cycle or two."""

    offered: Mask
    right: Mask
    fallback: Mask  # the least misleading answers for a star that has no period


def fit_period_choice(
    curves: LightCurves,
    periods: Floats,
    kinds: Sequence[str],
    planter: Planter,
    size: float = 1.0,
    n_jobs: int | None = None,
) -> Perceptrons:
    """Networks for `SearchSettings.choice`, from real stars, a poorer copy of each, and made ones.

    `periods` is NaN for a real star that has none, and `kinds` are subtypes or else classes.
    `size` is the share of the usual 53,000 stars that `planter` makes; it also gives the seed.
    """
    random = planter.random
    real = [Observations.of(curves, star) for star in range(len(curves))]
    copies = map(in_another_survey, real, random.spawn(len(real)), periods > 0)
    made = list(_made_stars(planter, size))
    stars = as_curves([*real, *copies, *(star for star, _, _ in made)])
    periods = np.array([*periods, *periods, *(period for _, period, _ in made)])
    repeats = np.array([*(REPEATS.get(kind, 1) for kind in kinds)] * 2 + [1] * len(made), int)
    kinds = [*kinds, *kinds, *(kind for _, _, kind in made)]

    options = list_options(stars, n_jobs)
    tolerances = np.array([TOLERANCES.get(kind, USUAL_TOLERANCE) for kind in kinds])
    answers = _answers(options, periods, tolerances)
    if not answers.right.any():
        raise StarsieveError("No star's period is among its candidates, so no choice is learned.")
    draws = np.repeat(np.arange(len(stars)), repeats * answers.offered[:, 0, 0])
    rows = options.inputs[answers.offered[..., 0]]
    centre, scale = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float) + 1e-3
    inputs = (options.inputs - centre.astype(np.float32)) / scale.astype(np.float32)
    steps = max(EPOCHS * len(draws) // BATCH, LEAST_STEPS)

    def lessons(random: Generator) -> Iterator[Lesson]:
        for _ in range(steps):
            batch = random.choice(draws, BATCH)
            own = _Answers(*(mask[batch] for mask in answers))
            yield inputs[batch][own.offered[..., 0]], partial(_loss_slope, own)

    def train(random: Generator) -> list[Floats]:
        first, second, last = descend(lessons(random), steps, (len(centre), *WIDTHS, 2), random)
        weights = first[:-1] / scale[:, None]
        first = np.vstack([weights, first[-1] - centre @ weights])
        return [first, second, np.pad(last, ((0, 0), (1, 0)))]  # "none of them" scores zero

    members = thread_map(train, random.spawn(MEMBERS), n_jobs)
    return Perceptrons(*(np.array(layer, np.float32) for layer in zip(*members, strict=True)))


def _made_stars(planter: Planter, size: float) -> Iterator[tuple[Observations, float, str]]:
    """Each star's points, period and kind."""
    for made in planter.stars({kind: round(size * count) for kind, count in PLANTED.items()}):
        yield made.observations, made.period, made.subtype or made.label
    random = planter.random
    for signal, kind, count in UNCLASSED:
        for _ in range(round(size * count)):
            time, scatter, error, band = planter.hosts(kind, random).noise
            magnitude, period = signal(time, random)
            noise = log_uniform(random, 0.03, min(np.sqrt(len(time) / 150), 3)) / scatter.std()
            unit = log_uniform(random, 2e-4 if len(time) > 900 else 0.01, 0.3)
            star = Observations(
                time, unit * (magnitude + noise * scatter), unit * noise * error, band
            )
            yield star, period, ""


def _answers(options: Options, periods: Floats, tolerances: Floats) -> _Answers:
    frequencies, spans = options.frequencies, options.spans[:, None, None]
    truth, offered = 1 / periods[:, None, None], frequencies > 0
    reach = np.maximum(tolerances[:, None, None] * truth, np.fmin(SAME_PERIOD / spans, truth / 10))
    is_trend = truth * spans < TREND_CYCLES
    right = np.where(is_trend, frequencies * spans < TREND_CYCLES, abs(frequencies - truth) < reach)
    # For want of a period: a clear slow signal as one cycle, or else the highest peak.
    is_slow = frequencies < np.maximum(0.2, 5 / spans)
    fallback = is_slow & (options.sinusoids[..., None] > CLEAR_SIGNAL) & [True, False]
    fallback[:, 0, 0] |= ~fallback.any(axis=(1, 2))
    return _Answers(offered, right, fallback & offered & np.isnan(truth))


def _loss_slope(answers: _Answers, scores: Floats) -> Floats:
    """The gradient of minus the log probability of the right options together, or of none."""
    offered, right, fallback = answers
    every = np.full(offered.shape, -np.inf, np.float32)
    every[offered[..., 0]] = scores

    def among(mask: Array, none: float = -1e4) -> Floats:
        kept = np.where(mask, every, -np.inf)
        top = kept.max(axis=(1, 2), keepdims=True, initial=none)
        odds = np.exp(kept - top)
        return odds / (odds.sum(axis=(1, 2), keepdims=True) + np.exp(none - top))

    slope = among(offered, 0) - among(right)
    has_fallback = fallback.any(axis=(1, 2), keepdims=True)
    slope += FALLBACK_WEIGHT * has_fallback * (among(offered) - among(fallback))
    slope = slope[offered[..., 0]] / BATCH
    return np.where(np.abs(slope) < 1e-12, 0, slope).astype(np.float32)  # subnormals are slow
