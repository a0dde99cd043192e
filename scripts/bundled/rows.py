"""The table that the model learns from: features of real stars, their copies and planted ones."""

import hashlib
from pathlib import Path

import numpy as np
import polars as pl

import starsieve
from bundled.copies import copy_of
from bundled.planting import Planter
from bundled.sets import CONSTANT, OTHER
from bundled.templates import make_templates
from starsieve import LightCurves
from starsieve.features.canonical import canonical
from starsieve.features.measurements import Measurements
from starsieve.features.registry import NAMES
from starsieve.features.sets import SETS

COLUMNS = [*SETS["sky"], *NAMES["screen"]]
ROUNDS, SHORT_ROUNDS = 12, 2
# Rows of each round.
PLANTED = {
    **{"RRAB": 350, "RRC": 350, "RRD": 250, "DCEP": 500, "DCEPS": 350, "DCEP(B)": 250},
    **{"CWB": 250, "CWA": 250, "RV": 200, "EA": 500, "EB": 400, "EW": 450, "M": 250, "SR": 450},
    **{"ACEP": 200, "DSCT": 550, "GDOR": 250, "SOLAR": 80, "ROT": 600, "BE": 300, "YSO": 300},
    **{"CV": 300, "SN": 300, "ML": 300, "QSO": 400},
}
PLANTED_CONSTANT, COPIED_CONSTANT = 1900, 500
COPIES = 3.2  # of a class or subtype in one set, times the root of its size


def measure(curves, columns=COLUMNS):
    X = Measurements(canonical(curves)).columns(columns, np.ones(len(curves), bool))
    return pl.DataFrame(X.astype(np.float32), columns).with_columns(
        best_period=X[:, columns.index("best_period")]
    )


def as_curves(stars):
    """Stars, each given as times, magnitudes, errors and band names."""
    time, magnitude, error, bands = map(np.concatenate, zip(*stars, strict=True))
    offsets = np.cumsum([0, *(len(star[0]) for star in stars)])
    return LightCurves.from_points(time, magnitude, error, offsets, band=bands)


class Rows:
    """Makes the rows round by round. The folder `cache` keeps them until the code changes."""

    def __init__(self, real, cache=None):
        self.real, self.cache = real, cache and Path(cache, _digest_of_code())
        measured = self._kept("real", lambda: measure(real.curves))
        self.of_real = real.facts.hstack(measured).with_columns(
            origin=pl.lit("real"), host="telescope"
        )
        is_source = ~real.facts["held_out"] & (real.facts["label"] != OTHER)
        is_source &= ~self.of_real.select(is_doubtful()).to_series()
        self.sources = real.filter(is_source)
        self._found, self._shapes = measured.filter(is_source), None

    def table(self):
        made = (self.round(number) for number in range(ROUNDS + SHORT_ROUNDS))
        return pl.concat([self.of_real, *made], how="diagonal")

    def round(self, number):
        random = np.random.default_rng(number)
        return self._kept(f"round-{number}", lambda: self._make(random, short=number >= ROUNDS))

    def _make(self, random, short):
        self._shapes = self._shapes or make_templates(self.sources, self._found)
        planter = Planter(self.sources, self._shapes, random, short)
        made = [planter.variable(kind) for kind, count in PLANTED.items() for _ in range(count)]
        # A few points of noise can look like anything, so it takes many to learn that.
        made += [planter.constant_star() for _ in range(PLANTED_CONSTANT * (3 if short else 1))]
        made += [] if short else self._copies(random)
        names = "label", "subtype", "origin", "telescope", "host", "id"
        facts = pl.DataFrame([star[1:] for star in made], names, orient="row")
        curves = as_curves([star.points for star in made])
        return facts.with_columns(held_out=False).hstack(measure(curves))

    def _copies(self, random):
        made = []
        groups = self.sources.facts.with_row_index().group_by("set", "label", "subtype")
        for (_, label, _), part in sorted(groups, key=lambda group: group[0]):
            count = COPIED_CONSTANT / 2 if label == CONSTANT else COPIES * np.sqrt(len(part))
            stars = random.choice(part["index"], int(min(count, 1 + len(part))))
            made += [copy_of(self.sources, int(star), random) for star in stars]
        return made

    def _kept(self, name, make):
        if not self.cache:
            return make()
        if not (path := self.cache / f"{name}.parquet").exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            make().write_parquet(path)
        return pl.read_parquet(path)


def is_doubtful():
    """The ASAS catalogue's δ Scuti stars of long period are mostly contact binaries."""
    cycle = pl.col("best_period") / pl.col("best_period_cycles")
    return (pl.col("set") == "asas-catalogue") & (pl.col("label") == "DSCT") & (cycle > 0.11)


def _digest_of_code():
    package, here = Path(starsieve.__file__).parent, Path(__file__).parent
    files = [
        *(f for name in ("features", "period", "simulation") for f in (package / name).glob("*.*")),
        *(file for file in here.glob("*.py") if file.stem not in ("fitting", "scoring", "limits")),
    ]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]
