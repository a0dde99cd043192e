"""A frame's cells as numbers or labels, whatever type the file gave them."""

from contextlib import suppress

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers
from starsieve.curves.io.raw_table import Labels, Rows, doubt
from starsieve.curves.units import as_days
from starsieve.errors import StarsieveError
from starsieve.files.cells import is_missing, to_numbers

# Day-first and month-first dates are left out, as 01/02/2024 could be either.
_ISO_DATE = r"^\d{4}[-/.]\d\d?[-/.]\d\d?([T ]\d\d?:\d\d(:[\d.]+)?)?(Z|[+-].*)?$"
_ROUNDED_ID = r"(?i)^\d[.,]\d+e\+?\d\d$"


def rows_of(frame: pl.DataFrame, numbers: list[str], labels: list[str]) -> Rows:
    """Lists are spread over rows, if the time is a list."""
    if numbers and _holds_lists(frame[numbers[0]]):
        frame = _one_row_a_point(frame, numbers[0])
    values = {name: floats(frame[name]) for name in numbers}
    coded, warnings = {}, []
    for name in labels:
        runs = frame[name].rle().struct.unnest()
        coded[name] = as_labels(runs["value"], np.arange(len(runs)).repeat(runs["len"].to_numpy()))
        warnings.append(lost_digits(runs["value"].alias(name)))
    if numbers and np.isnan(values[numbers[0]]).all():
        refuse_times(frame[numbers[0]])
    elif (
        numbers and frame[numbers[0]].dtype == pl.Float32 and np.nanmax(values[numbers[0]]) > 2**20
    ):
        warnings.append(
            doubt(
                "times are rounded to 0.25 d",
                f"The times in column {numbers[0]!r} have lost digits: as 32-bit floats they move "
                "in steps of 0.25 days, which spoils short periods. Save them as 64-bit floats.",
            )
        )
    return Rows(values, coded, np.array([0, len(frame)]), next(filter(None, warnings), None))


def floats(cells: pl.Series) -> Floats:
    """A date is its Julian date, a limit such as `>17` is infinite, and other text is NaN."""
    if cells.dtype.is_temporal():
        return as_days(cells)
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object):
        raise StarsieveError(
            f"column {cells.name!r} holds {cells.dtype}, not numbers. Name another with `columns=`."
        )
    cells = cells.cast(pl.String) if cells.dtype in (pl.Categorical, pl.Enum) else cells
    numbers = to_numbers(cells).to_numpy(writable=True)
    if cells.dtype == pl.String and len(odd := np.flatnonzero(np.isnan(numbers))):
        words = cells.gather(odd).fill_null("")
        numbers[odd[words.str.contains(r"^\s*[<>]").to_numpy()]] = np.inf
        if (is_date := words.str.contains(_ISO_DATE)).any():
            with suppress(pl.exceptions.ComputeError):
                dates = words.filter(is_date).str.to_datetime(strict=False, time_zone="UTC")
                numbers[odd[is_date.to_numpy()]] = as_days(dates)
    return numbers


def refuse_times(cells: pl.Series) -> None:
    """For a column in which no time could be read. Nothing happens if it is merely empty."""
    if cells.dtype == pl.String and len(words := cells.filter(~is_missing(cells))):
        raise StarsieveError(
            f"the times in column {cells.name!r}, such as {words[0][:40]!r}, are neither days nor "
            "dates like 2024-02-01T21:30. Convert them, or name another column with `columns=`."
        )


def as_labels(words: pl.Series, codes: Integers) -> Labels:
    """Give each word one code, in the order of `words`. The float 12.0 is "12"."""
    if words.dtype.is_float():
        words = words.fill_nan(None)
        is_whole = ((words == words.round()) & (words.abs() < 2.0**63)).all()
        words = words.cast(pl.Int64) if is_whole else words
    if words.dtype.is_nested():
        raise StarsieveError(
            f"a column of names holds {words.dtype}. Name another with `columns=`."
        )
    words = words.cast(pl.String).str.replace_all("\xa0", " ", literal=True).fill_null("")
    distinct = words.unique(maintain_order=True)
    if len(distinct) < len(words):
        codes = words.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)[codes]
    return Labels(distinct.replace("", None), codes)


def lost_digits(ids: pl.Series) -> str | None:
    """A warning if a column of labels has been through floats that cannot hold them."""
    if ids.dtype.is_float():
        is_rounded = ids.abs().fill_nan(0) >= 2.0 ** (53 if ids.dtype == pl.Float64 else 24)
    else:
        is_rounded = ids.cast(pl.String).str.contains(_ROUNDED_ID)
    if not is_rounded.any():
        return None
    return doubt(
        "ids have lost digits, so it may be several stars",
        f"The ids in column {ids.name!r} were saved as floats and have lost digits, so different "
        "stars may be read as one. Save them as integers or as text.",
    )


def _one_row_a_point(frame: pl.DataFrame, time: str) -> pl.DataFrame:
    """A star's list that does not match its times is taken as empty."""
    lists = {column.name: _as_lists(column) for column in frame if _holds_lists(column)}
    sizes = lists[time].list.len().fill_null(0)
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
