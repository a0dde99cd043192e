"""Classify, and serve the candidates for review."""

import logging
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from typing import Any

import polars as pl

from starsieve.catalogues.crossmatch import RADIUS
from starsieve.curves import LightCurves, Request, read_curves
from starsieve.curves.request import Columns
from starsieve.errors import some_of
from starsieve.model import Model, load_model
from starsieve.model.shares import Shares
from starsieve.survey.run import Run
from starsieve.survey.tasks import Classify
from starsieve.tables.verdicts import VerdictFile
from starsieve.vetting.candidates import Candidates, Keep
from starsieve.vetting.ledger import Ledger
from starsieve.vetting.server import Review, listen

log = logging.getLogger(__name__)

Progress = AbstractContextManager[Callable[[int], None]]


def review(
    inputs: Any,
    labels: str | os.PathLike[str],
    model: Model | str | os.PathLike[str] | None = None,
    *,
    port: int | None = None,
    browser: bool = True,
    wait: bool = True,
    period: str = "auto",
    noise: bool | None = None,
    field: Any = None,
    classes: str | Sequence[str] | None = None,
    shares: Shares = None,
    metadata: pl.DataFrame | None = None,
    crossmatch: Any = None,
    radius: float = RADIUS,
    curve_only: bool = False,
    band: str | None = None,
    columns: Columns = None,
    match: float | None = None,
    one_star: bool = False,
    reference_mag: float | None = None,
    n_jobs: int | None = None,
) -> Review:
    """Classify stars, and serve a page on which the variables are vetted by eye.

    Parameters
    ----------
    inputs : LightCurves, or what `read_curves` takes
        The curves of files are kept on disk, so there may be any number.
    labels : path
        The CSV or TSV file of verdicts. If it exists, the review goes on from it.
    model : Model or path, optional
        By default the bundled model.
    port : int, optional
        On 127.0.0.1. By default 8642 or, if that is in use, any.
    browser : bool
        Whether to open the page, where there is a display.
    wait : bool
        Whether to block until Finish is pressed on the page, or Ctrl-C here.
    period, noise, field, classes, shares, metadata, crossmatch, radius, curve_only, n_jobs
        As for `starsieve.classify`.
    band, columns, match, one_star, reference_mag
        As for `read_curves`.

    Returns
    -------
    Review
        With `wait=False` it is being served, until its `close` is called.

    Examples
    --------
    >>> import numpy as np
    >>> time = np.sort(np.random.default_rng(0).uniform(0, 100, 80))
    >>> curves = LightCurves.from_arrays([(time, 15 + np.sin(time))])
    >>> with review(curves, "verdicts.csv", browser=False, wait=False) as session:
    ...     print(session.url)
    http://127.0.0.1:...
    """
    model = load_model(model)
    options: Any = metadata, noise, classes, shares, field, crossmatch, radius, curve_only
    task = Classify(model, period, None, *options)
    request = Request.parse(band, columns, match, one_star, reference_mag)
    session = start(task, inputs, request, labels, port, nullcontext(lambda stars: None), n_jobs)
    if session.url and wait:
        print(f"Review at {session.url}", flush=True)
    attend(session, browser, wait)
    return session


def start(
    task: Classify,
    inputs: Any,
    request: Request,
    labels: str | os.PathLike[str],
    port: int | None,
    progress: Progress,
    n_jobs: int | None = None,
) -> Review:
    """Check the model, the file and the port, and only then classify and serve."""
    task.model.require_curves()
    task.check()
    file = VerdictFile(labels)
    file.check_writable()
    earlier = {star: verdict for star, verdict in file.read().items() if verdict.label}
    vouched = [star for star, verdict in earlier.items() if not verdict.rejects]
    with ExitStack() as unless_served:
        listener = unless_served.enter_context(listen(port))
        with progress as advance:
            keep = Keep(task, vouched, n_jobs, advance)
            unless_served.callback(keep.shelf.close)
            candidates = _gathered(keep, inputs, request, file)
        candidates.task.classify.announce()
        _announce(candidates.rows["id"], list(earlier), file.name)
        session = Review(candidates, Ledger(file, candidates.rows["id"], task.model), listener)
        unless_served.pop_all()
    return session


def attend(session: Review, browser: bool, wait: bool = True) -> None:
    """Open the page, and stay until the review is finished or interrupted."""
    # Without a display, Python would start a text browser in this terminal.
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if session.url and browser and (has_display or sys.platform != "linux"):
        session.open_in_browser()
    if wait:
        with suppress(KeyboardInterrupt), session:
            session.wait()


def _gathered(keep: Keep, inputs: Any, request: Request, file: VerdictFile) -> Candidates:
    paths = inputs if isinstance(inputs, list | tuple) else [inputs]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        run = Run(keep, list(map(os.fspath, paths)), request, written=[file.path])
        rows = pl.concat(run.stream(lambda stars: None))
        run.summary.announce()
        assert isinstance(run.task, Keep)
        return Candidates(rows, run.task)
    curves = inputs if isinstance(inputs, LightCurves) else read_curves(inputs, *request)
    keep = keep.prepare(lambda look: [look(curves)])
    return Candidates(keep(curves, None), keep)


def _announce(ids: pl.Series, decided: list[str], file: str) -> None:
    if ids.is_empty():
        log.warning(
            "No star was found to vary, so there is nothing to review. "
            "`noise=False` gives every star a class."
        )
        return
    n_decided = ids.is_in(pl.Series(decided, dtype=pl.String).implode()).sum()
    log.info(f"Candidates: {len(ids):,}, of which {n_decided:,} have a verdict in {file}.")
    if len(repeated := ids.filter(ids.is_duplicated()).unique(maintain_order=True)):
        log.warning("Stars that share an id share a verdict: %s.", some_of(repeated, 3))
