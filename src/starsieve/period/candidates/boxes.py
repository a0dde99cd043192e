"""Candidate frequencies for eclipses and transits.

A box search over every frequency would cost a hundred spectra. But a narrow eclipse spreads its
power over many harmonics, of which one is usually among the spectrum's higher peaks. So each
such peak is tried as each harmonic in turn, and only the best sums of harmonics get a box.
"""

import math

import numpy as np

from starsieve.arrays import Floats
from starsieve.compiled import kernel, subroutine
from starsieve.numerics import best_distinct, is_new, keep_highest
from starsieve.period.candidates.peaks import N_SMOOTH
from starsieve.period.candidates.spectrum import OVERSAMPLING, collect_peaks, power_spectrum
from starsieve.period.fits.eclipses import NARROWEST, both_eclipses, locate, polish
from starsieve.period.fits.harmonics import fitness
from starsieve.period.series.dips import dips_of
from starsieve.period.series.pooling import Block, Series, weighted

N_BOXES = 3
HIGHEST_HARMONIC = 16.0  # cycles a day; an eclipse of an hour or more has little power beyond
MOST_FREQUENCIES = 1 << 20
LEAST_PEAKS, MOST_PEAKS = 120, 600
PEAK_BUDGET = 45000  # peaks times points: few dips make many peaks of one height
MOST_HARMONICS = 24
WIDE_FROM = (0.7 / MOST_HARMONICS / NARROWEST) ** 1.5  # cycles a day; no eclipse then has so many
LEAST_TRIALS, MOST_TRIALS = 16, 400
TRIAL_BUDGET = 30000  # trials times points
WORTH_POLISHING = 0.6  # of what the best box so far explains
N_FINALISTS = 4
SECONDARY_COSTS = 6.0  # in log likelihood, for its three parameters
SAME_BOX = 0.1  # cycles over the span


@kernel
def box_candidates(block: Block, limits: Floats, candidates: Floats) -> None:
    """Fill the last N_BOXES candidates of each star with dips, up to its frequency in `limits`."""
    for at, star in enumerate(block.stars):
        lowest, highest = star.lowest, limits[at]
        if not (star.skewness > 0 and lowest < highest):
            continue
        dips = dips_of(block, at)
        apart = SAME_BOX / dips.span
        trials = _harmonic_sums(dips, lowest, highest)
        scores, best = np.empty(len(trials)), 0.0
        for i, frequency in enumerate(trials):
            box = locate(dips.time, dips.y, dips.weight, frequency)
            if box.explained > WORTH_POLISHING * best:
                best = max(best, box.explained)
                box = polish(dips.time, dips.y, dips.weight, box, np.int64(1), dips.span)
            trials[i] = box.frequency
            scores[i] = fitness(dips, box.explained) - math.log(frequency) / 2
        finalists = best_distinct(trials, scores, apart, np.int64(N_FINALISTS))
        found, slot = candidates[at], N_SMOOTH
        for frequency in _best_orbits(dips, finalists, lowest):
            if is_new(frequency, found, 0.1 * apart) and lowest <= frequency <= highest:
                found[slot] = frequency
                slot += 1


@subroutine
def _harmonic_sums(dips: Series, lowest: float, highest: float) -> Floats:
    """The frequencies whose harmonics together stand highest above the spectrum's mean."""
    step = 1 / (OVERSAMPLING * dips.span)
    top = HIGHEST_HARMONIC if highest * dips.span > 20000 else highest
    count = min(int(min(top, MOST_HARMONICS * highest) / step) + 2, MOST_FREQUENCIES)
    power = power_spectrum(dips.time, weighted(dips), 0.0, step, count)
    n_peaks = min(max(PEAK_BUDGET // len(dips.time), LEAST_PEAKS), MOST_PEAKS)
    heights, peaks = np.zeros(n_peaks), np.zeros(n_peaks)
    collect_peaks(power, np.int64(0), heights, peaks)
    level = 1e-30
    for j in range(0, count, 7):
        level += 7 * power[j] / count

    wanted = min(max(TRIAL_BUDGET // len(dips.time), LEAST_TRIALS), MOST_TRIALS)
    scores, trials = np.zeros(2 * wanted), np.zeros(2 * wanted)
    inverses = np.empty(MOST_HARMONICS + 1)
    for k in range(len(inverses)):
        inverses[k] = 1 / k
    for peak in peaks:
        for harmonic in range(1, MOST_HARMONICS + 1):
            place = peak / harmonic
            if not lowest <= place * step <= highest:
                continue
            most = min(MOST_HARMONICS, 3 * harmonic + 3, int((count - 1) / place))
            most -= most == MOST_HARMONICS and place * step > WIDE_FROM
            total, best = 0.0, 0.0
            for k in range(1, most + 1):
                total += power[np.uint64(np.int64(k * place + 0.5))] - level
                height = total * abs(total) * inverses[np.uint64(k)] if k >= harmonic else 0.0
                best = height if height > best else best
            if best > scores[0]:
                keep_highest(scores, trials, best, place * step)
    return best_distinct(trials, scores, SAME_BOX / dips.span, wanted)


@subroutine
def _best_orbits(dips: Series, finalists: Floats, lowest: float) -> Floats:
    """Weigh the finalists with a second eclipse, and the best at other multiples too.

    One box takes an eccentric orbit for a third of itself, if the eclipses are a third apart.
    """
    orbits, count = np.zeros(len(finalists) + 3), 0
    scores = np.zeros(len(orbits))
    for trial in range(len(orbits) if len(finalists) else 0):
        extra = trial - len(finalists)
        frequency = finalists[trial] if extra < 0 else orbits[0] * (0.5, 1 / 3, 2.0)[extra]
        if frequency >= lowest and is_new(frequency, orbits[:count], SAME_BOX / dips.span):
            primary, secondary = both_eclipses(dips, frequency, np.int64(5), dips.span)
            together = fitness(dips, primary.explained + secondary.explained) - SECONDARY_COSTS
            orbits[count] = primary.frequency
            scores[count] = max(fitness(dips, primary.explained), together)
            count += 1
    return best_distinct(orbits[:count], scores[:count], SAME_BOX / dips.span, np.int64(N_BOXES))
