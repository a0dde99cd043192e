"""A table's rows as examples to learn from."""

import numpy as np
import polars as pl

from starsieve.arrays import Array
from starsieve.model.recipe import Recipe
from starsieve.model.table_steps import table_to_learn
from starsieve.model.training.examples import Examples, group_codes
from starsieve.tables import Table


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
