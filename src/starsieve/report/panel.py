"""Charts of a list of columns: a heat map of their cells, and a volcano of their tests."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import ListedColormap

from starsieve.arrays import Floats, Integers
from starsieve.predictors.rows import dense
from starsieve.report import style
from starsieve.selection import ColumnTests
from starsieve.tables import Table
from starsieve.tuning import subsample_by_class

MOST_COLUMNS, MOST_ROWS, MOST_NAMED = 50, 400, 8
REACH = 2.5  # deviations, at which the colours end
GREY = "#b6c0d1"


def heat_map(table: Table, columns: Sequence[int], classes: Sequence[str]) -> str | None:
    """The first numeric `columns`, standardised, with the rows by class; None without any."""
    shown = [column for column in columns if column not in table.nominal][:MOST_COLUMNS]
    if not shown:
        return None
    table = table.take_columns(shown).take_rows(subsample_by_class(np.asarray(table.y), MOST_ROWS))
    codes = np.array([list(classes).index(label) for label in np.asarray(table.y)])
    cells = np.ma.masked_invalid(dense(table.X))
    cells = ((cells - cells.mean(axis=0)) / cells.std(axis=0).filled(1).clip(1e-300)).T
    # Columns that are highest in the same class go together, so that the classes form blocks.
    means = [cells[:, codes == code].mean(axis=1).filled(-np.inf) for code in np.unique(codes)]
    order, rows = (
        np.argsort(np.argmax(means, axis=0), kind="stable"),
        np.argsort(codes, kind="stable"),
    )
    height = max(0.16 * len(shown), 0.8)
    with style.drawing(9, height + 0.6) as figure:
        above, axes = figure.subplots(2, sharex=True, height_ratios=[0.16, height])
        palette = ListedColormap(list(style.colours(classes).values()))
        blocks = {"aspect": "auto", "interpolation": "none"}
        above.imshow([codes[rows]], palette, vmin=-0.5, vmax=len(classes) - 0.5, **blocks)
        image = axes.imshow(cells[order][:, rows], "RdBu_r", vmin=-REACH, vmax=REACH, **blocks)
        names = [style.shorten(table.feature_names[at], 30) for at in order]
        for each, labels in ((above, ["class"]), (axes, names)):
            each.set_yticks(range(len(labels)), labels, fontsize=8)
            each.set(xticks=[], frame_on=False)
            each.grid(False)
            each.tick_params(length=0)
        figure.colorbar(image, ax=[above, axes], label="Deviations", fraction=0.02, pad=0.015)
        return style.embedded(figure)


def volcano(
    tests: ColumnTests, names: Sequence[str], kept: Integers, classes: Sequence[str], fdr: float
) -> str | None:
    """Each column's p-value against its effect. With two classes, the first goes to the left."""
    effects, heights = tests.effects, np.abs(tests.log_p) / np.log(10)
    label = "Highest class mean less that of the others"
    if len(classes) == 2:
        effects = np.where(tests.highest_in == 0, -effects, effects)
        label = (
            f"Mean in {style.shorten(classes[1], 30)} less that in {style.shorten(classes[0], 30)}"
        )
    is_drawn = np.isfinite(effects + heights)
    if not is_drawn.any():
        return None
    kept = kept[is_drawn[kept]]
    colours = np.array([*style.colours(classes).values(), style.MUTED])[tests.highest_in[kept]]
    with style.drawing(9, 4.5) as figure:
        axes = figure.subplots()
        axes.scatter(effects, heights, 6, GREY, linewidths=0, rasterized=True)
        axes.scatter(effects[kept], heights[kept], 16, colours, linewidths=0, rasterized=True)
        if (found := tests.q_values <= fdr).any():
            axes.axhline(heights[found].min(), color=style.MUTED, lw=1, ls="--")
        axes.set(xlabel=label, ylabel="-log10 p", xmargin=0.1, ymargin=0.07)
        spans = np.ptp(effects[is_drawn]) or 1, np.ptp(heights[is_drawn]) or 1
        for column in _apart(kept, effects / spans[0], heights / spans[1]):
            point, name = (effects[column], heights[column]), style.shorten(names[column], 20)
            axes.annotate(name, point, (4, 3), textcoords="offset points", fontsize=8)
        return style.embedded(figure)


def _apart(columns: Integers, x: Floats, y: Floats) -> list[int]:
    """The first few columns whose names would not overlap. `x` and `y` span 1."""
    named: list[int] = []
    for column in columns[: 5 * MOST_NAMED].tolist():
        if all(
            abs(x[column] - x[other]) > 0.13 or abs(y[column] - y[other]) > 0.04 for other in named
        ):
            named.append(column)
    return named[:MOST_NAMED]
