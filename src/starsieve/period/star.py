"""One star in detail, for plots and descriptions: its folded curve and its periodogram."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from starsieve.arrays import Array, Floats
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError
from starsieve.period import harmonics
from starsieve.period.candidates import points_of, pool_stars, propose, ranges_of
from starsieve.period.folding import evaluate
from starsieve.period.profiles import REACH, eclipse_profile
from starsieve.period.series import Series, series_of
from starsieve.period.settings import SearchSettings
from starsieve.period.solutions import solve
from starsieve.period.spectrum import OVERSAMPLING, power_spectrum

N_PHASES = 2000
MOST_PLOTTED = 1_000_000  # frequencies
MOST_WORK = 4e9  # frequencies times points, for exact powers
OUTLYING = 4.0  # deviations of the residuals
PART_SPREAD = 0.3  # how far a band's waves and eclipses may be from one proportion


@dataclass(frozen=True, eq=False)
class FoldedCurve:
    """A star's fitted curve in each band: harmonics, plus up to two eclipses.

    Attributes
    ----------
    period : float
        Days.
    epoch_of_minimum, epoch_of_maximum : float
        The first times of least and of greatest light, on the star's own time scale.
    eclipse_duration : float
        Of the deeper eclipse, as a share of the period; NaN where harmonics fit better.
    brightest, faintest : ndarray
        Magnitudes of the fitted curve, in the order of `LightCurves.band_names`.
    """

    period: float
    epoch_of_minimum: float
    epoch_of_maximum: float
    eclipse_duration: float
    brightest: Floats
    faintest: Floats
    _table: Floats  # bands by N_PHASES + 1, from minimum to minimum

    def magnitude(self, time: Floats, band: int = 0) -> Floats:
        """The fitted magnitudes at these times, in the band with this place in `band_names`."""
        phase = (np.asarray(time, float) - self.epoch_of_minimum) / self.period % 1
        return np.interp(phase * N_PHASES, np.arange(N_PHASES + 1), self._table[band])

    @property
    def rise_fraction(self) -> float:
        """The share of the period from least to greatest light."""
        return (self.epoch_of_maximum - self.epoch_of_minimum) / self.period % 1


def fit_fold(curves: LightCurves, star: int, period: float) -> FoldedCurve:
    """Fit a star's folded curve at a given period.

    All bands share the shape. Each has its own mean, amplitude and depths of eclipses.

    Parameters
    ----------
    curves : LightCurves
    star : int
        The star's position in `curves`.
    period : float
        Days.

    Returns
    -------
    FoldedCurve

    Examples
    --------
    >>> time = np.linspace(0, 20, 300)
    >>> curves = LightCurves.from_arrays([(time, 15 + 0.2 * np.cos(2 * np.pi * (time - 1) / 3))])
    >>> fold = fit_fold(curves, 0, 3.0)
    >>> print(round(fold.epoch_of_minimum, 2), fold.brightest.round(2), fold.faintest.round(2))
    1.0 [14.8] [15.2]
    """
    if not 0 < period < np.inf:
        raise StarsieveError(f"`period=` must be a number of days above zero, not {period}.")
    one = curves.take([star])
    points, usable = points_of(one)
    if not usable[0]:
        raise StarsieveError(f"{one.ids[0]} cannot be folded: {one.status[0]}")
    pooled, searched = pool_stars(points, np.zeros(1, int)), np.zeros(1, bool)
    solved = solve(propose(pooled, SearchSettings(), searched), np.array([1 / period]), searched)
    series, waves, eclipses = series_of(pooled, 0), solved.harmonics[0], solved.eclipses[0]
    epoch = float(solved.epoch[0])

    residuals = solved.residuals[: len(series.y)]
    dips = [_eclipse(series.time, residuals, period, row) for row in eclipses]

    def parts(time: Floats) -> Floats:
        since = time - series.start
        wave = evaluate(since, 1 / period, waves, eclipses[:0])
        return np.column_stack([wave, *(dip(since) for dip in dips)])

    cycle = parts(epoch + period * np.linspace(0, 1, N_PHASES + 1)) * series.scale
    table = np.empty((points.band.max() + 1, N_PHASES + 1))
    noise = float(np.sqrt(series.weight @ residuals**2)) * series.scale
    for band in range(len(table)):
        own = points.band == band
        design = parts(points.time[own]) * series.scale
        factors, mean = _fit_band(
            design, points.value[own], points.error[own], points.camera[own], noise
        )
        table[band] = mean + cycle @ factors
    maximum = (
        series.start + (epoch + period * cycle.sum(1).argmin() / N_PHASES - series.start) % period
    )
    duration = 2 * eclipses[eclipses[:, 3].argmax(), 1] if eclipses[:, 3].any() else np.nan
    return FoldedCurve(
        period, epoch, float(maximum), float(duration), table.min(1), table.max(1), table
    )


def _eclipse(
    time: Floats, residuals: Floats, period: float, row: Floats
) -> Callable[[Floats], Floats]:
    """One eclipse's depth against time: its own shape, or with few points the trapezoid `row`."""

    def trapezoid(time: Floats) -> Floats:
        return evaluate(time, 1 / period, np.zeros((0, 2)), row[None])

    def distance(time: Floats) -> Floats:
        return np.abs((time / period - row[0] + 0.5) % 1 - 0.5) / row[1]

    if row[3] <= 0:
        return trapezoid
    noise = 1.48 * float(np.median(np.abs(residuals)))
    profile = eclipse_profile(distance(time), residuals + trapezoid(time), noise)
    return trapezoid if profile is None else lambda time: np.interp(distance(time), REACH, profile)


