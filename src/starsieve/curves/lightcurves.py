"""A batch of cleaned light curves in flat arrays."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.curves import clock
from starsieve.curves.bands import AllBands, gather, offsets_of
from starsieve.curves.cleaning import BAD_EXPOSURE, KEPT, OK, REASONS, clean
from starsieve.curves.gathering import (
    AFTER_A_SURVEY,
    BEFORE_A_BAND,
    BEFORE_A_SOURCE,
    BLANK_NOTES,
    clean_points,
    gather_stars,
)
from starsieve.curves.sources import Source
from starsieve.curves.star import Star
from starsieve.curves.units import directions, with_units
from starsieve.errors import StarsieveError, some_of

_NOTE_NAMES = BLANK_NOTES.dtype.names or ()
_CLOCK_MATTERS = 0.02  # of a period
_OTHER_CLOCKS = "times are not all heliocentric, and may be 8 minutes off"


class NoSuchStar(StarsieveError, KeyError):
    """No star has the id that was asked for."""

    __str__ = StarsieveError.__str__  # KeyError would put the message in quotes


def _note(name: str, meaning: str) -> Any:
    """The property that gives one of the notes on all stars: text as a list, else an array."""

    def values(curves: "LightCurves") -> Any:
        notes = curves._notes[name]
        return notes.tolist() if notes.dtype == object else notes

    return property(values, doc=meaning)


@dataclass(frozen=True, eq=False, repr=False)
class LightCurves:
    """Many stars. Star `i` owns the points `offsets[i]:offsets[i + 1]` of its main band.

    Attributes
    ----------
    time, value, error : ndarray of float64
        Ascending days, magnitudes, and errors, which are NaN throughout a curve that has none.
    offsets : ndarray of int64
    ids, status : list of str
        The status is "ok" for at least 10 points that vary, or else says why there is no class.
    has_positions : bool
        Whether the input gives `ra` and `dec`.

    Examples
    --------
    >>> curves = LightCurves.from_arrays([([3.0, 1.0, 2.0], [15.1, 15.3, 99.99])], ids=["a"])
    >>> curves.time, curves.dropped["placeholder such as 99.99"]
    (array([1., 3.]), array([1]))
    """

    time: Floats
    value: Floats
    error: Floats
    offsets: Integers
    ids: list[str]
    status: list[str]
    _notes: Array = field(default_factory=lambda: BLANK_NOTES[:0])
    _bands: AllBands | None = None  # None stands for the main band alone, from one camera
    has_positions: bool = False

    from_object: ClassVar[Callable[..., "LightCurves"]]  # a reader, so read.py supplies it

    unread = _note("unread", "The stars that stand for a file which could not be read.")
    files = _note("file", "The first file of each star, or '' for none.")
    bands = _note("band", "The main band of each star, or '' where the input does not state it.")
    time_zero = _note("time_zero", "What to add to each star's times for Julian dates, or NaN.")
    time_system = _note("time_system", "Each star's kind of date, such as 'BJD_TDB', or ''.")
    ra = _note("ra", "Right ascension in degrees, NaN where unknown.")
    dec = _note("dec", "Declination in degrees, NaN where unknown.")
    joined = _note("joined", "The other ids that were joined to each star, with commas between.")
    warnings = _note("warning", "What the reader doubts about each star, or ''.")
    calibrated = _note("calibrated", "The stars whose main band has a known survey's magnitudes.")
    clock_error = _note(
        "clock_error", "By how many days each star's times may stray from HJD's beat."
    )

    def __post_init__(self) -> None:
        if len(self._notes) != len(self.ids):
            object.__setattr__(self, "_notes", BLANK_NOTES.repeat(len(self.ids)))

    def __getstate__(self) -> dict[str, Any]:
        # NumPy pickles records that hold text one by one, which takes longer than all the points.
        return vars(self) | {"_notes": {name: self._notes[name] for name in _NOTE_NAMES}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _notes=BLANK_NOTES.repeat(len(state["ids"])))
        for name in _NOTE_NAMES:
            self._notes[name] = state["_notes"][name]

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<LightCurves: {len(self):,} stars, {len(self.time):,} points>"

    def __getitem__(self, star: int | str) -> Star:
        """One star, by its position or its id."""
        if isinstance(star, str) and star not in self.ids:
            raise NoSuchStar(f"No star has the id {star}. The ids are {some_of(self.ids, 5)}.")
        at = self.ids.index(star) if isinstance(star, str) else range(len(self))[star]
        points = slice(*self.all_bands.offsets[at : at + 2])
        time, value, error, band, _ = (column[points] for column in self.all_bands.columns)
        names = pl.Series(self.band_names(at)).gather(band)
        frame = pl.DataFrame({"time": time, "mag": value, "mag_err": error, "band": names})
        return Star(self.ids[at], self.status[at], float(self.ra[at]), float(self.dec[at]), frame)

    @classmethod
    def from_arrays(
        cls, curves: Iterable[Sequence[Any]], ids: Iterable[object] | None = None
    ) -> "LightCurves":
        """Clean arrays of single stars.

        Parameters
        ----------
        curves : iterable of (time, magnitude, error) or (time, magnitude)
            Days and magnitudes, unless an Astropy unit says otherwise: values in Jy or any
            other unit of flux become magnitudes relative to their median. Masks are honoured.
        ids : iterable, optional
            By default the stars are numbered from 0.
        """
        try:
            stars = [with_units(*curve) for curve in curves]
        except (TypeError, ValueError) as fault:
            raise StarsieveError(
                f"A curve is not two or three arrays of numbers ({fault}). Give a list with one "
                "(time, magnitude, error) or (time, magnitude) tuple a star."
            ) from fault
        columns = map(np.concatenate, zip(with_units([], []), *stars, strict=True))
        offsets = offsets_of([len(star[0]) for star in stars])
        return cls(*clean_points(list(columns), offsets, ids))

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
        """Clean flat arrays that hold many stars.

        Parameters
        ----------
        time, magnitude, error : array
            In days and magnitudes. `error` may be None.
        offsets : array of int
            Star `i` owns the points `offsets[i]:offsets[i + 1]`.
        ids : iterable, optional
        band, camera : array of int or str, optional
            Those of each point. A star's fullest band is its main one, and cameras are aligned.
        """
        columns = list(with_units(time, magnitude, error))
        return cls(*clean_points(columns, np.asarray(offsets, np.int64), ids, band, camera))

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
    def dropped(self) -> dict[str, Integers]:
        """For each reason, the points that each star's main band lost to it."""
        return dict(zip(REASONS[1:], self._notes["counts"].T[1:], strict=True))

    @property
    def absent_bands(self) -> list[str]:
        """The bands that the reader was asked for, and that none of these stars has."""
        return [band for band in "".join(self._notes["absent"][:1]).split(",") if band]

    def band_names(self, star: int) -> list[str]:
        """The bands of the star at this position, the main one first."""
        return (self._notes["band"][star] + self._notes["other_bands"][star]).split(BEFORE_A_BAND)

    def sources(self, star: int) -> list[Source]:
        """The `name` and `survey` of this star's sources, by their codes in `all_bands.camera`."""
        every, named = self.all_bands, self._notes["sources"][star].split(BEFORE_A_SOURCE)
        n_codes = every.camera[slice(*every.offsets[star:][:2])].max(initial=0) + 1
        named += [AFTER_A_SURVEY + str(code) for code in range(len(named), n_codes)]
        parts = (source.partition(AFTER_A_SURVEY) for source in named)
        return [Source(name or survey, survey) for survey, _, name in parts]

    def hjd(self, star: int, time: float) -> float:
        """One of this star's times as a heliocentric Julian date in UTC, or NaN if unknown."""
        date, system = time + self.time_zero[star], self._notes["time_system"][star]
        if clock.place_and_scale(system)[0] not in ("HJD", "BJD") or np.isnan(date):
            return np.nan
        towards = directions(self.ra[[star]], self.dec[[star]])
        return float(date + clock.to_hjd(np.array([date]), system, towards)[0])

    def cautions(self, periods: Floats) -> dict[int, list[str]]:
        """Short phrases on what reading left in doubt, by the position of each star with any.

        The clock is among them only where it matters at the star's entry in `periods`.
        """
        said = self._notes["cautions"]
        found = {star: said[star].split("; ") for star in np.flatnonzero(said).tolist()}
        for star in np.flatnonzero(self.clock_error > _CLOCK_MATTERS * periods).tolist():
            found.setdefault(star, []).append(_OTHER_CLOCKS)
        return found

    def curve(self, star: int, band: str | None = None) -> tuple[Floats, Floats, Floats]:
        """Time, magnitude and error of the star at this position, in its main band or in `band`."""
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

    def band_table(self) -> tuple[pl.Series, Integers]:
        """The `band_names` of all stars in one series, and the offsets of the stars in it."""
        listed = (self._notes["band"] + self._notes["other_bands"]).tolist()
        names = pl.Series("band", listed, pl.String).str.split(BEFORE_A_BAND)
        return names.explode(), offsets_of(names.list.len().to_numpy())

    def take(self, stars: Array | Sequence[int] | slice) -> Self:
        """The stars picked by positions, a mask or a slice."""
        picked = np.arange(len(self))[stars]
        points, offsets = gather(self.offsets, picked)
        return type(self)(
            self.time[points],
            self.value[points],
            self.error[points],
            offsets,
            [self.ids[star] for star in picked.tolist()],
            [self.status[star] for star in picked.tolist()],
            self._notes[picked],
            self._bands and self._bands.take(picked),
            self.has_positions,
        )

    def with_points(self, value: Floats, error: Floats | None = None) -> Self:
        """The same stars with other magnitudes, which are not cleaned again.

        Parameters
        ----------
        value, error : ndarray
            For each point of `all_bands`: its magnitude and, optionally, a new error.
        """
        every = self.all_bands
        error = every.error if error is None else error
        main = slice(None) if len(value) == len(self.value) else every.band == 0
        bands = self._bands and replace(every, value=value, error=error)
        return replace(self, value=value[main], error=error[main], _bands=bands)

    def keep_points(self, mask: Mask, error: Floats | None = None) -> "LightCurves":
        """The same stars with fewer points. The loss counts as "bad exposure".

        Parameters
        ----------
        mask, error : ndarray
            For each point of `all_bands`: whether to keep it and, optionally, a new error.
        """
        every, (names, first) = self.all_bands, self.band_table()
        sizes = np.bincount(first[:-1].repeat(every.n_points) + every.band, minlength=first[-1])
        errors = np.array(every.error if error is None else error, np.float64)
        reasons = np.where(mask, KEPT, BAD_EXPOSURE).astype(np.uint8)
        columns = every.time.copy(), every.value.copy(), errors, reasons, every.camera.copy()
        cleaned = clean(columns, offsets_of(sizes))
        cleaned.counts[first[:-1], 1:] += self._notes["counts"][:, 1:]
        star = np.arange(len(self)).repeat(np.diff(first))
        unusable = {at: self.status[at] for at in np.flatnonzero(~every.usable).tolist()}
        rank, notes = np.arange(len(sizes)), self._notes.copy()
        parts = gather_stars(cleaned, self.ids, star, names, rank, notes, unusable)
        return LightCurves(*parts, self.has_positions)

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
            np.concatenate([BLANK_NOTES[:0], *(batch._notes for batch in batches)]),
            AllBands.concatenate([batch.all_bands for batch in batches]) if has_bands else None,
            any(batch.has_positions for batch in batches),
        )
