"""The work on one partition, which is the same on a local thread and on a worker of Dask."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from starsieve.curves import LightCurves, ReadSummary
from starsieve.curves.partition import Partition
from starsieve.survey.kept import KeptPartition
from starsieve.survey.tasks import Task

Found = TypeVar("Found")


class Job(NamedTuple):
    """A run's partition, and the positions of its stars that an earlier run has finished."""

    number: int
    partition: Partition | KeptPartition
    done: Sequence[int] = ()


class Result(NamedTuple):
    """The rows that a job added. `keys` and `summary` cover its whole partition."""

    number: int
    fingerprint: str
    frame: pl.DataFrame
    keys: pl.DataFrame
    summary: ReadSummary


def process(task: Task, job: Job, n_jobs: int | None = None) -> Result:
    curves = job.partition.read()
    rest = curves.take(np.delete(np.arange(len(curves)), job.done)) if job.done else curves
    frame, fingerprint = task(rest, n_jobs), job.partition.fingerprint()
    return Result(job.number, fingerprint, frame, star_keys(curves), ReadSummary.of(curves))


def identify(partition: Partition, n_jobs: int | None = None) -> tuple[str, pl.DataFrame]:
    return partition.fingerprint(), star_keys(partition.read())


def look(job: tuple[Callable[[LightCurves], Found], Partition], n_jobs: int | None = None) -> Found:
    function, partition = job
    return function(partition.read())


def look_and_keep(
    function: Callable[[LightCurves], Found], partition: Partition
) -> tuple[Found, str, LightCurves]:
    curves = partition.read()
    return function(curves), partition.fingerprint(), curves


def star_keys(curves: LightCurves) -> pl.DataFrame:
    """What tells stars apart wherever the input is cut. Ids alone repeat between folders."""
    bits = np.ascontiguousarray(curves.value).view(np.uint64)
    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(bits)])
    ids = pl.Series(curves.ids, dtype=pl.String)
    checksum = np.diff(sums[curves.offsets])
    return pl.DataFrame({"id": ids, "n_points": curves.n_points, "checksum": checksum})
