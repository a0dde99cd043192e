"""Does the cycle stay as it is? Spots move and fade, while an orbit or a pulsation repeats.

Four harmonics a cycle are fitted, and z is the residual over its deviation, clipped at 3. A change
of the curve's `level`, `height` or `phase` leaves a z that follows x: one, the fit, or its slope,
each of unit size. Such a change lasts, so the products x z of two points are alike.

Pairs are `near` within 0.3 cycles. They are `apart` from half a cycle to four, or to a hundredth
of the span, and `far` from there to twelve cycles, or to an eighth of the span.
"""

import math

import numpy as np

from starsieve.arrays import Array, Floats, Row
from starsieve.compiled import kernel, subroutine
from starsieve.curves import LightCurves
from starsieve.features.feature import Feature, filled, record_of
from starsieve.numerics import clip, dot
from starsieve.period.fits.harmonics import fit, synthesise
from starsieve.period.series.pooling import Block, Series, observations_of, pool_bands, series_of

_EACH = [
    f"{part}_{lag}" for part in ("level", "height", "phase") for lag in ("near", "apart", "far")
]
FEATURES = (
    Feature(
        "drift_correlation_<part>",
        "",
        "Σ x x' z z' / (Σ x² x'² + 5) over those pairs; empty if that sum is under 2",
        _EACH,
    ),
    Feature(
        "drift_<part>",
        "",
        "its signed root, times the residuals' deviation over the fit's",
        _EACH,
    ),
)

LEAST_POINTS, POINTS_A_HARMONIC, HARMONICS_A_CYCLE = 20, 8, 4
RIDGE, CLIP = 0.2, 3.0  # in points; in deviations
LEAST_PAIRS, PRIOR_PAIRS = 2.0, 5.0
ROW = record_of(FEATURES)


def compute(curves: LightCurves, periods: Floats, cycles: Floats) -> Floats:
    """`cycles` are the minima of light in each star's period."""
    block = pool_bands(observations_of(curves, False)[0], np.arange(len(curves)), plain=True)
    return filled(ROW, len(curves), fill, block, periods, cycles)


@kernel
def fill(block: Block, periods: Floats, cycles: Floats, rows: Array) -> None:
    for star, row in enumerate(rows):
        series = series_of(block, star)
        if len(series.time) >= LEAST_POINTS and periods[star] > 0:
            _describe(series, periods[star], cycles[star], row)


@subroutine
def _describe(series: Series, period: float, cycles: float, row: Row) -> None:
    t, n = series.time, len(series.time)
    ridge = np.empty(min(int(HARMONICS_A_CYCLE * cycles), n // POINTS_A_HARMONIC))
    ridge[:] = RIDGE / n
    harmonics, z, _ = fit(series, 1 / period, ridge)
    slopes, root, deviation = np.empty_like(harmonics), np.empty(n), 1e-12
    for k in range(len(harmonics)):
        slopes[k, 0], slopes[k, 1] = (k + 1) * harmonics[k, 1], -(k + 1) * harmonics[k, 0]
    for i in range(n):
        root[i] = math.sqrt(n * series.weight[i])
        deviation += math.sqrt(math.pi / 2) * root[i] * abs(z[i]) / n
    for i in range(n):
        z[i] = clip(root[i] * z[i] / deviation, -CLIP, CLIP)

    cycle = period / cycles
    middle, longest = max(4 * cycle, series.span / 100), max(12 * cycle, series.span / 8)
    lags = (0.0, 0.3 * cycle), (0.5 * cycle, middle), (middle, longest)
    curve = synthesise(harmonics, t, 1 / period)
    noise = deviation / math.sqrt(dot(curve, curve) / n + 1e-24)
    for part in range(3):
        x = synthesise(slopes if part == 2 else harmonics, t, 1 / period)
        size = math.sqrt(dot(x, x) / n + 1e-24)
        for i in range(n):
            x[i] = root[i] * (x[i] / size if part else 1.0)
        for lag, (least, most) in enumerate(lags):
            correlation = _correlation(t, x, z, least, most)
            row.drift_correlation[3 * part + lag] = correlation
            row.drift[3 * part + lag] = math.copysign(abs(correlation) ** 0.5, correlation) * noise


@subroutine
def _correlation(t: Floats, x: Floats, z: Floats, least: float, most: float) -> float:
    """Over the pairs that lie more than `least` and up to `most` days apart."""
    first = last = 0
    products = pairs = signal = weight = 0.0  # the last two are of the points first:last
    for i in range(len(t)):
        while last < len(t) and t[last] <= t[i] + most:
            signal, weight, last = signal + x[last] * z[last], weight + x[last] ** 2, last + 1
        while first < last and t[first] <= t[i] + least:
            signal, weight, first = signal - x[first] * z[first], weight - x[first] ** 2, first + 1
        products += x[i] * z[i] * signal
        pairs += x[i] ** 2 * weight
    return products / (pairs + PRIOR_PAIRS) if pairs >= LEAST_PAIRS else math.nan
