"""Gather runs of points into stars: join ids and files, choose the bands, and clean."""

import numpy as np
import polars as pl

from starsieve.arrays import Array, Mask
from starsieve.curves.bands import gather, offsets_of
from starsieve.curves.cleaning import KEPT, LAST_MJD, MIXED_TIMES, NO_FLUX, REASONS, clean
from starsieve.curves.gathering import (
    AFTER_A_SURVEY,
    BEFORE_A_SOURCE,
    BLANK_NOTES,
    add_caution,
    gather_stars,
)
from starsieve.curves.io import matching
from starsieve.curves.io.points import UNREAD, Points
from starsieve.curves.io.raw_table import AFTER_A_PHRASE
from starsieve.curves.io.reconciling import Curves, reconciled
from starsieve.curves.lightcurves import LightCurves
from starsieve.curves.request import Request
from starsieve.curves.units import typical
from starsieve.errors import some_of

NO_BAND = "band missing"
REFUSALS = (UNREAD, NO_BAND, MIXED_TIMES)  # a run in which all stars have one gives nothing
_OGLE_BAND = "I"
_MOST_JOINED = 30  # more ids than all surveys and bands together give one star
_DECADES = 15_000.0
_SAME_PLACE = 5.0  # arcseconds, which allows for proper motion between surveys
_BAND, _RANK = pl.col("band"), pl.col("rank")


def assemble(points: Points, request: Request, is_whole: bool = True) -> LightCurves:
    """The stars in the order in which they first occur. `is_whole` says that none are elsewhere."""
    runs = points.runs.with_row_index("run")
    is_each_a_star = runs["id"].n_unique() == len(runs)
    run = pl.col("run")
    runs = runs.with_columns(star=run if is_each_a_star else run.first().over("id", "scope"))
    has_positions = runs["ra"].null_count() < len(runs)
    if request.match and not request.one_star and is_whole and len(points):
        matching.check_positions(runs["ra"].is_finite().any())
    runs = _joined(runs, request) if request.match or request.one_star else runs
    if runs["is_band_guessed"].any():  # a guess serves only to keep two bands apart
        is_alone = pl.col("is_band_guessed") & (_BAND.n_unique().over("star") == 1)
        runs = runs.with_columns(band=pl.when(is_alone).then(pl.lit("")).otherwise(_BAND))
    is_simple = runs["star"].is_unique().all()
    runs = runs.with_columns(rank=pl.lit(0) if is_simple and not request.bands else _rank(request))
    notes, ids, refusals, runs = _stars(runs, request, is_simple)

    # A star without any wanted band keeps one curve, which is empty.
    is_used = _RANK.is_not_null() & ~pl.col("star").is_in(list(refusals))
    runs = runs.with_columns(is_used=is_used, band=pl.when(_RANK >= 0).then(_BAND).otherwise(None))
    is_first = pl.col("star").is_first_distinct()
    runs = runs.filter(is_first | pl.col("is_used"))
    runs = runs.with_columns(pl.col("size") * pl.col("is_used"), _BAND.fill_null(""))
    curves = runs.filter(is_first | (_BAND.shift() != _BAND))
    starts = runs["run"].is_in(curves["run"].implode()).arg_true().to_numpy()
    offsets = offsets_of(runs["size"].to_numpy())[np.append(starts, len(runs))]
    runs, sources = _sources(runs, notes, is_simple)
    cleaned = clean(_columns(points, runs, len(sources) > len(ids)), offsets)
    star, rank = curves["star"].to_numpy().astype(np.int64), curves["rank"].fill_null(0).to_numpy()
    found = reconciled(
        Curves(cleaned, star, curves["band"], rank), sources, notes, not request.bands
    )
    stars = LightCurves(
        *gather_stars(found.cleaned, ids, *found[1:], notes, refusals), has_positions
    )
    _doubt_the_unit(stars)
    notes["calibrated"] = _are_calibrated(stars, sources)
    return stars


