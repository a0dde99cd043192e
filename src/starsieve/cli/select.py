"""`starsieve select`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit, Option

from starsieve.cli import options, recipe

if TYPE_CHECKING:
    from starsieve.model.table_selection import Selection
    from starsieve.model.training.examples import Examples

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
ReferenceClass = Annotated[
    str | None,
    Option("--reference-class", metavar="NAME", help="Give effects a sign, measured from this."),
]
Outcome = Annotated[
    Literal["auto", "classes", "numbers"],
    Option("--outcome", help="What the labels are; ftest and lasso take numbers, such as ages."),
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
    covariate: recipe.Covariates = None,
    reference_class: ReferenceClass = None,
    outcome: Outcome = "auto",
    where: recipe.Where = None,
    sheet: recipe.Sheet = None,
    layer: recipe.Layer = None,
    missing: recipe.Missing = None,
    drop_class: recipe.DropClass = None,
    drop_column: recipe.DropColumn = None,
    group_column: options.GroupColumn = None,
    metadata: options.Metadata = None,
    metadata_feature: recipe.MetadataFeatures = None,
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

    from starsieve.cli.findings import collected_warnings, tell_findings
    from starsieve.cli.inputs import Labelled
    from starsieve.cli.output import show
    from starsieve.curves import Request
    from starsieve.files.frames import check_suffix
    from starsieve.model import Recipe
    from starsieve.model.table_selection import allowed, choose
    from starsieve.tables import check_table_suffix, write_table

    settings = recipe.parse_params(params)
    trend = settings.pop("trend", None)  # it serves every method's p-values
    plan = Recipe(
        features,
        select=method,
        keep=settings.pop("keep", keep),
        mass=settings.pop("mass", mass),
        fdr=settings.pop("fdr", fdr),
        seed=settings.pop("seed", seed),
        params={"augment": 0} | {f"select.{key}": value for key, value in settings.items()},
        transform=transform,
        drop_class=drop_class or (),
        drop_column=drop_column or (),
        metadata_features=recipe.split_names(metadata_feature),
        covariates=recipe.split_names(covariate),
        where=where or (),
    )
    taken = allowed(plan, outcome)
    if output:
        check_suffix(output)
    if reduced:
        check_table_suffix(reduced)
    request = Request.parse(band, columns, match, one_star, reference_mag)
    source = Labelled(inputs, labels, label_column, group_column, metadata, as_, request)
    source.sheet, source.layer, source.missing = sheet, layer, missing
    with collected_warnings() as warnings:
        examples = source.examples(plan, taken)
        if source.kind == "table":
            _check_rows(examples, group_column)
        n_resamples = resamples if stability else 0
        with progress("Ranking", n_resamples or None) as advance:
            selection = choose(examples, plan, reference_class, n_resamples, advance, trend)
        tell_findings(selection, n_resamples)
    show(selection.to_frame(), output)
    if reduced and len(kept := selection.selector.order_):
        panel = selection.rows.table.take_columns(kept)
        write_table(panel, reduced, None if labels else label_column)
    elif reduced:
        log.warning(f"{reduced} is not written, since no column was kept.")
    if report:
        _write_report(selection, method, warnings, report)
    if source.some_unread:
        raise Exit(1)


def _check_rows(examples: Examples, group_column: str | None) -> None:
    from starsieve.cli.console import log
    from starsieve.tables.study_design import check_groups

    if examples.table.weights is not None:
        log.warning("Selection counts each row once. The rows' weights are not used.")
    if group_column:
        check_groups(group_column, examples.groups)


def _write_report(selection: Selection, method: str, warnings: list[str], path: Path) -> None:
    from sklearn.base import clone

    from starsieve.cli.flags import with_flags
    from starsieve.report import selection_report

    table, selector = selection.rows.table, selection.selector
    kept, ranked = selector.order_, selector
    if selector.mass is None and len(selector.ranking_) <= len(kept) < len(table.feature_names):
        # A greedy method stopped at the cut, but the page shows what lies beyond it.
        deeper = selection.rows.fit(clone(selector).set_params(k=None))
        ranked = deeper if len(deeper.ranking_) > len(kept) else selector
    selection_report(
        [table.feature_names[column] for column in ranked.ranking_],
        ranked.ranking_scores_,
        len(kept),
        method,
        path,
        table=selection.rows.panel(None)[0],
        tests=selection.tests,
        fdr=getattr(selector, "fdr", None) or 0.05,
        design={name: with_flags(text) for name, text in selection.design.items()},
        warnings=warnings,
    )
