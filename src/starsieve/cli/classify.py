"""`starsieve classify`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from starsieve.cli import options, recipe, streaming
from starsieve.cli.classifying import Classifying, takes_classifying
from starsieve.errors import StarsieveError

if TYPE_CHECKING:
    import polars as pl

    from starsieve.survey.tasks import Classify


@takes_classifying()
def command(
    inputs: options.Inputs,
    classifying: Classifying,
    output: options.Output = None,
    report: options.Report = None,
    as_: options.As = None,
    sheet: recipe.Sheet = None,
    layer: recipe.Layer = None,
    missing: recipe.Missing = None,
    resume: streaming.Resume = False,
    scheduler: streaming.Scheduler = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Give each star, or each row of a table, a class."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.summary import Summary
    from starsieve.survey.run import Run

    streaming.check_output(output, resume)
    request, task = classifying.request(), classifying.task()
    if task.model.kind == "table" and as_ == "curves":
        raise StarsieveError(
            f"{classifying.model}: was trained on a table, and cannot take light curves."
        )
    summary, page = Summary(), None
    run: Any = None
    if report:
        from starsieve.report import ClassifyReport

        page = ClassifyReport()

    def observe(frame: pl.DataFrame) -> None:
        summary.add(frame)
        if page:
            page.add(frame, run and run.task.crossmatch.match(frame).evidence)

    if "table" in (as_, task.model.kind):
        if scheduler or resume or task.field:
            raise StarsieveError(
                "--scheduler, --resume and --field are for light curves. Leave them out."
            )
        observe(_classify_table(task, inputs, output, sheet=sheet, layer=layer, missing=missing))
        summary.announce_classes("row", with_periods=False)
    else:
        run = Run(task, inputs, request, scheduler, [path for path in (output, report) if path])
        streaming.write_results(run, "Classifying", output, resume, observe)
        run.task.announce()
        summary.announce_classes("star", task.model.searches_in_doubt and task.period != "never")
    if page and report:
        page.write(report, run and run.task.corrected(run.curves_of(page.wanted_ids())))
        console.log.info("Wrote %s.", report)
    streaming.finish(output, run)


def _classify_table(
    task: Classify, inputs: list[str], output: Path | None, **reading: Any
) -> pl.DataFrame:
    from starsieve.catalogues.crossmatch import warn_of_strangers
    from starsieve.cli.output import show
    from starsieve.tables import read_table

    frame = task(read_table(inputs, **reading), None)
    warn_of_strangers(task.metadata, frame["id"].to_list())
    show(frame, output)
    return frame
