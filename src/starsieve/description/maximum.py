"""Time a star's maximum of light more finely than the fit of its whole curve does.

Too few harmonics move a sharp maximum late, and too many let noise move a round one. So the data
choose how fast the harmonics fall off, and whether the curve has corners at its extremes.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri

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
WAVE_SIZES = FIRST_SIZE * np.tile(FALL_OFFS, 2).clip(1e-9)  # fall-offs by cosines and sines
CORNER_COST = 8.0  # in log evidence: few real curves have them
CORNERS = np.linspace(-0.06, 0.06, 41)  # phases from the fit's own extremes
NEAR = np.linspace(-0.1, 0.1, 401)  # phases from the fit's own maximum
OUTLYING = 5.0  # robust deviations
N_DRAWS, MOST_POINTS = 200, 20_000


class ScaledPoints(NamedTuple):
    """The points of all bands, with `level` from 0 at maximum to 1 at minimum."""

    time: Floats
    level: Floats
    weight: Floats


class _Model(NamedTuple):
    """Some columns of the design, and the normal distribution of their coefficients."""

    columns: Integers
    mean: Floats
    root: Floats  # of the covariance


def epoch_of_maximum(points: ScaledPoints, fit: FoldedCurve) -> tuple[float, float]:
    """The mean time of maximum of the curves that the points allow, and its error."""
    time, level, weight = points
    corners = np.concatenate([CORNERS, CORNERS - fit.rise_fraction])
    design = _design((time - fit.epoch_of_maximum) / fit.period, corners)
    design -= weight @ design / weight.sum()
    design *= np.sqrt(weight)[:, None]
    best = _best_model(design.T @ design, np.sqrt(weight) * level @ design)
    draws = best.mean + np.random.default_rng(0).normal(size=(N_DRAWS, len(best.mean))) @ best.root
    near = _design(NEAR, corners[best.columns[2 * len(ORDERS) :] - 2 * len(ORDERS)])
    phases = NEAR[(draws @ near.T).argmin(axis=1)]
    # The draws share one model. Its corners are known no better than the gaps between the points,
    # and the way from the fit's own maximum shows how much the choice of model matters.
    error = math.hypot(phases.std(), 0.5 / len(time), phases.mean() / 2, 0.001) * fit.period
    return float(fit.epoch_of_maximum + phases.mean() * fit.period), error


def _design(phase: Floats, corners: Floats) -> Floats:
    """Cosines, sines, and for each corner a periodic parabola that has its cusp there."""
    waves = np.exp(2j * np.pi * phase)[:, None].repeat(len(ORDERS), 1).cumprod(1)
    apart = phase[:, None] - corners
    return np.hstack([waves.real, waves.imag, (apart - np.floor(apart) - 0.5) ** 2])


def _best_model(normal: Floats, projection: Floats) -> _Model:
    """Of all fall-offs, with harmonics alone or the pair of corners that best fits their rest."""
    n, half = 2 * len(ORDERS), len(CORNERS)
    precision = normal[:n, :n] + np.eye(n) / WAVE_SIZES[:, None] ** 2
    lower = np.linalg.cholesky(precision)
    roots = np.array([dtrtri(matrix, lower=True)[0] for matrix in lower])
    whitened, taken = roots @ projection[:n], roots @ normal[:n, n:]
    plain = (whitened**2).sum(1) / 2 - np.log(lower.diagonal(0, 1, 2) * WAVE_SIZES).sum(1)

    # Each pair's two equations are solved at once: the maximum's corners by the minimum's.
    own = normal.diagonal()[n:] + CORNER_SIZE**-2 - (taken**2).sum(1)
    signal = projection[n:] - (whitened[:, None] @ taken)[:, 0]
    b = normal[n:-half, -half:] - taken[..., :half].mT @ taken[..., half:]
    a, c = own[:, :half, None], own[:, None, half:]
    u, v = signal[:, :half, None], signal[:, None, half:]
    determinants = (a * c - b * b).reshape(len(b), -1)
    gains = ((c * u - 2 * b * v) * u + a * v * v).reshape(len(b), -1) / (2 * determinants)
    pairs, most = gains.argmax(1), gains.max(1)
    # Corners cost their prior, their two free sizes and the choice among them.
    cornered = plain + most + np.log(np.exp((gains - most[:, None]).clip(-50)).mean(1))
    cornered -= CORNER_COST + np.log(determinants[np.arange(len(b)), pairs] * CORNER_SIZE**4) / 2

    best = np.maximum(plain, cornered).argmax()
    columns, sizes = np.arange(n), WAVE_SIZES[best]
    if cornered[best] > plain[best]:
        columns = np.append(columns, np.array([n, n + half]) + divmod(pairs[best], half))
        sizes = np.append(sizes, [CORNER_SIZE] * 2)
    precision = normal[np.ix_(columns, columns)] + np.diag(sizes**-2)
    root = dtrtri(np.linalg.cholesky(precision), lower=True)[0]
    return _Model(columns, root @ projection[columns] @ root, root)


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
