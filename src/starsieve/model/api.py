"""The two calls that most programs need."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from starsieve.arrays import Array
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError
from starsieve.model.examples import Examples, curve_examples, table_examples
from starsieve.model.file import load_model
from starsieve.model.model import Model
from starsieve.model.recipe import Recipe
from starsieve.tables import Table

Labels = Mapping[str, Any] | Sequence[Any] | Array | None


def classify(
    data: LightCurves | Table,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    period: str = "auto",
    abstain: float | None = None,
    metadata: pl.DataFrame | None = None,
    noise: bool | None = None,
    n_jobs: int | None = None,
) -> pl.DataFrame:
    """Classify with a model, a .sieve file or, by default, the bundled model.

    See `Model.classify` for the options and the result.
    """
    model = model if isinstance(model, Model) else load_model(model)
    return model.classify(data, period, abstain, metadata, noise, n_jobs)


def train(
    data: LightCurves | Table,
    labels: Labels = None,
    recipe: Recipe | None = None,
    *,
    metadata: pl.DataFrame | None = None,
    groups: Labels = None,
) -> Model:
    """Train a model. `labels` and `groups` are in row order or by id; a table may bring its own."""
    from starsieve.model.training import fit

    recipe = recipe or Recipe()
    return fit(make_examples(data, labels, recipe, metadata, groups), recipe)


def make_examples(
    data: LightCurves | Table,
    labels: Labels,
    recipe: Recipe,
    metadata: pl.DataFrame | None = None,
    groups: Labels = None,
) -> Examples:
    by_row, grouped = _in_row_order(labels, data.ids), _in_row_order(groups, data.ids)
    if isinstance(data, Table):
        return table_examples(data if by_row is None else replace(data, y=by_row), recipe, grouped)
    if by_row is None:
        raise StarsieveError("Light curves need labels: one for each star, or a mapping from ids.")
    return curve_examples([data], by_row, recipe, metadata, grouped)


def _in_row_order(values: Labels, ids: list[str]) -> Array | None:
    if values is None:
        return None
    listed = [values.get(key) for key in ids] if isinstance(values, Mapping) else list(values)
    if len(listed) != len(ids):
        raise StarsieveError(f"There are {len(listed):,} labels or groups for {len(ids):,} rows.")
    return np.array(["" if value is None or value != value else str(value) for value in listed])
