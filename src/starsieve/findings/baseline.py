"""A star's own variation, against which a transit or a flare stands out."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.findings.dense import HALF_HOUR, binned, cadence_of, scatter

WINDOWS = 2.5, 1.3, 0.7, 0.35  # days
MOST_WAVES, LEAST_SHARE = 12, 0.1  # of the variance that is left, which a wave must take
OUTLYING = 3.0  # standard deviations


class Baseline(NamedTuple):
    """A slow part at the binned times, and sine waves: rows of frequency and two coefficients.

    `slow` passes over dips and spikes, and so makes any chance dip deeper. `plain` does not.
    """

    time: Floats
    slow: Floats
    plain: Floats
    waves: list[Floats]

    def at(self, time: Floats, plain: bool = False) -> Floats:
        slow = np.interp(time, self.time, self.plain if plain else self.slow)
        return slow + _sum_of(self.waves, time)


def fit_baseline(time: Floats, value: Floats, hidden: Mask | None = None) -> Baseline:
    """Sine waves and a running parabola, in the longest window that follows the star."""
    shown = np.ones(len(time)) if hidden is None else 1.0 - hidden
    is_shown = binned(time, shown, HALF_HOUR)[1] > 0.99
    time, value = binned(time, value, HALF_HOUR)
    # Cells of one cadence, in which a gap is no longer than a window can see across.
    cadence, level = cadence_of(time), np.median(value)
    cells = np.append(0, np.minimum(np.diff(time), WINDOWS[0]) / cadence).round().cumsum()
    cells, value = cells.astype(np.int64), value - level
    slow, plain, used = _smooth(cells, value, is_shown, WINDOWS[0] / cadence)
    if waves := _waves(time[used], (value - slow)[used], cadence):
        value = value - _sum_of(waves, time)
        slow, plain, _ = _smooth(cells, value, is_shown, WINDOWS[0] / cadence)
    for window in WINDOWS[1:]:
        if redness(value - slow) < 1.25:
            break
        closer = _smooth(cells, value, is_shown, window / cadence)
        if scatter(value - closer[0]) > 0.9 * scatter(value - slow):
            break
        slow, plain, _ = closer
    return Baseline(time, slow + level, plain + level, waves)


def redness(rest: Floats, width: int = 6) -> float:
    """By what factor the means of `width` points scatter more than those of white noise would."""
    return scatter(np.convolve(rest, np.ones(width), "valid")) / np.sqrt(width) / scatter(rest)


def _smooth(
    cells: Integers, value: Floats, shown: Mask, window: float
) -> tuple[Floats, Floats, Mask]:
    """The running parabola without outliers and with them, and the points that are none."""
    half = max(int(window / 2), 4)
    x = np.arange(-half, half + 1) / (half + 1)
    shapes = (1 - x * x) * x ** np.arange(5)[:, None]

    def sums(weights: Floats, n_powers: int) -> list[Array]:
        filled = np.bincount(cells + half, weights, cells[-1] + 2 * half + 1)
        return [np.correlate(filled, shape)[cells] for shape in shapes[:n_powers]]

    used, fits = shown, []
    for _ in range(5):
        (a, b, c, d, e), (u, v, w) = sums(used * 1.0, 5), sums(used * value, 3)
        firm, e = c + 1e-3, e + 1e-3  # so that a few points at an edge give no wild curve
        p, q, r = firm * e - d * d, c * d - b * e, b * d - c * firm  # Cramer's rule
        is_known = a > 0.5
        slow = (p * u + q * v + r * w)[is_known] / (a * p + b * q + c * r)[is_known]
        slow = np.interp(cells, cells[is_known], slow) if is_known.any() else np.zeros(len(value))
        fits.append(slow)
        before, used = used, shown & (np.abs(value - slow) < OUTLYING * scatter(value - slow))
        if np.count_nonzero(used != before) < 3:
            break
    return fits[-1], fits[0], used


def _waves(time: Floats, rest: Floats, cadence: float) -> list[Floats]:
    """The strongest sine waves in `rest`, while each takes a good share of it."""
    if len(time) < 50 or np.ptp(time) > 30 * cadence * len(time):  # too gappy to count cycles
        return []
    cells, waves = ((time - time[0]) / cadence).round().astype(np.int64), []
    size = 1 << int(np.log2(cells[-1] + 1) + 2.5)
    for _ in range(MOST_WAVES):
        height = np.abs(np.fft.rfft(np.bincount(cells, rest), size))
        peak = height[1:-1].argmax() + 1
        if 2 * height[peak] ** 2 < LEAST_SHARE * len(rest) * (rest @ rest):
            break
        left, top, right = height[peak - 1 : peak + 2]
        frequency = (peak + (left - right) / (left - 2 * top + right - 1e-30) / 2) / size / cadence
        basis = np.array([wave(2 * np.pi * frequency * time) for wave in (np.sin, np.cos)])
        parts = np.linalg.solve(basis @ basis.T + 1e-6 * np.eye(2), basis @ rest)
        rest = rest - parts @ basis
        waves.append(np.array([frequency, *parts]))
    return waves


def _sum_of(waves: list[Floats], time: Floats) -> Floats:
    total = np.zeros(len(time))
    for frequency, sine, cosine in waves:
        total += np.hypot(sine, cosine) * np.cos(
            2 * np.pi * frequency * time - np.arctan2(sine, cosine)
        )
    return total
