"""`starsieve completeness`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Option

from starsieve.cli import options, streaming
from starsieve.cli.classifying import Classifying, takes_classifying

if TYPE_CHECKING:
    import polars as pl

    from starsieve.evaluation import Completeness

_UNITS = {"magnitude": "magnitude", "true_period": "period, days", "true_amplitude": "amplitude"}


@takes_classifying("not_variable")
def command(
    inputs: options.Inputs,
    classifying: Classifying,
    kinds: Annotated[
        str | None,
        Option(
            "--kinds",
            metavar="RRAB,EA,...",
            help="Subtypes or classes to plant, or all.  [default: ten common kinds]",
        ),
    ] = None,
    n: Annotated[int, Option("-n", min=1, metavar="N", help="Signals to plant.")] = 2000,
    seed: options.Seed = 0,
    output: options.Output = None,
    report: options.Report = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Plant signals in a field's quiet stars: what does classify miss, and what does it invent?"""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.output import show
    from starsieve.survey.completeness import measure

    streaming.check_output(output, resume=False)
    request, task = classifying.request(), classifying.task()
    with console.progress("Classifying") as advance:
        found = measure(task, inputs, request, kinds, n, seed, advance)
    show(found.injections, output)
    console.log.info("%s", "\n".join(_summary(found)))
    if report:
        from starsieve.report import completeness_report

        completeness_report(found, report)
        console.log.info("Wrote %s.", report)
    streaming.finish(output, None)


def _summary(found: Completeness) -> list[str]:
    from starsieve.evaluation.recovery import BLIND_SPOT

    n_hosts = found.injections["id"].n_unique()
    lines = [
        f"Planted {len(found.injections):,} signals in {n_hosts:,} of the {found.n_quiet:,} quiet "
        "stars. The shares recovered, with 95% intervals:",
        f"{'':20}{'signals':>8}   {'right class':20}{'any class':>9}{'right period':>14}",
        *_rows(["all"], found.by()),
        *_rows((table := found.by("kind"))["kind"].to_list(), table),
    ]
    for column, heading in _UNITS.items():
        table, form = found.by(column, 4), ".2f" if column == "magnitude" else ".3g"
        names = [f" {low:{form}} to {high:{form}}" for low, high in table["from", "to"].rows()]
        lines += [heading, *_rows(names, table)] if names else []
    lines.append(f"False variables in the list of these {found.n_stars:,} stars, from decoys:")
    lines += [
        f"{name:20}{listed:8,} listed, about {false:,.0f} false ({low:,.0f} to {high:,.0f})"
        for name, listed, false, low, high in found.false_variables.rows()
    ]
    return [*lines, BLIND_SPOT]


def _rows(names: list[str], table: pl.DataFrame) -> list[str]:
    columns = table["n", "recovered", "low", "high", "detected", "period_recovered"]
    return [
        f"{name:20}{n:8,}   {share:.2f} ({low:.2f} to {high:.2f}) {detected:9.2f}"
        + ("" if timed is None else f"{timed:14.2f}")
        for name, (n, share, low, high, detected, timed) in zip(names, columns.rows(), strict=True)
    ]
