"""Add signals to real light curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.simulation.degrade import own_generator
from starsieve.simulation.kinds import kinds_of
from starsieve.simulation.templates import Templates

LEAST_POINTS = 10
TRUTH = {"id": str, "kind": str, "label": str, "period": float, "amplitude": float}


def inject(
    curves: LightCurves,
    kind: str | Sequence[str],
    *,
    period: float | Sequence[float] | None = None,
    amplitude: float | Sequence[float] | None = None,
    seed: int = 0,
    templates: Templates | None = None,
) -> tuple[LightCurves, pl.DataFrame]:
    """Add a variable star's signal to each star, in every band. Times, noise and errors stay.

    Parameters
    ----------
    curves : LightCurves
        Stars of at least ten points.
    kind : str or sequence of str
        A name in `KINDS` or a class: one for all stars, or one each.
    period, amplitude : float or sequence of float, optional
        In days, and in magnitudes from peak to peak in the main band: one for all stars, or one
        each. They are drawn where they are None or NaN.
    seed : int
        A star's signal depends on this, its id and how often that id came before.
    templates : Templates, optional
        The real shapes that two thirds of the periodic signals take; by default those shipped.

    Returns
    -------
    LightCurves
        The stars with their signals.
    polars.DataFrame
        The truth: id, kind, label (the class), period and amplitude.

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> quiet = LightCurves.from_arrays([(random.uniform(0, 99, 50), random.normal(15, 0.01, 50))])
    >>> planted, truth = inject(quiet, "RRAB", period=0.55, amplitude=0.8)
    >>> truth.row(0)
    ('0', 'RRAB', 'RRLYR', 0.55, 0.8)
    """
    every, templates = curves.all_bands, templates or Templates.shipped()
    if short := [curves.ids[star] for star in np.flatnonzero(every.n_points < LEAST_POINTS)]:
        raise StarsieveError(
            f"{some_of(short)}: too few points to show a signal, which takes {LEAST_POINTS}. "
            "Leave such stars out, as with curves.take(curves.usable)."
        )
    given = zip(*(_one_each(x, len(curves)) for x in (kind, period, amplitude)), strict=True)
    value, rows, streams = every.value.copy(), [], {}
    for star, (name, days, size) in enumerate(given):
        star_id, own = curves.ids[star], slice(*every.offsets[star : star + 2])
        if star_id not in streams:
            streams[star_id] = own_generator(seed, star_id)
        random, names = streams[star_id], np.array(curves.band_names(star))
        name, bands = str(random.choice(kinds_of(name))), names[every.band[own]]
        options = {"period": days, "amplitude": size, "main_band": names[0]}
        while True:  # the star that is there stays in view, so a supernova needs its host
            signal, _ = templates.simulate(name, every.time[own], random, bands, **options)
            if np.isfinite(signal.magnitude).all():
                break
        value[own] += signal.magnitude - np.median(signal.magnitude)
        rows.append((star_id, *signal[1:]))
    planted = curves.with_points(value)
    return planted, pl.DataFrame(rows, TRUTH, orient="row").fill_nan(None)


def _one_each(given: Any, count: int) -> list[Any]:
    values = [given] * count if np.ndim(given) == 0 else list(given)
    if len(values) != count:
        raise StarsieveError(
            f"Give one value, or one for each of {count:,} stars: not {len(values):,}."
        )
    return [None if value != value else value for value in values]
