"""Where results go: a file, a readable table on a terminal, or CSV on a pipe."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

import polars as pl
from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from starsieve.cli.console import stderr, stdout
from starsieve.cli.flags import with_flags
from starsieve.files.frames import csv_text, write_frames

_MOST_ROWS = 100
_WIDEST_CELL = 44
_GAP = 3
_ALWAYS_SHOWN = ("id", "class", "probability", "status", "period")
_PERIODS = re.compile(r"period(_\d+)?|frequency")
_TIMES_AND_POSITIONS = re.compile(r"(\w+_)?(epoch|time|[mhb]?jd|t0|ra|dec)", re.IGNORECASE)


def show(frames: Iterable[pl.DataFrame] | pl.DataFrame, output: Path | None) -> None:
    """Send one frame, or a stream of frames with one schema, where the user asked."""
    stream = map(with_flags_in_status, [frames] if isinstance(frames, pl.DataFrame) else frames)
    if output is not None:
        write_frames(stream, output)
    elif sys.stdout.isatty():
        _print_table(stream)
    else:
        for number, frame in enumerate(stream):
            sys.stdout.buffer.write(csv_text(frame, header=number == 0).encode())
        sys.stdout.buffer.flush()


def with_flags_in_status(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with the command's flags where a status names the library's parameters."""
    if frame.schema.get("status") != pl.String:
        return frame
    naming = frame["status"].filter(frame["status"].str.contains("`", literal=True)).unique()
    if naming.is_empty():
        return frame
    return frame.with_columns(pl.col("status").replace({old: with_flags(old) for old in naming}))


def _print_table(frames: Iterable[pl.DataFrame]) -> None:
    top, n_rows = None, 0
    for frame in frames:
        top = (frame if top is None else top.vstack(frame)).head(_MOST_ROWS)
        n_rows += len(frame)
    if top is None:
        return
    columns = _columns_that_fit(top, stdout.width)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in columns:
        is_number = top.schema[name].is_numeric()
        table.add_column(Text(_as_text(name)), justify="right" if is_number else "left")
    for cells in zip(*columns.values(), strict=True):
        table.add_row(*map(Text, cells))
    stdout.print(table)
    parts = [f"{len(top):,} of {n_rows:,} rows"] if len(top) < n_rows else []
    parts += [f"{len(columns):,} of {top.width:,} columns"] if len(columns) < top.width else []
    if parts:
        stderr.print(f"Shown: {' and '.join(parts)}. Add -o FILE for all.", style="dim")


def _columns_that_fit(frame: pl.DataFrame, room: int) -> dict[str, list[str]]:
    """The cells of as many columns as the terminal holds. Class probabilities give way first."""
    chosen: dict[str, list[str]] = {}
    for name in sorted(frame.columns, key=lambda n: (n not in _ALWAYS_SHOWN, n.startswith("p_"))):
        cells = [_as_text(value, name) for value in frame.get_column(name)]
        room -= min(max(map(cell_len, [name, *cells])), _WIDEST_CELL) + _GAP
        if room < -_GAP and name not in _ALWAYS_SHOWN and chosen:
            break
        chosen[name] = cells
    return {name: chosen[name] for name in frame.columns if name in chosen}


def _as_text(value: object, column: str = "") -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return _number(value, column)
    return "".join(letter if letter.isprintable() else "�" for letter in str(value))


def _number(value: float, column: str) -> str:
    if column.endswith(("probability", "stability", "variability")) or column.startswith("p_"):
        return f"{value:.3g}" if column == "p_value" else f"{value:.3f}"
    if _TIMES_AND_POSITIONS.fullmatch(column) or 1e3 <= abs(value) < 1e10:  # may be a date
        return f"{value:.5f}".rstrip("0").rstrip(".")
    return f"{value:.7g}" if _PERIODS.fullmatch(column) else f"{value:#.4g}"
