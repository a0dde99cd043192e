"""Make the catalogue of variables."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from starsieve.catalogues.crossmatch import RADIUS, warn_of_strangers
from starsieve.catalogues.known import KNOWN, tally
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.field import Field
from starsieve.files.frames import FilePath
from starsieve.model import Model, load_model
from starsieve.model.api import read_for
from starsieve.model.shares import Shares
from starsieve.publishing.entries import UNDATED, Entries
from starsieve.publishing.writing import check_output, write_catalogue
from starsieve.survey.tasks import Classify
from starsieve.version import __version__

log = logging.getLogger(__name__)

LEADING = (
    *("id", "ra", "dec", "class", "subtype", "probability"),
    *("period", "period_error", "epoch_jd", "epoch_of"),
)


def catalogue(
    data: Any,
    model: Model | str | os.PathLike[str] | None = None,
    *,
    labels: FilePath | Mapping[Any, Any] | None = None,
    output: FilePath | None = None,
    report: FilePath | None = None,
    period: str = "auto",
    abstain: float | None = None,
    metadata: pl.DataFrame | None = None,
    noise: bool | None = None,
    n_jobs: int | None = None,
    classes: str | Sequence[str] | None = None,
    shares: Shares = None,
    field: Field | bool | None = None,
    crossmatch: Any = None,
    radius: float = RADIUS,
    curve_only: bool = False,
) -> pl.DataFrame:
    """Make the table of variables for a paper.

    Parameters
    ----------
    data, model
        As for `starsieve.classify`.
    labels : path or mapping, optional
        Verdicts: a table of id and label, and optionally subtype and period; or labels by id.
        CONST removes a star.
    output : path, optional
        Write the table here: .mrt, .tex or any format of `starsieve classify`.
    report : path, optional
        Write a page with the paper's figures here.
    period, abstain, metadata, noise, n_jobs, classes, shares, field, crossmatch, radius, curve_only
        As for `starsieve.classify`.

    Returns
    -------
    polars.DataFrame
        A row a variable: id, ra, dec, class, subtype, probability, period, period_error, epoch_jd,
        epoch_of, each band's mean, brightest and faintest magnitude, n_points, vetted, cautions
        and the `known_` columns.

    Examples
    --------
    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> time = 2_459_000 + np.sort(random.uniform(0, 900, 200))
    >>> sawtooth = np.minimum(time / 0.55 % 1 / 0.85, (1 - time / 0.55 % 1) / 0.15)
    >>> stars = [(time, random.normal(15 + size * sawtooth, 0.02), 0.02) for size in (0.9, 0)]
    >>> table = catalogue(LightCurves.from_arrays(stars), output="variables.mrt")
    >>> table.select("id", "subtype", pl.col("period").round(4)).rows()
    [('0', 'RRAB', 0.55)]
    """
    options: dict[str, Any] = {
        **{"period": period, "abstain": abstain, "metadata": metadata, "noise": noise},
        **{"classes": classes, "shares": shares, "field": field, "crossmatch": crossmatch},
        **{"radius": radius, "curve_only": curve_only},
    }
    if output is not None:
        check_output(output)
    _check_inputs_stay([output, report], data, model, labels, crossmatch, shares)
    loaded = load_model(model)
    task = Entries.of(Classify(loaded, **options), labels)
    curves = read_for(data, loaded)
    if not isinstance(curves, LightCurves):
        raise StarsieveError(f"A catalogue is made of light curves, not a {type(data).__name__}.")
    warn_of_strangers(metadata, curves.ids)
    given = {"model": model, "labels": labels, **options}
    result = Publication([task(curves, n_jobs)], task, given)
    if output is not None:
        result.write(output)
    if report is not None:
        result.report(report)
    return result.table


class Publication:
    """The variables among the rows that `task` gave, and how they were made.

    `given` holds the options as the user gave them, by their names in Python.
    """

    def __init__(
        self, frames: Iterable[pl.DataFrame], task: Entries, given: Mapping[str, Any]
    ) -> None:
        self.classes = task.model.classes
        self.counts: Counter[str] = Counter()
        self.known: Counter[str] = Counter()
        strangers, parts = set(task.verdicts), []
        for frame in frames:
            parts.append(frame.drop_nulls("class"))
            strangers -= set(frame.filter("vetted")["id"])
            rejected = frame["vetted"] & frame["class"].is_null()
            self.counts.update(stars=len(frame), rejected=int(rejected.sum()))
            self.known.update(tally(frame.filter(~rejected)))
        self.rows = pl.concat(parts)
        self.counts.update(variables=len(self.rows), vetted=int(self.rows["vetted"].sum()))
        self.origin = _origin(task, given, self.rows["time_system"].drop_nulls().unique().sort())
        if strangers:
            log.warning(
                "These ids of `labels=` are not in the input: %s.", some_of(sorted(strangers), 3)
            )
        if n_undated := self.rows["undated"].count():
            log.warning(
                "For %s variables the zero of time is unknown, so epoch_jd is empty and cautions "
                "gives the epoch %s. Give full Julian dates, or a column named mjd.",
                f"{n_undated:,}",
                UNDATED,
            )

    @property
    def table(self) -> pl.DataFrame:
        """The published columns. The band that most variables have comes first."""
        rows = self.rows
        means = [name for name in rows.columns if name.startswith("mean_")]
        means.sort(key=lambda name: (rows[name].null_count(), name))
        bands = [
            f"{statistic}_{name.removeprefix('mean_')}"
            for name in means
            for statistic in ("mean", "brightest", "faintest")
        ]
        known = [name for name in KNOWN if name in rows.columns]
        return rows.select(*LEADING, *bands, "n_points", "vetted", "cautions", *known)

    def write(self, path: FilePath) -> None:
        write_catalogue(self.table, self.origin, path)

    def report(self, path: FilePath) -> None:
        from starsieve.report.catalogue import catalogue_report

        catalogue_report(
            self.rows, self.table, self.classes, self.counts, self.known, self.origin, path
        )


def _origin(task: Entries, given: Mapping[str, Any], systems: pl.Series) -> dict[str, str]:
    digest = str(task.settings()["the model"]).removeprefix("sha256:")
    chosen = {
        name: _in_words(value)
        for name, value in given.items()
        if name != "model" and value is not None
    }
    model = "bundled" if given["model"] is None else _in_words(given["model"])
    origin = {
        "Software": f"starsieve {__version__}",
        "Model": f"{model}, SHA-256 {digest[:16]}",
        "Options": ", ".join(f"{name}={value}" for name, value in chosen.items()),
    }
    return origin | ({"Epochs": " or ".join(systems)} if len(systems) else {})


def _in_words(value: Any) -> str:
    """A file goes by its name alone: its folder is nobody's business."""
    if isinstance(value, list | tuple):
        return "+".join(map(_in_words, value))
    if isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.isfile(value)):  # noqa: PTH113
        return Path(value).name
    return str(value) if isinstance(value, str | int | float) else f"a {type(value).__name__}"


def _check_inputs_stay(outputs: list[FilePath | None], *inputs: Any) -> None:
    named = (one for it in inputs for one in (it if isinstance(it, list | tuple) else [it]))
    paths = {Path(one).resolve() for one in named if isinstance(one, str | os.PathLike)}
    for output in filter(None, outputs):
        if Path(output).resolve() in paths:
            raise StarsieveError(f"{output}: is an input or another output. Choose another name.")
        paths.add(Path(output).resolve())
