"""Positions for simulated stars, and a catalogue of them such as Gaia and VSX would give."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.random import Generator

CENTRE, WIDTH = (277.0, -30.0), 2.0  # degrees: a field beside the Galaxy's bulge
KNOWN_SHARE, MISSING_SHARE = 0.4, 0.03


class Look(NamedTuple):
    """A kind's usual colours and absolute G, which changes by `slope` for ten times the period."""

    known_as: str
    bp_rp: float
    absolute: float
    slope: float = 0
    j_k: float | None = None  # by default, a plain star's for its BP-RP
    w1_w2: float = -0.03


# By subtype or else class. A supernova has no look, as no catalogue would hold it.
LOOKS = {
    "RRAB": Look("RRAB", 0.55, 0.6),
    "RRC": Look("RRC", 0.38, 0.6),
    "RRD": Look("RRD", 0.45, 0.6),
    "CEP": Look("DCEP", 0.9, -1.5, -2.8),
    "T2CEP": Look("CW", 0.8, 0.1, -1.9),
    "ACEP": Look("ACEP", 0.55, -0.9, -2.5),
    "EA": Look("EA", 0.6, 2.8),
    "EB": Look("EB", 0.5, 2.3),
    "EW": Look("EW", 0.9, 4.4),
    "M": Look("M", 4.2, -1.0, j_k=1.45, w1_w2=0.3),
    "SR": Look("SR", 2.7, -2.0, j_k=1.2),
    "DSCT": Look("DSCT", 0.35, 2.1),
    "GDOR": Look("GDOR", 0.45, 2.7),
    "SOLAR": Look("", 1.2, 0.7),
    "ROT": Look("BY", 1.4, 6.5),
    "BE": Look("GCAS", -0.1, -2.0, j_k=0.1, w1_w2=0.1),
    "YSO": Look("CTTS", 2.2, 6.8, j_k=1.5, w1_w2=0.5),
    "CV": Look("UG", 0.5, 9.0, j_k=0.6, w1_w2=0.2),
    "ML": Look("", 1.2, 0.7),
    "QSO": Look("QSO", 0.6, -25.0, j_k=1.3, w1_w2=1.1),
    "CONST": Look("", 0.95, 5.2),
}


def simulate_catalogue(stars: pl.DataFrame, random: Generator) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The stars' `id, ra, dec`, and a catalogue without ids that knows some of the variables.

    `stars` has `id`, `label`, `subtype`, `magnitude` and `period`, which may be null.
    """
    across = np.array([1 / np.cos(np.radians(CENTRE[1])), 1])
    places = CENTRE + across * WIDTH * random.uniform(-0.5, 0.5, (len(stars), 2))
    measured = places + across * random.normal(0, 0.2 / 3600, places.shape)
    rows = [
        {"ra": ra, "dec": dec} | _row(look, star, number, random)
        for number, (star, (ra, dec)) in enumerate(zip(stars.to_dicts(), measured, strict=True))
        if (look := LOOKS.get(star["subtype"]) or LOOKS.get(star["label"]))
        and random.random() > MISSING_SHARE
    ]
    positions = stars.select("id", ra=places[:, 0].round(6), dec=places[:, 1].round(6))
    catalogue = pl.DataFrame(rows, infer_schema_length=None).sort("ra")
    return positions, catalogue.with_columns(pl.col("ra", "dec").round(6))


def _row(look: Look, star: dict[str, Any], number: int, random: Generator) -> dict[str, Any]:
    dust, g_mag = random.uniform(0.05, 0.25), star["magnitude"]
    bp_rp = random.normal(look.bp_rp, 0.04 + 0.06 * abs(look.bp_rp))
    absolute = random.normal(look.absolute + look.slope * np.log10(star["period"] or 1), 0.25)
    error = 0.02 * 10 ** (0.25 * max(g_mag - 15, 0))
    measured = {
        "g_mag": g_mag,
        "bp_rp": bp_rp + dust,
        "parallax": random.normal(10 ** ((absolute + 1.9 * dust - g_mag) / 5 + 2), error),
        "parallax_error": error,
        "j_k": random.normal(look.j_k or 0.5 * bp_rp, 0.04) + 0.4 * dust,
        "w1_w2": random.normal(look.w1_w2, 0.04),
    }
    known = dict.fromkeys(("name", "type", "period"))
    if look.known_as and random.random() < KNOWN_SHARE:
        period = star["period"] and float(f"{star['period']:.5g}")
        known = {"name": f"SIM V{number + 1:04}", "type": look.known_as, "period": period}
    return known | {name: round(float(value), 3) for name, value in measured.items()}
