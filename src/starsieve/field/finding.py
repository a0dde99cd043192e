"""Which points were taken on one exposure, and which stars on the same exposures."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers, Mask
from starsieve.compiled import kernel
from starsieve.curves import LightCurves
from starsieve.curves.bands import gather, offsets_of

LEAST_STARS, SMALL_FIELD = 15, 60  # stars of a field
LEAST_ON_EXPOSURE = 5
# Heliocentric corrections spread one exposure over a minute for each seven degrees of sky.
WIDEST_GAP, WIDEST_SPREAD = 30 / 86400, 10 / 1440  # days
ROUNDS, MOST_FAILED_SEEDS = 3, 30
NONE = -1
AHEAD = 8  # exposures that a point is compared with at once


@dataclass(frozen=True)
class BandCurves:
    """A batch's curves in one band. Curve `i` of `star[i]` is `first[i]:last[i]` of `all_bands`."""

    star: Integers
    first: Integers
    last: Integers

    @classmethod
    def by_band(cls, curves: LightCurves) -> dict[str, "BandCurves"]:
        every, (names, first_name) = curves.all_bands, curves.band_table()
        is_edge = np.zeros(len(every.band) + 1, bool)
        is_edge[1:-1] = every.band[1:] != every.band[:-1]
        is_edge[every.offsets] = True
        edges = np.flatnonzero(is_edge)
        star = np.searchsorted(every.offsets, edges[:-1], "right") - 1
        band: pl.Series = names.gather(first_name[star] + every.band[edges[:-1]])
        whole = cls(star, edges[:-1], edges[1:])
        return {name: whole.take((band == name).to_numpy()) for name in band.unique().sort()}

    def __len__(self) -> int:
        return len(self.star)

    @property
    def n_points(self) -> Integers:
        return self.last - self.first

    @property
    def points(self) -> Integers:
        """The places of all their points."""
        ends = offsets_of(self.n_points)
        return np.repeat(self.first - ends[:-1], self.n_points) + np.arange(ends[-1])

    def take(self, curves: Integers | Mask | slice) -> "BandCurves":
        return BandCurves(self.star[curves], self.first[curves], self.last[curves])


@dataclass(frozen=True)
class Exposures:
    """One band's shared exposures in order of time, with the `field` that each belongs to.

    A point up to `start` or `end` counts as on it. `row` is its number within its field.
    """

    start: Floats
    end: Floats
    field: Integers
    row: Integers

    @classmethod
    def find(cls, time: Floats, curves: BandCurves) -> "Exposures":
        time, curve = time[curves.points], np.arange(len(curves)).repeat(curves.n_points)
        order = np.argsort(time)
        ascending = time[order]
        is_first = _starts(ascending, curve[order], len(curves))
        exposure = np.empty(len(time), np.int64)
        exposure[order] = np.cumsum(is_first) - 1
        start, end = ascending[is_first], ascending[np.roll(is_first, -1)]
        # Stars outside the sample may lie a little earlier or later.
        room = np.minimum(np.diff(start, append=np.inf) - (end - start), WIDEST_GAP) / 2
        start, end = start - np.append(WIDEST_GAP / 2, room[:-1]), end + room
        field, most = np.full(len(start), NONE), np.zeros(len(start), np.int64)
        fields = list(_fields(exposure, curve[order], is_first, curves))
        if 2 * sum(size for size, _, _ in fields) < len(curves):  # a scattered sample's few clumps
            fields = [found for found in fields if found[0] >= SMALL_FIELD]
        for number, (_, own, n_stars) in enumerate(fields):
            is_most = n_stars > most[own]
            field[own[is_most]], most[own[is_most]] = number, n_stars[is_most]
        kept = field != NONE
        row = pl.DataFrame({"field": field[kept]}).select(pl.int_range(pl.len()).over("field"))
        return cls(start[kept], end[kept], field[kept], row.to_series().to_numpy(writable=True))

    def edges_of(self, field: int) -> Floats:
        """The starts and the ends of one field's exposures."""
        return np.array([self.start, self.end])[:, self.field == field]

    def locate(self, time: Floats, curves: BandCurves, rows: Integers) -> Integers:
        """Each curve's field, or NONE. Writes the row of its points on that field's exposures."""
        start, end = (np.append(edge, [np.inf] * AHEAD) for edge in (self.start, self.end))
        tables = start, end, self.field, self.row
        return _locate(time, curves.first, curves.last, *tables, rows)


