"""Classify light curves, searching for a period only where one is needed."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Mask
from starsieve.curves import LightCurves
from starsieve.features import extract
from starsieve.features.periodic import PERIODIC
from starsieve.model import noise
from starsieve.model.canonical import canonical
from starsieve.model.metadata import known_periods, numbers
from starsieve.model.verdicts import NOT_VARIABLE, Verdicts
from starsieve.predictors.delegating import Delegation

if TYPE_CHECKING:
    from starsieve.model.model import Model

UNFAMILIAR = 0.5  # novelty above which the period-free stage is not believed, however sure it is


def needs_period(cascade: Delegation, probabilities: Floats, novelty: Floats) -> Mask:
    """Which of the period-free stage's answers go on to the full one."""
    return cascade.doubtful(probabilities) | (novelty > UNFAMILIAR)


def ask_stage(model: "Model", stage: int, X: Floats) -> tuple[Floats, Floats]:
    """The probabilities and the novelty from the period-free stage (0) or the full one (1)."""
    probabilities = model.stages[stage].predict_proba(X)
    seen = X if stage else X[:, model.period_free_columns]
    return probabilities, model.familiarity[stage].novelty(seen, probabilities)


def judge_curves(
    model: "Model",
    curves: LightCurves,
    when: str,
    find_noise: bool,
    metadata: pl.DataFrame | None,
    n_jobs: int | None,
) -> Verdicts:
    verdicts = Verdicts.blank(curves.ids, curves.status, len(model.classes))
    verdicts.n_points = curves.n_points
    curves, usable = canonical(curves), curves.usable
    find_noise = find_noise and when != "never"

    given = model.metadata_features
    wanted = [name for name in model.period_free_names if name not in given]
    table = extract(curves, [*wanted, *(noise.FEATURES if find_noise else ())], n_jobs)
    features = dict(zip(table.feature_names, table.X.T, strict=True))
    features |= zip(given, numbers(metadata, given, curves.ids).T, strict=True)
    features |= {name: np.full(len(curves), np.nan) for name in PERIODIC}
    _answer(model, 0, features, usable, verdicts)

    periods = known_periods(metadata, curves.ids)
    periods = np.full(len(curves), np.nan) if periods is None else periods
    has_period = ~np.isnan(periods)
    quiet = np.zeros(len(curves), bool)
    if find_noise:
        quiet = noise.looks_quiet(features, curves.n_points) & ~has_period
    needed = quiet
    if cascade := model.cascade:
        needed = quiet | has_period | (when == "always")
        if when == "auto":
            needed |= needs_period(cascade, verdicts.probabilities, verdicts.novelty)
    if (needed := needed & usable).any():
        folded = extract(curves.take(needed), PERIODIC, n_jobs, periods[needed])
        for name, column in zip(PERIODIC, folded.X.T, strict=True):
            features[name][needed] = column
    if cascade:
        _answer(model, 1, features, ~np.isnan(features["period"]), verdicts)

    verdicts.period = np.where(has_period, periods, features["period"])
    verdicts.amplitude = features["amplitude"]
    verdicts.false_alarm = 10 ** features["log_false_alarm"]
    for star in np.flatnonzero(quiet & noise.lacks_a_period(features["log_false_alarm"])):
        verdicts.status[star] = NOT_VARIABLE
        verdicts.probabilities[star] = verdicts.novelty[star] = np.nan
    return verdicts


def _answer(
    model: "Model", stage: int, features: dict[str, Floats], stars: Mask, verdicts: Verdicts
) -> None:
    """Record one stage's answers for these stars."""
    if not stars.any():
        return
    X = np.array([features[name] for name in model.feature_names]).T[stars]
    verdicts.probabilities[stars], verdicts.novelty[stars] = ask_stage(model, stage, X)