def _sources(
    runs: pl.DataFrame, notes: Array, is_simple: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The runs with their sources' codes, and a row for each source. The names go into `notes`."""
    marks = ["survey", "camera", "clock", "is_free"]
    if is_simple or (not runs["is_relative"].any() and all(runs[m].n_unique() == 1 for m in marks)):
        sources = runs if is_simple else runs.filter(pl.col("star").is_first_distinct())
        notes["sources"] = sources["survey"].to_numpy()
        return runs, sources
    has_files = pl.col("is_relative") & (pl.col("file").n_unique().over("star", "camera") > 1)
    file = pl.when(has_files).then(pl.col("file").str.extract(r"([^/\\]*)$"))
    parts = (pl.col("survey", "camera").replace("", None), file)
    runs = runs.with_columns(name=pl.concat_str(*parts, separator=" ", ignore_nulls=True))
    key = pl.concat_str("name", "clock", pl.when(has_files).then("file"), ignore_nulls=True)
    runs = runs.with_columns(key=key)
    runs = runs.with_columns(code=(pl.col("key").rank("dense").over("star") - 1).clip(0, 2**15 - 1))
    sources = runs.unique(["star", "code"], keep="first").sort("star", "code")
    named = pl.concat_str("survey", pl.col("name").str.strip_chars(), separator=AFTER_A_SURVEY)
    names = sources.group_by("star", maintain_order=True).agg(named.str.join(BEFORE_A_SOURCE))
    notes["sources"] = names["survey"].to_numpy()
    return runs, sources


def _doubt_the_unit(stars: LightCurves) -> None:
    """Times that are no dates and span decades are likelier to be seconds or minutes."""
    filled = np.flatnonzero((stars.n_points > 0) & np.isnan(stars.time_zero) & stars.usable)
    first, last = stars.time[stars.offsets[filled]], stars.time[stars.offsets[filled + 1] - 1]
    for star in filled[(last - first > _DECADES) & ((first < _DECADES) | (last > LAST_MJD))]:
        add_caution(
            stars._notes, star, "its times span over 40 years if in days: are they seconds?"
        )


def _are_calibrated(stars: LightCurves, sources: pl.DataFrame) -> Mask:
    """Every source in the main band is, and it has few of the negative fluxes of a difference."""
    flags = sources["is_calibrated"].to_numpy()
    if len(sources) > len(stars) and flags.any():
        every, owner = stars.all_bands, np.arange(len(stars)).repeat(stars.n_points)
        rows = np.searchsorted(sources["star"].to_numpy(), np.arange(len(stars)))[owner]
        flags = np.bincount(owner, ~flags[rows + every.camera[every.band == 0]], len(stars)) == 0
    return flags[: len(stars)] & (20 * stars.dropped[REASONS[NO_FLUX]] < stars.n_points)


def _joined(runs: pl.DataFrame, request: Request) -> pl.DataFrame:
    """Make one star of several ids. It takes the fullest one, and each counts as a camera."""
    members = runs.hstack(matching.weighted_directions(runs)).group_by("star", maintain_order=True)
    ids = members.agg(pl.first("id"), pl.sum("kept", "x", "y", "z"), pl.first("problem"))
    is_read = pl.col("problem").is_null()  # a file that could not be read stays a row of its own
    first = pl.when(is_read).then(pl.col("star").filter(is_read).min()).otherwise("star")
    if request.match and not request.one_star:
        vectors = ids["x", "y", "z"].to_numpy()
        first = pl.lit(ids["star"].gather(matching.leaders(vectors, request.match)))
    ids = ids.with_columns(first=first).sort("kept", "id", descending=[True, False])
    others = pl.col("id").unique(maintain_order=True).slice(1).sort().str.join(",")
    ids = ids.select(
        "star", "first", name=pl.first("id").over("first"), joined=others.over("first")
    )
    runs = runs.join(ids, "star", maintain_order="left")
    return runs.with_columns(star="first", id="name", camera=pl.col("id") + " " + pl.col("camera"))


def _rank(request: Request) -> pl.Expr:
    """The place of each run's band in its star. The least is the main band; null is left out.

    Unless the user names bands, the main one is the usual band of the star's file. If its files
    differ in that, or it lacks that band, the one in which it has the most points wins.
    """
    if request.bands:
        ranks = [pl.when((_BAND == "").all().over("star")).then(0)]
        for rank, name in enumerate(request.bands):
            alike = (_BAND.str.to_lowercase() == name.lower()) & ~_BAND.eq(name).any().over("star")
            ranks.append(pl.when(_BAND.eq(name) | alike).then(rank))
        return pl.coalesce(ranks)
    has_own_file = pl.col("scope").str.ends_with("/")
    usual = pl.when(has_own_file).then(pl.lit(_OGLE_BAND)).otherwise("usual_band")
    is_usual = (usual == _BAND).fill_null(True).any().cast(pl.Int64)
    score = (pl.sum("kept") + is_usual * 2**40).over("star", "band")
    best = pl.when(score == score.max().over("star")).then(_BAND).min().over("star")
    return (best != _BAND).cast(pl.Int32)


def _stars(
    runs: pl.DataFrame, request: Request, is_simple: bool
) -> tuple[Array, list[str], dict[int, str], pl.DataFrame]:
    """The stars' notes, ids and refusals, and the runs in the order of stars and bands."""
    runs = runs.with_columns(star=pl.col("star").rank("dense") - 1)
    if not is_simple:
        runs = runs.with_columns(first_file=pl.first("file").over("star"))
        runs = runs.sort("star", "rank", "band", nulls_last=True, maintain_order=True)
        runs = _across_files(runs)
    stars = runs.filter(pl.col("star").is_first_distinct())
    notes = BLANK_NOTES.repeat(len(stars))
    notes["file"] = stars["file" if is_simple else "first_file"].to_numpy()
    notes["time_zero"] = stars["time_zero"].to_numpy()
    for name in {"time_system", "warning", "joined"} & {*stars.columns}:
        notes[name] = stars[name].fill_null("").to_numpy()
    for star in np.flatnonzero(notes["warning"]).tolist():
        notes["cautions"][star], _, notes["warning"][star] = notes["warning"][star].rpartition(
            AFTER_A_PHRASE
        )
    for star in np.flatnonzero(notes["joined"]).tolist():
        if (n_ids := notes["joined"][star].count(",") + 2) > _MOST_JOINED and not request.one_star:
            add_caution(notes, star, f"{n_ids:,} ids were joined by position")
    if runs["ra"].null_count() < len(runs):
        vectors, first = matching.weighted_directions(runs), runs["star"].is_first_distinct()
        sums = np.add.reduceat(vectors.to_numpy(), first.arg_true().to_numpy().astype(np.int64))
        notes["ra"], notes["dec"] = matching.position(sums)
        if not is_simple and runs["file"].n_unique() > 1:
            _settle_positions(runs, notes, max(request.match or 0, _SAME_PLACE))
    lacking = runs.filter(_RANK.is_null().all().over("star")) if request.bands else runs[:0]
    refusals = {
        star: f"{NO_BAND}: it has no {' or '.join(request.bands)}, only {some_of(bands, 20)}. "
        "Choose with `band=`."
        for star, bands in lacking.group_by("star").agg(_BAND.unique().sort()).rows()
    }
    if request.bands and runs["band"].ne("").any():
        notes["absent"] = ",".join(
            b for rank, b in enumerate(request.bands) if rank not in runs["rank"]
        )
    refusals |= dict(stars["star", "problem"].drop_nulls().rows())
    notes["unread"] = stars["problem"].str.starts_with(UNREAD).fill_null(False).to_numpy()
    return notes, stars["id"].to_list(), refusals, runs


def _settle_positions(runs: pl.DataFrame, notes: Array, arcseconds: float) -> None:
    """A star whose files put it in places so far apart takes the fullest one's, and a caution."""
    placed = runs.filter(pl.col("ra").is_finite()).sort(
        "kept", descending=True, maintain_order=True
    )
    fullest = placed.select(pl.first("ra", "dec").over("star"))
    own, best = (
        matching.directions(*frame["ra", "dec"].to_numpy().T) for frame in (placed, fullest)
    )
    apart = 3600 * np.degrees(2 * np.arcsin((np.linalg.norm(own - best, axis=1) / 2).clip(0, 1)))
    far = fullest.with_columns(star=placed["star"], apart=apart).filter(
        pl.col("apart") > arcseconds
    )
    for star, ra, dec, most in far.group_by("star").max().rows():
        notes["ra"][star], notes["dec"][star] = ra % 360, dec
        add_caution(
            notes,
            star,
            f"its files' positions differ by {most:,.0f} arcsec",
        )


def _across_files(runs: pl.DataFrame) -> pl.DataFrame:
    """Put each star's files on the time scale of its main band, and share their faults."""
    shift = (pl.col("time_zero") - pl.first("time_zero").over("star")).fill_nan(None)
    runs = runs.with_columns(shift=shift.fill_null(0), is_sure=shift.is_not_null())
    if (runs["file"] == runs["first_file"]).all() and runs["problem"].null_count() == len(runs):
        return runs
    is_counted = (pl.col("kept") > 0) & _RANK.is_not_null()
    time = pl.col("typical_time") + pl.col("shift")
    era = ((time > 20_000).cast(pl.Int8) + (time > 1e6)).filter(is_counted)
    is_mixed = (era.n_unique() > 1) & ~pl.col("is_sure").filter(is_counted).all()
    # A damaged file of another band costs the star only that band.
    is_aside = pl.col("scope").str.ends_with("/") & _RANK.ne_missing(_RANK.first())
    fault = pl.col("problem").filter(~is_aside).drop_nulls().first()
    systems = pl.col("time_system").filter(is_counted & (pl.col("time_system") != "")).unique()
    is_on_earth = systems.str.contains("^M?JD").any()
    differ = pl.format(
        "The files of {} use the time systems {}. They are put on one zero, but may differ by up "
        "to 8 minutes: for short periods, add a file or columns with the star's position.",
        pl.first("id"),
        systems.sort().str.join(" and "),
    )
    warning = pl.coalesce(
        (pl.col("file") + ": " + pl.col("problem")).filter(is_aside).drop_nulls().first(),
        pl.when((systems.len() > 1) & is_on_earth & ~pl.col("ra").is_finite().any()).then(differ),
        pl.col("warning").drop_nulls().first(),
    )
    problem = pl.coalesce(fault, pl.when(is_mixed).then(pl.lit(MIXED_TIMES)))
    stars = runs.group_by("star").agg(problem=problem, warning=warning)
    return runs.drop("problem", "warning").join(stars, "star", maintain_order="left")


def _columns(points: Points, runs: pl.DataFrame, has_sources: bool) -> list[Array]:
    """A copy of the points of these runs, with their sources. Each flux is over its median."""
    sizes, taken = runs["size"].to_numpy(), runs.filter("is_used")["run"].to_numpy()
    if np.array_equal(taken, np.arange(len(points.runs))):
        time, value, error, reasons = (column.copy() for column in points.columns)
    else:
        places = gather(points.offsets, taken)[0]
        time, value, error, reasons = (column[places] for column in points.columns)
    camera = np.zeros(len(time), np.int16)
    if "shift" in runs and runs["shift"].abs().sum():
        time += runs["shift"].to_numpy().repeat(sizes)
    if has_sources:
        camera = runs["code"].to_numpy().astype(np.int16).repeat(sizes)
        # A file without errors borrows those of the band's other files.
        usual = np.where(sizes > 0, typical(error, offsets_of(sizes)), np.nan)
        stated = pl.col("error").fill_nan(None)
        lacks = stated.is_null().all().over("star", "band", "file")
        lent = pl.when(lacks).then(stated.median().over("star", "band"))
        loans = runs.with_columns(error=usual).select(lent).to_series()
        if loans.count():
            error = np.where(np.isnan(error), loans.to_numpy().repeat(sizes), error)
    if runs["is_relative"].any():
        curve = (
            runs.select(pl.first("run").over("star", "band", "is_relative")).to_series().to_numpy()
        )
        counted = pl.Series(np.where(np.isfinite(value + time) & (reasons == KEPT), value, np.nan))
        frame = pl.DataFrame({"value": counted.fill_nan(None), "curve": curve.repeat(sizes)})
        median = frame.select(pl.col("value").median().over("curve")).to_series().to_numpy()
        value -= np.where(runs["is_relative"].fill_null(False).to_numpy().repeat(sizes), median, 0)
    return [time, value, error, reasons, camera]
