"""`starsieve select`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from starsieve.cli import options, recipe

if TYPE_CHECKING:
    from starsieve.arrays import Floats
    from starsieve.selection import Selector
    from starsieve.tables import Table

Method = Annotated[
    str,
    Option(
        "--method",
        metavar="NAME",
        help="infogain, gainratio, su, fcbf, cmim, mrmr, jmi, forest-gini, forest-entropy or "
        "forest-permutation.",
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
    keep: options.Keep = None,
    mass: options.Mass = None,
    params: options.Params = None,
    transform: options.Transform = None,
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

    Writes rank, column (counted from zero among the features), name and score. Change the bins
    with --param discretizer=mdl|equal-width|equal-frequency|median|none and --param n_bins=N.

    To score a classifier on selected columns, use `evaluate --select`, which selects inside each
    fold. Scores on a --reduced table are too high.
    """
    from starsieve.cli.console import log, progress, start

    start(jobs, quiet)
    import polars as pl

    from starsieve.cli.inputs import Labelled
    from starsieve.cli.output import show
    from starsieve.curves import Request
    from starsieve.files.frames import check_suffix
    from starsieve.model import Recipe
    from starsieve.selection import make_selector
    from starsieve.tables import check_table_suffix, write_table

    given: dict[str, Any] = {"keep": keep, "mass": mass, "seed": seed}
    selector = make_selector(method, **given | recipe.parse_params(params))
    if output:
        check_suffix(output)
    if reduced:
        check_table_suffix(reduced)
    request = Request.parse(band, columns, match, one_star, reference_mag)
    source = Labelled(inputs, labels, label_column, as_=as_, request=request)
    table = source.examples(Recipe(features, params={"augment": 0}, transform=transform)).table
    if table.weights is not None and source.kind == "table":
        log.warning("Selection counts each row once. The rows' weights are not used.")

    with progress("Ranking"):
        selector.set_params(categorical_features=table.nominal).fit(table.X, table.y)
    _summarise(selector, table)
    kept = selector.order_
    result = {
        "rank": range(1, len(kept) + 1),
        "column": kept,
        "name": [table.feature_names[column] for column in kept],
        "score": selector.scores_,
    }
    if stability:
        result["stability"] = _stability(selector, table, resamples, seed)[kept]
    show(pl.DataFrame(result), output)
    if reduced:
        write_table(table.take_columns(kept), reduced, None if labels else label_column)
    if report:
        _write_report(selector, table, method, report)
    if source.some_unread:
        raise Exit(1)


def _summarise(selector: Selector, table: Table) -> None:
    import numpy as np

    from starsieve.cli.console import log

    bins = getattr(selector, "bins_", None)
    if bins is not None and 0 < bins.n_uncut < bins.is_binned.sum():
        n_cut = bins.is_binned.sum() - bins.n_uncut
        log.info(f"{n_cut:,} of those columns got a cut; the other {bins.n_uncut:,} score 0.")
    log.info(
        f"Kept {len(selector.order_):,} of {len(table.feature_names):,} columns, judged on "
        f"{len(table):,} rows in {len(np.unique(np.asarray(table.y)))} classes."
    )
    if n_blank := np.count_nonzero(selector.scores_ == 0):
        log.warning(f"Of the kept columns, {n_blank:,} score 0 and only fill up the count.")


def _write_report(selector: Selector, table: Table, method: str, path: Path) -> None:
    from sklearn.base import clone

    from starsieve.report import selection_report

    n_kept = len(selector.order_)
    if selector.mass is None and len(selector.ranking_) == n_kept < len(table.feature_names):
        # A greedy method stopped at the cut, but the page shows what lies beyond it.
        deeper = clone(selector).set_params(k=None).fit(table.X, table.y)
        selector = deeper if len(deeper.ranking_) > n_kept else selector
    names = [table.feature_names[column] for column in selector.ranking_]
    selection_report(names, selector.ranking_scores_, n_kept, method, path)


def _stability(selector: Selector, table: Table, resamples: int, seed: int) -> Floats:
    import logging

    import numpy as np

    from starsieve.cli.console import log, progress
    from starsieve.selection import stability

    notices = logging.getLogger("starsieve.selection")
    notices.setLevel(logging.ERROR)  # what holds for one resample would be taken for the table
    with progress("Resampling", resamples) as advance:
        y = np.asarray(table.y)
        shares = stability(selector, table.X, y, resamples, seed=seed, advance=advance)
    notices.setLevel(logging.NOTSET)
    steady = np.count_nonzero(shares[selector.order_] >= 0.5)
    log.info(
        f"In {resamples} resamples of 80% of the rows, {steady:,} of these columns were kept at "
        f"least half the time, and {np.count_nonzero(shares):,} columns at least once."
    )
    return shares
