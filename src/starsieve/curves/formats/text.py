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
from starsieve.files.layout import HeaderTest, Layout, find_layout, is_comment, is_number
from starsieve.files.source import Source

MAX_LINE_BYTES = 16 << 20
_BLOCK_BYTES = 4 << 20
_TOP_CHARACTERS = 1 << 20
_LINE_END = re.compile(r"\r\n?|\n")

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
        self.is_header: HeaderTest = partial(self._is_header, request=request)
        lines = _LINE_END.split(start[:_TOP_CHARACTERS].lstrip("\ufeff"))
        layout = find_layout(lines, self.is_header)
        self.titled = self.is_header(layout.header) or not _starts_with_data(layout, lines)
        self.top = lines[: layout.first_row]
        if not self.titled:
            is_row = any(layout.header) and not is_comment(self.top[-1])
            self.top = self.top[:-1] if is_row else self.top
            self.places = [f"column_{place + 1}" for place in range(len(layout.header))]
            self.is_header = self.places.__eq__
            self.header = layout.separator.join(self.places)

    def sheet(self, block: str, lines_before: int) -> Sheet:
        """The rows of a block that follows `lines_before` lines of the file."""
        above = self.top if self.titled else [self.header]
        if not lines_before:
            lines_before = len(self.top)
            block = _LINE_END.split(block, lines_before)[-1] if self.top else block
            if self.top and block == self.top[-1]:  # the header was the last line
                block = ""
        try:
            frame = read_delimited("\n".join([*above, block]), self.name, is_header=self.is_header)
        except StarsieveError as error:
            raise _renumbered(error, lines_before - len(above)) from error
        sheet = Sheet.of_frame(frame, "\n".join(self.top))
        return sheet if self.titled else replace(sheet, aliases=self._by_place(frame))

    @staticmethod
    def _is_header(cells: list[str], request: Request) -> bool:
        return not all(map(is_number, cells[:2])) and names_a_curve(cells, request)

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


def _starts_with_data(layout: Layout, lines: list[str]) -> bool:
    """Is the line that was taken for a header a row, or a comment above the rows?"""
    if not any(layout.header) or 2 * sum(map(is_number, layout.header[:4])) >= 3:
        return True
    return is_comment(lines[layout.first_row - 1])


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
