"""Match stars to one catalogue by position.

The stars are indexed and the catalogue streams past them, so memory grows with the stars alone.
The few rows that remain are indexed in turn, for each batch of stars to look itself up.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers
from starsieve.catalogues.evidence import as_given, parallax_factors, scaled
from starsieve.catalogues.known import known_columns, known_of
from starsieve.catalogues.positions import motions_of, positions_of
from starsieve.parallel import blocks, thread_imap

ARCSECOND = np.pi / 648_000
YEARS = 1970.0, 2040.0  # a moving star is followed between these
SLACK = 1.0  # arcseconds: no place on its track is further from a point that stands for it
MOST_NEIGHBOURS = 8
_SAMPLE = 2000  # rows of each part, to judge the unit of parallax


@dataclass(frozen=True)
class Catalogue:
    """The rows of a catalogue that lie near some star, under our names."""

    rows: pl.DataFrame
    radius: float

    @classmethod
    def near(cls, stars: pl.DataFrame, parts: Iterable[pl.DataFrame], radius: float) -> Self:
        """Keep the rows that may come within `radius` arcseconds of a star's `ra` and `dec`."""
        sky = _Sky(_vectors(stars.drop_nulls(["ra", "dec"])), (radius + SLACK) * ARCSECOND)

        def sift(part: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
            places = positions_of(part).hstack(motions_of(part)).with_row_index().drop_nulls()
            points, owners = _tracks(places)
            near = places["index"].gather(np.unique(owners[sky.near(points)]))
            rows = part[near]
            more = [motions_of(rows), *([known_of(rows)] if known_columns(rows.columns) else [])]
            sample = part.gather_every(len(part) // _SAMPLE + 1)
            return pl.concat([as_given(rows), *more], how="horizontal"), sample

        kept, samples = (pl.concat(some) for some in zip(*thread_imap(sift, parts), strict=True))
        rows = scaled(kept, parallax_factors(as_given(samples), samples.columns))
        return cls(rows.rechunk(), radius)

    @property
    def names_variables(self) -> bool:
        return "is_known" in self.rows.columns

    def match(self, stars: pl.DataFrame) -> pl.DataFrame:
        """For each star its nearest row or nulls, with `separation` and `has_rival`.

        `stars` has `ra`, `dec` and `year`, the date of the curve, any of which may be null.
        """
        placed = stars.select("ra", "dec", "year").with_row_index("star").drop_nulls("ra")
        placed = placed.sort("dec")
        pairs = pl.concat(
            self._nearest(placed[block]) for block in blocks(len(placed) or 1, 100_000)
        )
        every = pl.DataFrame({"star": pl.int_range(len(stars), dtype=pl.UInt32, eager=True)})
        found = every.join(pairs, on="star", how="left", maintain_order="left")
        return self.rows.select(pl.all().gather(found["row"])).hstack(found.drop("star", "row"))

    def _nearest(self, stars: pl.DataFrame) -> pl.DataFrame:
        tree, owners = self._index
        star, point = tree.pairs(vectors := _vectors(stars), MOST_NEIGHBOURS)
        row = owners[point]
        rows = self.rows.select("ra", "dec", "pm_ra", "pm_dec", "epoch")[row]
        moved, unmoved = _separations(vectors[star], stars["year"].to_numpy()[star], rows)
        # The stars' positions may have been copied from this very catalogue.
        separation = np.where(moved <= self.radius, moved, unmoved)
        pairs = pl.DataFrame(
            {
                "star": stars["star"].gather(star),
                "row": row,
                "separation": separation,
                "moved": moved,
            }
        )
        return (
            pairs.filter(pl.col("separation") <= self.radius)
            .sort("star", "moved", "row")
            .group_by("star", maintain_order=True)
            .agg(
                pl.col("row", "separation").first(),
                has_rival=pl.col("row").min() != pl.col("row").max(),
            )
        )

    @cached_property
    def _index(self) -> tuple["_Tree", Integers]:
        points, owners = _tracks(self.rows)
        return _Tree(points, (self.radius + SLACK) * ARCSECOND), owners


class _Sky:
    """Where the stars are. A coarse grid turns most points away before the tree is asked."""

    def __init__(self, stars: Floats, reach: float) -> None:
        self.tree, self.cell = _Tree(stars, reach), 4 * reach
        self.occupied = np.zeros(1 << max(10, (64 * len(stars)).bit_length()), bool)
        for corner in np.ndindex(2, 2, 2):
            self.occupied[self._slots(stars + reach * (2 * np.array(corner) - 1))] = True

    def near(self, points: Floats) -> Integers:
        """The places of the points that have a star within reach."""
        maybe = np.flatnonzero(self.occupied[self._slots(points)])
        return maybe[self.tree.pairs(points[maybe], 1)[0]]

    def _slots(self, points: Floats) -> Integers:
        cells = ((points + 2) / self.cell).astype(np.int64)
        return cells @ np.array([73_856_093, 19_349_663, 83_492_791]) & (len(self.occupied) - 1)


class _Tree:
    """A k-d tree. It is built and asked in order of place, which halves the waits for memory."""

    def __init__(self, points: Floats, reach: float) -> None:
        from scipy.spatial import KDTree

        self.order, self.reach = _by_place(points), reach
        self.tree = KDTree(points[self.order], 32, compact_nodes=False, balanced_tree=False)

    def pairs(self, points: Floats, most: int) -> tuple[Integers, Integers]:
        """The places of these points, and of up to `most` of its own within reach of each."""
        order, ranks = _by_place(points), range(1, most + 1)
        _, found = self.tree.query(points[order], ranks, distance_upper_bound=self.reach)
        asked, rank = np.nonzero(found < len(self.order))
        return order[asked], self.order[found[asked, rank]]


def _by_place(points: Floats) -> Integers:
    return np.argsort((points[:, 2] * 1000).round() * 4 + points[:, 0])


def _vectors(rows: pl.DataFrame) -> Floats:
    ra, dec = (np.radians(rows[name].to_numpy()) for name in ("ra", "dec"))
    across = np.cos(dec)
    return np.column_stack([across * np.cos(ra), across * np.sin(ra), np.sin(dec)])


def _velocities(rows: pl.DataFrame) -> Floats:
    """How far each row's unit vector moves in a year."""
    ra, dec = (np.radians(rows[name].to_numpy()) for name in ("ra", "dec"))
    east, north = (rows[name].to_numpy() * ARCSECOND / 1000 for name in ("pm_ra", "pm_dec"))
    inward = north * np.sin(dec)
    x, y = -east * np.sin(ra) - inward * np.cos(ra), east * np.cos(ra) - inward * np.sin(ra)
    return np.column_stack([x, y, north * np.cos(dec)])


def _moved(places: Floats, velocities: Floats, years: Floats) -> Floats:
    moved = places + velocities * years[:, None]
    return moved / np.linalg.norm(moved, axis=1, keepdims=True)


def _tracks(rows: pl.DataFrame) -> tuple[Floats, Integers]:
    """Each row's own place, then points along the tracks of fast ones; and the row of each."""
    speed = np.hypot(rows["pm_ra"].to_numpy(), rows["pm_dec"].to_numpy()) / 1000
    epoch = rows["epoch"].to_numpy()
    fast = np.flatnonzero(speed * np.maximum(epoch - YEARS[0], YEARS[1] - epoch) > SLACK)
    counts = np.ceil(speed[fast] * np.ptp(YEARS) / (2 * SLACK)).astype(np.int64)
    owners = fast.repeat(counts)
    steps = np.arange(len(owners)) - (counts.cumsum() - counts).repeat(counts)
    years = YEARS[0] + np.ptp(YEARS) * (steps + 0.5) / counts.repeat(counts)
    places = _vectors(rows)
    moved = _moved(places[owners], _velocities(rows[owners]), years - epoch[owners])
    return np.vstack([places, moved]), np.concatenate([np.arange(len(rows)), owners])


def _separations(stars: Floats, years: Floats, rows: pl.DataFrame) -> tuple[Floats, Floats]:
    """Arcseconds from each star to its row as it has moved, and as the catalogue gives it.

    A survey gives positions for the time of its curves, or for 2000: the nearer counts. For an
    undated curve, any year does.
    """
    places, velocities, epoch = _vectors(rows), _velocities(rows), rows["epoch"].to_numpy()
    closest = epoch + np.vecdot(stars - places, velocities) / (velocities**2 + 1e-40).sum(axis=1)
    dated = np.where(np.isnan(years), closest, years).clip(*YEARS)
    then, in_2000, unmoved = (
        2 * np.arcsin(np.linalg.norm(stars - _moved(places, velocities, year - epoch), axis=1) / 2)
        for year in (dated, 2000, epoch)
    )
    return np.minimum(then, in_2000) / ARCSECOND, unmoved / ARCSECOND
