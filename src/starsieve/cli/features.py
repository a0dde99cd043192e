"""`starsieve features`."""

from typing import Annotated

from typer import Option

from starsieve.cli import options, streaming

FeatureSet = Annotated[
    str,
    Option(
        "--set",
        metavar="SET",
        help="robust, fast, full, sky-fast or sky; or sets and single features, with commas.",
    ),
]


def command(
    inputs: options.Inputs,
    feature_set: FeatureSet = "fast",
    output: options.Output = None,
    metadata: options.Metadata = None,
    band: options.Band = None,
    columns: options.Columns = None,
    match: options.Match = None,
    one_star: options.OneStar = False,
    reference_mag: options.ReferenceMag = None,
    resume: streaming.Resume = False,
    scheduler: streaming.Scheduler = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a row of features for each star."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.console import log
    from starsieve.curves import Request, listed
    from starsieve.features.sets import names_in
    from starsieve.survey.run import Run
    from starsieve.survey.tasks import Measure
    from starsieve.tables import read_metadata

    streaming.check_output(output, resume)
    names_in(feature_set)  # refuses a wrong name before the input is read
    task = Measure(feature_set, read_metadata(metadata) if metadata else None)
    run = Run(
        task,
        inputs,
        Request.parse(band, columns, match, one_star, reference_mag),
        scheduler,
        [output] if output else [],
    )
    streaming.write_results(run, "Measuring", output, resume)
    n_stars, unusable = run.summary.totals["stars"], run.summary.statuses
    log.info("Measured %s of %s stars.", f"{n_stars - unusable.total():,}", f"{n_stars:,}")
    if unusable:
        log.warning("Rows without features: %s.", listed(unusable))
    streaming.finish(output, run)
