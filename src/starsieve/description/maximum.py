"""Time a star's maximum of light more finely than the fit of its whole curve does.

Too few harmonics move a sharp maximum late, and too many let noise move a round one. So the data
choose how fast the harmonics fall off, and whether the curve has corners at its extremes.
"""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.curves import LightCurves
from starsieve.period import FoldedCurve

ORDERS = np.arange(1, 21)
# The expected size of each order over the first's: falling as a power, geometrically, or suddenly.
FALL_OFFS = [
    *(ORDERS**-power for power in (1.5, 2.0, 3.0)),
    *(ratio ** (ORDERS - 1.0) for ratio in (0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75)),
    *(np.exp(-((ORDERS / last) ** 4)) / ORDERS for last in (2, 3, 4, 5, 6.5, 8, 11)),
]
FIRST_SIZE, CORNER_SIZE = 0.3, 3.0  # in ranges
CORNER_COST = 8.0  # in log evidence: few real curves have them
CORNERS = np.linspace(-0.06, 0.06, 41)  # phases from the fit's own extremes
NEAR = np.linspace(-0.1, 0.1, 401)  # phases from the fit's own maximum
OUTLYING = 5.0  # robust deviations
ERROR_MARGIN = 1.0
N_DRAWS, MOST_POINTS = 200, 20_000


class ScaledPoints(NamedTuple):
    """The points of all bands, with `level` from 0 at maximum to 1 at minimum."""

    time: Floats
    level: Floats
    weight: Floats


class _Model(NamedTuple):
    """Some columns of the design, and the normal distribution of their coefficients."""

    log_evidence: float
    columns: Integers
    mean: Floats
    root: Floats  # of the covariance


def epoch_of_maximum(points: ScaledPoints, fit: FoldedCurve) -> tuple[float, float]:
    """The mean time of maximum of the curves that the points allow, and its error."""
    time, level, weight = points
    corners = np.concatenate([CORNERS, CORNERS - fit.rise_fraction])
    design = _design((time - fit.epoch_of_maximum) / fit.period, corners)
    design, level = (part - weight @ part / weight.sum() for part in (design, level))
    normal, projection = design.T * weight @ design, design.T * weight @ level
    models = (model for fall_off in FALL_OFFS for model in _models(normal, projection, fall_off))
    best = max(models, key=lambda model: model.log_evidence)
    draws = best.mean + np.random.default_rng(0).normal(size=(N_DRAWS, len(best.mean))) @ best.root
    phases = NEAR[(draws @ _design(NEAR, corners)[:, best.columns].T).argmin(axis=1)]
    error = ERROR_MARGIN * max(float(phases.std()), NEAR[1] - NEAR[0]) * fit.period
    return float(fit.epoch_of_maximum + phases.mean() * fit.period), error


def _design(phase: Floats, corners: Floats) -> Floats:
    """Cosines, sines, and for each corner a periodic parabola that has its cusp there."""
    angle = 2 * np.pi * np.outer(phase, ORDERS)
    return np.hstack([np.cos(angle), np.sin(angle), ((phase[:, None] - corners) % 1 - 0.5) ** 2])


def _models(normal: Floats, projection: Floats, fall_off: Floats) -> tuple[_Model, _Model]:
    """Harmonics alone, and with the pair of corners that best fits what they leave."""
    size = np.concatenate([*[FIRST_SIZE * fall_off] * 2, np.full(2 * len(CORNERS), CORNER_SIZE)])
    precision, scaled = np.eye(len(size)) + normal * np.outer(size, size), size * projection

    def fitted(columns: Integers, cost: float = 0) -> _Model:
        root = np.linalg.inv(np.linalg.cholesky(precision[np.ix_(columns, columns)]))
        whitened = root @ scaled[columns]
        evidence = whitened @ whitened / 2 + np.log(root.diagonal()).sum() - cost
        return _Model(evidence, columns, size[columns] * (whitened @ root), root * size[columns])

    waves = np.arange(n := 2 * len(ORDERS))
    taken = np.linalg.solve(precision[:n, :n], precision[:n, n:]).T
    left, signal = precision[n:, n:] - taken @ precision[:n, n:], scaled[n:] - taken @ scaled[:n]
    # Each pair's two equations are solved at once: the maximum's corners by the minimum's.
    half = len(CORNERS)
    a, c, b = left.diagonal()[:half, None], left.diagonal()[half:], left[:half, half:]
    u, v = signal[:half, None], signal[half:]
    gains = (c * u * u - 2 * b * u * v + a * v * v) / (a * c - b * b) / 2
    pair = np.array([0, half]) + divmod(gains.argmax(), half)
    cost = CORNER_COST - np.log(np.exp(gains - gains.max()).mean())  # and that of the choice
    return fitted(waves), fitted(np.append(waves, n + pair), cost)


def on_one_scale(one: LightCurves, fit: FoldedCurve) -> ScaledPoints:
    """The points of a batch of one star, each source weighted by its scatter about the fit."""
    every, parts = one.all_bands, []
    for band, camera in np.unique([every.band, every.camera], axis=1).T:
        own = (every.band == band) & (every.camera == camera)
        fitted = fit.magnitude(every.time[own], band)
        residuals = every.value[own] - fitted
        residuals -= np.median(residuals)
        extent = max(fit.faintest[band] - fit.brightest[band], 1e-9)
        # A few points may fit by chance, so their scatter is never taken as below their errors.
        errors = np.nan_to_num(every.error[own])
        scatter = max(1.48 * np.median(np.abs(residuals)), extent / (10 * own.sum()))
        noise = np.sqrt(errors**2 + max(scatter**2 - np.median(errors) ** 2, 0)).clip(scatter / 2)
        level = fitted + residuals.clip(-OUTLYING * noise, OUTLYING * noise) - fit.brightest[band]
        parts.append([every.time[own], level / extent, (extent / noise) ** 2])
    points = np.hstack(parts)
    return ScaledPoints(*points[:, :: 1 + points.shape[1] // MOST_POINTS])
