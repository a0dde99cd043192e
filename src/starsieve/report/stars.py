"""Stars in a picture: raw curve, folded curve, periodogram and class probabilities."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from starsieve import period as period_search
from starsieve.arrays import Floats
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError
from starsieve.period.ranges import NO_FULL_CYCLE
from starsieve.report import style
from starsieve.report.folding import magnitude_limits, two_cycles

MOST_STARS = 40
MOST_POINTS = 20_000
MOST_ERROR_BARS = 2000
MOST_CLASSES = 7
PERIODOGRAM_BINS = 1500
SEARCHED = (OK, NO_FULL_CYCLE)


@dataclass(frozen=True)
class _Star:
    time: Floats
    mag: Floats
    error: Floats
    period: float
    epoch: float
    searched: bool
    result: dict[str, Any]


def plot_stars(
    curves: LightCurves,
    results: pl.DataFrame,
    path: str | os.PathLike[str],
    periods: Floats | None = None,
) -> None:
    """Draw one star large, or several as a sheet. `results` is what `classify` gave for them.

    A curve is folded on its entry in `periods`, else on its period in `results`, else on one
    that is searched for here.
    """
    style.check_image_suffix(path)
    if not 1 <= len(curves) <= MOST_STARS:
        raise StarsieveError(
            f"A sheet holds 1 to {MOST_STARS} stars, not {len(curves):,}. "
            "Make several, or use `classify --report`."
        )
    found = period_search.find_periods(curves)
    folds = results["period"].fill_nan(None).fill_null(pl.Series(found.period)).to_numpy()
    if periods is not None:
        folds = np.where(periods > 0, periods, folds)
    stars = [
        _Star(*curves.curve(at), folds[at], found.epoch[at], status in SEARCHED, row)
        for at, (row, status) in enumerate(zip(results.to_dicts(), found.status, strict=True))
    ]
    alone = len(stars) == 1
    with style.drawing(*((10, 6.4) if alone else (14, 2.35 * len(stars)))) as figure:
        figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.08, hspace=0)
        if alone:
            rows = figure.subplots(2, 2).reshape(1, 4)
        else:
            rows = figure.subplots(len(stars), 4, width_ratios=[3, 3, 2.6, 1.5])
        for star, panels in zip(stars, rows, strict=True):
            panels[0].set_title(_title(star), fontsize=11, fontweight="bold")
            for draw, axes in zip((_raw, _folded, _periodogram, _classes), panels, strict=True):
                draw(axes, star)
        style.save(figure, path)


def _title(star: _Star) -> str:
    result = star.result
    verdict = result["status"].partition(". ")[0]
    if result["class"] is not None:
        verdict = f"{result['class']} ({result['probability']:.2f})"
    return f"{style.shorten(result['id'], 50)}  ·  {style.shorten(verdict, 55)}"


def _raw(axes: Axes, star: _Star) -> None:
    if not len(star.time):
        _blank(axes, "no points")
        return
    start = np.floor(star.time[0])
    _points(axes, star.time - start, star.mag, star.error)
    faint, bright = magnitude_limits(star.mag)
    outside = int(((star.mag > faint) | (star.mag < bright)).sum())
    notes = f"{len(star.time):,} points" + (f", {outside:,} off the scale" if outside else "")
    axes.set(xlabel=f"Days since {start:.0f} ({notes})", ylabel="Magnitude", ylim=(faint, bright))


def _folded(axes: Axes, star: _Star) -> None:
    if not (len(star.time) and np.isfinite(star.period)):
        _blank(axes, "no period")
        return
    phase, points = two_cycles(star.time, star.period, star.epoch)
    _points(axes, phase, star.mag[points], star.error[points])
    axes.set(xlabel=f"Phase, for a period of {star.period:.7g} d", ylabel="Magnitude")
    axes.set(xlim=(0, 2), ylim=magnitude_limits(star.mag), xticks=[0, 0.5, 1, 1.5, 2])


def _periodogram(axes: Axes, star: _Star) -> None:
    if not star.searched:
        _blank(axes, "no periodogram")
        return
    frequency, power = period_search.periodogram(star.time, star.mag, star.error)
    # The highest power in each logarithmic bin keeps every peak that the eye could see.
    edges = np.geomspace(frequency[0], frequency[-1], PERIODOGRAM_BINS, endpoint=False)
    starts = np.unique(np.searchsorted(frequency, edges))
    peaks = np.fmax.reduceat(power, starts)
    axes.fill_between(1 / frequency[starts], peaks, color="#55627a", lw=0.6, zorder=2)
    if np.isfinite(star.period):
        axes.axvline(star.period, color=style.WARM, lw=4, alpha=0.35, zorder=1)
    axes.set(xscale="log", xlabel="Period (d)", ylabel="Power", ylim=(0, None))
    style.plain_log_labels(axes.xaxis)


def _classes(axes: Axes, star: _Star) -> None:
    shares = {
        name.removeprefix("p_"): share
        for name, share in star.result.items()
        if name.startswith("p_") and isinstance(share, float)
    }
    if not shares:
        _blank(axes, "no class")
        return
    names = sorted(shares, key=lambda name: -shares[name])[:MOST_CLASSES]
    colours = [style.ACCENT if name == star.result["class"] else "#b6c0d1" for name in names]
    bars = axes.barh(range(len(names)), [shares[name] for name in names], 0.7, color=colours)
    axes.bar_label(bars, fmt="{:.2f}", padding=3, fontsize=8)
    axes.set_yticks(range(len(names)), [style.shorten(name, 16) for name in names])
    axes.set(xlim=(0, 1.2), xticks=[0, 0.5, 1], xlabel="Probability")
    axes.tick_params(axis="y", length=0, labelcolor=style.INK)
    axes.invert_yaxis()
    axes.grid(False)


def _points(axes: Axes, x: Floats, mag: Floats, error: Floats) -> None:
    drawn = np.random.default_rng(0).permutation(len(x))[:MOST_POINTS]
    few = len(x) <= MOST_ERROR_BARS
    if few:
        axes.vlines(x, mag - error, mag + error, color="#c5d2ee", lw=0.7)
    axes.plot(x[drawn], mag[drawn], ".", color=style.ACCENT, ms=3 if few else 1, rasterized=not few)


def _blank(axes: Axes, why: str) -> None:
    axes.text(0.5, 0.5, why, ha="center", va="center", color=style.MUTED)
    axes.set_axis_off()
