"""The period search: its speed against nifty-ls and Astropy, and how often it is right.

python benchmarks/periods.py [speed] [threads] [box] [recovery] [simulated]

Real stars are the quarter that the learned choice was not fitted on.
"""

import sys
import time

from harness import ROOT, SHARED, best_time, print_table

sys.path.append(str(ROOT / "scripts"))

# isort: split
import numpy as np
import period_simulation as simulation
from period_examples import as_curves, one_band_a_night, periodic_stars, pick, thinned

import starsieve
from starsieve.period import find_periods, screen


def ogle3(every):
    return starsieve.read_curves(SHARED / "data/curves/ogle3.tar.gz").take(slice(None, None, every))


def held_out(*names, kind=""):
    stars = [star for name in names for star in periodic_stars(name, True)]
    return [star for star in stars if star.kind.startswith(kind)]


def ratios(stars):
    """Each found period over the true one, and the whole result."""
    found = find_periods(as_curves(stars))
    return found.period / [star.period for star in stars], found


def share(ratio, tolerance=0.01):
    return f"{np.mean(np.abs(ratio - 1) < tolerance):.3f}"


def speed():
    import nifty_ls

    curves = ogle3(10)

    def peer():
        for star in range(len(curves)):
            curve = curves.curve(star)
            span = np.ptp(curve[0])
            grid = {"fmin": 1 / span, "fmax": 24, "Nf": int(72 * span)}
            nifty_ls.lombscargle(*curve, **grid, nthreads=1).power.argmax()

    times = {
        "nifty-ls": best_time(peer, 2),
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
        flux = 10 ** (-0.4 * (star.magnitude - np.median(star.magnitude)))
        found = BoxLeastSquares(star.time, flux).autopower([0.05, 0.1, 0.2])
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
        "the same, thinned to 60 points or more": [thinned(star, random, 60) for star in algols],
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
    """Fresh draws from the simulation that the choice was fitted on, at ground surveys' times."""
    random, rows = np.random.default_rng(1), []
    cadences = [simulation.ground, simulation.real_times]
    for signal in (simulation.binary, simulation.template, simulation.sinusoid):
        stars = [simulation.simulate(random, signal, pick(random, cadences)) for _ in range(800)]
        stars = [star for star in stars if star.tolerance < 0.01 and star.period < np.inf]
        ratio, found = ratios(stars)
        cycles = np.array([np.ptp(star.time) / star.period for star in stars])
        same_peak = np.abs(ratio - 1) * cycles < 0.3
        covered = np.abs(1 - 1 / ratio) * found.period < found.period_error
        shares = share(ratio), share(ratio, 1e-3), f"{covered[same_peak].mean():.2f}"
        rows.append([signal.__name__, len(stars), *shares])
    print_table(
        ["signal", "count", "within 1%", "within 0.1%", "right peaks within period_error"], rows
    )


PARTS = {part.__name__: part for part in (speed, threads, box, recovery, simulated)}
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
