"""Take out what must not change a class: rows given twice, and where time is counted from."""

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import kernel
from starsieve.curves import LightCurves

TICKS_A_DAY = 1e7  # coarser than the rounding of a full Julian date, finer than any exposure


def canonical(curves: LightCurves) -> LightCurves:
    time, value, error = np.empty((3, len(curves.time)))
    offsets = _copy_once(
        curves.time, curves.value, curves.error, curves.offsets, time, value, error
    )
    kept = slice(offsets[-1])
    return LightCurves(time[kept], value[kept], error[kept], offsets, curves.ids, curves.status)


@kernel
def _copy_once(
    time: Floats,
    value: Floats,
    error: Floats,
    offsets: Integers,
    new_time: Floats,
    new_value: Floats,
    new_error: Floats,
) -> Integers:
    new_offsets, kept = np.zeros(len(offsets), np.int64), 0
    for star in range(len(offsets) - 1):
        first = offsets[star]
        for i in range(first, offsets[star + 1]):
            if i == first or time[i] != time[i - 1] or value[i] != value[i - 1]:
                new_time[kept] = np.rint((time[i] - time[first]) * TICKS_A_DAY) / TICKS_A_DAY
                new_value[kept], new_error[kept] = value[i], error[i]
                kept += 1
        new_offsets[star + 1] = kept
    return new_offsets
