"""Magnitudes from what a table holds: magnitudes, fluxes, or differences from a reference."""

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.curves.cleaning import KEPT, THREE_SIGMA, UPPER_LIMIT
from starsieve.curves.io.band_columns import BandColumns
from starsieve.curves.io.raw_table import Rows
from starsieve.curves.units import MAGNITUDES_PER_RELATIVE_FLUX, from_flux, typical

_SAME_SOURCE = 1.4  # arcseconds, as ALeRCE takes it for ZTF's reference images
_GALAXY, _BLURRED = 0.4, 0.15  # a star score below the one, or a sharpness above the other
_LONGEST_EVENT = 400.0  # days above a third of its peak


@np.errstate(all="ignore")
def magnitudes(
    rows: Rows, band: BandColumns, star: Integers, reference_mag: float | None
) -> tuple[Floats, Floats, Array]:
    """Each row's magnitude, its error, and the reason to drop it. `star` numbers the rows' ids."""
    numbers = rows.numbers
    value = numbers[band.value]
    error = numbers[band.error] if band.error else np.full(len(value), np.nan)
    if band.error_over:
        factor = value if band.is_flux else MAGNITUDES_PER_RELATIVE_FLUX
        error = factor * error / numbers[band.error_over]
    if (band.scale, band.error_scale) != (1, 1):
        value, error = band.scale * value, band.error_scale * error
    if not (band.is_flux or band.is_difference):
        return value, error, (value == np.inf).view(np.uint8) * np.uint8(UPPER_LIMIT)
    if not band.is_flux:
        value = 10 ** (-0.4 * value)
        error = value * error / MAGNITUDES_PER_RELATIVE_FLUX
    elif (zero := band.zero_point) is not None:
        unit = 10 ** (-0.4 * (numbers[zero] if isinstance(zero, str) else zero))
        value, error = unit * value, unit * error
        if band.change and band.change_error:
            change, noise = unit * numbers[band.change], unit * numbers[band.change_error]
            on_host = _is_transient(rows, band, star, change, noise)
            value, error, reasons = from_flux(*np.where(on_host, [change, noise], [value, error]))
            reasons[on_host & (reasons == KEPT) & (error > THREE_SIGMA)] = UPPER_LIMIT
            return value, error, reasons
    elif band.may_be_centred:
        value = value + (typical(abs(value), rows.offsets) < 0.5).repeat(np.diff(rows.offsets))
    if not band.is_difference:
        return from_flux(value, error)

    if band.sign:
        value = np.where(rows.labels[band.sign].matching(r"(?i)^(f|0|-|n)"), -value, value)
    reference = _reference(rows, band, value)
    # A star is in the reference image or it is not, whatever single rows say.
    is_in = np.bincount(star, np.isfinite(reference) - 0.5 * np.isfinite(value))[star] > 0
    is_in &= ~(_is_galaxy(rows, band, star) & _only_brightens(star, value, error))
    given = 0 if reference_mag is None else 10 ** (-0.4 * reference_mag)
    value, error, reasons = from_flux(value + np.where(is_in, reference, given), error)
    if not given:  # a transient: only its detections have a magnitude
        reasons[~is_in & (reasons == KEPT) & (error > THREE_SIGMA)] = UPPER_LIMIT
    return value, error, reasons


def _is_galaxy(rows: Rows, band: BandColumns, star: Integers) -> Mask:
    """The rows of the stars whose source in the reference image is extended, as most rows say."""
    nothing = np.full(len(star), np.nan)
    score, distance, sharpness, extendedness = (
        rows.numbers.get(name or "", nothing)
        for name in (band.star_score, band.score_distance, band.sharpness, band.extendedness)
    )
    is_scored = (score >= 0) & ~(distance > 2 * _SAME_SOURCE)
    is_told = is_scored | (abs(sharpness) < 99) | np.isfinite(extendedness)
    is_extended = np.where(is_scored, score < _GALAXY, sharpness > _BLURRED) | (extendedness > 0.5)
    return np.bincount(star, is_told * (is_extended - 0.5))[star] > 0


def _only_brightens(star: Integers, change: Floats, error: Floats) -> Mask:
    """Unlike a supernova, an active nucleus or a variable star also falls below its reference."""
    above, below = (np.bincount(star, sign * change > 3 * error) for sign in (1, -1))
    return (10 * below < above)[star]


def _is_transient(
    rows: Rows, band: BandColumns, star: Integers, change: Floats, error: Floats
) -> Mask:
    """The rows of what only brightens, on a galaxy or, if that is not said, in a single event."""
    brightens = _only_brightens(star, change, error)
    if not brightens.any():
        return brightens
    seen = pl.DataFrame({"star": star, "time": rows.numbers[band.time], "flux": change})
    seen = seen.with_columns(error=error, band=rows.labels[band.band].codes if band.band else 0)
    flux, time = pl.col("flux"), pl.col("time")
    seen = seen.filter(brightens & np.isfinite(change + error)).sort("time")
    # The way that it travels, less the noise, is at most that of one rise and one fall.
    way = (flux.diff().abs() - 2 * pl.col("error")).clip(0).sum()
    bands = seen.group_by("star", "band").agg(
        way=way,
        rise=flux.max() - flux.min(),
        peak=flux.max(),
        days=time.filter(flux > flux.max() / 3).max() - time.filter(flux > flux.max() / 3).min(),
    )
    is_event = (pl.sum("way") < 2.5 * pl.sum("rise")) & (
        pl.col("days").sort_by("peak").last() < _LONGEST_EVENT
    )
    events = bands.group_by("star").agg(is_event=is_event).filter("is_event")["star"]
    is_told = np.isfinite(rows.numbers[band.extendedness]) if band.extendedness else False
    return brightens & np.where(is_told, _is_galaxy(rows, band, star), np.isin(star, events))


def _reference(rows: Rows, band: BandColumns, difference: Floats) -> Floats:
    """The star's flux in the reference image, NaN where the row does not give it."""

    def flux(column: str | None) -> Floats:
        magnitude = rows.numbers.get(column or "", np.full(len(difference), np.nan))
        return np.where((magnitude > 0) & (magnitude < 30), 10 ** (-0.4 * magnitude), np.nan)

    stated = flux(band.reference)
    if band.distance:
        stated[~(abs(rows.numbers[band.distance]) < _SAME_SOURCE)] = np.nan
    return np.where(np.isnan(stated), flux(band.total) - difference, stated)