def _fit_band(
    design: Floats, value: Floats, error: Floats, camera: Array, noise: float
) -> tuple[Floats, float]:
    """A factor for each part of the shape, and the mean on the band's fullest camera."""
    _, camera, counts = np.unique(camera, return_inverse=True, return_counts=True)
    weight = np.nan_to_num(2 / (1 + (error / np.median(error)) ** 2), nan=1.0)
    # The penalty holds the factors near each other, and, far more weakly, near one.
    penalty = (np.eye(3) - 0.9 / 3) * (max(noise, 1e-6) / PART_SPREAD) ** 2
    excess, change, trust = value - design.sum(1), np.zeros(3), weight
    for _ in range(4):
        columns = np.column_stack([design, excess])
        sums = np.stack([np.bincount(camera, trust * column) for column in columns.T], 1)
        means = sums / np.bincount(camera, trust)[:, None]
        centred = columns - means[camera]
        normal = centred.T * trust @ centred
        change[:] = np.linalg.solve(normal[:3, :3] + penalty, normal[:3, 3])
        residuals = np.abs(centred[:, 3] - centred[:, :3] @ change)
        limit = OUTLYING * max(1.5 * np.median(residuals), noise, 1e-6)
        trust = weight / np.maximum(residuals / limit, 1) ** 2
    fullest = means[counts.argmax()]
    return 1 + change, float(fullest[3] - fullest[:3] @ change)


def periodogram(
    time: Floats, magnitude: Floats, error: Any = None, frequency: Floats | None = None
) -> tuple[Floats, Floats]:
    """The exact floating-mean Lomb-Scargle power of one curve, which is cleaned first.

    Parameters
    ----------
    time, magnitude, error : array_like
        Days and magnitudes, in any order. `error` may be None.
    frequency : ndarray, optional
        Cycles a day. By default those of the search, thinned if a huge curve would take too long.

    Returns
    -------
    frequency, power : ndarray
        The power is from 0 to 1. A curve that cannot be searched has no default frequencies, and
        no power at given ones.

    Examples
    --------
    >>> time = np.sort(np.random.default_rng(0).uniform(0, 100, 80))
    >>> frequency, power = periodogram(time, 15 + np.sin(2 * np.pi * 1.7 * time))
    >>> print(frequency[power.argmax()].round(2))
    1.7
    """
    curves = LightCurves.from_arrays([(time, magnitude, error)])
    if frequency is None:
        frequency = _grid(curves, min(MOST_PLOTTED, MOST_WORK / max(len(curves.time), 1)))
    frequency = np.require(frequency, float, ["C", "W"])
    if (series := _series(curves)) is None:
        return frequency, np.zeros(len(frequency))
    return frequency, harmonics.scan(harmonics.as_stated(series), frequency, np.zeros(1))[0]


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
    one = curves.take([star])
    frequency, series = _grid(one, 4 * MOST_PLOTTED), _series(one)
    if series is None or not len(frequency):
        return np.empty(0), np.empty(0)
    step, signal = frequency[1] - frequency[0], series.weight * series.y
    power = power_spectrum(series.time, signal, frequency[0], step, len(frequency))
    return frequency, power.clip(max=1).astype(float)


def _series(one: LightCurves) -> Series | None:
    """The series of a batch of one star, if it varies."""
    series = series_of(pool_stars(points_of(one)[0], np.zeros(1, int)), 0)
    return series if series.span > 0 and series.y.any() else None


def _grid(one: LightCurves, most: float) -> Floats:
    """The frequencies of the search for a batch of one star, thinned to about `most`."""
    pooled = pool_stars(points_of(one)[0], np.zeros(1, int))
    lowest, highest, _ = ranges_of(pooled, SearchSettings())[0][0]
    if not (lowest < highest and pooled.columns[1].any()):
        return np.empty(0)
    return np.linspace(lowest, highest, int(min(OVERSAMPLING * highest / lowest, most)) + 2)
