"""Describe stars."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from starsieve.catalogues.crossmatch import RADIUS, warn_of_strangers
from starsieve.curves import LightCurves, read_curves
from starsieve.description.cautions import cautions
from starsieve.description.decisions import explain
from starsieve.description.findings import with_finds, without_planets
from starsieve.description.measuring import measure
from starsieve.description.records import Description
from starsieve.errors import StarsieveError
from starsieve.field import Field, Fields
from starsieve.model import Model, load_model
from starsieve.model.finding import as_seen_by
from starsieve.model.predictions import Predictions
from starsieve.model.shares import Shares
from starsieve.model.sieve import Sifting

MOST_STARS = 1000


def describe(
    curves: Any,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    period: str = "auto",
    metadata: pl.DataFrame | None = None,
    classes: str | Sequence[str] | None = None,
    shares: Shares = None,
    crossmatch: Any = None,
    radius: float = RADIUS,
    curve_only: bool = False,
    field: Field | Fields | bool | None = None,
) -> list[Description]:
    """Give each star's class, ephemeris and range in every band, with the reasons.

    Parameters
    ----------
    curves : LightCurves, or what `read_curves` takes
        Up to 1,000 stars. To join ids by position, read them with `match=1.5`.
    model : Model or path, optional
        By default the bundled model.
    period : {"auto", "always", "never"}
        "always" folds even a star that does not vary, or whose class has no period.
    metadata : polars.DataFrame, optional
        Has an `id` column. A `period` in days replaces the search.
    classes, shares, crossmatch, radius, curve_only, field : optional
        As for `starsieve.classify`.

    Returns
    -------
    list of Description
        One for each star, in order.

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> time = np.sort(random.uniform(0, 900, 200))
    >>> sawtooth = np.minimum(time / 0.55 % 1 / 0.85, (1 - time / 0.55 % 1) / 0.15)
    >>> curves = LightCurves.from_arrays([(time, random.normal(15 + 0.9 * sawtooth, 0.02), 0.02)])
    >>> (star,) = describe(curves)
    >>> star.subtype, round(star.period, 4), star.epoch_of
    ('RRAB', 0.55, 'maximum')
    """
    model = load_model(model)
    model.require_curves()
    curves = curves if isinstance(curves, LightCurves) else read_curves(curves)
    if len(curves) > MOST_STARS:
        raise StarsieveError(
            f"{len(curves):,} stars are too many to describe. Classify them, and take up to "
            f"{MOST_STARS:,} of interest."
        )
    more: dict[str, Any] = {"crossmatch": crossmatch, "radius": radius, "curve_only": curve_only}
    shares = model.shares_in(curves, shares, period=period, metadata=metadata, field=field)
    weights = model.class_weights(classes, shares)
    sifting = model.sift(curves, period, metadata, weights=weights, field=field, **more)
    warn_of_strangers(metadata, curves.ids)
    return descriptions(model, sifting)


def descriptions(model: Model, sifting: Sifting) -> list[Description]:
    """Describe the stars that the model has sifted."""
    assert sifting.curves is not None and sifting.inputs.measurements
    found, curves = sifting.predictions, sifting.curves
    seen = without_planets(as_seen_by(model.sieve, curves), found, curves)
    given = sifting.inputs.measurements.given_periods
    stars = measure(seen, found.to_frame(), given, sifting.period, sifting.solution)
    for at, star in enumerate(stars):
        star = with_finds(_matched(found, at, star), found, at, curves.take([at]))
        star.other_subtypes = _other_subtypes(found, at, star)
        star.cautions = list(found.cautions.get(at, ()))
        star.reasons = [*explain(model, sifting, at, star), *cautions(star, seen.take([at]))]
        stars[at] = star
    return stars


def _matched(found: Predictions, at: int, star: Description) -> Description:
    assert found.evidence is not None
    row = found.evidence.row(at, named=True)
    place = {name: row.pop(name) for name in ("ra", "dec")}
    known = {} if found.known is None else found.known.row(at, named=True)
    evidence = {name: value for name, value in row.items() if value is not None}
    return replace(star, **place, **known, evidence=evidence)


def _other_subtypes(found: Predictions, at: int, star: Description) -> dict[str, float]:
    chances = found.subtype_probabilities[at] * (star.probability or 0)
    return {
        found.subtypes[code][1]: float(chances[code])
        for code in np.argsort(-chances)
        if star.subtype
        and found.subtypes[code][0] == star.class_
        and found.subtypes[code][1] != star.subtype
    }
