"""`starsieve periods`."""

from typing import Annotated

from typer import Option

from starsieve.cli import options, streaming

MinPeriod = Annotated[
    float | None,
    Option("--min-period", metavar="DAYS", help="Shortest period to try.  [default: an hour]"),
]
MaxPeriod = Annotated[
    float | None,
    Option("--max-period", metavar="DAYS", help="Longest period to try.  [default: the span]"),
]


def command(
    inputs: options.Inputs,
    min_period: MinPeriod = None,
    max_period: MaxPeriod = None,
    output: options.Output = None,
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
    """Find each star's period."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.summary import Summary
    from starsieve.curves import Request
    from starsieve.survey.run import Run
    from starsieve.survey.tasks import FindPeriods

    streaming.check_output(output, resume)
    task, summary = FindPeriods(min_period, max_period), Summary()
    run = Run(
        task,
        inputs,
        Request.parse(band, columns, match, one_star, reference_mag),
        scheduler,
        [output] if output else [],
    )
    streaming.write_results(run, "Searching", output, resume, summary.add)
    summary.announce_periods()
    streaming.finish(output, run)
