"""Read one file of any format into points."""

import re
from collections.abc import Iterator

from starsieve.curves.cleaning import MAX_POINTS, TOO_LONG
from starsieve.curves.extraction import extract
from starsieve.curves.formats import parquet
from starsieve.curves.formats.aavso import AavsoFormat
from starsieve.curves.formats.astro import astropy_format, read_astropy
from starsieve.curves.formats.detector import NoLightCurve, channels_of
from starsieve.curves.formats.sheet import Sheet
from starsieve.curves.formats.text import TextFormat, blocks
from starsieve.curves.points import Points, fullest_band
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError
from starsieve.files.source import SMALL_BYTES, Source
from starsieve.files.text import decode
from starsieve.parallel import blocks as row_blocks
from starsieve.parallel import thread_imap

_POINTS_AT_ONCE = 400_000
_WIDE_CHARACTERS = (b"\xff\xfe", b"\xfe\xff")


def read_whole(source: Source, request: Request) -> Points:
    """All of a file, or the star that says why it could not be read."""
    try:
        return joined(list(read_blocks(source, request)), source.name)
    except StarsieveError as error:
        return Points.unread(source.name, error)


def joined(parts: list[Points], file: str) -> Points:
    """The blocks of one file as one."""
    points = Points.concatenate(parts)
    if points.runs.is_empty():
        return Points.none(file)
    return points.with_file_band(fullest_band(points.band_counts()))


def read_blocks(source: Source, request: Request) -> Iterator[Points]:
    """A file's points in bounded blocks."""
    head = source.head()
    if head.startswith(parquet.MAGIC):
        with parquet.damage_explained():
            yield from _parquet_blocks(parquet.ParquetFile.of(source), request)
    elif format_name := astropy_format(head):
        sheet = read_astropy(source.read(), format_name)
        yield extract(sheet, channels_of(sheet, request), source.name)
    else:
        yield from _text_blocks(source, request)


def holds_curves(source: Source, request: Request) -> bool:
    """Judge by the start of a file."""
    try:
        return bool(channels_of(_first_sheet(source, request), request))
    except StarsieveError:
        return False


def _first_sheet(source: Source, request: Request) -> Sheet:
    head = source.head()
    if head.startswith(parquet.MAGIC):
        with parquet.damage_explained():
            return parquet.ParquetFile.of(source).sheet()
    if format_name := astropy_format(head):
        return read_astropy(source.read(), format_name)
    _check_is_text(head)
    start = decode(source.head(SMALL_BYTES // 4))
    if len(start) > len(head):
        start = start.rpartition("\n")[0]
    return _text_format(start, source.name, request).sheet(start, 0)


def check_length(source: Source) -> None:
    """Refuse the text of one star that has too many lines, without holding or parsing it."""
    n_lines = 0
    for block in blocks(source):
        n_lines += block.count(b"\n")
        if n_lines > MAX_POINTS + 1000:
            raise StarsieveError(TOO_LONG)


def _parquet_blocks(file: parquet.ParquetFile, request: Request) -> Iterator[Points]:
    channels, n_rows = channels_of(file.sheet(), request), file.count_rows()
    if n_rows > MAX_POINTS and not channels[0].id:
        raise StarsieveError(TOO_LONG)
    step = int(_POINTS_AT_ONCE / file.points_a_row(channels, n_rows)) + 1
    for rows in row_blocks(max(n_rows, 1), step):
        yield extract(file.sheet(rows), channels, file.name)


def _text_blocks(source: Source, request: Request) -> Iterator[Points]:
    head = source.head()
    _check_is_text(head)
    whole = head.startswith(_WIDE_CHARACTERS)  # a newline byte may be half of a character
    texts = iter([decode(source.read())]) if whole else map(decode, blocks(source))
    start = next(texts)
    layout = _text_format(start, source.name, request)
    sheet = layout.sheet(start, 0)
    channels = channels_of(sheet, request)
    if len(start) > SMALL_BYTES and not channels[0].id:
        check_length(source)

    def numbered() -> Iterator[tuple[str, int]]:
        lines_before = max(start.count("\n"), 1)
        for text in texts:
            yield text, lines_before
            lines_before += text.count("\n")

    def parse(block: tuple[str, int]) -> Points:
        return extract(layout.sheet(*block), channels, source.name)

    yield extract(sheet, channels, source.name)
    yield from thread_imap(parse, numbered())


def _text_format(start: str, name: str, request: Request) -> AavsoFormat | TextFormat:
    if not start or start.isspace():
        raise StarsieveError("the file is empty. Check that it was saved whole.")
    aavso = None if request.columns else AavsoFormat.recognise(start)
    return aavso or TextFormat(start, name, request)


def _check_is_text(head: bytes) -> None:
    start = head[:2000].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not head:
        raise StarsieveError("the file is empty. Check that it was saved whole.")
    if re.search(rb"^(@relation\s|#1\.[23]\s|!series_)", head.lower(), re.MULTILINE):
        raise StarsieveError(
            "this is a table of features, not a light curve. `starsieve train` makes a model for "
            "such tables, to give with --model."
        )
    if start.startswith(b"<") and any(
        tag in start for tag in (b"html", b"<head", b"<body", b"<h1")
    ):
        raise StarsieveError(
            "this is an HTML page, perhaps a server's error message. Download the file again."
        )
    if b"\0" in head and not head.startswith(_WIDE_CHARACTERS):
        raise NoLightCurve(
            "this is a binary file of an unknown format. Save it as CSV, Parquet or FITS."
        )
