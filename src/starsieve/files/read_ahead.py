"""Read small files a group at a time.

A disk serves many requests at once several times faster than one after another, so the system is
told of a whole group before the first of it is awaited.
"""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

from starsieve.files.listing import File
from starsieve.files.source import SMALL_BYTES, Source

GROUP = 64  # open at once; the strictest common limit is 256
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_advise = getattr(os, "posix_fadvise", None)


def read_ahead(files: Iterable[File]) -> Iterator[tuple[File, Source]]:
    """Each file with its source, which holds the bytes if it is small."""
    remaining = iter(files)
    while group := list(islice(remaining, GROUP)):
        sources = [Source(file.path, file.size, file.path) for file in group]
        _fill([source for source in sources if source.size <= SMALL_BYTES])
        yield from zip(group, sources, strict=True)


def _fill(sources: list[Source]) -> None:
    """A file that fails or has changed is left without bytes. Reading it then names the cause."""
    opened = []
    try:
        for source in sources:
            try:
                descriptor = os.open(source.name, _READ_ONLY)
                opened.append((source, descriptor))
                if _advise:
                    _advise(descriptor, 0, 0, os.POSIX_FADV_WILLNEED)
            except OSError:
                continue
        for source, descriptor in opened:
            try:
                data = os.read(descriptor, source.size + 1)
            except OSError:
                continue
            if len(data) == source.size:
                source.data = data
    finally:
        for _, descriptor in opened:
            os.close(descriptor)
