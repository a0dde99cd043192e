"""Cut the input into partitions, the same ones on every run."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing

from starsieve.curves.io import reader
from starsieve.curves.io.formats import parquet, text
from starsieve.curves.io.naming import is_side_file, origin_of
from starsieve.curves.io.points import Points
from starsieve.curves.io.reader import TextFile
from starsieve.curves.partition.pending import PendingStars
from starsieve.curves.partition.pieces import Item, Partition, read_items
from starsieve.curves.partition.siblings import by_star
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError, some_of
from starsieve.files.listing import File
from starsieve.files.source import COMPRESSED, Source
from starsieve.files.spill import NoScratchSpace

log = logging.getLogger(__name__)

POINTS = 400_000
_BYTES_A_CELL, _MOST_CELLS = 8, 12
_POINTS_A_FILE_COSTS = 50


def plan(files: Iterable[File], request: Request, points: int = POINTS) -> Iterator[Partition]:
    """Partitions of about `points` points.

    Stars named after their files come first, as the walk meets them. Stars with stated ids
    follow once all ids are known, unless the whole input is one partition.
    """
    group: list[Item] = []
    skipped: list[str] = []
    size, is_first, last = 0, True, ""
    with closing(PendingStars(request, points)) as pending:
        for source in by_star(files, (*request.bands, "I")[0]):
            if size >= points and origin_of(source.name)[1:3] != origin_of(last)[1:3]:
                if own := _less_stated(group, pending, request):
                    yield Partition(own, request)
                group, size, is_first = [], 0, False
            item, last = _item(source, request, pending, skipped), source.name
            if isinstance(item, TextFile):
                width = min(max(len(item.layout.names), 3), _MOST_CELLS)
                size += item.source.size // (_BYTES_A_CELL * width) + _POINTS_A_FILE_COSTS
            elif item is not None:
                size += len(item) + _POINTS_A_FILE_COSTS
            group += [] if item is None else [item]
        if skipped:
            log.info("Skipped what is no light curve: %s.", some_of(skipped, 5))
        if own := group if is_first and pending.is_empty else _less_stated(group, pending, request):
            yield Partition(own, request)
        yield from pending.partitions()


def _less_stated(group: list[Item], pending: PendingStars, request: Request) -> list[Item]:
    """Move to `pending` the items whose stars may have points elsewhere."""

    def is_stated(item: Item) -> bool:
        if isinstance(item, TextFile):
            return not item.origin.scope or bool(reader.text_bands(item.layout, request)[0].id)
        return isinstance(item, Points) and "" in item.runs["scope"]

    marks = [bool(request.match or request.one_star) or is_stated(item) for item in group]
    if any(marks):
        pending.add(read_items([i for i, mark in zip(group, marks, strict=True) if mark], request))
    return [item for item, mark in zip(group, marks, strict=True) if not mark]


def _item(
    source: Source, request: Request, pending: PendingStars, skipped: list[str]
) -> TextFile | Points | None:
    """What a file adds to the group. None if it is skipped, or went to `pending`."""
    head = b""
    try:
        is_held = source.data is not None and not source.data.startswith(COMPRESSED)
        head = source.data or b"" if is_held else source.head(text.BLOCK_BYTES)
        if len(head) < text.BLOCK_BYTES and reader.is_text(head):
            data = text.as_utf8(head)
            if data is not source.data and source.compressed:
                source = Source(source.name, len(data), data=data)
            file = reader.recognise(source, data, request)
            if not ((file.start or request.columns) and is_side_file(source.name, b"")):
                return file
        if is_side_file(source.name, b""):
            skipped.append(source.name)
            return None
        if head.startswith(parquet.MAGIC) and pending.takes_in_place(source):
            return None
        return pending.unless_many(source.name, reader.read_blocks(source, request))
    except NoScratchSpace:
        raise
    except StarsieveError as error:
        if is_side_file(source.name, head[:2000]):
            skipped.append(source.name)
            return None
        return Points.none(origin_of(source.name), error)
