"""The period search over a batch: propose candidates, choose among them, and fit the winner."""

from dataclasses import replace

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError
from starsieve.parallel import thread_map
from starsieve.period.candidates import blocks_of, points_of, pool_stars, propose
from starsieve.period.choice import choose
from starsieve.period.ranges import (
    NO_FULL_CYCLE,
    OBSTACLES,
    ONE_ECLIPSE,
    TOO_FEW_TIMES,
    aliases_beyond,
)
from starsieve.period.residuals import further_signals
from starsieve.period.results import Periods
from starsieve.period.series import Pooled
from starsieve.period.settings import SearchSettings
from starsieve.period.solutions import solve

MOST_SIGNALS = 100
FULL_CYCLE = 0.95  # of the span
ERROR_MARGIN = 1.15  # in simulation, the fit's own error held the truth 64% of the time, not 68%


def find_periods(
    curves: LightCurves,
    min_period: float | None = None,
    max_period: float | None = None,
    n_jobs: int | None = None,
    *,
    frequencies: int = 1,
    known: Floats | None = None,
    settings: SearchSettings | None = None,
) -> Periods:
    """Find each star's period, from all its bands.

    Parameters
    ----------
    curves : LightCurves
    min_period, max_period : float, optional
        In days. By default from an hour, or less where the cadence allows, to each star's span.
    n_jobs : int, optional
        Threads; by default all cores. The results do not depend on it.
    frequencies : int
        How many signals to find. Each is removed, with its harmonics, before the next is sought.
    known : ndarray, optional
        A period in days for each star, to be fitted as it is; NaN where it is to be sought.
    settings : SearchSettings, optional
        `min_period` and `max_period` override its limits.

    Returns
    -------
    Periods

    Examples
    --------
    >>> time = np.sort(np.random.default_rng(0).uniform(0, 100, 200))
    >>> curves = LightCurves.from_arrays([(time, 15 + 0.2 * np.sin(2 * np.pi * time / 3.7))])
    >>> found = find_periods(curves)
    >>> print(found.period.round(3), found.amplitude.round(2))
    [3.7] [0.4]
    """
    chosen = settings or SearchSettings()
    shortest = chosen.min_period if min_period is None else min_period
    longest = chosen.max_period if max_period is None else max_period
    chosen = replace(chosen, min_period=shortest, max_period=longest)
    check_frequencies(frequencies)
    given = _given_periods(known, len(curves))
    points, usable = points_of(curves, chosen.all_bands)
    result = Periods.empty(list(curves.ids), list(curves.status), frequencies)

    def search(stars: Integers) -> None:
        _search(pool_stars(points, stars), given[stars], chosen, result, stars)

    thread_map(search, blocks_of(points, np.flatnonzero(usable)), n_jobs)
    return result


def check_frequencies(frequencies: int) -> None:
    if not (isinstance(frequencies, int | np.integer) and 1 <= frequencies <= MOST_SIGNALS):
        raise StarsieveError(
            f"`frequencies=` must be a whole number from 1 to {MOST_SIGNALS}, not {frequencies}."
        )


def _given_periods(known: Floats | None, stars: int) -> Floats:
    given = np.full(stars, np.nan) if known is None else np.asarray(known, float)
    if given.shape != (stars,):
        raise StarsieveError(
            f"`known=` has {given.size} periods for {stars} stars. Give one a star, NaN for none."
        )
    return np.where((given > 0) & (given < np.inf), given, np.nan)


def _search(
    pooled: Pooled, given: Floats, settings: SearchSettings, result: Periods, stars: Integers
) -> None:
    """Search one block, and write it to the rows `stars` of the result."""
    searched = np.isnan(given)
    found = propose(pooled, settings, searched)
    choice = choose(found)
    too_few = OBSTACLES.index(TOO_FEW_TIMES)
    frequency = np.where(
        searched | (found.obstacles == too_few), choice.frequencies[:, 0], 1 / given
    )
    solved = solve(found, frequency, searched)
    period = np.where(searched, 1 / solved.frequency, given)

    obstacles = np.where(np.isnan(frequency), np.maximum(found.obstacles, too_few), 0)
    if not settings.keep_trends:
        if settings.max_period is None:
            obstacles[searched & (period > FULL_CYCLE * found.spans)] = OBSTACLES.index(
                NO_FULL_CYCLE
            )
        doubtful = choice.probabilities[:, 0] < 0.5
        obstacles[solved.lone_eclipse & doubtful] = OBSTACLES.index(ONE_ECLIPSE)
    for star, obstacle in zip(stars.tolist(), obstacles.tolist(), strict=True):
        result.status[star] = OBSTACLES[obstacle] or OK

    aliases = aliases_beyond(pooled, found.ranges, np.where(searched, solved.cycles / period, 0))
    columns = {
        "period": period,
        "period_error": ERROR_MARGIN * solved.frequency_error * period**2,
        "cycles": solved.cycles,
        "power": solved.power,
        "false_alarm": 10**solved.log_false_alarm,
        "log_false_alarm": solved.log_false_alarm,
        "epoch": solved.epoch,
        "amplitude": solved.amplitude,
        "box_significance": solved.box_significance,
        "confidence": choice.probabilities[:, 0],
        "rivals": 1 / choice.frequencies[:, 1:],
        "rival_probabilities": choice.probabilities[:, 1:],
        "shorter_alias": 1 / np.where(aliases > 0, aliases, np.nan),
    }
    if further := result.further_periods.shape[1]:
        signals = further_signals(pooled, found.ranges, solved.frequency, solved.residuals, further)
        names = "further_periods", "further_amplitudes", "further_log_false_alarms"
        columns.update(zip(names, signals, strict=True))
    answered = obstacles == 0
    for name, column in columns.items():
        getattr(result, name)[stars[answered]] = column[answered]
