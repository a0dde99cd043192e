"""Other libraries' arrays as NumPy: times as days, fluxes as magnitudes, positions as vectors."""

import math
from typing import Any

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.curves.cleaning import BELOW_ZERO, FAR_BELOW_ZERO, NO_FLUX, PLACEHOLDER

UNIX_EPOCH_JD = 2440587.5
MAGNITUDES_PER_RELATIVE_FLUX = 2.5 / math.log(10)
DAYS_IN = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1 / 86_400),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], 1 / 1440),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 1 / 24),
    **dict.fromkeys(["a", "yr", "year", "years"], 365.25),
    **{"ms": 1 / 86_400_000, "ks": 1 / 86.4},
}


def as_days(times: Any) -> Floats:
    """Dates as Julian dates, and durations as days. Numbers stay as they are."""
    if hasattr(times, "jd"):  # Astropy's Time and TimeDelta
        return as_floats(times.jd)
    if getattr(getattr(times, "dtype", None), "tz", None) is not None:  # pandas
        times = times.to_numpy("datetime64[us]")
    values = np.asarray(times)
    if values.dtype.kind == "M":
        return (values - np.datetime64(0, "us")) / np.timedelta64(1, "D") + UNIX_EPOCH_JD
    return values / np.timedelta64(1, "D") if values.dtype.kind == "m" else as_floats(times)


def as_floats(values: Any) -> Floats:
    """A native float64 copy, with NaN for what is masked or missing."""
    if hasattr(values, "isna"):  # pandas
        return np.array(values.to_numpy(dtype=np.float64, na_value=np.nan))
    data, mask = unmask(values)
    floats = data.astype(np.float64)
    floats[mask] = np.nan
    return floats


def unmask(values: Any) -> tuple[Array, Array]:
    """The data without unit or mask, and the mask, of a NumPy or Astropy array."""
    data = np.asarray(getattr(values, "unmasked", values))
    mask = getattr(values, "mask", False)
    return data, np.broadcast_to(False if callable(mask) else mask, data.shape)


def typical(values: Floats, offsets: Integers) -> Floats:
    """The median of nine evenly spaced values of each group: enough to tell their scale."""
    if not len(values):
        return np.full(len(offsets) - 1, np.nan)
    places = offsets[:-1, None] + np.diff(offsets)[:, None] * np.arange(9) // 9
    sample = np.sort(values[places.clip(max=len(values) - 1)])
    return sample[np.arange(len(sample)), (~np.isnan(sample)).sum(axis=1) // 2]


def from_unix(time: Floats, offsets: Integers) -> Floats:
    """Julian dates for the groups that count seconds, or their thousandths and on, since 1970."""
    size = np.digitize(np.nan_to_num(typical(time, offsets)), [1e8, 1e11, 1e14, 1e17])
    if not size.any():
        return time
    size = size.repeat(np.diff(offsets))
    return np.where(size > 0, time / (86.4 * 1000.0**size) + UNIX_EPOCH_JD, time)


def directions(ra: Floats, dec: Floats) -> Floats:
    """Unit vectors, a row each. They are zero where the position is unknown."""
    ra, dec = np.radians(ra), np.radians(dec)
    vectors = np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec) + 0 * ra
    return np.nan_to_num(np.column_stack(vectors))


def from_flux(flux: Floats, error: Floats) -> tuple[Floats, Floats, Array]:
    """Magnitudes with a zero point of 0, their errors, and why a flux has no magnitude."""
    reasons = np.zeros(len(flux), np.uint8)
    low = np.flatnonzero(flux <= 0)
    depth, sigma = -flux[low], np.fmax(error[low], 0)
    reasons[low] = np.select(
        [np.isin(depth, [99, 999, 9999, 99999]), depth > 5 * sigma, depth > 3 * sigma],
        [PLACEHOLDER, FAR_BELOW_ZERO, BELOW_ZERO],
        NO_FLUX,
    )
    with np.errstate(all="ignore"):
        return -2.5 * np.log10(flux), MAGNITUDES_PER_RELATIVE_FLUX * error / flux, reasons


def with_units(time: Any, value: Any, error: Any = None) -> tuple[Floats, Floats, Floats, Array]:
    """Days, magnitudes, errors and reasons to drop a point. Any unit but mag marks a flux."""
    unit = getattr(value, "unit", None)
    if unit is not None and getattr(error, "unit", None) is not None and "(" not in str(unit):
        error = as_floats(error) * error.unit.to(unit)
    days = as_days(time) * DAYS_IN.get(str(getattr(time, "unit", "")), 1)
    values = as_floats(value)
    errors = np.broadcast_to(as_floats(np.nan if error is None else error), values.shape)
    if days.ndim != 1 or values.shape != days.shape:
        raise ValueError(f"they have the shapes {days.shape} and {values.shape}")
    if unit is None or "mag" in str(unit):
        scale = 1e-3 if str(unit) == "mmag" else 1
        return days, scale * values, scale * errors, np.zeros(len(days), np.uint8)
    values, errors, reasons = from_flux(values, errors)
    measured = values[np.isfinite(values)]
    return days, values - (np.median(measured) if len(measured) else 0), errors, reasons
