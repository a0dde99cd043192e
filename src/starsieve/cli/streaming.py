"""What `classify`, `features` and `periods` share: run a task and send its rows on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from starsieve.errors import StarsieveError

if TYPE_CHECKING:
    import polars as pl

    from starsieve.survey.run import Run

Resume = Annotated[
    bool, Option("--resume", help="Go on where an interrupted run with this -o stopped.")
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."),
]


def check_output(output: Path | None, resume: bool) -> None:
    from starsieve.files.frames import check_suffix

    if output is not None:
        check_suffix(output)
    elif resume:
        raise StarsieveError("--resume needs the -o of the interrupted run. Add it.")


def write_results(
    run: Run,
    doing: str,
    output: Path | None,
    resume: bool,
    observe: Callable[[pl.DataFrame], object] = len,
    write: Callable[[Iterable[pl.DataFrame], Path | None], None] | None = None,
) -> None:
    """Do the run and write or print its rows, which `observe` sees on their way."""
    from starsieve.catalogues.crossmatch import warn_of_strangers
    from starsieve.cli.console import log, progress
    from starsieve.cli.output import show, with_flags_in_status

    def observed(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        unmatched, ids = getattr(run.task, "metadata", None), list[str]()
        for frame in map(with_flags_in_status, frames):
            ids = ids or frame["id"].head(3).to_list()
            if unmatched is not None and unmatched["id"].is_in(frame["id"].implode()).any():
                unmatched = None
            observe(frame)
            yield frame
        warn_of_strangers(unmatched, ids)

    def streamed() -> Iterator[pl.DataFrame]:
        with progress(doing) as advance:  # ends before a terminal gets its table
            yield from run.stream(advance)

    write = write or show
    if output is None:
        write(observed(streamed()), None)
    else:
        try:
            with progress(doing) as advance, run.saved(output, resume, advance) as frames:
                write(observed(frames), output)
        except KeyboardInterrupt:
            log.warning("Interrupted. To go on from here, repeat the command with --resume.")
            raise
    run.summary.announce()


def finish(output: Path | None, run: Run | None) -> None:
    from starsieve.cli.console import log

    if output is not None:
        log.info("Wrote %s.", output)
    sources = getattr(run and run.task, "crossmatch", None)
    if run and (run.summary.n_unread or (sources and sources.unanswered)):
        raise Exit(1)
