"""Labelled rows to learn from: a table's, or the features of stars and of their copies."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.features.canonical import canonical
from starsieve.features.registry import groups_of
from starsieve.features.sets import SETS, extract, names_in
from starsieve.findings import detrend
from starsieve.model.metadata import known_periods, numbers
from starsieve.model.predictions import CONSTANT
from starsieve.model.recipe import Recipe
from starsieve.model.table_steps import table_to_learn
from starsieve.parallel import blocks
from starsieve.simulation.degrade import make_copies
from starsieve.tables import Table, roles

log = logging.getLogger(__name__)

MOST_COPIED = 4000  # stars a class; in a larger class, each copy stands for several
STARS_A_STEP = 256


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows of one `group` stay in one fold. Rows that are not `scored` are copies of a star."""

    kind: str
    table: Table
    groups: Array
    scored: Mask
    subtypes: Array | None = None  # "" for a row without one

    @property
    def labels(self) -> Array:
        return np.asarray(self.table.y)

    @cached_property
    def classes(self) -> list[str]:
        return sort_classes(np.unique(self.labels).tolist())

    def take_rows(self, rows: Array) -> Self:
        subtypes = None if self.subtypes is None else self.subtypes[rows]
        table = self.table.take_rows(rows)
        return type(self)(self.kind, table, self.groups[rows], self.scored[rows], subtypes)

    def subtype_codes(self) -> tuple[list[list[str]], Integers]:
        """The [class, subtype] pairs, and each row's place among them, or -1."""
        codes = np.full(len(self.labels), -1)
        if self.subtypes is None or not (known := self.subtypes != "").any():
            return [], codes
        pairs = np.column_stack([self.labels, self.subtypes])[known]
        pairs, codes[known] = np.unique(pairs, axis=0, return_inverse=True)
        return pairs.tolist(), codes


def sort_classes(names: Iterable[str]) -> list[str]:
    """In alphabetical order, or by value if all are numbers."""
    names = sorted(names)
    try:
        return sorted(names, key=float)
    except ValueError:
        return names


def is_labelled_constant(labels: Array) -> Mask:
    return np.isin(np.char.lower(np.asarray(labels, str)), np.char.lower(CONSTANT))


def class_codes(labels: Array, classes: Sequence[str]) -> Integers:
    """Each label's position in `classes`."""
    names, where = np.unique(labels, return_inverse=True)
    return np.array([classes.index(name) for name in names], np.int64)[where]


def check_classes(labels: Array) -> None:
    classes = np.unique(labels[labels != ""])
    if len(classes) < 2:
        found = f"one class only, {classes[0]}" if len(classes) else "no label"
        raise StarsieveError(
            f"The usable rows have {found}. Learning needs two or more classes: "
            "check `labels=` and `label_column=`."
        )


def table_examples(
    table: Table,
    recipe: Recipe,
    groups: Array | None = None,
    subtypes: Array | None = None,
    metadata: pl.DataFrame | None = None,
    outcome: str | None = None,
) -> Examples:
    table, rows = table_to_learn(table, recipe, groups, subtypes, metadata, outcome)
    codes = group_codes(None if groups is None else np.asarray(groups)[rows], len(table))
    subtypes = None if subtypes is None else subtypes[rows]
    return Examples("table", table, codes, np.ones(len(table), bool), subtypes)


def curve_examples(
    batches: Iterable[LightCurves],
    labels: Array,
    recipe: Recipe,
    metadata: pl.DataFrame | None = None,
    groups: Array | None = None,
    advance: Callable[[int], None] = lambda stars: None,
    subtypes: Array | None = None,
) -> Examples:
    """Turn batches to features as they come. `labels` has one for each star, "" for none."""
    labels = np.where(roles.in_classes(labels, recipe.drop_class), "", labels)
    check_classes(labels)
    roles.check_classes(labels)
    names = [*names_in(recipe.features), *recipe.metadata_features]
    if taken := set(recipe.metadata_features).intersection(
        [*SETS["full"], *names_in(recipe.features)]
    ):
        raise StarsieveError(f"{some_of(taken)} is the name of a feature. Rename that column.")
    pools = all(group.points != "main" for group in groups_of(names_in(recipe.features)))
    copy_weights = _copy_weights(labels, recipe.seed)
    parts: list[tuple[Floats, Integers, Mask]] = []
    ids: list[str] = []
    unusable: Counter[str] = Counter()
    for batch in batches:
        for block in blocks(len(batch), STARS_A_STEP):
            curves = batch.take(block)
            stars = len(ids) + np.arange(len(curves))
            ids += curves.ids
            labelled = labels[stars] != ""
            usable = curves.all_bands.usable if pools else curves.usable
            unusable.update(np.array(curves.status)[labelled & ~usable].tolist())
            curves, stars = curves.take(kept := labelled & usable), stars[kept]
            counts = recipe.copies * (copy_weights[stars] > 0)
            curves = LightCurves.concatenate([curves, make_copies(curves, counts, recipe.seed)])
            owners = np.concatenate([stars, np.repeat(stars, counts)])
            X = feature_rows(curves, recipe.features, recipe.metadata_features, metadata)
            usable = curves.all_bands.usable if pools else curves.usable
            parts.append((X[usable], owners[usable], (np.arange(len(X)) < len(stars))[usable]))
            advance(block.stop - block.start)
    for status, count in unusable.items():
        log.warning("Left out %s of the labelled stars: %s.", f"{count:,}", status)

    X, owners, scored = map(np.concatenate, zip(*parts, strict=True))
    check_classes(labels[owners])
    weights = np.where(scored, 1.0, copy_weights[owners])
    table = Table(X, names, [ids[star] for star in owners], labels[owners], weights)
    finer = None if subtypes is None else subtypes[owners]
    return Examples("curves", table, group_codes(groups, len(labels))[owners], scored, finer)


def feature_rows(
    curves: LightCurves,
    features: str | Sequence[str],
    metadata_features: Sequence[str] = (),
    metadata: pl.DataFrame | None = None,
) -> Floats:
    """The features that a model would see of these stars."""
    measured = extract(
        detrend(canonical(curves))[0], features, periods=known_periods(metadata, curves.ids)
    )
    return np.hstack([measured.X, numbers(metadata, metadata_features, curves.ids)])


def _copy_weights(labels: Array, seed: int) -> Floats:
    """Zero for a star that gets no copies. Copies carry the same share of every class's weight."""
    random, weights = np.random.default_rng(seed), np.ones(len(labels))
    for name, count in zip(*np.unique(labels[labels != ""], return_counts=True), strict=True):
        if count > MOST_COPIED:
            log.info("Thinned copies are made of %s stars a class at most.", f"{MOST_COPIED:,}")
            weights[labels == name] = (
                (random.permutation(count) < MOST_COPIED) * count / MOST_COPIED
            )
    return weights


def group_codes(groups: Array | None, n_rows: int) -> Integers:
    """A row without a group is a group of its own."""
    if groups is None:
        return np.arange(n_rows)
    names = np.asarray(groups).astype(str)
    codes = np.unique(names, return_inverse=True)[1]
    return np.where(names == "", n_rows + np.arange(n_rows), codes)
