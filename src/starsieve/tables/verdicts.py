"""The verdicts file: a table of `id, label` and, optionally, `subtype, period, note`."""

import codecs
import csv
import io
import math
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from starsieve.errors import StarsieveError, some_of
from starsieve.files.atomic import atomic_path
from starsieve.files.cells import guarded, is_missing, to_numbers
from starsieve.files.delimited import read_grid, split_lines
from starsieve.files.frames import FilePath, read_frame
from starsieve.files.layout import BLANKS, find_layout, split_line, with_header_on_one_line
from starsieve.files.text import decode
from starsieve.tables.columns import ID_NAMES, as_labels, as_text, find_column, plain

REJECTED = "CONST"
_SPELLINGS = {
    "id": ID_NAMES,
    "label": ("label", "class"),
    "subtype": ("subtype",),
    "period": ("period",),
    "note": ("note", "notes"),
}
_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t"}


class Verdict(NamedTuple):
    """What someone said of a star. The label `CONST` rejects it, and "" leaves it undecided."""

    label: str = ""
    subtype: str = ""
    period: float | None = None
    note: str = ""

    @property
    def rejects(self) -> bool:
        return plain(self.label) in ("const", "notvariable")

    def spelt_as(self, classes: Sequence[str], subtypes: Sequence[Sequence[str]]) -> "Verdict":
        """The verdict in a model's spelling: the label `rrab` is the class RRLYR, subtype RRAB."""
        known = {name.casefold(): (owner, name) for owner, name in subtypes}
        _, subtype = known.get(self.subtype.casefold(), ("", self.subtype))
        known |= {name.casefold(): (name, "") for name in classes}
        label, implied = known.get(self.label.casefold(), (self.label, ""))
        return self._replace(label=REJECTED if self.rejects else label, subtype=subtype or implied)


def read_verdicts(path: FilePath) -> dict[str, Verdict]:
    """The verdict of each id that has a label, from a table in any format."""
    verdicts = _verdicts(read_frame(path, is_header=_is_header), str(path))
    return {star: verdict for star, verdict in verdicts.items() if verdict.label}


class VerdictFile:
    """A verdicts file that is being written. Its other rows, columns and comments stay.

    It is looked at anew for each change, so it may be edited by hand in between.
    """

    def __init__(self, path: FilePath) -> None:
        self.name, self.path = str(path), Path(path).resolve()
        self._added: set[str] = set()  # rows that may go again, as the user did not put them
        self._known: tuple[bytes, _Sheet] | None = None
        if self.path.is_dir() or Path(path).suffix.lower() not in _SEPARATORS:
            raise StarsieveError(f"{path}: verdicts are written as text. Name a .csv or .tsv file.")

    def read(self) -> dict[str, Verdict]:
        """The verdict of each id in the file, with a label or not."""
        return dict(self._sheet().verdicts)

    def check_writable(self) -> None:
        """Refuse now what would fail at the first verdict."""
        folder = next(parent for parent in self.path.parents if parent.exists())
        is_locked = self.path.exists() and not os.access(self.path, os.W_OK)
        if is_locked or not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            raise StarsieveError(
                f"{self.name}: cannot be written. Check its permissions and those of its folder, "
                "or choose another name."
            )

    def record(self, verdicts: Mapping[str, Verdict]) -> None:
        """Put these in the file, all or none. They are on the disk when it returns."""
        self.check_writable()
        with _locked(self.path.parent):
            sheet = self._sheet()
            self._added |= verdicts.keys() - sheet.verdicts.keys()
            sheet = sheet.changed(verdicts, removable=self._added)
            with atomic_path(self.path) as scratch:
                scratch.write_bytes(data := sheet.as_bytes())
                if self.path.exists():
                    shutil.copymode(self.path, scratch)
            self._known = data, sheet

    def _sheet(self) -> "_Sheet":
        try:
            data = self.path.read_bytes() if self.path.exists() else b""
        except OSError as error:
            raise StarsieveError(f"{self.name}: cannot be read ({error.strerror}).") from error
        if (known := self._known) is None or known[0] != data:
            known = self._known = data, _Sheet.parse(data, self.name)
        return known[1]


class _Row(NamedTuple):
    star: str
    cells: list[str]


