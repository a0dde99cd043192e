"""A column's cells as times, numbers or names, whatever type the file gave them."""

import numpy as np
import polars as pl

from starsieve.arrays import Floats
from starsieve.curves.foreign import as_days
from starsieve.curves.formats.channel import Channel
from starsieve.errors import StarsieveError
from starsieve.files.cells import is_missing, to_numbers

# Day-first and month-first dates are left out, as 01/02/2024 could be either.
_ISO_DATE = r"^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:[T ](\d\d?):(\d\d)(?::([\d.]+))?)?(Z|[+-].*)?$"


def floats(cells: pl.Series) -> Floats:
    """A writable array, with NaN for each cell that is no number."""
    if not (cells.dtype.is_numeric() or cells.dtype in (pl.String, pl.Null)):
        raise StarsieveError(
            f"column {cells.name!r} holds {cells.dtype}, not numbers. Name another with --columns."
        )
    return to_numbers(cells).to_numpy(writable=True)


def days(cells: pl.Series) -> Floats:
    """Times in days. Calendar dates become Julian dates."""
    if cells.dtype.is_temporal():
        return as_days(cells)
    time = floats(cells)
    if cells.dtype != pl.String or not np.isnan(time).all() or is_missing(cells).all():
        return time
    example = cells.filter(~is_missing(cells))[0]
    try:
        if cells.str.contains(_ISO_DATE).any():
            return as_days(cells.str.to_datetime(strict=False, time_unit="us", time_zone="UTC"))
    except pl.exceptions.ComputeError:
        pass
    raise StarsieveError(
        f"the times in column {cells.name!r}, such as {example[:40]!r}, are neither days nor "
        "dates like 2024-02-01T21:30. Convert them, or name another column with --columns."
    )


def labels(cells: pl.Series) -> pl.Series:
    """Ids or bands as text, null where there is none. The float 12.0 is "12"."""
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
        if (cells == cells.round()).all():
            cells = cells.cast(pl.Int64, strict=False)
    return cells.cast(pl.String).str.replace_all("\xa0", " ", literal=True).replace("", None)


def one_row_a_point(frame: pl.DataFrame, channel: Channel) -> pl.DataFrame:
    """Spread lists over rows. A star's list that does not match its times is taken as empty."""
    if not _holds_lists(frame[channel.time]):
        return frame
    if not channel.id and len(frame) > 1:
        raise StarsieveError("each row is a star, but none has an id. Use --columns id=NAME.")
    lists = {column.name: _as_lists(column) for column in frame if _holds_lists(column)}
    sizes = lists[channel.time].list.len().fill_null(0)
    for name, column in lists.items():
        fits = (column.list.len().fill_null(0) == sizes) & (sizes > 0)
        if not fits.all():
            blank = pl.lit(None).repeat_by(sizes.clip(1)).cast(column.dtype)
            lists[name] = pl.select(pl.when(fits).then(column).otherwise(blank)).to_series()
    return frame.with_columns(**lists).explode(list(lists))


def _holds_lists(cells: pl.Series) -> bool:
    if cells.dtype == pl.String:
        return cells.drop_nulls().head(1).str.contains(r"^[\[({].*[\])}]$").any()
    return isinstance(cells.dtype, pl.List | pl.Array)


def _as_lists(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.String:
        return cells.str.extract_all(r"""[^\s,\[\](){}"']+""")
    return cells.arr.to_list() if isinstance(cells.dtype, pl.Array) else cells
