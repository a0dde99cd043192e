"""Where to cut a numeric column: Fayyad and Irani's MDL rule, and three rules blind to the class.

Each rule sees a column's distinct values in ascending order, and `below[i, c]`, the number of
rows of class `c` among the first `i` of those values.
"""

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.compiled import inlined, kernel

EVERY_VALUE, MDL, EQUAL_WIDTH, EQUAL_FREQUENCY, MEDIAN = range(5)


@kernel
def find_cuts(
    values: Floats,
    labels: Integers,
    ends: Integers,
    class_sizes: Integers,
    is_nominal: Mask,
    rule: int,
    n_bins: int,
    n_log_n: Floats,
) -> tuple[Floats, Integers, Mask]:
    """Return all columns' cuts end to end, their number by column, and where `rule` was applied.

    `values` and `ends` are those of a `SortedColumns`; `labels` gives each value's class.
    """
    n_rows, n_columns = len(n_log_n) - 1, len(ends) - 1
    distinct = np.empty(n_rows + 1)
    below = np.zeros((n_rows + 2, len(class_sizes)), np.int64)
    scratch = np.empty(n_rows + 2, np.int64)
    cuts = np.empty(len(values) + n_columns * (n_bins if rule == EQUAL_WIDTH else 1))
    n_cuts, is_binned = np.zeros(n_columns, np.int64), np.zeros(n_columns, np.bool_)
    used = 0
    for column in range(n_columns):
        cells = slice(ends[column], ends[column + 1])
        n = _tally(values[cells], labels[cells], class_sizes, distinct, below, scratch)
        is_binned[column] = n > 2 and rule != EVERY_VALUE and not is_nominal[column]
        if not is_binned[column]:
            found = _every_value(distinct[:n], cuts[used:])
        elif rule == MDL:
            found = _mdl(distinct[:n], below, n_log_n, scratch, cuts[used:])
        elif rule == EQUAL_WIDTH:
            found = _equal_width(distinct[:n], n_bins, cuts[used:])
        elif rule == EQUAL_FREQUENCY:
            found = _equal_frequency(distinct[:n], below, n_bins, cuts[used:])
        else:
            found = _median(distinct[:n], below, cuts[used:])
        n_cuts[column] = found
        used += found
    return cuts[:used].copy(), n_cuts, is_binned


@kernel
def _tally(
    values: Floats,
    labels: Integers,
    class_sizes: Integers,
    distinct: Floats,
    below: Integers,
    zeros: Integers,
) -> int:
    """Fill `distinct` and `below`, with the rows that are not listed as zeros. Return the count."""
    n_classes = len(class_sizes)
    for c in range(n_classes):
        zeros[c] = class_sizes[c]
    for label in labels:
        zeros[label] -= 1
    zeros_pending = len(values) < len(distinct) - 1
    n = 0
    for cell in range(len(values) + 1):
        value = values[cell] if cell < len(values) else np.nan
        if zeros_pending and not value < 0:
            zeros_pending = False
            distinct[n] = 0.0
            n += 1
            for c in range(n_classes):
                below[n, c] = below[n - 1, c] + zeros[c]
        if np.isnan(value):
            break
        if n == 0 or value != distinct[n - 1]:
            distinct[n] = value
            n += 1
            for c in range(n_classes):
                below[n, c] = below[n - 1, c]
        below[n, labels[cell]] += 1
    return n


@inlined
def _cut_before(distinct: Floats, at: int) -> float:
    middle = distinct[at - 1] / 2 + distinct[at] / 2
    return middle if distinct[at - 1] <= middle < distinct[at] else distinct[at - 1]


@inlined
def _rows_below(below: Integers, at: int) -> int:
    total = 0
    for c in range(below.shape[1]):
        total += below[at, c]
    return total


@kernel
def _every_value(distinct: Floats, cuts: Floats) -> int:
    for at in range(1, len(distinct)):
        cuts[at - 1] = _cut_before(distinct, at)
    return max(len(distinct) - 1, 0)


