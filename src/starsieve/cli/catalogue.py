"""`starsieve catalogue`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from starsieve.cli import options, streaming
from starsieve.cli.classifying import Classifying, takes_classifying

if TYPE_CHECKING:
    import polars as pl


@takes_classifying()
def command(
    inputs: options.Inputs,
    labels: Annotated[
        Path | None,
        Option(
            "--labels",
            metavar="VERDICTS.csv",
            help="Verdicts, as review writes them: id, label, and optionally subtype and period. "
            "CONST removes a star.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "-o",
            "--output",
            metavar="OUT",
            help="Write here: .mrt for an AAS machine-readable table, .tex, or any format of "
            "classify.",
        ),
    ] = None,
    report: options.Report = None,
    classifying: Classifying = Classifying(),  # noqa: B008 - it is frozen
    resume: streaming.Resume = False,
    scheduler: streaming.Scheduler = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Make the table of variables for a paper, with periods, epochs and ranges."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from collections import Counter

    from starsieve.catalogues.known import in_words
    from starsieve.cli.output import show
    from starsieve.curves import listed
    from starsieve.publishing.api import Publication
    from starsieve.publishing.entries import Entries
    from starsieve.publishing.writing import check_output
    from starsieve.survey.run import Run

    check_output(output) if output else streaming.check_output(output, resume)
    request, task = classifying.request(), Entries.of(classifying.task(), labels)
    written = [path for path in (output, report, output and Path(f"{output}.notes")) if path]
    run, made = Run(task, inputs, request, scheduler, written), []

    def write(frames: Iterable[pl.DataFrame], path: Path | None) -> None:
        made.append(Publication(frames, task, {"labels": labels, **vars(classifying)}))
        made[0].write(path) if path else show(made[0].table, None)

    streaming.write_results(run, "Cataloguing", output, resume, write=write)
    run.task.announce()  # type: ignore[attr-defined]
    (result,) = made
    counts, classes = result.counts, Counter(result.rows["class"])
    share = f"{counts['variables']:,} of {counts['stars']:,}"
    console.log.info("Catalogued %s stars%s.", share, f": {listed(classes)}" if classes else "")
    if labels:
        console.log.info("Verdicts: {vetted:,} kept, {rejected:,} rejected.".format_map(counts))
    if result.known:
        console.log.info("%s", in_words(result.known))
    if report:
        result.report(report)
        console.log.info("Wrote %s.", report)
    streaming.finish(output, run)
