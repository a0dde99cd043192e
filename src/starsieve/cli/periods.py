"""`starsieve periods`."""

import logging
from collections.abc import Iterable
from pathlib import Path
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
    str | None,
    Option(
        "--frequencies",
        metavar="N|auto",
        help="Signals to find, each after removing those before it. auto stops at a "
        "signal-to-noise of 4.  [default: 1, or auto with --by-frequency]",
    ),
]
ByFrequency = Annotated[
    bool,
    Option("--by-frequency", help="Write a row for each frequency, with errors and combinations."),
]
Plot = Annotated[
    Path | None,
    Option("--plot", metavar="OUT.png", help="Draw the amplitude spectra of the first six stars."),
]
MOST_PLOTTED = 6

log = logging.getLogger(__name__)


def command(
    inputs: options.Inputs,
    min_period: MinPeriod = None,
    max_period: MaxPeriod = None,
    frequencies: Frequencies = None,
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
    by_frequency: ByFrequency = False,
    plot: Plot = None,
) -> None:
    """Find each star's period, or all its frequencies."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.summary import Summary
    from starsieve.curves import Request
    from starsieve.period.frequencies import check_frequencies
    from starsieve.survey.run import Run
    from starsieve.survey.tasks import FindFrequencies, FindPeriods

    streaming.check_output(output, resume)
    asked = (frequencies or ("auto" if by_frequency else "1")).strip().lower()
    count = int(asked) if asked.isdecimal() else asked
    check_frequencies(count)
    if plot:
        from starsieve.report import plot_frequencies, style

        style.check_image_suffix(plot)
    task = (FindFrequencies if by_frequency else FindPeriods)(min_period, max_period, count)
    summary, first, aliased, cautioned = Summary(), list[str](), 0, 0

    def observe(frame: "pl.DataFrame") -> None:
        nonlocal aliased, cautioned
        first.extend(frame["id"].head(MOST_PLOTTED - len(first)))
        if by_frequency:
            summary.add(frame.with_columns(period=frame["modes"].list.first()))
        else:
            summary.add(frame)
            aliased += frame["shorter_alias"].count() if "shorter_alias" in frame.columns else 0
            cautioned += frame["cautions"].count() if "cautions" in frame.columns else 0

    request = Request.parse(band, columns, match, one_star, reference_mag)
    run = Run(task, inputs, request, scheduler, [path for path in (output, plot) if path])
    write = _write_modes if by_frequency else None
    streaming.write_results(run, "Searching", output, resume, observe, write)
    summary.announce_periods()
    if cautioned:
        log.warning("Take care with %s of the periods: see the column cautions.", f"{cautioned:,}")
    if aliased:
        log.warning(
            "The period may be the alias of a shorter one for %s of the stars: see the column "
            "shorter_alias, and lower --min-period.",
            f"{aliased:,}",
        )
    if plot:
        curves = run.curves_of(first).take(slice(MOST_PLOTTED))
        marked = count if frequencies else "auto"
        plot_frequencies(curves, plot, min_period, max_period, frequencies=marked)
        log.info("Wrote %s.", plot)
    streaming.finish(output, run)


def _write_modes(frames: Iterable["pl.DataFrame"], output: Path | None) -> None:
    from starsieve.cli.output import show

    show((frame["modes"].explode().drop_nulls().struct.unnest() for frame in frames), output)
