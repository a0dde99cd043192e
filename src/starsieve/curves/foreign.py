"""Other libraries' arrays as plain NumPy, without importing those libraries."""

from typing import Any

import numpy as np

from starsieve.arrays import Array, Floats

UNIX_EPOCH_JD = 2440587.5


def as_days(times: Any) -> Floats:
    """Times in days. Dates become Julian dates."""
    if hasattr(times, "jd"):  # Astropy's Time and TimeDelta
        return as_floats(times.jd)
    if (unit := getattr(times, "unit", None)) is not None and _is_duration(unit):
        return as_floats(times) * unit.to("d")
    if getattr(getattr(times, "dtype", None), "tz", None) is not None:  # pandas
        times = times.to_numpy("datetime64[us]")
    values = np.asarray(times)
    if values.dtype.kind == "M":
        return (values - np.datetime64(0, "us")) / np.timedelta64(1, "D") + UNIX_EPOCH_JD
    if values.dtype.kind == "m":
        return values / np.timedelta64(1, "D")
    return as_floats(times)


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


def _is_duration(unit: Any) -> bool:
    return hasattr(unit, "is_equivalent") and unit.is_equivalent("d")
