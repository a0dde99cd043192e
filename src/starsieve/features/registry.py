"""Every feature: its group, which is computed as a whole, and through that its unit and meaning.

A new group is one file and one row of `GROUPS`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.features import (
    colour,
    eclipses,
    events,
    period_free,
    periodic,
    pooling,
    searched,
    sequence,
    spectrum,
    statistics,
    visits,
    walk,
)
from starsieve.features.feature import Feature, names_of
from starsieve.period import SearchSettings


class Job(NamedTuple):
    """The stars to measure, and for each the features that the group `needs` and a given period."""

    curves: LightCurves
    inputs: Floats
    given_periods: Floats
    settings: SearchSettings
    n_jobs: int | None


@dataclass(frozen=True, eq=False)
class Group:
    """Features that one function computes.

    `points` is "main" for the main band, "all" for every band, or "pooled" for the bands laid
    over each other. `searches` marks a group that costs as much as a period search.
    """

    name: str
    features: Sequence[Feature]
    compute: Callable[[Job], Floats]
    points: str = "main"
    needs: Sequence[str] = ()
    searches: bool = False

    @cached_property
    def names(self) -> tuple[str, ...]:
        return names_of(self.features)


def _pooled(features: Sequence[Feature]) -> list[Feature]:
    return [feature._replace(name=f"pooled_{feature.name}") for feature in features]


def _events(job: Job) -> Floats:
    median, scatter, low, high = job.inputs.T
    levels = np.column_stack([median + low * scatter, median, median + high * scatter])
    return events.compute(job.curves.time, job.curves.value, job.curves.offsets, levels)


def _with_errors(kernel: Callable[..., Floats]) -> Callable[[Job], Floats]:
    return lambda job: kernel(
        job.curves.time, job.curves.value, job.curves.error, job.curves.offsets, job.inputs
    )


def _folded(job: Job) -> Floats:
    periods = job.inputs[:, 0].copy()
    pooled, gains = pooling.pool_in_phase(job.curves, periods)
    fourier = periodic.compute(pooled, periods, job.n_jobs, job.settings)
    dips = eclipses.compute(pooled.time, pooled.value, pooled.offsets, periods)
    return np.hstack([fourier, dips, colour.compute(job.curves, gains)])


_FAST = (*statistics.ROBUST_FEATURES, *statistics.DISTRIBUTION_FEATURES, *sequence.FEATURES)
_SCALE = ("pooled_median", "pooled_scatter")

# Of two groups with one feature, the first is the cheaper.
GROUPS = (
    Group(
        "robust",
        statistics.ROBUST_FEATURES,
        lambda job: period_free.compute(job.curves, True, job.n_jobs),
    ),
    Group("fast", _FAST, lambda job: period_free.compute(job.curves, False, job.n_jobs)),
    Group(
        "pooled",
        _pooled(_FAST),
        lambda job: period_free.compute(job.curves, False, job.n_jobs),
        "pooled",
    ),
    Group(
        "visits",
        visits.FEATURES,
        _with_errors(visits.compute),
        "pooled",
        ("pooled_median", "pooled_mad", "pooled_scatter"),
    ),
    Group(
        "events",
        events.FEATURES,
        _events,
        "pooled",
        (*_SCALE, "pooled_quantile_30", "pooled_quantile_70"),
    ),
    Group("walk", walk.FEATURES, _with_errors(walk.compute), "pooled", _SCALE),
    Group(
        "spectrum",
        spectrum.FEATURES,
        lambda job: spectrum.compute(
            job.curves.time, job.curves.value, job.curves.offsets, job.inputs
        ),
        "pooled",
        _SCALE,
    ),
    Group(
        "screen",
        searched.SCREEN_FEATURES,
        lambda job: searched.compute_screen(job.curves, job.n_jobs),
        "all",
        searches=True,
    ),
    Group(
        "search",
        searched.FEATURES,
        lambda job: searched.compute(job.curves, job.given_periods, job.settings, job.n_jobs),
        "all",
        searches=True,
    ),
    Group(
        "periodic",
        periodic.FEATURES,
        lambda job: periodic.compute(job.curves, job.inputs[:, 0].copy(), job.n_jobs, job.settings),
        "main",
        ("best_period",),
        searches=True,
    ),
    Group(
        "folded",
        (*_pooled(periodic.FEATURES), *eclipses.FEATURES, *colour.FEATURES),
        _folded,
        "all",
        ("best_period",),
        searches=True,
    ),
)
NAMES = {group.name: group.names for group in GROUPS}
FEATURES = {name for group in GROUPS for name in group.names}
SEARCHED = {name for group in GROUPS if group.searches for name in group.names}


def groups_of(names: Sequence[str]) -> list[Group]:
    """The fewest and cheapest groups that hold these features."""
    wanted, chosen = set(names), []
    for at in reversed(range(len(GROUPS))):
        elsewhere = {name for cheaper in GROUPS[:at] for name in cheaper.names}
        if wanted.intersection(GROUPS[at].names) - elsewhere:
            chosen.append(GROUPS[at])
            wanted.difference_update(GROUPS[at].names)
    return chosen[::-1]