class _Sheet(NamedTuple):
    """A text file's table, with all the verdicts' columns, and its cells as they are written."""

    title: list[str]
    header: list[str]
    rows: list[_Row | str]  # a line that is no row, such as a comment, stays as it is
    footer: list[str]
    verdicts: dict[str, Verdict]
    separator: str
    newline: str
    encoding: str

    @classmethod
    def parse(cls, data: bytes, name: str) -> "_Sheet":
        text, separator = decode(data), _SEPARATORS[Path(name).suffix.lower()]
        is_plain = data == text.encode() and not data.startswith(codecs.BOM_UTF8)
        # Excel needs the mark to tell UTF-8.
        style = "\r\n" if "\r\n" in text else "\n", "utf-8" if is_plain else "utf-8-sig"
        if not text.strip():
            return cls([], list(_SPELLINGS), [], [], {}, separator, *style)
        text = with_header_on_one_line(text)  # as the grid counts its lines
        lines, grid = split_lines(text, name), read_grid(text, name, is_header=_is_header)
        layout = find_layout(lines, _is_header)
        frame = pl.DataFrame([grid.column(at) for at in range(len(grid.names))])
        verdicts, places = _verdicts(frame, name), _places(frame.columns, name)
        absent = [column for column in _SPELLINGS if column not in places]

        def asides(start: int, end: int | None) -> list[str]:
            header = lines[layout.first_row - 1]
            return [line for line in lines[start:end] if line.strip(" \t,;|") and line != header]

        rows: list[_Row | str] = []
        end, ids = layout.first_row, frame.to_series(places["id"]).fill_null("")
        for start, star in zip((grid.line_numbers - 1).tolist(), ids, strict=True):
            cells, n_lines = _cells_at(lines, start, layout.separator)
            cells = cells[: len(layout.header)] + [""] * len(absent)
            rows += [*asides(end, start), _Row(star, cells)]
            end = start + n_lines
        separator = "\t" if layout.separator == BLANKS else layout.separator
        title, header = lines[: layout.first_row - 1], layout.header + absent
        return cls(title, header, rows, asides(end, None), verdicts, separator, *style)

    def changed(self, verdicts: Mapping[str, Verdict], removable: set[str]) -> "_Sheet":
        """The sheet with these verdicts. A `removable` star's row goes if only its id is left."""
        places = list(_places(self.header, "").values())
        periods = (row.cells[places[3]] for row in self.rows if isinstance(row, _Row))
        point = "," if self.separator != "," and any("," in cell for cell in periods) else "."
        verdicts = {star: v._replace(note=" ".join(v.note.split())) for star, v in verdicts.items()}
        texts = [
            (star, label, subtype, str(period or "").replace(".", point), note)
            for star, (label, subtype, period, note) in verdicts.items()
        ]
        frame = pl.DataFrame(texts, dict.fromkeys(_SPELLINGS, pl.String), orient="row")
        given = dict(zip(verdicts, frame.select(guarded(pl.all())).rows(), strict=True))
        new = [_Row(star, [""] * len(self.header)) for star in given if star not in self.verdicts]
        rows, verdicts = [], {**self.verdicts, **verdicts}
        for row in [*self.rows, *new]:
            if isinstance(row, _Row) and row.star in given:
                own = dict(zip(places, given[row.star], strict=True))
                row = _Row(row.star, [own.get(at, cell) for at, cell in enumerate(row.cells)])
                if row.star in removable and sum(map(bool, row.cells)) == 1:
                    verdicts.pop(row.star, None)
                    continue
            rows.append(row)
        return self._replace(rows=rows, verdicts=verdicts)

    def as_bytes(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator=self.newline)
        for row in [*self.title, _Row("", self.header), *self.rows, *self.footer]:
            if isinstance(row, str):
                text.write(row + self.newline)
            else:
                writer.writerow(row.cells)
        return text.getvalue().encode(self.encoding)


def _cells_at(lines: list[str], start: int, separator: str) -> tuple[list[str], int]:
    """The cells of the row that starts on this line, as they are written, and its lines."""
    if separator == BLANKS:
        return split_line(lines[start], BLANKS), 1
    rest = (lines[at] + "\n" for at in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True)
    return next(reader), reader.line_num


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep two programs from changing the file at once, where the file system has locks."""
    handle = None
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY)
            fcntl.flock(handle, fcntl.LOCK_EX)
    try:
        yield
    finally:
        if handle is not None:
            os.close(handle)


def _is_header(cells: list[str]) -> bool:
    return find_column(cells, ID_NAMES) is not None


def _places(titles: list[str], name: str) -> dict[str, int]:
    """The place of each of the verdicts' columns that the table has."""
    found = {column: find_column(titles, names) for column, names in _SPELLINGS.items()}
    if found["id"] is None:
        raise StarsieveError(
            f"{name}: no column is named id; the first row has {some_of(titles)}. "
            "Begin the file with a header, such as id,label."
        )
    return {column: at for column, at in found.items() if at is not None}


def _verdicts(frame: pl.DataFrame, name: str) -> dict[str, Verdict]:
    places, blank = _places(frame.columns, name), pl.Series([None] * len(frame), dtype=pl.String)
    ids, labels, subtypes, periods, notes = (
        frame.to_series(places[column]) if column in places else blank for column in _SPELLINGS
    )
    columns = as_text(ids), as_labels(labels), as_labels(subtypes), as_text(notes)
    rows = zip(*(cells.tolist() for cells in columns), _days(periods, ids, name), strict=True)
    verdicts: dict[str, Verdict] = {}
    for star, label, subtype, note, period in rows:
        earlier = verdicts.get(star, Verdict()).label
        if star and earlier and label and earlier != label:
            raise StarsieveError(
                f"{name}: {star} is listed as both {earlier} and {label}. Keep one row an id."
            )
        if star and (label or not earlier):
            verdicts[star] = Verdict(label, subtype, period, note)
    return verdicts


def _days(cells: pl.Series, ids: pl.Series, name: str) -> list[float | None]:
    """The periods. Catalogues write 0 or a negative number for none."""
    numbers = to_numbers(cells)
    for at in (numbers.is_null() & ~is_missing(cells.cast(pl.String))).arg_true().head(1):
        raise StarsieveError(
            f"{name}: the period of {ids[at]} is {cells[at]!r}. Give a number of days, or nothing."
        )
    return [days if days and 0 < days < math.inf else None for days in numbers.to_list()]
