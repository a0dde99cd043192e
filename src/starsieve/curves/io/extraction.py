"""Take the points of a table, as its survey describes them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.curves.bands import offsets_of
from starsieve.curves.cleaning import KEPT
from starsieve.curves.io.band_columns import HJD_ZERO, BandColumns
from starsieve.curves.io.formats.cells import as_labels
from starsieve.curves.io.matching import is_position
from starsieve.curves.io.naming import Origin
from starsieve.curves.io.photometry import magnitudes
from starsieve.curves.io.points import Points, as_runs
from starsieve.curves.io.raw_table import Labels, RawTable, Rows, doubt, key_of
from starsieve.curves.io.surveys.usual import SECTORS
from starsieve.curves.request import Request
from starsieve.curves.units import from_flux, from_unix, typical

# OGLE's files have no header: only its names, or its folders of numbered stars, tell them.
_OGLE_FILE = (
    r"(?i:ogle)[^/\\]*\.dat|(?i:ogle).*[/\\.][IV](_o\d)?[/\\.]"
    r"|(^|[/\\])[IV](_o\d)?[/\\](\d+|(?i:[ls]mc|blg|bul|gd|car)[\w.-]+)\.dat"
)
_NEAR_ONE = 0.1
_TAKEN_FOR_FLUX = doubt(
    "unnamed values near 1 were read as flux",
    'Unnamed values near 1 are read as flux. If they are magnitudes, add `columns="mag=2"`.',
)
_TOTALS = r"(?i)^(grand )?(totals?|sum|mean|average):?$"


def extract(
    table: RawTable, bands: Sequence[BandColumns], origins: Sequence[Origin], request: Request
) -> Points:
    """The points of one file, or of several whose rows follow each other in `table`."""
    files = pl.DataFrame(list(zip(*origins, strict=True)), Origin._fields, orient="col")
    return Points.concatenate([_extract(table, band, files, request) for band in bands])


def _extract(table: RawTable, band: BandColumns, files: pl.DataFrame, request: Request) -> Points:
    numbers, labels = band.needed()
    rules = [(rule, [table.find(name) for name in rule.columns.split()]) for rule in band.rules]
    tests = [(rule, list(filter(None, names))) for rule, names in rules if all(names)]
    for rule, names in tests:
        (labels if isinstance(rule.test, str) else numbers).extend(names)
    rows = table.fetch(*(list(dict.fromkeys(names)) for names in (numbers, labels)))

    if band.camera and band.camera_letters:
        words, codes = rows.labels[band.camera]
        rows.labels[band.camera] = as_labels(words.str.head(band.camera_letters), codes)

    parting = band.id, band.band, band.camera, band.clock, band.method
    keys = [rows.labels[name] for name in parting if name]
    order, starts = _runs(rows.offsets, keys)
    is_by_star = band.is_difference or band.change
    star = _numbered(rows.offsets, keys[: bool(band.id)]) if is_by_star else starts
    value, error, reasons = magnitudes(rows, band, star, request.reference_mag)
    is_flux = np.zeros(len(files), bool)
    if band.may_be_flux and (is_flux := abs(typical(value, rows.offsets) - 1) < _NEAR_ONE).any():
        own = is_flux.repeat(np.diff(rows.offsets))
        value[own], error[own], reasons[own] = from_flux(value[own], error[own])
    for rule, names in reversed(tests):
        if isinstance(rule.test, str):
            reasons[rows.labels[names[0]].matching(rule.test)] = rule.reason
        else:
            reasons[rule.test(*map(rows.numbers.get, names))] = rule.reason
    time = rows.numbers[band.time]
    time = from_unix(time, rows.offsets) if band.days == 1 else time * band.days
    kept = np.isfinite(time) & (abs(value) < (np.inf if band.is_flux else 90)) & (reasons == KEPT)
    if band.by_amateurs:
        error = _with_median(error, kept, _numbered(rows.offsets, keys[: 1 + bool(band.id)]))

    first = starts if isinstance(order, slice) else order[starts]
    file = np.searchsorted(rows.offsets, first, "right") - 1
    runs = _describe(rows, band, files[file], first, typical(time, rows.offsets)[file])
    runs |= {"size": np.diff(starts, append=len(time)), "kept": _sums(kept[order], starts)}
    if is_flux.any():
        runs |= {"is_relative": is_flux[file], "is_free": is_flux[file]}
        runs["is_calibrated"] &= ~is_flux[file]
        runs["warning"] = pl.Series([rows.warning, _TAKEN_FOR_FLUX]).gather(1 * is_flux[file])
    if band.ra and band.dec:
        runs |= _positions(rows.numbers[band.ra][order], rows.numbers[band.dec][order], starts)
    columns = [column[order] for column in (time, value, error, reasons)]
    points = Points(as_runs(runs, len(starts)), columns)
    if not band.id or ((runs["size"] > 1) & (runs["kept"] > 0)).all():
        return points
    # A footer, a row of totals or the header again is no star.
    is_prose = pl.col("id").str.contains(r"\s|^\W*$") & (pl.len().over("id") * pl.col("size") == 1)
    is_note = (pl.col("kept") == 0) & (
        is_prose | (pl.col("id") == band.id) | (pl.col("scope") != "")
    )
    return points.where(~is_note & ~(pl.col("id").str.contains(_TOTALS) & (pl.col("size") == 1)))


def _numbered(offsets: Integers, keys: list[Labels]) -> Integers:
    """A number for each row, shared by the rows of one file that have the same labels."""
    number = np.arange(len(offsets) - 1).repeat(np.diff(offsets))
    for words, codes in keys:
        if len(words) > 1:
            number *= len(words)
            number += codes
    return number


def _runs(offsets: Integers, keys: list[Labels]) -> tuple[Array | slice, Integers]:
    """An order that brings like rows together, and where each run of them starts in it."""
    if all(len(key.words) < 2 for key in keys):
        return slice(None), offsets[:-1][np.diff(offsets) > 0]
    number = _numbered(offsets, keys)
    order: Array | slice = slice(None)
    if (number[1:] < number[:-1]).any():
        order = np.argsort(number, kind="stable")
        number = number[order]
    return order, np.flatnonzero(np.append(len(number) > 0, number[1:] != number[:-1]))


def _describe(
    rows: Rows, band: BandColumns, files: pl.DataFrame, first: Integers, times: Floats
) -> dict[str, Any]:
    """What holds for each run, given its file, its first row and its file's typical time."""

    def label(column: str | None, otherwise: str | None, names: dict[str, str]) -> pl.Series:
        words, codes = rows.labels[column] if column else (pl.Series([None], dtype=pl.String), None)
        for pattern, name in names.items():
            words = words.str.replace(f"^(?:{pattern})$", name).replace("", None)
        words = words.fill_null(otherwise) if otherwise else words
        return words.gather(0 * first if codes is None else codes[first])

    ids = label(band.id, band.star, {})
    if band.by_amateurs:  # they write `SS CYG` and `SS Cyg`, or leave the name out
        name = pl.col("id").forward_fill().backward_fill().over("file")
        same = pl.col("id").str.to_uppercase().str.replace_all(r"[\s_]", "")
        named = files.with_columns(id=ids).with_columns(name)
        ids = named.select(pl.first("id").over("file", same)).to_series()
    is_ogle = np.zeros(len(files), bool)
    if band.time == "column_1" and not band.is_flux:
        is_ogle = files["file"].str.contains(_OGLE_FILE).to_numpy()
        is_ogle &= (times < 20_000) | (times > 2_400_000)
    is_full = times > 2_400_000
    stated = band.time_system
    clock = pl.Series([stated, "HJD", stated.replace("MJD", "JD")])
    clock = clock.gather(np.select([is_ogle, is_full], [1, 2]))
    clock = files["time_system"].zip_with(files["time_system"] != "", clock)
    clock = label(band.clock, "JD", {}) if band.clock else clock
    names = label(band.band, band.band_name, band.band_names).fill_null(files["band"])
    is_standard = np.ones(len(files), bool)
    if band.method:
        is_standard = ~rows.labels[band.method].matching(r"(?i)^\s*(dif|step)")[first]
        names = names.zip_with(
            pl.Series(is_standard), (names + " (differential)").str.strip_chars()
        )
    is_relative = band.is_flux and band.zero_point is None
    is_total = band.is_calibrated and not (is_relative or band.is_difference)
    return {
        "id": ids.fill_null(files["star"]),
        "scope": files["scope"].scatter(ids.is_not_null().arg_true(), ""),
        "file": files["file"],
        "band": names,
        "camera": label(band.camera, None, {}).fill_null(""),
        "is_band_guessed": bool(band.band) and band.band == band.camera,
        "is_relative": is_relative,
        "is_free": is_relative or key_of(band.camera or "") in SECTORS,
        "is_calibrated": is_ogle | (is_standard & is_total & bool(band.survey)),
        "survey": pl.Series([band.survey, "OGLE"]).gather(is_ogle.view(np.uint8)),
        "clock": clock,
        "time_system": clock.clone().scatter(
            np.flatnonzero(is_full & (clock == "").to_numpy()), "JD"
        ),
        "time_zero": np.select([is_full, is_ogle], [0, HJD_ZERO], band.time_zero),
        "typical_time": times,
        "warning": rows.warning,
        **files["ra", "dec"].fill_nan(None).to_dict(),
    }


