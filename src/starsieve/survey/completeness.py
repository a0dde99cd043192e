"""Run an input, signals planted in it and decoys made of it through one pipeline."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from starsieve.catalogues.crossmatch import RADIUS
from starsieve.curves import OK, Columns, LightCurves, Request, is_table, read_curves
from starsieve.errors import StarsieveError
from starsieve.evaluation.recovery import Completeness, count_false, kinds_to_plant, recover
from starsieve.field import Fields
from starsieve.field.sample import Pass, draw_sample
from starsieve.model import Model, load_model
from starsieve.model.predictions import ABSTAINED, NOT_VARIABLE
from starsieve.model.shares import Shares
from starsieve.survey.run import Advance, Run
from starsieve.survey.tasks import Classify

LEAST_QUIET = 0.2  # of the stars; fewer are likely to be variables that the model missed
MOST_SIGNALS = 1_000_000


def completeness(
    inputs: Any,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    kinds: str | Sequence[str] | None = None,
    n: int = 2000,
    seed: int = 0,
    period: str = "auto",
    abstain: float | None = None,
    field: Any = None,
    classes: str | None = None,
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
) -> Completeness:
    """Measure which variables `classify` would miss in this input, and how many it would invent.

    Parameters
    ----------
    inputs : LightCurves, or what `read_curves` takes
        A whole field, with its quiet stars.
    model : Model or path, optional
        By default the bundled model.
    kinds : str or sequence of str, optional
        Subtypes or classes to plant, or "all". By default ten common kinds.
    n : int
        How many signals to plant.
    seed : int
    period, abstain, field, classes, shares, metadata, crossmatch, radius, curve_only, n_jobs
        As for `starsieve.classify`. A planted signal is judged by its curve alone, since its
        host's colour and distance are those of another kind of star.
    band, columns, match, one_star, reference_mag
        As for `read_curves`.

    Returns
    -------
    Completeness

    Examples
    --------
    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> time = np.sort(random.uniform(0, 900, 100))
    >>> quiet = LightCurves.from_arrays((time, random.normal(15, 0.02, 100), 0.02) for _ in "ab")
    >>> completeness(quiet, kinds="RRAB", n=4).by("kind").select("kind", "n", "detected").row(0)
    ('RRAB', 4, 1.0)
    """
    model = load_model(model)
    options: Any = metadata, None, classes, shares, field, crossmatch, radius, curve_only
    request = Request.parse(band, columns, match, one_star, reference_mag)
    task = Classify(model, period, abstain, *options)
    return measure(task, inputs, request, kinds, n, seed, n_jobs=n_jobs)


def measure(
    task: Classify,
    inputs: Any,
    request: Request,
    kinds: str | Sequence[str] | None,
    n: int,
    seed: int,
    advance: Advance = lambda stars: None,
    n_jobs: int | None = None,
) -> Completeness:
    """`completeness` for a task. `advance` hears of each star that is classified."""
    task.model.require_curves()
    if not 1 <= n <= MOST_SIGNALS:
        raise StarsieveError(f"Plant from 1 to {MOST_SIGNALS:,} signals, not {n:,}.")
    weights = task.model.class_weights(task.classes, task.shares)
    allowed = [c for at, c in enumerate(task.model.classes) if weights is None or weights[at]]
    kinds = kinds_to_plant(kinds, allowed)
    # A model that sets no star aside unasked would leave no quiet ones.
    task, each_batch, listed, statuses = _classify_all(
        replace(task, noise=True), inputs, request, advance, n_jobs
    )
    n_quiet = statuses[NOT_VARIABLE]
    n_stars = n_quiet + statuses[OK] + statuses[ABSTAINED]

    def classify(curves: LightCurves, task: Classify = task) -> pl.DataFrame:
        found = task(curves, n_jobs)
        advance(len(curves))
        return found

    hosts = sample = draw_sample(each_batch)[1]
    if has_quiet := n_quiet >= max(LEAST_QUIET * n_stars, 1):
        found = classify(sample)
        hosts = sample.take((found["status"] == NOT_VARIABLE).to_numpy())
    if not (has_quiet and len(hosts)):
        raise StarsieveError(
            f"Signals are planted in quiet stars, and {n_quiet:,} of these {n_stars:,} usable "
            f"stars are quiet{', too few to trust' * (n_quiet > 0)}. Give the whole field, with "
            "its ordinary stars, and not a list of variables."
        )
    alone = replace(task, metadata=None, crossmatch=None, curve_only=True)
    alone = replace(alone, metadata=task.metadata) if task.model.metadata_features else alone
    injections = recover(hosts, lambda curves: classify(curves, alone), kinds, n, seed)
    # Decoys keep the field's faults whether or not the pipeline removes them.
    fields = task.field if isinstance(task.field, Fields) else Fields.learn(sample)
    false = count_false(sample, found, fields, classify, listed, n_stars, 2 * n, seed)
    return Completeness(injections, false, n_stars, n_quiet)


def _classify_all(
    task: Classify, inputs: Any, request: Request, advance: Advance, n_jobs: int | None
) -> tuple[Classify, Pass, Counter[str], Counter[str]]:
    """The prepared task, a pass over the input, and its stars by class and by status."""
    names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    run, listed, statuses = None, Counter[str](), Counter[str]()
    if isinstance(names, list | tuple) and not any(map(is_table, names)):
        run = Run(task, list(map(os.fspath, names)), request)
        each_batch: Pass = run.each_batch
        frames = run.stream(advance)
    else:
        curves = inputs if isinstance(inputs, LightCurves) else read_curves(inputs, *request)
        each_batch = lambda look: [look(curves)]  # noqa: E731
        task = task.prepare(each_batch)
        frames = iter([task(curves, n_jobs)])
    for frame in frames:
        listed.update(dict(frame["class"].drop_nulls().value_counts().rows()))
        statuses.update(dict(frame["status"].value_counts().rows()))
    if run:
        run.summary.announce()
        assert isinstance(run.task, Classify)
        task = run.task
    task.announce()
    return task, each_batch, Counter(dict(sorted(listed.items()))), statuses
