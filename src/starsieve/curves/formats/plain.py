"""The fast path: many files of nothing but numbers, parsed in one compiled call.

A file that is not strictly so is handed back, and goes to the general reader.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.compiled import bare_kernel, hot_step, step
from starsieve.curves.formats.detector import channels_of
from starsieve.curves.formats.sheet import Sheet
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError

_NUMBER = rb"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
_FIRST_ROW = re.compile(
    rb"[ \t]*N([ \t]+|, ?)N(?:[ \t]*(?:[ \t]|, ?)(N))?[ \t]*\r?\n".replace(b"N", _NUMBER)
)
_HEADER = re.compile(rb"#? *[A-Za-z][\w ,\t]{2,200}\r?\n")

_TAB, _NEWLINE, _RETURN, _SPACE, _COMMA, _PLUS, _MINUS, _POINT, _ZERO, _NINE = b"\t\n\r ,+-.09"
_A, _E, _N = b"aen"
_LOWER_CASE = 32
_POWERS = 10.0 ** np.arange(23)  # each is exact


class PlainLayout(NamedTuple):
    """Where the rows start, and the places of the columns in them; -1 is none."""

    start: int
    commas: int
    width: int
    time: int
    value: int
    error: int
    modified_julian: int = 0


_HEADERLESS = {
    (commas, width): PlainLayout(0, commas, width, 0, 1, 2 if width == 3 else -1)
    for commas in (False, True)
    for width in (2, 3)
}


def plain_layout(head: bytes, request: Request) -> PlainLayout | None:
    """Judge by the first line whether a file is one star's numbers and no more."""
    if row := _FIRST_ROW.match(head):
        layout = _HEADERLESS[row[1][0] == _COMMA, 3 if row[2] else 2]
        if row[0].startswith(b"0,1") and row[0].rstrip() in (b"0,1", b"0,1,2"):  # pandas' header
            layout = layout._replace(start=row.end())
        return None if request.columns else layout
    header = _HEADER.match(head)
    return header and _from_header(header[0], request)


@lru_cache(maxsize=256)
def _from_header(line: bytes, request: Request) -> PlainLayout | None:
    separator = "," if b"," in line else None
    names = [name.strip() for name in line.decode().lstrip("#").split(separator)]
    try:
        found, *others = channels_of(Sheet(names), request)
    except StarsieveError:
        return None
    if others or found.id or found.band or found.band_name or found.rules or found.is_flux:
        return None
    time, value = names.index(found.time), names.index(found.value)
    error = names.index(found.error) if found.error else -1
    is_modified = found.time_zero > 0
    return PlainLayout(len(line), bool(separator), len(names), time, value, error, is_modified)


def parse_plain(
    contents: Sequence[bytes], layouts: Array
) -> tuple[Floats, Floats, Floats, Integers, Mask]:
    """Time, value and error, the offsets of each file's rows, and which files were plain."""
    text = np.frombuffer(b"\n".join([*contents, b"\0\0\0"]), np.uint8)
    ends = np.cumsum([len(content) + 1 for content in contents])
    columns = np.empty((3, np.count_nonzero(text == _NEWLINE)))
    offsets = np.zeros(len(contents) + 1, np.int64)
    _parse(text, ends, layouts, columns, offsets, np.empty(layouts[:, 2].max() + 1))
    time, value, error = columns[:, : offsets[-1]]
    return time, value, error, offsets, np.diff(offsets) > 0


@bare_kernel
def _parse(
    text: Array, ends: Integers, layouts: Integers, columns: Floats, offsets: Integers, row: Floats
) -> None:
    """A file that breaks a rule gets no rows. Each file's last byte is a newline."""
    row[-1] = np.nan  # the error where there is none
    for file in range(len(ends)):
        at, end = (ends[file - 1] if file else 0) + layouts[file, 0], ends[file]
        commas, width = layouts[file, 1], layouts[file, 2]
        time, value, error = layouts[file, 3], layouts[file, 4], layouts[file, 5]
        n_rows, n_cells = offsets[file], 0
        while at < end:
            byte = text[np.uint64(at)]  # unsigned, which spares the test for a negative index
            if byte <= _SPACE:
                at += 1
                if byte == _NEWLINE and n_cells == width:
                    columns[0, n_rows], columns[1, n_rows] = row[time], row[value]
                    columns[2, n_rows] = row[error]
                    n_rows, n_cells = n_rows + 1, 0
                elif not (_is_blank(byte) or (byte == _NEWLINE and n_cells == 0)):
                    at = -1
                    break
                continue
            if n_cells == width:
                break
            number, at = _number(text, at)
            if at < 0:
                break
            row[np.uint64(n_cells)] = number
            n_cells += 1
            if commas and n_cells < width:
                if text[at] != _COMMA:
                    break
                at += 1
            elif text[np.uint64(at)] > _SPACE:
                break
        offsets[file + 1] = n_rows if at == end else offsets[file]


