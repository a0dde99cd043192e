"""`describe`: how near its range and epoch come to the truth, and how long one star takes.

python benchmarks/describing.py [accuracy] [speed]

The stars are simulated, at a ground survey's times. Settings were chosen on other seeds.
"""

import sys
import tempfile
from pathlib import Path

from harness import best_time, print_table, time_and_memory

# isort: split
import numpy as np

from starsieve import LightCurves
from starsieve.description import describe
from starsieve.simulation.signals import cycles

SEED, N_STARS, ERROR = 2, 100, 0.02
GRID = np.linspace(0, 1, 20_000, endpoint=False)


def algol(random):
    """A period, and the magnitude by phase. A dim disc crosses a limb-darkened star at phase 0."""
    size, brightness = random.uniform(0.7, 1.2), random.uniform(0.1, 0.5)
    reach = random.uniform(0.25, 0.5)  # the sum of the radii, in separations
    miss = random.uniform(0, 0.4) * reach
    phases = np.linspace(0, 1, 1001)
    angle = 2 * np.pi * phases
    apart = np.hypot(np.sin(angle), miss * np.cos(angle)) * (1 + size) / reach + 1e-9
    first = hidden(apart, size) * (np.cos(angle) > 0)
    second = hidden(apart / size, 1 / size) * (np.cos(angle) < 0)
    share = 1 / (1 + brightness * size**2)
    flux = (1 - share * first - (1 - share) * second) * (1 - 0.2 * reach**3 * np.cos(2 * angle))
    return random.uniform(1, 8), lambda phase: np.interp(phase % 1, phases, -2.5 * np.log10(flux))


def hidden(apart, size):
    """The share of a star's light behind a disc, summed over rings. Lengths are in its radius."""
    ring = (np.arange(200) + 0.5) / 200
    light = ring * (0.4 + 0.6 * np.sqrt(1 - ring**2))
    cosine = (apart[:, None] ** 2 + ring**2 - size**2) / (2 * apart[:, None] * ring)
    return np.arccos(cosine.clip(-1, 1)) / np.pi @ light / light.sum()


def fourier(cycle):
    def draw(random):
        drawn = cycle(random)
        return drawn.period, drawn.at_phase

    return draw


def sawtooth(random):
    rise, extent = random.uniform(0.1, 0.25), random.uniform(0.5, 1.2)
    return (
        random.uniform(0.45, 0.7),
        lambda phase: extent * np.minimum(phase % 1 / (1 - rise), -phase % 1 / rise),
    )


KINDS = {
    "Algol": (algol, "minimum"),
    "RRab": (fourier(cycles.rr_lyrae_ab), "maximum"),
    "RRab as a sawtooth": (sawtooth, "maximum"),
    "RRc": (fourier(cycles.rr_lyrae_c), "maximum"),
}


def observe(draw, n_points, random):
    """Points over four seasons, the period, a time of phase 0, and the true curve on `GRID`."""
    (period, shape), start = draw(random), random.uniform(0, 10)
    nights = 365 * random.integers(4, size=n_points) + random.integers(240, size=n_points)
    time = np.sort(58_000 + nights + random.uniform(0.1, 0.4, n_points))
    mag = random.normal(15 + shape((time - start) / period), ERROR)
    return (time, mag, np.full(n_points, ERROR)), period, start, shape(GRID)


def misses(star, period, start, truth, epoch_of):
    """The errors of period, range and epoch, as shares of the period, range and period."""
    if star.epoch_of != epoch_of or not star.period:
        return np.inf, np.inf, np.inf
    band, phase = star.bands[""], GRID[truth.argmax() if epoch_of == "minimum" else truth.argmin()]
    return (
        abs(star.period / period - 1),
        abs((band.faintest - band.brightest) / np.ptp(truth) - 1),
        abs(((star.epoch - start) / period - phase + 0.5) % 1 - 0.5),
    )


def accuracy():
    random, rows = np.random.default_rng(SEED), []
    for name, (draw, epoch_of) in KINDS.items():
        for n_points in (100, 300):
            stars = [observe(draw, n_points, random) for _ in range(N_STARS)]
            found = describe(LightCurves.from_arrays([points for points, *_ in stars]))
            errors = [misses(a, *b[1:], epoch_of) for a, b in zip(found, stars, strict=True)]
            shares = np.mean(np.array(errors) < (0.001, 0.1, 0.01), axis=0)
            stated = [(star.epoch_error or 0) / (star.period or 1) for star in found]
            shares = [*shares, np.mean(np.array(errors)[:, 2] < stated)]
            rows.append([name, n_points, *(f"{share:.2f}" for share in shares)])
    header = "period within 0.1%", "range within 10%", "epoch within 1% of the period"
    print_table(["stars", "points", *header, "epoch within its error"], rows)


def speed():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "star.dat")

        def seconds(draw):
            np.savetxt(path, np.column_stack(observe(draw, 500, np.random.default_rng(SEED))[0]))
            return f"{best_time(lambda: time_and_memory('describe', path)):.2f}"

        rows = [[name, seconds(KINDS[name][0])] for name in ("Algol", "RRab")]
    print_table(["one star of 500 points", "seconds for the whole command"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy", "speed"):
        {"accuracy": accuracy, "speed": speed}[part]()
