"""The period search: its speed against nifty-ls and Astropy, and how often it is right.

python benchmarks/periods.py [speed] [threads] [box] [recovery] [simulated] [modes]

Real stars are the quarter that the learned choice was not fitted on.
"""

import sys
import time
import zlib
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from harness import SHARED, best_time, print_table
from peers import as_arrays, nifty_search

import starsieve
from starsieve.period import find_frequencies, find_periods, screen
from starsieve.simulation import degrade
from starsieve.simulation.planting import Planter, Surveys
from starsieve.simulation.templates import Templates

FILES = {"ogle3": "curves/ogle3.tar.gz", "catalina": "curves/catalina.parquet"}


class Star(NamedTuple):
    observations: degrade.Observations
    period: float
    kind: str


@cache
def periodic_stars(name):
    path = SHARED / "data" / FILES.get(name, f"sky/{name}.parquet")
    labels = pl.read_csv(path.with_name(f"{name}.labels.csv"), infer_schema=False)
    rows = {row["id"]: row for row in labels.drop_nulls("period").iter_rows(named=True)}
    curves, stars = starsieve.read_curves(path), []
    for at in np.flatnonzero(curves.all_bands.usable):
        if (row := rows.get(curves.ids[at])) and zlib.crc32(row["id"].encode()) % 4 == 0:
            kind = f"{row['label']}/{row['subtype']}"
            stars.append(Star(degrade.Observations.of(curves, at), float(row["period"]), kind))
    return stars


def as_curves(stars):
    return degrade.as_curves([star.observations for star in stars])


def thinned(star, random):
    most = len(star.observations.time)
    count = np.exp(random.uniform(np.log(min(60, most)), np.log(most)))
    return star._replace(observations=degrade.thin(star.observations, random, count))


def one_band_a_night(star, random):
    time, _, _, band = star.observations
    night = np.unique(np.floor(time - np.median(time % 1) + 0.5), return_inverse=True)[1]
    kept = band == random.choice(np.unique(band), len(night))[night]
    return star._replace(observations=star.observations.take(kept))


def ogle3(every):
    return starsieve.read_curves(SHARED / "data/curves/ogle3.tar.gz").take(slice(None, None, every))


def held_out(*names, kind=""):
    stars = [star for name in names for star in periodic_stars(name)]
    return [star for star in stars if star.kind.startswith(kind)]


def ratios(stars):
    """Each found period over the true one, and the whole result."""
    found = find_periods(as_curves(stars))
    return found.period / [star.period for star in stars], found


def share(ratio, tolerance=0.01):
    return f"{np.mean(np.abs(ratio - 1) < tolerance):.3f}"


def speed():
    curves = ogle3(10)
    times = {
        "nifty-ls": best_time(lambda: [nifty_search(*star) for star in as_arrays(curves)], 2),
        "find_periods": best_time(lambda: find_periods(curves, n_jobs=1)),
        "with frequencies=2": best_time(lambda: find_periods(curves, n_jobs=1, frequencies=2)),
        "screen": best_time(lambda: screen(curves, n_jobs=1)),
    }
    rows = [
        [name, f"{1e3 * seconds / len(curves):.2f}", f"{times['nifty-ls'] / seconds:.1f}"]
        for name, seconds in times.items()
    ]
    print_table(["one thread", "ms a star", "times nifty-ls"], rows)


def threads():
    curves = ogle3(1)
    one, two = (best_time(lambda n=n: find_periods(curves, n_jobs=n), 2) for n in (1, 2))
    print_table(
        ["one thread", "two", "ratio"], [[f"{one:.2f} s", f"{two:.2f} s", f"{one / two:.2f}"]]
    )


