"""Small labelled sets of simulated stars."""

import numpy as np

from starsieve import LightCurves
from starsieve.curves.simulation import STARS, simulate


def simulated_stars(per_class, seed=0, classes=tuple(STARS)):
    random = np.random.default_rng(seed)
    labels = np.repeat(classes, per_class)
    ids = [f"{label}-{number}" for number, label in enumerate(labels)]
    return LightCurves.from_arrays([simulate(label, random) for label in labels], ids), labels
