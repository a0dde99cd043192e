"""`starsieve classify`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from starsieve.cli import answers, options, streaming
from starsieve.errors import StarsieveError

if TYPE_CHECKING:
    import polars as pl

    from starsieve.survey.tasks import Classify

Abstain = Annotated[
    float | None,
    Option("--abstain", metavar="P", help="Give no class where its probability is below this."),
]
NotVariable = Annotated[
    bool | None,
    Option(
        "--not-variable/--no-not-variable",
        help='Whether a star that does not vary gets the status "not variable".  '
        "[default: as the model says]",
    ),
]


def command(
    inputs: options.Inputs,
    model: options.ModelFile = None,
    period: options.Period = "auto",
    abstain: Abstain = None,
    not_variable: NotVariable = None,
    field: Annotated[
        bool,
        Option(
            "--field",
            help="The stars were observed together: drop bad exposures, learn the real scatter.",
        ),
    ] = False,
    classes: answers.Classes = None,
    shares: answers.Shares = None,
    output: options.Output = None,
    report: options.Report = None,
    metadata: options.Metadata = None,
    band: options.Band = None,
    columns: options.Columns = None,
    match: options.Match = None,
    one_star: options.OneStar = False,
    reference_mag: options.ReferenceMag = None,
    as_: options.As = None,
    resume: streaming.Resume = False,
    scheduler: streaming.Scheduler = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Give each star, or each row of a table, a class."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.summary import Summary
    from starsieve.curves import Request
    from starsieve.field import Field
    from starsieve.model import load_model
    from starsieve.survey.run import Run
    from starsieve.survey.tasks import Classify
    from starsieve.tables import read_metadata

    streaming.check_output(output, resume)
    request = Request.parse(band, columns, match, one_star, reference_mag)
    known = read_metadata(metadata) if metadata else None
    task = Classify(load_model(model), period, abstain, known, not_variable, classes, shares, field)
    task.check()
    if task.model.kind == "table" and as_ == "curves":
        raise StarsieveError(f"{model}: was trained on a table, and cannot take light curves.")
    summary, page = Summary(), None
    if report:
        from starsieve.report import ClassifyReport

        page = ClassifyReport()

    def observe(frame: pl.DataFrame) -> None:
        summary.add(frame)
        if page:
            page.add(frame)

    run = None
    if "table" in (as_, task.model.kind):
        if scheduler or resume or field:
            raise StarsieveError(
                "--scheduler, --resume and --field are for light curves. Leave them out."
            )
        observe(_classify_table(task, inputs, output))
        summary.announce_classes("row", with_periods=False)
    else:
        run = Run(task, inputs, request, scheduler, [path for path in (output, report) if path])
        streaming.write_results(run, "Classifying", output, resume, observe)
        if isinstance(learned := getattr(run.task, "field", None), Field):
            learned.announce()
        summary.announce_classes("star", task.model.searches_in_doubt and period != "never")
    if page and report:
        page.write(report, run.curves_of(page.wanted_ids()) if run else None)
        console.log.info("Wrote %s.", report)
    streaming.finish(output, run)


def _classify_table(task: Classify, inputs: list[str], output: Path | None) -> pl.DataFrame:
    from starsieve.cli.output import show
    from starsieve.tables import read_table

    frame = task(read_table(inputs), None)
    show(frame, output)
    return frame
