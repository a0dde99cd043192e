"""Small numerical tools for the kernels. Numba's versions of NumPy's take seconds to compile."""

import math

import numpy as np

from starsieve.arrays import Floats, Index, Integers
from starsieve.compiled import subroutine, vector_subroutine


@vector_subroutine
def unit_circle(turns: float) -> tuple[float, float]:
    """Cosine and sine to 1e-11 by series for a quarter of the angle; unlike libm's, it is SIMD."""
    x = (turns - np.rint(turns)) * (math.pi / 2)
    q = x * x
    c = 1 / 720 - q * (1 / 40320 - q * (1 / 3628800 - q * (1 / 479001600)))
    s = 1 / 5040 - q * (1 / 362880 - q * (1 / 39916800 - q * (1 / 6227020800)))
    c, s = 1 - q * (1 / 2 - q * (1 / 24 - q * c)), x * (1 - q * (1 / 6 - q * (1 / 120 - q * s)))
    c, s = c * c - s * s, 2 * c * s
    return c * c - s * s, 2 * c * s


@vector_subroutine
def fill_phasors(time: Floats, frequency: float, cosine: Floats, sine: Floats) -> None:
    for i in range(len(time)):
        cosine[i], sine[i] = unit_circle(frequency * time[i])


@vector_subroutine
def dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@vector_subroutine
def moments(weight: Floats, values: Floats) -> tuple[float, float, float, float, float]:
    """Σ weight values**k, for k from 0 to 4."""
    total = first = second = third = fourth = 0.0
    for i in range(len(weight)):
        square = weight[i] * values[i] * values[i]
        total += weight[i]
        first += weight[i] * values[i]
        second += square
        third += square * values[i]
        fourth += square * values[i] * values[i]
    return total, first, second, third, fourth


@subroutine
def clip(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


@subroutine
def ratio(top: float, bottom: float) -> float:
    """The quotient, or 0 unless `bottom` is positive."""
    return top / bottom if bottom > 0 else 0.0


@subroutine
def ranked(values: Floats, rank: Index) -> float:
    """The value that sorting would put at `rank`, by Hoare's selection."""
    work = values.copy()
    low, high = 0, len(work) - 1
    while low < high:
        pivot, i, j = work[rank], low, high
        while i <= j:
            while work[i] < pivot:
                i += 1
            while pivot < work[j]:
                j -= 1
            if i <= j:
                work[i], work[j] = work[j], work[i]
                i, j = i + 1, j - 1
        if j < rank:
            low = i
        if rank < i:
            high = j
    return work[rank]


@subroutine
def middle(values: Floats) -> float:
    """The median; of an even number of values, the upper of the two in the middle."""
    return ranked(values, len(values) // 2)


@subroutine
def median(values: Floats) -> float:
    """The median as NumPy has it."""
    return (middle(values) + ranked(values, (len(values) - 1) // 2)) / 2


@subroutine
def sorting(values: Floats) -> Integers:
    """The positions of the values in ascending order, ties as they stand, by merging."""
    size = len(values)
    order, merged = np.empty(size, np.int64), np.empty(size, np.int64)
    for i in range(size):
        order[i] = i
    width = 1
    while width < size:
        for start in range(0, size, 2 * width):
            centre, end = min(start + width, size), min(start + 2 * width, size)
            left, right = start, centre
            for place in range(start, end):
                if right < end and (left == centre or values[order[right]] < values[order[left]]):
                    merged[place], right = order[right], right + 1
                else:
                    merged[place], left = order[left], left + 1
        order, merged, width = merged, order, 2 * width
    return order


@subroutine
def keep_highest(heights: Floats, places: Floats, height: float, place: float) -> None:
    """Put an entry in place of the lowest of a heap, which is `heights[0]`."""
    slot = 0
    while 2 * slot + 1 < len(heights):
        child = 2 * slot + 1
        if child + 1 < len(heights) and heights[child + 1] < heights[child]:
            child += 1
        if heights[child] >= height:
            break
        heights[slot], places[slot] = heights[child], places[child]
        slot = child
    heights[slot], places[slot] = height, place


@subroutine
def best_distinct(frequencies: Floats, scores: Floats, apart: float, count: Index) -> Floats:
    """Up to `count` frequencies, highest score first, no two of them within `apart`."""
    chosen, found = np.empty(count), 0
    order = sorting(scores)
    for rank in range(len(order) - 1, -1, -1):
        frequency = frequencies[order[rank]]
        if found < count and frequency > 0 and is_new(frequency, chosen[:found], apart):
            chosen[found] = frequency
            found += 1
    return chosen[:found]


@subroutine
def is_new(frequency: float, others: Floats, apart: float) -> bool:
    near = False
    for other in others:
        near |= abs(frequency - other) < apart
    return not near


@subroutine
def extremes(values: Floats) -> tuple[int, int]:
    """The positions of the first least and the first greatest value."""
    least = most = 0
    for i in range(len(values)):
        least = i if values[i] < values[least] else least
        most = i if values[i] > values[most] else most
    return least, most


@subroutine
def extent(values: Floats) -> float:
    """The greatest value less the least."""
    least, most = extremes(values)
    return values[most] - values[least]
