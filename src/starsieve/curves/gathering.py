"""Gather cleaned curves, one for each star and band, into the fields of a `LightCurves`."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers
from starsieve.curves import cleaning
from starsieve.curves.bands import AllBands, gather, offsets_of
from starsieve.curves.cleaning import KEPT, MIN_POINTS, OK, REASONS, TOO_FEW, Cleaned
from starsieve.curves.sources import APART, align, several_sources
from starsieve.curves.units import from_unix
from starsieve.errors import StarsieveError

Fields: TypeAlias = tuple[
    Floats, Floats, Floats, Integers, list[str], list[str], Array, AllBands | None
]

BEFORE_A_BAND = BEFORE_A_SOURCE = "\x1f"
AFTER_A_SURVEY = "\x1e"
# What reading finds out about a star, for one of which nothing is known.
BLANK_NOTES = np.array(
    [(*[""] * 9, *[np.nan] * 3, 0, 0, False, False, False, 0, 0)],
    [
        *((text, "O") for text in ("file", "band", "other_bands", "joined", "warning", "absent")),
        *((text, "O") for text in ("time_system", "sources", "cautions")),
        *((number, "f8") for number in ("time_zero", "ra", "dec", "clock_error", "step")),
        *((flag, "?") for flag in ("unread", "calibrated", "retimed")),
        *((counts, "i8", len(REASONS)) for counts in ("counts", "counts_elsewhere")),
    ],
)


def add_caution(notes: Array, star: int, phrase: str) -> None:
    if phrase not in (said := notes["cautions"][star]):
        notes["cautions"][star] = f"{said}; {phrase}" if said else phrase


def gather_stars(
    cleaned: Cleaned,
    ids: list[str],
    star: Integers,
    band: pl.Series,
    rank: Array,
    notes: Array,
    refusals: dict[int, str],
) -> Fields:
    """Order each star's bands by `rank`, then fullest first. `refusals` replace statuses."""
    time, value, error, camera, offsets, counts, below, spans = cleaned
    differences = cleaning.differences(counts, below, star)
    sizes = np.where(np.isin(star, list(differences)), 0, counts[:, KEPT])
    order = np.lexsort((-sizes, rank, star))
    is_main = np.diff(star[order], prepend=-1) > 0
    is_used = is_main | (sizes[order] > 0)
    order, is_main = order[is_used], is_main[is_used]
    main, first = order[is_main], np.flatnonzero(is_main)
    if differences or (np.diff(order) < 0).any():
        points = gather(offsets, order[sizes[order] > 0])[0]
        time, value, error, camera = (column[points] for column in (time, value, error, camera))
    status = cleaning.statuses(counts[main], spans[main])
    for at, refusal in (differences | refusals).items():
        status[at] = refusal
    notes["counts"], notes["band"], notes["other_bands"] = counts[main], band[main].to_numpy(), ""

    if len(order) > len(main):
        np.add.at(notes["counts_elsewhere"], star[order[~is_main]], counts[order[~is_main]])

    every = None
    if len(order) > len(main) or camera.any():
        codes = (np.arange(len(order)) - first[star[order]]).astype(np.int16).repeat(sizes[order])
        ends = offsets_of(sizes[order])[np.append(first, len(order))]
        varies = np.logical_or.reduceat(((spans[:, 1] - spans[:, 0]) * spans[:, 2])[order], first)
        is_short = pl.Series(status).str.starts_with(TOO_FEW).to_numpy()
        usable = (np.array(status, object) == OK) | is_short & varies & (
            np.diff(ends) >= MIN_POINTS
        )
        every = AllBands(time, value, error, codes, camera, ends, usable)
    if len(order) > len(main):
        points = gather(offsets_of(sizes[order]), first)[0]
        time, value, error = time[points], value[points], error[points]
        others = pl.DataFrame({"star": star[order], "band": BEFORE_A_BAND + band[order]})
        names = others.group_by("star", maintain_order=True).agg(pl.col("band").slice(1))
        notes["other_bands"] = names["band"].list.join("").to_numpy()
    return time, value, error, offsets_of(sizes[main]), ids, status, notes, every


def clean_points(
    columns: list[Array],
    offsets: Integers,
    ids: Iterable[object] | None,
    band: Any = None,
    camera: Any = None,
) -> Fields:
    """Clean `columns` of time, magnitude, error and reason, whose bands may come in any order."""
    sizes, n_points = np.diff(offsets), len(columns[0])
    names = [str(name) for name in (range(len(sizes)) if ids is None else ids)]
    if len(names) != len(sizes):
        raise StarsieveError(f"{len(names)} ids for {len(sizes)} curves. Give one id a star.")
    if offsets[0] != 0 or offsets[-1] != n_points or (sizes < 0).any():
        raise StarsieveError("`offsets=` must rise from 0 to the number of points.")
    codes, bands = np.zeros(n_points, np.int16), pl.Series([""])
    if camera is not None:
        points = pl.DataFrame({"star": np.arange(len(sizes)).repeat(sizes), "camera": camera})
        code = pl.col("camera").rank("dense").fill_null(0)
        codes[:] = points.select((code - code.min()).over("star")).to_series()
    columns = [from_unix(columns[0], offsets), *columns[1:], codes]
    if band is not None and n_points:
        bands = pl.Series(band).unique().sort()
        keys = np.arange(len(sizes)).repeat(sizes) * len(bands)
        keys += bands.search_sorted(pl.Series(band)).to_numpy()
        order = np.argsort(keys, kind="stable")
        columns = [column[order] for column in columns]
        sizes = np.bincount(keys, minlength=len(sizes) * len(bands))
    star, place = np.divmod(np.arange(len(sizes)), len(bands))
    cleaned = cleaning.clean(columns, offsets_of(sizes))
    bands = bands.cast(pl.String).fill_null("")[place]
    notes, is_free = BLANK_NOTES.repeat(len(names)), np.zeros(codes.max(initial=0) + 1, bool)
    for curve, own in several_sources(cleaned.camera, cleaned.offsets) if is_free[1:].size else ():
        time, value, error, source = (column[own] for column in cleaned[:4])
        if align(time, value, error, source, is_free)[1]:
            add_caution(notes, star[curve], APART)
    return gather_stars(cleaned, names, star, bands, star, notes, {})
