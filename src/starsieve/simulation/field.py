"""A simulated field: many constant stars and a few of every class, on shared exposures."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Floats
from starsieve.simulation.kinds import KINDS

CONSTANT = "CONST"
SEASONS, NIGHTS_A_SEASON, N_EXPOSURES = 5, 240, 300
FROM_SPACE = ("SOLAR", "GDOR")  # too subtle to be seen from the ground


def simulate_field(
    n_constant: int, n_a_class: int, random: Generator
) -> Iterator[tuple[str, str, Floats]]:
    """Each star's class, its subtype or "", and its columns of time, magnitude and error."""
    seasons, nights = (random.integers(n, size=N_EXPOSURES) for n in (SEASONS, NIGHTS_A_SEASON))
    exposures = np.sort(5000.7 + 365 * seasons + nights + random.uniform(-0.15, 0.15, N_EXPOSURES))
    for label in sorted({kind.label for kind in KINDS.values()}):
        names = [name for name, kind in KINDS.items() if kind.label == label]
        for number in range(n_a_class):
            name = names[number % len(names)]
            yield label, name * (name != label), _variable(name, exposures, random)
    for _ in range(n_constant):
        yield (
            CONSTANT,
            "",
            _observe(exposures, np.full(N_EXPOSURES, random.uniform(14, 19)), random),
        )


def _variable(name: str, exposures: Floats, random: Generator) -> Floats:
    """Draw until one stands well above its noise."""
    time = 5000 + np.arange(0, 27, 1 / 48) if name in FROM_SPACE else exposures
    while True:
        signal = KINDS[name].simulate(time, random)
        seen = np.isfinite(signal)
        if name in FROM_SPACE:
            return np.column_stack([time, random.normal(10 + signal, 5e-5), 5e-5 + 0 * time])
        level = random.uniform(17, 18.5) if name == "QSO" else random.uniform(14, 17)
        star = _observe(time[seen], level + signal[seen], random)
        if seen.sum() >= 20 and signal[seen].std() > 3 * np.median(star[:, 2]):
            return star


def _observe(time: Floats, magnitude: Floats, random: Generator) -> Floats:
    """Fainter stars are noisier, the errors are a little too small, and one point in 200 is off."""
    error = np.hypot(0.008, 0.02 * 10 ** (0.3 * (magnitude.clip(max=21) - 17.5)))
    error *= random.lognormal(0, 0.15, len(time))
    noise = error * np.where(random.random(len(time)) < 0.005, 6, 1.15)
    return np.column_stack([time, random.normal(magnitude, noise), error])
