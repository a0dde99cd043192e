"""The page of `completeness`."""

import os
from dataclasses import replace

import polars as pl
from matplotlib.axes import Axes

from starsieve.evaluation.recovery import BLIND_SPOT, Completeness
from starsieve.report import style
from starsieve.report.page import MOST_TABLE_ROWS, write_page

AXES = {
    "magnitude": "Host's magnitude",
    "true_period": "Period, days",
    "true_amplitude": "Amplitude, mag",
}
SIGNALS_A_BIN, MOST_BINS = 40, 10
OUTCOMES = {"right class": style.ACCENT, "another class": "#d9a400", "missed": "#cf1130"}


def completeness_report(found: Completeness, path: str | os.PathLike[str]) -> None:
    """Write a self-contained page of the shares recovered and the false variables.

    Parameters
    ----------
    found : Completeness
    path : path

    Examples
    --------
    >>> completeness_report(starsieve.completeness("field.csv"), "page.html")  # doctest: +SKIP
    """
    by_kind = found.injections.partition_by("kind", as_dict=True)
    write_page(
        "completeness.html",
        path,
        found=found,
        whole=found.by().row(0, named=True),
        kinds=found.by("kind").to_dicts(),
        classes=found.false_variables.to_dicts(),
        blind_spot=BLIND_SPOT,
        outcomes=OUTCOMES,
        chart=_chart(found, 3),
        map=_map(found.injections.head(MOST_TABLE_ROWS)),
        charts={
            kind: _chart(replace(found, injections=own), 2) for (kind,), own in by_kind.items()
        },
        rows=found.injections.head(MOST_TABLE_ROWS),
    )


def _chart(found: Completeness, height: float) -> str:
    """The shares against magnitude, period and amplitude."""
    n_bins = min(max(len(found.injections) // SIGNALS_A_BIN, 1), MOST_BINS)
    with style.drawing(10, height) as figure:
        panels = figure.subplots(1, len(AXES), sharey=True)
        for axes, column in zip(panels, AXES, strict=True):
            table = found.by(column, n_bins)
            if table.is_empty():
                axes.set_visible(False)
                continue
            at = table[column]
            axes.vlines(at, table["low"], table["high"], color=style.ACCENT, alpha=0.3, lw=3)
            axes.plot(at, table["detected"], "--", color=style.MUTED, lw=1, label="any class")
            timed = table["period_recovered"].to_numpy()
            axes.plot(at, timed, ".-", color=style.WARM, lw=1, ms=4, label="right period")
            axes.plot(at, table["recovered"], "o-", color=style.ACCENT, ms=4, label="right class")
            _label(axes, column, table["from"][0], table["to"][-1])
        panels[0].set(ylim=(-0.03, 1.03), ylabel="Share recovered")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
        return style.embedded(figure)


def _map(rows: pl.DataFrame) -> str:
    """Each signal's fate, by its amplitude."""
    is_right, is_missed = rows["recovered"], rows["class"].is_null()
    with style.drawing(10, 3.8) as figure:
        panels = figure.subplots(1, 2, sharey=True)
        for axes, column in zip(panels, AXES, strict=False):
            fates = is_right, ~is_right & ~is_missed, is_missed
            for colour, own in zip(OUTCOMES.values(), map(rows.filter, fates), strict=True):
                axes.plot(own[column], own["true_amplitude"], ".", color=colour, ms=3, alpha=0.7)
            if len(known := rows[column].drop_nulls().sort()):
                _label(axes, column, known[0], known[-1])
            else:
                axes.set_visible(False)
        panels[0].set(yscale="log", ylabel=AXES["true_amplitude"])
        style.plain_log_labels(panels[0].yaxis)
        return style.embedded(figure, as_pixels=True)


def _label(axes: Axes, column: str, least: float, most: float) -> None:
    axes.set_xlabel(AXES[column])
    if column != "magnitude" and most > 5 * least > 0:
        axes.set(xscale="log", xlim=(least / 1.1, most * 1.1))
        style.plain_log_labels(axes.xaxis)
