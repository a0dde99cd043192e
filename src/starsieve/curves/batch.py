"""A batch of cleaned light curves in flat arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.curves.cleaning import OK, REASONS, Cleaned, clean
from starsieve.curves.foreign import as_days, as_floats
from starsieve.errors import StarsieveError

# What reading found out about each star.
_NOTES = np.dtype(
    [
        ("file", object),
        ("band", object),
        ("time_zero", np.float64),
        ("unread", np.bool_),
        ("counts", np.int64, len(REASONS)),
    ]
)


@dataclass(frozen=True, eq=False, repr=False)
class LightCurves:
    """Star `i` owns the points `offsets[i]:offsets[i + 1]` of three float64 arrays.

    `time` is in days and ascending, `value` is a magnitude, and `error` is positive, or NaN
    throughout a curve that has none. `status` is "ok" for a curve of at least 10 points that
    vary, and otherwise the reason why the star can get no class.
    """

    time: Floats
    value: Floats
    error: Floats
    offsets: Integers
    ids: list[str]
    status: list[str]
    _notes: Array = field(default_factory=lambda: np.empty(0, _NOTES))

    def __post_init__(self) -> None:
        if len(self._notes) != len(self.ids):
            notes = np.zeros(len(self.ids), _NOTES)
            notes["file"], notes["band"], notes["time_zero"] = "", "", np.nan
            object.__setattr__(self, "_notes", notes)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<LightCurves: {len(self):,} stars, {len(self.time):,} points>"

    @classmethod
    def from_arrays(
        cls, curves: Iterable[Sequence[Any]], ids: Iterable[object] | None = None
    ) -> "LightCurves":
        """Clean `(time, magnitude, error)` or `(time, magnitude)` arrays, one tuple a star.

        Masks, units and any byte order are honoured. Without `ids`, stars are numbered from 0.
        """
        columns = [_columns(star, curve) for star, curve in enumerate(curves)]
        names = [str(name) for name in (range(len(columns)) if ids is None else ids)]
        if len(names) != len(columns):
            raise StarsieveError(f"{len(names)} ids for {len(columns)} curves. Give one id a star.")
        time, value, error = (
            np.concatenate([np.empty(0), *(curve[column] for curve in columns)])
            for column in range(3)
        )
        offsets = np.cumsum([0, *(len(curve[0]) for curve in columns)], dtype=np.int64)
        return from_cleaned(clean(time, value, error, offsets), names)

    @classmethod
    def from_object(
        cls,
        table: Any,
        band: str | None = None,
        columns: str | Mapping[str, str] | None = None,
        id: str | None = None,
    ) -> "LightCurves":
        """Read an Astropy `Table` or `TimeSeries`, a Lightkurve curve, or a pandas or Polars frame.

        Columns are recognised as in a file. A list or collection of tables gives one batch.
        `id` names the star of a table that has no id of its own.
        """
        from starsieve.curves.objects import read_objects

        return read_objects(table, band, columns, id)

    @property
    def n_points(self) -> Integers:
        return np.diff(self.offsets)

    @property
    def usable(self) -> Mask:
        return np.array([status == OK for status in self.status], dtype=bool)

    @property
    def unread(self) -> Mask:
        """The stars that stand for a file which could not be read."""
        return self._notes["unread"]

    @property
    def files(self) -> list[str]:
        """The first file of each star, or "" for none."""
        return self._notes["file"].tolist()

    @property
    def bands(self) -> list[str]:
        """The band of each star, or "" where the input does not state it."""
        return self._notes["band"].tolist()

    @property
    def time_zero(self) -> Floats:
        """What to add to each star's times for Julian dates. NaN where the format does not say."""
        return self._notes["time_zero"]

    @property
    def dropped(self) -> dict[str, Integers]:
        """For each reason, the points that each star lost to it."""
        return dict(zip(REASONS[1:], self._notes["counts"].T[1:], strict=True))

    def curve(self, star: int) -> tuple[Floats, Floats, Floats]:
        """Time, magnitude and error of one star."""
        star = range(len(self))[star]
        points = slice(self.offsets[star], self.offsets[star + 1])
        return self.time[points], self.value[points], self.error[points]

    def take(self, stars: Array | Sequence[int] | slice) -> Self:
        """The stars picked by positions, a mask or a slice."""
        picked = np.arange(len(self))[stars]
        counts = self.n_points[picked]
        offsets = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
        points = np.repeat(self.offsets[picked] - offsets[:-1], counts) + np.arange(offsets[-1])
        return type(self)(
            self.time[points],
            self.value[points],
            self.error[points],
            offsets,
            [self.ids[star] for star in picked],
            [self.status[star] for star in picked],
            self._notes[picked],
        )

    @classmethod
    def concatenate(cls, batches: Sequence[Self]) -> Self:
        counts = np.concatenate([[0], *(batch.n_points for batch in batches)])
        return cls(
            np.concatenate([np.empty(0), *(batch.time for batch in batches)]),
            np.concatenate([np.empty(0), *(batch.value for batch in batches)]),
            np.concatenate([np.empty(0), *(batch.error for batch in batches)]),
            np.cumsum(counts, dtype=np.int64),
            [star for batch in batches for star in batch.ids],
            [status for batch in batches for status in batch.status],
            np.concatenate([np.empty(0, _NOTES), *(batch._notes for batch in batches)]),
        )


def from_cleaned(cleaned: Cleaned, ids: list[str], **notes: Any) -> LightCurves:
    """Name cleaned curves, and attach what the reader knows of them."""
    time, value, error, offsets, status, counts = cleaned
    curves = LightCurves(time, value, error, offsets, ids, status)
    for name, values in {"counts": counts, **notes}.items():
        curves._notes[name] = values
    return curves


def _columns(star: int, curve: Sequence[Any]) -> tuple[Floats, Floats, Floats]:
    form = "Give a list with one (time, magnitude, error) or (time, magnitude) tuple a star."
    try:
        times, values, errors = (*curve, None) if len(curve) == 2 else curve
        time, value = as_days(times), as_floats(values)
        error = as_floats(np.nan if errors is None else errors)
    except (TypeError, ValueError) as fault:
        raise StarsieveError(
            f"Curve {star} is not two or three arrays of numbers. {form}"
        ) from fault
    if time.ndim != 1 or value.shape != time.shape or error.shape not in (time.shape, ()):
        shapes = ", ".join(str(column.shape) for column in (time, value, error))
        raise StarsieveError(f"Curve {star} has arrays of the shapes {shapes}. {form}")
    return time, value, np.broadcast_to(error, time.shape)
