"""Adapt a model to labelled stars, and say whether that helped."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from starsieve import tuning
from starsieve.arrays import Array, Mask
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.field.sample import draw_sample
from starsieve.model.adapting.injecting import N_SIGNALS, injected_model
from starsieve.model.adapting.stages import adapted_model
from starsieve.model.model import Model
from starsieve.model.stages import VariabilityStage
from starsieve.model.training.examples import Examples, group_codes, is_labelled_constant
from starsieve.tables import Table

log = logging.getLogger(__name__)

MOST_STARS = 1500  # the work grows with the cube of their number
N_FOLDS = 5
SIGNALS_A_CONSTANT = 100


def check_adaptable(model: Model) -> None:
    if model.kind != "curves":
        raise StarsieveError(
            "This model classifies the rows of a table. Only a model of light curves can be "
            "adapted or can suggest stars; train a new one on the table."
        )


def adapt_to(
    model: Model,
    batches: Callable[[], Iterable[LightCurves]],
    labels: Array | None,
    metadata: pl.DataFrame | None = None,
    groups: Array | None = None,
    subtypes: Array | None = None,
    seed: int = 0,
    advance: Callable[[int], None] = lambda stars: None,
) -> Model:
    """Learn the survey's noise from its ordinary stars, and its classes from its variables."""
    if labels is None:
        sample = draw_sample(lambda draw: map(draw, batches()))[1]
        return injected_model(model, sample, seed=seed, advance=advance)
    if (is_constant := is_labelled_constant(labels)).any():
        sample = draw_sample(lambda draw: map(draw, _picked(batches(), is_constant)))[1]
        labels = np.where(is_constant, "", labels)
        if len(sample) and any(isinstance(stage, VariabilityStage) for stage in model.sieve):
            n_signals = min(SIGNALS_A_CONSTANT * len(sample), N_SIGNALS)
            model = injected_model(model, sample, True, seed, n_signals, advance=advance)
            if not (labels != "").any():
                return model
        else:
            log.warning(
                "Left out the stars labelled CONST: no stage of this model learns from them."
            )
    examples = labelled_stars(model, batches(), labels, metadata, groups, subtypes, seed)
    return fit_adapted(model, examples, seed)


def _picked(batches: Iterable[LightCurves], wanted: Mask) -> Iterator[LightCurves]:
    start = 0
    for batch in batches:
        yield batch.take(wanted[start : start + len(batch)])
        start += len(batch)


def labelled_stars(
    model: Model,
    batches: Iterable[LightCurves],
    labels: Array,
    metadata: pl.DataFrame | None = None,
    groups: Array | None = None,
    subtypes: Array | None = None,
    seed: int = 0,
) -> Examples:
    """The model's features of the stars that have a label. `labels` has "" for the others."""
    labels = _at_most(_as_spelt(labels, model.classes), seed)
    rows, ids, places, start = [], [], [], 0
    unusable: Counter[str] = Counter()
    for batch in batches:
        stars = np.flatnonzero(labels[start : start + len(batch)] != "")
        if len(stars):
            sifting = model.sift(
                batch.take(stars), "never", metadata, False, field=False, curve_only=True
            )
            usable = (status := sifting.predictions.status) == OK
            unusable.update(status[~usable].tolist())
            rows.append(sifting.inputs.columns(model.all_features, usable))
            ids += [batch.ids[star] for star in stars[usable]]
            places += (start + stars[usable]).tolist()
        start += len(batch)
    for why, count in unusable.items():
        log.warning("Left out %s of the labelled stars: %s.", f"{count:,}", why)
    if not ids:
        raise StarsieveError("No usable star has the label of a variable. Check `labels=`.")
    table = Table(np.concatenate(rows), model.all_features, ids, labels[places])
    known = [name for _, name in model.subtypes]
    finer = None if subtypes is None else _as_spelt(subtypes[places], known)
    units = group_codes(groups, len(labels))[places]
    return Examples("curves", table, units, np.ones(len(ids), bool), finer)


