"""Find the separator, the header and the first row of a light curve in text.

Little is done for each file: what a line means is worked out once, and then remembered.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from starsieve.errors import StarsieveError
from starsieve.files.layout import BLANKS, SEPARATORS, is_number, split_line

HeaderTest = Callable[[tuple[str, ...]], bool]

_LINE = re.compile(rb"[^\r\n]+")
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_HAS_A_NUMBER = re.compile(rb'(?:^|[\s,;|"\[])[-+<>]?\.?\d')
_COUNTS_COLUMNS = re.compile(rb"\W?0\W1(\W2)?\s*")  # as pandas names them
_BAND = re.compile(r"z?[ugrizy]['p]?|[UBVRIJHKG][cs]?|[BR]P|[co]|W[1-4]")
_MOST_LINES, _SAMPLE_ROWS, _SHORT_LINES = 5000, 20, 2000
_AAVSO = (
    *("JD", "Magnitude", "Uncertainty", "HQuncertainty", "Band", "Observer Code"),
    *(f"column_{place}" for place in range(7, 14)),
    *("Validation Flag", "Cmag", "Kmag", "HJD", "Star Name"),
)


class TextLayout(NamedTuple):
    """What files must share to be parsed together. Columns without a header are `column_1`, ..."""

    separator: str
    names: tuple[str, ...]
    point: str = "."
    units: tuple[str, ...] = ()
    band: str | None = None  # a column without a header that holds bands
    is_ragged: bool = False  # old AAVSO rows have 14 cells or more


def find_layout(data: bytes, is_header: HeaderTest, is_named: bool) -> tuple[TextLayout, int]:
    """The layout, and where its rows start. `is_named` says that the user names the columns.

    The header is the last line above the rows that `is_header` accepts, or else such a comment.
    """
    # Most files differ from their neighbours only in their digits.
    first = data.find(b"\n", 0, _SHORT_LINES) + 1
    second = data.find(b"\n", first, _SHORT_LINES) + 1
    if second and data[:1] == b"#" and b"\r" not in (comment := data[:first].rstrip(b"\r\n")):
        layout = _plain_layout(b"", data[first:second].translate(_DIGITS_TO_ZERO), is_header)
        if layout and not _may_name(comment, layout):
            return layout, first
    elif first and second:
        top = data[:first] if data[:1].isalpha() else b""
        shape = data[len(top) : second if top else first].translate(_DIGITS_TO_ZERO)
        if layout := _plain_layout(top, shape, is_header):
            return layout, len(top.rstrip(b"\r\n"))
    return _searched_layout(data, is_header, is_named)


@lru_cache(maxsize=1024)
def _plain_layout(top: bytes, shape: bytes, is_header: HeaderTest) -> TextLayout | None:
    """For a file that starts with a row of this shape, under the header `top` or under none."""
    top, shape = top.rstrip(b"\r\n"), shape.rstrip(b"\r\n")
    if b"\r" in top + shape or b"#" in shape:
        return None
    if top:
        bare = _bare_layout(top.translate(_DIGITS_TO_ZERO))
        header = None if bare and bare[1] else _header(top, is_header)
        return _fitted(header, shape, b"") if header and _HAS_A_NUMBER.search(shape) else None
    bare = _bare_layout(shape)
    return bare[0] if bare and bare[1] and len(bare[0].names) <= 3 and len(shape) >= 10 else None


def _searched_layout(data: bytes, is_header: HeaderTest, is_named: bool) -> tuple[TextLayout, int]:
    comments: list[re.Match[bytes]] = []
    header, start, units, title = None, 0, b"", None
    for line in islice(_LINE.finditer(data), _MOST_LINES):
        text = line[0]
        if text.lstrip().startswith(b"#") and not (header and _fitted(header, text, units)):
            comments.append(line)
            continue
        if not text.strip(b' \t,;|"'):
            continue
        if header and _HAS_A_NUMBER.search(text) and (layout := _fitted(header, text, units)):
            return layout, start
        bare = _bare_layout(text[:9999].translate(_DIGITS_TO_ZERO))
        is_row = bare is not None and bare[1]
        if not is_row and (named := _header(text, is_header)):
            header, start, units = named, line.end(), b""
        elif header and not bare and not units and _fitted(header, text, b""):
            start, units = line.end(), text
        elif bare and header:  # a first row that does not fit is a fault, which parsing reports
            if is_row or header.separator.encode() in text.replace(b" ", b""):
                return header, start
        elif bare and not (len(text) < 10 and _COUNTS_COLUMNS.fullmatch(text)):
            for comment in reversed(comments):
                named = _header(comment[0], is_header) if _may_name(comment[0], bare[0]) else None
                if named and (layout := _fitted(named, text, b"")):
                    return layout, comment.end()
            if title and _is_unknown_header(title[0], bare[0]) and line.start() <= title.end() + 2:
                return bare[0]._replace(names=_names(title[0], bare[0].separator)), title.end()
            if is_row or is_named:
                if len(bare[0].names) > 3 and not (is_named or bare[0].band or bare[0].is_ragged):
                    _check_columns(data, line.start(), bare[0])
                return bare[0], line.start()
        title = line
    headers = (_header(comment[0], is_header) for comment in reversed(comments))
    if header := header or next(filter(None, headers), None):
        return header, start
    first = next(_LINE.finditer(data), [b""])[0][:9999]
    return TextLayout(",", _names(first, max(SEPARATORS, key=first.decode("latin1").count))), start


@lru_cache(maxsize=1024)
def _header(text: bytes, is_header: HeaderTest) -> TextLayout | None:
    for separator in (*SEPARATORS, BLANKS):
        if separator.encode() in text and is_header(names := _names(text, separator)):
            return TextLayout(separator, names)
    return None


def _is_unknown_header(line: bytes, bare: TextLayout) -> bool:
    return _width(line, bare.separator) == len(bare.names) and not _HAS_A_NUMBER.search(line)


def _may_name(comment: bytes, bare: TextLayout) -> bool:
    """A cheap test that spares most comments the search for a survey's columns."""
    words = comment.lstrip(b"# \t")
    return b"," in words or 0 <= len(bare.names) - _width(words.rstrip(b";|"), bare.separator) <= 1


