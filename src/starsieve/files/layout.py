"""Find the separator and the header of a delimited file, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

BLANKS = " "
SEPARATORS = ("\t", ";", "|", ",")  # on a tie the first wins: commas also stand in numbers
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 200_000
_NUMBER = re.compile(r"[+\-−]?(\d[\d.,]*|[.,]\d+)([eEdD][+-]?\d+)?|[+-]?(nan|inf)", re.IGNORECASE)
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_CELL = r'(?:"(?:[^"]|""){0,200}+"|[^"\r\n,;\t|]*+)'
_QUOTED_HEADER = re.compile(rf'(?:#.*\n|[^"\n\d]*+\n){{0,50}}+((?:{_CELL}[,;\t|])++{_CELL})\r?\n')

HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Layout:
    """`header` has an entry for each column, "" where the file names none."""

    separator: str
    header: list[str]
    first_row: int  # a position among the lines


def find_layout(lines: Sequence[str], is_header: HeaderTest | None = None) -> Layout:
    """Without `is_header`, or if it accepts no line, the first full row of text is the header."""
    sample = _sample(lines)
    body = [line for line in sample.values() if not is_comment(line)]
    separator, width = _find_separator(body or list(sample.values()))
    rows = {at: split_line(line.lstrip("# "), separator) for at, line in sample.items()}
    rows = {at: cells for at, cells in rows.items() if any(cells)}
    if is_header:
        for at, cells in rows.items():
            fits = len(cells) == width or (len(cells) >= width - 1 and not is_comment(lines[at]))
            if fits and is_header(cells):
                return _with_header(separator, cells, width, at, rows)
    full = [at for at in rows if not is_comment(lines[at]) and _is_full(rows[at], width)]
    if not full:
        return Layout(separator, [""] * width, 0)
    # A title may have as many cells as the table, but an empty row sets it apart.
    is_title = len(full) > 2 and full[0] + 1 not in rows and full[1] + 1 in rows
    is_title = is_title and not any(map(is_number, rows[full[1]])) and width <= 3
    first = full[1] if is_title else full[0]
    above = max((at for at in rows if at < first and is_comment(lines[at])), default=None)
    if above is not None and len(rows[above]) == width and _looks_like_data(rows[first]):
        first = above
    if _is_data(rows[first], [rows[at] for at in full[1:] if len(rows[at]) == len(rows[first])]):
        return Layout(separator, [""] * width, first)
    return _with_header(separator, rows[first], width, first, rows)


def with_header_on_one_line(text: str) -> str:
    """The text with blanks for the line breaks in its quoted names, as spreadsheets write them."""
    found = _QUOTED_HEADER.match(text)
    if not found or "\n" not in found[1] or re.search(r"[,;\t|][-+]?\.?\d+\.\d", found[1]):
        return text
    before, joined = text[: found.start(1)], re.sub(r"[\r\n]", " ", found[1])
    above = [line for line in before.splitlines() if not is_comment(line)]
    for separator in ",;\t|":
        width = len(split_line(joined, separator))
        if width > 1 and any(sum(map(bool, split_line(it, separator))) == width for it in above):
            return text  # the header is above, and this is the first row
    return before + joined + text[found.end(1) :]


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, without quotes and padding."""
    if separator == BLANKS:
        return [word or quoted.replace('""', '"') for quoted, word in _WORD.findall(line)]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _sample(lines: Sequence[str]) -> dict[int, str]:
    """The first lines that hold anything, by position. Comments do not count towards the size."""
    sample: dict[int, str] = {}
    n_rows = size = 0
    for at, line in enumerate(islice(lines, 50 * _SAMPLE_LINES)):
        if line.strip(" \t,;|"):
            sample[at] = line
            n_rows, size = n_rows + (not is_comment(line)), size + len(line)
        if n_rows >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and n_rows >= 8):
            break
    return sample


def _find_separator(lines: list[str]) -> tuple[str, int]:
    """The separator that gives the most lines one width above one, and that width."""
    present = [mark for mark in SEPARATORS if any(mark in line for line in lines)]
    best, best_width, most = ",", 1, 0
    for separator in [*present, BLANKS]:
        if most == len(lines):
            break
        if separator == BLANKS and 2 * most > len(lines) and not _only_in_numbers(best, lines):
            break
        widths = Counter(len(split_line(line, separator)) for line in reversed(lines))
        n_whole = widths.pop(1, 0)
        if widths:
            width, count = widths.most_common(1)[0]
            if count > most and (count > n_whole or (separator != BLANKS and count > 1)):
                best, best_width, most = separator, width, count
    return best, best_width


def _only_in_numbers(mark: str, lines: list[str]) -> bool:
    words = [word for line in lines for word in line.split() if mark in word]
    return mark == "," and all(word.count(",") == 1 and word[-1].isdigit() for word in words)


def _is_full(cells: list[str], width: int) -> bool:
    """Whether this is more than a title, padded with separators or not."""
    n_filled = sum(map(bool, cells))
    if len(cells) == width and not cells[0]:
        n_filled += 1  # the corner above the row names
    if width == 2 and len(cells) == 1:
        return False
    return len(cells) >= width - 1 and 2 * n_filled > width


def _looks_like_data(cells: list[str]) -> bool:
    return 2 * sum(map(is_number, cells)) >= len(cells)


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """Numbers, and text that recurs below; but not the 0, 1, 2, ... of a header by pandas."""
    counted = [str(position) for position in range(len(cells))]
    if len(cells) > 3 and cells in (counted, ["", *counted[:-1]]):
        return False
    below = [row for row in below if row != cells]
    return any(map(is_number, cells)) and all(
        is_number(cell) or cell in ("", "?", "NA") or any(row[at] == cell for row in below)
        for at, cell in enumerate(cells)
    )


def _with_header(
    separator: str, cells: list[str], width: int, at: int, rows: dict[int, list[str]]
) -> Layout:
    below = [row for place, row in rows.items() if place > at and len(row) == width]
    row_names = {row[0] for row in below if "." not in row[0] or not is_number(row[0])}
    if len(cells) == width - 1 and len(row_names) == len(below) and any(row[-1] for row in below):
        cells = ["", *cells]  # R leaves out the cell above its row names
    while len(cells) > width and not cells[-1]:
        cells = cells[:-1]
    return Layout(separator, cells, at + 1)
