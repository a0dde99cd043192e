"""Stars whose ids stand in the files. Any later row or file may add to them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from starsieve.curves.cleaning import MAX_POINTS, TOO_LONG
from starsieve.curves.formats.channel import Channel
from starsieve.curves.formats.detector import channels_of
from starsieve.curves.formats.parquet import ParquetFile
from starsieve.curves.naming import printable
from starsieve.curves.partition.census import Buckets, Census
from starsieve.curves.partition.pieces import Item, ParquetRows
from starsieve.curves.partition.stretches import cut, id_runs
from starsieve.curves.points import Points
from starsieve.curves.request import Request
from starsieve.files.spill import Spill
from starsieve.parallel import blocks

_PARSED = "parsed"
_POINTS_AT_ONCE = 500_000


class Pool:
    """Takes in the whole input, then hands it out as whole stars in bounded pieces.

    A star that lies in one stretch of a Parquet file is read from there. All others are spilled
    to disk and gathered in buckets.
    """

    def __init__(self, request: Request, points: int) -> None:
        self._request, self._points = request, points
        self._census, self._spill = Census(), Spill()
        self._stretches: list[ParquetRows] = []
        self._file_bands: dict[str, str | None] = {}
        self._waiting: list[Points] = []
        self._n_waiting = 0
        self.is_empty = True

    def add(self, points: Points) -> None:
        self.is_empty = False
        self._waiting.append(points)
        self._n_waiting += len(points) + 100
        if self._n_waiting >= _POINTS_AT_ONCE:
            self._spill_waiting()

    def set_file_band(self, file: str, band: str | None) -> None:
        """For a file that came in blocks, which could not know it."""
        self._file_bands[printable(file)] = band

    def add_table(self, file: ParquetFile, channels: list[Channel]) -> None:
        self.is_empty = False
        self._stretches += cut(file, channels, self._request, self._points, self._census)

    def pieces(self) -> Iterator[Item]:
        self._spill_waiting()
        buckets = self._census.buckets(self._points, MAX_POINTS)
        del self._census
        for points in self._spill.take(_PARSED):
            self._scatter(points, buckets)
        for stretch in self._stretches:
            if own := self._less_shared(stretch, buckets) if buckets else stretch:
                yield own
        self._scatter_waiting(buckets)
        for shelf in sorted(self._spill.keys()):
            points = self._with_file_bands(Points.concatenate(list(self._spill.take(shelf))))
            yield from (bucket for _, bucket in points.split(buckets.find(points.runs["id"])[0]))

    def close(self) -> None:
        self._spill.close()

    def _spill_waiting(self) -> None:
        if points := self._take_waiting():
            self._census.add(points[0].runs["id"], points[0].runs["size"], in_place=False)
            self._spill.add(_PARSED, points[0])

    def _scatter_waiting(self, buckets: Buckets) -> None:
        for points in self._take_waiting():
            self._scatter(points, buckets)

    def _take_waiting(self) -> list[Points]:
        waiting, self._waiting, self._n_waiting = self._waiting, [], 0
        return [Points.concatenate(waiting)] if waiting else []

    def _less_shared(self, stretch: ParquetRows, buckets: Buckets) -> ParquetRows | None:
        """Move out the stars that occur elsewhere too. None if no star is left."""
        channel = channels_of(stretch.file.sheet(), self._request)[0]
        start, stop = stretch.rows.start, stretch.rows.stop
        # Only a star past the limit makes a stretch so long that it needs several reads.
        reads = [
            slice(start + rows.start, start + rows.stop)
            for rows in blocks(stop - start, 4 * _POINTS_AT_ONCE)
        ]
        runs = pl.concat([id_runs(stretch.file, channel, rows) for rows in reads])
        numbers, too_long = buckets.find(runs["value"])
        moved = np.ones(len(runs), bool) if too_long.any() else numbers >= 0
        if not moved.any():
            return stretch
        shared = runs["value"].filter(moved).unique()
        for rows in reads:
            points = replace(stretch, rows=rows).read(self._request)
            if not moved.all():
                points = points.where(points.runs["id"].is_in(shared.implode()))
            self._waiting.append(points)
            self._n_waiting += len(points)
            if self._n_waiting >= _POINTS_AT_ONCE:
                self._scatter_waiting(buckets)
        return None if moved.all() else replace(stretch, elsewhere=shared.to_list())

    def _scatter(self, points: Points, buckets: Buckets) -> None:
        if points.runs.is_empty():
            return
        numbers, too_long = buckets.find(points.runs["id"])
        if too_long.any():
            refused = points.runs.filter(too_long).with_columns(problem=pl.lit(TOO_LONG))
            refused = refused.with_columns(pl.col("size", "kept") * 0)
            points = Points.concatenate(
                [points.take(np.flatnonzero(~too_long)), Points.empty(refused)]
            )
            numbers = np.concatenate([numbers[~too_long], numbers[too_long]])
        # Small buckets share a list, or the pieces on disk would be too many and too small.
        for shelf, part in points.split(numbers // max(_POINTS_AT_ONCE // self._points, 1)):
            self._spill.add(shelf, part)

    def _with_file_bands(self, points: Points) -> Points:
        if not self._file_bands:
            return points
        late = pl.col("file").replace_strict(self._file_bands, default=None, return_dtype=pl.String)
        return replace(points, runs=points.runs.with_columns(pl.col("file_band").fill_null(late)))
