"""Light curves in delimited text: many files, or one block of a big one, as one table."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from starsieve.arrays import Integers
from starsieve.curves.bands import gather, offsets_of
from starsieve.curves.io.formats.cells import as_labels, floats, lost_digits, refuse_times, rows_of
from starsieve.curves.io.formats.text_layout import TextLayout
from starsieve.curves.io.formats.tokenizer import Cells, Dialect, tokenize
from starsieve.curves.io.raw_table import RawTable, Rows
from starsieve.errors import StarsieveError
from starsieve.files.cells import unguarded
from starsieve.files.source import Source
from starsieve.files.text import decode

MAX_LINE_BYTES = 16 << 20
BLOCK_BYTES = 4 << 20


def as_utf8(data: bytes) -> bytes:
    return data if data.isascii() else decode(data).replace("\xa0", " ").lstrip("\ufeff").encode()


def blocks(source: Source) -> Iterator[bytes]:
    """A file's text in blocks of whole lines."""
    if source.head(2) in (b"\xff\xfe", b"\xfe\xff"):  # a newline byte may be half a character
        source = Source(source.name, data=as_utf8(source.read()))
    with source.open() as stream:
        rest = b""
        while block := stream.read(BLOCK_BYTES):
            end = block.rfind(b"\n") + 1 or block.rfind(b"\r") + 1
            if len(rest) + len(block) * (not end) > MAX_LINE_BYTES:
                raise StarsieveError(
                    f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB. "
                    "Check that it is text, or save it as Parquet."
                )
            if end := len(block) if len(block) < BLOCK_BYTES else end:
                yield as_utf8(rest + block[:end])
                rest = b""
            rest += block[end:]
        if rest:
            yield as_utf8(rest)


def header_table(layout: TextLayout, is_moved: bool = False) -> RawTable:
    """The names alone. Without a header they are time, magnitude and, unless `is_moved`, error."""
    places = {"time": "column_1", "mag": "column_2", "err": None if is_moved else "column_3"}
    places["band"] = layout.band
    aliases = {role: name for role, name in places.items() if name in layout.names and name}
    units = dict(zip(layout.names, layout.units, strict=False))
    return RawTable(layout.names, units=units, aliases=aliases)


class TextRows:
    """The rows of files of one layout. Parsing fills `faults` with each file's bad rows."""

    def __init__(self, layout: TextLayout, contents: Sequence[bytes], starts: Sequence[int]):
        self.layout, self.contents, self.starts = layout, contents, starts
        self.faults: dict[int, tuple[int, int]] = {}  # how many, and the line of the first
        if layout.names[10:14:3] == ("Comments", "Validation Flag"):
            self.contents = [self._with_quoted_comments(content) for content in contents]
        bodies = [memoryview(text)[at:] for text, at in zip(self.contents, starts, strict=True)]
        self.offsets = offsets_of([len(body) + 1 for body in bodies])
        self.text = b"\n".join([*bodies, bytes(8)])

    def fetch(self, numbers: list[str], labels: list[str], id: str | None = None) -> Rows:
        cells, words = self._parse(numbers, labels, id)
        if numbers and words[cells.codes[0, :1]].str.starts_with("[").any():
            if len(self.contents) > 1:
                raise StarsieveError("files with a list in each cell are read one by one")
            cells, words = self._parse([], names := numbers + labels, id)
            return rows_of(pl.DataFrame([words[c] for c in cells.codes], names), numbers, labels)

        offsets, warning = np.append(0, cells.files[:, 0]), None
        rows = Rows(dict(zip(numbers, cells.numbers, strict=True)), {}, offsets)
        for name, codes in zip(labels, cells.codes[len(numbers) :], strict=True):
            own, codes = _own_words(words.alias(name), codes)
            rows.labels[name], warning = as_labels(own, codes), warning or lost_digits(own)
        for name, values, codes in zip(numbers, cells.numbers, cells.codes, strict=False):
            if len(words) > 1 and len(odd := np.flatnonzero(codes)):
                own, places = _own_words(words.alias(name), codes[odd])
                values[odd] = floats(own)[places]
                for start, stop in pairwise(offsets) if name == numbers[0] else ():
                    if stop > start + 1 and np.isnan(values[start:stop]).all():
                        refuse_times(words[codes[start:stop]].alias(name))
        return rows._replace(warning=warning)

    def _parse(
        self, numbers: list[str], labels: list[str], id: str | None
    ) -> tuple[Cells, pl.Series]:
        separator, names, point, *_, is_ragged = self.layout
        wanted = [names.index(name) for name in (*numbers, *labels)]
        if len(set(wanted)) < len(wanted):
            raise StarsieveError("a column has two roles. Give each its own with `columns=`.")
        slots = np.full(max(wanted) + 1, -1)
        slots[wanted] = np.arange(len(wanted))
        least, most = (14, 2**31) if is_ragged else (len(names), len(names))
        dialect = Dialect(ord(separator), ord(point), least, most, id == names[0])
        cells = tokenize(self.text, self.offsets[1:], dialect, slots, len(numbers))
        for file in np.flatnonzero(cells.files[:, 1]).tolist():
            _, n_bad, place = cells.files[file]
            above = self.contents[file][: self.starts[file] + place - self.offsets[file] + 1]
            self.faults[file] = n_bad, len(above.splitlines())

        # Each word is cut out with the byte after it, which then marks its end.
        places, ends = gather(
            (cells.words + np.array([0, 1])).ravel(), 2 * np.arange(len(cells.words))
        )
        letters = np.frombuffer(self.text, np.uint8)[places].clip(1)
        letters[ends[1:] - 1] = 0
        joined = (
            letters[:-1].tobytes().decode(errors="replace").replace('""', '"').replace("\1", "")
        )
        words = pl.Series([joined]).str.split("\0").explode()
        return cells, pl.select(unguarded(pl.lit(words))).to_series() if "'" in joined else words

    def _with_quoted_comments(self, content: bytes) -> bytes:
        """AAVSO's 11th cell is free text. If it holds separators, the 14th is not the flag."""
        mark, n_after = re.escape(self.layout.separator), len(self.layout.names) - 11
        cell = f'[^{mark}"\n]*'
        before, after = f"(?:{cell}{mark}){{10}}", f"(?:{mark}{cell}){{{n_after}}}"
        flag = f"(?:{cell}{mark}){{3}}[A-Z]{mark}"
        row = f'(?m)^(\\d{before})(?!{flag})({cell}{mark}[^"\n]*)({after})$'
        return re.sub(row.encode(), rb'\1"\2"\3', content)


def _own_words(words: pl.Series, codes: Integers) -> tuple[pl.Series, Integers]:
    """The words of one column, and each cell's place among them."""
    is_own = np.zeros(len(words), bool)
    is_own[codes] = True
    return words.filter(is_own), (is_own.cumsum() - 1).take(codes)
