"""The two calls that take a model to a new survey."""

import os
from typing import Any

import polars as pl

from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError
from starsieve.model.api import Labels, in_row_order, read_for
from starsieve.model.loading import load_model
from starsieve.model.model import Model


def adapt(
    curves: Any,
    labels: Labels = None,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    metadata: pl.DataFrame | None = None,
    groups: Labels = None,
    subtypes: Labels = None,
    seed: int = 0,
) -> Model:
    """Adapt a model to a new survey, from a handful of labels a class or from none.

    Parameters
    ----------
    curves : LightCurves, or what `classify` takes
    labels : sequence or mapping, optional
        In row order or by id. Most stars may have none. A new name becomes a new class, and
        "CONST" marks an ordinary star. Without labels, signals are planted in the stars' own noise.
    model : Model or path, optional
        The model to start from; by default the bundled one.
    metadata : polars.DataFrame, optional
        Has an `id` column. A `period` in days replaces the search.
    groups, subtypes : sequence or mapping, optional
        As for `train`.
    seed : int

    Returns
    -------
    Model
        With labels, its `summary` has its balanced accuracy by cross-validation, and that of the
        starting model.

    Examples
    --------
    >>> import numpy as np
    >>> time = np.sort(np.random.default_rng(0).uniform(0, 300, 100))
    >>> curves = LightCurves.from_arrays([(time, np.sin(time * pace)) for pace in (1, 1.1, 9, 9.5)])
    >>> adapt(curves, ["slow", "slow", "fast", "fast"]).classes[-3:]
    ['YSO', 'fast', 'slow']
    """
    from starsieve.model.adapting.fitting import adapt_to

    model, curves = _model_and_curves(model, curves)
    by_row, grouped, finer = (in_row_order(each, curves.ids) for each in (labels, groups, subtypes))
    return adapt_to(model, lambda: [curves], by_row, metadata, grouped, finer, seed)


def suggest(
    curves: Any,
    n: int = 30,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    labels: Labels = None,
    metadata: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """List the stars most worth labelling next: doubtful, varied, and no repeats of each other.

    Parameters
    ----------
    curves : LightCurves, or what `classify` takes
    n : int
        How many, up to 1,000.
    model : Model or path, optional
        By default the bundled model.
    labels : sequence or mapping, optional
        Those given so far. Their stars, and stars like them, are passed over.
    metadata : polars.DataFrame, optional
        Has an `id` column. A `period` in days replaces the search.

    Returns
    -------
    polars.DataFrame
        The most useful first: id, an empty label, predicted, probability, runner_up, period,
        novelty, n_points, and the position where it is known.

    Examples
    --------
    >>> import numpy as np
    >>> time = np.sort(np.random.default_rng(0).uniform(0, 300, 100))
    >>> curves = LightCurves.from_arrays([(time, np.sin(time * pace)) for pace in (1, 1, 1, 9)])
    >>> len(suggest(curves))
    2
    """
    from starsieve.model.adapting.suggesting import check_count, suggest_stars

    check_count(n)
    model, curves = _model_and_curves(model, curves)
    by_row = in_row_order(labels, curves.ids)
    return suggest_stars(model, [curves], n, None if by_row is None else by_row != "", metadata)


def _model_and_curves(
    model: Model | str | os.PathLike[str] | None, curves: Any
) -> tuple[Model, LightCurves]:
    from starsieve.model.adapting.fitting import check_adaptable

    check_adaptable(model := load_model(model))
    if not isinstance(curves := read_for(curves, model), LightCurves):
        raise StarsieveError(f"This needs light curves, not a {type(curves).__name__}.")
    return model, curves
