"""What the page is told of the candidates, as plain data for JSON."""

import math
from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from starsieve.arrays import Floats
from starsieve.catalogues.known import KNOWN, NO_POSITION
from starsieve.curves import LightCurves
from starsieve.description import Description
from starsieve.description.api import descriptions
from starsieve.description.card import lines
from starsieve.description.classes import IN_WORDS, NEVER_PERIODIC, PULSATORS
from starsieve.errors import StarsieveError
from starsieve.model import Model
from starsieve.period import all_band_periodogram, find_periods, fit_fold
from starsieve.report.colour_magnitude import ASSUMED_ERROR, LEAST_SIGMAS, SEQUENCES
from starsieve.vetting.candidates import Candidates

MOST_POINTS, MOST_IN_THUMBNAIL = 100_000, 1500
N_PHASES, N_PEAKS = 1000, 4000
PEAK_WIDTH = 1.0  # cycles over the whole curve, on either side
BLUE_TO_RED = ("u", "b", "g", "bp", "c", "v", "r", "o", "rp", "i", "z", "y", "j", "h", "k", "ks")
UNCHECKED = [NO_POSITION, "vsx not reached"]  # cautions
_LISTED = (
    *("id", "class", "subtype", "probability", "novelty", "period", "amplitude", "status"),
    *("cautions", "transit_period", "n_flares", "is_new", *KNOWN),
)
_SHOWN_ELSEWHERE = ("Class", "Subtype", "Status", "Rivals", "Known as", "Joined with", "Cautions")

Json = dict[str, Any]


def listing(candidates: Candidates) -> Json:
    """The columns to filter and sort on, the classes on offer, and the diagrams of colour."""
    rows = candidates.rows
    if "known_name" in rows:
        is_unchecked = pl.col("cautions").fill_null("").str.contains_any(UNCHECKED)
        rows = rows.with_columns(is_new=pl.col("known_separation").is_null() & ~is_unchecked)
    return {
        "stars": rows.select(name for name in _LISTED if name in rows).to_dict(as_series=False),
        "kinds": _kinds(candidates.task.classify.model),
        "diagrams": _diagrams(rows),
    }


def thumbnail(candidates: Candidates, at: int) -> list[Json]:
    """Each band's points, thinned and without errors."""
    return _bands(candidates.as_seen(at), MOST_IN_THUMBNAIL, with_errors=False)


def curve(candidates: Candidates, at: int) -> list[Json]:
    """Each band's points."""
    return _bands(candidates.as_seen(at), MOST_POINTS, with_errors=True)


def details(candidates: Candidates, at: int) -> Json:
    """The star's card, the other classes and periods that it may have, and its periodogram."""
    task = candidates.task.classify
    (star,) = descriptions(task.model, task.sift(candidates.as_read(at), 1))
    return {
        "reasons": star.reasons,
        "lines": _facts(star),
        "choices": _choices(star),
        "rivals": [(rival.period, rival.relation or "rival") for rival in star.rivals],
        **_peaks(candidates.as_seen(at)),
    }


def fit(candidates: Candidates, at: int, period: float) -> Json:
    """One cycle of the fitted curve in each band, from the time `epoch`."""
    one = candidates.as_seen(at)
    fold = fit_fold(one, 0, period)
    times = fold.epoch_of_minimum + period * np.arange(N_PHASES) / N_PHASES
    cycles = [fold.magnitude(times, band) for band in range(len(fold.brightest))]
    bands = [_listed(cycle, 6) if np.isfinite(cycle).all() else [] for cycle in cycles]
    return {"epoch": fold.epoch_of_minimum, "bands": bands}


def refined(candidates: Candidates, at: int, period: float) -> float:
    """The best period within a peak's width of this one."""
    if not 0 < period < math.inf:
        raise StarsieveError(f"A period is a number of days above zero, not {period}.")
    one = candidates.as_seen(at)
    if not one.all_bands.usable[0]:
        return period
    reach = 1 + min(PEAK_WIDTH * period / float(np.ptp(one.all_bands.time)), 0.2)
    # A binary's signal is at half its period, and the search may double what it finds.
    searches = [find_periods(one, own / reach, own * reach) for own in (period, period / 2)]
    found = max(searches, key=lambda search: np.nan_to_num(search.power[0])).period[0]
    return period if np.isnan(found) else float(found / 2.0 ** round(math.log2(found / period)))


