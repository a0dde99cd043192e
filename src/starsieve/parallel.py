"""The threads that kernels run on."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_default_jobs: int | None = None
_thread = threading.local()


def set_default_jobs(n_jobs: int | None) -> None:
    """Set what `n_jobs=None` means in this process. Call it before NumPy and Polars load."""
    global _default_jobs
    _default_jobs = n_jobs
    os.environ["POLARS_MAX_THREADS"] = str(count_jobs(n_jobs))
    # BLAS runs inside our threads. Its own would compete, and change the order of its sums.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"


def count_jobs(n_jobs: int | None = None) -> int:
    """Threads to use: None is the default, all cores unless set; -1 is all, -2 all but one."""
    if getattr(_thread, "in_pool", False):
        return 1
    n_jobs = n_jobs or _default_jobs or -1
    if n_jobs > 0:
        return n_jobs
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) + 1 + n_jobs)


def thread_imap(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> Iterator[Result]:
    """Yield `function(item)` in order, taking only a few items ahead of the consumer.

    A map inside a mapped function runs serially, so `n_jobs` bounds the whole tree of calls.
    """
    jobs = count_jobs(n_jobs)
    if jobs == 1:
        yield from (_run_alone(function, item) for item in items)
        return
    pool = ThreadPoolExecutor(jobs, thread_name_prefix="starsieve")
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(_run_alone, function, item))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> list[Result]:
    """Return `[function(item) for item in items]`, computed on threads."""
    tasks = list(items)
    jobs = count_jobs(n_jobs)
    if jobs == 1:
        return [_run_alone(function, task) for task in tasks]
    if len(tasks) == 1:  # leave the threads to the maps inside it
        return [function(tasks[0])]
    pool = ThreadPoolExecutor(jobs, thread_name_prefix="starsieve")
    try:
        return list(pool.map(lambda task: _run_alone(function, task), tasks))
    finally:
        pool.shutdown(cancel_futures=True)


def blocks(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into slices of at most `size`, the same for any number of threads."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def _run_alone(function: Callable[[Item], Result], item: Item) -> Result:
    was_in_pool = getattr(_thread, "in_pool", False)
    _thread.in_pool = True
    try:
        return function(item)
    finally:
        _thread.in_pool = was_in_pool
