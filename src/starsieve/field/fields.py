"""The fields of an input: found and learned in a sample, then applied to any of its stars."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers, Mask
from starsieve.curves import LightCurves
from starsieve.curves.cleaning import BAD_EXPOSURE
from starsieve.field.deviations import MIN_POINTS
from starsieve.field.field import announce_exposures, announce_scatter, too_few_stars
from starsieve.field.finding import NONE, BandCurves, Exposures
from starsieve.field.groups import STANDS_OUT, Group, Pool, exposure_table, learn_groups
from starsieve.field.sample import Pass, draw_sample
from starsieve.field.scatter import MIN_STARS

log = logging.getLogger(__name__)

Judge = Callable[[LightCurves], float]

JUDGED = 60  # ordinary stars of a pool
# The share of them that must seem constant, by the spread of their scatter: amplitudes differ.
QUIET_SHARE = (0.15, 0.3), (0.75, 0.9)
MOST_REFUSED = 3
SURE_FROM = 100  # stars; fewer among many variables seem a field only by chance
_MOST_LISTED = 4


class Corrected(NamedTuple):
    """Stars without their field's faults, each one's `excess`, and its longest curve's `group`."""

    curves: LightCurves
    excess: Floats
    group: Integers


@dataclass(frozen=True, eq=False, repr=False)
class Fields:
    """The groups of stars that were observed together, and what each has in common.

    `Model.field_of` makes one. It is false if the input holds no field, and then changes nothing.

    Attributes
    ----------
    exposures : dict
        By band, the exposures that many stars share.
    groups : list
        For each field and band its trends, its bad exposures and its scatter.
    n_stars, n_sampled : int
        The usable stars of the input, and those that it was learned from.
    unfit : str
        Why there is no field, if so.

    Examples
    --------
    >>> magnitudes = np.random.default_rng(0).normal(15, 0.03, (100, 40))
    >>> magnitudes[:, 7] += 0.5  # a cloud
    >>> curves = LightCurves.from_arrays((np.arange(40), star, 0.01) for star in magnitudes)
    >>> applied = Fields.learn(curves).apply(curves)
    >>> print(applied.n_points[0], applied.value.std().round(2), applied.error[0].round(2))
    40 0.03 0.03
    """

    exposures: dict[str, Exposures]
    groups: list[Group]
    n_stars: int
    n_sampled: int
    unfit: str = ""

    def __repr__(self) -> str:
        return f"<Fields: {self.n_fields:,}, from {self.n_sampled:,} stars>"

    def __bool__(self) -> bool:
        return bool(self.groups)

    @classmethod
    def learn(
        cls, stars: LightCurves | Pass, judge: Judge | None = None, insist: bool = False
    ) -> "Fields":
        """Find the fields in a bounded sample, which no order or cut of the input changes.

        Parameters
        ----------
        stars : LightCurves or callable
            All the stars, or a callable that gives a function's result for every batch of them,
            such as ``lambda draw: map(draw, iter_curves("field.parquet"))``. It is called once.
        judge : callable, optional
            Gives the share of some `LightCurves` that are constant. A group is left alone unless
            most of its quietest stars are. Without it, only stated errors reveal variables.
        insist : bool
            Refuse too few stars, and do not doubt stars that share their exposures.

        Returns
        -------
        Fields
        """
        n_stars, sample = draw_sample(stars)
        if n_stars < MIN_STARS:
            if insist:
                raise too_few_stars(n_stars)
            return cls({}, [], n_stars, 0, f"are fewer than {MIN_STARS}")
        exposures, pools = _find(sample)
        found, n_refused = cls(exposures, [], n_stars, len(sample)), 0
        for pool in pools:
            groups = learn_groups(sample, pool, exposures[pool.band])
            is_doubted = not (insist and NONE not in pool.members)
            trial = replace(found, groups=groups)
            if trial and judge and is_doubted and not trial._is_quiet(sample, pool, judge):
                groups = []
            found.groups.extend(groups)
            n_refused += not groups
            if n_refused == MOST_REFUSED and not found:  # so a list of variables costs little
                break
        if sum(group.n_sampled for group in found.groups) >= min(len(sample) / 4, SURE_FROM):
            return found
        is_together = any(NONE not in pool.members for pool in pools)
        why = "nearly all vary" if is_together else "were not observed together"
        if insist:
            log.warning("These stars %s. So `field=True` changes nothing.", why)
        return cls({}, [], n_stars, len(sample), why)

    @property
    def n_fields(self) -> int:
        """The fields in the band that has most."""
        bands = [group.band for group in self.groups if group.number != NONE]
        return max(map(bands.count, bands), default=0)

    @property
    def bad_exposures(self) -> pl.DataFrame:
        """`band`, `start` and `end` in the input's days, and a sample's `n_stars`, `n_jumping`."""
        frames = [group.bad_exposures for group in self.groups]
        return pl.concat([exposure_table(""), *frames]).sort("band", "start")

    def apply(self, curves: LightCurves) -> LightCurves:
        """Remove the shared trends, drop the bad exposures, and make errors state the scatter.

        Parameters
        ----------
        curves : LightCurves
            Any stars of the input, as they were read.

        Returns
        -------
        LightCurves
            The same stars. Those of no field are unchanged.
        """
        return self.correct(curves).curves

    def correct(self, curves: LightCurves) -> Corrected:
        """Like `apply`, with what that finds out about each star.

        Parameters
        ----------
        curves : LightCurves

        Returns
        -------
        Corrected
            `curves`; `excess`, the robust standard deviations by which the logarithm of a star's
            scatter exceeds its field's, or NaN; and `group`, a place in `groups` or -1.
        """
        value, error, excess, home = self._correct_points(curves)
        curves = curves.with_points(value, error)
        return Corrected(_without(curves, np.isinf(error)), excess, home)

    def own_light(self, curves: LightCurves) -> Floats:
        """The corrected magnitudes, point for point.

        Parameters
        ----------
        curves : LightCurves

        Returns
        -------
        ndarray
            For each point of `curves.all_bands`; NaN on a bad exposure.
        """
        value, error, _, _ = self._correct_points(curves)
        return np.where(np.isinf(error), np.nan, value)

    def weigh_periods(self, stars: Corrected, periods: Floats) -> tuple[Mask, Floats]:
        """Compare periods with the other stars of their fields.

        Parameters
        ----------
        stars : Corrected
        periods : ndarray
            In days, one for each star, or NaN.

        Returns
        -------
        is_shared : ndarray of bool
            Where many stars have that period.
        strength : ndarray
            The star's power there, over that which a tenth of the ordinary stars exceed.
        """
        is_shared, strength = np.zeros(len(periods), bool), np.full(len(periods), np.nan)
        for star in np.flatnonzero((periods > 0) & (stars.group != NONE)).tolist():
            group = self.groups[stars.group[star]]
            if group.witnesses:
                curve = stars.curves.curve(star, group.band)
                is_shared[star], strength[star] = group.witnesses.weigh(curve, periods[star])
        return is_shared, strength

    def announce(self) -> None:
        """Log whether a field is used, what it drops and removes, and its scatter."""
        if not self:
            log.info("No field is used: these stars %s.", self.unfit)
            return
        n = self.n_fields
        what = {0: "one survey", 1: "one field"}.get(n, f"{n:,} fields")
        sampled = f", learned from {self.n_sampled:,}" if self.n_sampled < self.n_stars else ""
        log.info("Using the stars as %s%s; `field=False` turns that off.", what, sampled)
        if shared := [group for group in self.groups if group.number != NONE]:
            n_patterns = max(group.trends.patterns.shape[1] for group in shared)
            size = np.median(
                np.concatenate([group.trends.zero[:-1].std(axis=0) for group in shared])
            )
            more = f", and {n_patterns} more shared trend{'s' * (n_patterns > 1)}" * (
                n_patterns > 0
            )
            log.info("Removed zero points that scatter by %.3f mag%s.", size, more)
            announce_exposures(self.bad_exposures, sum(len(g.trends.common) - 1 for g in shared))
        for group in sorted(self.groups, key=lambda group: -group.n_sampled)[:_MOST_LISTED]:
            announce_scatter(group.band, group.scatter)

    def _correct_points(self, curves: LightCurves) -> tuple[Floats, Floats, Floats, Integers]:
        every = curves.all_bands
        value, error, rows = every.value.copy(), every.error.copy(), np.empty(len(every.time), int)
        total, norm, longest = np.zeros((3, len(curves)))
        home = np.full(len(curves), NONE)
        for at, members in self._members(curves, rows):
            excess, spread = self.groups[at].correct(members, rows, value, error)
            known = np.isfinite(excess)
            total[members.star[known]] += (excess / spread)[known]
            norm[members.star[known]] += spread[known] ** -2
            longer = members.take(known & (members.n_points > longest[members.star]))
            home[longer.star], longest[longer.star] = at, longer.n_points
        return value, error, total / np.sqrt(np.where(norm > 0, norm, np.nan)), home

    def _members(self, curves: LightCurves, rows: Integers) -> Iterator[tuple[int, BandCurves]]:
        """The place of each group that has curves here, and those curves. Fills `rows`."""
        places = {(group.band, group.number): at for at, group in enumerate(self.groups)}
        for band, own in BandCurves.by_band(curves).items():
            if band in self.exposures:
                field = self.exposures[band].locate(curves.all_bands.time, own, rows)
                for number in np.unique(field).tolist():
                    if (band, number) in places:
                        yield places[band, number], own.take(field == number)

    def _is_quiet(self, sample: LightCurves, pool: Pool, judge: Judge) -> bool:
        """Whether the quietest stars are constant, as they are not in a list of variables."""
        stars = np.sort(np.concatenate([curves.star for curves in pool.members.values()]))
        some = self.correct(sample.take(stars[: 3 * JUDGED]))
        ordinary = np.flatnonzero(some.excess < STANDS_OUT)[:JUDGED]
        least = np.interp(self.groups[0].scatter.least_spread, *QUIET_SHARE)
        return bool(len(ordinary) and judge(some.curves.take(ordinary)) >= least)


