"""A star's entry in the catalogue."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Mask
from starsieve.curves import OK, LightCurves
from starsieve.description import Description
from starsieve.description.measuring import measure
from starsieve.errors import StarsieveError
from starsieve.files.frames import FilePath
from starsieve.model.finding import as_seen_by
from starsieve.model.metadata import known_periods
from starsieve.model.predictions import NOT_VARIABLE
from starsieve.model.sieve import Sifting
from starsieve.period import Periods
from starsieve.survey.tasks import Classify
from starsieve.tables.verdicts import Verdict, read_verdicts

BAND_COLUMN = re.compile(r"(mean|brightest|faintest)_(.+)")
MULTIPLES = np.array([1 / 3, 1 / 2, 1, 2, 3])
SAME_PERIOD = 1  # standard errors
UNDATED = "in the input's own days"
_MEASURED = {
    **dict.fromkeys(("period", "period_error", "epoch_jd", "amplitude"), pl.Float64),
    **dict.fromkeys(("epoch_of", "time_system", "undated"), pl.String),
}


@dataclass(frozen=True, kw_only=True)
class Entries(Classify):
    """The task that classifies, applies verdicts and measures the variables.

    It gives a row for every star, as a resumed run counts them. Only variables have a class.
    """

    verdicts: Mapping[str, Verdict]

    @classmethod
    def of(cls, task: Classify, labels: FilePath | Mapping[Any, Any] | None) -> Self:
        model = task.model
        model.require_curves()
        if task.abstain is not None and not 0 <= task.abstain <= 1:
            raise StarsieveError(f"`abstain=` takes a probability from 0 to 1, not {task.abstain}.")
        given = labels if isinstance(labels, Mapping) else read_verdicts(labels) if labels else {}
        verdicts = {
            str(star): verdict.spelt_as(model.classes, model.subtypes)
            for star, said in given.items()
            if (verdict := said if isinstance(said, Verdict) else Verdict(said or "")).label
        }
        return cls(**{it.name: getattr(task, it.name) for it in fields(task)}, verdicts=verdicts)

    def settings(self) -> dict[str, object]:
        digest = hashlib.sha256(repr(sorted(self.verdicts.items())).encode()).hexdigest()
        return super().settings() | {"the command": "catalogue", "--labels": f"sha256:{digest}"}

    def __call__(self, curves: Any, n_jobs: int | None) -> pl.DataFrame:
        sifting = self.sift(curves, n_jobs)
        found = sifting.predictions
        if self.abstain is not None:
            found.least[:] = self.abstain
        said = [self.verdicts.get(star) for star in curves.ids]
        results = _overruled(found.to_frame(), said)
        varies = results["class"].is_not_null().to_numpy()

        corrected = np.array([verdict and verdict.period for verdict in said], float)
        own = known_periods(self.metadata, curves.ids)
        given = corrected if own is None else np.where(np.isnan(corrected), own, corrected)

        def solution(stars: Mask) -> Periods:
            among_all = varies.copy()
            among_all[varies] = stars
            return sifting.solution(among_all)

        assert sifting.curves is not None
        seen = as_seen_by(self.model.sieve, sifting.curves.take(varies))
        stars = measure(seen, results.filter(varies), given[varies], self.period, solution)
        measured = _measured(stars, seen, varies)
        periods, errors = (
            measured[name].to_numpy(writable=True) for name in ("period", "period_error")
        )
        if self.period != "never" and (vetted := varies & (corrected > 0)).any():
            errors[vetted] = _kept_error(sifting.solution(vetted), periods[vetted])
        _renew_cautions(sifting, periods)

        assert found.evidence is not None
        parts = results.select("id", "class", "subtype", "probability", "n_points", "status")
        rows = pl.concat([parts, found.evidence, measured, found.findings()], how="horizontal")
        phrases = pl.concat_str("cautions", "undated", separator="; ", ignore_nulls=True)
        return rows.with_columns(
            period_error=pl.Series(errors, nan_to_null=True),
            vetted=pl.Series([verdict is not None for verdict in said], dtype=pl.Boolean),
            cautions=phrases.replace("", None),
        )


def _overruled(results: pl.DataFrame, said: list[Verdict | None]) -> pl.DataFrame:
    """A new class gets the model's probability for that class, and no subtype unless it is said."""
    changed = results.select("class", "subtype", "probability", "status").to_dict(as_series=False)
    for at, verdict in enumerate(said):
        if verdict is None:
            continue
        column = f"p_{verdict.label}"
        agrees = changed["class"][at] == verdict.label
        subtype = verdict.subtype or (changed["subtype"][at] if agrees else None)
        probability = results[column][at] if column in results.columns else None
        kept = verdict.label, subtype, probability, OK
        row = (None, None, None, NOT_VARIABLE) if verdict.rejects else kept
        for cells, value in zip(changed.values(), row, strict=True):
            cells[at] = value
    return results.with_columns(
        pl.Series(name, cells, results.schema[name]) for name, cells in changed.items()
    )


def _kept_error(search: Periods, periods: Floats) -> Floats:
    """The search's error, scaled, for a period that is the search's or a simple multiple of it."""
    period, error = search.period[:, None], search.period_error[:, None]
    fits = np.abs(periods[:, None] / MULTIPLES - period) < SAME_PERIOD * error
    return np.where(fits.any(axis=1), error[:, 0] * MULTIPLES[fits.argmax(axis=1)], np.nan)


def _renew_cautions(sifting: Sifting, periods: Floats) -> None:
    """Swap the doubts about the model's periods for those about the catalogue's."""
    found, measurements = sifting.predictions, sifting.inputs.measurements
    assert measurements and sifting.curves is not None
    for star, phrase in measurements.cautions(found.period):
        found.cautions[star] = [kept for kept in found.cautions.get(star, []) if kept != phrase]
    for star, phrase in measurements.cautions(periods):
        found.caution(np.array([star]), phrase)
    for star, phrases in sifting.curves.cautions(periods).items():
        for phrase in phrases:
            found.caution(np.array([star]), phrase)


def _measured(stars: list[Description], curves: LightCurves, varies: Mask) -> pl.DataFrame:
    """The variables' ephemerides and magnitudes, and a row of nulls for every other star."""
    rows = [_ephemeris(star) | _magnitudes(star, curves, at) for at, star in enumerate(stars)]
    bands = {name: pl.Float64 for row in rows for name in row if name not in _MEASURED}
    frame = pl.DataFrame([*rows, {}], _MEASURED | bands)
    return frame[np.where(varies, varies.cumsum() - 1, len(rows))]


def _ephemeris(star: Description) -> dict[str, Any]:
    row = {name: getattr(star, name) for name in _MEASURED if hasattr(star, name)}
    if star.epoch is not None and star.epoch_jd is None:
        row |= {"epoch_of": None, "undated": f"{star.epoch_of} at {star.epoch:.4f} {UNDATED}"}
    return row


def _magnitudes(star: Description, curves: LightCurves, at: int) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, band in star.bands.items():
        if band.n_points:
            title = re.sub(r"\W+", "_", name).strip("_") or "mag"
            row[f"mean_{title}"] = float(curves.curve(at, name)[1].mean())
            row[f"brightest_{title}"], row[f"faintest_{title}"] = band.brightest, band.faintest
        if band.brightest is not None and band.faintest is not None:
            row.setdefault("amplitude", band.faintest - band.brightest)
    return row
