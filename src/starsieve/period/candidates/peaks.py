"""Candidate frequencies for smooth curves.

The spectrum proposes peaks. Exact fits of several harmonics then weigh them, since an alias can
have the higher peak but seldom folds as well.
"""

import math

import numpy as np

from starsieve.arrays import Floats
from starsieve.compiled import kernel, subroutine
from starsieve.numerics import best_distinct, clip, extremes, is_new
from starsieve.period.candidates.spectrum import OVERSAMPLING, highest_peaks
from starsieve.period.fits.harmonics import (
    SHARP_FALL_OFF,
    SMOOTH_FALL_OFF,
    explained_at,
    fitness,
    penalties,
    scan,
)
from starsieve.period.series.pooling import Block, Series, series_of, weighted

LEAST_PEAKS, MOST_PEAKS = 24, 400
PEAK_BUDGET = 16000  # peaks times points: a sparse curve has more false peaks, each cheaper to try
N_FINALISTS, N_FRACTIONS = 6, 2
LEAST_FINALISTS = 3
HOPELESS_SHARE, HOPELESS_GAP = 0.45, 30.0  # of the best log evidence, and below it
N_SMOOTH = N_FINALISTS + N_FRACTIONS + 1  # the last is a trend
LEAST_TREND = 6.0  # in log likelihood
SAME_PEAK = 0.4  # cycles over the span


@kernel
def smooth_candidates(block: Block, limits: Floats, candidates: Floats) -> None:
    """Fill each star's first N_SMOOTH candidates, up to its frequency in `limits`; 0 skips it."""
    for at, star in enumerate(block.stars):
        lowest, highest = star.lowest, limits[at]
        if not lowest < highest:
            continue
        series, found = series_of(block, at), candidates[at]
        step, apart = 1 / (OVERSAMPLING * series.span), SAME_PEAK / series.span
        count = min(max(PEAK_BUDGET // len(series.time), LEAST_PEAKS), MOST_PEAKS)
        peaks = highest_peaks(series.time, weighted(series), lowest, highest, step, count)
        if len(peaks) == 0:
            continue
        noise = 1 - explained_at(series, peaks[-1])  # the end of a heap is among its higher half
        ridge = penalties(series, np.int64(3), noise, SMOOTH_FALL_OFF)
        scores, occam = scan(series, peaks, ridge)
        for i in range(len(peaks)):
            scores[i] = fitness(series, scores[i]) + occam[i] + _prior(peaks[i])
        peaks = best_distinct(peaks, scores, apart, N_FINALISTS + 2 + count // 16)

        noise = 1 - explained_at(series, peaks[0])
        ridge = penalties(series, np.int64(5), noise, SMOOTH_FALL_OFF)
        scores = climb(series, peaks, step / 5, ridge)
        best, contenders = scores[extremes(scores)[1]], 0
        for score in scores:
            contenders += score > min(HOPELESS_SHARE * best, best - HOPELESS_GAP)
        count = min(max(contenders, LEAST_FINALISTS), N_FINALISTS)
        finalists = best_distinct(peaks, scores, apart, count)
        climb(series, finalists, step / 15, ridge)
        for i, frequency in enumerate(finalists):
            found[i] = clip(frequency, lowest, highest)
        for i, frequency in enumerate(_fractions(series, finalists, lowest, noise)):
            if is_new(frequency, found, apart):
                found[N_FINALISTS + i] = frequency
        # A trend lies below the lowest frequency. Unless it competes, its daily alias wins.
        trend = 0.5 / series.span
        needed = max(LEAST_TREND, fitness(series, 1 - noise) / 4)
        if lowest * series.span < 1.01 and fitness(series, explained_at(series, trend)) > needed:
            found[N_SMOOTH - 1] = trend


@subroutine
def climb(series: Series, frequencies: Floats, step: float, ridge: Floats) -> Floats:
    """Move each frequency towards its peak by a parabola, in place; return its log evidence."""
    count = len(frequencies)
    trials, heights = np.empty(3 * count), np.empty(count)
    for i in range(3 * count):
        trials[i] = frequencies[i // 3] + (i % 3 - 1) * step
    explained, occam = scan(series, trials, ridge)
    for i in range(count):
        left, right = fitness(series, explained[3 * i]), fitness(series, explained[3 * i + 2])
        centre = fitness(series, explained[3 * i + 1])
        slope, bend = (right - left) / 2, max(2 * centre - left - right, 1e-9)
        shift = clip(slope / bend, -1.5, 1.5)
        frequencies[i] = max(frequencies[i] + shift * step, frequencies[i] / 2)
        height = centre + slope * shift - bend * shift**2 / 2
        heights[i] = height + occam[3 * i + 1] + _prior(frequencies[i])
    return heights


@subroutine
def _fractions(series: Series, finalists: Floats, lowest: float, noise: float) -> Floats:
    """The best halves and thirds: a sharp curve's highest peak may be at a harmonic."""
    fractions, count = np.empty(2 * len(finalists)), 0
    for frequency in finalists[:2]:
        for divisor in range(2, 4):
            if frequency / divisor >= max(lowest, 2 / series.span):
                fractions[count] = frequency / divisor
                count += 1
    ridge = penalties(series, np.int64(8), noise, SHARP_FALL_OFF)
    scores = scan(series, fractions[:count], ridge)[0]
    best = best_distinct(fractions[:count], scores, SAME_PEAK / series.span, np.int64(N_FRACTIONS))
    climb(series, best, 0.02 / series.span, ridge)
    return best


@subroutine
def _prior(frequency: float) -> float:
    """Halfway between uniform in frequency and in its logarithm."""
    return -math.log(frequency) / 2
