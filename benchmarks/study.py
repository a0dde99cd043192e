"""The study in docs/study.md: six selectors under naive Bayes, and three ensembles against it.

Rewrites that page's tables and figures. Check its sentences against them afterwards.
"""

import argparse
import contextlib
import io
import sys

from harness import ROOT, SHARED, print_table  # isort: skip

import numpy as np
import polars as pl

from starsieve import read_table
from starsieve.evaluation import RankTest, compare
from starsieve.report import style
from starsieve.report.rank_charts import draw_critical_difference, draw_cut_offs, rank_chart_height

SELECTORS = ["cmim", "forest-entropy", "forest-gini", "gainratio", "infogain", "su"]
MASSES = [f"{percent}%" for percent in range(5, 101, 5)]
TESTED_MASS = "25%"
CLASSIFIERS = ["bayes", "subspace", "forest", "cerp"]
SCORES = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy"}
PAGE, IMAGES = ROOT / "docs/study.md", ROOT / "docs/images"


def data_sets():
    """The microarray sets in 10 folds, and the larger NIPS 2003 training sets in 5."""
    folder = SHARED / "data/tables"
    for path in [*sorted(folder.glob("microarray/*")), *sorted(folder.glob("*/*_train.data.gz"))]:
        name = path.name.split(".")[0].removesuffix("_train")
        print(name, file=sys.stderr)
        yield {name: read_table(path, require_labels=True)}, 5 if "_train" in path.name else 10


def run(**methods):
    comparisons = [compare(table, folds=folds, **methods) for table, folds in data_sets()]
    if failures := [cell for comparison in comparisons for cell in comparison.failures]:
        sys.exit(f"Some cells failed: {failures}")
    cells = pl.concat(comparison.to_frame() for comparison in comparisons)
    return cells.with_columns(share_kept=100 * pl.col("columns_kept") / pl.col("n_columns"))


def grid(cells, by, value):
    """Data sets by methods."""
    return cells.pivot(by, index="data_set", values=value)


def publish(name, header, rows):
    """Print a table, and put it between the page's comments of that name, if it has any."""
    with contextlib.redirect_stdout(io.StringIO()) as table:
        print_table(header, rows)
    print(f"{name}\n\n{table.getvalue()}", end="")
    before, start, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {name} -->\n")
    if start:
        after = rest[rest.index("<!-- end -->") :]
        PAGE.write_text(f"{before}{start}\n{table.getvalue()}{after}", encoding="utf-8")


def publish_grid(name, table, form):
    means = ("**mean**", *table.drop("data_set").mean().row(0))
    rows = [(first, *np.char.mod(form, numbers)) for first, *numbers in [*table.rows(), means]]
    publish(name, ["data set", *table.columns[1:]], rows)


def publish_tests(part, cells, by, control=None):
    tests = {}
    for score, words in SCORES.items():
        table = grid(cells, by, score)
        tests[words] = RankTest(table.columns[1:], table.drop("data_set").to_numpy())
        publish_grid(f"{part}: {words}", table, "%.3f")
    publish(
        f"{part}: ranks",
        ["mean rank by", *tests["accuracy"].methods],
        [(words, *np.char.mod("%.2f", test.mean_ranks)) for words, test in tests.items()],
    )
    publish(
        f"{part}: Friedman",
        ["by", "Friedman χ²", "p", "Iman-Davenport F", "p"],
        [(by, *np.char.mod("%.3g", [*t.friedman, *t.iman_davenport])) for by, t in tests.items()],
    )
    if control:
        publish(
            f"{part}: Holm",
            ["by", f"against {control}", "z", "Holm's adjusted p", "verdict"],
            [
                (words, row.method, f"{row.z:+.2f}", f"{row.adjusted_p_value:.3g}", row.verdict)
                for words, test in tests.items()
                for row in test.holm(control)
            ],
        )
    heights = [0.3 + rank_chart_height(test) for test in tests.values()]
    with style.drawing(7, sum(heights)) as figure:
        panels = figure.subplots(len(tests), height_ratios=heights)
        for axes, (words, test) in zip(panels, tests.items(), strict=True):
            draw_critical_difference(axes, test)
            axes.set_title(f"Mean rank by {words}", fontweight="bold")
        figure.savefig(IMAGES / f"study-{part}.png", dpi=110)


def draw_masses(cells):
    cells, colours = cells.with_columns(series="selector"), style.colours(SELECTORS)
    panels = [
        ("Mean accuracy", cells, "accuracy"),
        ("Mean balanced accuracy", cells, "balanced_accuracy"),
        ("Mean % of columns kept", cells, "share_kept"),
        *((part["data_set"][0], part, "accuracy") for part in cells.partition_by("data_set")),
    ]
    with style.drawing(11, 9.5) as figure:
        for axes, (title, part, score) in zip(figure.subplots(4, 4).flat, panels, strict=True):
            draw_cut_offs(axes, part, "mass", score, colours)
            axes.set_title(title, fontweight="bold" if part is cells else None)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=6)
        figure.supxlabel("--mass", fontsize=10)
        figure.savefig(IMAGES / "study-mass.png", dpi=110)


def selectors():
    cells = run(selectors=SELECTORS, classifiers=["bayes"], mass=MASSES)
    draw_masses(cells)
    means = cells.pivot("selector", index="mass", values="accuracy", aggregate_function="mean")
    shown = means.filter(pl.col("mass").is_in(["5%", "25%", "50%", "75%", "100%"]))
    rows = [(mass, *np.char.mod("%.3f", numbers)) for mass, *numbers in shown.rows()]
    publish("selectors: mean accuracy", shown.columns, rows)
    tested = cells.filter(mass=TESTED_MASS)
    publish_grid("selectors: columns kept", grid(tested, "selector", "share_kept"), "%.2f")
    publish_tests("selectors", tested, "selector")


def ensembles():
    cells = run(classifiers=CLASSIFIERS)
    publish_tests("ensembles", cells, "classifier", control="bayes")


if __name__ == "__main__":
    parts = {"selectors": selectors, "ensembles": ensembles}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="run one half of the study")
    only = parser.parse_args().only
    IMAGES.mkdir(exist_ok=True)
    for name in [only] if only else parts:
        parts[name]()
