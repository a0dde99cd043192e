"""Cut a big Parquet table into stretches that end where a star ends."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from starsieve.curves.extraction import extract
from starsieve.curves.formats.cells import labels
from starsieve.curves.formats.channel import Channel
from starsieve.curves.formats.parquet import ParquetFile
from starsieve.curves.naming import parse_name
from starsieve.curves.partition.census import Census
from starsieve.curves.partition.pieces import ParquetRows
from starsieve.curves.points import fullest_band
from starsieve.curves.request import Request
from starsieve.parallel import blocks, thread_imap

_POINTS_AT_ONCE = 500_000


def cut(
    file: ParquetFile, channels: list[Channel], request: Request, points: int, census: Census
) -> list[ParquetRows]:
    """Read the ids, enter them in the census, and return stretches of about `points` points."""
    n_rows = file.count_rows()
    weight = file.points_a_row(channels, n_rows)
    step = max(int(points / weight), 1)
    # Rows of lists have ids that are cheap to read, whatever their points weigh.
    reads = blocks(n_rows, _POINTS_AT_ONCE)
    runs = thread_imap(lambda rows: id_runs(file, channels[0], rows), reads)
    stretches, start = [], 0
    for group in _whole_runs(runs, step):
        sizes = (group["len"] * (weight / len(channels))).cast(pl.Int64)
        census.add(group["value"], sizes, in_place=True)
        stretches.append(slice(start, start := start + int(group["len"].sum())))
    band = None if request.bands else _file_band(file, channels, blocks(n_rows, step))
    return [ParquetRows(file, rows, band) for rows in stretches]


def id_runs(file: ParquetFile, channel: Channel, rows: slice) -> pl.DataFrame:
    """Each run of equal ids, as `value` and `len`."""
    ids = file.sheet(rows).fetch([channel.id or ""]).to_series()
    runs = ids.rle().struct.unnest()
    names = labels(runs["value"]).fill_null(channel.star or parse_name(file.name).star)
    return pl.DataFrame({"value": names, "len": runs["len"].cast(pl.Int64)})


def _whole_runs(reads: Iterator[pl.DataFrame], step: int) -> Iterator[pl.DataFrame]:
    """Regroup runs into about `step` rows, joining those that a read has cut in two."""
    held = pl.DataFrame(schema={"value": pl.String, "len": pl.Int64})
    for runs in reads:
        if len(held) and held["value"][-1] == runs["value"][0]:
            runs[0, "len"] += held["len"][-1]
            held = held[:-1]
        runs = pl.concat([held, runs])
        stretch = (runs["len"].cum_sum() - runs["len"]) // step
        start = 0
        for size in stretch.rle().struct.field("len")[:-1]:
            yield runs[start : (start := start + size)]
        held = runs[start:]
    if len(held):
        yield held


def _file_band(file: ParquetFile, channels: list[Channel], reads: list[slice]) -> str | None:
    """The band with the most points. None stands for the only one."""
    if len(channels) == 1 and not _has_several_bands(file, channels[0]):
        return None

    def count(rows: slice) -> dict[str, int]:
        return extract(file.sheet(rows), channels, file.name).band_counts()

    counts: Counter[str] = Counter()
    for found in thread_imap(count, reads):
        counts.update(found)
    return fullest_band(counts)


def _has_several_bands(file: ParquetFile, channel: Channel) -> bool:
    if not channel.band:
        return False
    seen: set[object] = set()
    for rows in blocks(file.count_rows(), _POINTS_AT_ONCE // 10):
        bands = file.sheet(rows).fetch([channel.band]).to_series()
        if bands.dtype.is_nested():
            return True
        seen.update(bands.unique())
        if len(seen) > 1:
            return True
    return False
