"""The page of `catalogue --report`: the figures of a catalogue paper."""

import os
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from starsieve.catalogues.known import disagrees, in_words, tally
from starsieve.description.classes import IN_WORDS
from starsieve.report import colour_magnitude, style
from starsieve.report.classify import period_amplitude
from starsieve.report.page import MOST_TABLE_ROWS, write_page

WIDEST_FIELD = 40  # degrees; beyond it the whole sky is drawn
MOST_DRAWN = 200_000
MAGNITUDES = ("mean_", "brightest_", "faintest_")
FORMS = {"ra": ".6f", "dec": ".6f", "epoch_jd": ".4f", "period_error": ".2g"}


def catalogue_report(
    rows: pl.DataFrame,
    table: pl.DataFrame,
    classes: list[str],
    counts: Counter[str],
    known: Counter[str],
    origin: Mapping[str, str],
    path: str | os.PathLike[str],
) -> None:
    """`rows` are the variables with their evidence and amplitude, and `table` as published."""
    colours = style.colours(dict.fromkeys([*classes, *rows["class"].unique().sort()]))
    drawn = rows.gather_every(len(rows) // MOST_DRAWN + 1).sort(pl.len().over("class"))
    periodic = drawn.filter(pl.col("period") > 0, pl.col("amplitude") > 0)
    figures = {
        "On the sky": _sky_map(drawn.drop_nulls("ra"), colours),
        "Period and amplitude": period_amplitude(periodic, colours) if len(periodic) else None,
        "Colour and magnitude": colour_magnitude.diagram(drawn, colours),
        "Known and new" if known else "Counts by class": _counts(rows, colours),
    }
    doubted = table.filter(disagrees(table)) if known else table.clear()
    doubted = doubted.select("id", "class", "subtype", "probability", "period", "^known_.*$")
    shown = table.head(MOST_TABLE_ROWS)
    forms = {name: ".3f" for name in table.columns if name.startswith(MAGNITUDES)}
    write_page(
        "catalogue.html",
        path,
        counts=counts,
        known=known,
        known_in_words=in_words(known),
        figures={title: picture for title, picture in figures.items() if picture},
        doubted=doubted.head(MOST_TABLE_ROWS),
        table=shown.select(column for column in shown if column.count()),
        forms=forms | FORMS,
        origin=origin,
    )


def _sky_map(stars: pl.DataFrame, colours: Mapping[str, str]) -> str | None:
    if stars.is_empty():
        return None
    ra, dec = (stars[name].reverse().to_numpy() for name in ("ra", "dec"))
    ra = min(ra, (ra + 180) % 360 - 180, key=np.ptp)  # a field may straddle 0h
    marks: dict[str, Any] = {
        "c": [colours[name] for name in stars["class"].reverse()],
        "s": 20 if len(stars) < 1000 else 5,
        "linewidths": 0,
        "rasterized": len(stars) >= 1000,
    }
    with style.drawing(6.4, 4.4) as figure:
        if max(np.ptp(ra), np.ptp(dec)) > WIDEST_FIELD:
            axes = _whole_sky(figure.subplots(subplot_kw={"projection": "mollweide"}))
            axes.scatter(np.radians(180 - ra % 360), np.radians(dec), **marks)
        else:
            axes = figure.subplots()
            axes.scatter(ra, dec, **marks)
            axes.set_aspect(1 / max(np.cos(np.radians(dec.mean())), 0.02), adjustable="datalim")
            axes.xaxis.set_major_formatter(lambda degrees, _: f"{round(degrees, 6) % 360:.7g}")
            axes.invert_xaxis()
        axes.set(xlabel="Right ascension (°)", ylabel="Declination (°)")
        colour_magnitude.add_legend(figure, stars, colours)
        return style.embedded(figure)


def _whole_sky(axes: Axes) -> Axes:
    """East is to the left, and 180° in the middle."""
    ticks = np.arange(60, 360, 60)
    axes.set_xticks(np.radians(180 - ticks), [f"{tick}°" for tick in ticks])
    axes.set_yticks(np.radians([-60, -30, 0, 30, 60]))
    axes.spines["geo"].set_visible(True)
    return axes


def _counts(rows: pl.DataFrame, colours: Mapping[str, str]) -> str | None:
    if rows.is_empty():
        return None
    groups = {
        name: some for (name,), some in rows.sort("class").group_by("class", maintain_order=True)
    }
    names = sorted(groups, key=lambda name: -len(groups[name]))
    totals = [len(groups[name]) for name in names]
    tallies = [tally(groups[name]) for name in names]
    titles = [IN_WORDS.get(name) or style.shorten(name, 24) for name in names]
    with style.drawing(6.4, 4.4) as figure:
        axes, paints = figure.subplots(), [colours[name] for name in names]
        bars = axes.barh(titles, totals, color=paints, alpha=0.3 if any(tallies) else 1)
        labels = [f"{total:,}" for total in totals]
        if any(tallies):
            axes.barh(titles, [counts["new"] for counts in tallies], color=paints)
            labels = ["{new:,} new, {known:,} known".format_map(counts) for counts in tallies]
        axes.bar_label(bars, labels, padding=4, fontsize=8)
        axes.set(xlabel="Variables", xlim=(0, 1.4 * totals[0]), ylim=(max(len(names), 5), -1))
        axes.locator_params("x", integer=True)
        axes.grid(False, axis="y")
        return style.embedded(figure)
