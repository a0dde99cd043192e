"""FITS, VOTable, ECSV and IPAC files, through Astropy."""

import io
import re
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

from starsieve.curves.formats.held import astropy_sheet
from starsieve.curves.formats.sheet import Sheet
from starsieve.errors import StarsieveError
from starsieve.files.text import decode

_IPAC = re.compile(rb"\|.*\|\s*\n\|\s*(double|d|real|r|float|f|int|i|long|l|char|c)\s*\|")


def astropy_format(head: bytes) -> str | None:
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"SIMPLE  ="):
        return "FITS"
    if start.startswith(b"<") and b"<VOTABLE" in start:
        return "VOTable"
    # Astropy takes the quoted "False" in Gaia's arrays for true, so those are read as text.
    if start.startswith(b"# %ECSV") and b"subtype:" not in start:
        return "ECSV"
    if start.startswith(b"\\") or (start.startswith(b"|") and _IPAC.match(start)):
        return "IPAC"
    return None


def read_astropy(data: bytes, format_name: str) -> Sheet:
    as_text = partial(_text_table, format_name=format_name.lower())
    read = {"FITS": _fits, "VOTable": _votable}.get(format_name, as_text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return astropy_sheet(*read(data))
    except Exception as error:  # Astropy's parsers raise errors of many types
        cause = str(error).partition("\n")[0][:200]
        raise StarsieveError(
            f"this {format_name} file is cut off or damaged ({cause}). Download it again."
        ) from error


def _fits(data: bytes) -> tuple[Any, Mapping[str, Any]]:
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


def _votable(data: bytes) -> tuple[Any, Mapping[str, Any]]:
    from astropy.io import votable

    document = votable.parse(io.BytesIO(data), verify="ignore")
    fields = document.iter_fields_and_params()
    header = {field.name: field.value for field in fields if isinstance(field, votable.tree.Param)}
    return document.get_first_table().to_table(use_names_over_ids=True), header


def _text_table(data: bytes, format_name: str) -> tuple[Any, Mapping[str, Any]]:
    from astropy.io import ascii

    table = ascii.read(decode(data).splitlines(), format=format_name, guess=False)
    return table, table.meta
