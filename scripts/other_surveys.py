"""Copies of a star as other surveys might have seen it: other cadences, bands and noise."""

from functools import lru_cache

import numpy as np

from starsieve.model.copies import LEAST_POINTS, crop_and_thin
from starsieve.period.search import Limits, solve
from starsieve.period.shape import ORDERS


def as_another_survey(curve, random):
    if random.random() < 0.5 and (shape := _sure_shape(np.stack(curve).tobytes())):
        time, magnitude, error = _observe_again(shape, random)
    else:
        share = _log_uniform(random, min(LEAST_POINTS / len(curve[0]), 1), 1)
        time, magnitude, error = crop_and_thin(curve, random, random.uniform(0.3, 1), share)

    gain = np.exp(random.uniform(-0.35, 0.45))  # amplitudes are larger in bluer bands
    magnitude, error = gain * magnitude, gain * error
    scatter = magnitude.std()
    if random.random() < 0.5:
        noise = scatter * _log_uniform(random, 0.05, 0.8) * random.lognormal(0, 0.25, len(time))
        magnitude, error = random.normal(magnitude, noise), np.hypot(error, noise)
    if random.random() < 0.15:
        bad = random.random(len(time)) < 0.015
        magnitude = magnitude + bad * random.normal(0, 3 * scatter, len(time))
    if random.random() < 0.1:
        error = np.full(len(time), np.nan)
    return time, magnitude, error


@lru_cache(maxsize=8)
def _sure_shape(packed_curve):
    """The folded curve at the period that the search finds, if that period is beyond doubt."""
    found = solve(*np.frombuffer(packed_curve).reshape(3, -1).copy(), Limits())
    return None if isinstance(found, str) or found.log_false_alarm > -20 else found.shape


def _observe_again(shape, random):
    """The fitted curve at new times, plus the star's own residuals."""
    series = shape.series
    cadence = random.choice([_from_the_ground, _by_scanning, _by_staring], p=[0.6, 0.32, 0.08])
    time = cadence(random, series.span)
    time += random.uniform(0, max(series.span - time[-1], 0))

    def fitted(times):
        return (np.exp(2j * np.pi * shape.frequency * np.outer(times, ORDERS)) @ shape.double).real

    residuals = series.y - fitted(series.time)
    residuals -= np.median(residuals)
    # Part of a residual belongs to its date, as in a red giant, and the rest to its phase.
    apart = np.diff(series.time) > 0.5
    slow = np.clip(np.corrcoef(residuals[1:][apart], residuals[:-1][apart])[0, 1], 0, 1)
    phases = series.time * shape.frequency / 2 % 1
    by_phase = np.argsort(phases)
    nearest = phases[by_phase].searchsorted(time * shape.frequency / 2 % 1)
    donors = by_phase[(nearest + random.integers(-3, 3, len(time))) % len(phases)]
    precision = _log_uniform(random, 0.1 if cadence is _by_staring else 0.3, 1)
    y = fitted(time) + np.sqrt(slow) * np.interp(time, series.time, residuals)
    y += precision * np.sqrt(1 - slow) * residuals[donors]
    return time, y * series.scale, precision * series.error[donors]


def _from_the_ground(random, longest):
    """Nights in seasons, with one or more visits a night."""
    nights = np.arange(int(min(_log_uniform(random, 250, 3500), longest)) + 1)
    nights = nights[nights % 365.25 < random.uniform(90, 300)]
    visits = random.choice([1, 1, 1, 2, 3, 4])
    n_nights = max(int(_log_uniform(random, LEAST_POINTS, 600) / visits), LEAST_POINTS)
    starts = random.choice(nights, n_nights) * 0.9986 + random.normal(0, 0.06, n_nights)
    return _visits(starts, _log_uniform(random, 0.005, 0.06) * np.arange(visits))


def _by_scanning(random, longest):
    """A spinning satellite: a few transits hours apart, every few weeks."""
    n_points = int(_log_uniform(random, LEAST_POINTS, 120))
    starts = random.uniform(0, min(random.uniform(600, 2000), longest), int(0.6 * n_points))
    gap = random.choice([0.074, 0.014, 0.066])
    times = _visits(starts, np.array([0, gap, 0.25, 0.25 + gap]))
    return np.sort(random.choice(times, n_points, replace=False))


def _by_staring(random, longest):
    """An unbroken run of a few weeks or months."""
    return np.linspace(0, min(_log_uniform(random, 25, 300), longest), random.integers(900, 2000))


def _visits(starts, delays):
    times = np.sort(np.add.outer(starts, delays).ravel())
    return times - times[0]


def _log_uniform(random, low, high):
    return np.exp(random.uniform(np.log(low), np.log(high)))
