"""One pass of a task over the input, on local cores or a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from starsieve.curves import LightCurves, ReadSummary, Request
from starsieve.curves.partition import Partition, plan
from starsieve.errors import StarsieveError
from starsieve.files.spill import Spill
from starsieve.parallel import thread_imap
from starsieve.survey.cluster import on_cluster
from starsieve.survey.columns import common_schema, conformed
from starsieve.survey.inventory import files_of, take_inventory
from starsieve.survey.kept import Kept, KeptPartition
from starsieve.survey.progress import Progress
from starsieve.survey.tasks import Task
from starsieve.survey.work import Found, Job, Result, identify, look, look_and_keep, process

Advance = Callable[[int], None]


@dataclass
class Run:
    """`written` are the run's own files, which may lie in a folder that it reads.

    A task that must first learn from the whole input has a method `prepare`. It is given
    `each_batch`, and returns the task to run, which then stands in `task`.
    """

    task: Task
    inputs: Sequence[str]
    request: Request
    scheduler: str | None = None
    written: Sequence[Path] = ()
    summary: ReadSummary = field(default_factory=ReadSummary)

    def __post_init__(self) -> None:
        self._inventory = take_inventory(self.inputs, self.written)
        self._kept: Kept | None = None

    def stream(self, advance: Advance) -> Iterator[pl.DataFrame]:
        """Do all the work, then give the results: only the last may show what columns there are."""
        with closing(Spill()) as held:
            schemas, places = [], []
            self._prepare()
            for result in self._results(Job(*pair) for pair in enumerate(self._plan())):
                self.summary.add(result.summary)
                advance(len(result.frame))
                places.append(held.add(result.frame))
                schemas += [result.frame.schema] if result.frame.schema not in schemas else []
            self.summary.check_usable()
            schema = common_schema(schemas)
            yield from (conformed(held.get(place), schema) for place in places)

    @contextmanager
    def saved(
        self, output: Path, resume: bool, advance: Advance
    ) -> Iterator[Iterator[pl.DataFrame]]:
        """Do all the work, keeping each result, then give the results to write to `output`.

        The progress is deleted when the block ends without an error.
        """
        with closing(Progress(output)) as progress:
            progress.open(self.task.settings() | self.request.settings(), self._inventory, resume)
            try:
                self._prepare()
                jobs = self._unfinished(progress)
                advance(progress.n_stars())
                for result in self._results(jobs):
                    progress.add(result)
                    advance(len(result.frame))
            except StarsieveError:
                if not progress.n_stars():
                    progress.remove()
                raise
            for summary in progress.summaries():
                self.summary.add(summary)
            if self.summary.is_useless:
                progress.remove()
                self.summary.check_usable()
            yield progress.frames()
            progress.remove()

    def each_batch(self, function: Callable[[LightCurves], Found]) -> Iterator[Found]:
        """A further pass over the input, in order. `function` may have to travel to a worker."""
        # It travels with each partition, so a function that learns as it goes is up to date.
        return self._map(look, ((function, partition) for partition in self._plan()))

    def curves_of(self, ids: Sequence[str]) -> LightCurves:
        """Read the input again for a few of its stars."""
        batches = self.each_batch(partial(_pick, set(ids))) if ids else ()
        return LightCurves.concatenate(list(batches))

    def _prepare(self) -> None:
        if prepare := getattr(self.task, "prepare", None):
            self.task = prepare(self._each_batch_kept)

    def _each_batch_kept(self, function: Callable[[LightCurves], Found]) -> Iterator[Found]:
        """Like `each_batch`, and spares the later passes their reading where it can."""
        if self.scheduler or self._kept:
            yield from self.each_batch(function)
            return
        kept = Kept()
        for found, fingerprint, curves in self._map(partial(look_and_keep, function), self._plan()):
            kept.add(fingerprint, curves)
            yield found
        self._kept = kept

    def _plan(self) -> Iterator[Partition | KeptPartition]:
        if self._kept and self._kept.has_all:
            return iter(self._kept.partitions)
        return plan(files_of(self._inventory), self.request, self.task.points)

    def _unfinished(self, progress: Progress) -> Iterator[Job]:
        """The jobs that remain. Finished stars are sorted anew if the input is cut differently."""
        partitions, saved = self._plan(), progress.fingerprints()
        first = 0
        if saved is not None and saved == [p.fingerprint() for p in islice(partitions, len(saved))]:
            first = len(saved)
        else:
            progress.recut(self._map(identify, self._plan()))
            partitions = self._plan()
        numbered = enumerate(partitions, first)
        return (Job(number, partition, progress.done_in(number)) for number, partition in numbered)

    def _results(self, jobs: Iterator[Job]) -> Iterator[Result]:
        return self._map(partial(process, self.task), jobs)

    def _map(self, work: Callable[..., Found], items: Iterable[Any]) -> Iterator[Found]:
        if self.scheduler:
            return on_cluster(work, items, self.scheduler)
        rest = iter(items)
        first = list(islice(rest, 2))
        if len(first) < 2:  # leave the threads to the work inside it
            return map(work, first)
        return thread_imap(work, chain(first, rest))


def _pick(ids: set[str], curves: LightCurves) -> LightCurves:
    return curves.take([at for at, star in enumerate(curves.ids) if star in ids])