def _positions(ra: Floats, dec: Floats, starts: Integers) -> dict[str, Floats]:
    """The mean of each run, NaN if it has none. Right ascension may pass through 0."""
    is_valid = is_position(ra, dec)
    if not is_valid.all():
        ra, dec = np.where(is_valid, ra, 0), np.where(is_valid, dec, 0)
    wraps = np.maximum.reduceat(ra, starts) > 359
    turns = _sums(is_valid & (ra < 1), starts) * wraps if wraps.any() else 0
    with np.errstate(invalid="ignore"):
        counts = _sums(is_valid, starts)
        sums = np.add.reduceat(ra, starts) + 360 * turns, np.add.reduceat(dec, starts)
        return {"ra": sums[0] / counts, "dec": sums[1] / counts}


def _with_median(error: Floats, kept: Mask, curve: Integers) -> Floats:
    """Where most points of a curve have an error, give the others its median."""
    points = pl.DataFrame({"error": np.where((error > 0) & (error < 9), error, np.nan)})
    points = points.fill_nan(None).with_columns(kept=kept, curve=curve)
    counted = pl.col("error").filter("kept")
    median = pl.when(2 * counted.count() > pl.sum("kept")).then(counted.median()).over("curve")
    return points.select(pl.col("error").fill_null(median)).to_series().to_numpy(writable=True)


def _sums(mask: Mask, starts: Integers) -> Integers:
    if mask.all():
        return np.diff(starts, append=len(mask))
    return np.diff(offsets_of(mask)[np.append(starts, len(mask))])
