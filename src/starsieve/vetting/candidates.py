"""The stars to be reviewed: their answers in memory, and their light curves on disk."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import polars as pl

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.description.classes import NEVER_PERIODIC
from starsieve.description.periods import with_period
from starsieve.description.records import Description
from starsieve.errors import StarsieveError
from starsieve.files.spill import Spill
from starsieve.model.finding import as_seen_by
from starsieve.model.predictions import ABSTAINED
from starsieve.model.sieve import Sifting
from starsieve.survey.tasks import Classify

_ANSWERS = ("id", "class", "subtype", "probability", "novelty", "period", "amplitude", "status")
_MEDIANS = pl.List(pl.Struct({"band": pl.String, "median": pl.Float64}))


class Shelf:
    """Light curves in a temporary file, for any thread."""

    def __init__(self) -> None:
        self._spill, self._lock = Spill(), threading.Lock()

    def put(self, one: LightCurves) -> int:
        with self._lock:
            return self._spill.add(one)

    def get(self, place: int) -> LightCurves:
        with self._lock:
            return self._spill.get(place)

    def close(self) -> None:
        self._spill.close()


@dataclass(frozen=True)
class Keep:
    """The task of classifying, which also shelves each candidate's curve.

    A candidate has a class, a transit or a flare, or is among `vouched`, the ids that a verdict
    calls variable. Only candidates get a row.
    """

    classify: Classify
    vouched: list[str]
    n_jobs: int | None
    advance: Callable[[int], None]
    shelf: Shelf = field(default_factory=Shelf)

    @property
    def points(self) -> int:
        return self.classify.points

    def settings(self) -> dict[str, object]:
        return self.classify.settings()

    def prepare(self, each_batch: Callable[..., Any]) -> Self:
        return replace(self, classify=self.classify.prepare(each_batch))

    def __call__(self, curves: LightCurves, n_jobs: int | None) -> pl.DataFrame:
        sifting = self.classify.sift(curves, n_jobs or self.n_jobs)
        found = sifting.predictions
        rows = found.to_frame().select(_ANSWERS).hstack(found.findings())
        is_kept = rows.select(
            pl.col("class").is_not_null()
            | (pl.col("status") == ABSTAINED)
            | pl.col("transit_period").is_not_null()
            | (pl.col("n_flares").fill_null(0) > 0)
            | pl.col("id").is_in(pl.Series(self.vouched, dtype=pl.String).implode())
        ).to_series()
        rows = rows.with_columns(pl.Series("period", _periods(sifting, rows)))
        kept = [curves.take([at]) for at in is_kept.arg_true()]
        assert found.evidence is not None
        self.advance(len(curves))
        return (
            rows.hstack(found.evidence)
            .filter(is_kept)
            .with_columns(
                pl.col("period").fill_nan(None),
                place=pl.Series([self.shelf.put(one) for one in kept], dtype=pl.Int64),
                medians=pl.Series([_medians(one) for one in kept], dtype=_MEDIANS),
            )
        )


@dataclass(frozen=True)
class Candidates:
    """The rows that a `Keep` gave. A star is named by its row, as ids may repeat."""

    rows: pl.DataFrame
    task: Keep

    def __len__(self) -> int:
        return len(self.rows)

    def as_read(self, at: int) -> LightCurves:
        if not 0 <= at < len(self):
            raise StarsieveError(f"There is no candidate number {at}.")
        return self.task.shelf.get(self.rows["place"][at])

    def as_seen(self, at: int) -> LightCurves:
        """The curve as the model measured it: corrected, and without drift."""
        task = self.task.classify
        return as_seen_by(task.model.sieve, task.corrected(self.as_read(at)))

    def close(self) -> None:
        self.task.shelf.close()


def _periods(sifting: Sifting, rows: pl.DataFrame) -> Floats:
    """The period on each star's card, or its transit's. A class may be settled without one."""
    periods = rows["period"].to_numpy().copy()
    if sifting.period == "auto":
        may_have_one = (~rows["class"].is_in(list(NEVER_PERIODIC))).fill_null(False).to_numpy()
        periods[~may_have_one & ~sifting.given] = np.nan
        lacks_one = may_have_one & np.isnan(periods)
        found = sifting.solution(lacks_one).without_trends()
        for at, star in enumerate(np.flatnonzero(lacks_one).tolist()):
            card = with_period(Description("", "", rows["class"][star]), found, at)
            periods[star] = card.period or np.nan
    return np.where(np.isnan(periods), rows["transit_period"].to_numpy(), periods)


def _medians(one: LightCurves) -> list[dict[str, Any]]:
    """The median magnitude in each band, if there are several."""
    names, every = one.band_names(0), one.all_bands
    return [
        {"band": names[band], "median": float(np.median(every.value[every.band == band]))}
        for band in (np.unique(every.band) if len(names) > 1 else ())
    ]