def box():
    """Astropy gets its own default grid of periods, for durations of 0.05 to 0.2 days."""
    from astropy.timeseries import BoxLeastSquares

    stars = held_out("kepler", kind="ECL/EA")[::3]
    curves = as_curves(stars)

    def peer(star):
        days, magnitude, _, _ = star.observations
        flux = 10 ** (-0.4 * (magnitude - np.median(magnitude)))
        found = BoxLeastSquares(days, flux).autopower([0.05, 0.1, 0.2])
        return found.period[found.power.argmax()] / star.period

    start = time.perf_counter()
    theirs = np.array([peer(star) for star in stars])
    peer_time = time.perf_counter() - start
    rows = []
    own_time = best_time(lambda: find_periods(curves, n_jobs=1))
    for name, seconds, ratio in (
        ("starsieve", own_time, ratios(stars)[0]),
        ("Astropy", peer_time, theirs),
    ):
        either = np.where(ratio < 0.75, 2 * ratio, ratio)
        rows.append([name, f"{1e3 * seconds / len(stars):.1f}", share(ratio), share(either)])
    print_table([f"{len(stars)} Kepler EA", "ms a star", "right", "right or half"], rows)


def recovery():
    random = np.random.default_rng(1)
    sdss = held_out("sdss-stripe82")
    algols = held_out("catalina-north", kind="ECL/EA")
    samples = {
        **{
            f"ogle3 and catalina, {label}": held_out("ogle3", "catalina", kind=label)
            for label in ("CEP", "RRLYR", "DSCT", "ECL", "T2CEP", "LPV")
        },
        "catalina-north, EW": held_out("catalina-north", kind="ECL/EW"),
        "catalina-north, EA": algols,
        "the same, thinned to 60 points or more": [thinned(star, random) for star in algols],
        "kepler, EA": held_out("kepler", kind="ECL/EA"),
        "sdss-stripe82 RR Lyrae": sdss,
        "the same, one band a night, 5 draws": [
            one_band_a_night(star, random) for star in sdss * 5
        ],
    }
    rows = []
    for name, stars in samples.items():
        ratio, found = ratios(stars)
        sure = found.confidence > 0.9
        shares = share(ratio), share(ratio, 1e-3), f"{sure.mean():.2f}", share(ratio[sure])
        rows.append([name, len(stars), *shares])
    header = [
        "stars",
        "count",
        "within 1%",
        "within 0.1%",
        "confidence over 0.9",
        "of those, within 1%",
    ]
    print_table(header, rows)


def simulated():
    """Made stars in every kind of cadence and noise."""
    planter, rows = Planter(Surveys(), Templates(), np.random.default_rng(1)), []
    for kind in ("EA", "EW", "RRAB", "DCEP", "DSCT"):
        stars = planter.stars({kind: 500})
        ratio, found = ratios(stars)
        cycles = np.array([np.ptp(star.observations.time) / star.period for star in stars])
        same_peak = np.abs(ratio - 1) * cycles < 0.3
        covered = np.abs(1 - 1 / ratio) * found.period < found.period_error
        shares = share(ratio), share(ratio, 1e-3), f"{covered[same_peak].mean():.2f}"
        rows.append([kind, len(stars), *shares])
    print_table(
        ["kind", "count", "within 1%", "within 0.1%", "right peaks within period_error"], rows
    )


def modes():
    """Stars of ten modes, from 1 to 20 mmag at any frequencies, in 2 mmag of noise."""
    random, rows = np.random.default_rng(1), []
    nights = np.add.outer(random.choice(60, 30, replace=False), np.arange(0, 0.3, 0.005))
    for name, days in (
        ("27 days from space", np.arange(0, 27, 1 / 48)),
        ("30 nights", nights.ravel()),
    ):
        misses, extra = [], 0
        for _ in range(40):
            frequency, size = random.uniform(3, 23, 10), np.geomspace(0.001, 0.02, 10)
            waves = np.sin(2 * np.pi * (np.outer(days, frequency) + random.random(10))) @ size
            curve = days, random.normal(12 + waves, 0.002)
            found = find_frequencies(starsieve.LightCurves.from_arrays([curve]))
            own = found[np.abs(found["frequency"].to_numpy() - frequency[:, None]).argmin(axis=1)]
            misses += ((own["frequency"] - frequency) / own["frequency_error"]).abs().to_list()
            extra += len(found) - 10
        shares = (f"{np.mean(np.array(misses) < most):.2f}" for most in (5, 1))
        rows.append([name, *shares, f"{extra / 40:+.2f}"])
    print_table(["times", "modes found", "within frequency_error", "rows less ten"], rows)


PARTS = {part.__name__: part for part in (speed, threads, box, recovery, simulated, modes)}
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
