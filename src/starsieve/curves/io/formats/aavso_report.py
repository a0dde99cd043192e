"""AAVSO's Extended and Visual formats, in which observers report. Column names are optional."""

import re

import polars as pl

from starsieve.curves.io.formats.frames import polars_table
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.units import UNIX_EPOCH_JD
from starsieve.files.layout import SEPARATORS, split_line
from starsieve.files.text import decode

_TYPE = re.compile(rb"(?im)^\W{0,4}#\s*TYPE\s*=\s*(EXTENDED|VISUAL)")
_DATE = re.compile(r"(?i)[\d.,/: apm]+")
_FIELDS = ("Star Name", "JD", "Magnitude", "Uncertainty", "Band", "Transformed", "MTYPE")
_NAMED_DELIMITERS = {"comma": ",", "tab": "\t", "": ","}


def is_report(head: bytes) -> bool:
    return head.find(b"=", 0, 200) > 0 and bool(_TYPE.search(head, 0, 2000))


def report_table(data: bytes) -> RawTable:
    """The observations, each with the `#OBSCODE` and the kind of `#DATE` last stated above it."""
    said, rows = {"DELIM": "", "OBSCODE": "", "DATE": "JD", "TYPE": ""}, []
    for line in decode(data).lstrip("\ufeff").splitlines():
        if line.lstrip().startswith("#"):
            key, _, word = line.lstrip("# ").partition("=")
            word = word.strip()  # a spreadsheet pads it with delimiters
            said[key.strip().upper()] = word[:1] + word[1:].rstrip(",;")
            continue
        cells = _cells(line, _NAMED_DELIMITERS.get(said["DELIM"].lower(), said["DELIM"][:1]))
        if said["TYPE"].upper() == "VISUAL":
            cells[3:] = None, "Vis."
        if any(cells[1:3]):
            cells = (cells + [None] * len(_FIELDS))[: len(_FIELDS)]
            rows.append([*cells, said["OBSCODE"], said["DATE"].upper()])
    schema = dict.fromkeys([*_FIELDS, "Observer Code", "#DATE"], pl.String)
    written = pl.col("JD").str.to_uppercase().str.replace(r"([AP])\.M\.?", "${1}M")
    dates = (
        written.str.to_datetime(form, time_unit="ms", strict=False)
        for form in ("%m/%d/%Y %I:%M:%S %p", "%m/%d/%Y %H:%M:%S", "%m/%d/%Y %H:%M")
    )
    from_excel = (pl.coalesce(dates).dt.epoch("ms") / 864e5 + UNIX_EPOCH_JD).cast(pl.String)
    frame = pl.DataFrame(rows, schema, orient="row").with_columns(
        pl.col("#DATE").replace("EXCEL", "JD"), JD=pl.coalesce(from_excel, "JD")
    )
    return polars_table(frame.drop("Transformed").lazy())


def _cells(line: str, delimiter: str) -> list[str | None]:
    """A spreadsheet may have saved the report with a delimiter of its own."""
    ways = (split_line(line, mark) for mark in (delimiter, *SEPARATORS))
    dated = (cells for cells in ways if len(cells) > 2 and _DATE.fullmatch(cells[1]))
    return [cell or None for cell in next(dated, None) or split_line(line, delimiter)]
