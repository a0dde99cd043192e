"""Standard error: notices, summaries and progress. Users' text is never read as markup."""

import atexit
import gc
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from starsieve.cli.flags import with_flags
from starsieve.parallel import set_default_jobs

stdout = Console(markup=False, highlight=False, emoji=False)
stderr = Console(markup=False, highlight=False, emoji=False, stderr=True)

log = logging.getLogger("starsieve")


def start(jobs: int | None = None, quiet: bool = False) -> None:
    """A command's first call, ahead of its heavy imports."""
    set_default_jobs(jobs)
    # The collector would search the libraries' objects over and over.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Once glibc has freed a block this large, it reuses the memory of one batch for the next.
    bytes(30 << 20)
    log.handlers = [_Notices()]
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    log.propagate = False


def complain(message: str) -> None:
    stderr.print(f"error: {_for_the_terminal(message)}", style="red", soft_wrap=True)


def _for_the_terminal(message: str) -> str:
    """With flags for parameters, and without the control codes that a file's text may hold."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", with_flags(message))


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a bar on a terminal, and yield the function that advances it."""
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn() if total else TimeElapsedColumn(),
        console=stderr,
        transient=True,
        redirect_stdout=False,
        disable=not (stderr.is_terminal and log.isEnabledFor(logging.INFO)),
    )
    with bar:
        task = bar.add_task(description, total=total)
        yield lambda steps: bar.advance(task, steps)


class _Notices(logging.Handler):
    """Prints what the library logs. A notice that every fold repeats is shown once."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = _for_the_terminal(record.getMessage())
        if message not in self.shown:
            self.shown.add(message)
            style = "yellow" if record.levelno >= logging.WARNING else None
            stderr.print(message, style=style, soft_wrap=True)
