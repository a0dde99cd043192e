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
    glance,
    period_free,
    periodic,
    pooling,
    searched,
    spectrum,
    statistics,
    visits,
    walk,
)
from starsieve.features.feature import Feature, names_of
from starsieve.period import Periods, SearchSettings


class Batch(NamedTuple):
    """The stars to measure, the features that the group `needs` of each, and their solution."""

    curves: LightCurves
    inputs: Floats
    solution: Callable[[], Periods]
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
    compute: Callable[[Batch], Floats]
    points: str = "main"
    needs: Sequence[str] = ()
    searches: bool = False

    @cached_property
    def names(self) -> tuple[str, ...]:
        return names_of(self.features)


def _pooled(features: Sequence[Feature]) -> list[Feature]:
    return [feature._replace(name=f"pooled_{feature.name}") for feature in features]


def _folded(batch: Batch) -> Floats:
    periods = batch.inputs[:, 0].copy()
    pooled, gains = pooling.pool_in_phase(batch.curves, periods)
    fourier = periodic.compute(pooled, periods, batch.n_jobs)
    dips = eclipses.compute(pooled, periods)
    return np.hstack([fourier, dips, colour.compute(batch.curves, gains)])


_SCALE = ("pooled_median", "pooled_scatter")

# Of two groups with one feature, the first is the cheaper.
GROUPS = (
    Group("glance", glance.FEATURES, lambda batch: glance.compute(batch.curves), "all"),
    Group("band", colour.BAND_FEATURES, lambda batch: colour.compute_band(batch.curves), "all"),
    Group("window", visits.WINDOW_FEATURES, lambda b: visits.compute_window(b.curves), "all"),
    Group(
        "robust",
        statistics.ROBUST_FEATURES,
        lambda batch: period_free.compute(batch.curves, True, batch.n_jobs),
    ),
    Group(
        "fast",
        period_free.FAST,
        lambda batch: period_free.compute(batch.curves, False, batch.n_jobs),
    ),
    Group(
        "pooled",
        _pooled(period_free.FAST),
        lambda batch: period_free.compute(batch.curves, False, batch.n_jobs),
        "pooled",
    ),
    Group(
        "visits",
        visits.FEATURES,
        lambda batch: visits.compute(batch.curves, batch.inputs),
        "pooled",
        ("pooled_median", "pooled_mad", "pooled_scatter"),
    ),
    Group(
        "events",
        events.FEATURES,
        lambda batch: events.compute(batch.curves, batch.inputs),
        "pooled",
        (*_SCALE, "pooled_quantile_30", "pooled_quantile_70"),
    ),
    Group(
        "walk",
        walk.FEATURES,
        lambda batch: walk.compute(batch.curves, batch.inputs),
        "pooled",
        _SCALE,
    ),
    Group(
        "spectrum",
        spectrum.FEATURES,
        lambda batch: spectrum.compute(batch.curves, batch.inputs),
        "pooled",
        _SCALE,
    ),
    Group(
        "screen",
        searched.SCREEN_FEATURES,
        lambda batch: searched.compute_screen(batch.curves, batch.settings, batch.n_jobs),
        "all",
        searches=True,
    ),
    Group(
        "search",
        searched.FEATURES,
        lambda batch: searched.compute(batch.solution()),
        "all",
        searches=True,
    ),
    Group(
        "rivals",
        searched.RIVAL_FEATURES,
        lambda batch: searched.compute_rivals(batch.solution()),
        "all",
        ("best_period",),
        searches=True,
    ),
    Group(
        "periodic",
        periodic.FEATURES,
        lambda batch: periodic.compute(batch.curves, batch.inputs[:, 0].copy(), batch.n_jobs),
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
