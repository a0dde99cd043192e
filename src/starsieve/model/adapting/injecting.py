"""Adapt a model without labels, by planting every class in the survey's own times and noise."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from starsieve.arrays import Floats, Mask
from starsieve.classifiers import Network
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.model.model import Model
from starsieve.model.sieve import Sifting, Stage
from starsieve.model.stages import ClassStage, VariabilityStage
from starsieve.model.training.rows import PLANTED, measure, rows_of
from starsieve.model.training.sieve import (
    SHOWN_BY,
    codes_of,
    training_data,
    variability_data,
    weights,
)
from starsieve.period import fit_fold
from starsieve.predictors import Predictor
from starsieve.predictors.calibrated import Calibrated
from starsieve.predictors.classes import OnClasses
from starsieve.predictors.combination import Combination
from starsieve.simulation.degrade import MOST_POINTS, Observations, as_curves, thin
from starsieve.simulation.field import CONSTANT
from starsieve.simulation.kinds import KINDS
from starsieve.simulation.planting import Host, Made, Planter
from starsieve.simulation.templates import Templates

log = logging.getLogger(__name__)

N_SIGNALS, MOST_PLANTED_POINTS = 6400, 4_000_000
LEAST_HOSTS, MOST_HOSTS = 10, 1500
OWN_SHARE = 0.2  # of the new networks in the blend; alone they would forget what real stars taught
FIELD_SHARE = 0.65  # the same where they have met the survey's own ordinary stars
LEAST_VARIABLES = 100  # for the lack of a class to mean anything
MOST_DISCOUNT = 10  # so that a clear curve keeps even a class that seemed absent
SURE_VARIABLE = 0.995  # in a field, a star that is less sure to vary is taken for an ordinary one


def injected_model(
    model: Model,
    curves: LightCurves,
    are_constant: bool = False,
    seed: int = 0,
    n_signals: int = N_SIGNALS,
    templates: Templates | None = None,
    advance: Callable[[int], None] = lambda stars: None,
) -> Model:
    """Refit the stages to signals planted in `curves`, and blend each with the one that it was.

    If the stars `are_constant`, only the stages that set such stars aside are refitted.
    """
    kinds = [name for name, kind in KINDS.items() if kind.label in model.classes]
    if not kinds:
        raise StarsieveError(
            "No class of this model can be simulated, so adapting it needs `labels=`."
        )
    random = np.random.default_rng(seed)
    sifting = model.sift(curves.take(slice(MOST_HOSTS)), noise=True, curve_only=True)
    hosts, n_quiet = _hosts(sifting, are_constant, random)

    def host(kind: str, random: Generator) -> Host:
        drawn = hosts[random.integers(len(hosts))]
        if drawn.noise.is_stared_at:
            return drawn
        # Or the networks would know a few hosts by heart.
        return drawn._replace(
            noise=thin(
                drawn.noise, random, max(random.uniform(0.6, 1.2) * len(drawn.noise.time), 20)
            )
        )

    # A few hosts cover few magnitudes, so some noise is scaled.
    planter = Planter(host, templates or Templates.shipped(), random, own_level=0.8)
    usual = np.median([len(each.noise.time) for each in hosts])
    n_signals = min(n_signals, max(int(MOST_PLANTED_POINTS / usual), N_SIGNALS // 4))
    scale = n_signals / sum(PLANTED[kind] for kind in kinds)
    made = planter.stars({kind: max(round(scale * PLANTED[kind]), 1) for kind in kinds})
    made += [Made(each.noise, CONSTANT, "", np.nan, "", "", each.id) for each in hosts]
    made += planter.stars({CONSTANT: n_signals // 8})
    names = list(dict.fromkeys([*model.all_features, *SHOWN_BY]))
    names = [name for name in names if name not in model.metadata_features]
    features = measure(
        as_curves([star.observations for star in made]), names, model.search, advance
    )
    rows = rows_of(made, "planted", features).filter(pl.col("best_period").is_not_nan())
    rows = rows.with_columns(**dict.fromkeys(model.metadata_features, np.nan))
    variables = rows.filter(pl.col("label") != CONSTANT)
    if variables["label"].n_unique() < 2:
        raise StarsieveError(
            "These curves are too short or noisy to show a planted signal. Adapt with `labels=`."
        )

    def adapted(stage: Stage) -> Stage:
        if isinstance(stage, VariabilityStage) and n_quiet:  # residuals hold no survey's faults
            data = variability_data(rows, stage.features)
            return replace(
                stage, predictor=_blend(stage.predictor, _network(seed, 1).learn(data), FIELD_SHARE)
            )
        if isinstance(stage, ClassStage) and not are_constant:
            stage = _class_stage(stage, model, variables, seed)
            return _doubting_absent_classes(stage, sifting) if stage.uses_period else stage
        return stage

    with threadpool_limits(1, "blas"):  # its threads would change the order of sums
        sieve = [adapted(stage) for stage in model.sieve]
    log.info(
        "Planted %s signals in the noise of %s stars%s.",
        f"{len(variables):,}",
        f"{len(hosts):,}",
        ""
        if n_quiet == len(hosts)
        else f", {len(hosts) - n_quiet:,} of them variables less their signal",
    )
    return model.with_stages(
        sieve, summary=model.summary | {"planted in the survey": len(variables)}
    )


def _hosts(sifting: Sifting, are_constant: bool, random: Generator) -> tuple[list[Host], int]:
    """The noise of the ordinary stars or, where they are few, of all; and how many are ordinary."""
    found, curves = sifting.predictions, sifting.curves
    assert curves is not None
    usable = (found.status == OK) | sifting.constant
    if usable.sum() < (1 if are_constant else LEAST_HOSTS):
        raise StarsieveError(
            f"Only {usable.sum()} of the stars are usable, and the survey's noise is learned from "
            f"{LEAST_HOSTS} or more. Give more stars."
        )
    # The false variables of a field are just what the stages have to learn.
    is_field = are_constant or sifting.constant.sum() > usable.sum() / 2
    is_quiet = usable & (are_constant | ~(found.variability > SURE_VARIABLE)) & is_field
    quiet, stars = np.flatnonzero(is_quiet).tolist(), np.flatnonzero(usable).tolist()
    noise = {star: Observations.of(curves, star).centred() for star in quiet}
    if not is_field:
        left = {star: _residuals(curves, star, found.period[star]) for star in stars}
        noise = dict(zip(left, _as_noise(list(left.values()), random), strict=True))
    hosts = [
        Host(
            star if star.is_stared_at else thin(star, random, MOST_POINTS), "", curves.ids[at], True
        )
        for at, star in noise.items()
    ]
    return hosts, int(is_quiet.sum())


def _residuals(curves: LightCurves, star: int, period: float) -> Observations:
    """About the folded curve or about each point's neighbours in time, whichever leaves less."""
    points = Observations.of(curves, star).centred()
    folded = fit_fold(curves, star, period).magnitude(points.time) if period > 0 else None
    left = points.magnitude.copy()
    for name in np.unique(points.band):
        magnitude = points.magnitude[own := points.band == name]
        choices = [(magnitude - (np.roll(magnitude, 1) + np.roll(magnitude, -1)) / 2) / 1.5**0.5]
        if folded is not None and np.isfinite(folded).all():
            design = np.column_stack([folded[own], np.ones(len(magnitude))])
            choices.append(magnitude - design @ np.linalg.lstsq(design, magnitude)[0])
        left[own] = min(choices, key=_size)
    return points._replace(magnitude=left)


