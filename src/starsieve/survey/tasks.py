"""What a run does to each partition. A task is plain data, so it can travel to a worker."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Protocol, Self

import polars as pl

from starsieve.arrays import Mask
from starsieve.catalogues.crossmatch import RADIUS, Crossmatch
from starsieve.curves import OK, LightCurves
from starsieve.features import extract_frame
from starsieve.features.registry import SEARCHED
from starsieve.features.sets import names_in
from starsieve.field import Field, Fields, looks_like_a_field
from starsieve.findings import detrend
from starsieve.model import Model
from starsieve.model.metadata import known_periods, pass_through, with_positions
from starsieve.model.predictions import NOT_VARIABLE
from starsieve.model.shares import Shares, is_auto, read_shares
from starsieve.model.sieve import Sifting
from starsieve.model.storage import as_bytes
from starsieve.period import SearchSettings, find_periods
from starsieve.period.frequencies import modes_frame, modes_of
from starsieve.tables import Table

log = logging.getLogger(__name__)

# Points to a partition. Costly work comes in small ones, so that all cores finish together and
# an interruption loses little.
CHEAP, MIXED, COSTLY = 400_000, 150_000, 30_000


class Task(Protocol):
    @property
    def points(self) -> int: ...

    def settings(self) -> dict[str, object]:
        """All that the result depends on, by the names that the user knows."""

    def __call__(self, curves: LightCurves, n_jobs: int | None) -> pl.DataFrame: ...


@dataclass(frozen=True)
class Classify:
    model: Model
    period: str = "auto"
    abstain: float | None = None
    metadata: pl.DataFrame | None = None
    noise: bool | None = None
    classes: str | None = None
    shares: Shares = None
    field: Field | Fields | bool | None = False  # None needs `prepare`, or each batch is a field
    crossmatch: Any = None  # as for `starsieve.classify`; it becomes a Crossmatch
    radius: float = RADIUS
    curve_only: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "crossmatch", Crossmatch.of(self.crossmatch, self.radius, self.metadata)
        )

    def check(self) -> None:
        """Refuse a wrong option now, and not after the input has been read."""
        self.model.class_weights(self.classes, self.shares)

    def prepare(self, each_batch: Callable[..., Any]) -> Self:
        """Learn the field and read the catalogues, which takes passes of their own."""
        learned = self.model.field_of(each_batch, self.field, self.period, self.metadata)
        task = replace(self, field=False if learned is None else learned)
        options = {"period": self.period, "metadata": self.metadata, "field": task.field}
        task = replace(task, shares=self.model.shares_in(each_batch, self.shares, **options))
        alone = replace(task, crossmatch=Crossmatch(), curve_only=True)
        return replace(task, crossmatch=self.crossmatch.prepare(each_batch, alone.variables))

    def announce(self) -> None:
        """Log what `prepare` made of the field."""
        if isinstance(self.field, Field | Fields):
            self.field.announce()
        elif self.model.uses_field:
            log.info("No field is used, as `field=False` says.")

    def corrected(self, curves: LightCurves) -> LightCurves:
        """The stars without the faults of the field that `prepare` learned."""
        return self.field.apply(curves) if isinstance(self.field, Field | Fields) else curves

    def sift(self, curves: LightCurves, n_jobs: int | None = None) -> Sifting:
        """The answers as arrays, with the features, periods and evidence behind them."""
        weights = self.model.class_weights(self.classes, self.shares)
        options = self.period, self.metadata, self.noise, n_jobs, weights, self.field
        return self.model.sift(
            curves, *options, crossmatch=self.crossmatch, curve_only=self.curve_only
        )

    def variables(self, curves: LightCurves) -> Mask:
        return self.sift(curves).predictions.status == OK

    @property
    def points(self) -> int:
        if not self.model.searches_in_doubt or self.period == "never":
            return CHEAP
        return COSTLY if self.period == "always" else MIXED

    def settings(self) -> dict[str, object]:
        return {
            "the command": "classify",
            "the model": _digest(self.model),
            "--period": self.period,
            "--abstain": self.abstain,
            "--metadata": _digest(self.metadata),
            "--not-variable": self.noise,
            "--classes": self.classes,
            "--shares": self.shares
            if self.shares is None or is_auto(self.shares)
            else read_shares(self.shares),
            "--field": "auto" if self.field is None and self.model.uses_field else bool(self.field),
            "--curve-only": self.curve_only,
            **self.crossmatch.settings(),
        }

    def __call__(self, curves: LightCurves | Table, n_jobs: int | None) -> pl.DataFrame:
        options = self.period, self.abstain, self.metadata, self.noise
        more: dict[str, Any] = {"classes": self.classes, "shares": self.shares, "field": self.field}
        more |= {"crossmatch": self.crossmatch, "curve_only": self.curve_only}
        frame = self.model.classify(curves, *options, n_jobs=n_jobs, **more)
        n_constant, n_classed = (frame["status"] == NOT_VARIABLE).sum(), frame["class"].count()
        may_be_a_field = not (self.field or self.model.uses_field) and 2 * n_constant > n_classed
        if may_be_a_field and isinstance(curves, LightCurves) and looks_like_a_field(curves):
            log.info(
                "These stars look observed together. `field=True` would drop their bad exposures "
                "and judge them against each other."
            )
        return frame


@dataclass(frozen=True)
class Measure:
    features: str = "fast"
    metadata: pl.DataFrame | None = None

    @property
    def points(self) -> int:
        return CHEAP if SEARCHED.isdisjoint(names_in(self.features)) else COSTLY

    def settings(self) -> dict[str, object]:
        metadata = _digest(self.metadata)
        return {"the command": "features", "--set": self.features, "--metadata": metadata}

    def __call__(self, curves: LightCurves, n_jobs: int | None) -> pl.DataFrame:
        periods = known_periods(self.metadata, curves.ids)
        frame = extract_frame(curves, self.features, n_jobs=n_jobs, periods=periods)
        return pass_through(with_positions(frame, curves), self.metadata)


@dataclass(frozen=True)
class FindPeriods:
    min_period: float | None = None
    max_period: float | None = None
    frequencies: int | str = 1

    @property
    def points(self) -> int:
        return COSTLY

    def settings(self) -> dict[str, object]:
        limits = {"--min-period": self.min_period, "--max-period": self.max_period}
        signals = self.frequencies if self.frequencies != 1 else None
        return {"the command": "periods", **limits, "--frequencies": signals}

    def __call__(self, curves: LightCurves, n_jobs: int | None) -> pl.DataFrame:
        limits = self.min_period, self.max_period
        level, removed = detrend(curves)
        found = find_periods(level, *limits, n_jobs, frequencies=self.frequencies)
        drifting = [(star, ["drift removed"]) for star, what in removed.items() if "drift" in what]
        for star, phrases in (*curves.cautions(found.period).items(), *drifting):
            found.cautions[star] = "; ".join(filter(None, [found.cautions[star], *phrases]))
        frame = with_positions(found.to_frame(), curves)
        return frame.select(pl.exclude("cautions"), "cautions")


@dataclass(frozen=True)
class FindFrequencies(FindPeriods):
    """A row a star, as a run needs. Its `modes` are the rows of `find_frequencies`."""

    def settings(self) -> dict[str, object]:
        return super().settings() | {"--by-frequency": True}

    def __call__(self, curves: LightCurves, n_jobs: int | None) -> pl.DataFrame:
        limits = SearchSettings(self.min_period, self.max_period)
        stars = modes_of(curves, self.frequencies, limits, n_jobs)
        rows, sizes = modes_frame(curves.ids, stars).to_struct(), [len(own) for own, _ in stars]
        modes = map(rows.slice, accumulate(sizes, initial=0), sizes)
        status = [
            OK if size else "no significant frequency" if usable else why
            for size, usable, why in zip(sizes, curves.all_bands.usable, curves.status, strict=True)
        ]
        return pl.DataFrame(
            {"id": curves.ids, "status": status, "modes": list(modes)},
            {"id": pl.String, "status": pl.String, "modes": pl.List(rows.dtype)},
        )


def _digest(value: Model | pl.DataFrame | None) -> str | None:
    if value is None:
        return None
    content = (
        as_bytes(value.contents()) if isinstance(value, Model) else value.write_ndjson().encode()
    )
    return "sha256:" + hashlib.sha256(content).hexdigest()
