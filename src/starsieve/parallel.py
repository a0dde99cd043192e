"""The threads that kernels run on."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Thread(threading.local):
    abandoned: threading.Event | None = None  # of the outermost map that this thread works for


class _Abandoned(BaseException):
    """Ends work whose result nobody awaits. No `except Exception` on the way may hold it up."""


class unlocked_cached_property(cached_property[Result]):
    """For long work. Python 3.11's own makes the threads of all instances wait for one lock."""

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        return vars(instance).setdefault(self.attrname, self.func(instance))


_default_jobs: int | None = None
_is_a_command = False
_thread = _Thread()


def set_default_jobs(n_jobs: int | None) -> None:
    """Set what `n_jobs=None` means in this process. Call it before NumPy and Polars load."""
    global _default_jobs, _is_a_command
    _default_jobs, _is_a_command = n_jobs, True
    os.environ["POLARS_MAX_THREADS"] = str(count_jobs(n_jobs))
    # BLAS runs inside our threads. Its own would compete, and change the order of its sums.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"


def spare_cores() -> int:
    """The cores beyond one that a command may use. A program that imports the library has none."""
    return _cores_for(None) - 1 if _is_a_command else 0


def count_jobs(n_jobs: int | None = None) -> int:
    """Threads to use: None is the default, all cores unless set; -1 is all, -2 all but one."""
    return 1 if _thread.abandoned is not None else _cores_for(n_jobs)


def _cores_for(n_jobs: int | None) -> int:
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
        abandoned = _thread.abandoned or threading.Event()
        yield from (_run_alone(function, item, abandoned) for item in items)
        return
    pending: deque[Future[Result]] = deque()
    with _pool(jobs) as (pool, abandoned):
        for item in items:
            pending.append(pool.submit(_run_alone, function, item, abandoned))
            if len(pending) > 2 * jobs:
                yield _awaited(pending.popleft())
        while pending:
            yield _awaited(pending.popleft())


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> list[Result]:
    """Return `[function(item) for item in items]`, computed on threads."""
    tasks = list(items)
    jobs = count_jobs(n_jobs)
    if jobs == 1:
        return list(thread_imap(function, tasks, 1))
    if len(tasks) == 1:  # leave the threads to the maps inside it
        return [function(tasks[0])]
    with _pool(jobs) as (pool, abandoned):
        futures = [pool.submit(_run_alone, function, task, abandoned) for task in tasks]
        return [_awaited(future) for future in futures]


def blocks(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into slices of at most `size`, the same for any number of threads."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


@contextmanager
def _pool(jobs: int) -> Iterator[tuple[ThreadPoolExecutor, threading.Event]]:
    """After Ctrl-C or an error nothing waits for the threads, which stop at their next item."""
    pool, abandoned = ThreadPoolExecutor(jobs, thread_name_prefix="starsieve"), threading.Event()
    try:
        yield pool, abandoned
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _awaited(future: Future[Result]) -> Result:
    """The result. On Windows, or once Polars is loaded, Ctrl-C cannot end a wait without limit."""
    while not future.done():
        wait([future], timeout=0.1)
    return future.result()


def _run_alone(
    function: Callable[[Item], Result], item: Item, abandoned: threading.Event
) -> Result:
    if abandoned.is_set():
        raise _Abandoned
    outer, _thread.abandoned = _thread.abandoned, abandoned
    try:
        return function(item)
    finally:
        _thread.abandoned = outer
