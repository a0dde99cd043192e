"""Find flares: in a dense curve by their shape, and in a sparse one as a single bright night."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import vector_kernel
from starsieve.curves import LightCurves
from starsieve.findings.baseline import fit_baseline
from starsieve.findings.dense import HALF_HOUR, cadence_of, dense_stars, scatter
from starsieve.parallel import thread_map

SEVERAL, FEWEST_NIGHTS = 3, 10
BRIGHT, PEAK = 2.5, 5.0  # standard deviations: of several points, and of the brightest
LONGEST_FLARE = 1.0  # days
NIGHT = 0.3  # days: a longer gap ends it
LEAST_RISE, LEAST_PEAK, LEAST_OUTBURST = 0.25, 0.5, 1.5  # magnitudes, in a sparse curve
UNTESTED, QUIET, SUSPECT = range(3)


@dataclass(frozen=True)
class Flare:
    """A short brightening.

    Attributes
    ----------
    time : float
        Of the brightest point.
    amplitude : float
        Magnitudes above the star's level at that time.
    duration : float
        Days for which it was seen. In a sparse curve it may have lasted longer.
    is_outburst : bool
        Whether a sparse curve stayed far too bright all night, as a dwarf nova does.
    """

    time: float
    amplitude: float
    duration: float
    is_outburst: bool = False


def find_flares(
    curves: LightCurves, n_jobs: int | None = None
) -> tuple[Floats, dict[int, list[Flare]]]:
    """Find the flares of each star in its main band.

    Parameters
    ----------
    curves : LightCurves
    n_jobs : int, optional
        Threads, by default one a core.

    Returns
    -------
    ndarray of float
        Each star's number of flares: NaN if it has no night of three points.
    dict
        The list of `Flare` of each star that has any, by the star's position.

    Examples
    --------
    >>> time = np.arange(0, 20, 0.02)
    >>> magnitude = np.random.default_rng(0).normal(12, 0.001, len(time))
    >>> magnitude[500:504] -= 0.08, 0.04, 0.02, 0.01
    >>> counts, flares = find_flares(LightCurves.from_arrays([(time, magnitude)]))
    >>> counts.tolist(), round(flares[0][0].time, 2), round(flares[0][0].amplitude, 2)
    ([1.0], 10.0, 0.08)
    """
    verdicts = np.zeros(len(curves), np.int64)
    screen_nights(curves.time, curves.value, curves.offsets, verdicts)
    verdicts[~curves.usable] = UNTESTED
    verdicts[dense := dense_stars(curves)] = QUIET
    suspects = np.flatnonzero(verdicts == SUSPECT).tolist()
    found = {at: _bright_nights(*curves.curve(at)) for at in suspects}
    in_dense = thread_map(lambda at: _dense_flares(*curves.curve(at)[:2]), dense, n_jobs)
    found |= dict(zip(dense.tolist(), in_dense, strict=True))
    counts = np.where(verdicts == UNTESTED, np.nan, 0.0)
    counts[list(found)] = [len(flares) for flares in found.values()]
    return counts, {star: flares for star, flares in found.items() if flares}


def _dense_flares(time: Floats, value: Floats) -> list[Flare]:
    excess, cadence = fit_baseline(time, value).at(time) - value, cadence_of(time)
    noise = scatter(excess)
    raised = np.flatnonzero(excess > noise)
    events = np.append(0, np.diff(time[raised]) > 2.5 * cadence).cumsum()[: len(raised)]
    flares = []
    for number in np.unique(events[excess[raised] > PEAK * noise]):
        event = raised[slice(*np.searchsorted(events, [number, number + 1]))]
        peak, length = event[excess[event].argmax()], np.ptp(time[event]) + cadence
        may_be = len(event) >= SEVERAL and length < LONGEST_FLARE
        if may_be and _is_flare(time, value, excess, event, noise, cadence):
            flares.append(Flare(float(time[peak]), float(excess[peak]), float(length)))
    return flares


def _is_flare(
    time: Floats, value: Floats, excess: Floats, event: Integers, noise: float, cadence: float
) -> bool:
    """Whether these points rise at once, fade more slowly, and dwarf all else around them."""
    start, end, peak = event[0], event[-1] + 1, event[excess[event].argmax()]
    reach = max(3 * (time[end - 1] - time[start]), 0.4)
    first, last = np.searchsorted(time, [time[start] - reach, time[end - 1] + reach])
    if start - first < 3 or last - end < 3 or time[start] - time[start - 3] > 6 * cadence:
        return False  # cut off by a gap
    around, height = np.r_[first:start, end:last], excess[peak]
    noise = max(scatter(excess[around]), noise)
    bright = time[event[excess[event] > BRIGHT * noise]]
    if len(bright) < SEVERAL or height < PEAK * noise or time[peak] >= bright.mean():
        return False
    rising = np.arange(start, peak + 1)
    half_hour_before = np.maximum(rising - max(round(HALF_HOUR / cadence), 1), 0)
    is_sudden = (excess[rising] - excess[half_hour_before]).max() > height / 2
    # Beside an eclipse, or at a pulsator's maximum, it is the baseline that errs.
    sides = np.median([value[start - 3 : start], value[end : end + 3]], axis=1) - value[peak]
    swing = np.ptp(np.percentile(value[around], [10, 90]))
    is_after_dip = excess[start - 3 : start].min() < -max(4 * noise, height / 3)
    return bool(is_sudden and min(sides) > height / 2 > swing / 3 and not is_after_dip)


def _bright_nights(time: Floats, value: Floats, error: Floats) -> list[Flare]:
    """The nights with several points far above the star's level, between ordinary nights."""
    excess = np.median(value) - value
    noise = np.fmax(scatter(excess), error)
    is_bright = excess > np.maximum(3 * noise, LEAST_RISE)
    night = np.append(0, np.diff(time) > NIGHT).cumsum()
    n_bright = np.bincount(night, is_bright)
    if len(n_bright) < FEWEST_NIGHTS or (n_bright > 1).sum() > max(len(n_bright) / 20, 2):
        return []  # too little is known of the star, or it is often bright
    is_raised = np.pad(2 * np.bincount(night, excess > 2 * noise) > np.bincount(night), 1)
    flares = []
    for at in np.flatnonzero((n_bright >= SEVERAL) & ~is_raised[:-2] & ~is_raised[2:]):
        points = np.flatnonzero(night == at)
        peak, bright = points[excess[points].argmax()], points[is_bright[points]]
        length, in_a_row = np.ptp(time[bright]), (bright[2:] - bright[:-2] == 2).any()
        if in_a_row and length > 0 and excess[peak] > max(PEAK * noise[peak], LEAST_PEAK):
            is_outburst = excess[points].min() > max(LEAST_OUTBURST, 0.8 * excess[peak])
            when, height = float(time[peak]), float(excess[peak])
            flares.append(Flare(when, height, float(length), bool(is_outburst)))
    return flares


@vector_kernel
def screen_nights(time: Floats, value: Floats, offsets: Integers, verdicts: Integers) -> None:
    """Mark as SUSPECT each star with three points in a row, of one night, far above its mean."""
    for star in range(len(verdicts)):
        first, last = np.uint64(offsets[star]), np.uint64(offsets[star + 1])
        times, values = time[first:last], value[first:last]
        faintest = np.inf  # of the brightest three
        for i in range(len(times) - 2):
            if times[i + 2] - times[i] <= NIGHT:
                faintest = min(faintest, max(values[i], values[i + 1], values[i + 2]))
        if faintest == np.inf:
            continue
        mean = spread = 0.0
        for i in range(len(values)):
            mean += values[i] / len(values)
        for i in range(len(values)):
            spread += abs(values[i] - mean) / len(values)
        verdicts[star] = SUSPECT if mean - faintest > max(0.8 * LEAST_RISE, 2.5 * spread) else QUIET
