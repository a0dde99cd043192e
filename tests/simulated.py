"""Small labelled sets of simulated stars. They owe nothing to those that the model learns from."""

import numpy as np

from starsieve import LightCurves

SEASONS, NIGHTS_A_SEASON, N_POINTS = 5, 240, 300


def simulate(label, random):
    """Time, magnitude and error of one star of the class `label`, a key of `STARS`."""
    nights = random.integers(SEASONS, size=N_POINTS) * 365 + random.integers(
        NIGHTS_A_SEASON, size=N_POINTS
    )
    time = np.sort(5000.7 + nights + random.uniform(-0.15, 0.15, N_POINTS))
    error = random.uniform(0.008, 0.02) * random.lognormal(0, 0.15, N_POINTS)
    magnitude = random.uniform(14, 17) + STARS[label](time, random)
    return time, random.normal(magnitude, error), error


def _pulsator(
    periods,
    amplitudes,
    r21,
    phi21,
    r31,
    phi31,
):
    """A Fourier series with the ratios and phases (of cosines) that are usual for the class."""

    def star(time, random):
        angle = 2 * np.pi * (time / random.uniform(*periods) + random.random())
        shape = np.cos(angle) + r21 * np.cos(2 * angle + phi21) + r31 * np.cos(3 * angle + phi31)
        shape += r31**2 / r21 * np.cos(4 * angle + 2 * phi31 - phi21)
        return shape / np.ptp(shape) * random.uniform(*amplitudes)

    return star


def _eclipsing(time, random):
    phase = time / random.uniform(1.2, 6) + random.random()
    width, depth = random.uniform(0.02, 0.04), random.uniform(0.4, 0.8)
    first, second = (np.exp(-((((phase + lag) % 1 - 0.5) / width) ** 2) / 2) for lag in (0, 0.5))
    return depth * (first + random.uniform(0.4, 0.8) * second) + 0.02 * np.cos(4 * np.pi * phase)


def _long_period(time, random):
    angle = 2 * np.pi * (time / random.uniform(150, 320) + random.random())
    return random.uniform(0.5, 1.2) * np.cos(angle) + 0.12 * _wander(time, 120, random)


def _be_star(time, random):
    """A disc that builds up in weeks and fades over months."""
    since = (time[:, None] - random.uniform(time[0], time[-1] - 200, 2)).clip(0)
    outbursts = -np.expm1(-since / 25) * np.exp(-since / random.uniform(150, 400))
    return -random.uniform(0.15, 0.3) * outbursts.sum(axis=1) + 0.015 * _wander(time, 200, random)


def _wander(time, days, random):
    knots = np.arange(time[0], time[-1] + days, days)
    return np.interp(time, knots, random.normal(size=len(knots)))


STARS = {
    "BE": _be_star,
    "CEP": _pulsator((3, 5), (0.4, 0.6), 0.42, 4.45, 0.18, 2.7),
    "DSCT": _pulsator((0.06, 0.11), (0.25, 0.5), 0.35, 4.1, 0.12, 1.9),
    "ECL": _eclipsing,
    "LPV": _long_period,
    "RRLYR": _pulsator((0.48, 0.62), (0.5, 0.9), 0.47, 4.15, 0.33, 2.3),
    "T2CEP": _pulsator((11, 16), (0.5, 0.9), 0.12, 6.1, 0.05, 5.2),
}


def simulated_stars(per_class, seed=0, classes=tuple(STARS)):
    random = np.random.default_rng(seed)
    labels = np.repeat(classes, per_class)
    ids = [f"{label}-{number}" for number, label in enumerate(labels)]
    return LightCurves.from_arrays([simulate(label, random) for label in labels], ids), labels
