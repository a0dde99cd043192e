"""`starsieve select`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from starsieve.cli import options, recipe

if TYPE_CHECKING:
    import polars as pl

    from starsieve.arrays import Array, Floats
    from starsieve.selection import ColumnTests, Selector
    from starsieve.tables import Table

Method = Annotated[
    str,
    Option(
        "--method",
        metavar="NAME",
        help="infogain, gainratio, su, fcbf, cmim, mrmr, jmi, forest-gini, forest-entropy, "
        "forest-permutation, ftest, lasso, boruta, relieff or cfs.",
    ),
]
Reduced = Annotated[
    Path | None,
    Option("--reduced", metavar="TABLE", help="Also write the table with the kept columns only."),
]
Stability = Annotated[
    bool,
    Option("--stability", help="Add how often each column is kept over resamples of the rows."),
]
Resamples = Annotated[
    int, Option("--resamples", min=2, metavar="N", help="Resamples of --stability.")
]


def command(
    inputs: options.Inputs,
    method: Method,
    labels: options.Labels = None,
    label_column: options.LabelColumn = None,
    keep: recipe.Keep = None,
    mass: options.Mass = None,
    fdr: recipe.Fdr = None,
    params: options.Params = None,
    transform: recipe.Transform = None,
    drop_class: recipe.DropClass = None,
    drop_column: recipe.DropColumn = None,
    group_column: options.GroupColumn = None,
    metadata: options.Metadata = None,
    output: options.Output = None,
    reduced: Reduced = None,
    stability: Stability = False,
    resamples: Resamples = 50,
    report: options.Report = None,
    features: recipe.Features = "fast",
    as_: options.As = None,
    band: options.Band = None,
    columns: options.Columns = None,
    match: options.Match = None,
    one_star: options.OneStar = False,
    reference_mag: options.ReferenceMag = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Rank the columns of a table, or the features of light curves, and keep the best.

    Writes rank, column (counted from zero among the features), name and score; then each column's
    effect, the class that it is highest in, and its p and q by a moderated F test. Change the bins
    with --param discretizer=mdl|equal-width|equal-frequency|median|none and --param n_bins=N.

    To score a classifier on selected columns, use `evaluate --select`, which selects inside each
    fold. Scores on a --reduced table are too high.
    """
    from starsieve.cli.console import log, progress, start

    start(jobs, quiet)

    from starsieve.cli.findings import tell_findings
    from starsieve.cli.inputs import Labelled
    from starsieve.cli.output import show
    from starsieve.curves import Request
    from starsieve.files.frames import check_suffix
    from starsieve.model import Recipe
    from starsieve.selection import FTest, make_selector
    from starsieve.tables import check_table_suffix, write_table

    settings = recipe.parse_params(params) | ({} if fdr is None else {"fdr": fdr})
    trend = settings.pop("trend", transform == "logcpm")  # it serves every method's p-values
    given: dict[str, Any] = {"keep": keep, "mass": mass, "seed": seed}
    given.update(settings)
    selector = make_selector(method, **given)
    tester = (selector if isinstance(selector, FTest) else FTest(k=1)).set_params(trend=trend)
    if output:
        check_suffix(output)
    if reduced:
        check_table_suffix(reduced)
    request = Request.parse(band, columns, match, one_star, reference_mag)
    source = Labelled(inputs, labels, label_column, group_column, metadata, as_, request)
    examples = source.examples(
        Recipe(
            features,
            params={"augment": 0},
            transform=transform,
            drop_class=drop_class or (),
            drop_column=drop_column or (),
        )
    )
    table, groups = examples.table, examples.groups
    if table.weights is not None and source.kind == "table":
        log.warning("Selection counts each row once. The rows' weights are not used.")

    with progress("Ranking"):
        selector.set_params(categorical_features=table.nominal)
        selector.fit(table.X, table.y, groups, table.feature_names)
        tester.set_params(categorical_features=table.nominal)
        tests = tester.tests_ if tester is selector else tester.test(table.X, table.y, groups)
    tell_findings(selector, tests, table, grouped=group_column is not None)
    shares = _stability(selector, table, groups, resamples, seed) if stability else None
    result = _result(selector, tests, table, shares)
    show(result, output)
    if reduced and len(result):
        write_table(table.take_columns(selector.order_), reduced, None if labels else label_column)
    elif reduced:
        log.warning(f"{reduced} is not written, since no column was kept.")
    if report:
        _write_report(selector, tests, table, groups, method, report)
    if source.some_unread:
        raise Exit(1)


def _result(
    selector: Selector, tests: ColumnTests, table: Table, stability: Floats | None
) -> pl.DataFrame:
    import numpy as np
    import polars as pl

    kept = selector.order_
    ranking = {
        "rank": np.arange(1, len(kept) + 1),
        "column": kept,
        "name": pl.Series([table.feature_names[column] for column in kept], dtype=pl.String),
        "score": selector.scores_,
    }
    if stability is not None:
        ranking["stability"] = stability[kept]
    return pl.DataFrame(ranking).hstack(tests.to_frame(selector.classes_)[kept])


def _write_report(
    selector: Selector, tests: ColumnTests, table: Table, groups: Array, method: str, path: Path
) -> None:
    from sklearn.base import clone

    from starsieve.report import selection_report

    kept, ranked = selector.order_, selector
    if selector.mass is None and len(selector.ranking_) <= len(kept) < len(table.feature_names):
        # A greedy method stopped at the cut, but the page shows what lies beyond it.
        deeper = clone(selector).set_params(k=None)
        deeper.fit(table.X, table.y, groups, table.feature_names)
        ranked = deeper if len(deeper.ranking_) > len(kept) else selector
    names = [table.feature_names[column] for column in ranked.ranking_]
    fdr = getattr(selector, "fdr", None) or 0.05
    selection_report(
        names, ranked.ranking_scores_, len(kept), method, path, table=table, tests=tests, fdr=fdr
    )


def _stability(
    selector: Selector, table: Table, groups: Array, resamples: int, seed: int
) -> Floats:
    import numpy as np

    from starsieve.cli.console import log, progress
    from starsieve.selection import stability

    with progress("Resampling", resamples) as advance:
        shares = stability(
            selector,
            table.X,
            np.asarray(table.y),
            resamples,
            seed=seed,
            advance=advance,
            groups=groups,
            feature_names=table.feature_names,
        )
    units = "groups" if len(np.unique(groups)) < len(table) else "rows"
    steady = np.count_nonzero(shares[selector.order_] >= 0.5)
    log.info(
        f"In {resamples} resamples of 80% of the {units}, {steady:,} of these columns were kept at "
        f"least half the time, and {np.count_nonzero(shares):,} columns at least once."
    )
    return shares
