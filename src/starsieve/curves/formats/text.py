"""Light curves in delimited text, with or without a header."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from starsieve.curves.formats.detector import NoLightCurve, names_a_curve
from starsieve.curves.formats.sheet import Sheet
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError
from starsieve.files.cells import to_numbers
from starsieve.files.delimited import read_delimited
from starsieve.files.layout import (
    BLANKS,
    HeaderTest,
    Layout,
    find_layout,
    is_comment,
    is_number,
    split_line,
)
from starsieve.files.source import Source

MAX_LINE_BYTES = 16 << 20
_BLOCK_BYTES = 4 << 20
_TOP_CHARACTERS = 1 << 20
_FEW_LINES = 16
_LINE_END = re.compile(r"\r\n?|\n")

_COMMA_ROW = re.compile(r" *-?\d+,\d+( +-?\d+(,\d+)?)+ *")
_UNITS_ROW = re.compile(r"\D+")
_FIRST_PLACES = (("time", "1"), ("mag", "2"), ("flux", "2"))


def blocks(source: Source) -> Iterator[bytes]:
    """A file's text in blocks of whole lines."""
    with source.open() as stream:
        rest = b""
        while block := stream.read(_BLOCK_BYTES):
            end = block.rfind(b"\n") + 1 or block.rfind(b"\r") + 1
            if len(rest) + len(block) * (not end) > MAX_LINE_BYTES:
                raise StarsieveError(
                    f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB. "
                    "Check that it is text, or save it as Parquet."
                )
            if len(block) < _BLOCK_BYTES:
                end = len(block)
            if end:
                yield rest + block[:end]
                rest = b""
            rest += block[end:]
        if rest:
            yield rest


class TextFormat:
    """How a file lays out its rows, as learned from its first block."""

    def __init__(self, start: str, name: str, request: Request) -> None:
        self.name, self.request = name, request
        start = start[:_TOP_CHARACTERS].lstrip("\ufeff")
        sample = _LINE_END.split(start, 40)[:40]
        self.decimal_commas = sum(map(bool, map(_COMMA_ROW.fullmatch, sample))) > len(sample) / 2
        lines = _LINE_END.split(start.replace(",", ".") if self.decimal_commas else start)
        self.is_header: HeaderTest = partial(names_a_curve, request=request)
        layout = find_layout(lines[:_FEW_LINES], self.is_header)
        if not self.is_header(layout.header) or layout.first_row > _FEW_LINES // 2:
            layout = find_layout(lines, self.is_header)
        self.layout = layout
        first_row = None if self.is_header(layout.header) else _first_bare_row(layout, lines)
        self.titled = first_row is None
        self.above = lines[: layout.first_row]
        has_units = any(map(_UNITS_ROW.fullmatch, lines[layout.first_row :][:1]))
        self.top = lines[: layout.first_row + has_units if first_row is None else first_row]
        if first_row is not None:
            width = len(split_line(lines[first_row], layout.separator))
            places = [f"column_{place + 1}" for place in range(width)]
            self.is_header, self.above = places.__eq__, [layout.separator.join(places)]

    def sheet(self, block: str, lines_before: int) -> Sheet:
        """The rows of a block that follows `lines_before` lines of the file."""
        if self.top and not lines_before:
            lines_before = len(self.top)
            block = "".join(_LINE_END.split(block, lines_before)[lines_before:])
        if self.decimal_commas:
            block = block.replace(",", ".")
        frame = _read_regular(block, self.layout) if self.titled else None
        if frame is None:
            text = "\n".join([*self.above, block.lstrip("\ufeff")])
            try:
                frame = read_delimited(text, self.name, is_header=self.is_header)
            except StarsieveError as error:
                raise _renumbered(error, lines_before - len(self.above)) from error
        sheet = Sheet.of_frame(frame, "\n".join(self.top))
        return sheet if self.titled else replace(sheet, aliases=self._by_place(frame))

    def _by_place(self, frame: pl.DataFrame) -> dict[str, str]:
        """Time, magnitude and error come first, as in the files of OGLE and VVV."""
        chosen = dict(self.request.columns)
        if frame.width > 3 and not chosen and not _starts_like_a_curve(frame):
            raise NoLightCurve(
                f"{frame.width} columns without a header, of which the first three are not time, "
                "magnitude and error. If it is a light curve, use --columns time=1,mag=2,err=3."
            )
        places = dict(zip(("time", "mag", "err"), frame.columns, strict=False))
        moved = any(chosen.get(role, place) != place for role, place in _FIRST_PLACES)
        return {role: name for role, name in places.items() if not (moved and role == "err")}


def _read_regular(block: str, layout: Layout) -> pl.DataFrame | None:
    """Rows as a program writes them need none of the care of `read_delimited`, nor its time."""
    mark, names, block = layout.separator, layout.header, block.rstrip("\r\n")
    oddities = (
        *"#\"'",
        mark + " ",
        " " + mark,
        "\n ",
        " \n",
        " \r",
        mark * 2 + "\n",
        mark.join(names),
    )
    *before, last_row = (line.split(mark) for line in block.rsplit("\n", 2)[-2:])
    may_be_footer = not (is_number(last_row[0]) or any(row[0] == last_row[0] for row in before))
    if (
        mark == BLANKS
        or len(set(names) - {""}) < len(names)
        or block.count(mark) != (block.count("\n") + 1) * (len(names) - 1)
        or any(oddity in block for oddity in oddities)
        or may_be_footer
    ):
        return None
    try:
        schema = dict.fromkeys(names, pl.String)
        return pl.read_csv(block.encode(), has_header=False, separator=mark, schema=schema)
    except pl.exceptions.PolarsError:  # a row is too long
        return None


def _first_bare_row(layout: Layout, lines: list[str]) -> int | None:
    """Where the rows start, if the line taken for a header is a row, a comment or a title."""
    if any(layout.header) and sum(map(is_number, layout.header[:4])) >= 2:
        return layout.first_row - 1
    for at in range(layout.first_row, len(lines)):
        cells = split_line(lines[at], layout.separator)
        if any(cells) and not is_comment(lines[at]):
            is_header = any(layout.header) and not is_comment(lines[layout.first_row - 1])
            is_header = is_header and len(cells) == len(layout.header)
            return None if is_header or sum(map(is_number, cells)) < 2 else at
    return None


def _starts_like_a_curve(frame: pl.DataFrame) -> bool:
    time, value, error = (to_numbers(frame.to_series(at)).fill_nan(None) for at in range(3))
    steps = time.diff().drop_nulls()
    is_time = (time > 1000).all() or (steps >= 0).sum() >= 0.9 * len(steps)
    is_error = error.is_between(0, 1).sum() > len(frame) / 2 and (error < 0).sum() < len(frame) / 10
    return is_time and is_error and (value.abs() > 2 * error).sum() > len(frame) / 2


def _renumbered(error: StarsieveError, shift: int) -> StarsieveError:
    def shifted(match: re.Match[str]) -> str:
        return f", line {int(match[1].replace(',', '')) + shift:,}:"

    return StarsieveError(re.sub(r", line ([\d,]+):", shifted, str(error), count=1))