def _without(curves: LightCurves, is_bad: Mask) -> LightCurves:
    """`keep_points`, without its second cleaning where no star's status can change."""
    if not len(bad := np.flatnonzero(is_bad)):
        return curves
    offsets, keep = curves.offsets - np.searchsorted(bad, curves.offsets), ~is_bad
    lost = curves.n_points - np.diff(offsets)
    if curves._bands or (np.diff(offsets)[lost > 0] < MIN_POINTS).any():
        return curves.keep_points(keep)
    notes = curves._notes.copy()
    notes["counts"][:, BAD_EXPOSURE] += lost
    time, value, error = curves.time[keep], curves.value[keep], curves.error[keep]
    return replace(curves, time=time, value=value, error=error, offsets=offsets, _notes=notes)


def _find(sample: LightCurves) -> tuple[dict[str, Exposures], list[Pool]]:
    """The shared exposures by band, and the pools, largest first."""
    exposures, time = {}, sample.all_bands.time
    pools: list[Pool] = []
    for band, curves in BandCurves.by_band(sample).items():
        if len(curves := curves.take(curves.n_points >= MIN_POINTS)) >= MIN_STARS:
            exposures[band] = Exposures.find(time, curves)
            field = exposures[band].locate(time, curves, np.empty(len(time), int))
            pools += Pool.all_of(band, curves, field)
    return exposures, sorted(pools, key=len, reverse=True)
