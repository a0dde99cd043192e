"""A real star as a poorer or a different survey would have seen it."""

import numpy as np

from bundled import noise
from bundled.planting import Made, thinned
from bundled.sets import CONSTANT
from starsieve.simulation.processes import log_uniform


def copy_of(real, star, random):
    facts = real.facts.row(star, named=True)
    in_space = facts["telescope"] == "Kepler"
    points = real.points(star)
    time, magnitude, error, bands = (
        _cut(points, random) if in_space else thinned(points, random, 0.8)
    )
    _, band = np.unique(bands, return_inverse=True)
    magnitude = magnitude - (np.bincount(band, magnitude) / np.bincount(band))[band]

    # Amplitudes are larger in bluer bands, and any faults of the noise come at any brightness.
    is_constant = facts["label"] == CONSTANT
    gain = log_uniform(random, 0.05, 1.3) if is_constant else log_uniform(random, 0.7, 1.45)
    magnitude, error = gain * magnitude, gain * error
    if not is_constant and random.random() < (0.85 if in_space else 0.5):
        added = magnitude.std() * log_uniform(random, 0.05, 1.2 if len(time) > 200 else 0.5)
        added *= noise.errors(bands, random, in_space)
        magnitude = magnitude + noise.scatter(time, added, random, in_space)
        error = np.hypot(error, added)
    if in_space:
        magnitude = magnitude + min(magnitude.std(), 0.01) * noise.scattered_light(time, random)
    error = error * (np.nan if random.random() < 0.06 else random.lognormal(0, 0.12))
    telescope = facts["telescope"]
    points = time, magnitude, error, bands
    return Made(points, facts["label"], facts["subtype"], "copy", telescope, telescope, facts["id"])


def _cut(points, random):
    """A few weeks of a dense curve, often with a gap in the middle."""
    time = points[0]
    length = random.uniform(20, 28) if random.random() < 0.75 else np.ptp(time)
    since = time - random.choice(time[time <= max(time[-1] - length, time[0])])
    kept = (since >= 0) & (since <= length)
    if random.random() < 0.6:
        kept &= np.abs(since - length / 2) > random.uniform(0.4, 2)
    return tuple(column[kept] for column in points) if kept.sum() > 300 else points
