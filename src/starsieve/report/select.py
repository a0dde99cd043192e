"""The page of `select --report`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from starsieve.arrays import Floats
from starsieve.report import style
from starsieve.report.page import MOST_TABLE_ROWS, write_page

if TYPE_CHECKING:
    from starsieve.selection import ColumnTests
    from starsieve.tables import Table

MOST_BARS = 20
MOST_POINTS = 2000


def selection_report(
    names: Sequence[str],
    scores: Floats,
    kept: int,
    method: str,
    path: str | os.PathLike[str],
    *,
    table: Table | None = None,
    tests: ColumnTests | None = None,
    fdr: float = 0.05,
    design: Mapping[str, str] | None = None,
    warnings: Sequence[str] = (),
) -> None:
    """Write a page that shows a ranking of columns.

    Parameters
    ----------
    names, scores : sequence
        The ranking, best first.
    kept : int
        How many of its columns were kept.
    method : str
    path : path
    table : Table, optional
        The labelled table, for a heat map of the kept columns.
    tests : ColumnTests, optional
        Those of the table's columns, for a volcano plot with a line at `fdr`.
    fdr : float
    design : mapping, optional
        In words, by title: the outcome, the covariates and the transform.
    warnings : sequence of str

    Examples
    --------
    >>> selection_report(["TP53", "MAG"], np.array([0.9, 0.2]), 1, "infogain", "genes.html")
    """
    scores = np.asarray(scores, dtype=float)
    positive = np.fmax(scores, 0)
    mass = positive.cumsum() / (positive.sum() or np.nan)
    rank = np.arange(1, len(scores) + 1)
    ranking = pl.DataFrame(
        {
            "rank": rank,
            "name": pl.Series(list(names), dtype=pl.String),
            "score": scores,
            "cumulative mass": mass,
            "cut": np.where(rank <= kept, "kept", "dropped"),
        }
    )
    classes: list[str] = []
    heat, spread, best = None, None, ranking.head(MOST_BARS)
    if table is not None:
        from starsieve.report.panel import heat_map, short_name, volcano  # these load scikit-learn

        best = best.with_columns(name=pl.Series(map(short_name, best["name"]), dtype=pl.String))
        position = {name: at for at, name in enumerate(table.feature_names)}
        columns = np.array([position[name] for name in names], np.int64)
        labels = np.asarray(table.y)
        classes = [] if labels.dtype.kind == "f" else np.unique(labels).tolist()
        heat = heat_map(table, columns[:kept].tolist(), classes)
        if tests is not None:
            ranking = ranking.hstack(tests.to_frame(np.array(classes))[columns])
            spread = volcano(tests, table.feature_names, columns[:kept], classes, fdr)
    write_page(
        "select.html",
        path,
        method=method,
        colours=style.colours(classes),
        heat_map=heat,
        volcano=spread,
        fdr=fdr,
        design=design or {},
        warnings=warnings,
        n_rows=None if table is None else len(table),
        n_tested=None if tests is None else int(np.isfinite(tests.q_values).sum()),
        n_found=None if tests is None else int((tests.q_values <= fdr).sum()),
        n_ranked=len(scores),
        n_positive=int((scores > 0).sum()),
        kept=kept,
        kept_mass=mass[kept - 1] if kept else 0.0,
        best=best.to_dicts(),
        top_score=positive.max(initial=0) or 1,
        chart=_chart(scores, mass, kept) if len(scores) else None,
        table=ranking.head(MOST_TABLE_ROWS),
    )


def _chart(scores: Floats, mass: Floats, kept: int) -> str:
    spaced = np.geomspace(1, len(scores), MOST_POINTS).round().astype(int)
    rank = np.union1d(spaced, [max(kept, 1)])
    with style.drawing(7, 5) as figure:
        above, below = figure.subplots(2, sharex=True)
        for axes, values in ((above, scores[rank - 1]), (below, mass[rank - 1])):
            axes.plot(rank, values, ".-" if len(rank) <= 60 else "-", color=style.ACCENT)
            axes.fill_between(
                rank, values, where=rank <= kept, color=style.ACCENT, alpha=0.15, lw=0
            )
            axes.axvline(max(kept, 1), color=style.WARM, lw=1.2)
        above.set(ylabel="Score")
        below.set(xlabel="Rank", ylabel="Cumulative mass", ylim=(0, 1.04))
        below.yaxis.set_major_formatter(lambda share, _: f"{share:.0%}")
        below.xaxis.get_major_locator().set_params(integer=True)
        if len(scores) > 100:
            below.set_xscale("log")
            style.plain_log_labels(below.xaxis)
        return style.embedded(figure)
