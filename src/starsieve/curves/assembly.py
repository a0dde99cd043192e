"""Gather runs of points into stars: choose each star's band, join its files, and clean."""

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers
from starsieve.curves.bands import offsets_of
from starsieve.curves.cleaning import KEPT, clean
from starsieve.curves.lightcurves import LightCurves, from_cleaned
from starsieve.curves.points import UNREAD, Points
from starsieve.errors import some_of

NO_BAND = "band missing"


def assemble(points: Points, wanted: list[str]) -> tuple[LightCurves, Integers]:
    """The stars in the order in which they first occur, and the first run of each."""
    own_file = pl.when(~pl.col("stated")).then("file")
    runs = points.runs.with_row_index("run")
    runs = runs.with_columns(star=pl.col("run").first().over("id", own_file))
    runs = runs.with_columns(rank=_rank(wanted))
    stars = runs.group_by("star", maintain_order=True).agg(
        pl.first("id", "file"),
        pl.col("time_zero").sort_by("rank", nulls_last=True, maintain_order=True).first(),
        pl.col("problem").drop_nulls().first(),
        bands=pl.col("band").unique().sort(),
        found=pl.col("rank").is_not_null().any(),
    )
    is_stand_in = pl.col("rank").is_null().all().over("star") & (pl.col("run") == pl.col("star"))
    chosen = runs.filter(pl.col("rank").is_not_null() | is_stand_in)
    chosen = chosen.sort("star", "rank", "band", maintain_order=True)
    shifts = chosen.select(pl.col("time_zero") - pl.first("time_zero").over("star")).to_series()
    taken = chosen["run"].to_numpy()
    used = _on_one_scale(points.take(taken), np.nan_to_num(shifts.to_numpy()))
    keep = chosen["rank"].is_not_null().to_numpy().repeat(chosen["size"].to_numpy())
    time, value, error, reasons = (array[keep] for array in used.arrays)
    bands = chosen.group_by("star", "band", maintain_order=True).agg(
        pl.first("rank"), pl.col("size").filter(pl.col("rank").is_not_null()).sum()
    )
    curves = from_cleaned(
        clean(time, value, error, offsets_of(bands["size"].to_numpy()), reasons),
        stars["id"].to_list(),
        bands["star"].rle_id().to_numpy().astype(np.int64),
        bands.select(pl.when(pl.col("rank") >= 0).then("band").otherwise(pl.lit("")))["band"],
        bands["rank"].fill_null(0).to_numpy(),
        file=stars["file"].to_list(),
        time_zero=stars["time_zero"].to_numpy(),
        unread=stars["problem"].str.starts_with(UNREAD).fill_null(False).to_numpy(),
    )
    odd = stars.with_row_index().filter(pl.col("problem").is_not_null() | ~pl.col("found"))
    for at, others, problem in odd["index", "bands", "problem"].rows():
        curves.status[at] = problem or band_missing(" or ".join(wanted), others)
        curves.all_bands.usable[at] = False
    return curves, stars["star"].to_numpy()


def band_missing(wanted: str, bands: list[str]) -> str:
    return f"{NO_BAND}: it has no {wanted}, only {some_of(bands, 20)}. Choose with --band."


def _rank(wanted: list[str]) -> pl.Expr:
    """The place of each run's band in its star. The least is the main band, and null is left out.

    Unless bands are `wanted`, the main one is the fullest band of the star's file. If its files
    differ in that, or it lacks that band, the one in which the star has the most points wins.
    """
    band = pl.col("band")
    if wanted:
        ranks = [pl.when((band == "").all().over("star")).then(0)]
        for rank, name in enumerate(wanted):
            alike = (band.str.to_lowercase() == name.lower()) & ~(band == name).any().over("star")
            ranks.append(pl.when((band == name) | alike).then(rank))
        return pl.coalesce(ranks)
    offered = (band == pl.col("file_band")).fill_null(True).any().over("star", "band")
    score = pl.col("kept").sum().over("star", "band") + offered.cast(pl.Int64) * 2**40
    best = pl.when(score == score.max().over("star")).then(band)
    return (band != best.min().over("star")).cast(pl.Int32)


def _on_one_scale(points: Points, shifts: Floats) -> Points:
    """A copy in which a star's files share one zero of time, and each flux has the median one."""
    runs = points.runs
    sizes = runs["size"].to_numpy()
    time, value = points.time + np.repeat(shifts, sizes), points.value.copy()
    if runs["is_flux"].any():
        curve = runs.select(pl.struct("id", "file", "band").rank("dense")).to_series().to_numpy()
        frame = pl.DataFrame({"value": value, "curve": np.repeat(curve, sizes)})
        counted = pl.Series(np.isfinite(value + time) & (points.reasons == KEPT))
        frame = frame.with_columns(value=pl.when(counted).then("value"))
        median = frame.select(pl.col("value").median().over("curve")).to_series().to_numpy()
        value -= np.where(np.repeat(runs["is_flux"].to_numpy(), sizes), median, 0)
    return Points(runs, time, value, points.error.copy(), points.reasons.copy())
