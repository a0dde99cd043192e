"""Points that overlapping downloads give twice, perhaps with fewer digits."""

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import bare_kernel, step
from starsieve.curves.cleaning import REPEATED, Cleaned, clean_again

_COARSEST = 0.01  # days; a time may have been rounded to this
_LOOK_BACK = 16
_LEAST, _LEAST_SHARE = 3, 0.02  # a download repeats a stretch; a lone twin is the survey's own


def without_repeats(cleaned: Cleaned) -> Cleaned:
    """The curves with one copy of each point: the one whose time has most digits."""
    reasons = np.zeros(len(cleaned.time), np.uint8)
    if not _mark(*cleaned[:5], reasons):
        return cleaned
    return clean_again(cleaned, reasons * np.uint8(REPEATED))


@bare_kernel
def _mark(
    time: Floats, value: Floats, error: Floats, source: Array, offsets: Integers, is_copy: Array
) -> bool:
    """Mark the copies in each sorted curve, unless chance explains them. Are there any?"""
    found = False
    for curve in range(len(offsets) - 1):
        first, last = offsets[curve], offsets[curve + 1]
        exact = rounded = by_chance = 0
        for i in range(first + 1, last):
            j = i - 1
            while j >= first and time[i] - time[j] < _COARSEST and i - j <= _LOOK_BACK:
                is_near = abs(value[i] - value[j]) < 6e-4 and not is_copy[j]
                if is_near and _is_same_measure(value, error, source, i, j):
                    if time[i] - time[j] < 1e-8:
                        is_copy[i if source[i] >= source[j] else j], exact = 1, exact + 1
                        break
                    if _is_rounding(time[i], time[j], _COARSEST):
                        is_copy[i if _unit(time[i]) > _unit(time[j]) else j] = 2
                        rounded += 1
                        break
                    by_chance += 1
                j -= 1
        trusts_rounded = 2 * rounded > by_chance
        n_copies = exact * (8 * exact > by_chance) + rounded * trusts_rounded
        is_many = n_copies >= max(_LEAST, _LEAST_SHARE * (last - first))
        found |= is_many
        for i in range(first, last if exact + rounded else first):
            is_copy[i] = is_many and (is_copy[i] == 1 or (is_copy[i] == 2 and trusts_rounded))
    return found


@step
def _is_same_measure(value: Floats, error: Floats, source: Array, i: int, j: int) -> bool:
    if source[i] != source[j] and not error[i] > 0 and _unit(value[i]) > 0.05:
        return False  # two observers may well estimate the same tenth of a magnitude
    return not abs(error[i] - error[j]) > 1e-3 and _is_rounding(value[i], value[j], 1e-3)


@step
def _unit(number: float) -> float:
    """The place of the last decimal that is not 0, from 0.1 down to 1e-8."""
    unit = 0.1
    while unit > 2e-8 and abs(number - np.rint(number / unit) * unit) > 1e-9:
        unit /= 10
    return unit


@step
def _is_rounding(one: float, other: float, coarsest: float) -> bool:
    """Are they equal, or is one the other with decimals rounded or cut off?"""
    units = _unit(one), _unit(other)
    apart = abs(one - other)
    return apart < 1e-9 or (units[0] != units[1] and apart < 0.999 * min(max(units), coarsest))
