"""starsieve evaluate"""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from starsieve.cli import answers, options
from starsieve.cli import recipe as recipes
from starsieve.errors import StarsieveError

if TYPE_CHECKING:
    import polars as pl

    from starsieve.arrays import Array
    from starsieve.cli.inputs import Labelled
    from starsieve.evaluation import Evaluation
    from starsieve.model import Model, Recipe

MISTAKES_TO_DRAW = 60


def command(
    inputs: options.Inputs,
    labels: options.Labels = None,
    label_column: options.LabelColumn = None,
    subtype_column: answers.SubtypeColumn = None,
    features: recipes.Features = "fast",
    select: recipes.Select = None,
    keep: recipes.Keep = None,
    mass: options.Mass = None,
    fdr: recipes.Fdr = None,
    classifier: recipes.Classifier = "auto",
    param: options.Params = None,
    costs: recipes.Costs = None,
    priors: options.Priors = "uniform",
    seed: options.Seed = 0,
    folds: options.Folds = 10,
    repeats: options.Repeats = 1,
    permutations: Annotated[
        int,
        Option(
            "--permutations", min=0, metavar="N", help="Shuffle the labels N times, for a p-value."
        ),
    ] = 0,
    test: Annotated[
        list[str] | None, Option("--test", metavar="INPUT", help="Score on this, not on folds.")
    ] = None,
    test_labels: Annotated[
        Path | None, Option("--test-labels", metavar="FILE", help="The labels of --test.")
    ] = None,
    model_file: Annotated[
        Path | None,
        Option("--model", metavar="M", help="Score this .sieve file, or `bundled`, on INPUT."),
    ] = None,
    classes: answers.Classes = None,
    shares: answers.Shares = None,
    period: options.Period = "auto",
    transform: recipes.Transform = None,
    covariate: recipes.Covariates = None,
    where: recipes.Where = None,
    sheet: recipes.Sheet = None,
    layer: recipes.Layer = None,
    missing: recipes.Missing = None,
    drop_class: recipes.DropClass = None,
    drop_column: recipes.DropColumn = None,
    metadata: options.Metadata = None,
    metadata_feature: recipes.MetadataFeatures = None,
    group_column: options.GroupColumn = None,
    band: options.Band = None,
    columns: options.Columns = None,
    match: options.Match = None,
    one_star: options.OneStar = False,
    reference_mag: options.ReferenceMag = None,
    as_: options.As = None,
    as_json: options.Json = False,
    predictions: Annotated[
        Path | None, Option("--predictions", metavar="OUT", help="Write each row's prediction.")
    ] = None,
    report: options.Report = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Score a recipe by cross-validation or on a test set, or score a trained model."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.inputs import Labelled
    from starsieve.cli.scores import print_evaluation
    from starsieve.curves import Request
    from starsieve.evaluation.crossval import cross_validate
    from starsieve.evaluation.permutation import with_shuffled_truth
    from starsieve.files.frames import check_suffix, write_frame
    from starsieve.model import Recipe, load_model
    from starsieve.model.training.fitting import fit

    recipe = Recipe(
        features=features,
        select=select,
        keep=keep,
        mass=mass,
        classifier=classifier,
        params=recipes.parse_params(param),
        priors=priors,
        seed=seed,
        transform=transform,
        metadata_features=recipes.split_names(metadata_feature),
        fdr=fdr,
        drop_class=drop_class or (),
        drop_column=drop_column or (),
        covariates=recipes.split_names(covariate),
        where=where or (),
    )
    rows_only = Recipe(seed=seed, drop_class=recipe.drop_class, where=recipe.where)
    if model_file and (test or costs or recipe != rows_only):
        raise StarsieveError("--model is trained already. Leave out --test and the recipe.")
    if (classes or shares) and not (model_file or test):
        raise StarsieveError("--classes and --shares weigh a trained model. Add --model or --test.")
    if test_labels and not test:
        raise StarsieveError("--test-labels needs --test INPUT.")
    if repeats > 1 and (test or model_file):
        raise StarsieveError("--repeats is for cross-validation. Leave out --test and --model.")
    if predictions:
        check_suffix(predictions)
    request = Request.parse(band, columns, match, one_star, reference_mag)
    source = tested = Labelled(
        inputs, labels, label_column, group_column, metadata, as_, request, subtype_column
    )
    source.sheet, source.layer, source.missing = sheet, layer, missing

    def score(model: Model, source: Labelled) -> Evaluation:
        classify = partial(model.classify, period=period, classes=classes, shares=shares)
        scores = _score(model, classify, source, recipe, is_test=bool(test))
        return with_shuffled_truth(scores, permutations, seed)

    if model_file:
        bundled = str(model_file) == "bundled" and not model_file.exists()
        model = load_model(None if bundled else model_file)
        evaluation = score(model, tested)
    else:
        examples = source.examples(recipes.checked(recipe))
        recipe = recipes.with_costs(recipe, costs, examples.classes)
        if test:
            shared_labels = labels if source.kind == "curves" else None
            tested = replace(source, inputs=test, labels_file=test_labels or shared_labels)
            with console.progress(f"Training {classifier}"):
                model = fit(examples, recipe)
            evaluation = score(model, tested)
        else:
            with console.progress("Folds", folds * repeats * (1 + permutations)) as advance:
                evaluation = cross_validate(
                    examples, recipe, folds, repeats, period, advance, permutations
                )
            if report:
                with console.progress("Training on all rows, for the report"):
                    model = fit(examples, recipe)
                table = model.panel(examples.table) if model.kind == "table" else evaluation.table
                evaluation = replace(evaluation, model=model, table=table)

    if as_json:
        print(json.dumps(evaluation.to_json(), indent=2))
    else:
        print_evaluation(evaluation)
    if predictions:
        write_frame(evaluation.predictions_frame(), predictions)
    if report:
        _write_report(evaluation, tested, report)
        console.log.info("Wrote %s.", report)
    if source.some_unread or tested.some_unread:
        raise Exit(1)


def _score(
    model: Model,
    classify: Callable[..., pl.DataFrame],
    source: Labelled,
    recipe: Recipe,
    is_test: bool,
) -> Evaluation:
    import numpy as np
    import polars as pl

    from starsieve.cli.console import log, progress
    from starsieve.evaluation.crossval import score_results

    table = source.table() if source.kind == "table" else None
    if table is not None:
        try:
            table = source.rows_where(table, recipe.where)
        except StarsieveError as error:  # another cohort need not have the same columns
            if not is_test:
                raise
            log.warning("%s So every row of the test set is scored.", error)
    if table is None:
        frames = []
        with progress("Classifying") as advance:
            for batch in source.batches():
                frames.append(classify(batch, metadata=source.metadata))
                advance(len(batch))
        results = pl.concat(frames)
        labels = source.star_labels(results["id"].to_list())
    else:
        results, labels = classify(table, metadata=source.facts(table.ids)), np.asarray(table.y)
    labels = np.where(np.isin(labels, recipe.drop_class), "", labels)

    def column(name: str | None) -> Array | None:
        if table is None:
            return source.side_column(results["id"].to_list(), name)
        return source.take_column(table, name)[1]

    try:
        groups = column(source.group_column)
    except StarsieveError as error:  # a test set need not name its patients
        log.warning("%s The intervals take each row for a patient of its own.", error)
        groups = None
    evaluation = score_results(results, labels, model, groups, column(source.subtype_column))
    return evaluation if table is None else replace(evaluation, table=table.take_rows(labels != ""))


def _write_report(evaluation: Evaluation, source: Labelled, path: Path) -> None:
    """For curves, read the surest mistakes again to draw them, and any features not at hand."""
    import numpy as np

    from starsieve.curves import LightCurves
    from starsieve.features import extract
    from starsieve.report import evaluation_report
    from starsieve.tables import Table

    if source.kind == "curves":
        worst = np.argsort(np.where(evaluation.correct, 1, -evaluation.confidence), kind="stable")
        wanted = {evaluation.ids[row] for row in worst[: MISTAKES_TO_DRAW * evaluation.n_repeats]}
        label_of = {
            star: evaluation.classes[k]
            for star, k in zip(evaluation.ids, evaluation.truth, strict=True)
        }
        curves, parts = [], []
        for batch in source.batches():
            curves.append(batch.take(np.array([star in wanted for star in batch.ids], bool)))
            if evaluation.table is None:
                parts.append(
                    extract(batch.take(np.array([star in label_of for star in batch.ids], bool)))
                )
        evaluation = replace(evaluation, curves=LightCurves.concatenate(curves))
        if parts:
            ids = [star for part in parts for star in part.ids]
            X, y = np.vstack([part.X for part in parts]), np.array([label_of[star] for star in ids])
            evaluation = replace(evaluation, table=Table(X, parts[0].feature_names, ids, y))
    evaluation_report(evaluation, path)
