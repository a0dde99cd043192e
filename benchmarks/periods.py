"""The period search: its speed against nifty-ls, and how often it finds the catalogue's period.

python benchmarks/periods.py [speed] [recovery]
"""

import sys
import zlib

from harness import SHARED, best_time, print_table

# isort: split
import numpy as np
import polars as pl

import starsieve
from starsieve.period import find_periods

CURVES = SHARED / "data/curves"


def speed():
    import nifty_ls

    curves = starsieve.read_curves(CURVES / "ogle3.tar.gz").take(slice(None, None, 10))

    def peer():
        for star in range(len(curves)):
            time, magnitude, error = curves.curve(star)
            span = time[-1] - time[0]
            grid = {"fmin": 1 / span, "fmax": 24, "Nf": int(120 * span)}
            nifty_ls.lombscargle(time, magnitude, error, **grid, nthreads=1).power.argmax()

    ours = best_time(lambda: find_periods(curves, n_jobs=1), 3) / len(curves)
    theirs = best_time(peer, 1) / len(curves)
    row = [f"{1e3 * ours:.1f} ms", f"{1e3 * theirs:.1f} ms", f"{theirs / ours:.1f}"]
    print_table(["starsieve, a star", "nifty-ls", "ratio"], [row])


def recovery():
    """The search's constants were set on the stars whose id has an even CRC-32."""
    parts = []
    for name in ("ogle3.tar.gz", "catalina.parquet"):
        labels = CURVES / f"{name.partition('.')[0]}.labels.csv"
        catalogue = pl.read_csv(labels, infer_schema=False).drop_nulls("period")
        found = find_periods(starsieve.read_curves(CURVES / name)).to_frame()
        parts.append(catalogue.join(found, on="id", suffix="_found"))
    stars = pl.concat(parts)
    hit = np.abs((stars["period_found"] / stars["period"].cast(float)).to_numpy() - 1) < 0.01
    unseen = np.array([zlib.crc32(star.encode()) % 2 == 1 for star in stars["id"]])
    rows = []
    for label in ("CEP", "RRLYR", "DSCT", "ECL", "T2CEP", "LPV"):
        own = (stars["label"] == label).to_numpy()
        shares = (hit[own & part].mean() for part in (True, ~unseen, unseen))
        rows.append([label, own.sum(), *(f"{share:.3f}" for share in shares)])
    print_table(["class", "stars", "all", "tuning half", "other half"], rows)


for part in sys.argv[1:] or ["speed", "recovery"]:
    {"speed": speed, "recovery": recovery}[part]()
