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
from starsieve.files.layout import BLANKS, find_layout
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

    The file is read anew for each change, so it may be edited by hand in between.
    """

    def __init__(self, path: FilePath) -> None:
        self.name, self.path = str(path), Path(path).resolve()
        self._added: set[str] = set()  # rows that may go again, as the user did not put them
        if self.path.is_dir() or Path(path).suffix.lower() not in _SEPARATORS:
            raise StarsieveError(f"{path}: verdicts are written as text. Name a .csv or .tsv file.")

    def read(self) -> dict[str, Verdict]:
        """The verdict of each id in the file, with a label or not."""
        return _verdicts(self._sheet().frame, self.name)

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
            self._added |= sheet.put(verdicts, removable=self._added)
            with atomic_path(self.path) as scratch:
                scratch.write_bytes(sheet.as_bytes())
                if self.path.exists():
                    shutil.copymode(self.path, scratch)

    def _sheet(self) -> "_Sheet":
        try:
            data = self.path.read_bytes() if self.path.exists() else b""
        except OSError as error:
            raise StarsieveError(f"{self.name}: cannot be read ({error.strerror}).") from error
        return _Sheet(data, self.name)


class _Sheet:
    """A text file's table, and the lines around its rows, each with the row that it precedes."""

    def __init__(self, data: bytes, name: str) -> None:
        text = decode(data)
        self.newline = "\r\n" if "\r\n" in text else "\n"
        is_plain = data == text.encode() and not data.startswith(codecs.BOM_UTF8)
        self.encoding = "utf-8" if is_plain else "utf-8-sig"  # Excel needs the mark
        self.separator = _SEPARATORS[Path(name).suffix.lower()]
        self.frame = pl.DataFrame(schema=dict.fromkeys(_SPELLINGS, pl.String))
        self.title: list[str] = []
        self.asides: list[tuple[int, str]] = []
        if text.strip():
            self._parse(text, name)
        _places(self.frame, name)

    def _parse(self, text: str, name: str) -> None:
        lines, grid = split_lines(text, name), read_grid(text, name, is_header=_is_header)
        layout = find_layout(lines, _is_header)
        self.frame = pl.DataFrame([grid.column(at) for at in range(len(grid.names))])
        self.separator = "\t" if layout.separator == BLANKS else layout.separator
        self.title, end = lines[: layout.first_row - 1], layout.first_row
        for row, start in enumerate([*(grid.line_numbers - 1).tolist(), len(lines)]):
            between = (line for line in lines[end:start] if line != lines[layout.first_row - 1])
            self.asides += [(row, line) for line in between if line.strip(" \t,;|")]
            end = start + 1
            if start < len(lines) and lines[start].count('"') % 2:  # a cell of several lines
                rest = csv.reader(lines[start:], delimiter=layout.separator, skipinitialspace=True)
                next(rest)
                end = start + rest.line_num

    def put(self, verdicts: Mapping[str, Verdict], removable: set[str]) -> set[str]:
        """Change these stars' cells. Returns the ids that needed a new row."""
        places = _places(self.frame, "")
        absent = {name: pl.lit(None, pl.String) for name in _SPELLINGS if name not in places}
        frame = self.frame.with_columns(**absent)
        names = [frame.columns[at] for at in _places(frame, "").values()]
        ids, periods = frame[names[0]], frame[names[3]]
        point = "," if self.separator != "," and periods.str.contains(",").any() else "."
        cells = [
            (star, label, subtype, str(period or "").replace(".", point), " ".join(note.split()))
            for star, (label, subtype, period, note) in verdicts.items()
        ]
        given = pl.DataFrame(cells, dict.fromkeys(names, pl.String), orient="row")
        new = given.filter(~given[names[0]].is_in(ids.implode()))
        frame = frame.update(given, on=names[0])
        frame = pl.concat([frame, new], how="diagonal").with_columns(pl.all().replace("", None))
        added = set(new[names[0]])
        is_void = frame.select(pl.sum_horizontal(pl.all().is_not_null())).to_series() == 1
        is_gone = is_void & frame[names[0]].is_in([*added, *removable])
        last = len(self.frame)
        self.frame = frame.filter(~is_gone)
        self.asides = [
            (len(self.frame) if row == last else row - int(is_gone[:row].sum()), line)
            for row, line in self.asides
        ]
        return added

    def as_bytes(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator=self.newline)
        text.writelines(line + self.newline for line in self.title)
        writer.writerow(
            pl.DataFrame({"name": self.frame.columns}).select(guarded(pl.all()))["name"]
        )
        rows, start = self.frame.select(guarded(pl.all())).rows(), 0
        for row, line in self.asides:
            writer.writerows(rows[start:row])
            text.write(line + self.newline)
            start = row
        writer.writerows(rows[start:])
        return text.getvalue().encode(self.encoding)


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


def _places(frame: pl.DataFrame, name: str) -> dict[str, int]:
    """The place of each of the verdicts' columns that the table has."""
    found = {column: find_column(frame.columns, names) for column, names in _SPELLINGS.items()}
    if found["id"] is None:
        raise StarsieveError(
            f"{name}: no column is named id; the first row has {some_of(frame.columns)}. "
            "Begin the file with a header, such as id,label."
        )
    return {column: at for column, at in found.items() if at is not None}


def _verdicts(frame: pl.DataFrame, name: str) -> dict[str, Verdict]:
    places, blank = _places(frame, name), pl.Series([None] * len(frame), dtype=pl.String)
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
