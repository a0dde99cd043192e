"""Run partitions in local processes.

The period search returns to Python many times a star, so threads would queue for the GIL.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from starsieve.errors import StarsieveError
from starsieve.parallel import awaited
from starsieve.survey.work import Job, Result

_task: Callable[..., Result]


def in_processes(
    task: Callable[..., Result], partitions: Iterator[Job], jobs: int
) -> Iterator[Result]:
    """Yield results in order."""
    context = multiprocessing.get_context("spawn")  # a fork would copy Polars' locks, held
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (task,))
    pending: deque[Future[Result]] = deque()
    try:
        for _ in range(jobs):
            pool.submit(os.getpid)
        # While the workers start, this fills the cache of kernels, so that only one compiles.
        yield task(next(partitions), n_jobs=1)
        for partition in partitions:
            pending.append(pool.submit(_work, partition))
            if len(pending) > 3 * jobs:
                yield awaited(pending.popleft())
        while pending:
            yield awaited(pending.popleft())
    except BrokenProcessPool as error:
        raise StarsieveError(
            "A worker process died, perhaps for lack of memory. "
            "Run again with --resume and fewer --jobs."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(task: Callable[..., Result]) -> None:
    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the command's to answer
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(partition: Job) -> Result:
    return _task(partition, n_jobs=1)
