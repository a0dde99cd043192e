"""The compiled parser of delimited text. One call reads all the files of one layout."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import bare_kernel, hot_step, step

_TAB, _NEWLINE, _RETURN, _SPACE, _QUOTE, _HASH = b'\t\n\r "#'
_COMMA, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _A, _E, _N = b",+-.09aen"
_LOWER_CASE = 32
_POWERS = 10.0 ** np.arange(23)  # each is exact
_ONES, _LOW_BITS = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F
_RECENT = 1024


class Dialect(NamedTuple):
    separator: int  # a space stands for any blanks
    point: int
    least: int  # the cells that a row must have
    most: int  # and those that it may fill
    starts_with_id: bool  # then a row may start with "#"


class Cells(NamedTuple):
    """What is no number is a word: a row of `words`, which holds its start and end in the text."""

    numbers: Floats  # by slot and row
    codes: Integers  # each cell's word, or 0
    words: Integers
    files: Integers  # of each: where its rows end, its bad rows, and the first one's place


def tokenize(
    text: bytes, ends: Integers, dialect: Dialect, slots: Integers, n_numbers: int
) -> Cells:
    """Parse files that end at `ends`, each with a newline. Eight more bytes follow the last.

    Column `i` goes to `slots[i]`, or nowhere if that is -1. Slots from `n_numbers` on hold words.
    """
    data = np.frombuffer(text, np.uint8)
    eights = np.ndarray(len(text) - 7, "<i8", text, strides=1)
    n_lines = min(int(np.count_nonzero(data <= _RETURN)), len(data) // dialect.least) + 1  # at most
    n_slots = slots.max() + 1
    numbers, codes = np.empty((n_numbers, n_lines)), np.zeros((n_slots, n_lines), np.int32)
    words, files = np.empty((n_slots * n_lines + 1, 2), np.int64), np.zeros((len(ends), 3), int)
    recent = np.zeros((n_slots, _RECENT), np.int32)
    words[0] = 0
    n_words = _parse(data, eights, ends, dialect, slots, numbers, codes, words, recent, files)
    return Cells(numbers[:, : files[-1, 0]], codes[:, : files[-1, 0]], words[:n_words], files)


@bare_kernel
def _parse(
    text: Array,
    eights: Integers,
    ends: Integers,
    dialect: Dialect,
    slots: Integers,
    numbers: Floats,
    codes: Integers,
    words: Integers,
    recent: Integers,
    files: Integers,
) -> int:
    """Positions are unsigned where speed counts, which spares the test for a negative index."""
    separator, point, least, most, starts_with_id = dialect
    n_numbers, n_used, at, row, n_words = len(numbers), len(slots), 0, np.uint64(0), 1
    for file in range(len(ends)):
        while at < ends[file]:
            line = at = _after_blanks(text, at, separator)
            is_comment = text[np.uint64(at)] == _HASH
            if is_comment and not starts_with_id:
                at = _rest_of_line(eights, at, 0)[0]
            place = n_parsed = n_filled = 0
            has_time = has_words = is_surplus = False
            while not _ends_line(text[np.uint64(at)]) or (place and separator != _SPACE):
                if place == n_used and place < most and separator != _SPACE:
                    end, n_cells = _rest_of_line(eights, at, separator)
                    if place + n_cells == most:
                        at, place = end, most
                        break
                slot, end = slots[np.uint64(place)] if place < n_used else -1, -1
                if 0 <= slot < n_numbers:
                    numbers[np.uint64(slot), row], end = _number(text, at, point)
                    end = _cell_end(text, end, separator) if end >= 0 else end
                    n_parsed, has_time = n_parsed + (end >= 0), has_time | (end >= 0 and slot == 0)
                if end < 0:
                    if place >= most and text[at] == _HASH:  # a remark after the row
                        at = _rest_of_line(eights, at, 0)[0]
                        break
                    start, stop, end = _word(eights, text, at, ends[file], separator)
                    is_surplus |= place >= most and stop > start
                    if 0 <= slot < n_numbers:
                        numbers[slot, row], after = _number(text, start, point)
                        if after == stop:  # it stood in quotes
                            n_parsed, has_time, stop = n_parsed + 1, has_time | (slot == 0), start
                        else:
                            numbers[slot, row] = np.nan
                    if slot >= 0 and stop > start:
                        code = _code(eights, start, stop, words, n_words, recent, slot)
                        codes[np.uint64(slot), row], n_words = code, max(n_words, code + 1)
                        n_filled, has_words = n_filled + 1, True
                at, place = end, place + 1
                if _ends_line(text[np.uint64(at)]):
                    break
                at = _after_blanks(text, at + 1, separator)
            at += 1
            is_whole = place >= least and not is_surplus
            if is_whole and n_parsed + n_filled > 0 and (not is_comment or n_parsed > 1):
                for absent in range(place, n_used):
                    if 0 <= slots[absent] < n_numbers:
                        numbers[slots[absent], row] = np.nan
                row += np.uint64(1)
                continue
            for slot in range(len(codes) if has_words else 0):
                codes[slot, row] = 0
            if not (is_whole or is_comment) and (has_time or 2 * n_parsed >= max(n_numbers, 1)):
                files[file, 2] = files[file, 2] if files[file, 1] else line
                files[file, 1] += 1
        files[file, 0] = row
    return n_words


@hot_step
def _ends_line(byte: int) -> bool:
    return (byte == _NEWLINE) | (byte == _RETURN)


@hot_step
def _is_blank(byte: int, separator: int) -> bool:
    return (byte == _SPACE) | ((byte == _TAB) & (separator != _TAB))


@hot_step
def _after_blanks(text: Array, at: int, separator: int) -> int:
    while _is_blank(text[np.uint64(at)], separator):
        at += 1
    return at


@hot_step
def _cell_end(text: Array, at: int, separator: int) -> int:
    """The place of the separator or newline that follows, or -1 if the cell goes on."""
    byte = text[np.uint64(at)]
    if byte == separator or _ends_line(byte) or (byte == _TAB and separator == _SPACE):
        return at
    at = _after_blanks(text, at, separator)
    return at if text[at] == separator or _ends_line(text[at]) else -1


@hot_step
def _marks(eight: int, byte: int) -> int:
    """Of eight bytes at once: 1 for each that equals `byte`, and 0 for the others."""
    other = eight ^ (_ONES * byte)
    return ~(((other & _LOW_BITS) + _LOW_BITS) | other) >> 7 & _ONES


@hot_step
def _count(marks: int) -> int:
    return (marks & _ONES) * _ONES >> 56


@hot_step
def _rest_of_line(eights: Integers, at: int, separator: int) -> tuple[int, int]:
    """The end of the line and its cells from here on. A quote leaves their number unknown, -1."""
    n_cells, quotes = 1, 0
    while True:
        eight = eights[np.uint64(at)]
        ends = _marks(eight, _NEWLINE) | _marks(eight, _RETURN)
        before = (ends & -ends) - 1
        n_cells += _count(_marks(eight, separator) & before)
        quotes |= _marks(eight, _QUOTE) & before
        if ends:
            return at + _count(before), -1 if quotes else n_cells
        at += 8


@hot_step
def _word(
    eights: Integers, text: Array, at: int, last: int, separator: int
) -> tuple[int, int, int]:
    """The start and stop of a cell without its quotes and padding, and where it ends."""
    start = stop = at
    if text[np.uint64(at)] == _QUOTE:
        stop += 1
        while stop < last and (text[stop] != _QUOTE or text[stop + 1] == _QUOTE):
            stop += 1 + (text[stop] == _QUOTE)
        end = _cell_end(text, stop + 1, separator) if stop < last else -1
        if end >= 0:
            return start + 1, stop, end
    ends, tab = 0, _TAB if separator == _SPACE else separator
    while not ends:
        eight = eights[np.uint64(at)]
        ends = _marks(eight, _NEWLINE) | _marks(eight, _RETURN)
        ends |= _marks(eight, separator) | _marks(eight, tab)
        at += _count((ends & -ends) - 1)
    stop = at
    while stop > start and _is_blank(text[np.uint64(stop - 1)], separator):
        stop -= 1
    return start, stop, at


@hot_step
def _code(
    eights: Integers, start: int, stop: int, words: Integers, new: int, recent: Integers, slot: int
) -> int:
    """The row of an equal word that was met lately, or else `new`. Some words get several rows."""
    size = stop - start
    mask = -1 if size >= 8 else (1 << 8 * size) - 1
    last = max(size - 8, 0)
    ending = eights[np.uint64(start + last)] & mask
    place = np.uint64((ending * 0x2545F4914F6CDD1D) >> 40 & _RECENT - 1)
    code = np.uint64(recent[np.uint64(slot), place])
    other = words[code, 0]
    is_same = words[code, 1] - other == size and eights[np.uint64(other + last)] & mask == ending
    for shift in range(0, last, 8):
        is_same = is_same and eights[np.uint64(other + shift)] == eights[np.uint64(start + shift)]
    if is_same:
        return recent[np.uint64(slot), place]
    words[new, 0], words[new, 1], recent[slot, place] = start, stop, new
    return new


@hot_step
def _number(text: Array, start: int, mark: int) -> tuple[float, int]:
    """The correctly rounded number at `start`, and its end. That is -1 for a refusal."""
    first = text[np.uint64(start)]
    at = begin = start + ((first == _MINUS) | (first == _PLUS))
    mantissa, point = 0, -1  # the mantissa counts modulo 2**64
    while True:
        byte = text[np.uint64(at)]
        if np.uint64(byte - _ZERO) < np.uint64(10):
            mantissa = mantissa * 10 + (byte - _ZERO)
        elif byte == mark and point < 0:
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
    while text[begin] in (_ZERO, _POINT, _COMMA) and n_digits > 15:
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
