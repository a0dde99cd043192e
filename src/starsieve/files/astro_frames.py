"""FITS, ECSV, VOTable and IPAC tables, through Astropy, which is imported on demand."""

import io
import logging
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from starsieve.errors import StarsieveError
from starsieve.files.meanings import Meaning, meaning_of
from starsieve.files.text import decode

log = logging.getLogger(__name__)

_MAX_FITS_COLUMNS = 999
_IPAC = re.compile(rb"\\|\|.*\|\s*\n\|\s*(double|d|real|r|float|f|int|i|long|l|char|c)\s*\|")


def astropy_format(head: bytes, arrays: bool = True) -> str | None:
    """Without `arrays`, ECSV with arrays is none: Astropy takes Gaia's quoted "False" for true."""
    start = head[:65_536].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"SIMPLE  ="):
        return "FITS"
    if start.startswith(b"<") and b"<VOTABLE" in start:
        return "VOTable"
    if start.startswith(b"# %ECSV") and (arrays or b"subtype:" not in start):
        return "ECSV"
    return "IPAC" if _IPAC.match(start) else None


def read_astropy(data: bytes) -> tuple[Any, dict[str, Any]]:
    """The file's light curve or first table, and its keywords."""
    from astropy.io import ascii

    kind = astropy_format(data) or ""
    try:
        with warnings.catch_warnings(action="ignore"):
            if kind in ("FITS", "VOTable"):
                return _fits(data) if kind == "FITS" else _votable(data)
            lines = _with_quoted_hashes(decode(data)) if kind == "ECSV" else decode(data)
            return ascii.read(lines.splitlines(), format=kind.lower(), guess=False), {}
    except StarsieveError:
        raise
    except Exception as error:  # Astropy's parsers raise errors of many types
        cause = str(error).partition("\n")[0][:200]
        raise StarsieveError(
            f"this {kind} file is cut off or damaged ({cause}). Save or download it again."
        ) from error


def _fits(data: bytes) -> tuple[Any, dict[str, Any]]:
    from astropy.io import fits
    from astropy.table import Table

    with fits.open(io.BytesIO(data)) as units:
        tables = [unit for unit in units if isinstance(unit, fits.BinTableHDU | fits.TableHDU)]
        if not tables:
            raise ValueError("it holds no table")
        unit = next((unit for unit in tables if unit.name == "LIGHTCURVE"), tables[0])
        if (needed := unit.fileinfo()["datLoc"] + unit.size) > len(data):
            raise ValueError(f"it has {len(data):,} of {needed:,} bytes")
        header = dict(units[0].header.items()) | dict(unit.header.items())
        return Table.read(unit, unit_parse_strict="silent"), header


def _votable(data: bytes) -> tuple[Any, dict[str, Any]]:
    from astropy.io import votable

    if re.search(rb"<(\w+:)?STREAM[^>]*href", data):  # Astropy would fetch it
        raise StarsieveError("this VOTable only links to its rows. Save it with the rows inside.")
    document = votable.parse(io.BytesIO(data), verify="ignore")
    if sum(len(table.array) > 0 for table in document.iter_tables()) > 1:
        log.warning("A VOTable holds several tables, and only the first is read.")
    fields = document.iter_fields_and_params()
    header = {field.name: field.value for field in fields if isinstance(field, votable.tree.Param)}
    return document.get_first_table().to_table(use_names_over_ids=True), header


def _with_quoted_hashes(ecsv: str) -> str:
    """Astropy writes a first cell such as #2 without quotes, and reads that row as a comment."""
    body = re.search(r"(?m)^[^#\n]", ecsv)
    at = body.start() if body else len(ecsv)
    return ecsv[:at] + re.sub(r'(?m)^#[^\s,"]+(?=[ ,]|$)', r'"\g<0>"', ecsv[at:])


def astropy_frame(data: bytes, name: str) -> pl.DataFrame:
    """The table's columns of single values."""
    try:
        table = read_astropy(data)[0]
    except StarsieveError as error:
        raise StarsieveError(f"{name}: {error}") from error
    return frame_of(table)


def frame_of(table: Any) -> pl.DataFrame:
    """An Astropy table's columns of single values."""
    columns = []
    for title, column in table.columns.items():
        values = np.ma.getdata(column.value)
        if values.ndim == 1:
            kind = str if values.dtype.kind in "SUO" else values.dtype.newbyteorder("=")
            series = pl.Series(title, values.astype(kind))
            columns.append(series.scatter(np.flatnonzero(np.ma.getmaskarray(column)), None))
    return pl.DataFrame(columns)


def write_astropy(
    frame: pl.DataFrame,
    format_name: str,
    path: Path,
    name: str,
    meanings: Mapping[str, Meaning] | None = None,
    notes: Sequence[str] = (),
) -> None:
    """Columns of ours, and those in `meanings`, get their unit, description and UCD."""
    from astropy.io import fits
    from astropy.table import Table

    frame = _for_fits(frame, name) if format_name == "fits" else frame
    table = Table([_masked(series, meanings or {}) for series in frame.iter_columns()])
    if notes:
        is_votable = format_name == "votable"
        table.meta = {"description": "\n".join(notes)} if is_votable else {"comments": list(notes)}
    with warnings.catch_warnings(action="ignore"):
        table.write(path, format=format_name)
        if format_name == "ascii.ecsv":
            path.write_bytes(_with_quoted_hashes(path.read_bytes().decode()).encode())
        elif format_name == "fits":  # the keywords that TOPCAT reads
            with fits.open(path, "update") as units:
                for number, column in enumerate(table.itercols(), 1):
                    if column.description:
                        units[1].header[f"TCOMM{number}"] = column.description
                        units[1].header[f"TUCD{number}"] = column.meta["ucd"]


def _masked(series: pl.Series, meanings: Mapping[str, Meaning]) -> Any:
    from astropy.table import MaskedColumn

    cells, missing = series.alias(""), series.is_null().to_numpy()
    if cells.dtype.is_integer():  # VOTable lacks the unsigned types
        cells = cells.cast(pl.Int64 if cells.dtype != pl.UInt64 else pl.String)
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        values = cells.fill_null(strategy="zero").to_numpy()
    else:
        values = cells.cast(pl.String).fill_null("").to_numpy().astype(str)
    # FITS marks a missing integer by a value, which must be one that no cell holds.
    unused = np.iinfo(values.dtype).max if values.dtype.kind in "iu" else None
    column = MaskedColumn(values, name=series.name, mask=missing, fill_value=unused)
    if meaning := meanings.get(series.name) or meaning_of(series.name, series.dtype.is_numeric()):
        column.unit, column.meta["ucd"], column.description = meaning
    return column


def _for_fits(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    if frame.width > _MAX_FITS_COLUMNS:
        raise StarsieveError(
            f"{name}: FITS holds {_MAX_FITS_COLUMNS} columns at most, and this table has "
            f"{frame.width:,}. Write .parquet or .csv."
        )
    texts = [pl.Series(frame.columns), *frame.select(pl.col(pl.String)).iter_columns()]
    for text in texts:
        foreign = text.filter(text.alias("").str.contains(r"[^\x00-\x7f]"))
        if len(foreign):
            log.warning(
                "%s: FITS holds ASCII only, so %s is written as %s. ECSV and VOTable keep it.",
                name,
                foreign[0],
                _escaped(foreign[0]),
            )
            escaped = pl.col(pl.String).map_elements(_escaped, pl.String)
            return frame.with_columns(escaped).rename(_escaped)
    return frame


def _escaped(text: str) -> str:
    return text.encode("ascii", "backslashreplace").decode()
