"""What a run does to each partition. A task is plain data, so it can travel to a worker."""

import hashlib
from dataclasses import dataclass
from typing import Protocol

import polars as pl

from starsieve.curves import LightCurves
from starsieve.features import extract_frame
from starsieve.model import Model
from starsieve.model.file import model_bytes
from starsieve.model.metadata import known_periods, pass_through
from starsieve.period import find_periods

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

    @property
    def points(self) -> int:
        if self.model.cascade is None or self.period == "never":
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
        }

    def __call__(self, curves: LightCurves, n_jobs: int | None) -> pl.DataFrame:
        options = self.period, self.abstain, self.metadata, self.noise
        return self.model.classify(curves, *options, n_jobs=n_jobs)


@dataclass(frozen=True)
class Measure:
    features: str = "fast"
    metadata: pl.DataFrame | None = None

    @property
    def points(self) -> int:
        return COSTLY if self.features == "full" else CHEAP

    def settings(self) -> dict[str, object]:
        metadata = _digest(self.metadata)
        return {"the command": "features", "--set": self.features, "--metadata": metadata}

    def __call__(self, curves: LightCurves, n_jobs: int | None) -> pl.DataFrame:
        periods = known_periods(self.metadata, curves.ids)
        frame = extract_frame(curves, self.features, n_jobs=n_jobs, periods=periods)
        return pass_through(frame, self.metadata)


@dataclass(frozen=True)
class FindPeriods:
    min_period: float | None = None
    max_period: float | None = None
    frequencies: int = 1

    @property
    def points(self) -> int:
        return COSTLY

    def settings(self) -> dict[str, object]:
        limits = {"--min-period": self.min_period, "--max-period": self.max_period}
        signals = self.frequencies if self.frequencies > 1 else None
        return {"the command": "periods", **limits, "--frequencies": signals}

    def __call__(self, curves: LightCurves, n_jobs: int | None) -> pl.DataFrame:
        limits = self.min_period, self.max_period
        return find_periods(curves, *limits, n_jobs, frequencies=self.frequencies).to_frame()


def _digest(value: Model | pl.DataFrame | None) -> str | None:
    if value is None:
        return None
    content = model_bytes(value) if isinstance(value, Model) else value.write_ndjson().encode()
    return "sha256:" + hashlib.sha256(content).hexdigest()
