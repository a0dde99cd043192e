"""What a recipe does to a table before a classifier sees it, in training and afterwards alike."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from starsieve import tables
from starsieve.arrays import Integers
from starsieve.errors import StarsieveError
from starsieve.model.recipe import Recipe
from starsieve.tables import Table
from starsieve.tables.roles import check_classes
from starsieve.tables.study_design import own_facts, warn_of_design


def table_to_learn(table: Table, recipe: Recipe, grouped: bool) -> tuple[Table, Integers]:
    """The table with labels as text, less what the recipe drops, and transformed; its old rows."""
    if table.y is None:
        raise StarsieveError(
            "The table has no labels. Give them with `labels=`, or name their column with "
            "`label_column=`."
        )
    labels = np.asarray(table.y).astype(str)
    table = tables.drop(replace(table, y=labels), recipe.drop_class, recipe.drop_column)
    rows = np.flatnonzero(~np.isin(labels, recipe.drop_class))
    check_classes(np.asarray(table.y))
    warn_of_design(own_facts(table), np.asarray(table.y), grouped)
    return tables.transform(table, recipe.transform), rows


def ranked_columns(table: Table, recipe: Recipe) -> list[str]:
    """The columns among which a training table's cells were ranked, if they were."""
    return table.feature_names if recipe.transform == "rank" else []


def table_to_classify(
    table: Table, recipe: Mapping[str, Any], ranked_among: Sequence[str] = ()
) -> Table:
    """Repeat a stored recipe's transform, over the columns that it saw in training."""
    if not (transform := recipe.get("transform")):
        return table
    dropped, known = set(recipe.get("drop_column", ())), set(ranked_among)
    seen = [
        at
        for at, name in enumerate(table.feature_names)
        if name not in dropped and (name in known or not known)
    ]
    narrowed = table.take_columns(seen) if len(seen) < len(table.feature_names) else table
    return tables.transform(narrowed, transform)
