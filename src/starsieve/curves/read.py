"""Read light curves from files, folders, globs and archives."""

from collections.abc import Iterator
from typing import Any

from starsieve.curves.formats.held import is_table
from starsieve.curves.formats.plain import plain_layout
from starsieve.curves.lightcurves import LightCurves
from starsieve.curves.objects import read_objects
from starsieve.curves.partition.pieces import Partition
from starsieve.curves.partition.planning import plan
from starsieve.curves.reader import holds_curves
from starsieve.curves.request import Columns, Request
from starsieve.curves.summary import ReadSummary
from starsieve.errors import StarsieveError
from starsieve.files.listing import Inputs, list_files
from starsieve.files.source import Source
from starsieve.parallel import thread_imap


def read_curves(
    inputs: Inputs | Any,
    band: str | None = None,
    columns: Columns = None,
    match: float | None = None,
    one_star: bool = False,
    reference_mag: float | None = None,
) -> LightCurves:
    """Read and clean all the stars in files, folders, globs or archives, or in a table in memory.

    Without `band`, each file's fullest band is used. `columns` names unusual columns, as in
    `"time=T,mag=M,err=E,id=I"` or a dict. A file that cannot be read gives a star whose `status`
    says why; `StarsieveError` is raised only if no file can.
    """
    request = Request.parse(band, columns, match, one_star, reference_mag)
    if is_table(inputs) or (isinstance(inputs, list | tuple) and any(map(is_table, inputs[:1]))):
        return read_objects(inputs, request, None)
    return LightCurves.concatenate(list(iter_curves(inputs, *request)))


def iter_curves(
    inputs: Inputs,
    band: str | None = None,
    columns: Columns = None,
    match: float | None = None,
    one_star: bool = False,
    reference_mag: float | None = None,
) -> Iterator[LightCurves]:
    """Like `read_curves`, in batches of whole stars that keep memory flat."""
    tally = ReadSummary()
    partitions = plan(
        list_files(inputs), Request.parse(band, columns, match, one_star, reference_mag)
    )
    for curves in thread_imap(Partition.read, partitions):
        tally.add(ReadSummary.of(curves))
        yield curves
    tally.check_usable()
    tally.announce()


def looks_like_curves(source: Source, columns: Columns = None) -> bool:
    """Does the start of this file hold light curves, as opposed to a table of features?"""
    request = Request.parse(None, columns)
    try:
        return bool(plain_layout(source.head(), request)) or holds_curves(source, request)
    except StarsieveError:
        return False
