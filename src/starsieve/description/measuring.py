"""From a row of results and the star's points to the numbers of a catalogue entry."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers, Mask
from starsieve.curves import LightCurves
from starsieve.description.classes import BINARIES, EVENTS, NEVER_PERIODIC, PULSATORS
from starsieve.description.maximum import epoch_of_maximum, on_one_scale
from starsieve.description.minima import Secondary, error_of_minimum, primary_width, secondary_of
from starsieve.description.periods import number, with_period, with_rivals
from starsieve.description.records import Band, Description
from starsieve.features.measurements import Measurements
from starsieve.period import FoldedCurve, Periods, fit_fold

N_RUNNERS_UP = 6
LEAST_TO_FIT, LEAST_COVERED = 5, 0.5  # points of a band, and the share of its range that they span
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
    fit = fit_fold(one, 0, star.period)
    points, width = on_one_scale(one, fit), primary_width(fit)
    # An eclipse that is narrower than the minimum itself is only a notch in a broader wave.
    has_eclipse = fit.eclipse_duration >= width and star.class_ not in PULSATORS
    secondary = None
    if star.class_ in BINARIES or has_eclipse:
        epoch, error = fit.epoch_of_minimum, error_of_minimum(points, fit)
        secondary = secondary_of(points, fit)
        # Where harmonics fit an Algol, its eclipse is taken for a V.
        duration = fit.eclipse_duration if has_eclipse else 2 * width
        star = replace(
            star,
            epoch_of="minimum",
            eclipse_duration=duration if has_eclipse or star.subtype == "EA" else None,
            secondary_phase=secondary.phase if secondary else None,
        )
    else:
        epoch, error = epoch_of_maximum(points, fit)
        fit = replace(fit, epoch_of_maximum=epoch)
        star = replace(star, epoch_of="maximum", rise_time=number(fit.rise_fraction))
    # In the middle of the data, an error in the period moves the epoch least.
    middle = np.average(points.time, weights=points.weight)
    epoch += fit.period * round((middle - epoch) / fit.period)
    bands = {
        name: _fitted(fit, band, time, secondary) or _seen(value)
        for band, (name, time, value) in enumerate(_bands(one))
    }
    return replace(star, fit=fit, epoch=float(epoch), epoch_error=number(error), bands=bands)


def _unfolded(star: Description, one: LightCurves) -> Description:
    bands = list(_bands(one))
    _, time, value = bands[0]
    if star.class_ in EVENTS and len(time):
        kept = _supported(value)
        star = replace(star, epoch=float(time[kept][value[kept].argmin()]), epoch_of="maximum")
    return replace(star, bands={name: _seen(value) for name, _, value in bands})


def _fitted(fit: FoldedCurve, band: int, time: Floats, secondary: Secondary | None) -> Band | None:
    """The fit's range, unless the band's points are too few or miss most of it."""
    if len(time) < LEAST_TO_FIT:
        return None
    brightest, faintest = float(fit.brightest[band]), float(fit.faintest[band])
    if not np.ptp(fit.magnitude(time, band)) >= LEAST_COVERED * (faintest - brightest):
        return None
    shows_second = secondary and secondary.holds(fit, time).any()
    second = secondary.magnitude(fit, band) if secondary and shows_second else None
    return Band(len(time), brightest, faintest, second, is_fitted=True)


def _seen(value: Floats) -> Band:
    if not len(value):
        return Band(0)
    kept = value[_supported(value)]
    return Band(len(value), float(kept.min()), float(kept.max()))


def _dated(star: Description, one: LightCurves) -> Description:
    if star.epoch is None or np.isnan(one.time_zero[0]):
        return star
    date = float(star.epoch + one.time_zero[0])
    # A modified date, with its zero added, is a plain Julian date.
    system = one.time_system[0].replace("MJD", "JD")
    hjd = date if system == "HJD" else number(one.hjd(0, star.epoch))
    return replace(star, epoch_jd=date, time_system=system or None, epoch_hjd=hjd)


def _bands(one: LightCurves) -> Iterator[tuple[str, Floats, Floats]]:
    """The name, times and magnitudes of each band, the main one first."""
    every = one.all_bands
    for band, name in enumerate(one.band_names(0)):
        yield name, every.time[every.band == band], every.value[every.band == band]


def _supported(value: Floats) -> Integers:
    """The places of the points with a neighbour in time at least a third as far out."""
    away = value - np.median(value)
    agrees = away[1:] * away[:-1] * 3
    is_backed = np.append(agrees >= away[:-1] ** 2, False) | np.append(
        False, agrees >= away[1:] ** 2
    )
    is_backed |= np.abs(away) <= 4 * np.median(np.abs(away))
    return np.flatnonzero(is_backed)
