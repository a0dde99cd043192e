"""A batch of cleaned light curves in flat arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.curves.bands import AllBands, gather, offsets_of
from starsieve.curves.cleaning import (
    BAD_EXPOSURE,
    KEPT,
    MIN_POINTS,
    OK,
    REASONS,
    TOO_FEW,
    Cleaned,
    clean,
    statuses,
)
from starsieve.curves.foreign import as_days, as_floats
from starsieve.errors import StarsieveError, some_of

# What reading found out about each star, and what stands where it found nothing.
_UNKNOWN = {"file": "", "band": "", "other_bands": "", "joined": "", "time_system": ""}
_NOTES = np.dtype(
    [
        *((name, object) for name in _UNKNOWN),
        *((name, np.float64) for name in ("time_zero", "ra", "dec")),
        ("unread", np.bool_),
        ("counts", np.int64, len(REASONS)),
    ]
)
_BLANK = np.array([(*_UNKNOWN.values(), np.nan, np.nan, np.nan, False, 0)], _NOTES)
_BEFORE_A_NAME = "\x1f"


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
    _bands: AllBands | None = None  # None stands for the main band alone, from one camera
    has_positions: bool = False

    def __post_init__(self) -> None:
        if len(self._notes) != len(self.ids):
            object.__setattr__(self, "_notes", _BLANK.repeat(len(self.ids)))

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
        time, value, error = (
            np.concatenate([np.empty(0), *(curve[column] for curve in columns)])
            for column in range(3)
        )
        offsets = offsets_of([len(curve[0]) for curve in columns])
        return cls.from_points(time, value, error, offsets, ids)

    @classmethod
    def from_points(
        cls,
        time: Any,
        magnitude: Any,
        error: Any,
        offsets: Any,
        ids: Iterable[object] | None = None,
        band: Any = None,
        camera: Any = None,
    ) -> "LightCurves":
        """Clean flat arrays, in which star `i` owns the points `offsets[i]:offsets[i + 1]`.

        `band` and `camera` give an integer or a name for each point. A star's fullest band is
        its main one.
        """
        time, value, error = _columns(0, (time, magnitude, error))
        offsets = np.asarray(offsets, np.int64)
        sizes = np.diff(offsets)
        names = [str(name) for name in (range(len(sizes)) if ids is None else ids)]
        if len(names) != len(sizes):
            raise StarsieveError(f"{len(names)} ids for {len(sizes)} curves. Give one id a star.")
        if offsets[0] != 0 or offsets[-1] != len(time) or (sizes < 0).any():
            raise StarsieveError("`offsets=` must rise from 0 to the number of points.")
        if camera is not None:
            points = pl.DataFrame({"star": np.arange(len(sizes)).repeat(sizes), "camera": camera})
            code = pl.col("camera").rank("dense").fill_null(0)
            code = (code - code.min()).over("star").cast(pl.Int16)
            camera = points.select(code).to_series().to_numpy(writable=True)
        if band is None or not len(time):
            return from_cleaned(clean(time, value, error.copy(), offsets, None, camera), names)

        labels = pl.Series(band)
        bands = labels.unique().sort()
        codes = bands.search_sorted(labels).to_numpy()
        keys = np.arange(len(sizes)).repeat(sizes) * len(bands) + codes
        order = np.argsort(keys, kind="stable")
        counts = np.bincount(keys, minlength=len(sizes) * len(bands))
        camera = None if camera is None else camera[order]
        cleaned = clean(time[order], value[order], error[order], offsets_of(counts), None, camera)
        star, code = np.divmod(np.arange(len(counts)), len(bands))
        return from_cleaned(cleaned, names, star, bands.cast(pl.String).fill_null("")[code])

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
        from starsieve.curves.request import Request

        return read_objects(table, Request.parse(band, columns), id)

    @cached_property
    def all_bands(self) -> AllBands:
        """The points of every band."""
        if self._bands is not None:
            return self._bands
        band, camera = np.zeros((2, len(self.time)), np.int16)
        return AllBands(self.time, self.value, self.error, band, camera, self.offsets, self.usable)

    @property
    def n_points(self) -> Integers:
        """The points of each star in its main band."""
        return np.diff(self.offsets)

    @property
    def usable(self) -> Mask:
        """The stars whose status is "ok"."""
        return np.array(self.status, object) == OK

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
        """The main band of each star, or "" where the input does not state it."""
        return self._notes["band"].tolist()

    @property
    def time_zero(self) -> Floats:
        """What to add to each star's times for Julian dates. NaN where the format does not say."""
        return self._notes["time_zero"]

    @property
    def time_system(self) -> list[str]:
        """Each star's kind of date, such as "HJD", "BJD_TDB" or "MJD". "" where unknown."""
        return self._notes["time_system"].tolist()

    @property
    def ra(self) -> Floats:
        """Right ascension in degrees, NaN where unknown."""
        return self._notes["ra"]

    @property
    def dec(self) -> Floats:
        """Declination in degrees, NaN where unknown."""
        return self._notes["dec"]

    @property
    def joined(self) -> list[str]:
        """The other ids that `match` or `one_star` joined to each star, or "" for none."""
        return self._notes["joined"].tolist()

    @property
    def dropped(self) -> dict[str, Integers]:
        """For each reason, the points that each star's main band lost to it."""
        return dict(zip(REASONS[1:], self._notes["counts"].T[1:], strict=True))

    def band_names(self, star: int) -> list[str]:
        """The bands of one star, the main one first."""
        notes = self._notes[star]
        return [notes["band"], *notes["other_bands"].split(_BEFORE_A_NAME)[1:]]

    def curve(self, star: int, band: str | None = None) -> tuple[Floats, Floats, Floats]:
        """Time, magnitude and error of one star, in its main band or in `band`."""
        star = range(len(self))[star]
        if band is None:
            points = slice(self.offsets[star], self.offsets[star + 1])
            return self.time[points], self.value[points], self.error[points]
        names, every = self.band_names(star), self.all_bands
        alike = [at for at, name in enumerate(names) if name.lower() == band.lower()]
        if not alike:
            raise StarsieveError(f"{self.ids[star]} has no band {band}, only {some_of(names)}.")
        code = names.index(band) if band in names else alike[0]
        first, last = every.offsets[star : star + 2]
        points = slice(*first + np.searchsorted(every.band[first:last], [code, code + 1]))
        return every.time[points], every.value[points], every.error[points]

    def take(self, stars: Array | Sequence[int] | slice) -> Self:
        """The stars picked by positions, a mask or a slice."""
        picked = np.arange(len(self))[stars]
        points, offsets = gather(self.offsets, picked)
        return type(self)(
            self.time[points],
            self.value[points],
            self.error[points],
            offsets,
            [self.ids[star] for star in picked],
            [self.status[star] for star in picked],
            self._notes[picked],
            self._bands and self._bands.take(picked),
            self.has_positions,
        )

    def keep_points(self, mask: Mask, error: Floats | None = None) -> "LightCurves":
        """The same stars with only the points of `all_bands` where `mask` is true.

        `error` replaces the errors of all those points. The loss counts as "bad exposure".
        """
        every = self.all_bands
        others = pl.Series(self._notes["other_bands"].tolist(), dtype=pl.String)
        names = (pl.Series(self.bands, dtype=pl.String) + others).str.split(_BEFORE_A_NAME)
        n_bands = names.list.len().to_numpy().astype(np.int64)
        first = offsets_of(n_bands)
        sizes = np.bincount(first[:-1].repeat(every.n_points) + every.band, minlength=first[-1])
        reasons = np.where(mask, KEPT, BAD_EXPOSURE).astype(np.uint8)
        errors = np.array(every.error if error is None else error, np.float64)
        columns = every.time.copy(), every.value.copy(), errors
        cleaned = clean(*columns, offsets_of(sizes), reasons, every.camera.copy())
        cleaned.counts[first[:-1], 1:] += self._notes["counts"][:, 1:]
        kept = ("file", "joined", "time_system", "time_zero", "ra", "dec", "unread")
        curves = from_cleaned(
            cleaned,
            self.ids,
            np.arange(len(self)).repeat(n_bands),
            names.explode(),
            np.arange(len(sizes)),
            self.has_positions,
            **{name: self._notes[name] for name in kept},
        )
        for star in np.flatnonzero(~every.usable):
            curves.status[star], curves.all_bands.usable[star] = self.status[star], False
        return curves

    @classmethod
    def concatenate(cls, batches: Sequence[Self]) -> Self:
        """Batches, one after another."""
        has_bands = any(batch._bands for batch in batches)
        return cls(
            np.concatenate([np.empty(0), *(batch.time for batch in batches)]),
            np.concatenate([np.empty(0), *(batch.value for batch in batches)]),
            np.concatenate([np.empty(0), *(batch.error for batch in batches)]),
            np.cumsum(np.concatenate([[0], *(batch.n_points for batch in batches)])),
            [star for batch in batches for star in batch.ids],
            [status for batch in batches for status in batch.status],
            np.concatenate([np.empty(0, _NOTES), *(batch._notes for batch in batches)]),
            AllBands.concatenate([batch.all_bands for batch in batches]) if has_bands else None,
            any(batch.has_positions for batch in batches),
        )


