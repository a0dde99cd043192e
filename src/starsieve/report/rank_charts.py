"""Charts of a comparison: scores against the cut-off, and the critical-difference diagram."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from starsieve.arrays import Floats
from starsieve.report import style

if TYPE_CHECKING:
    from starsieve.evaluation import RankTest

LINE = 0.26  # inches between two names
BAR = 0.4  # lines between two bars
TOP = 2.6  # lines above the axis


def draw_cut_offs(
    axes: Axes, cells: pl.DataFrame, kind: str, score: str, colours: dict[str, str]
) -> None:
    """A line of mean `score` for each "series", over the cut-offs in the column `kind`.

    Cut-offs are evenly spaced, in the order of how many columns they keep.
    """
    sizes = cells.group_by(kind, maintain_order=True).agg(pl.col("columns_kept").mean())
    written = pl.col(kind).str.strip_chars("% ").cast(pl.Float64, strict=False)
    cuts = sizes.sort("columns_kept", written)[kind].to_list()
    for series, colour in colours.items():
        means = dict(cells.filter(series=series).group_by(kind).agg(pl.col(score).mean()).rows())
        values = [means.get(cut, np.nan) for cut in cuts]
        axes.plot(values, "o-", color=colour, lw=1.3, ms=3 if len(cuts) > 1 else 7, label=series)
    step = -(-len(cuts) // 7)
    axes.set_xticks(range(0, len(cuts), step), cuts[::step])


def rank_chart_height(test: RankTest) -> float:
    ranks = np.sort(test.mean_ranks)
    return LINE * (TOP + _depth(len(ranks), len(_cliques(ranks, test.critical_difference))))


def draw_critical_difference(axes: Axes, test: RankTest) -> None:
    """Methods on an axis of mean rank. A bar joins those that Nemenyi's test cannot tell apart."""
    order = np.argsort(test.mean_ranks, kind="stable")
    ranks, last = test.mean_ranks[order], len(order)
    cliques = _cliques(ranks, test.critical_difference)
    _ruler(axes, last, test.critical_difference)
    for level, (first, end) in enumerate(cliques):
        ends = ranks[[first, end]] + np.array([-0.008, 0.008]) * last
        axes.plot(ends, [0.6 + BAR * level] * 2, color=style.WARM, lw=3, zorder=3, clip_on=False)
    for place, rank in enumerate(ranks):
        side = -1 if place < last / 2 else 1
        line = 1 + BAR * len(cliques) + min(place, last - 1 - place)
        edge = (1 if side < 0 else last) + side * 0.03 * last
        axes.plot([rank, rank, edge], [0, line, line], color=style.MUTED, lw=0.9, clip_on=False)
        axes.plot(rank, 0, "o", color=style.ACCENT, ms=5, zorder=4, clip_on=False)
        axes.annotate(
            f"{style.shorten(test.methods[order[place]], 44)} ({rank:.2f})",
            (edge, line),
            (5 * side, 0),
            textcoords="offset points",
            ha="right" if side < 0 else "left",
            va="center",
            annotation_clip=False,
        )
    axes.set(xlim=(1, last), ylim=(_depth(last, len(cliques)), -TOP))
    axes.set_axis_off()


def _ruler(axes: Axes, last: int, critical: float) -> None:
    ticks = range(1, last + 1, -(-last // 15))
    axes.plot([1, last], [0, 0], color=style.INK, lw=1)
    axes.vlines(ticks, 0, -0.25, color=style.INK, lw=1, clip_on=False)
    for tick in ticks:
        axes.text(tick, -0.45, str(tick), ha="center")
    axes.plot([1, 1 + critical], [-1.6, -1.6], "|-", color=style.WARM, lw=1.5)
    axes.text(1, -1.95, f"critical difference {critical:.2f}", color=style.WARM)


def _depth(n_methods: int, n_cliques: int) -> float:
    return 0.6 + BAR * n_cliques + (n_methods + 1) // 2


def _cliques(ranks: Floats, critical: float) -> list[tuple[int, int]]:
    """The first and last place of each longest run of sorted ranks within `critical`."""
    ends = np.searchsorted(ranks, ranks + critical, side="right") - 1
    return [
        (first, int(end))
        for first, end in enumerate(ends)
        if end > first and (first == 0 or end > ends[first - 1])
    ]
