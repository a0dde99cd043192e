"""Take the points of a sheet, as its channels describe them."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers
from starsieve.curves.cleaning import KEPT, NO_FLUX, UPPER_LIMIT
from starsieve.curves.formats.cells import days, floats, labels, one_row_a_point
from starsieve.curves.formats.channel import Channel
from starsieve.curves.formats.sheet import Sheet
from starsieve.curves.naming import parse_name, printable
from starsieve.curves.points import RUNS, Points

FULL_JULIAN_DATES = 2_400_000
_MAGNITUDES_PER_RELATIVE_FLUX = 2.5 / math.log(10)


def extract(sheet: Sheet, channels: Sequence[Channel], file: str) -> Points:
    return Points.concatenate([_extract(sheet, channel, file) for channel in channels])


def _extract(sheet: Sheet, channel: Channel, file: str) -> Points:
    rules = [
        (rule, names)
        for rule in channel.rules
        if all(names := [sheet.find(name) or "" for name in rule.columns])
    ]
    needed = [channel.time, channel.value, channel.error, channel.error_over, channel.id]
    needed += [channel.band, *(name for _, names in rules for name in names)]
    frame = one_row_a_point(sheet.fetch(list(dict.fromkeys(filter(None, needed)))), channel)

    time, value = days(frame[channel.time]), floats(frame[channel.value])
    error = floats(frame[channel.error]) if channel.error else np.full(len(frame), np.nan)
    reasons = np.zeros(len(frame), np.uint8)
    for rule, names in reversed(rules):
        broken = rule.test(*(frame[name] for name in names))
        reasons[broken.fill_null(False).to_numpy()] = rule.reason
    if frame[channel.value].dtype == pl.String:
        is_limit = frame[channel.value].str.contains(r"^\s*[<>]")
        reasons[is_limit.fill_null(False).to_numpy()] = UPPER_LIMIT
    with np.errstate(all="ignore"):
        if channel.is_flux or channel.error_over:
            flux = floats(frame[channel.error_over]) if channel.error_over else value
            error = _MAGNITUDES_PER_RELATIVE_FLUX * error / flux
        if channel.is_flux:
            reasons[(value <= 0) & (reasons == KEPT)] = NO_FLUX
            value = -2.5 * np.log10(value)

    order, runs = _runs(frame, channel, file)
    time, value, error, reasons = time[order], value[order], error[order], reasons[order]
    sizes = runs["size"].to_numpy()
    measured = np.isfinite(time) & np.isfinite(value)
    kept = measured & (reasons == KEPT) & (channel.is_flux | (np.abs(value) < 90))
    if channel.errors_optional:
        _fill_errors(error, kept, sizes)
    is_julian = np.count_nonzero(time > FULL_JULIAN_DATES) > np.count_nonzero(measured) / 2
    alike = {
        "file": printable(file),
        "file_band": None,
        "is_flux": channel.is_flux,
        "time_zero": 0.0 if is_julian else channel.time_zero,
        "problem": None,
    }
    columns = {
        name: pl.Series([cell] * len(runs), dtype=RUNS[name]) for name, cell in alike.items()
    }
    columns |= {**runs.to_dict(), "kept": pl.Series(_sums(kept, sizes))}
    runs = pl.DataFrame([columns[name].alias(name) for name in RUNS])
    points = Points(runs, time, value, error, reasons)
    # A row that names no star and measures nothing is a note or a gap, and no star of its own.
    if channel.id and not runs["stated"].all():
        return points.where(runs["stated"] | (runs["kept"] > 0))
    return points


def _runs(frame: pl.DataFrame, channel: Channel, file: str) -> tuple[Array | slice, pl.DataFrame]:
    """The order that brings each star's points in each band together, and those runs."""
    name = parse_name(file)
    keys = {role: frame[column] for role, column in _key_columns(channel)}
    order: Array | slice = slice(None)
    if not keys:
        runs = pl.DataFrame({"size": [len(frame)]})
    else:
        rows = pl.DataFrame(keys)
        changes = [column[1:].ne_missing(column[:-1]).to_numpy() for column in rows]
        starts = np.flatnonzero(np.append(len(rows) > 0, np.logical_or.reduce(changes)))
        runs = rows[starts].hstack([pl.Series("size", np.diff(starts, append=len(rows)))])
        if len(runs) > 1 and runs.n_unique(list(keys)) < len(runs):
            groups = rows.with_row_index().group_by(list(keys), maintain_order=True).agg("index")
            order = groups["index"].explode().to_numpy()
            runs = groups.select(*keys, size=pl.col("index").list.len().cast(pl.Int64))

    ids = labels(runs["id"]) if channel.id else pl.Series([None] * len(runs), dtype=pl.String)
    if channel.ids_ignore_case:
        ids = _first_spellings(ids)
    if channel.star:
        ids = ids.fill_null(channel.star)
    bands = labels(runs["band"]) if channel.band else pl.Series([None] * len(runs), dtype=pl.String)
    if channel.band_names:
        bands = bands.replace(channel.band_names)
    return order, pl.DataFrame(
        {
            "id": ids.fill_null(name.star),
            "stated": ids.is_not_null(),
            "band": bands.fill_null(channel.band_name or name.band),
            "size": runs["size"],
        }
    )


def _key_columns(channel: Channel) -> list[tuple[str, str]]:
    return [(role, name) for role, name in (("id", channel.id), ("band", channel.band)) if name]


def _first_spellings(ids: pl.Series) -> pl.Series:
    """Observers write `SS CYG` and `SS Cyg`, or leave the name out."""
    name = pl.col("id").forward_fill().backward_fill()
    same = name.str.to_uppercase().str.replace_all(r"[\s_]", "")
    return ids.to_frame("id").with_columns(name).select(name.first().over(same)).to_series()


def _fill_errors(error: Floats, kept: Array, sizes: Integers) -> None:
    """Where most points of a curve have an error, give the others its median."""
    for errors, counted in zip(
        *(np.split(a, np.cumsum(sizes)) for a in (error, kept)), strict=True
    ):
        given = (errors > 0) & (errors < 9)
        if 2 * np.count_nonzero(given & counted) > np.count_nonzero(counted):
            errors[~given] = np.median(errors[given & counted])


def _sums(mask: Array, sizes: Integers) -> Integers:
    return np.diff(np.searchsorted(np.flatnonzero(mask), np.cumsum(sizes)), prepend=0)
