"""FITS, ECSV and VOTable, through Astropy."""

import io
import logging
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from astropy.table import MaskedColumn, Table

from starsieve.errors import StarsieveError

log = logging.getLogger(__name__)

_MAX_FITS_COLUMNS = 999


def read_astropy(data: bytes, format_name: str, name: str) -> pl.DataFrame:
    """The columns of single values in the file's first table."""
    options = {"use_names_over_ids": True} if format_name == "votable" else {}
    try:
        with warnings.catch_warnings(action="ignore"):
            table = Table.read(io.BytesIO(data), format=format_name, **options)
    except Exception as error:  # Astropy's parsers raise errors of many types
        raise StarsieveError(
            f"{name}: no table can be read from it ({error}). Save or download it again."
        ) from error
    columns = []
    for title, column in table.columns.items():
        values = np.ma.getdata(column.value)
        if values.ndim == 1:
            kind = str if values.dtype.kind in "SUO" else values.dtype.newbyteorder("=")
            series = pl.Series(title, values.astype(kind))
            columns.append(series.scatter(np.flatnonzero(np.ma.getmaskarray(column)), None))
    return pl.DataFrame(columns)


def write_astropy(frame: pl.DataFrame, format_name: str, path: Path, name: str) -> None:
    if format_name == "fits":
        frame = _for_fits(frame, name)
    table = Table([_masked(series) for series in frame.iter_columns()])
    with warnings.catch_warnings(action="ignore"):
        table.write(path, format=format_name)


def _masked(series: pl.Series) -> MaskedColumn:
    cells, missing = series.alias(""), series.is_null().to_numpy()
    if cells.dtype.is_integer():  # VOTable lacks the unsigned types
        cells = cells.cast(pl.Int64 if cells.dtype != pl.UInt64 else pl.String)
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        values = cells.fill_null(strategy="zero").to_numpy()
    else:
        values = cells.cast(pl.String).fill_null("").to_numpy().astype(str)
    # FITS marks a missing integer by a value, which must be one that no cell holds.
    unused = np.iinfo(values.dtype).max if values.dtype.kind in "iu" else None
    return MaskedColumn(values, name=series.name, mask=missing, fill_value=unused)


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
