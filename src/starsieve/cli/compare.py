"""starsieve compare"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from starsieve.cli import options
from starsieve.cli.recipe import (
    Covariates,
    DropClass,
    DropColumn,
    Features,
    Layer,
    Missing,
    Sheet,
    Transform,
    Where,
    parse_params,
    split_names,
)
from starsieve.errors import StarsieveError

if TYPE_CHECKING:
    from starsieve.cli.inputs import Labelled
    from starsieve.model import Recipe
    from starsieve.model.training.examples import Examples


def command(
    inputs: options.Inputs,
    select: Annotated[
        list[str] | None,
        Option("--select", metavar="NAME", help="A selector, or none; may be repeated."),
    ] = None,
    classifier: Annotated[
        list[str] | None,
        Option(
            "--classifier",
            metavar="NAME",
            help="May be repeated.  [default: bayes, and without --select logistic, svm, forest]",
        ),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(
            "--keep", metavar="N|P%|auto", help="Columns to keep; may be repeated.  [default: 50]"
        ),
    ] = None,
    mass: Annotated[
        list[str] | None,
        Option("--mass", metavar="P%", help="A share of the score to keep; may be repeated."),
    ] = None,
    control: Annotated[
        str | None,
        Option("--control", metavar="NAME", help="Test the others against this, as in cmim+bayes."),
    ] = None,
    labels: Annotated[
        list[Path] | None,
        Option(
            "--labels", metavar="FILE", help="One for all the inputs, or one for each in order."
        ),
    ] = None,
    label_column: options.LabelColumn = None,
    group_column: options.GroupColumn = None,
    folds: options.Folds = 10,
    repeats: options.Repeats = 1,
    params: options.Params = None,
    priors: options.Priors = "uniform",
    seed: options.Seed = 0,
    features: Features = "fast",
    transform: Transform = None,
    covariate: Covariates = None,
    where: Where = None,
    sheet: Sheet = None,
    layer: Layer = None,
    missing: Missing = None,
    metadata: options.Metadata = None,
    drop_class: DropClass = None,
    drop_column: DropColumn = None,
    as_: options.As = None,
    band: options.Band = None,
    columns: options.Columns = None,
    match: options.Match = None,
    one_star: options.OneStar = False,
    reference_mag: options.ReferenceMag = None,
    as_json: options.Json = False,
    output: options.Output = None,
    report: options.Report = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Compare selectors, cut-offs and classifiers on the same folds. Each INPUT is a data set."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.inputs import Labelled
    from starsieve.cli.standings import print_comparison
    from starsieve.curves import Request
    from starsieve.evaluation.experiment import Experiment
    from starsieve.files.frames import check_suffix, write_frame
    from starsieve.model import Recipe

    if output:
        check_suffix(output)
    selectors, classifiers = (
        [name.lower() for name in split_names(n)] for n in (select, classifier)
    )
    settings = parse_params(params)
    if transform == "logcpm" and "ftest" in selectors:
        settings.setdefault("select.trend", True)
    experiment = Experiment.plan(
        selectors, classifiers, keep or (), mass or (), settings, priors, control, seed
    )
    request = Request.parse(band, columns, match, one_star, reference_mag)
    reading: dict[str, Any] = {"sheet": sheet, "layer": layer, "missing": missing}
    sources = [
        Labelled([path], file, label_column, group_column, metadata, as_, request, **reading)
        for path, file in _data_sets(inputs, labels or [], as_ or ("curves" if columns else None))
    ]
    in_folds = Recipe(
        transform=transform if transform == "counts" else None, covariates=split_names(covariate)
    )
    recipe = Recipe(
        features,
        params={"augment": 0},
        transform=transform,
        drop_class=drop_class or (),
        drop_column=drop_column or (),
        covariates=in_folds.covariates,
        where=where or (),
    )
    data = _read(sources, recipe)
    tables = {name: examples.table for name, examples in data.items()}
    groups = {name: examples.groups for name, examples in data.items()}
    with console.progress("Comparing", len(data) * folds * repeats * len(experiment.teams)) as step:
        comparison = experiment.run(tables, groups, folds, repeats, advance=step, recipe=in_folds)

    failures = [f"{c.method} failed on {c.data_set}: {c.error}" for c in comparison.failures]
    if len(failures) == len(comparison.cells):
        raise StarsieveError(f"No method gave a result. {failures[0]}")
    for failure in failures:
        console.log.warning(failure)
    if as_json:
        print(json.dumps(comparison.to_json(), indent=2))
    else:
        print_comparison(comparison)
    if output:
        write_frame(comparison.to_frame(), output)
    if report:
        from starsieve.report import comparison_report

        comparison_report(comparison, report)
    if len(data) < len(sources) or any(source.some_unread for source in sources):
        raise Exit(1)


def _data_sets(
    inputs: list[str], labels: list[Path], as_: str | None
) -> list[tuple[str, Path | None]]:
    """Each data set's path and labels. A folder or glob of tables holds several."""
    from starsieve.cli.inputs import kind_of
    from starsieve.files.listing import list_files
    from starsieve.tables.reading import table_files

    if len(labels) not in (0, 1, len(inputs)):
        raise StarsieveError(
            f"There are {len(inputs)} inputs and {len(labels)} --labels. Give one, or one for each."
        )
    label_files = {file.resolve() for file in labels}
    data_sets: dict[str, Path | None] = {}
    for at, name in enumerate(inputs):
        paths = [name]
        if kind_of(paths, as_) == "table":
            paths = table_files([file.path for file in list_files(name)])
        for path in paths:
            if Path(path).resolve() not in label_files:
                data_sets[path] = labels[at % len(labels)] if labels else None
    if not data_sets:
        raise StarsieveError(f"{inputs[0]}: no data set is there. Name a table or light curves.")
    return list(data_sets.items())


def _read(sources: list[Labelled], recipe: Recipe) -> dict[str, Examples]:
    """By a short name, the data sets that can be read."""
    from starsieve.cli.console import complain

    paths = [source.inputs[0] for source in sources]
    names = [re.sub(r"\.\w+(\.gz)?$", "", Path(path).name) for path in paths]
    data = {}
    for source, path, name in zip(sources, paths, names, strict=True):
        try:
            data[name if name and names.count(name) == 1 else path] = source.examples(recipe)
        except StarsieveError as error:
            if len(sources) == 1:
                raise
            complain(str(error) if path in str(error) else f"{path}: {error}")
    if not data:
        raise StarsieveError("No data set could be read.")
    return data
