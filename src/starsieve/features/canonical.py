"""Take out what must not change a class: rows given twice, and where time is counted from."""

from dataclasses import replace

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import kernel
from starsieve.curves import AllBands, LightCurves

TICKS_A_DAY = 1e7  # coarser than the rounding of a full Julian date, finer than any exposure


def canonical(curves: LightCurves) -> LightCurves:
    every = curves.all_bands
    numbers, codes = np.empty((3, len(every.time))), np.empty((2, len(every.time)), np.int16)
    ends, main_ends = _copy_once(*every.columns, every.offsets, numbers, codes)
    (time, value, error), (band, camera) = numbers[:, : ends[-1]], codes[:, : ends[-1]]
    every = AllBands(time, value, error, band, camera, ends, every.usable)
    if main_ends[-1] < ends[-1]:
        time, value, error = (column[band == 0] for column in (time, value, error))
    bands = curves._bands and every
    return replace(curves, time=time, value=value, error=error, offsets=main_ends, _bands=bands)


@kernel
def _copy_once(
    time: Floats,
    value: Floats,
    error: Floats,
    band: Array,
    camera: Array,
    offsets: Integers,
    numbers: Floats,
    codes: Array,
) -> Integers:
    """Returns the offsets of the kept points: of all bands, and of the main one."""
    ends, kept, in_main = np.zeros((2, len(offsets)), np.int64), np.uint64(0), 0
    for star in range(len(offsets) - 1):
        first, last = np.uint64(offsets[star]), np.uint64(offsets[star + 1])
        before = (np.nan, np.nan, band.dtype.type(0))
        for i in range(first, last):
            row = time[i], value[i], band[i]
            if row != before:
                numbers[0, kept] = np.rint((time[i] - time[first]) * TICKS_A_DAY) / TICKS_A_DAY
                numbers[1, kept], numbers[2, kept] = value[i], error[i]
                codes[0, kept], codes[1, kept] = band[i], camera[i]
                kept += np.uint64(1)
                in_main += band[i] == 0
            before = row
        ends[0, star + 1], ends[1, star + 1] = kept, in_main
    return ends
