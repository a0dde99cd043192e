"""Magnitudes from what a table holds: magnitudes, fluxes, or differences from a reference."""

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.curves.cleaning import KEPT, THREE_SIGMA, UPPER_LIMIT
from starsieve.curves.io.band_columns import BandColumns
from starsieve.curves.io.raw_table import Rows
from starsieve.curves.units import MAGNITUDES_PER_RELATIVE_FLUX, from_flux, typical

_SAME_SOURCE = 1.4  # arcseconds, as ALeRCE takes it for ZTF's reference images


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
    elif band.may_be_centred:
        value = value + (typical(abs(value), rows.offsets) < 0.5).repeat(np.diff(rows.offsets))
    if not band.is_difference:
        return from_flux(value, error)

    if band.sign:
        value = np.where(rows.labels[band.sign].matching(r"(?i)^(f|0|-|n)"), -value, value)
    reference = _reference(rows, band, value)
    # A star is in the reference image or it is not, whatever single rows say.
    is_in = np.bincount(star, np.isfinite(reference) - 0.5 * np.isfinite(value))[star] > 0
    given = 0 if reference_mag is None else 10 ** (-0.4 * reference_mag)
    value, error, reasons = from_flux(value + np.where(is_in, reference, given), error)
    if not given:  # a transient: only its detections have a magnitude
        reasons[~is_in & (reasons == KEPT) & (error > THREE_SIGMA)] = UPPER_LIMIT
    return value, error, reasons


def _reference(rows: Rows, band: BandColumns, difference: Floats) -> Floats:
    """The star's flux in the reference image, NaN where the row does not give it."""

    def flux(column: str | None) -> Floats:
        magnitude = rows.numbers.get(column or "", np.full(len(difference), np.nan))
        return np.where((magnitude > 0) & (magnitude < 30), 10 ** (-0.4 * magnitude), np.nan)

    stated = flux(band.reference)
    if band.distance:
        stated[~(abs(rows.numbers[band.distance]) < _SAME_SOURCE)] = np.nan
    return np.where(np.isnan(stated), flux(band.total) - difference, stated)
