"""starsieve train"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from starsieve.cli import answers, options
from starsieve.cli import recipe as recipes
from starsieve.errors import StarsieveError


def command(
    inputs: options.Inputs,
    output: Annotated[
        Path, Option("-o", "--output", metavar="MODEL.sieve", help="Write the model here.")
    ],
    labels: options.Labels = None,
    label_column: options.LabelColumn = None,
    subtype_column: answers.SubtypeColumn = None,
    start: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="bundled|MODEL.sieve",
            help="Adapt this model: to a handful of labels a class, or without --labels to the "
            "input's own times and noise.",
        ),
    ] = None,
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
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Train a model on labelled light curves or a labelled table, or adapt one."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.info import print_training
    from starsieve.cli.inputs import Labelled
    from starsieve.curves import LightCurves, Request
    from starsieve.model import Recipe, load_model, train
    from starsieve.model.adapting.fitting import check_adaptable
    from starsieve.model.training.fitting import fit

    recipe = recipes.checked(
        Recipe(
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
    )
    request = Request.parse(band, columns, match, one_star, reference_mag)
    source = Labelled(
        inputs, labels, label_column, group_column, metadata, as_, request, subtype_column
    )
    source.sheet, source.layer, source.missing = sheet, layer, missing
    if start:
        if costs or recipe != Recipe(seed=seed):
            raise StarsieveError(
                "--from keeps the starting model's features and classifier. Leave out the options "
                "of a recipe, such as --features, --classifier and --costs."
            )
        check_adaptable(model := load_model(start))
        model = source.adapted(model, seed)
    elif "inject" in recipe.params and source.kind == "curves":
        curves = LightCurves.concatenate(list(source.batches()))
        finer = source.side_column(curves.ids, subtype_column)
        with console.progress("Planting and training"):
            model = train(curves, source.star_labels(curves.ids), recipe, subtypes=finer)
    else:
        examples = source.examples(recipe)
        recipe = recipes.with_costs(recipe, costs, examples.classes)
        with console.progress(f"Training {classifier}"):
            model = fit(examples, recipe)
    model.save(output)
    if not quiet:
        print_training(model, console.stderr)
    console.log.info("Wrote %s. Use it with: starsieve classify INPUT --model %s", output, output)
    if source.some_unread:
        raise Exit(1)
