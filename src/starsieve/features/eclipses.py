"""The folded curve as its points show it, since a few harmonics cannot follow an eclipse.

Points are put in order of phase and smoothed: by a running median of three from 40 points up, and
then by a running mean over about 1% of them. Phases count from the deepest minimum.
"""

import numpy as np

from starsieve.arrays import Array, Floats, Index, Integers
from starsieve.compiled import kernel, subroutine
from starsieve.curves import LightCurves
from starsieve.features.feature import Feature, filled, record_of
from starsieve.numerics import extremes, ranked, sorting

PHASES = np.array([0.0, 0.02, 0.05, 0.09, 0.14, 0.2, 0.3, 0.37, 0.43, 0.47, 0.5])
FEATURES = (
    Feature("eclipse_depth", "mag", "the deepest minimum, from Q(0.25)"),
    Feature("eclipse_width", "", "its width in phase at half that depth"),
    Feature("eclipse_points", "", "the points within that width"),
    Feature("second_depth", "", "the deepest point over 0.2 away in phase, over `eclipse_depth`"),
    Feature("second_width", "", "its width in phase at half its depth"),
    Feature("second_phase", "", "how far it lies from phase 0.5"),
    Feature("folded_roughness", "", "mean abs(step) in order of phase, over that in order of time"),
    Feature(
        "profile_<x>",
        "",
        "the mean depth from phase ±x to the next x, or 0.5, over `eclipse_depth`",
        [f"{phase:g}" for phase in PHASES[:-1]],
    ),
)
ROW = record_of(FEATURES)


def compute(curves: LightCurves, periods: Floats) -> Floats:
    """A star whose period is NaN is left out."""
    return filled(ROW, len(curves), fill, curves.time, curves.value, curves.offsets, periods)


@kernel
def fill(time: Floats, value: Floats, offsets: Integers, periods: Floats, rows: Array) -> None:
    for star, row in enumerate(rows):
        if not periods[star] > 0:
            continue
        t, m = time[offsets[star] : offsets[star + 1]], value[offsets[star] : offsets[star + 1]]
        n, quartile = len(t), ranked(m, len(m) // 4)
        phase, folded = np.empty(n), np.empty(n)
        for i in range(n):
            phase[i] = (t[i] - t[0]) / periods[star] % 1
        for place, i in enumerate(sorting(phase)):
            phase[place], folded[place] = (t[i] - t[0]) / periods[star] % 1, m[i] - quartile
        smooth = _smoothed(folded)
        first = second = extremes(smooth)[1]
        row.eclipse_depth = depth = max(smooth[first], 1e-9)
        row.eclipse_width, row.eclipse_points, middle = _width(phase, smooth, first)

        counts, sums = np.zeros(len(PHASES) - 1), np.zeros(len(PHASES) - 1)
        by_phase = by_time = 0.0
        for i in range(n):
            distance = abs((phase[i] - middle + 0.5) % 1 - 0.5)
            if distance > 0.2 and (second == first or smooth[i] > smooth[second]):
                second = i
            cell = 0
            while cell < len(sums) - 1 and distance >= PHASES[cell + 1]:
                cell += 1
            counts[cell] += 1
            sums[cell] += smooth[i] / depth
            by_phase += abs(folded[i] - folded[i - 1])
            by_time += abs(m[i] - m[i - 1])
        row.second_width, _, opposite = _width(phase, smooth, second)
        row.second_depth, row.second_phase = (
            smooth[second] / depth,
            abs((opposite - middle) % 1 - 0.5),
        )
        row.folded_roughness = by_phase / by_time
        level = 1.0
        for cell in range(len(sums)):  # an empty cell repeats the one before
            level = sums[cell] / counts[cell] if counts[cell] else level
            row.profile[cell] = level


@subroutine
def _smoothed(folded: Floats) -> Floats:
    n = len(folded)
    medians, smooth, reach = folded.copy(), np.zeros(n), n // 200
    for i in range(n if n >= 40 else 0):
        low, high = min(folded[i - 1], folded[i]), max(folded[i - 1], folded[i])
        medians[i] = max(low, min(high, folded[(i + 1) % n]))
    total = 0.0
    for step in range(-reach, reach + 1):
        total += medians[step]
    for i in range(n):
        smooth[i] = total / (2 * reach + 1)
        total += medians[(i + reach + 1) % n] - medians[i - reach]
    return smooth


@subroutine
def _width(phase: Floats, smooth: Floats, bottom: Index) -> tuple[float, float, float]:
    """Width in phase, points and middle of the run around `bottom` that is over half as deep."""
    n, before, after = len(phase), 0, 0
    while before < n // 2 - 1 and smooth[bottom - before - 1] > smooth[bottom] / 2:
        before += 1
    while after < n // 2 - 1 and smooth[(bottom + after + 1) % n] > smooth[bottom] / 2:
        after += 1
    first, last = (bottom - before) % n, (bottom + after) % n
    lead, trail = (phase[first] - phase[first - 1]) % 1, (phase[(last + 1) % n] - phase[last]) % 1
    inside = (phase[last] - phase[first]) % 1
    return inside + (lead + trail) / 2, before + after + 1.0, phase[first] + inside / 2
