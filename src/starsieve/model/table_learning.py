"""Normalise, select and adjust, on the rows that are learned from and on no others."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.model.recipe import Recipe
from starsieve.model.table_preparation import Adjustment, Normalisation, TableStep, prepared
from starsieve.selection import Selector
from starsieve.selection.adjusting import slopes_on
from starsieve.selection.examples import group_codes
from starsieve.selection.statistics.patients import are_pairs
from starsieve.tables import Table
from starsieve.tables.counts import common_columns, normalise
from starsieve.tables.covariates import Covariates, outcome_columns
from starsieve.tables.facts import with_facts_as_features


@dataclass(frozen=True, eq=False)
class TrainingTable:
    """Rows from `table_to_learn`, with counts normalised and covariates coded."""

    table: Table
    groups: Integers | None
    covariates: Covariates | None
    steps: list[TableStep]

    @classmethod
    def of(cls, table: Table, groups: Array, recipe: Recipe) -> Self:
        facts = {name: table.extras[name] for name in recipe.covariates}
        rows = cls(table, group_codes(groups), Covariates.of(facts) if facts else None, [])
        if recipe.transform != "counts":
            return rows
        y = np.asarray(table.y)
        design = [outcome_columns(y), *([] if rows.terms is None else [rows.terms])]
        if rows.groups is not None and are_pairs(y, rows.groups):
            design.append(outcome_columns(rows.groups))
        table, reference, mean_factor = normalise(common_columns(table, np.hstack(design)))
        counted = np.array(table.feature_names, object)[table.is_numeric].tolist()
        return replace(rows, table=table, steps=[Normalisation(counted, reference, mean_factor)])

    @property
    def terms(self) -> Floats | None:
        return self.covariates.columns(self.table.extras) if self.covariates else None

    @property
    def arguments(self) -> dict[str, Any]:
        """Those that `Selector.fit` takes beside X and y, as far as there are any."""
        sizes = self.table.library_sizes
        known = {"groups": self.groups, "covariates": self.terms, "library_sizes": sizes}
        return {name: values for name, values in known.items() if values is not None}

    def fit(self, selector: Selector) -> Selector:
        table = self.table
        selector.set_params(categorical_features=table.nominal)
        return selector.fit(table.X, table.y, feature_names=table.feature_names, **self.arguments)

    def panel(self, columns: Integers | None) -> tuple[Table, list[TableStep]]:
        """These columns, or all, adjusted; and the steps that follow normalising to do the same."""
        table = self.table if columns is None else self.table.take_columns(columns)
        if self.covariates is None:
            return table, []
        slopes = slopes_on(self.covariates.columns(table.extras), table.X, table.is_numeric)
        step = Adjustment(**vars(self.covariates), adjusted=table.feature_names, slopes=slopes)
        return prepared(table, [step]), [step]


def learn_panel(
    table: Table, groups: Array, recipe: Recipe
) -> tuple[Table, list[TableStep], Recipe]:
    """What the classifier learns from, the steps that made it, and what is left of the recipe."""
    if not (recipe.transform == "counts" or recipe.covariates or recipe.metadata_features):
        return table, [], recipe
    rows, columns = TrainingTable.of(table, groups, recipe), None
    if selector := recipe.selector():
        rows.fit(selector)
        columns = selector.order_ if len(selector.order_) else selector.ranking_[:1]
    panel, steps = rows.panel(columns)
    params = {key: value for key, value in recipe.params.items() if not key.startswith("select.")}
    rest = replace(recipe, select=None, keep=None, mass=None, fdr=None, params=params)
    return with_facts_as_features(panel, recipe.metadata_features), rows.steps + steps, rest
