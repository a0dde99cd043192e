"""The page of `compare --report`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import polars as pl

from starsieve.report import style
from starsieve.report.page import write_page
from starsieve.report.rank_charts import draw_critical_difference, draw_cut_offs, rank_chart_height

if TYPE_CHECKING:
    from starsieve.evaluation import Comparison, RankTest

MOST_RANKED = 40
MOST_PANELS = 20
PANELS_A_ROW = 4
SCORES = ("accuracy", "balanced_accuracy", "columns_kept", "seconds")


def comparison_report(comparison: Comparison, path: str | os.PathLike[str]) -> None:
    """Write a page of a comparison's ranks, tests and cells.

    Parameters
    ----------
    comparison : Comparison
    path : path

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> from starsieve import Table, evaluation
    >>> tables = {"iris": Table(X, list("abcd"), list(map(str, range(150))), y)}
    >>> comparison = evaluation.compare(tables, classifiers=["bayes"], folds=2)
    >>> comparison_report(comparison, "methods.html")
    """
    cells, test = comparison.to_frame(), comparison.test
    series = cells.select(pl.format("{}, {}", "selector", "classifier").alias("series"))
    selected = cells.hstack(series).drop_nulls(["selector", "balanced_accuracy"])
    colours = style.colours(selected["series"].unique(maintain_order=True))
    write_page(
        "compare.html",
        path,
        comparison=comparison,
        test=test,
        summary=comparison.summary().rename(_spaced),
        cells=cells.select("data_set", "method", *SCORES).rename(_spaced),
        diagram=_diagram(test) if test and len(test.methods) <= MOST_RANKED else None,
        colours=colours,
        cut_offs={
            kind: _cut_offs(selected.drop_nulls(kind), kind, colours)
            for kind in ("mass", "keep")
            if selected[kind].count()
        },
    )


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _diagram(test: RankTest) -> str:
    with style.drawing(9, rank_chart_height(test)) as figure:
        draw_critical_difference(figure.subplots(), test)
        return style.embedded(figure)


def _cut_offs(cells: pl.DataFrame, kind: str, colours: dict[str, str]) -> str:
    parts = cells.partition_by("data_set")
    panels = [(part["data_set"][0], part) for part in parts[: MOST_PANELS - 1]]
    if len(parts) > 1:
        panels.insert(0, (f"Mean of {len(parts)} data sets", cells))
    down = -(-len(panels) // PANELS_A_ROW)
    across = -(-len(panels) // down)
    with style.drawing(11, 2.6 * down if across > 1 else 4) as figure:
        for at, (title, part) in enumerate(panels):
            axes = figure.add_subplot(down, across, at + 1)
            draw_cut_offs(axes, part, kind, "balanced_accuracy", colours)
            axes.set_title(style.shorten(title, 30))
        figure.supylabel("Balanced accuracy", fontsize=10)
        figure.supxlabel(f"--{kind}", fontsize=10)
        return style.embedded(figure)