def _fields(
    exposure: Integers, curve_by_time: Integers, is_first: Mask, curves: BandCurves
) -> Iterator[tuple[int, Integers, Integers]]:
    """Grow a field from one seed star after another. Yields its size, exposures and their stars."""
    by_curve = offsets_of(curves.n_points)
    by_exposure = np.append(np.flatnonzero(is_first), len(is_first))
    is_shared = np.diff(by_exposure) >= LEAST_ON_EXPOSURE
    n_shared = np.add.reduceat(is_shared[exposure], by_curve[:-1], dtype=np.int64)
    is_free, n_failed = 2 * n_shared >= curves.n_points, 0
    is_tried = np.zeros(len(curves), bool)
    for seed in np.argsort(-n_shared * is_free, kind="stable")[: is_free.sum()]:
        if is_tried[seed]:
            continue
        own = exposure[by_curve[seed] : by_curve[seed + 1]]
        members = np.array([seed])
        for is_first_round in np.arange(ROUNDS) == 0:
            hits = np.bincount(curve_by_time[gather(by_exposure, own)[0]], minlength=len(curves))
            share = is_free * hits / curves.n_points
            # The seed itself may have been measured on few of its field's exposures.
            least = np.sort(share)[-LEAST_STARS] / 2 if is_first_round else 0.5
            before, members = len(members), np.flatnonzero(share > least)
            if len(members) < LEAST_ON_EXPOSURE:
                break
            own, n_stars = np.unique(exposure[gather(by_curve, members)[0]], return_counts=True)
            is_enough = n_stars >= max(LEAST_ON_EXPOSURE, len(members) / 100)
            own, n_stars = own[is_enough], n_stars[is_enough]
            if len(members) <= before:
                break
        is_tried[members] = True
        if len(members) >= LEAST_STARS and len(own):
            is_free[members] = False
            yield len(members), own, n_stars
        elif (n_failed := n_failed + 1) > MOST_FAILED_SEEDS:
            return


@kernel
def _starts(time: Floats, curve: Integers, n_curves: int) -> Mask:
    """An exposure ends at a gap or, if a star comes round again, at the widest gap since."""
    is_first, seen_at, first = np.zeros(len(time), np.bool_), np.zeros(n_curves, np.int64), 0
    seen_at[:], is_first[0] = -1, True
    for i in range(1, len(time)):
        before = seen_at[curve[i]]
        if time[i] - time[i - 1] > WIDEST_GAP or time[i] - time[first] > WIDEST_SPREAD:
            first = i
        elif before >= first and time[before] < time[i]:
            first = i
            for j in range(before + 1, i):
                if time[j] - time[j - 1] > time[first] - time[first - 1]:
                    first = j
        is_first[first], seen_at[curve[i]] = True, i
    return is_first


@kernel
def _locate(
    time: Floats,
    first: Integers,
    last: Integers,
    start: Floats,
    end: Floats,
    field: Integers,
    row: Integers,
    rows: Integers,
) -> Integers:
    found = np.zeros(len(first), np.int64)
    for curve in range(len(first)):
        at, leader, lead = 0, NONE, 0
        for i in range(first[curve], last[curve]):
            while end[np.uint64(at + AHEAD - 1)] < time[i]:  # gallop, as times ascend
                stride = AHEAD
                while at + 2 * stride < len(end) and end[at + 2 * stride - 1] < time[i]:
                    stride *= 2
                at += stride
            passed = 0
            for ahead in range(AHEAD):  # counted, since a branch here could not be foreseen
                passed += end[np.uint64(at + ahead)] < time[i]
            at += passed
            rows[i] = at if start[np.uint64(at)] <= time[i] else NONE
            if rows[i] != NONE:  # Boyer and Moore's vote for a majority
                leader = field[at] if lead == 0 else leader
                lead += 1 if field[at] == leader else -1
        n_own = 0
        for i in range(first[curve], last[curve]):
            is_own = rows[i] != NONE and field[rows[i]] == leader
            rows[i] = row[rows[i]] if is_own else NONE
            n_own += is_own
        found[curve] = leader if 2 * n_own > last[curve] - first[curve] else NONE
    return found
