"""Find the frequency of one cycle: from one minimum of light to the next.

The spectrum proposes peaks. Exact fits of several harmonics then weigh them, since an alias can
have the higher peak but seldom folds as well.
"""

import numpy as np

from starsieve.arrays import Floats
from starsieve.period import spectrum
from starsieve.period.series import Series

LEAST_PEAKS = 32
PEAK_BUDGET = 8000  # peaks times points: a sparse curve has more false peaks, each cheaper to try
MOST_PEAKS = 200
WEAKEST_PEAK = 0.4  # of the highest; a weaker one could win only on its harmonics
N_FINALISTS = 4
ORDERS = np.arange(1.0, 9)

# Before the data are seen, the variance of harmonic k goes as k**-fall_off.
SMOOTH_FALL_OFF = 4.5  # a pulsator
SHARP_FALL_OFF = 1.5  # eclipses, whose highest peak may be at a multiple of their frequency
DIVISORS = (1, 2, 3)
LEAST_ORBITS = 6  # over fewer, eight harmonics can follow any slow change
# The sharp model can also fit correlated noise, so it has to win clearly.
SHARP_DISCOUNT, SHARP_HANDICAP = 0.15, 3.0

# Slow change and nightly systematics both put peaks beside whole numbers of cycles a day.
DAILY_WIDTH, DAILY_DISCOUNT = 0.03, 0.1

NEARLY_AS_STRONG = 0.6


def find_cycle(series: Series, lowest: float, highest: float) -> float:
    n_peaks = min(max(PEAK_BUDGET // len(series.time), LEAST_PEAKS), MOST_PEAKS)
    peaks = spectrum.highest_peaks(series.time, series.weight * series.y, lowest, highest, n_peaks)
    peaks = peaks.clip(lowest, highest)
    power, _ = series.scan(peaks)
    peaks, noise = peaks[power >= WEAKEST_PEAK * power.max()], 1 - power.max()
    step = spectrum.frequency_step(series.time)
    ridge = series.ridge(ORDERS[:5], noise, SMOOTH_FALL_OFF)

    peaks, evidence = _climb(series, peaks, step / 3, ridge[:3])
    finalists = peaks[np.argsort(-evidence, kind="stable")[:N_FINALISTS]]
    # A trend lies below the lowest frequency. Unless it competes, its daily alias wins.
    trend = [1 / (2 * series.span)] if lowest * series.span < 1.01 else []
    pulsating, for_pulsation = _climb(series, np.append(finalists, trend), step / 12, ridge)
    best = pulsating[[for_pulsation.argmax()]]

    orbits = np.concatenate([finalists / divisor for divisor in DIVISORS])
    if len(orbits := orbits[orbits >= max(lowest, LEAST_ORBITS / series.span)]):
        sharp = series.ridge(ORDERS, noise, SHARP_FALL_OFF)
        eclipsing, for_eclipses = _climb(series, orbits, step / 12, sharp)
        if (1 - SHARP_DISCOUNT) * for_eclipses.max() - SHARP_HANDICAP > for_pulsation.max():
            best, ridge = eclipsing[[for_eclipses.argmax()]], sharp
    for fraction in (12, 40):
        best, _ = _climb(series, best, step / fraction, ridge)
    return min(max(cycle_within(series, float(best[0]), highest), lowest), highest)


def cycle_within(series: Series, frequency: float, highest: float = np.inf) -> float:
    """The frequency of the minima of a curve that repeats at `frequency`.

    That is the lowest harmonic nearly as strong as any, since narrow eclipses make many alike.
    """
    harmonics = frequency * ORDERS[:4]
    harmonics = harmonics[harmonics <= max(highest, frequency)]
    power, _ = series.scan(harmonics)
    return float(harmonics[np.argmax(power >= NEARLY_AS_STRONG * power.max())])


def _climb(
    series: Series, frequencies: Floats, step: float, ridge: Floats
) -> tuple[Floats, Floats]:
    """Move each frequency towards its peak by a parabola; return it and its log evidence."""
    trials = np.concatenate([frequencies - step, frequencies, frequencies + step])
    explained, occam = series.scan(trials, ridge)
    fitness = -(len(series.time) - 1) / 2 * np.log(np.maximum(1 - explained, 1e-12))
    left, middle, right = fitness.reshape(3, -1)
    slope, bend = (right - left) / 2, np.maximum(2 * middle - left - right, 1e-9)
    shift = (slope / bend).clip(-1.5, 1.5)
    height = middle + slope * shift - bend * shift**2 / 2
    moved = np.maximum(frequencies + shift * step, frequencies / 2)
    from_daily = moved - np.maximum(np.rint(moved), 1)
    trust = 1 - DAILY_DISCOUNT * np.exp(-((from_daily / DAILY_WIDTH) ** 2) / 2)
    # The last term is a prior halfway between uniform in frequency and in its logarithm.
    return moved, trust * height + occam.reshape(3, -1)[1] - np.log(moved) / 2
