"""From a row of results and the star's points to the numbers of a catalogue entry."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers, Mask
from starsieve.curves import LightCurves
from starsieve.description.classes import BINARIES, EVENTS, NEVER_PERIODIC, PULSATORS
from starsieve.description.maximum import epoch_of_maximum
from starsieve.description.periods import number, with_period, with_rivals
from starsieve.description.records import Band, Description
from starsieve.features.measurements import Measurements
from starsieve.period import FoldedCurve, Periods, fit_fold

N_RUNNERS_UP = 6
PHASES = np.linspace(0, 1, 2000, endpoint=False)
LEAST_SECONDARY = 0.03  # of the range
_NUMBERS = (
    *("probability", "subtype_probability", "variability", "novelty"),
    *("period", "period_error", "false_alarm"),
)


def measure(
    curves: LightCurves,
    results: pl.DataFrame,
    given: Floats | None = None,
    period: str = "auto",
    solution: Callable[[Mask], Periods] | None = None,
) -> list[Description]:
    """Describe stars from what `classify` gave for them, all but the reasons.

    A star is folded on its entry in `given`, where that is not NaN, whatever its class.
    `solution` is the `Sifting.solution` behind the results. Without it the stars are searched here.
    """
    given = np.full(len(curves), np.nan) if given is None else given
    rows = enumerate(results.iter_rows(named=True))
    stars = [_identified(curves.take([at]), row) for at, row in rows]
    wanted = curves.all_bands.usable & ~(given > 0) & (period != "never")
    keeps = np.array([period == "always" and bool(star.period) for star in stars], bool)
    has_none = np.array([star.class_ in (None, *NEVER_PERIODIC) for star in stars], bool) & ~keeps
    searched = wanted & ~has_none
    # A trend is no period, unless the model itself says so.
    found = (solution or Measurements(curves).solution)(searched).without_trends()
    places = np.cumsum(searched) - 1
    for at, star in enumerate(stars):
        one = curves.take([at])
        if given[at] > 0:
            star = replace(star, period=float(given[at]), period_error=None, false_alarm=None)
        elif searched[at]:
            star = with_period(star, found, places[at])
            star = with_rivals(star, found, places[at], float(np.ptp(one.all_bands.time)))
        elif wanted[at]:
            star = replace(star, period=None, period_error=None, false_alarm=None)
        is_folded = star.period and one.all_bands.usable[0]
        star = _folded(star, one) if is_folded else _unfolded(star, one)
        stars[at] = _dated(star, one)
    return stars


def _identified(one: LightCurves, row: dict[str, Any]) -> Description:
    others = {
        name.removeprefix("p_"): share
        for name, share in row.items()
        if name.startswith("p_") and isinstance(share, float) and name != f"p_{row['class']}"
    }
    star = Description(
        id=row["id"],
        status=row["status"],
        class_=row["class"],
        subtype=row.get("subtype"),
        runners_up=dict(sorted(others.items(), key=lambda pair: -pair[1])[:N_RUNNERS_UP]),
        dropped={why: int(counts[0]) for why, counts in one.dropped.items() if counts[0]},
        ra=number(one.ra[0]),
        dec=number(one.dec[0]),
        joined=one.joined[0].split(",") if one.joined[0] else [],
    )
    numbers: dict[str, Any] = {name: number(row.get(name)) for name in _NUMBERS}
    return replace(star, **numbers)


def _folded(star: Description, one: LightCurves) -> Description:
    assert star.period
    fit, time = fit_fold(one, 0, star.period), one.all_bands.time
    has_eclipse = np.isfinite(fit.eclipse_duration) and star.class_ not in PULSATORS
    is_binary = star.class_ in BINARIES or has_eclipse
    if not is_binary:
        fit = replace(fit, epoch_of_maximum=epoch_of_maximum(one, fit))
    epoch = fit.epoch_of_minimum if is_binary else fit.epoch_of_maximum
    # In the middle of the data, an error in the period moves the epoch least.
    epoch += star.period * round((time.mean() - epoch) / star.period)
    bands = {
        name: Band(
            count,
            number(fit.brightest[band]),
            number(fit.faintest[band]),
            _secondary_minimum(fit, band) if is_binary else None,
        )
        if count
        else Band(0)
        for band, (name, count) in enumerate(_counts(one).items())
    }
    duration = number(fit.eclipse_duration) if has_eclipse else None
    return replace(
        star,
        fit=fit,
        epoch=float(epoch),
        epoch_of="minimum" if is_binary else "maximum",
        eclipse_duration=duration or (_width(fit) if star.subtype == "EA" else None),
        rise_time=None if is_binary else number(fit.rise_fraction),
        bands=bands,
    )


def _unfolded(star: Description, one: LightCurves) -> Description:
    bands, every = {}, one.all_bands
    for band, (name, count) in enumerate(_counts(one).items()):
        time, value = (column[every.band == band] for column in (every.time, every.value))
        if not count:
            bands[name] = Band(0)
            continue
        kept = _supported(value)
        bands[name] = Band(count, float(value[kept].min()), float(value[kept].max()))
        if band == 0 and star.class_ in EVENTS:
            star = replace(star, epoch=float(time[kept][value[kept].argmin()]), epoch_of="maximum")
    return replace(star, bands=bands)


def _dated(star: Description, one: LightCurves) -> Description:
    if star.epoch is None or np.isnan(one.time_zero[0]):
        return star
    # A modified date, with its zero added, is a plain Julian date.
    system = one.time_system[0].replace("MJD", "JD")
    return replace(star, epoch_jd=float(star.epoch + one.time_zero[0]), time_system=system or None)


def _counts(one: LightCurves) -> dict[str, int]:
    names = one.band_names(0)
    counts = np.bincount(one.all_bands.band, minlength=len(names)).tolist()
    return dict(zip(names, counts, strict=True))


def _supported(value: Floats) -> Integers:
    """The places of the points with a neighbour in time at least a third as far out."""
    away = value - np.median(value)
    agrees = away[1:] * away[:-1] * 3
    is_backed = np.append(agrees >= away[:-1] ** 2, False) | np.append(
        False, agrees >= away[1:] ** 2
    )
    is_backed |= np.abs(away) <= 4 * np.median(np.abs(away))
    return np.flatnonzero(is_backed)


def _cycle(fit: FoldedCurve, band: int) -> Floats:
    return fit.magnitude(fit.epoch_of_minimum + fit.period * PHASES, band)


def _secondary_minimum(fit: FoldedCurve, band: int) -> float | None:
    """The faintest magnitude away from the primary, if the curve rises on both sides of it."""
    cycle = _cycle(fit, band)
    far = cycle[(PHASES > 0.2) & (PHASES < 0.8)]
    rim = max(far[: far.argmax() + 1].min(), far[far.argmax() :].min())
    return float(far.max()) if far.max() - rim > LEAST_SECONDARY * np.ptp(cycle) else None


def _width(fit: FoldedCurve) -> float:
    """Of an eclipse that harmonics fit: twice its width at half depth, as for a V."""
    cycle = _cycle(fit, 0)
    is_bright = cycle < (cycle[0] + np.median(cycle)) / 2
    return float(2 * (is_bright.argmax() + is_bright[::-1].argmax()) / len(cycle))