def _names(text: bytes, separator: str) -> tuple[str, ...]:
    line = text.decode(errors="replace").lstrip("# ").rstrip(separator + " ")
    line = re.sub(r"\s+(?=[(\[])", "", line) if separator == BLANKS else line  # `Time [h]`
    names: list[str] = []
    for place, name in enumerate(split_line(line, separator)[:9999], 1):
        names.append(name if name and name not in names else f"unnamed_{place}")
    return tuple(names)


def _width(text: bytes, separator: str) -> int:
    if b'"' in text:
        return len(split_line(text.decode(errors="replace"), separator))
    return len(text.split()) if separator == BLANKS else text.count(ord(separator)) + 1


def _fitted(header: TextLayout, row: bytes, units: bytes) -> TextLayout | None:
    """The header with this row's separator, if the row has a cell for each name."""
    for separator in (header.separator, BLANKS):  # ZTF puts commas in the header alone
        mark, names = separator.encode(), header.names
        width = _width(row, separator)
        if width > len(names):
            width = max(_width(row.rstrip(mark + b" "), separator), len(names))
        if width == len(names) + 1 and row.split(mark)[0].strip(b'"').isdigit() and b'"' in row:
            names = ("unnamed_0", *names)  # R leaves out the cell above its row names
        if width == len(names) and (separator == header.separator or row[:1] != b"#"):
            cells = tuple(split_line(units.decode(errors="replace"), separator)) if units else ()
            return TextLayout(separator, names, _point(row, separator), cells)
    return None


def _point(row: bytes, separator: str) -> str:
    return "," if separator != "," and b"," in row and b"." not in row else "."


@lru_cache(maxsize=1024)
def _bare_layout(shape: bytes) -> tuple[TextLayout, bool] | None:
    """For a line with two numbers: its columns by place, and whether it starts with the two."""
    line = shape.decode(errors="replace")
    has_decimal_commas = re.fullmatch(r"\s*-?0+,0+(\s+-?0+(,0+)?)+\s*", line)
    for separator in [BLANKS] if has_decimal_commas else (*SEPARATORS, BLANKS):
        cells = split_line(line, separator)
        numeric = [is_number(cell.lstrip("<>")) or cell[:5] == "0000-" for cell in cells]
        if sum(numeric) < 2:
            continue
        if len(cells) >= 14 and re.fullmatch(r"0{7}\.0*", cells[0]) and cells[4][:1].isalpha():
            return TextLayout(separator, _AAVSO, is_ragged=True), True
        lead = next(place for place, cell in enumerate(cells) if cell)
        places = (f"column_{place}" for place in range(1, len(cells) - lead + 1))
        names = (*(f"unnamed_{place}" for place in range(lead)), *places)
        band = (
            "column_4"
            if len(cells) == 4 and all(numeric[:3]) and _BAND.fullmatch(cells[3])
            else None
        )
        layout = TextLayout(separator, names, _point(shape, separator), band=band)
        return layout, all(numeric[lead : lead + 2])
    return None


def _check_columns(data: bytes, start: int, layout: TextLayout) -> None:
    """Time, magnitude and error come first, as in the files of VVV, or it is no light curve."""
    separator = None if layout.separator == BLANKS else layout.separator.encode()
    n_rows, n_good, before = 0, 0, -1e300
    for line in islice(_LINE.finditer(data, start), _SAMPLE_ROWS):
        cells = line[0].replace(layout.point.encode(), b".").strip(separator).split(separator, 3)
        try:
            time, value, error = (float(cell.strip(b'"')) for cell in cells[:3])
        except ValueError:
            continue
        n_good += (time > 1000 or time > before) and 0 < error < min(1, abs(value) / 2)
        n_rows, before = n_rows + 1, time
    if n_good <= 0.6 * n_rows:
        raise StarsieveError(
            f"{len(layout.names)} columns without a header, of which the first three are not time, "
            'magnitude and error. If it is a light curve, use `columns="time=1,mag=2,err=3"`.'
        )
