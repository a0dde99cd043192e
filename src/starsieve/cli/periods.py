"""`starsieve periods`."""

import logging
from typing import TYPE_CHECKING, Annotated

from typer import Option

from starsieve.cli import options, streaming

if TYPE_CHECKING:
    import polars as pl

MinPeriod = Annotated[
    float | None,
    Option(
        "--min-period",
        metavar="DAYS",
        help="Shortest period to try.  [default: an hour, or less where the cadence allows]",
    ),
]
MaxPeriod = Annotated[
    float | None,
    Option("--max-period", metavar="DAYS", help="Longest period to try.  [default: the span]"),
]
Frequencies = Annotated[
    int,
    Option(
        "--frequencies", metavar="N", help="Signals to find, each after removing those before it."
    ),
]

log = logging.getLogger(__name__)


def command(
    inputs: options.Inputs,
    min_period: MinPeriod = None,
    max_period: MaxPeriod = None,
    frequencies: Frequencies = 1,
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
    from starsieve.period.search import check_frequencies
    from starsieve.survey.run import Run
    from starsieve.survey.tasks import FindPeriods

    streaming.check_output(output, resume)
    check_frequencies(frequencies)
    task, summary, aliased = FindPeriods(min_period, max_period, frequencies), Summary(), 0

    def count(frame: "pl.DataFrame") -> None:
        nonlocal aliased
        summary.add(frame)
        aliased += frame["shorter_alias"].count() if "shorter_alias" in frame.columns else 0

    run = Run(
        task,
        inputs,
        Request.parse(band, columns, match, one_star, reference_mag),
        scheduler,
        [output] if output else [],
    )
    streaming.write_results(run, "Searching", output, resume, count)
    summary.announce_periods()
    if aliased:
        log.warning(
            "The period may be the alias of a shorter one for %s of the stars: see the column "
            "shorter_alias, and lower --min-period.",
            f"{aliased:,}",
        )
    streaming.finish(output, run)
