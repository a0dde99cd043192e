"""Measurements as read, before they are gathered into stars and cleaned."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from starsieve.arrays import Array, Integers
from starsieve.curves.bands import gather, offsets_of
from starsieve.curves.io.naming import Origin, printable

UNREAD = "unreadable"
RUNS = pl.Schema(
    {
        **dict.fromkeys(["id", "scope", "file", "band", "camera"], pl.String()),
        "usual_band": pl.String(),  # the one with the most points in the whole file
        "is_band_guessed": pl.Boolean(),
        "is_relative": pl.Boolean(),  # the magnitudes come from fluxes of no known scale
        "is_free": pl.Boolean(),  # those, and a mission's sectors: their zero means nothing
        "is_calibrated": pl.Boolean(),
        "survey": pl.String(),
        "time_system": pl.String(),
        "clock": pl.String(),  # the time system where it is stated, and not only guessed
        **dict.fromkeys(["time_zero", "typical_time", "ra", "dec"], pl.Float64()),
        **dict.fromkeys(["problem", "warning"], pl.String()),
        "size": pl.Int64(),
        "kept": pl.Int64(),  # an estimate of what cleaning will leave
    }
)


def as_runs(columns: dict[str, Any], n_runs: int) -> pl.DataFrame:
    """Fill in `RUNS` from arrays, and from single values that hold for all."""
    cells = ((name, columns.get(name), kind) for name, kind in RUNS.items())
    return pl.DataFrame(
        pl.Series(name, cell, kind)
        if isinstance(cell, np.ndarray | pl.Series)
        else pl.Series(name, [cell], kind).new_from_index(0, n_runs)
        for name, cell, kind in cells
    )


@dataclass(frozen=True, eq=False)
class Points:
    """Each row of `runs` owns the next `size` points: those of one star, band, camera and file.

    `columns` are time, magnitude, error, and the reason why the reader rejects a point.
    """

    runs: pl.DataFrame
    columns: Sequence[Array] = (*np.empty((3, 0)), np.empty(0, np.uint8))

    def __len__(self) -> int:
        return len(self.columns[0])

    def __reduce__(self) -> tuple[Any, ...]:
        """In a shuffled table nearly every point is a run, and the runs repeat each other."""
        return _unpacked, (self.runs.write_ipc(None, compression="lz4").getvalue(), self.columns)

    @classmethod
    def none(cls, origin: Origin, cause: object = None) -> "Points":
        """A star without points that stands for a file. With a `cause`, it could not be read."""
        run = origin._asdict() | {"id": origin.star, "size": 0, "kept": 0}
        run |= dict.fromkeys(["camera", "survey", "clock"], "")
        run |= dict.fromkeys(["is_free", "is_calibrated"], False)
        run["problem"] = cause and unread(origin.file, cause)
        return cls(as_runs(run | {"usual_band": origin.band, "ra": None, "dec": None}, 1))

    @classmethod
    def concatenate(cls, parts: Sequence["Points"]) -> "Points":
        if len(parts) == 1:
            return parts[0]
        columns = zip(*(part.columns for part in parts), strict=True)
        runs = pl.concat([part.runs for part in parts], rechunk=True)
        return cls(runs, [np.concatenate(column) for column in columns])

    @property
    def offsets(self) -> Integers:
        return offsets_of(self.runs["size"].to_numpy())

    def take(self, runs: Integers) -> "Points":
        if np.array_equal(runs, np.arange(len(self.runs))):
            return self
        points = gather(self.offsets, runs)[0]
        return Points(self.runs[runs], [column[points] for column in self.columns])

    def where(self, condition: pl.Expr) -> "Points":
        return self.take(np.flatnonzero(self.runs.select(condition).to_series()))

    def with_columns(self, **columns: Any) -> "Points":
        return replace(self, runs=self.runs.with_columns(**columns))

    def emptied(self, is_refused: pl.Expr) -> "Points":
        """Some runs stay as they are, but lose their points."""
        sizes = {name: pl.col(name) * ~is_refused for name in ("size", "kept")}
        return replace(self.with_columns(**sizes), columns=self.where(~is_refused).columns)

    def split(self, numbers: Integers) -> Iterator[tuple[int, "Points"]]:
        """Each of the runs' numbers, ascending, with the runs that have it."""
        order = np.argsort(numbers, kind="stable")
        ordered = self.take(order)
        found, starts = np.unique(numbers[order], return_index=True)
        offsets, edges = ordered.offsets, [*starts.tolist(), len(order)]
        for number, start, stop in zip(found.tolist(), edges, edges[1:], strict=False):
            columns = [column[offsets[start] : offsets[stop]] for column in ordered.columns]
            yield number, Points(ordered.runs[start:stop], columns)

    def with_usual_bands(self) -> "Points":
        """For whole files. On a tie the first by name, so that the order of rows does not count."""
        kept = pl.col("kept").sum().over("file", "band")
        fullest = pl.when(kept == kept.max().over("file")).then("band").min().over("file")
        is_simple = self.runs["file"].is_unique().all()
        return self.with_columns(usual_band="band" if is_simple else fullest)


def unread(file: str, cause: object) -> str:
    """The status of a star that could not be read."""
    return f"{UNREAD}: {printable(str(cause)).removeprefix(file).lstrip(':, ')}"


def _unpacked(runs: bytes, columns: Sequence[Array]) -> Points:
    return Points(pl.read_ipc(io.BytesIO(runs)), columns)
