"""Bring together the files of a star that has one for each band, as in OGLE's `I/` and `V/`."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby
from operator import attrgetter
from typing import TypeVar

import numpy as np

from starsieve.curves.io.naming import origin_of
from starsieve.files.listing import File
from starsieve.files.source import Source
from starsieve.files.sources import sources_in
from starsieve.files.spill import Spill

Item = TypeVar("Item", File, Source)


def by_star(files: Iterable[File], main_band: str) -> Iterator[Source]:
    """Walk files and archives. A star comes where its file in `main_band` is, or else last."""
    walk = sources_in(_regrouped(files, attrgetter("path"), main_band))
    for archive, pairs in groupby(walk, lambda pair: pair[0].path != pair[1].name and pair[0]):
        sources = (source for _, source in pairs)
        yield from _regrouped(sources, attrgetter("name"), main_band) if archive else sources


def _regrouped(items: Iterable[Item], path: Callable[[Item], str], band: str) -> Iterator[Item]:
    """From the first file of a band on, all wait on disk, as its siblings may come at any time."""
    remaining = iter(items)
    for first in remaining:
        if origin_of(path(first)).band:
            break
        yield first
    else:
        return
    rows = array("q")  # a fraction of the memory of the names
    with closing(Spill()) as spill:
        for item in chain([first], remaining):
            origin = origin_of(path(item))
            is_main = origin.band.lower() in ("", band.lower())
            rows.extend((hash((origin.scope, origin.star)), not is_main, spill.add(item)))
        keys, is_other, places = np.reshape(rows, (-1, 3)).T
        order = np.argsort(is_other, kind="stable")
        _, leader, star = np.unique(keys[order], return_index=True, return_inverse=True)
        yield from map(spill.get, places[order[np.argsort(leader[star], kind="stable")]])
