"""A bounded share of the input that holds whole stars, and can be read on any machine."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import polars as pl

from starsieve.curves.io.assembly import assemble
from starsieve.curves.io.formats.parquet import ParquetFile, damage_explained
from starsieve.curves.io.naming import origin_of
from starsieve.curves.io.points import Points
from starsieve.curves.io.reader import TextFile, points_of, read_texts
from starsieve.curves.lightcurves import LightCurves
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError


class ParquetRows(NamedTuple):
    """A stretch of a table."""

    file: ParquetFile
    rows: slice
    usual_band: str | None = None

    def read(self, request: Request) -> Points:
        origin = origin_of(self.file.name)
        try:
            with damage_explained():
                points = points_of(self.file.table(self.rows), origin, request)
        except StarsieveError as error:
            return Points.none(
                origin, f"rows {self.rows.start + 1:,} to {self.rows.stop:,}: {error}"
            )
        return points.with_columns(usual_band=pl.lit(self.usual_band, pl.String))


Item: TypeAlias = TextFile | ParquetRows | Points


@dataclass(frozen=True, eq=False)
class Partition:
    """Text files, stretches of Parquet rows, or points that had to be parsed to find their ids."""

    items: list[Item]
    request: Request
    has_positions: bool = False  # elsewhere in the input

    def __repr__(self) -> str:
        return f"<Partition of {len(self.items):,} pieces>"

    def fingerprint(self) -> str:
        """A digest of the files, rows and ids held. It is made without reading them."""
        digest = hashlib.sha256()
        for item in self.items:
            if isinstance(item, Points):
                held: object = item.runs["id", "file"].unique(maintain_order=True).write_csv()
            else:
                held = (
                    item.origin.file if isinstance(item, TextFile) else (item.file.name, item.rows)
                )
            digest.update(ascii(held).encode())
        return digest.hexdigest()

    def read(self) -> LightCurves:
        """The cleaned stars, in the order of the input."""
        curves = assemble(
            read_items(self.items, self.request), self.request, not self.has_positions
        )
        return replace(curves, has_positions=True) if self.has_positions else curves


def read_items(items: Sequence[Item], request: Request) -> Points:
    """Their points in their order. Text files of one layout are parsed together."""
    layouts, parts = defaultdict(list), []
    for item in items:
        if isinstance(item, TextFile):
            layouts[item.layout].append(item)
        else:
            parts.append(item.read(request) if isinstance(item, ParquetRows) else item)
    parts += [points for files in layouts.values() for points in read_texts(files, request)]
    points = Points.concatenate(parts)
    if not layouts or len(items) == 1:
        return points
    files = (i.origin.file if isinstance(i, TextFile) else i.runs["file"][0] for i in items)  # type: ignore[union-attr]
    places = points.runs["file"].cast(pl.Enum(list(dict.fromkeys(files)))).to_physical()
    return points.take(places.to_numpy().argsort(kind="stable"))