@hot_step
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB) | (byte == _RETURN)


@hot_step
def _number(text: Array, start: int) -> tuple[float, int]:
    """The correctly rounded number at `start`, and its end. That is -1 for a refusal."""
    first = text[np.uint64(start)]
    at = begin = start + ((first == _MINUS) | (first == _PLUS))
    mantissa, point = 0, -1  # the mantissa counts modulo 2**64
    while True:
        byte = text[np.uint64(at)]
        if np.uint64(byte - _ZERO) < np.uint64(10):
            mantissa = mantissa * 10 + (byte - _ZERO)
        elif byte == _POINT and point < 0:
            point = at
        else:
            break
        at += 1
    n_digits, scale = (at - begin, 0) if point < 0 else (at - begin - 1, at - point - 1)
    if 0 < n_digits <= 15 and byte | _LOWER_CASE != _E:
        number = mantissa / _POWERS[np.uint64(scale)]  # both are exact: it is rounded once
    else:
        number, at = _unusual_number(text, begin, at, mantissa, n_digits, scale)
    return -number if first == _MINUS else number, at


@step
def _unusual_number(
    text: Array, begin: int, at: int, mantissa: int, n_digits: int, scale: int
) -> tuple[float, int]:
    """NaN, an exponent, or up to 19 significant digits. The end is -1 for a refusal."""
    if n_digits == 0:
        is_nan = at == begin and text[at] | _LOWER_CASE == _N
        is_nan = is_nan and text[at + 1] | _LOWER_CASE == _A and text[at + 2] | _LOWER_CASE == _N
        return np.nan, at + 3 if is_nan else -1
    while text[begin] == _ZERO or text[begin] == _POINT:
        n_digits -= text[begin] == _ZERO
        begin += 1
    if text[at] | _LOWER_CASE == _E:
        sign = text[at + 1]
        first = at + 1 + (sign in (_MINUS, _PLUS))
        exponent, at = 0, first
        while _ZERO <= text[at] <= _NINE:
            exponent, at = exponent * 10 + (text[at] - _ZERO), at + 1
        if not 0 < at - first <= 3:
            return 0.0, -1
        scale += exponent if sign == _MINUS else -exponent
    if n_digits > 19 or abs(scale) >= len(_POWERS) or (scale < 0 and n_digits > 15):
        return 0.0, -1
    if n_digits <= 15:
        return mantissa * _POWERS[-scale] if scale < 0 else mantissa / _POWERS[scale], at
    number, is_sure = _long_quotient(mantissa, _POWERS[scale])
    return number, at if is_sure else -1


@step
def _long_quotient(mantissa: int, power: float) -> tuple[float, bool]:
    """Divide in twice the precision (Dekker 1971). Unsure only next to a tie in the rounding."""
    low = mantissa & 0x7FF
    high = float(np.uint64(mantissa - low))
    quotient = high / power
    product = quotient * power
    (q_high, q_low), (p_high, p_low) = _halves(quotient), _halves(power)
    lost = ((q_high * p_high - product) + q_high * p_low + q_low * p_high) + q_low * p_low
    correction = ((high - product) - lost + low) / power
    number = quotient + correction * (1 + 1e-13)
    return number, number == quotient + correction * (1 - 1e-13)


@step
def _halves(number: float) -> tuple[float, float]:
    """Two numbers of 26 bits whose sum is `number`, so that their products are exact."""
    scaled = number * (2.0**27 + 1)
    high = scaled - (scaled - number)
    return high, number - high
