"""A quick look for any periodic signal, to decide which stars deserve the full search."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers, record
from starsieve.compiled import kernel
from starsieve.curves import LightCurves
from starsieve.parallel import thread_map
from starsieve.period.candidates.peaks import climb
from starsieve.period.candidates.ranges import set_ranges
from starsieve.period.candidates.spectrum import highest_peaks
from starsieve.period.fits.harmonics import log_false_alarm, scan
from starsieve.period.series.pooling import (
    Block,
    observations_of,
    pool_bands,
    series_of,
    split_work,
    weighted,
)
from starsieve.period.settings import SearchSettings

OVERSAMPLING = 1.5  # a peak loses 10% of its height on average, and at most 32%
N_PEAKS = 6
PEAK = record("frequency power log_false_alarm")


class Screen(NamedTuple):
    """Each star's highest peak.

    Attributes
    ----------
    log_false_alarm : ndarray
        To base ten.
    frequency : ndarray
        In cycles a day.
    """

    log_false_alarm: Floats
    frequency: Floats


def screen(
    curves: LightCurves, n_jobs: int | None = None, *, settings: SearchSettings | None = None
) -> Screen:
    """Find the highest peak of each star's spectrum, with outliers held back.

    The peak may be an alias, a harmonic or a trend, and narrow eclipses make none.

    Parameters
    ----------
    curves : LightCurves
    n_jobs : int, optional
        Threads; by default all cores.
    settings : SearchSettings, optional
        The range of periods, and the bands.

    Returns
    -------
    Screen
        NaN for a star that cannot be searched.

    Examples
    --------
    >>> time = np.sort(np.random.default_rng(0).uniform(0, 100, 80))
    >>> found = screen(LightCurves.from_arrays([(time, 15 + np.sin(2 * np.pi * 1.7 * time))]))
    >>> print(found.frequency.round(2), found.log_false_alarm < -10)
    [1.7] [ True]
    """
    chosen = settings or SearchSettings()
    points, usable = observations_of(curves, chosen.all_bands)
    found = Screen(*np.full((2, len(curves)), np.nan))

    def fill(stars: Integers) -> None:
        block = pool_bands(points, stars)
        set_ranges(block, chosen)
        peaks = highest_peak(block, block.stars["lowest"], block.stars["highest"])
        found.log_false_alarm[stars] = peaks["log_false_alarm"]
        found.frequency[stars] = peaks["frequency"]

    thread_map(fill, split_work(points, usable, 4), n_jobs)
    return found


def highest_peak(block: Block, lowest: Floats, highest: Floats) -> Array:
    """Each star's PEAK between two frequencies; NaN where there are none between them."""
    peaks = np.full(len(lowest), np.nan, PEAK)
    if (lowest < highest).any():
        fill_peaks(block, np.array([lowest, highest]), peaks)
    return peaks


@kernel
def fill_peaks(block: Block, limits: Floats, rows: Array) -> None:
    for at, row in enumerate(rows):
        lowest, highest = limits[0, at], limits[1, at]
        if not lowest < highest:
            continue
        series = series_of(block, at)
        step = 1 / (OVERSAMPLING * series.span)
        peaks = highest_peaks(
            series.time, weighted(series), lowest, highest, step, np.int64(N_PEAKS)
        )
        climb(series, peaks, step / 5, np.zeros(1))
        row.power = 0.0
        for i, power in enumerate(scan(series, peaks, np.zeros(1))[0]):
            if power > row.power:
                row.power, row.frequency = power, peaks[i]
        row.log_false_alarm = log_false_alarm(series, row.power, highest)
