"""Join what the user knows of each star: a period, features, columns to pass through."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from starsieve.arrays import Floats
from starsieve.catalogues.known import KNOWN
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of

# Outputs whose names a catalogue is likely to have. Its column keeps the name, and ours gives way.
YIELDING = (
    *("subtype", "subtype_probability", "variability", "period_error", "ra", "dec", "joined"),
    *("cautions", "transit_period", "transit_depth", "transit_snr", "n_flares", "curve_class"),
    *KNOWN,
)


def known_periods(metadata: pl.DataFrame | None, ids: Sequence[str]) -> Floats | None:
    """Each star's given period, NaN where it has none; None if there is no `period` column."""
    if metadata is None or (name := _period_column(metadata)) is None:
        return None
    periods = numbers(metadata, [name], ids)[:, 0]
    return np.where((periods > 0) & np.isfinite(periods), periods, np.nan)


def numbers(metadata: pl.DataFrame | None, names: Sequence[str], ids: Sequence[str]) -> Floats:
    """These columns for these stars, NaN where the metadata has nothing."""
    if not names:
        return np.empty((len(ids), 0))
    if metadata is None:
        raise StarsieveError(
            f"The model needs {some_of(names)} for each star. Give them in `metadata=`."
        )
    if absent := [name for name in names if name not in metadata.columns]:
        raise StarsieveError(
            f"The metadata has no column {some_of(absent)}. It has {some_of(metadata.columns, 20)}."
        )
    rows = _rows_of(metadata.select("id", *names), ids)
    for name in names:
        text = rows[name].filter(rows[name].cast(pl.Float64, strict=False).is_null()).drop_nulls()
        if len(text):
            raise StarsieveError(
                f"The metadata's column {name} holds {text[0]!r}. Put a number there, or nothing."
            )
    return np.column_stack([rows[name].cast(pl.Float64).to_numpy() for name in names])


def with_positions(frame: pl.DataFrame, curves: LightCurves) -> pl.DataFrame:
    """Append `ra` and `dec` where the input has them, and `joined` where ids were joined."""
    if curves.has_positions:
        both = (pl.Series(name, getattr(curves, name), nan_to_null=True) for name in ("ra", "dec"))
        frame = frame.with_columns(both)
    if any(joined := curves.joined):
        frame = frame.with_columns(joined=pl.Series(joined).replace("", None))
    return frame


def pass_through(frame: pl.DataFrame, metadata: pl.DataFrame | None) -> pl.DataFrame:
    """Append the metadata's columns. One whose name is taken gets the suffix `_metadata`."""
    if metadata is None:
        return frame
    rows = _rows_of(metadata, frame["id"]).drop("id")
    if "period" in frame.columns and (name := _period_column(metadata)):
        rows = rows.drop(name)
    # FITS and SQL ignore the case of a name, so RA and ra cannot stand side by side either.
    theirs = {name.casefold() for name in rows.columns}
    yielding = (name for name in YIELDING if name in theirs and name in frame.columns)
    frame = frame.rename({name: f"starsieve_{name}" for name in yielding})
    for column in rows:
        name = column.name
        while name in frame.columns or (name != column.name and name in rows.columns):
            name += "_metadata"
        frame = frame.with_columns(column.alias(name))
    return frame


def _period_column(metadata: pl.DataFrame) -> str | None:
    return next((name for name in metadata.columns if name.strip().lower() == "period"), None)


def _rows_of(metadata: pl.DataFrame, ids: Sequence[str] | pl.Series) -> pl.DataFrame:
    stars = pl.DataFrame([pl.Series("id", ids, pl.String)])
    known = metadata.with_columns(pl.col("id").cast(pl.String))
    known = known.filter(pl.col("id").is_in(stars["id"].implode())).unique("id", keep="first")
    return stars.join(known, on="id", how="left", maintain_order="left")
