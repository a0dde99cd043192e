"""Parquet tables, long or nested, a stretch of rows at a time."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl

from starsieve.curves.io.formats.frames import polars_table
from starsieve.curves.io.raw_table import RawTable, keywords
from starsieve.errors import StarsieveError
from starsieve.files.source import Source

MAGIC = b"PAR1"
_SAMPLE_ROWS = 200
_LEAST_BYTES_A_POINT = 16


class ParquetFile(NamedTuple):
    name: str
    content: str | bytes  # a path, or the bytes themselves
    size: int

    @classmethod
    def of(cls, source: Source) -> "ParquetFile":
        if source.path is None or source.compressed:
            return cls(source.name, data := source.read(), len(data))
        return cls(source.name, str(Path(source.path).absolute()), source.size)

    def count_rows(self) -> int:
        return self._scan().select(pl.len()).collect().item()

    def table(self, rows: slice | None = None) -> RawTable:
        """Folders named like `band=g` add to the header."""
        folders = (unquote(part).partition("=") for part in Path(self.name).parts[:-1])
        header = keywords((key, value) for key, _, value in folders if value)
        return polars_table(self._scan(), header, rows)

    def points_a_row(self, time: str) -> float:
        """An estimate, from the first rows and from the size of the file."""
        n_rows = max(self.count_rows(), 1)
        sampled = self.table(slice(0, _SAMPLE_ROWS)).fetch([time], []).offsets[-1]
        if sampled <= min(_SAMPLE_ROWS, n_rows):
            return 1
        return max(sampled / min(_SAMPLE_ROWS, n_rows), self.size / _LEAST_BYTES_A_POINT / n_rows)

    def _scan(self) -> pl.LazyFrame:
        content = io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content
        return pl.scan_parquet(content, glob=False, hive_partitioning=False)


@contextmanager
def damage_explained() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise StarsieveError(
            f"this Parquet file is cut off or damaged ({cause}). Save or download it again."
        ) from error
