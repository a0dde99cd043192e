"""Stars of known period for fitting the period search's choice: real, degraded and simulated.

A star is a `Star`. Only real stars outside the held-out quarter are used, as examples, as
templates or for their times.
"""

import os
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import starsieve
from starsieve import LightCurves

SHARED = Path(os.environ.get("STARSIEVE_SHARED", Path(__file__).resolve().parents[2] / "shared"))
FILES = {
    "ogle3": "curves/ogle3.tar.gz",
    "catalina": "curves/catalina.parquet",
    "asas": "curves/asas.parquet",
}
LOOSE = {"ROT": 0.1, "LPV": 0.05}  # how well the catalogues know these periods


class Star(NamedTuple):
    """`period` is NaN for a star that has none, and infinite for a trend."""

    time: np.ndarray
    magnitude: np.ndarray
    error: np.ndarray
    band: np.ndarray
    period: float = np.nan
    tolerance: float = 1e-3
    kind: str = ""

    def points(self, kept):
        return Star(*(column[kept] for column in self[:4]), *self[4:])


def held_out(star_id):
    return zlib.crc32(star_id.encode()) % 4 == 0


@cache
def real_stars(name, held=False):
    """A shared set's stars that may be learned from, or the others. `kind` is label/subtype."""
    path = SHARED / "data" / FILES.get(name, f"sky/{name}.parquet")
    labels = pl.read_csv(path.with_name(f"{name}.labels.csv"), infer_schema=False)
    rows = {row["id"]: row for row in labels.iter_rows(named=True)}
    curves = starsieve.read_curves(path)
    bands, stars = curves.all_bands, []
    for at, star_id in enumerate(curves.ids):
        if held_out(star_id) == held and bands.usable[at] and (row := rows.get(star_id)):
            own = slice(*bands.offsets[at : at + 2])
            period, tolerance = float(row["period"] or "nan"), LOOSE.get(row["label"], 1e-3)
            kind = f"{row['label']}/{row['subtype'] or ''}"
            stars.append(
                Star(*(column[own] for column in bands.columns[:4]), period, tolerance, kind)
            )
    return stars


@cache
def periodic_stars(name, held=False):
    return [star for star in real_stars(name, held) if star.period > 0]


def as_curves(stars):
    time, magnitude, error, band = (np.concatenate([star[k] for star in stars]) for k in range(4))
    offsets = np.cumsum([0, *(len(star.time) for star in stars)])
    return LightCurves.from_points(time, magnitude, error, offsets, None, band.astype(np.int16))


def pick(random, items):
    return items[random.integers(len(items))]


def log_uniform(random, low, high):
    return np.exp(random.uniform(np.log(low), np.log(high)))


def one_band_a_night(star, random):
    night = np.unique(np.floor(star.time - np.median(star.time % 1) + 0.5), return_inverse=True)[1]
    return star.points(star.band == random.integers(star.band.max() + 1, size=len(night))[night])


def thinned(star, random, least=22):
    """Fewer points, from part of the span half of the time."""
    if random.random() < 0.4:
        width = np.ptp(star.time) * random.uniform(0.2, 1)
        start = star.time.min() + random.uniform(0, np.ptp(star.time) - width)
        inside = (star.time >= start) & (star.time <= start + width)
        star = star.points(inside) if inside.sum() >= least else star
    size = len(star.time)
    count = int(log_uniform(random, min(least, size), size + 1))
    return star.points(np.sort(random.permutation(size)[:count]))


def degraded(star, random):
    """A real star with fewer points, more noise, or both."""
    if star.band.max() > 2:
        star = one_band_a_night(star, random)
    if random.random() < 0.7:
        star = thinned(star, random)
    if random.random() < 0.5:
        noise = star.magnitude[star.band == star.band[0]].std() * log_uniform(random, 0.15, 1.2)
        magnitude, error = random.normal(star.magnitude, noise), np.hypot(star.error, noise)
        star = star._replace(magnitude=magnitude, error=error)
    return star
