"""The rows that a sieve learns from: features of real stars, of copies and of planted stars.

Beside the features, a row has a `label`, a `subtype` or "", the true `period` if it is known, its
`origin` (real, copy or planted), the `telescope` of its signal, the `host` telescope of its times,
and the `id` of the real star that it owes most to.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from starsieve.arrays import Array
from starsieve.curves import LightCurves
from starsieve.features.canonical import canonical
from starsieve.features.measurements import SEARCH, Measurements
from starsieve.features.registry import NAMES
from starsieve.features.sets import SETS
from starsieve.findings import detrend
from starsieve.parallel import blocks
from starsieve.period import SearchSettings
from starsieve.simulation.degrade import Observations, as_curves, in_another_survey
from starsieve.simulation.field import CONSTANT
from starsieve.simulation.kinds import KINDS
from starsieve.simulation.planting import Host, Made, Planter, Surveys
from starsieve.simulation.templates import Template, Templates, fit_template

COLUMNS = [
    *(*NAMES["glance"], "infrared", "daily_window", *SETS["sky"]),
    *(*NAMES["screen"], *NAMES["rivals"]),
]
# Stars planted in a round. The kinds that are most varied, or most easily mistaken, get most.
PLANTED = {
    **{"RRAB": 380, "RRC": 380, "RRD": 220, "DCEP": 450, "DCEPS": 320, "DCEP(B)": 220},
    **{"CWB": 230, "CWA": 230, "RV": 180, "EA": 600, "EB": 450, "EW": 550, "M": 220, "SR": 650},
    **{"ACEP": 180, "DSCT": 550, "GDOR": 250, "SOLAR": 60, "ROT": 800, "BE": 260, "YSO": 330},
    **{"CV": 300, "SN": 260, "ML": 260, "QSO": 400, CONSTANT: 1900},
}
BLENDED = 400  # more constant stars, which a neighbour spoils
SHORT_EVERY = 5  # one round in so many has only short curves
COPIED_CONSTANT = 250  # of a telescope, in a round
COPIES = 3.0  # of a subtype in a telescope, times the root of its size
STARS_A_STEP = 1000
_FACTS = dict.fromkeys(Made._fields[1:], pl.String) | {"period": pl.Float64}


@dataclass(frozen=True)
class RealStars:
    """Labelled curves. `facts` has a row a star: id, label, subtype, period, telescope, credit."""

    curves: LightCurves
    facts: pl.DataFrame

    def filter(self, *conditions: pl.Expr | Array | str, **values: object) -> "RealStars":
        """As `polars.DataFrame.filter` on the facts."""
        kept = self.facts.with_row_index().filter(*conditions, **values)["index"].to_numpy()
        return RealStars(self.curves.take(kept), self.facts[kept])


def measure(
    curves: LightCurves,
    names: Sequence[str] = COLUMNS,
    search: SearchSettings = SEARCH,
    advance: Callable[[int], None] = lambda stars: None,
) -> pl.DataFrame:
    """The features of every star, as a sieve would see them."""
    parts: list[Array] = [np.empty((0, len(names)))]
    for block in blocks(len(curves), STARS_A_STEP):
        seen = detrend(canonical(curves.take(block)))[0]
        parts.append(Measurements(seen, None, search).columns(names, np.ones(len(seen), bool)))
        advance(len(seen))
    frame = pl.DataFrame(np.vstack(parts), list(names), orient="row")
    return frame.with_columns(pl.exclude("best_period").cast(pl.Float32))


def real_rows(stars: RealStars) -> pl.DataFrame:
    facts = stars.facts.with_columns(origin=pl.lit("real"), host="telescope")
    return facts.hstack(measure(stars.curves))


def rows_of(made: Sequence[Made], origin: str, features: pl.DataFrame) -> pl.DataFrame:
    facts = pl.DataFrame([star[1:] for star in made], _FACTS, orient="row")
    return facts.with_columns(origin=pl.lit(origin)).hstack(features)


def _measured(made: Sequence[Made], origin: str) -> pl.DataFrame:
    return rows_of(made, origin, measure(as_curves([star.observations for star in made])))


class RowMaker:
    """Makes rows round by round, from real stars and their `real_rows`."""

    def __init__(self, stars: RealStars, rows: pl.DataFrame) -> None:
        self.scale = 1.0  # of the numbers in PLANTED
        self.stars, self.kinds = stars, [*_kinds_among(stars.facts["label"].unique()), CONSTANT]
        self.templates = Templates(filter(None, _templates(stars.curves, rows)))
        self.quiet: dict[str, list[Host]] = {}
        self.others: dict[str, list[Host]] = {}
        for star, (name, label, telescope) in enumerate(rows["id", "label", "telescope"].rows()):
            host = Host(Observations.of(stars.curves, star), telescope, name)
            # Some supernovae have times only while they shine.
            if label != "SN" and not host.noise.is_stared_at:
                self.others.setdefault(telescope, []).append(host)
                if label == CONSTANT:
                    self.quiet.setdefault(telescope, []).append(host)

    def round(self, number: int, seed: int = 0) -> pl.DataFrame:
        return pl.concat(
            _measured(made, origin) for origin, made in self.made(number, seed).items()
        )

    def infrared_round(self, number: int) -> pl.DataFrame:
        """Only planted variables, in Ks. Their shapes differ there, and no real star shows how."""
        surveys = Surveys(self.quiet, self.others, infrared=True)
        planter = Planter(surveys, self.templates, np.random.default_rng([0, number, 2]))
        counts = {kind: PLANTED[kind] for kind in self.kinds if kind != CONSTANT}
        return _measured(planter.stars(counts), "planted")

    def made(self, number: int, seed: int = 0) -> dict[str, list[Made]]:
        """The stars of a round, by origin."""
        random, short = np.random.default_rng([seed, number]), (number + 1) % SHORT_EVERY == 0
        planter = Planter(Surveys(self.quiet, self.others, short), self.templates, random)
        # A few points of noise can look like anything, so it takes many to learn that.
        counts = {kind: math.ceil(self.scale * PLANTED[kind]) for kind in self.kinds}
        counts[CONSTANT] *= 1 + short
        apart = planter._replace(random=np.random.default_rng([seed, number, 1]))
        planted = planter.stars(counts) + apart.blended_stars(math.ceil(self.scale * BLENDED))
        return {"planted": planted, "copy": list(self._copies(random))}

    def _copies(self, random: np.random.Generator) -> Iterator[Made]:
        groups = self.stars.facts.with_row_index().group_by("telescope", "label", "subtype")
        for (telescope, label, subtype), part in sorted(groups, key=lambda group: group[0]):
            count = COPIED_CONSTANT if label == CONSTANT else COPIES * np.sqrt(len(part))
            picked = part[random.integers(len(part), size=int(min(count, 1 + len(part))))]
            for star, name, period in picked["index", "id", "period"].rows():
                whole = Observations.of(self.stars.curves, star)
                copy = in_another_survey(whole, random, label != CONSTANT)
                yield Made(copy, label, subtype, period, telescope, telescope, name)


def _kinds_among(labels: Sequence[str] | pl.Series) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.label in labels]


def _templates(curves: LightCurves, rows: pl.DataFrame) -> Iterator[Template | None]:
    """A period counts only where the search agrees with the catalogue."""
    names = "label", "subtype", "period", "best_period", "best_period_cycles", "telescope", "credit"
    for star, (label, subtype, listed, found, cycles, *source) in enumerate(rows[names].rows()):
        if not (found > 0 and (kind := _kind(label, subtype, found / cycles))):
            continue
        period = found if kind == "EA" else found / cycles * (2 if label == "ECL" else 1)
        if listed and abs(period / listed - 1) > 0.01 and kind not in ("RRD", "DCEP(B)", "RV"):
            period = None
        time, magnitude, error = curves.curve(star)
        main = Observations(time, magnitude, error, np.full(len(time), curves.bands[star]))
        yield fit_template(main, kind, period, *source)


def _kind(label: str, subtype: str, cycle: float) -> str | None:
    """Type II Cepheids are subtyped by period."""
    if (name := subtype or label) in KINDS:
        return name
    if label == "T2CEP":
        return "CWB" if cycle < 4 else "CWA" if cycle < 20 else "RV"
    return "SR" if label == "LPV" else None
