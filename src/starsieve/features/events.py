"""Outbursts, dips, and the single brightening of a supernova or a lens.

The *excess* is the magnitude's distance above the quiet level, Q(0.7), after a running median of
three. The *event* is the run of points around its peak that stay above 30% of the peak.
"""

import numpy as np

from starsieve.arrays import Array, Floats, Index, Integers, Row
from starsieve.compiled import kernel, subroutine, vector_subroutine
from starsieve.curves import LightCurves
from starsieve.features.feature import Feature, filled, record_of
from starsieve.numerics import ratio

FEATURES = (
    Feature("peak_height", "mag", "the greatest excess"),
    Feature("peak_over_steps", "", "that, over the mean abs(step) between successive points"),
    Feature("peak_position", "", "when it came, from 0 at the first point to 1 at the last"),
    Feature("first_level", "", "the first point's excess, over the peak"),
    Feature("last_level", "", "the last point's"),
    Feature("event_points", "", "the number of points in the event"),
    Feature("event_rise", "d", "from its first point to the peak"),
    Feature("event_fall", "d", "from the peak to its last point"),
    Feature("event_bracket", "d", "from the point before it to the point after it"),
    Feature("event_asymmetry", "", "(fall − rise) / (fall + rise)"),
    Feature("event_share", "", "its share of the sum of the squared positive excesses"),
    Feature("event_fullness", "", "its mean excess, over the peak"),
    Feature("event_roughness", "", "its sum of abs(step), over the peak"),
    Feature("event_mirror", "", "the mean misfit, over the peak, of its mirror image in time"),
    Feature("quiet_scatter", "", "the mean abs(excess) outside it, over the peak"),
    Feature("outbursts", "", "runs that pass 50% of the brightest point, and end below 25%"),
    Feature("outburst_length", "d", "their mean length, from first point to last"),
    Feature("dips", "", "the same for the faintest point, measured from Q(0.3)"),
    Feature("dip_length", "d", "their mean length"),
    Feature("dip_depth", "mag", "the faintest running median, less the median"),
    Feature("fastest_rise", "1/d", "the steepest brightening, in peaks a day, over at least 0.5 d"),
    Feature("fastest_fall", "1/d", "the steepest fading"),
)

EDGE = 0.3
LEAST_STEP = 0.5  # days; over less, a slope would measure the noise
ROW = record_of(FEATURES)


def compute(curves: LightCurves, scales: Floats) -> Floats:
    """`scales` holds each star's median, scatter and quantiles 30 and 70 in those units."""
    return filled(ROW, len(curves), fill, curves.time, curves.value, curves.offsets, scales)


@kernel
def fill(time: Floats, value: Floats, offsets: Integers, scales: Floats, rows: Array) -> None:
    for star, row in enumerate(rows):
        median, scatter = scales[star, 0], scales[star, 1]
        high, quiet = median + scales[star, 2] * scatter, median + scales[star, 3] * scatter
        t, m = time[offsets[star] : offsets[star + 1]], value[offsets[star] : offsets[star + 1]]
        excess = np.empty(len(m))
        steps = _despike(m, quiet, excess)
        peak, least, brightest, faintest = np.int64(0), excess[0], m[0], m[0]
        for i in range(len(m)):
            peak = np.int64(i) if excess[i] > excess[peak] else peak
            least = min(least, excess[i])
            brightest, faintest = min(brightest, m[i]), max(faintest, m[i])
        height = max(excess[peak], 1e-9)
        row.peak_height, row.peak_over_steps = height, ratio(height, steps)
        row.peak_position = ratio(t[peak] - t[0], t[-1] - t[0])
        row.first_level, row.last_level = (quiet - m[0]) / height, (quiet - m[-1]) / height
        _event(t, m, excess, peak, height, row)
        row.outbursts, row.outburst_length = _runs(t, m, quiet, brightest)
        row.dips, row.dip_length = _runs(t, m, high, faintest)
        row.dip_depth = quiet - least - median
        rise, fall = _steepest(t, excess)
        row.fastest_rise, row.fastest_fall = rise / height, fall / height


