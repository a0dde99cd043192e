"""The period search over a batch. `_solve` shows its steps."""

from dataclasses import replace
from typing import Any

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError
from starsieve.parallel import thread_map
from starsieve.period.artefacts import find_mirrors, suspect
from starsieve.period.candidates import propose
from starsieve.period.candidates.ranges import TOO_FEW_TIMES, set_ranges
from starsieve.period.choice import choose
from starsieve.period.fits.winner import fit_winners
from starsieve.period.frequencies import check_frequencies, further_signals, modes_of
from starsieve.period.further import SIGNAL, find_further
from starsieve.period.series.dips import remove_trends
from starsieve.period.series.pooling import Block, observations_of, pool_bands, split_work
from starsieve.period.settings import SearchSettings
from starsieve.period.solution import NO_FULL_CYCLE, ONE_ECLIPSE, Periods

FULL_CYCLE = 0.95  # of the span
ERROR_MARGIN = 1.15  # in simulation, the fit's own error held the truth 64% of the time, not 68%
_AS_FITTED = ("cycles", "power", "log_false_alarm", "epoch", "amplitude", "box_significance")


def find_periods(
    curves: LightCurves,
    min_period: float | None = None,
    max_period: float | None = None,
    n_jobs: int | None = None,
    *,
    frequencies: int | str = 1,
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
    frequencies : int or "auto"
        How many signals to find. Each is removed, with its harmonics, before the next is sought.
        "auto" gives all that `find_frequencies` finds, less the period's own harmonics.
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
    points, usable = observations_of(curves, chosen.all_bands)
    signals = 1 if frequencies == "auto" else int(frequencies)
    found = Periods.empty(list(curves.ids), list(curves.status), signals)

    def search(stars: Integers) -> None:
        found.put(stars, **_solve(pool_bands(points, stars), given[stars], chosen, signals))

    thread_map(search, split_work(points, usable), n_jobs)
    if frequencies == "auto":
        modes = modes_of(curves, frequencies, chosen, n_jobs)
        found = replace(found, **_further_columns(further_signals(modes, found.period)))
    return found if chosen.keep_trends else found.without_trends()


def _solve(block: Block, given: Floats, settings: SearchSettings, signals: int) -> dict[str, Any]:
    """The columns of `Periods` for a block of stars, whose bands are pooled."""
    searched = np.isnan(given)
    status = set_ranges(block, settings)
    remove_trends(block)
    candidates = propose(block, searched, settings)
    choice = choose(block, candidates, settings.choice)
    frequency = np.where(searched | (status == TOO_FEW_TIMES), choice.frequencies[:, 0], 1 / given)
    winners = fit_winners(block, frequency, searched)

    # A mirror image wins if it fits clearly better, and the least period that was set allows it.
    cycle = np.where(searched, winners.numbers["frequency"] * winners.numbers["cycles"], np.nan)
    mirrors = find_mirrors(block, cycle)
    if settings.min_period and (wins := mirrors.better * settings.min_period < 1).any():
        frequency[wins] = mirrors.better[wins]
        mirrors.better[wins] = mirrors.equal[wins] = np.nan
        block.stars["highest"][wins] = 1 / settings.min_period
        winners = fit_winners(block, frequency, searched)

    fitted = winners.numbers
    period = np.where(searched | np.isnan(frequency), 1 / fitted["frequency"], given)
    cautions, shorter = suspect(block, fitted, searched, mirrors, settings)
    is_long = searched & (period > FULL_CYCLE * block.stars["span"])
    cautions[NO_FULL_CYCLE] = is_long & (settings.max_period is None)
    cautions[ONE_ECLIPSE] = (fitted["lone_eclipse"] > 0) & (choice.probabilities[:, 0] < 0.5)
    further = np.full((len(given), signals - 1), np.nan, SIGNAL)
    if signals > 1:
        find_further(block, fitted["frequency"].copy(), winners.residuals, further)
    return {
        "status": np.where(
            frequency > 0, OK, np.where(status == OK, TOO_FEW_TIMES, status)
        ).tolist(),
        "period": period,
        "period_error": ERROR_MARGIN * fitted["frequency_error"] * period**2,
        "false_alarm": 10 ** fitted["log_false_alarm"],
        **{name: fitted[name] for name in _AS_FITTED},
        "confidence": choice.probabilities[:, 0],
        "rivals": 1 / choice.frequencies[:, 1:],
        "rival_probabilities": choice.probabilities[:, 1:],
        "shorter_alias": 1 / shorter,
        "cautions": _phrases(cautions),
        **_further_columns(further),
    }


def _further_columns(signals: Array) -> dict[str, Any]:
    return {f"further_{name}s": signals[name] for name in SIGNAL.names or ()}


def _phrases(cautions: dict[str, Mask]) -> list[str]:
    """Each star's cautions in one text."""
    phrases, applies = np.array(list(cautions)), np.column_stack(list(cautions.values()))
    return ["; ".join(phrases[own]) if own.any() else "" for own in applies]


def _given_periods(known: Floats | None, stars: int) -> Floats:
    given = np.full(stars, np.nan) if known is None else np.asarray(known, float)
    if given.shape != (stars,):
        raise StarsieveError(
            f"`known=` has {given.size} periods for {stars} stars. Give one a star, NaN for none."
        )
    return np.where((given > 0) & (given < np.inf), given, np.nan)
