"""Photometry from space: transits against wotan and Astropy's box search, flares, and drift.

python benchmarks/space.py [transits] [speed] [flares] [drift] [--full]

Thresholds were chosen on the even rows of `kepler-planets` and on every fourth row of `kepler`,
so only odd rows are scored. Without --full, a sample of those.
"""

import sys
from time import perf_counter

from harness import SHARED, best_time, print_table

# isort: split
import numpy as np
import polars as pl

from starsieve import LightCurves, load_model, read_curves
from starsieve.findings import detrend, find_flares, find_transits
from starsieve.model import Model
from starsieve.model.finding import with_findings

FULL = "--full" in sys.argv


def load(name, wanted=True, rows=slice(None), sample=None):
    """Curves, and their labels in the same order."""
    curves = read_curves(SHARED / "data/sky" / f"{name}.parquet").take(rows)
    labels = pl.read_csv(
        SHARED / "data/sky" / f"{name}.labels.csv", schema_overrides={"id": pl.String}
    )
    ids = pl.DataFrame({"id": curves.ids}).with_row_index()
    labels = ids.join(labels, on="id", maintain_order="left").filter(wanted)
    if sample and not FULL:
        labels = labels.sample(min(sample, len(labels)), seed=0)
    return curves.take(labels["index"].to_numpy()), labels


def planets(sample=None):
    return load("kepler-planets", pl.col("snr") > 10, slice(1, None, 2), sample)


def model(stages=with_findings):
    bundled = load_model()
    more = {"subtypes": bundled.subtypes, "search": bundled.search, "finds_noise": True}
    return Model.of_stages("curves", bundled.classes, stages(bundled.sieve), **more)


def our_periods(curves):
    found = find_transits(detrend(curves, 1)[0], 1)
    return [(at in found and found[at].period) or np.nan for at in range(len(curves))]


def peer_periods(curves):
    """wotan's biweight, then Astropy's box search, on a grid that slips a third of a transit."""
    from astropy.timeseries import BoxLeastSquares
    from wotan import flatten

    periods, durations = [], [0.04, 0.08, 0.12, 0.2]
    for at in range(len(curves)):
        time, value, _ = curves.curve(at)
        flat = flatten(time, 10 ** (-0.4 * value), method="biweight", window_length=0.5)
        search = BoxLeastSquares(time[np.isfinite(flat)], flat[np.isfinite(flat)])
        span = np.ptp(time)
        n_periods = int(np.log(span / 0.33) * 3 * span / durations[0])
        power = search.power(np.geomspace(0.33, span, n_periods), durations)
        periods.append(power.period[power.power.argmax()])
    return periods


def within(found, truth, tolerance):
    return f"{np.mean(np.abs(np.array(found, float) / np.array(truth) - 1) < tolerance):.2f}"


def transits():
    curves, labels = planets()
    found = model().classify(curves)
    right = within(found["transit_period"], labels["period"], 0.01)
    not_binary = f"{found['class'].ne_missing('ECL').mean():.2f}"
    print_table(["planets", "period within 1%", "not ECL"], [[len(curves), right, not_binary]])

    rows = []
    for kinds in (["DSCT", "GDOR", "RRLYR", "T2CEP", "SOLAR"], ["ECL"]):
        curves, _ = load("kepler", pl.col("label").is_in(kinds), slice(1, None, 2), 200)
        curves, n = detrend(curves)[0], len(curves)
        dips, flares = find_transits(curves), find_flares(curves)[1]
        like_planets = sum(transit.like_a_planet for transit in dips.values())
        neither = n - len(dips.keys() | flares.keys())
        rows.append([", ".join(kinds), n, f"{neither / n:.3f}", f"{like_planets / n:.3f}"])
    print_table(["Kepler", "stars", "neither transit nor flare", "taken for a planet's host"], rows)


def speed():
    curves, labels = planets(6)
    rows = []
    for name, search in (("starsieve", our_periods), ("wotan and Astropy", peer_periods)):
        search(curves.take([0]))  # compiles
        start = perf_counter()
        right = within(search(curves), labels["period"], 0.01)
        seconds = (perf_counter() - start) / len(curves)
        rows.append([name, len(curves), right, f"{1000 * seconds:.0f}"])
    print_table(["search", "planets", "period within 1%", "ms a star"], rows)


def flares():
    rows = []
    for name in ("tess-flares", "catalina-flares", "catalina-field", "ztf-field"):
        curves = detrend(load(name)[0])[0]
        seconds = best_time(lambda curves=curves: find_flares(curves, 1), 1) / len(curves)
        rows.append([name, len(curves), len(find_flares(curves)[1]), f"{1e6 * seconds:.0f}"])
    print_table(["set", "stars", "with a flare", "µs a star"], rows)


def drift():
    """Kepler's rotators, with a made-up drift of some 3%, a step, and wild points."""
    curves, labels = load("kepler", pl.col("label") == "ROT", slice(1, None, 2), 60)
    random, spoiled = np.random.default_rng(1), []
    for at in range(len(curves)):
        time, value, error = curves.curve(at)
        x = (time - time[0]) / 80
        value = value + np.polyval(random.normal(0, 0.06, 3), x)
        value += random.normal(0, 0.01) * (time > random.choice(time))
        value[random.integers(len(time), size=8)] += random.exponential(0.01, 8)
        spoiled.append((time, value, error))
    plain = model(lambda stages: with_findings(stages)[2:-1])
    rows = [
        [
            name,
            *(
                within(m.classify(c, "always")["period"], labels["period"], 0.05)
                for m in (plain, model())
            ),
        ]
        for name, c in (("as they are", curves), ("spoiled", LightCurves.from_arrays(spoiled)))
    ]
    print_table([f"{len(curves)} rotators, period within 5%", "untouched", "detrended"], rows)


if __name__ == "__main__":
    parts = transits, speed, flares, drift
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
