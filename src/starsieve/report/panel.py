"""Charts of a list of columns: a heat map of their cells, and a volcano of their tests."""

import re
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from starsieve.arrays import Integers
from starsieve.predictors.rows import dense
from starsieve.report import style
from starsieve.selection import ColumnTests
from starsieve.tables import Table
from starsieve.tuning import subsample_by_class

MOST_COLUMNS, MOST_ROWS, MOST_NAMED = 50, 400, 12
REACH = 2.5  # deviations, at which the colours end
LINE = 0.05  # of the height of the volcano
GREY = "#b6c0d1"


def heat_map(table: Table, columns: Sequence[int], classes: Sequence[str]) -> str | None:
    """The first numeric `columns`, standardised, with the rows by class; None without any.

    Without `classes`, the labels are a measurement, and the rows are in its order.
    """
    shown = [column for column in columns if column not in table.nominal][:MOST_COLUMNS]
    if not shown:
        return None
    labels = np.asarray(table.y)
    picked = subsample_by_class(labels if classes else np.zeros(len(labels)), MOST_ROWS)
    table, labels = table.take_columns(shown).take_rows(picked), labels[picked]
    sides = np.array([list(classes).index(label) for label in labels]) if classes else labels
    codes = sides if classes else labels > labels.mean()
    cells = np.ma.masked_invalid(dense(table.X))
    cells = ((cells - cells.mean(axis=0)) / cells.std(axis=0).filled(1).clip(1e-300)).T
    # Columns that are highest in the same class go together, so that the classes form blocks.
    means = [cells[:, codes == code].mean(axis=1).filled(-np.inf) for code in np.unique(codes)]
    order, rows = (
        np.argsort(np.argmax(means, axis=0), kind="stable"),
        np.argsort(sides, kind="stable"),
    )
    height = max(0.16 * len(shown), 0.8)
    with style.drawing(9, height + 0.6) as figure:
        above, axes = figure.subplots(2, sharex=True, height_ratios=[0.16, height])
        blocks = {"aspect": "auto", "interpolation": "none"}
        if classes:
            palette = ListedColormap(list(style.colours(classes).values()))
            above.imshow([sides[rows]], palette, vmin=-0.5, vmax=len(classes) - 0.5, **blocks)
        else:
            above.imshow([sides[rows]], "viridis", **blocks)
        image = axes.imshow(cells[order][:, rows], "RdBu_r", vmin=-REACH, vmax=REACH, **blocks)
        names = [short_name(table.feature_names[at]) for at in order]
        for each, ticks in ((above, ["class" if classes else "outcome"]), (axes, names)):
            each.set_yticks(range(len(ticks)), ticks, fontsize=8)
            each.set(xticks=[], frame_on=False)
            each.grid(False)
            each.tick_params(length=0)
        figure.colorbar(image, ax=[above, axes], label="Deviations", fraction=0.02, pad=0.015)
        return style.embedded(figure)


def volcano(
    tests: ColumnTests, names: Sequence[str], kept: Integers, classes: Sequence[str], fdr: float
) -> str | None:
    """Each column's p-value against its effect. Of two classes, the reference goes to the left."""
    effects, heights = tests.effects, np.abs(tests.log_p) / np.log(10)
    short, base = [style.shorten(str(name), 30) for name in classes], tests.reference or 0
    if tests.slopes is not None:
        label = "Change for one unit of the outcome"
    elif len(classes) == 2:
        effects = tests.means[1 - base] - tests.means[base]
        label = f"Mean in {short[1 - base]} less that in {short[base]}"
    elif tests.reference is not None:
        label = f"Mean of the class furthest from {short[base]}, less that in {short[base]}"
    else:
        label = "Highest class mean less that of the others"
    is_drawn = np.isfinite(effects + heights)
    if not is_drawn.any():
        return None
    kept = kept[is_drawn[kept]]
    colours = np.array([*style.colours(classes).values(), style.ACCENT])[tests.highest_in[kept]]
    with style.drawing(10, 5) as figure:
        axes = figure.subplots()
        axes.scatter(effects, heights, 6, GREY, linewidths=0, rasterized=True)
        axes.scatter(effects[kept], heights[kept], 16, colours, linewidths=0, rasterized=True)
        if (found := tests.q_values <= fdr).any():
            axes.axhline(
                heights[found].min(), color=style.MUTED, lw=1, ls="--", label=f"FDR {fdr:g}"
            )
            axes.legend(loc="lower left")
        axes.set_title("-log10 p", x=-0.05, fontsize=9)  # at the side it would meet the names
        axes.set(xlabel=label, xmargin=0.05, ymargin=0.05)
        points = {column: (effects[column], heights[column]) for column in kept[:MOST_NAMED]}
        _name_points(axes, points, names)
        return style.embedded(figure)


def short_name(name: str) -> str:
    """The last two ranks of a lineage such as `k__Bacteria; ...`; of any other name, its start."""
    ranks = [re.sub(r"^\w__", "", rank.strip()) for rank in re.split(r"[;|]", name)]
    if len(ranks) > 2 and (";" in name or "__" in name):
        name = " ".join([*filter(None, ranks)][-2:])
    return style.shorten(name if len(name) <= 40 else f"{name[:39]}…")


def _name_points(axes: Axes, points: dict[int, tuple[float, float]], names: Sequence[str]) -> None:
    """Put the names in the margins, a line apart, each tied to its point."""
    bottom, top = axes.get_ylim()
    for on_right in (False, True):
        own = [column for column, point in points.items() if (point[0] > 0) == on_right]
        height = 1.0
        for place, column in enumerate(sorted(own, key=lambda column: -points[column][1])):
            wanted = (points[column][1] - bottom) / (top - bottom)
            height = max(min(wanted, height - LINE), LINE * (len(own) - place))
            axes.annotate(
                short_name(names[column]),
                points[column],
                (1.01 if on_right else -0.08, height),
                textcoords="axes fraction",
                ha="left" if on_right else "right",
                va="center",
                arrowprops={
                    "arrowstyle": "-",
                    "color": GREY,
                    "lw": 0.6,
                    "relpos": (not on_right, 0.5),
                },
            )
