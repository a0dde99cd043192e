"""A bounded share of the input that holds whole stars, and can be read on any machine."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from starsieve.arrays import Integers
from starsieve.curves.assembly import assemble, band_missing
from starsieve.curves.cleaning import clean
from starsieve.curves.extraction import FULL_JULIAN_DATES, extract
from starsieve.curves.formats.channel import HJD_ZERO, MJD_ZERO
from starsieve.curves.formats.detector import channels_of
from starsieve.curves.formats.parquet import ParquetFile, damage_explained
from starsieve.curves.formats.plain import PlainLayout, parse_plain
from starsieve.curves.lightcurves import LightCurves, from_cleaned
from starsieve.curves.naming import Name, matching_band, printable
from starsieve.curves.points import Points
from starsieve.curves.reader import read_whole
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError
from starsieve.files.source import Source


class PlainFile(NamedTuple):
    source: Source
    name: Name
    layout: PlainLayout


@dataclass(frozen=True)
class ParquetRows:
    """A stretch of a table, less the stars in `elsewhere`, which other stretches share."""

    file: ParquetFile
    rows: slice
    file_band: str | None = None
    elsewhere: Sequence[str] = ()

    def read(self, request: Request) -> Points:
        try:
            with damage_explained():
                sheet = self.file.sheet(self.rows)
                points = extract(sheet, channels_of(sheet, request), self.file.name)
        except StarsieveError as error:
            place = f"rows {self.rows.start + 1:,} to {self.rows.stop:,}"
            return Points.unread(self.file.name, f"{place}: {error}")
        if self.elsewhere:
            points = points.where(~points.runs["id"].is_in(self.elsewhere))
        return points.with_file_band(self.file_band)


Item: TypeAlias = PlainFile | ParquetRows | Points


@dataclass(frozen=True, eq=False)
class Partition:
    """Plain files, a stretch of Parquet rows, or points that had to be parsed to find their ids."""

    items: list[Item]
    request: Request

    def __repr__(self) -> str:
        return f"<Partition of {len(self.items):,} pieces>"

    def fingerprint(self) -> str:
        """A digest of the files, rows and ids held. It is made without reading them."""
        digest = hashlib.sha256()
        for item in self.items:
            if isinstance(item, PlainFile):
                held: object = item.source.name
            elif isinstance(item, ParquetRows):
                held = item.file.name, item.rows, sorted(item.elsewhere)
            else:
                held = item.runs["id", "file"].unique(maintain_order=True).write_csv()
            digest.update(ascii(held).encode())
        return digest.hexdigest()

    def read(self) -> LightCurves:
        """The cleaned stars, in the order of the input."""
        plain = {at: item for at, item in enumerate(self.items) if isinstance(item, PlainFile)}
        batches, places = [], []
        if plain:
            curves, parsed = _read_plain(list(plain.values()), self.request.bands)
            if len(parsed) == len(self.items):
                return curves
            batches.append(curves.take(parsed))
            places.append(np.array(list(plain))[parsed])
        done = set(places[0].tolist()) if places else set()
        rest = {at: self._points(item) for at, item in enumerate(self.items) if at not in done}
        curves, first_runs = assemble(Points.concatenate(list(rest.values())), self.request.bands)
        if not places:
            return curves
        owners = np.repeat(list(rest), [len(points.runs) for points in rest.values()])
        order = np.argsort(np.concatenate([*places, owners[first_runs]]), kind="stable")
        return LightCurves.concatenate([*batches, curves]).take(order)

    def _points(self, item: Item) -> Points:
        if isinstance(item, PlainFile):
            return read_whole(item.source, self.request)
        return item.read(self.request) if isinstance(item, ParquetRows) else item


def _read_plain(files: list[PlainFile], wanted: list[str]) -> tuple[LightCurves, Integers]:
    """A star for every file, and the positions of those that the fast path could read."""
    sources, names, layouts = zip(*files, strict=True)
    _, ids, bands = zip(*names, strict=True)
    numbers = {layout: at for at, layout in enumerate(set(layouts))}
    table = np.array(list(numbers), np.int64)[[numbers[layout] for layout in layouts]]
    lacking = {
        own
        for own in set(bands)
        if own and wanted and not any(matching_band(b, [own]) for b in wanted)
    }
    contents = [
        b"" if own in lacking else _content(source)
        for source, own in zip(sources, bands, strict=True)
    ]
    time, value, error, offsets, parsed = parse_plain(contents, table)

    first_time = np.full(len(files), np.nan)
    first_time[parsed] = time[offsets[:-1][parsed]]
    is_ogle = np.isin(bands, ["I", "V"]) & (table[:, 0] == 0) & (first_time < 20_000)
    zero = np.select(
        [first_time > FULL_JULIAN_DATES, table[:, -1] == 1, is_ogle],
        [0, MJD_ZERO, HJD_ZERO],
        np.nan,
    )
    cleaned = clean(time, value, error, offsets)
    paths = [printable(source.name) for source in sources]
    curves = from_cleaned(cleaned, list(ids), file=paths, band=pl.Series(bands), time_zero=zero)
    for at in np.flatnonzero(np.isin(bands, list(lacking))) if lacking else ():
        curves.status[at], parsed[at] = band_missing(" or ".join(wanted), [bands[at]]), True
    return curves, np.flatnonzero(parsed)


def _content(source: Source) -> bytes:
    try:
        return source.read()
    except StarsieveError:  # the general reader will name the cause
        return b""
