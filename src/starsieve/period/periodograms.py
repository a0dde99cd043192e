"""The periodogram of one star."""

import logging
from typing import Any

import numpy as np

from starsieve.arrays import Floats
from starsieve.compiled import kernel
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError
from starsieve.period.candidates.ranges import set_ranges
from starsieve.period.candidates.spectrum import OVERSAMPLING, power_spectrum
from starsieve.period.fits.harmonics import as_stated, scan
from starsieve.period.series.pooling import Block, Series, pool_star, series_of
from starsieve.period.settings import SearchSettings

MOST_PLOTTED = 1_000_000  # frequencies
MOST_WORK = 4e9  # frequencies times points, for exact powers

log = logging.getLogger(__name__)


def periodogram(
    time: Floats, magnitude: Floats, error: Any = None, frequency: Floats | None = None
) -> tuple[Floats, Floats]:
    """The exact floating-mean Lomb-Scargle power of one curve, which is cleaned first.

    Parameters
    ----------
    time, magnitude, error : array_like
        Days and magnitudes, in any order. `error` may be None.
    frequency : ndarray, optional
        Cycles a day, unless it has an Astropy unit. By default those of the search, thinned if a
        huge curve would take too long.

    Returns
    -------
    frequency, power : ndarray
        Cycles a day, and power from 0 to 1. A curve that cannot be searched has no default
        frequencies and no power at given ones, and a warning says why.

    Examples
    --------
    >>> time = np.sort(np.random.default_rng(0).uniform(0, 100, 80))
    >>> frequency, power = periodogram(time, 15 + np.sin(2 * np.pi * 1.7 * time))
    >>> print(frequency[power.argmax()].round(2))
    1.7
    """
    curves = LightCurves.from_arrays([(time, magnitude, error)])
    block = pool_star(curves, 0)
    if frequency is None:
        frequency = _grid(block, min(MOST_PLOTTED, MOST_WORK / max(len(curves.time), 1)))
    frequency = np.require(_cycles_a_day(frequency), float, ["C", "W"])
    if not (_varies(block) and len(frequency)):
        cause = "too few times, or too short a span" if curves.status[0] == OK else curves.status[0]
        log.warning("This curve has no periodogram: %s.", cause)
        return frequency, np.zeros(len(frequency))
    return frequency, _exact_power(series_of(block, 0), frequency)


def all_band_periodogram(curves: LightCurves, star: int) -> tuple[Floats, Floats]:
    """The spectrum of a star's bands together, as the search sees it.

    It is the classical periodogram by FFT, on the scale of the Lomb-Scargle power, and takes
    milliseconds. It reads low where the times favour one phase, as near one cycle a day.

    Parameters
    ----------
    curves : LightCurves
    star : int
        The star's position in `curves`.

    Returns
    -------
    frequency, power : ndarray
        Cycles a day, and power from 0 to 1. Both are empty for a star that cannot be searched.

    Examples
    --------
    >>> time = np.sort(np.random.default_rng(0).uniform(0, 100, 80))
    >>> curves = LightCurves.from_arrays([(time, 15 + np.sin(2 * np.pi * 1.7 * time))])
    >>> frequency, power = all_band_periodogram(curves, 0)
    >>> print(frequency[power.argmax()].round(2))
    1.7
    """
    block = pool_star(curves.take([star]), 0)
    frequency, series = _grid(block, 4 * MOST_PLOTTED), series_of(block, 0)
    if not len(frequency):
        return np.empty(0), np.empty(0)
    step, signal = frequency[1] - frequency[0], series.weight * series.y
    power = power_spectrum(series.time, signal, frequency[0], step, len(frequency))
    return frequency, power.clip(max=1).astype(float)


@kernel
def _exact_power(series: Series, frequencies: Floats) -> Floats:
    return scan(as_stated(series), frequencies, np.zeros(1))[0]


def _cycles_a_day(frequency: Any) -> Floats:
    """Plain frequencies, converted if they carry an Astropy unit."""
    if not hasattr(frequency, "unit"):
        return np.atleast_1d(frequency)
    try:
        return np.atleast_1d(frequency.to_value("1/d"))
    except ValueError:
        raise StarsieveError(
            f"`frequency=` has the unit '{frequency.unit}'. Give it one such as 1/d or Hz."
        ) from None


def _varies(block: Block) -> bool:
    series = series_of(block, 0)
    return bool(series.span > 0 and series.y.any())


def _grid(block: Block, most: float) -> Floats:
    """The frequencies of the search for a block of one star, thinned to about `most`."""
    set_ranges(block, SearchSettings())
    lowest, highest = block.stars["lowest"][0], block.stars["highest"][0]
    if not (lowest < highest and _varies(block)):
        return np.empty(0)
    return np.linspace(lowest, highest, int(min(OVERSAMPLING * highest / lowest, most)) + 2)
