"""AAVSO downloads, whose rows vary in length and which once came without a header."""

import re

import polars as pl

from starsieve.curves.formats.sheet import Sheet
from starsieve.files.layout import is_number, split_line

_NAMES = {
    0: "JD",
    1: "Magnitude",
    2: "Uncertainty",
    3: "HQuncertainty",
    4: "Band",
    13: "Validation Flag",
    17: "Star Name",
}
_COMMENTS = 10  # free text, which may hold the separator without quotes
_JULIAN_DATE = re.compile(r"2\d{6}(\.\d*)?")


class AavsoFormat:
    def __init__(self, separator: str, width: int | None) -> None:
        self.separator, self.width = separator, width

    @classmethod
    def recognise(cls, start: str) -> "AavsoFormat | None":
        lines = (line for line in start[:20_000].splitlines() if line[:1] not in "#")
        first = next(lines, "")
        for separator in "\t,;|":
            cells = split_line(first, separator)
            if all(cells[at : at + 1] == [name] for at, name in _NAMES.items()):
                return cls(separator, len(cells))
            is_row = len(cells) >= 14 and _JULIAN_DATE.fullmatch(cells[0])
            if is_row and is_number(cells[1].lstrip("<")) and cells[4][:1].isalpha():
                return cls(separator, None)
        return None

    def sheet(self, block: str, lines_before: int) -> Sheet:
        rows = [split_line(line, self.separator) for line in block.splitlines()]
        rows = [row for row in rows if row and row[0][:1].isdigit()]
        for row in rows:
            if (
                self.width
                and len(row) > self.width
                and row[13] not in ("G", "P", "T", "D", "V", "Z")
            ):
                del row[_COMMENTS : _COMMENTS + len(row) - self.width]
        columns = {
            name: [row[at] or None if at < len(row) else None for row in rows]
            for at, name in _NAMES.items()
        }
        return Sheet.of_frame(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)))
