"""Run partitions on the workers of a Dask scheduler."""

import logging
import pickle
import pkgutil
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any

from starsieve.errors import StarsieveError
from starsieve.survey.work import Found

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
_AHEAD_OF_EACH_THREAD = 4


def on_cluster(work: Callable[..., Found], items: Iterable[Any], address: str) -> Iterator[Found]:
    """Yield `work(item)` in order. Dask repeats the work of a worker that dies."""
    try:
        import distributed
    except ImportError:
        raise StarsieveError(
            "`scheduler=` needs the dask extra: pip install 'dask[distributed]'."
        ) from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StarsieveError(
            f"{address}: no scheduler answers ({error}). Start one with "
            "`dask scheduler` and give the address that it prints."
        ) from error
    # Partitions from an archive carry their bytes, which Dask takes for an oversight.
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        with client:
            _check_scheduler(client, address)
            yield from _in_order(client, work, items)
    except (distributed.KilledWorker, CancelledError, OSError, ImportError) as error:
        raise StarsieveError(
            f"{address}: the cluster gave up ({str(error)[:300]}). Check that it is "
            "running and that its workers have starsieve, then run again with `resume=True`."
        ) from error


def _check_scheduler(client: Any, address: str) -> None:
    """A scheduler unpickles the tasks that it hands on, so it too must be able to import them."""
    try:
        client.run_on_scheduler(pkgutil.resolve_name, "starsieve:__version__")
    except ImportError as error:
        raise StarsieveError(
            f"{address}: the scheduler cannot import starsieve ({error}). Install it where "
            "`dask scheduler` runs, as on the workers, and start the scheduler again."
        ) from error


def _in_order(client: Any, work: Callable[..., Found], items: Iterable[Any]) -> Iterator[Found]:
    if not client.nthreads():
        log.warning("The scheduler has no workers yet. Waiting for one.")
        client.wait_for_workers(1)
    # Pickled here, so that Dask does not search the model and the partitions for its own types.
    shared = client.submit(pickle.loads, pickle.dumps(work), pure=False)
    pending: deque[Any] = deque()
    ahead = 0
    for number, item in enumerate(items):
        if number % 16 == 0:  # workers come and go
            ahead = _AHEAD_OF_EACH_THREAD * max(sum(client.nthreads().values()), 1)
        pending.append(client.submit(_on_worker, shared, pickle.dumps(item), pure=False))
        while len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _on_worker(work: Callable[..., Found], item: bytes) -> Found:
    return work(pickle.loads(item), n_jobs=1)
