"""One pass of a task over the input, on local cores or a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path

import polars as pl

from starsieve.curves import LightCurves, ReadSummary, Request
from starsieve.curves.partition import Partition, plan
from starsieve.errors import StarsieveError
from starsieve.parallel import count_jobs, thread_imap
from starsieve.survey.cluster import on_cluster
from starsieve.survey.inventory import files_of, take_inventory
from starsieve.survey.processes import in_processes
from starsieve.survey.progress import Progress
from starsieve.survey.tasks import CHEAP, Result, Task, process

Advance = Callable[[int], None]

WORTH_PROCESSES = 900_000  # points; a smaller search ends before the workers have paid their way


@dataclass
class Run:
    """`written` are the run's own files, which may lie in a folder that it reads."""

    task: Task
    inputs: Sequence[str]
    request: Request
    scheduler: str | None = None
    written: Sequence[Path] = ()
    tally: ReadSummary = field(default_factory=ReadSummary)

    def __post_init__(self) -> None:
        self._inventory = take_inventory(self.inputs, self.written)

    def stream(self, advance: Advance) -> Iterator[pl.DataFrame]:
        """Results as they come. None are given until the input has shown something usable."""
        held = []
        for frame, tally in self._results(0):
            self.tally.add(tally)
            advance(len(frame))
            held.append(frame)
            if not self.tally.is_useless:
                yield from held
                held.clear()
        self.tally.check_usable()

    @contextmanager
    def saved(
        self, output: Path, resume: bool, advance: Advance
    ) -> Iterator[Iterator[pl.DataFrame]]:
        """Do all the work, keeping each result, then give the results to write to `output`.

        The progress is deleted when the block ends without an error.
        """
        progress = Progress(output)
        try:
            progress.open(self._settings(), self._inventory, resume)
            advance(progress.n_stars())
            try:
                for result in self._results(len(progress)):
                    progress.add(result)
                    advance(len(result.frame))
            except StarsieveError:
                if not len(progress):
                    progress.remove()
                raise
            for tally in progress.tallies():
                self.tally.add(tally)
            if self.tally.is_useless:
                progress.remove()
                self.tally.check_usable()
            yield progress.frames()
            progress.remove()
        finally:
            progress.close()

    def curves_of(self, ids: Sequence[str]) -> LightCurves:
        """Read the input again for a few of its stars."""
        wanted = set(ids)

        def pick(partition: Partition) -> LightCurves:
            curves = partition.read()
            return curves.take([at for at, star in enumerate(curves.ids) if star in wanted])

        partitions = plan(files_of(self._inventory), self.request) if wanted else ()
        return LightCurves.concatenate(list(thread_imap(pick, partitions)))

    def _results(self, n_done: int) -> Iterator[Result]:
        every = plan(files_of(self._inventory), self.request, self.task.points)
        partitions = islice(every, n_done, None)
        if self.scheduler:
            return on_cluster(self.task, partitions, self.scheduler)
        searches = self.task.points < CHEAP and count_jobs() > 1  # only a search needs small ones
        first = list(islice(partitions, WORTH_PROCESSES // self.task.points if searches else 2))
        if searches and len(first) == WORTH_PROCESSES // self.task.points:
            return in_processes(self.task, chain(first, partitions), count_jobs())
        if len(first) < 2:  # leave the threads to the work inside it
            return (process(self.task, partition) for partition in first)
        return thread_imap(partial(process, self.task), chain(first, partitions))

    def _settings(self) -> dict[str, object]:
        return self.task.settings() | self.request.settings()
