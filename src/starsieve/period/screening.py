"""A quick look for any periodic signal, to decide which stars deserve the full search."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import kernel
from starsieve.curves import LightCurves
from starsieve.parallel import thread_map
from starsieve.period.candidates import blocks_of, points_of, pool_stars, ranges_of
from starsieve.period.harmonics import scan
from starsieve.period.peaks import climb, weighted
from starsieve.period.series import Pooled, series_of
from starsieve.period.settings import SearchSettings
from starsieve.period.significance import log_false_alarm
from starsieve.period.spectrum import highest_peaks

OVERSAMPLING = 1.5  # a peak loses 10% of its height on average, and at most 32%
N_PEAKS = 6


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
    points, usable = points_of(curves, chosen.all_bands)
    table = np.full((2, len(curves)), np.nan)

    def fill(stars: Integers) -> None:
        pooled = pool_stars(points, stars)
        table[:, stars] = _screen(pooled, ranges_of(pooled, chosen)[0])

    thread_map(fill, blocks_of(points, np.flatnonzero(usable), 4), n_jobs)
    return Screen(*table)


@kernel
def _screen(pooled: Pooled, ranges: Floats) -> Floats:
    table = np.empty((2, len(ranges)))
    table.fill(np.nan)
    for star in range(len(ranges)):
        lowest, highest = ranges[star, 0], ranges[star, 1]
        if not lowest < highest:
            continue
        series = series_of(pooled, star)
        step = 1 / (OVERSAMPLING * series.span)
        peaks = highest_peaks(
            series.time, weighted(series), lowest, highest, step, np.int64(N_PEAKS)
        )
        climb(series, peaks, step / 5, np.zeros(1))
        best = 0.0
        for i, power in enumerate(scan(series, peaks, np.zeros(1))[0]):
            if power > best:
                best, table[1, star] = power, peaks[i]
        table[0, star] = log_false_alarm(series, best, highest)
    return table
