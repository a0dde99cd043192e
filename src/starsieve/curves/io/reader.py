"""Recognise a file or a table in memory, and read it into points."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from starsieve.curves.cleaning import MAX_POINTS, TOO_LONG
from starsieve.curves.io.band_columns import BandColumns
from starsieve.curves.io.doubts import unknown_ids
from starsieve.curves.io.extraction import extract
from starsieve.curves.io.formats import parquet, text
from starsieve.curves.io.formats.aavso_report import is_report, report_table
from starsieve.curves.io.formats.frames import held_table, is_table
from starsieve.curves.io.formats.text_layout import HeaderTest, TextLayout, find_layout
from starsieve.curves.io.matching import is_position
from starsieve.curves.io.naming import Origin, origin_of
from starsieve.curves.io.points import Points
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.io.surveys import bands_of
from starsieve.curves.io.surveys.comments import has_facts, with_comments
from starsieve.curves.request import Columns, Request
from starsieve.errors import StarsieveError
from starsieve.files.astro_frames import astropy_format, read_astropy
from starsieve.files.layout import is_number, with_header_on_one_line
from starsieve.files.source import SMALL_BYTES, Source
from starsieve.parallel import blocks, thread_imap

POINTS_AT_ONCE = 400_000
_HEADER_BYTES = 4096
_MARKED = (b"PAR1", b"SIMPLE  =", b"<", b"\\", b"|", b"# %ECSV", b"\xef")


class TextFile(NamedTuple):
    """A file of text whose layout is known, and whose rows begin at `start`."""

    source: Source
    origin: Origin
    layout: TextLayout
    start: int
    is_utf8: bool = False  # as it is stored


def looks_like_curves(source: Source, columns: Columns = None) -> bool:
    """Does the start of this file hold light curves, as opposed to a table of features?

    Parameters
    ----------
    source : Source
    columns : str or dict, optional
        As for `read_curves`.

    Returns
    -------
    bool

    Examples
    --------
    >>> looks_like_curves(Source("star.csv", data=b"mjd,mag\\n58000.1,15.2\\n"))
    True
    """
    request = Request.parse(None, columns)
    try:
        with parquet.damage_explained():
            if table := _typed_table(source):
                return bool(bands_of(table, request))
        return bool(recognise(source, text.as_utf8(source.head(SMALL_BYTES // 4)), request))
    except StarsieveError:
        return False


def is_text(head: bytes) -> bool:
    """Is this delimited text, with one layout throughout?"""
    if is_report(head):
        return False
    if head[:1].isdigit():
        return True
    is_marked = head[:64].lstrip().startswith(_MARKED)
    return not (
        is_marked and (head.startswith(parquet.MAGIC) or astropy_format(head, arrays=False))
    )


def recognise(source: Source, data: bytes, request: Request) -> TextFile:
    """Judge a text file by `data`, its start in UTF-8. Raises if it holds no light curve."""
    is_utf8 = data is source.data
    if data.find(b'"', 0, _HEADER_BYTES) >= 0:  # in Latin-1 each byte keeps its place
        top = with_header_on_one_line(data[:_HEADER_BYTES].decode("latin1"))
        data = top.encode("latin1") + data[_HEADER_BYTES:]
    try:
        layout, start = find_layout(data, _header_test(request), bool(request.columns))
        text_bands(layout, request)
    except StarsieveError:
        _explain(data[:65_536])
        raise
    origin = origin_of(source.name)
    if start and has_facts(data[:start]):
        origin = with_comments(origin, data[:start], "id" not in dict(request.columns))
    return TextFile(source, origin, layout, start, is_utf8)


@lru_cache(maxsize=256)
def text_bands(layout: TextLayout, request: Request) -> list[BandColumns]:
    chosen = dict(request.columns)
    is_moved = (chosen.get("time", "1"), chosen.get("mag", chosen.get("flux", "2"))) != ("1", "2")
    return bands_of(text.header_table(layout, is_moved), request)


def read_texts(files: Sequence[TextFile], request: Request) -> list[Points]:
    """Parse small files of one layout together. If that fails, halving finds the one at fault."""
    try:
        contents = [
            (file.is_utf8 and file.source.data) or text.as_utf8(file.source.read())
            for file in files
        ]
        points, faults = _parse(files, contents, request)
    except StarsieveError as error:
        if len(files) == 1:
            return [Points.none(files[0].origin, error)]
        half = len(files) // 2
        return read_texts(files[:half], request) + read_texts(files[half:], request)
    found = set(points.runs["file"])
    return [
        points.with_usual_bands(),
        *(_with_bad_rows(files[at], *fault, request) for at, fault in faults.items()),
        *(Points.none(file.origin) for file in files if file.origin.file not in found),
    ]


def read_blocks(source: Source, request: Request) -> Iterator[Points]:
    """The points of any one file, in bounded blocks."""
    head, origin = source.head(), origin_of(source.name)
    if is_text(head):
        yield from _text_blocks(source, request)
    elif head.startswith(parquet.MAGIC):
        with parquet.damage_explained():
            file = parquet.ParquetFile.of(source)
            bands, n_rows = bands_of(file.table(), request), file.count_rows()
            if n_rows > MAX_POINTS and not bands[0].id:
                raise StarsieveError(TOO_LONG)
            step = int(POINTS_AT_ONCE / len(bands) / file.points_a_row(bands[0].time)) + 1
            for rows in blocks(max(n_rows, 1), step):
                yield points_of(file.table(rows), origin, request)
    else:
        yield points_of(_whole_table(source.read()), origin, request)


def read_table(table: Any, name: str, request: Request, star: str | None) -> Points:
    """A table in memory."""
    if not is_table(table):
        raise StarsieveError(
            f"A {type(table).__name__} is no table. For arrays use LightCurves.from_arrays, "
            "and for files read_curves."
        )
    try:
        return points_of(held_table(table), origin_of(name), request, star).with_usual_bands()
    except StarsieveError as error:
        raise StarsieveError(f"Table {name}: {error}") from error


def points_of(table: RawTable, origin: Origin, request: Request, star: object = None) -> Points:
    """For the formats that have a header of keywords, which may give the position."""
    bands = bands_of(table, request)
    bands = bands if star is None else [replace(band, star=str(star)) for band in bands]
    ra, dec = np.array([table.number("ra_obj", "ra"), table.number("dec_obj", "dec")])
    origin = origin._replace(ra=ra, dec=dec) if is_position(ra, dec) else origin
    return _doubted(extract(table, bands, [origin], request), table, bands[0])


def _doubted(points: Points, table: RawTable, band: BandColumns) -> Points:
    warning = unknown_ids(table, band)
    return points.with_columns(warning=pl.lit(warning)) if warning else points


def _typed_table(source: Source) -> RawTable | None:
    if is_text(head := source.head()):
        return None
    if head.startswith(parquet.MAGIC):
        return parquet.ParquetFile.of(source).table()
    return _whole_table(source.read())


def _whole_table(data: bytes) -> RawTable:
    return report_table(data) if is_report(data) else held_table(*read_astropy(data))


def _parse(
    files: Sequence[TextFile], contents: Sequence[bytes], request: Request
) -> tuple[Points, dict[int, tuple[int, int]]]:
    layout, starts = files[0].layout, [file.start for file in files]
    bands, rows = text_bands(layout, request), text.TextRows(layout, contents, starts)
    table = RawTable(layout.names, partial(rows.fetch, id=bands[0].id))
    points = extract(table, bands, [file.origin for file in files], request)
    first = RawTable(layout.names, text.TextRows(layout, contents[:1], starts[:1]).fetch)
    return _doubted(points, first, bands[0]), rows.faults


def _text_blocks(source: Source, request: Request) -> Iterator[Points]:
    texts = text.blocks(source)
    file = recognise(source, first := next(texts, b""), request)
    if not text_bands(file.layout, request)[0].id:  # refuse it without holding or parsing it
        n_lines = 0
        for block in text.blocks(source):
            if (n_lines := n_lines + block.count(b"\n")) > MAX_POINTS + 1000:
                raise StarsieveError(TOO_LONG)

    def parse(block: bytes) -> tuple[Points, dict[int, tuple[int, int]], int]:
        own = file if block is first else file._replace(start=0)
        return *_parse([own], [block], request), block.count(b"\n") or block.count(b"\r")

    n_lines = n_bad = line = 0
    for points, faults, n_more in thread_imap(parse, chain([first], texts)):
        for count, own_line in faults.values():
            n_bad, line = n_bad + count, line or n_lines + own_line
        n_lines += n_more
        yield points
    if n_bad:
        yield _with_bad_rows(file, n_bad, line, request)


def _with_bad_rows(file: TextFile, n_bad: int, line: int, request: Request) -> Points:
    """The row that stands for the fault. In a file of one star, it becomes that star's status."""
    has_ids = text_bands(file.layout, request)[0].id
    cause = (
        f"line {line:,}: this row{f' and {n_bad - 1:,} more do' if n_bad > 1 else ' does'} not "
        f"have {len(file.layout.names):,} cells{'; the others were read' if has_ids else ''}. Give "
        "every row one cell a column, and put quotes around text that holds the separator."
    )
    origin = file.origin._replace(scope=file.origin.file) if has_ids else file.origin
    return Points.none(origin, cause)


@lru_cache(maxsize=16)
def _header_test(request: Request) -> HeaderTest:
    def names_a_curve(names: tuple[str, ...]) -> bool:
        try:
            time = bands_of(RawTable(names), request)[0].time
        except StarsieveError:
            return False
        return not (is_number(time) or time[:4].isdigit())

    return names_a_curve


def _explain(head: bytes) -> None:
    """Name what a file is, if that says more than the columns which it lacks."""
    start = head.lower().lstrip()
    if not start:
        raise StarsieveError("the file is empty. Check that it was saved whole.")
    if re.search(rb"^(@relation\s|#1\.[23]\s|!series_)", start, re.MULTILINE):
        raise StarsieveError(
            "this is a table of features, not a light curve. `starsieve train` makes a model for "
            "such tables, to give with `model=`."
        )
    if start.startswith(b"<") and re.search(rb"html|<head|<body|<h1", start[:2000]):
        raise StarsieveError(
            "this is an HTML page, perhaps a server's error message. Download the file again."
        )
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise StarsieveError("this is a workbook or a like document. Save the sheet as CSV.")
    if b"\0" in head:
        raise StarsieveError(
            "this is a binary file of an unknown format. Save it as CSV, Parquet or FITS."
        )