@kernel
def _equal_width(distinct: Floats, n_bins: int, cuts: Floats) -> int:
    width = distinct[-1] / n_bins - distinct[0] / n_bins
    for at in range(1, n_bins):
        cuts[at - 1] = distinct[0] + at * width
    return n_bins - 1


@kernel
def _equal_frequency(distinct: Floats, below: Integers, n_bins: int, cuts: Floats) -> int:
    """Cut at the gap between values that is nearest to each quantile; equal values never part."""
    n_rows = _rows_below(below, len(distinct))
    found, at, last = 0, 1, 0
    for quantile in range(1, n_bins):
        while at + 1 < len(distinct) and (
            (_rows_below(below, at) + _rows_below(below, at + 1)) * n_bins < 2 * quantile * n_rows
        ):
            at += 1
        if at != last:
            cuts[found] = _cut_before(distinct, at)
            found, last = found + 1, at
    return found


@kernel
def _median(distinct: Floats, below: Integers, cuts: Floats) -> int:
    """Part the values above the median from the rest; if there are none, those equal to it."""
    n_rows, at = _rows_below(below, len(distinct)), 1
    while at + 1 < len(distinct) and 2 * _rows_below(below, at) < n_rows:
        at += 1
    cuts[0] = _cut_before(distinct, at)
    return 1


@kernel
def _mdl(distinct: Floats, below: Integers, n_log_n: Floats, stack: Integers, cuts: Floats) -> int:
    """Split the leftmost open interval while that pays; `stack` holds the intervals' upper ends."""
    start = depth = found = 0
    stack[0] = len(distinct)
    while True:
        split = _paying_split(below, start, stack[depth], n_log_n)
        if split:
            depth += 1
            stack[depth] = split
        elif depth:
            start = stack[depth]
            cuts[found] = _cut_before(distinct, start)
            found, depth = found + 1, depth - 1
        else:
            return found


@kernel
def _paying_split(below: Integers, start: int, stop: int, n_log_n: Floats) -> int:
    """The split of least class entropy if it gains more bits than it takes to state, else 0."""
    n_rows = _rows_below(below, stop) - _rows_below(below, start)
    best, least = 0, np.inf
    for at in range(start + 1, stop):
        bits = _class_bits(below, start, at, n_log_n) + _class_bits(below, at, stop, n_log_n)
        if bits < least - 1e-12 * n_rows:
            best, least = at, bits
    gain = _class_bits(below, start, stop, n_log_n) - least
    if not gain > 0:
        return 0
    k, entropy = _classes_and_entropy(below, start, stop, n_log_n)
    k_low, entropy_low = _classes_and_entropy(below, start, best, n_log_n)
    k_high, entropy_high = _classes_and_entropy(below, best, stop, n_log_n)
    # As in Weka, the cut is one of the candidates, and not one of the n - 1 gaps between rows.
    cost = np.log2(stop - start - 1) + k * np.log2(3.0) + np.log2(1 - 2 * 3.0**-k)
    cost += k_low * entropy_low + k_high * entropy_high - k * entropy
    return best if gain > cost else 0


@inlined
def _class_bits(below: Integers, start: int, stop: int, n_log_n: Floats) -> float:
    """The rows of an interval times their class entropy."""
    n_rows, bits = 0, 0.0
    for c in range(below.shape[1]):
        count = below[stop, c] - below[start, c]
        n_rows += count
        bits -= n_log_n[np.uint64(count)]
    return bits + n_log_n[np.uint64(n_rows)]


@kernel
def _classes_and_entropy(
    below: Integers, start: int, stop: int, n_log_n: Floats
) -> tuple[float, float]:
    present = 0.0
    for c in range(below.shape[1]):
        present += below[stop, c] > below[start, c]
    n_rows = _rows_below(below, stop) - _rows_below(below, start)
    return present, _class_bits(below, start, stop, n_log_n) / n_rows
