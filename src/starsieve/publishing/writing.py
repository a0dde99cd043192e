"""Write a catalogue with its units, descriptions and origin, in the format of its suffix."""

import logging
import math
import re
import textwrap
from collections.abc import Mapping
from io import StringIO
from pathlib import Path
from typing import Any

import polars as pl

from starsieve.files.atomic import atomic_path
from starsieve.files.frames import FilePath, check_suffix, split_suffix, write_frame
from starsieve.files.meanings import Meaning, meaning_of
from starsieve.publishing.entries import BAND_COLUMN

log = logging.getLogger(__name__)

TITLE = "Variable stars"
ROWS_A_PAGE = 80
RULE = "-" * 80
_DECIMALS = {"ra": 6, "dec": 6, "probability": 3, "known_separation": 2}
_STATISTICS = {
    "mean": ("stat.mean", "Mean magnitude of the points"),
    "brightest": ("stat.min", "Brightest magnitude"),
    "faintest": ("stat.max", "Faintest magnitude"),
}
_RANGES = "Ranges are those of the fitted curve or, without a period, of the points."
_ESCAPES = {
    **{letter: f"\\{letter}" for letter in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
}


def check_output(path: FilePath) -> None:
    """Refuse a name that picks no format."""
    if Path(path).is_dir() or Path(path).suffix.lower() not in (".mrt", ".tex"):
        check_suffix(path, ".mrt, .tex, ")


def write_catalogue(table: pl.DataFrame, origin: Mapping[str, str], path: FilePath) -> None:
    """`origin` goes in the file. CSV and TSV have no place for it, so it goes in PATH.notes."""
    suffix, meanings = split_suffix(path)[0], _meanings(table)
    notes = [_ascii(f"{name}: {value}") for name, value in origin.items()]
    if suffix in (".mrt", ".tex"):
        text = (_mrt if suffix == ".mrt" else _latex)(table, meanings, notes, Path(path).name)
        with atomic_path(path) as scratch:
            scratch.write_text(text, "utf-8", newline="\n")
        return
    write_frame(table, path, meanings, notes)
    if suffix in (".csv", ".tsv", ".tab", ".txt"):
        legend = [f"{name} [{unit or ''}]: {words}" for name, (unit, _, words) in meanings.items()]
        with atomic_path(f"{path}.notes") as scratch:
            lines = [*notes, *(line.replace(" []", "") for line in legend)]
            scratch.write_text("".join(f"# {line}\n" for line in lines), "utf-8")


def _meanings(table: pl.DataFrame) -> dict[str, Meaning]:
    meanings: dict[str, Meaning] = {}
    for name, kind in table.schema.items():
        if found := BAND_COLUMN.fullmatch(name):
            ucd, words = _STATISTICS[found[1]]
            band = "" if found[2] == "mag" else f" in {found[2]}"
            meanings[name] = "mag", f"phot.mag;{ucd}", words + band
        else:
            meanings[name] = meaning_of(name, kind.is_numeric()) or (None, "meta.note", name)
    return meanings


def _cells(table: pl.DataFrame) -> dict[str, list[str]]:
    """Every value as text, with the digits that its error warrants."""
    rows = [[_text(name, row) for name in row] for row in table.iter_rows(named=True)]
    return {name: [row[at] for row in rows] for at, name in enumerate(table.columns)}


def _text(name: str, row: dict[str, Any]) -> str:
    value = row[name]
    if not isinstance(value, float):
        text = "" if value is None else str(value + 0 if isinstance(value, bool) else value)
        return " ".join(text.split())
    if name in _DECIMALS:
        decimals = _DECIMALS[name]
    elif found := BAND_COLUMN.fullmatch(name):
        extent = (row[f"faintest_{found[2]}"] or 0) - (row[f"brightest_{found[2]}"] or 0)
        decimals = min(max(_two_digits(extent), 3), 6) if extent > 0 else 3
    elif name == "epoch_jd":  # a thousandth of the period is finer than any fit
        decimals = min(max(_two_digits(row["period"] or 10) + 2, 1), 6)
    elif name in ("period", "period_error") and row["period_error"]:
        decimals = _two_digits(row["period_error"])
    else:  # a period that someone gave
        return f"{value:.{_two_digits(value) + 8}f}".rstrip("0").rstrip(".")
    return f"{value:.{decimals}f}"


def _two_digits(value: float) -> int:
    """The decimals that show two digits of a positive number."""
    return min(max(1 - math.floor(math.log10(value)), 0), 14)


def _ascii(text: str) -> str:
    return " ".join(text.split()).encode("ascii", "backslashreplace").decode()


def _mrt(table: pl.DataFrame, meanings: Mapping[str, Meaning], notes: list[str], name: str) -> str:
    """Astropy's writer gives a column one number of digits, and refuses a table without rows."""
    header, columns, start = [], [], 1
    label_width = max(len(_ascii(label)) for label in table.columns)
    for label, cells in _cells(table).items():
        form, cells = _aligned(list(map(_ascii, cells)), table.schema[label])
        width, (unit, _, words) = int(float(form[1:])), meanings[label]
        place = f"{start:>4}-{start + width - 1:>3}" if width > 1 else f"{start:>8}"
        blanks = "? " if table[label].null_count() and form[0] != "A" else ""
        lead = f"{place} {form:<6} {unit or '---':<6} {_ascii(label):<{label_width}} "
        wrapped = textwrap.wrap(blanks + _ascii(words), max(79 - len(lead), 30))
        header.append(lead + f"\n{' ' * len(lead)} ".join(wrapped))
        columns.append(cells)
        start += width + 1
    remarks = (f"Note (G{at}): {note}" for at, note in enumerate([_RANGES, *notes], 1))
    lines = [
        *(f"Title: {TITLE}", "Authors:", f"Table: {TITLE}", "=" * 80),
        *(f"Byte-by-byte Description of file: {_ascii(name)}", RULE),
        *(f"   Bytes Format Units  {'Label':<{label_width}} Explanations", RULE, *header, RULE),
        *(textwrap.fill(remark, 80, subsequent_indent="    ") for remark in remarks),
        RULE,
        *map(" ".join, zip(*columns, strict=True)),
    ]
    return "\n".join(lines) + "\n"


def _aligned(cells: list[str], kind: pl.DataType) -> tuple[str, list[str]]:
    """A column's Fortran format, and its cells at that width with their points in line."""
    if not kind.is_float():
        width, is_text = max([1, *map(len, cells)]), kind == pl.String
        padded = [cell.ljust(width) if is_text else cell.rjust(width) for cell in cells]
        return f"{'A' if is_text else 'I'}{width}", padded
    parts = [cell.partition(".") for cell in cells]
    before, after = (max([1, *(len(part[at]) for part in parts)]) for at in (0, 2))
    padded = [f"{a:>{before}}{'.' if a else ' '}{b:<{after}}" for a, _, b in parts]
    return f"F{before + 1 + after}.{after}", padded


def _latex(table: pl.DataFrame, meanings: Mapping[str, Meaning], notes: list[str], _: str) -> str:
    from astropy.table import Table

    if len(table) > ROWS_A_PAGE:
        log.warning(
            "A page holds about %d of these %s rows. Print the first few, and publish all as .mrt.",
            ROWS_A_PAGE,
            f"{len(table):,}",
        )
    columns = {}
    for name, cells in _cells(table).items():
        unit, is_text = meanings[name][0], table.schema[name] == pl.String
        title = _escaped(name) + (f" ({unit})" if unit else "")
        columns[title] = [_escaped(cell) if is_text else cell for cell in cells]
    legend = "; ".join(f"{name}: {words}" for name, (_, _, words) in meanings.items())
    remarks = _escaped(" ".join([f"{legend}.", _RANGES, *(f"{note}." for note in notes)]))
    layout = {
        "tabletype": "table*",
        "preamble": rf"\caption{{{TITLE}}}\scriptsize\resizebox{{\textwidth}}{{!}}{{%",
        "col_align": "".join("l" if kind == pl.String else "r" for kind in table.dtypes),
        **dict.fromkeys(("header_start", "header_end", "data_end"), r"\hline"),
        "tablefoot": r"}\par\smallskip"
        + "\n"
        + textwrap.fill(remarks, 100, break_long_words=False),
    }
    Table(columns).write(text := StringIO(), format="ascii.latex", latexdict=layout)
    return text.getvalue()


def _escaped(text: str) -> str:
    return re.sub(r"[^\w\s]|_", lambda found: _ESCAPES.get(found[0], found[0]), text)