def from_cleaned(
    cleaned: Cleaned,
    ids: list[str],
    star: Integers | None = None,
    band: pl.Series | None = None,
    rank: Array | None = None,
    has_positions: bool = False,
    **notes: Any,
) -> LightCurves:
    """Gather cleaned curves, each of one `star` and `band`, and attach what the reader knows.

    A star's bands are ordered by `rank`, then fullest first. Without `star`, a curve is a star.
    """
    time, value, error, camera, offsets, counts, varies = cleaned
    sizes = counts[:, KEPT]
    star = np.arange(len(ids)) if star is None else star
    order = np.lexsort((-sizes, star) if rank is None else (-sizes, rank, star))
    is_main = np.diff(star[order], prepend=-1) > 0
    is_used = is_main | (sizes[order] > 0)
    order, is_main = order[is_used], is_main[is_used]
    main, first = order[is_main], np.flatnonzero(is_main)
    if (np.diff(order) < 0).any():
        points = gather(offsets, order)[0]
        time, value, error, camera = (column[points] for column in (time, value, error, camera))
    status = statuses(counts[main], varies[main])
    filled = _BLANK.repeat(len(ids))
    for name, values in {"counts": counts[main], **notes}.items():
        filled[name] = values
    if band is not None:
        filled["band"] = band[main].to_numpy()

    every = None
    if len(order) > len(main) or camera.any():
        codes = (np.arange(len(order)) - first[star[order]]).astype(np.int16).repeat(sizes[order])
        ends = offsets_of(sizes[order])[np.append(first, len(order))]
        is_short = pl.Series(status, dtype=pl.String).str.starts_with(TOO_FEW).to_numpy()
        some_varies = np.logical_or.reduceat(varies[order].all(axis=1), first)
        usable = is_short & some_varies & (np.diff(ends) >= MIN_POINTS)
        usable |= np.array(status, object) == OK
        every = AllBands(time, value, error, codes, camera, ends, usable)
    if every and band is not None and len(order) > len(main):
        time, value, error = (column[every.band == 0] for column in (time, value, error))
        others = pl.DataFrame({"star": star[order], "band": _BEFORE_A_NAME + band[order]})
        names = others.group_by("star", maintain_order=True).agg(pl.col("band").slice(1))
        filled["other_bands"] = names["band"].list.join("").to_numpy()
    offsets = offsets_of(sizes[main])
    return LightCurves(time, value, error, offsets, ids, status, filled, every, has_positions)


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
