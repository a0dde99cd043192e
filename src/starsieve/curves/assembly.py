"""Gather runs of points into stars: choose each star's band, join its files, and clean."""

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers
from starsieve.curves.batch import LightCurves, from_cleaned
from starsieve.curves.cleaning import KEPT, clean
from starsieve.curves.points import UNREAD, Points
from starsieve.errors import some_of

NO_BAND = "band missing"


def assemble(points: Points, band: str | None) -> tuple[LightCurves, Integers]:
    """The stars in the order in which they first occur, and the first run of each."""
    own_file = pl.when(~pl.col("stated")).then("file")
    runs = points.runs.with_row_index("run")
    runs = runs.with_columns(star=pl.col("run").first().over("id", own_file))
    runs = runs.with_columns(used=_in_band(runs, band))
    stars = runs.group_by("star", maintain_order=True).agg(
        pl.first("id", "file", "file_band"),
        pl.col("band", "time_zero").filter("used").first(),
        pl.col("problem").drop_nulls().first(),
        size=pl.col("size").filter("used").sum(),
        found=pl.col("used").any(),
    )
    chosen = runs.filter("used").sort("star", maintain_order=True)
    shifts = chosen.select(pl.col("time_zero") - pl.first("time_zero").over("star")).to_series()
    used = _on_one_scale(points.take(chosen["run"].to_numpy()), np.nan_to_num(shifts.to_numpy()))
    offsets = np.concatenate([[0], np.cumsum(stars["size"].to_numpy())])
    cleaned = clean(used.time, used.value, used.error, offsets, used.reasons)

    lacking = runs.filter(~pl.col("used").any().over("star"))
    others = dict(lacking.group_by("star").agg(pl.col("band").unique().sort()).rows())
    odd = stars.with_row_index().filter(pl.col("problem").is_not_null() | ~pl.col("found"))
    for at, star, usual, problem in odd["index", "star", "file_band", "problem"].rows():
        cleaned.status[at] = problem or band_missing(band or usual, others[star])
    curves = from_cleaned(
        cleaned,
        stars["id"].to_list(),
        file=stars["file"].to_list(),
        band=stars["band"].fill_null("").to_list(),
        time_zero=stars["time_zero"].to_numpy(),
        unread=stars["problem"].str.starts_with(UNREAD).fill_null(False).to_numpy(),
    )
    return curves, stars["star"].to_numpy()


def band_missing(wanted: str, bands: list[str]) -> str:
    return f"{NO_BAND}: it has no {wanted}, only {some_of(bands, 20)}. Choose with --band."


def _in_band(runs: pl.DataFrame, wanted: str | None) -> pl.Expr:
    """Which runs are in their star's band.

    That is `wanted`, or else the fullest band of the star's file. If its files differ in
    that, the one of their bands in which the star has the most points wins.
    """
    band = pl.col("band")
    if wanted is not None:
        alike = band.str.to_lowercase() == wanted.lower()
        exact, unstated = band == wanted, (band == "").all().over("star")
        return exact | unstated | (alike & ~exact.any().over("star"))
    if runs["band"].n_unique() == 1 and (runs["band"] == runs["file_band"]).all():
        return pl.lit(True)
    offered = (band == pl.col("file_band")).fill_null(True).any().over("star", "band")
    score = pl.when(offered).then(pl.col("kept").sum().over("star", "band"))
    best = pl.when(score == score.max().over("star")).then(band)
    return (band == best.min().over("star")).fill_null(False)


def _on_one_scale(points: Points, shifts: Floats) -> Points:
    """A copy in which a star's files share one zero of time, and each flux has the median one."""
    runs = points.runs
    sizes = runs["size"].to_numpy()
    time, value = points.time + np.repeat(shifts, sizes), points.value.copy()
    if runs["is_flux"].any():
        curve = runs.select(pl.struct("id", "file").rank("dense")).to_series().to_numpy()
        frame = pl.DataFrame({"value": value, "curve": np.repeat(curve, sizes)})
        counted = pl.Series(np.isfinite(value + time) & (points.reasons == KEPT))
        frame = frame.with_columns(value=pl.when(counted).then("value"))
        median = frame.select(pl.col("value").median().over("curve")).to_series().to_numpy()
        value -= np.where(np.repeat(runs["is_flux"].to_numpy(), sizes), median, 0)
    return Points(runs, time, value, points.error.copy(), points.reasons.copy())