def _kinds(model: Model) -> list[Json]:
    pairs = sorted([*((name, "") for name in model.classes), *map(tuple, model.subtypes)])
    return [
        {
            "label": label,
            "subtype": subtype,
            "words": IN_WORDS.get(subtype or label, ""),
            "pulsates": label in PULSATORS,
            "periodic": label not in NEVER_PERIODIC,
        }
        for label, subtype in pairs
    ]


def _diagrams(rows: pl.DataFrame) -> list[Json]:
    """Colour against magnitude, the most telling first. A star that lacks either has nulls."""
    parallax, colour = pl.col("parallax"), pl.col("bp_rp")
    is_sure = parallax > LEAST_SIGMAS * pl.col("parallax_error").fill_null(ASSUMED_ERROR)
    absolute = pl.when(is_sure).then(pl.col("g_mag") + 5 * parallax.log10() - 10)
    axes = [("BP − RP", colour, "Absolute G", absolute), ("BP − RP", colour, "G", pl.col("g_mag"))]
    bands = rows["medians"].explode().struct.field("band").drop_nulls()
    commonest = Counter(band for band in bands if band.lower() in BLUE_TO_RED).most_common(2)
    if len(commonest) == 2:
        blue, red = sorted(dict(commonest), key=lambda band: BLUE_TO_RED.index(band.lower()))
        axes.append((f"{blue} − {red}", _median(blue) - _median(red), red, _median(red)))
    diagrams = []
    for x_label, x, y_label, y in axes:
        both = rows.select(pl.when((x + y).is_finite()).then(pl.struct(x=x.round(3), y=y.round(3))))
        if (points := both.to_series().struct.unnest())["x"].count():
            labels = {
                "xLabel": x_label,
                "yLabel": y_label,
                "sequences": SEQUENCES if y is absolute else {},
            }
            diagrams.append(labels | points.to_dict(as_series=False))
    return diagrams


def _median(band: str) -> pl.Expr:
    own = pl.col("medians").list.filter(pl.element().struct.field("band") == band)
    return own.list.first().struct.field("median")


def _bands(one: LightCurves, most: int, with_errors: bool) -> list[Json]:
    every, bands = one.all_bands, []
    is_drawn = np.random.default_rng(0).permutation(len(every.time)) < most
    for place, name in enumerate(one.band_names(0)):
        own = every.band == place
        if (drawn := own & is_drawn).any():
            has_errors = with_errors and np.isfinite(every.error[drawn]).all()
            bands.append(
                {
                    "name": name,
                    "place": place,
                    "n_points": int(own.sum()),
                    "median": float(np.median(every.value[own])),
                    "noise": float(np.nan_to_num(np.median(every.error[own]))),
                    "time": _listed(every.time[drawn], 6),
                    "mag": _listed(every.value[drawn], 6),
                    "error": _listed(every.error[drawn], 6) if has_errors else None,
                }
            )
    return bands


def _facts(star: Description) -> list[tuple[str, str]]:
    """The card's lines that the page does not show in its own way."""
    facts, heading = [], ""
    for label, text in lines(star):
        if (heading := label or heading) not in _SHOWN_ELSEWHERE:
            facts.append((label, text))
    return facts


def _choices(star: Description) -> list[Json]:
    """Classes and subtypes, the likeliest first."""
    own = {star.subtype or "": star.subtype_probability or star.probability} | star.other_subtypes
    chances = {(star.class_, subtype): chance for subtype, chance in own.items() if star.class_}
    chances |= {(label, ""): chance for label, chance in star.runners_up.items()}
    # Of answers that are all unlikely, another subtype is the one most often wanted.
    order = sorted(
        chances, key=lambda kind: (-round(chances[kind] or 0, 2), kind[0] != star.class_)
    )
    return [
        {"label": label, "subtype": subtype, "probability": chances[label, subtype]}
        for label, subtype in order
    ]


def _peaks(one: LightCurves) -> Json:
    """The periodogram's highest point in each of many steps in log period."""
    frequency, power = all_band_periodogram(one, 0) if one.all_bands.usable[0] else np.empty((2, 0))
    if not len(frequency):
        return {"periods": [], "powers": []}
    power = np.nan_to_num(power)
    edges = np.geomspace(frequency[0], frequency[-1], N_PEAKS, endpoint=False)
    starts = np.unique(np.searchsorted(frequency, edges))
    highest = np.maximum.reduceat(power, starts).repeat(np.diff(starts, append=len(power)))
    tops = np.flatnonzero(power == highest)
    tops = tops[np.searchsorted(tops, starts)]
    return {"periods": (1 / frequency[tops]).tolist(), "powers": _listed(power[tops], 4)}


def _listed(values: Floats, decimals: int) -> list[float]:
    return values.round(decimals).tolist()
