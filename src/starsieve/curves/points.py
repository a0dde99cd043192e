"""Measurements as read, before they are gathered into stars and cleaned."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers
from starsieve.curves.naming import parse_name, printable

RUNS = pl.Schema(
    {
        "id": pl.String(),
        "stated": pl.Boolean(),  # the id is from the content, so other files may add to the star
        "file": pl.String(),
        "band": pl.String(),
        "file_band": pl.String(),  # the band with the most points in the whole file
        "is_flux": pl.Boolean(),
        "time_zero": pl.Float64(),
        "problem": pl.String(),
        "size": pl.Int64(),
        "kept": pl.Int64(),  # an estimate of what cleaning will leave
    }
)
_FILE_BAND = RUNS.names().index("file_band")
UNREAD = "unreadable"


@dataclass(frozen=True, eq=False)
class Points:
    """Each row of `runs` owns the next `size` points: those of one star, band and file.

    `value` is a magnitude, with any zero point where it comes from a flux. `reasons` says why
    the reader rejects a point.
    """

    runs: pl.DataFrame
    time: Floats
    value: Floats
    error: Floats
    reasons: Array

    def __len__(self) -> int:
        return len(self.time)

    def __reduce__(self) -> tuple[Any, ...]:
        """In a shuffled table nearly every point is a run, and the runs repeat each other."""
        return _unpacked, (self.runs.write_ipc(None, compression="lz4").getvalue(), *self.arrays)

    @classmethod
    def none(cls, file: str, problem: str | None = None) -> "Points":
        """A star without points that stands for a file."""
        run = {"id": parse_name(file).star, "stated": False, "file": printable(file), "band": ""}
        run |= {"is_flux": False, "problem": problem and printable(problem), "size": 0, "kept": 0}
        return cls.empty(pl.DataFrame([run], RUNS))

    @classmethod
    def unread(cls, file: str, cause: object) -> "Points":
        return cls.none(file, f"{UNREAD}: {str(cause).removeprefix(file).lstrip(':, ')}")

    @classmethod
    def empty(cls, runs: pl.DataFrame) -> "Points":
        return cls(runs, np.empty(0), np.empty(0), np.empty(0), np.empty(0, np.uint8))

    @classmethod
    def concatenate(cls, parts: Sequence["Points"]) -> "Points":
        if len(parts) == 1:
            return parts[0]
        arrays = zip(*(part.arrays for part in parts), strict=True)
        runs = pl.concat([part.runs for part in parts], rechunk=True)
        return cls(runs, *map(np.concatenate, arrays))

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.time, self.value, self.error, self.reasons

    @property
    def stated(self) -> bool:
        return self.runs["stated"].any()

    @property
    def offsets(self) -> Integers:
        return np.concatenate([[0], np.cumsum(self.runs["size"].to_numpy())])

    def take(self, runs: Integers) -> "Points":
        if np.array_equal(runs, np.arange(len(self.runs))):
            return self
        sizes = self.runs["size"].to_numpy()[runs]
        starts = np.cumsum(sizes) - sizes
        points = np.repeat(self.offsets[runs] - starts, sizes) + np.arange(sizes.sum())
        return Points(self.runs[runs], *(array[points] for array in self.arrays))

    def split(self, numbers: Integers) -> Iterator[tuple[int, "Points"]]:
        """Each of the runs' numbers, ascending, with the runs that have it."""
        order = np.argsort(numbers, kind="stable")
        ordered = self.take(order)
        found, starts = np.unique(numbers[order], return_index=True)
        offsets = ordered.offsets
        for number, start, stop in zip(found, starts, [*starts[1:], len(order)], strict=True):
            arrays = (array[offsets[start] : offsets[stop]] for array in ordered.arrays)
            yield int(number), Points(ordered.runs[int(start) : int(stop)], *arrays)

    def where(self, mask: pl.Series) -> "Points":
        return self.take(np.flatnonzero(mask.to_numpy()))

    def band_counts(self) -> dict[str, int]:
        """The points kept in each band, in the order in which the bands first occur."""
        bands = self.runs["band"]
        if bands.n_unique() == 1:
            return {bands[0]: int(self.runs["kept"].sum())}
        return dict(self.runs.group_by("band", maintain_order=True).agg(pl.sum("kept")).rows())

    def with_file_band(self, band: str | None) -> "Points":
        bands = pl.Series("file_band", [band] * len(self.runs), pl.String)
        return replace(self, runs=self.runs.clone().replace_column(_FILE_BAND, bands))


def _unpacked(runs: bytes, *arrays: Array) -> Points:
    return Points(pl.read_ipc(io.BytesIO(runs)), *arrays)


def fullest_band(counts: dict[str, int]) -> str | None:
    """On a tie the first by name, so that the order of the rows does not matter."""
    return min(counts, key=lambda band: (-counts[band], band), default=None)
