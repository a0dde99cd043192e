"""Cut the input into partitions, the same ones on every run."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing

from starsieve.curves import reader
from starsieve.curves.formats import parquet
from starsieve.curves.formats.detector import channels_of
from starsieve.curves.formats.plain import plain_layout
from starsieve.curves.naming import Name, has_side_name, is_ogle_table, starts_like_results
from starsieve.curves.partition.pieces import Item, Partition, PlainFile
from starsieve.curves.partition.pool import Pool
from starsieve.curves.partition.siblings import one_band_a_star
from starsieve.curves.points import Points, fullest_band
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError, some_of
from starsieve.files.listing import File
from starsieve.files.source import COMPRESSED, HEAD_BYTES, Source
from starsieve.files.spill import NoScratchSpace

log = logging.getLogger(__name__)

POINTS = 400_000
_BYTES_A_POINT = 24
_POINTS_A_FILE_COSTS = 50
# A smaller Parquet file is read at once, like any other small file.
_BIG_TABLE_BYTES, _BIG_TABLE_ROWS = 1 << 18, 100_000


def plan(files: Iterable[File], request: Request, points: int = POINTS) -> Iterator[Partition]:
    """Partitions of about `points` points.

    Stars named after their files come first, as the walk meets them. Stars with stated ids
    follow once all ids are known, unless the whole input is one partition.
    """
    group: list[Item] = []
    skipped: list[str] = []
    size, is_first = 0, True
    with closing(Pool(request, points)) as pool:
        for source, name in one_band_a_star(files, next(iter(request.bands), None)):
            item = _item(source, name, request, pool, skipped)
            if item is None:
                continue
            group.append(item)
            weight = (
                item.source.size // _BYTES_A_POINT if isinstance(item, PlainFile) else len(item)
            )
            size += weight + _POINTS_A_FILE_COSTS
            if size >= points:
                if own := _less_stated(group, pool):
                    yield Partition(own, request)
                group, size, is_first = [], 0, False
        if skipped:
            log.info("Skipped what is no light curve: %s.", some_of(skipped, 5))
        if own := group if is_first and pool.is_empty else _less_stated(group, pool):
            yield Partition(own, request)
        if not pool.is_empty:
            yield from (Partition([piece], request) for piece in pool.pieces())


def _less_stated(group: list[Item], pool: Pool) -> list[Item]:
    own = []
    for item in group:
        if isinstance(item, Points) and item.stated:
            pool.add(item)
        else:
            own.append(item)
    return own


def _item(
    source: Source, name: Name, request: Request, pool: Pool, skipped: list[str]
) -> PlainFile | Points | None:
    """What a file adds to the group. None if it is skipped, or went to the pool."""
    head = b""
    try:
        is_held = source.data is not None and not source.data.startswith(COMPRESSED)
        head = source.data or b"" if is_held else source.head()
        if layout := plain_layout(head, request):
            return PlainFile(source if is_held else _measured(source, head), name, layout)
        if has_side_name(source.name) or (is_ogle_table(head) and not request.columns):
            skipped.append(source.name)
            return None
        if head.startswith(parquet.MAGIC) and _pooled_in_place(source, request, pool):
            return None
        return _parsed(source, request, pool)
    except NoScratchSpace:
        raise
    except StarsieveError as error:
        if starts_like_results(head) and not reader.holds_curves(source, request):
            skipped.append(source.name)
            return None
        return Points.unread(source.name, error)


def _measured(source: Source, head: bytes) -> Source:
    """A large or compressed plain file, once it is known to be within the limits."""
    if len(head) < HEAD_BYTES:
        return Source(source.name, len(head), data=head)
    reader.check_length(source)
    if source.compressed:
        data = source.read()
        return Source(source.name, len(data), data=data)
    return source


def _pooled_in_place(source: Source, request: Request, pool: Pool) -> bool:
    if source.path is None or source.spool or source.compressed:
        return False
    with parquet.damage_explained():
        file = parquet.ParquetFile.of(source)
        channels = channels_of(file.sheet(), request)
        is_big = file.size > _BIG_TABLE_BYTES or file.count_rows() > _BIG_TABLE_ROWS
        if is_big and channels[0].id:
            pool.add_table(file, channels)
            return True
    return False


def _parsed(source: Source, request: Request, pool: Pool) -> Points | None:
    held: list[Points] = []
    counts: Counter[str] = Counter()
    try:
        for block in reader.read_blocks(source, request):
            held.append(block)
            if counts or (len(held) > 1 and block.stated):
                for points in held:
                    pool.add(points)
                    counts.update(points.band_counts())
                held = []
    finally:
        if counts:
            pool.set_file_band(source.name, fullest_band(counts))
    return reader.joined(held, source.name) if held else None