def _as_noise(stars: list[Observations], random: Generator) -> list[Observations]:
    """What a fit leaves of a signal is scrambled, and held to the size of the survey's noise."""
    errors = np.array([np.median(star.error) for star in stars])
    excess = np.array([_size(star.magnitude) for star in stars]) / np.where(errors > 0, errors, 1)
    scales = np.ones(len(stars))
    for alike in (errors > 0, ~(errors > 0)):
        if alike.any():
            scales[alike] = (1.3 * np.quantile(excess[alike], 0.35) / excess[alike]).clip(max=1)
    noise = []
    for star, scale in zip(stars, scales, strict=True):
        reach = 6 * _size(star.magnitude)
        signs = random.choice([-scale, scale], len(star.time))
        noise.append(star._replace(magnitude=signs * star.magnitude.clip(-reach, reach)))
    return noise


def _size(residuals: Floats) -> float:
    return max(1.48 * float(np.median(np.abs(residuals))), 1e-6)


def _class_stage(stage: ClassStage, model: Model, rows: pl.DataFrame, seed: int) -> ClassStage:
    def blended(old: Predictor, rows: pl.DataFrame, column: str, names: list[str]) -> Predictor:
        is_shown: Mask = np.isin(names, rows[column].to_numpy())
        if is_shown.sum() < 2:
            return old
        shown = np.array(names)[is_shown].tolist()
        rows = rows.filter(pl.col(column).is_in(shown))
        unseen = set(stage.features) - {stage.features[at] for at in stage.seen}
        rows = rows.with_columns(**dict.fromkeys(unseen, np.nan))
        data = training_data(
            rows, stage.features, codes_of(rows, column, shown), len(shown), weights(rows, column)
        )
        new = OnClasses(is_shown, _network(seed, 3).learn(data))
        if is_shown.all():
            return _blend(old, new)
        # A class that could not be planted keeps a tenth of what the old predictor gives it.
        return _blend(old, Combination([new, old], "mean", np.array([0.9, 0.1])))

    predictor = blended(stage.predictor, rows, "label", model.classes)
    names = [name for _, name in model.subtypes]
    subtypes = stage.subtypes and blended(stage.subtypes, rows, "subtype", names)
    return replace(stage, predictor=predictor, subtypes=subtypes)


def _doubting_absent_classes(stage: ClassStage, sifting: Sifting) -> ClassStage:
    """A class whose best candidate in the survey is unsure is mostly the others' mistakes."""
    found = sifting.predictions
    if (stars := found.status == OK).sum() < LEAST_VARIABLES:
        return stage
    probabilities = stage.predictor.predict_proba(sifting.inputs.columns(stage.features, stars))
    factors = (probabilities.max(axis=0) ** 4).clip(1 / MOST_DISCOUNT)
    if absent := np.array(found.classes)[factors < 0.25].tolist():
        log.info("The survey seems to lack %s, which now need a clear curve.", some_of(absent, 16))
    return replace(stage, predictor=Calibrated(stage.predictor, 1.0, np.log(factors)))


def _network(seed: int, count: int) -> Network:
    return Network(count, width=128, epochs=25, noise=0.3, random_state=seed)


def _blend(old: Predictor, new: Predictor, share: float = OWN_SHARE) -> Predictor:
    return Combination([old, new], "generalised", np.array([1 - share, share]), 0.0)
