"""Stars whose ids stand in the files. Any later row or file may add to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from starsieve.curves.bands import offsets_of
from starsieve.curves.cleaning import MAX_POINTS, TOO_LONG
from starsieve.curves.io.formats.parquet import ParquetFile, damage_explained
from starsieve.curves.io.naming import origin_of
from starsieve.curves.io.points import Points, unread
from starsieve.curves.io.surveys import bands_of
from starsieve.curves.partition.id_index import IdIndex, keys_of
from starsieve.curves.partition.pieces import Item, ParquetRows, Partition
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError
from starsieve.files.source import Source
from starsieve.files.spill import Spill
from starsieve.parallel import blocks, thread_imap

_POINTS_AT_ONCE = 500_000
# A smaller Parquet file is read at once, like any other small file.
_BIG_TABLE_BYTES, _BIG_TABLE_ROWS = 1 << 18, 100_000


class PendingStars:
    """Takes in the whole input, then hands it out as whole stars in bounded partitions.

    Long stretches of a Parquet file that go to one partition are read from there. All other
    points wait on disk.
    """

    def __init__(self, request: Request, points: int) -> None:
        self._request, self._points = request, points
        self._index, self._spill = IdIndex(request), Spill()
        self._blocks: list[tuple[int, ParquetRows | None]] = []  # places of points, or of id runs
        self._usual_bands: dict[str, str | None] = {}  # of files that came in blocks
        self._faults: dict[str, str] = {}
        self._has_positions = False

    @property
    def is_empty(self) -> bool:
        return not self._blocks

    def add(self, points: Points) -> None:
        self._has_positions |= points.runs["ra"].null_count() < len(points.runs)
        self._index.add(points.runs)
        self._blocks.append((self._spill.add(points), None))

    def unless_many(self, name: str, parts: Iterator[Points]) -> Points | None:
        """A file's points, if they are one block or one star. Otherwise they are taken in."""
        origin, held, counts = origin_of(name), [], Counter[str]()
        try:
            for part in parts:
                held.append(part)
                if counts or (len(held) > 1 and "" in part.runs["scope"]):
                    for points in held:
                        self.add(points)
                        counts.update(_band_counts(points))
                    held = []
        except StarsieveError as error:  # what came before is only a part of each star
            self._faults[origin.file] = unread(origin.file, error)
            raise
        if counts:
            self._usual_bands[origin.file] = _fullest(counts)
            return None
        points = Points.concatenate(held)
        return points.with_usual_bands() if len(points.runs) else Points.none(origin)

    @damage_explained()
    def takes_in_place(self, source: Source) -> bool:
        """Take in a big Parquet table with ids by reading only those, if that is all it needs."""
        needs_all = self._request.match or self._request.one_star
        if needs_all or source.path is None or source.spool or source.compressed:
            return False
        file = ParquetFile.of(source)
        (band, *others), n_rows = bands_of(file.table(), self._request), file.count_rows()
        if not band.id or (file.size <= _BIG_TABLE_BYTES and n_rows <= _BIG_TABLE_ROWS):
            return False
        weight = (1 + len(others)) * file.points_a_row(band.time)
        stretches = [
            ParquetRows(file, r) for r in blocks(n_rows, int(_POINTS_AT_ONCE / weight) + 1)
        ]
        is_flat = weight == 1 and band.band is not None

        def id_runs(stretch: ParquetRows) -> tuple[pl.DataFrame, list[str | None]]:
            names = [band.id or "", *([band.band or ""] if is_flat else [])]
            (ids, codes), *bands = file.table(stretch.rows).fetch([], names).labels.values()
            runs = pl.Series(codes).rle().struct.unnest().cast(pl.Int64)
            runs = runs.with_columns(
                id=ids.gather(runs["value"]), size=pl.col("len") * round(weight)
            )
            runs = runs.with_columns(
                pl.col("id").fill_null(origin_of(file.name).star), scope=pl.lit("")
            )
            return runs["id", "scope", "size", "len"], [word for b in bands for word in b.words]

        places, bands = [], set()
        for runs, names in thread_imap(id_runs, stretches):
            self._index.add(runs)
            places.append(self._spill.add(pl.DataFrame([keys_of(runs), runs["len"]])))
            bands.update(names)
        counts = Counter[str]()
        if not self._request.bands and (others or len(bands) > 1 or (band.band and not is_flat)):
            for found in thread_imap(
                lambda rows: _band_counts(rows.read(self._request)), stretches
            ):
                counts.update(found)
        usual = [stretch._replace(usual_band=_fullest(counts)) for stretch in stretches]
        self._blocks += zip(places, usual, strict=True)
        self._has_positions |= band.ra is not None
        return True

    def partitions(self) -> Iterator[Partition]:
        if self.is_empty:
            return
        self._index.share_out(self._points, MAX_POINTS)
        # Small partitions share a list, or the pieces on disk would be too many and too small.
        per_shelf = max(_POINTS_AT_ONCE // self._points, 1)
        shelves: dict[int, list[int]] = defaultdict(list)
        in_place: dict[int, dict[int, list[Item]]] = defaultdict(lambda: defaultdict(list))
        for place, stretch in self._blocks:
            held = self._spill.get(place)
            if stretch and (parts := self._cut(stretch, held)):
                for number, rows in parts:
                    in_place[number // per_shelf][number].append(rows)
                continue
            points = self._complete(stretch.read(self._request) if stretch else held)
            for shelf, part in points.split(self._index.find(keys_of(points.runs))[0] // per_shelf):
                shelves[shelf].append(self._spill.add(part))
        for shelf in sorted({*shelves, *in_place}):
            items = in_place.pop(shelf, defaultdict(list))
            if shelf in shelves:
                points = Points.concatenate([*map(self._spill.get, shelves.pop(shelf))])
                for number, part in points.split(self._index.find(keys_of(points.runs))[0]):
                    items[number].append(part)
            for number in sorted(items):
                yield Partition(items[number], self._request, self._has_positions)

    def close(self) -> None:
        self._spill.close()

    def _cut(self, stretch: ParquetRows, runs: pl.DataFrame) -> list[tuple[int, ParquetRows]]:
        """The stretch's rows by partition, or nothing if they are too mixed to be read in place."""
        numbers, too_long = self._index.find(runs["key"])
        firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
        if too_long.any() or len(firsts) > 3 + 2 * _POINTS_AT_ONCE / self._points:
            return []
        edges = stretch.rows.start + offsets_of(runs["len"].to_numpy())[[*firsts, len(runs)]]
        parts = map(slice, edges[:-1].tolist(), edges[1:].tolist())
        return [
            (n, stretch._replace(rows=r))
            for n, r in zip(numbers[firsts].tolist(), parts, strict=True)
        ]

    def _complete(self, points: Points) -> Points:
        """Add what was known only at the end of a file or of the input."""
        for column, facts in (("usual_band", self._usual_bands), ("problem", self._faults)):
            if facts:
                late = pl.col("file").replace_strict(facts, default=None, return_dtype=pl.String)
                points = points.with_columns(**{column: pl.coalesce(late, column)})
        too_long = self._index.find(keys_of(points.runs))[1]
        if not too_long.any():
            return points
        refusal = pl.when(pl.lit(pl.Series(too_long))).then(pl.lit(TOO_LONG)).otherwise("problem")
        return points.with_columns(problem=refusal).emptied(pl.lit(pl.Series(too_long)))


def _band_counts(points: Points) -> dict[str, int]:
    return dict(points.runs.group_by("band").agg(pl.sum("kept")).rows())


def _fullest(counts: dict[str, int]) -> str | None:
    return min(counts, key=lambda band: (-counts[band], band), default=None)