@vector_subroutine
def _despike(m: Floats, quiet: float, excess: Floats) -> float:
    """Fill `excess`, and return the mean step. An end takes the fainter of its two points."""
    steps = abs(m[-1] - m[-2])
    for i in range(1, len(m) - 1):
        low, high = min(m[i - 1], m[i]), max(m[i - 1], m[i])
        excess[i] = quiet - max(low, min(high, m[i + 1]))
        steps += high - low
    excess[0], excess[-1] = quiet - max(m[0], m[1]), quiet - max(m[-1], m[-2])
    return steps / (len(m) - 1)


@vector_subroutine
def _event(t: Floats, m: Floats, excess: Floats, peak: Index, height: float, row: Row) -> None:
    n, first, last = len(t), peak, peak
    while first > 0 and excess[first - 1] > EDGE * height:
        first -= 1
    while last < n - 1 and excess[last + 1] > EDGE * height:
        last += 1
    squares = sizes = inside = inside_sizes = steps = 0.0
    for i in range(n):
        squares += max(excess[i], 0.0) ** 2
        sizes += abs(excess[i])
    for i in range(first, last + 1):
        inside += excess[i] ** 2
        inside_sizes += abs(excess[i])
    for i in range(first, last):
        steps += abs(m[i + 1] - m[i])
    count, rise, fall = last + 1 - first, t[peak] - t[first], t[last] - t[peak]
    row.event_points, row.event_rise, row.event_fall = count, rise, fall
    row.event_bracket = t[min(last + 1, n - 1)] - t[max(first - 1, 0)]
    row.event_asymmetry, row.event_share = ratio(fall - rise, fall + rise), ratio(inside, squares)
    row.event_fullness, row.event_roughness = inside_sizes / count / height, steps / height
    row.event_mirror = _mirror(t, excess, first, last, height) / height
    row.quiet_scatter = ratio(sizes - inside_sizes, n - count) / height


@subroutine
def _mirror(t: Floats, excess: Floats, first: Index, last: Index, height: float) -> float:
    """Reflect the event about the middle of its top, and compare with the curve interpolated."""
    top_first, top_last = last, first
    for i in range(first, last + 1):
        if excess[i] >= 0.8 * height:
            top_first, top_last = min(top_first, i), i
    misfit, j = 0.0, len(t) - 2
    for i in range(first, last + 1):
        image = min(max(t[top_first] + t[top_last] - t[i], t[0]), t[-1])
        while j > 0 and t[j] > image:
            j -= 1
        share = ratio(image - t[j], t[j + 1] - t[j])
        misfit += abs(excess[j] + share * (excess[j + 1] - excess[j]) - excess[i])
    return misfit / (last + 1 - first)


@subroutine
def _runs(t: Floats, m: Floats, level: float, extreme: float) -> tuple[float, float]:
    """How many runs go from `level` towards `extreme`, and their mean length."""
    count, days, was_inside = 0.0, 0.0, False
    scale = 1 / (extreme - level) if extreme != level else 0.0
    for i in range(len(m)):
        reach = (m[i] - level) * scale
        is_inside = (reach > 0.5) | (was_inside & (reach > 0.25))
        count += is_inside & (not was_inside)
        days += (t[i] - t[i - 1]) * (is_inside & was_inside)
        was_inside = is_inside
    return count, ratio(days, count)


@subroutine
def _steepest(t: Floats, excess: Floats) -> tuple[float, float]:
    rise = fall = 0.0
    for i in range(len(t) - 1):
        slope = (excess[i + 1] - excess[i]) / max(t[i + 1] - t[i], LEAST_STEP)
        rise, fall = max(rise, slope), max(fall, -slope)
    return rise, fall