def fit_adapted(model: Model, examples: Examples, seed: int = 0) -> Model:
    """Its summary holds the cross-validated scores, where the labels are enough for them."""
    _announce(model, examples)
    with threadpool_limits(1, "blas"):  # its threads would change the order of sums
        adapted, scores = adapted_model(model, examples), _cross_validated(model, examples, seed)
    summary = {
        "rows": {name: int(np.count_nonzero(examples.labels == name)) for name in adapted.classes},
        "stars behind the starting model": model.summary.get("stars behind the starting model", 0)
        + sum(model.summary.get("rows", {}).values()),
    }
    return replace(adapted, summary=summary | scores)


def _cross_validated(model: Model, examples: Examples, seed: int) -> dict[str, float]:
    """Balanced accuracy before and after. A class's only star is never held out."""
    _, y, counts = np.unique(examples.labels, return_inverse=True, return_counts=True)
    tested = np.flatnonzero(counts[y] > 1)
    if len(np.unique(examples.groups[tested])) < 2:
        log.warning("With one label a class, nothing can tell whether adapting helped.")
        return {}
    among = examples.classes if len(counts) > 1 else None
    is_right = np.zeros(len(y), bool)
    n_folds = min(N_FOLDS, len(np.unique(examples.groups[tested])))
    for _, test in tuning.folds(y[tested], n_folds, examples.groups[tested], seed):
        train = examples.take_rows(np.setdiff1d(np.arange(len(y)), tested[test]))
        trial = adapted_model(model, replace(train, subtypes=None))
        is_right[tested[test]] = _is_right(trial, examples.take_rows(tested[test]), among)
    before, after = (
        float(np.average(hits[tested], weights=1 / counts[y[tested]]))
        for hits in (_is_right(model, examples, among), is_right)
    )
    log.log(
        logging.INFO if after > before else logging.WARNING,
        "Cross-validated on %s labelled stars, the balanced accuracy%s is %.3f, against %.3f for "
        "the starting model: adapting %s.",
        f"{len(tested):,}",
        " among their classes" if among else "",
        after,
        before,
        "beat it" if after > before else "did not beat it",
    )
    return {"balanced accuracy": after, "that of the starting model": before}


def _is_right(model: Model, examples: Examples, among: list[str] | None) -> Mask:
    allowed = np.isin(model.classes, among or model.classes)
    if not allowed.any():
        return np.zeros(len(examples.labels), bool)
    found = model.sift_rows(examples.table, weights=allowed.astype(float)).predictions
    return np.array(model.classes)[found.codes] == examples.labels


def _announce(model: Model, examples: Examples) -> None:
    owners = {subtype.casefold(): owner for owner, subtype in model.subtypes}
    if new := [name for name in examples.classes if name not in model.classes]:
        log.info("The starting model lacks %s: learned as new.", some_of(new, 20))
    if finer := [name for name in new if name.casefold() in owners]:
        log.warning(
            "%s is a subtype of %s in the starting model. To keep it so, label such stars by "
            "their class, and give the subtypes apart.",
            finer[0],
            owners[finer[0].casefold()],
        )
    if kept := [name for name in model.classes if name not in examples.classes]:
        log.info(
            "These got no label, and stay unless `classes=` omits them: %s.", some_of(kept, 20)
        )
    if model.finds_noise:
        set_aside = model.sift_rows(examples.table, sets_aside=True).constant.sum()
        if set_aside:
            log.warning("%s of the labelled stars still come out as not variable.", set_aside)


def _as_spelt(labels: Array, known: list[str]) -> Array:
    """In the model's own letter case."""
    spelling = {name.casefold(): name for name in known}
    names, where = np.unique(labels, return_inverse=True)
    return np.array([n if n in known else spelling.get(n.casefold(), n) for n in names])[where]


def _at_most(labels: Array, seed: int) -> Array:
    """Take the labels away from a random part of the largest classes."""
    stars = np.flatnonzero(labels != "")
    if len(stars) <= MOST_STARS:
        return labels
    log.info(
        "Adapting learns from %s of the %s labelled stars. With so many, try a model from scratch "
        "too.",
        f"{MOST_STARS:,}",
        f"{len(stars):,}",
    )
    codes = np.unique(labels[stars], return_inverse=True)[1]
    kept = stars[tuning.subsample_by_class(codes, MOST_STARS, seed)]
    return np.where(np.isin(np.arange(len(labels)), kept), labels, "")
