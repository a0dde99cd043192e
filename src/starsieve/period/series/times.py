"""What the times of a star allow: stray points, crowded nights, and the range of frequencies."""

import math

import numpy as np

from starsieve.arrays import Floats
from starsieve.compiled import subroutine
from starsieve.numerics import middle

MOST_STRAYS = 3  # distinct times at either end
STRAY_DISTANCE = 3.0  # in spans of the other points

SIDEREAL_DAY = 1.0027379  # cycles a day
NIGHT_GAP = 0.3  # days
LEAST_NIGHTS = 10
CROWDED = 4.0  # times the points of a typical night
LARGEST_SHARE = 0.1  # of the weight of the uncrowded nights, for one crowded night

USUAL_HIGHEST = 24.0  # cycles a day
FASTEST = 720.0
RESOLUTIONS_PER_POINT = 10.0  # bounds the work that a fast cadence may add
GRID_TOLERANCE = 0.005  # of a step
CADENCE_TOLERANCE, STEADY = 0.02, 0.85  # of the usual gap; of the gaps


@subroutine
def without_strays(time: Floats) -> tuple[float, float]:
    """The first and last of ascending times, leaving out a few that lie far from all others."""
    distinct, count = np.empty(len(time)), 0
    for i in range(len(time)):
        if i == 0 or time[i] > time[i - 1]:
            distinct[count] = time[i]
            count += 1
    spare = min(MOST_STRAYS, count // 10)
    first = last = spare
    reach = STRAY_DISTANCE * max(distinct[count - 1 - spare] - distinct[spare], 1.0)
    while first > 0 and distinct[first] - distinct[first - 1] <= reach:
        first -= 1
    while last > 0 and distinct[count - last] - distinct[count - 1 - last] <= reach:
        last -= 1
    return distinct[first], distinct[count - 1 - last]


@subroutine
def night_shares(time: Floats) -> Floats:
    """A factor on the weight of each ascending time, so that no few nights outvote the years."""
    sizes, night, nights = np.zeros(len(time)), np.empty(len(time), np.int64), 0
    for i in range(len(time)):
        nights += i == 0 or time[i] - time[i - 1] > NIGHT_GAP
        night[i] = nights - 1
        sizes[nights - 1] += 1
    most = float(len(time))
    if nights >= LEAST_NIGHTS:
        crowded, ordinary = CROWDED * middle(sizes[:nights]), 0.0
        for size in sizes[:nights]:
            ordinary += min(size, crowded)
        most = max(crowded, LARGEST_SHARE * ordinary)
    shares = np.empty(len(time))
    for i in range(len(time)):
        shares[i] = min(1.0, most / sizes[night[i]])
    return shares


@subroutine
def gaps_between(time: Floats) -> Floats:
    """The gaps between distinct ascending times."""
    gaps, count = np.empty(len(time)), 0
    for i in range(1, len(time)):
        if time[i] > time[i - 1]:
            gaps[count] = time[i] - time[i - 1]
            count += 1
    return gaps[:count]


@subroutine
def grid_step(gaps: Floats) -> float:
    """The step of a grid that all the times lie on, or 0."""
    least = math.inf
    for gap in gaps:
        least = min(least, gap)
    for parts in range(1, 33):
        step, elapsed, steps, on_grid = least / parts, 0.0, 0.0, True
        for gap in gaps:
            elapsed += gap
            more = np.rint(gap / step)
            # The step is known only as well as the times so far tell it.
            slack = GRID_TOLERANCE * min(1 + more / max(steps, 1.0), 10.0)
            if abs(elapsed / step - steps - more) > slack:
                on_grid = False
                break
            steps += more
            step = elapsed / steps
        if on_grid:
            return step
    return 0.0


@subroutine
def cadence(gaps: Floats, usual: float) -> float:
    """The mean of the gaps that are close to the `usual` one, if nearly all are; else 0."""
    total = count = 0.0
    for gap in gaps:
        if abs(gap - usual) < CADENCE_TOLERANCE * usual:
            total, count = total + gap, count + 1
    return total / count if count > STEADY * len(gaps) else 0.0


@subroutine
def default_highest(gaps: Floats, usual: float, span: float) -> float:
    """24 cycles a day, or up to the Nyquist frequency of a curve that is sampled densely."""
    affordable = RESOLUTIONS_PER_POINT * len(gaps) / span
    return max(USUAL_HIGHEST, min(0.5 / usual, affordable, FASTEST))


@subroutine
def below_aliases(lowest: float, highest: float, step: float) -> float:
    """Cut a range of frequencies to its lowest stretch that holds each alias of a grid once."""
    if step == 0:
        return highest
    nyquist = 0.5 / step
    # Slow change that the range leaves out is not to be found again as its alias.
    stretches = 1.0 if lowest < 0.5 * nyquist else math.ceil(lowest / nyquist) + 1.0
    return min(highest, stretches * nyquist)
