"""What a recipe does to a table row by row, in training and afterwards alike."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from starsieve import tables
from starsieve.arrays import Array, Integers, Mask
from starsieve.curves import OK
from starsieve.errors import StarsieveError, some_of
from starsieve.model.matching import row_statuses
from starsieve.model.recipe import Recipe
from starsieve.tables import Table, sample_checks
from starsieve.tables.columns import plain
from starsieve.tables.covariates import check_apart
from starsieve.tables.facts import as_words, rows_where, side_facts, with_facts
from starsieve.tables.outcome import measured_outcome
from starsieve.tables.roles import in_classes
from starsieve.tables.study_design import is_patient, own_facts, warn_of_design
from starsieve.tables.transforms import OF_SHARES, check_counts

log = logging.getLogger(__name__)


def table_to_learn(
    table: Table,
    recipe: Recipe,
    groups: Array | None = None,
    subtypes: Array | None = None,
    metadata: pl.DataFrame | None = None,
    outcome: str | None = None,
) -> tuple[Table, Integers]:
    """The checked and transformed rows that can be learned from, and their old positions.

    The labels are text, or numbers if `outcome` allows a measurement and they are one. Covariates
    and clinical columns are extras. Counts stay raw, since each fold normalises its own.
    """
    if table.y is None:
        raise StarsieveError(
            "The table has no labels. Give them with `labels=`, or name their column with "
            "`label_column=`."
        )
    table = tables.drop(replace(table, y=np.asarray(table.y).astype(str)), (), recipe.drop_column)
    table, wanted = rows_where(table, recipe.where, metadata)
    table = with_facts(table, [*recipe.covariates, *recipe.metadata_features], metadata)
    if not table.feature_names:
        raise StarsieveError("No column is left to learn from, beside those that describe a row.")
    rows = np.flatnonzero(_usable_rows(table, recipe, wanted))
    table = table if len(rows) == len(table) else table.take_rows(rows)
    labels = np.asarray(table.y)
    if len(classes := np.unique(labels)) < 2:
        found = f"one class only, {classes[0]}" if len(classes) else "no label"
        raise StarsieveError(
            f"The usable rows have {found}. Learning needs two or more classes: "
            "check `labels=` and `label_column=`."
        )
    if (numbers := measured_outcome(table, outcome)) is None:
        sides = labels
        sample_checks.warn_of_lone_rows(table)
    else:
        table, sides = replace(table, y=numbers), np.where(numbers > numbers.mean(), "high", "low")
    _check_covariates(table, recipe.covariates)
    sample_checks.check_scale(table, recipe.transform)
    sample_checks.check_libraries(table, sides, recipe.transform)
    given = [
        labels,
        *(np.asarray(cells)[rows] for cells in (groups, subtypes) if cells is not None),
    ]
    named = {*map(plain, recipe.covariates), *map(plain, recipe.metadata_features)}
    facts = {
        name: cells
        for name, cells in (side_facts(metadata, table.ids) | own_facts(table)).items()
        if plain(name) not in named and not any(np.array_equal(cells, used) for used in given)
    }
    warn_of_design(facts, sides, groups is not None or any(map(is_patient, recipe.covariates)))
    if recipe.transform == "clr":
        table = sample_checks.without_rare_columns(table)
    return _by_row(table, recipe.transform), rows


def _usable_rows(table: Table, recipe: Recipe, wanted: Mask) -> Mask:
    labels, ids = np.asarray(table.y), np.array(table.ids)
    usable = wanted & ~in_classes(labels, recipe.drop_class)
    needs = {"a label": labels != "", "any value": np.array(row_statuses(table)) == OK}
    needs |= {
        f"a value of {name}": as_words(table.extras[name]) != "" for name in recipe.covariates
    }
    for what, has_it in needs.items():
        _leave_out(usable, has_it, ids, f"without {what}")
    if recipe.transform in OF_SHARES and usable.any():
        rest = table if usable.all() else table.take_rows(usable)
        check_counts(rest, recipe.transform)
        has_reads = usable.copy()
        has_reads[usable] = sample_checks.rows_with_reads(rest)
        _leave_out(usable, has_reads, ids, "with no reads at all")
    return usable


def _leave_out(usable: Mask, is_fit: Mask, ids: Array, why: str) -> None:
    if len(lost := ids[usable & ~is_fit]):
        log.warning(f"Left out {len(lost):,} rows {why}: {some_of(lost)}.")
    usable &= is_fit


def _check_covariates(table: Table, names: Sequence[str]) -> None:
    for name in names:
        if len(values := np.unique(as_words(table.extras[name]))) == 1:
            log.warning(
                f"The covariate {name} is constant, {values[0]} in every sample, so it adjusts "
                "nothing."
            )
    check_apart({name: table.extras[name] for name in names}, np.asarray(table.y))


def _by_row(table: Table, transform: str | None) -> Table:
    return table if transform == "counts" else tables.transform(table, transform)


def ranked_columns(table: Table, recipe: Recipe) -> list[str]:
    """The columns among which a training table's cells were ranked or centred, if they were."""
    return table.feature_names if recipe.transform in ("rank", "clr") else []


def table_to_classify(
    table: Table,
    recipe: Mapping[str, Any],
    ranked_among: Sequence[str] = (),
    metadata: pl.DataFrame | None = None,
) -> Table:
    """Repeat a stored recipe's transform, over the columns that it saw in training."""
    table = with_facts(table, recipe.get("metadata_features", ()), metadata)
    table = with_facts(table, recipe.get("covariates", ()), metadata, required=False)
    if not (transform := recipe.get("transform")):
        return table
    dropped, known = set(recipe.get("drop_column", ())), set(ranked_among)
    seen = [
        at
        for at, name in enumerate(table.feature_names)
        if name not in dropped and (name in known or not known)
    ]
    table = table.take_columns(seen) if len(seen) < len(table.feature_names) else table
    if (
        transform in OF_SHARES
        and seen
        and not (has_reads := sample_checks.rows_with_reads(table)).all()
    ):
        empty = some_of(np.array(table.ids)[~has_reads])
        log.warning(f"These rows have no reads at all, so their classes mean nothing: {empty}.")
    return _by_row(table, transform)
