"""The two calls that most programs need."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from starsieve.arrays import Array
from starsieve.catalogues.crossmatch import RADIUS, warn_of_strangers
from starsieve.curves import LightCurves, is_table, read_curves
from starsieve.errors import StarsieveError
from starsieve.field import Field, Fields
from starsieve.model.loading import load_model
from starsieve.model.model import Model
from starsieve.model.recipe import Recipe
from starsieve.model.shares import Shares
from starsieve.model.training.examples import Examples, curve_examples, table_examples
from starsieve.tables import Table, read_table

Labels = Mapping[Any, Any] | Sequence[Any] | Array | None


def classify(
    data: Any,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    period: str = "auto",
    abstain: float | None = None,
    metadata: pl.DataFrame | None = None,
    noise: bool | None = None,
    n_jobs: int | None = None,
    classes: str | Sequence[str] | None = None,
    shares: Shares = None,
    field: Field | Fields | bool | None = None,
    crossmatch: Any = None,
    radius: float = RADIUS,
    curve_only: bool = False,
) -> pl.DataFrame:
    """Give each star, or each row of a table, a class.

    Parameters
    ----------
    data : LightCurves, Table, path, list of paths, data frame or Astropy table
        All but the first two are read as the model needs: as light curves or as a table.
    model : Model or path, optional
        By default the bundled model.
    period : {"auto", "always", "never"}
        When to search for a period.
    abstain : float, optional
        Give no class where its probability is below this.
    metadata : polars.DataFrame, optional
        Has an `id` column. Its columns pass through, and a `period` in days replaces the search.
    noise : bool, optional
        Whether a star may get the status "not variable". By default the model decides.
    n_jobs : int, optional
        Threads; by default all cores.
    classes : str or sequence of str, optional
        The only classes to choose from.
    shares : "sky", "auto", mapping or path, optional
        How common each class is; "auto" estimates that from `data`. By default all are equally so.
    field : bool, Fields or Field, optional
        Whether stars that were observed together correct and judge each other. By default they
        do, if the model `uses_field`. `Model.field_of` learns a field for later calls.
    crossmatch : path, table, "gaia", "vsx" or a list of them, optional
        Catalogues to join by position, for colours, parallaxes and the `known_` columns. "gaia"
        and "vsx" send the variables' positions to the CDS.
    radius : float
        How many arcseconds from a star its row in a catalogue may lie.
    curve_only : bool
        Let no colour, parallax or brightness weigh in.

    Returns
    -------
    polars.DataFrame
        A row for every star: id, class, probability, p_<CLASS>..., n_points, period, status and
        the other columns that the guide lists.

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> time = np.sort(random.uniform(0, 900, 200))
    >>> sawtooth = np.minimum(time / 0.55 % 1 / 0.85, (1 - time / 0.55 % 1) / 0.15)
    >>> stars = [(time, random.normal(15 + size * sawtooth, 0.02), 0.02) for size in (0.9, 0)]
    >>> classify(LightCurves.from_arrays(stars))["subtype", "status"].rows()
    [('RRAB', 'ok'), (None, 'not variable')]
    """
    model = load_model(model)
    more: dict[str, Any] = {"classes": classes, "shares": shares, "field": field}
    more |= {"crossmatch": crossmatch, "radius": radius, "curve_only": curve_only}
    data = read_for(data, model)
    results = model.classify(data, period, abstain, metadata, noise, n_jobs, **more)
    warn_of_strangers(metadata, data.ids)
    return results


def read_for(data: Any, model: Model) -> Any:
    """Paths and frames as the model needs them: as light curves, or as a table."""
    first = data[0] if isinstance(data, list | tuple) and data else data
    is_path = isinstance(first, str | os.PathLike)
    if isinstance(data, LightCurves | Table) or not (is_path or is_table(first) or _is_many(data)):
        return data
    if model.kind == "table":
        return read_table(data)
    return read_curves(data) if is_path else LightCurves.from_object(data)


def _is_many(data: Any) -> bool:
    """A collection of tables, such as Lightkurve's."""
    return hasattr(data, "__getitem__") and hasattr(data, "stitch")


def train(
    data: LightCurves | Table,
    labels: Labels = None,
    recipe: Recipe | None = None,
    *,
    metadata: pl.DataFrame | None = None,
    groups: Labels = None,
    subtypes: Labels = None,
) -> Model:
    """Train a model.

    Parameters
    ----------
    data : LightCurves or Table
    labels : sequence or mapping, optional
        In row order or by id. Stars without one are left out, and those labelled "CONST" teach the
        model to set ordinary stars aside. A table may bring its own.
    recipe : Recipe, optional
    metadata : polars.DataFrame, optional
        Has an `id` column, and may give a `period` in days and the columns that the recipe names.
    groups : sequence or mapping, optional
        Rows of one group stay in one fold wherever training tunes itself.
    subtypes : sequence or mapping, optional
        Finer labels within the classes. Any may be missing.

    Returns
    -------
    Model

    Examples
    --------
    >>> table = Table(np.arange(20.0)[:, None], ["size"], [str(row) for row in range(20)])
    >>> train(table, ["small"] * 10 + ["large"] * 10, Recipe(classifier="cart")).classes
    ['large', 'small']
    """
    from starsieve.model.training.fitting import fit

    recipe = recipe or Recipe()
    if "inject" in recipe.params and isinstance(data, LightCurves) and labels is not None:
        from starsieve.model.training.sieve import train_sieve

        by_row, finer = (in_row_order(given, data.ids) for given in (labels, subtypes))
        return train_sieve(data, np.asarray(by_row), finer, recipe)
    return fit(make_examples(data, labels, recipe, metadata, groups, subtypes), recipe)


def make_examples(
    data: LightCurves | Table,
    labels: Labels,
    recipe: Recipe,
    metadata: pl.DataFrame | None = None,
    groups: Labels = None,
    subtypes: Labels = None,
    outcome: str | None = None,
) -> Examples:
    by_row, grouped, finer = (in_row_order(given, data.ids) for given in (labels, groups, subtypes))
    if isinstance(data, Table):
        table = data if by_row is None else replace(data, y=by_row)
        return table_examples(table, recipe, grouped, finer, metadata, outcome)
    recipe.check_for_curves()
    if by_row is None:
        raise StarsieveError("Light curves need labels: one for each star, or a mapping from ids.")
    return curve_examples([data], by_row, recipe, metadata, grouped, subtypes=finer)


def in_row_order(values: Labels, ids: list[str]) -> Array | None:
    """As text, with "" for none. Ids are text, so the keys of a mapping are read as text too."""
    if values is None:
        return None
    if isinstance(values, Mapping):
        values = list(map({str(key): value for key, value in values.items()}.get, ids))
    if len(listed := list(values)) != len(ids):
        raise StarsieveError(f"There are {len(listed):,} labels or groups for {len(ids):,} rows.")
    return np.array(["" if value is None or value != value else str(value) for value in listed])
