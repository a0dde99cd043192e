"""Take out what must not change a class: rows given twice, and where time is counted from."""

from dataclasses import replace

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import kernel
from starsieve.curves import LightCurves

TICKS_A_DAY = 1e7  # coarser than the rounding of a full Julian date, finer than any exposure


def canonical(curves: LightCurves) -> LightCurves:
    every = curves.all_bands
    time, kept = np.empty(len(every.time)), np.empty(len(every.time), bool)
    offsets = _from_first_point(every.time, every.value, every.band, every.offsets, time, kept)
    if every.time is curves.time and offsets[-1, 0] == len(time):
        return replace(curves, time=time, _bands=curves._bands and replace(every, time=time))
    time, value, error, band, camera = (c[kept] for c in (time, *every.columns[1:]))
    ends, main_ends = offsets.T.copy()
    every = replace(
        every, time=time, value=value, error=error, band=band, camera=camera, offsets=ends
    )
    time, value, error = (column[band == 0] for column in (time, value, error))
    return replace(curves, time=time, value=value, error=error, offsets=main_ends, _bands=every)


@kernel
def _from_first_point(
    time: Floats, value: Floats, band: Array, offsets: Integers, new_time: Floats, kept: Array
) -> Integers:
    """Returns the offsets of the kept points: of all bands, and of the main one."""
    ends, count, in_main = np.zeros((len(offsets), 2), np.int64), 0, 0
    for star in range(len(offsets) - 1):
        first = offsets[star]
        for i in range(first, offsets[star + 1]):
            new_time[i] = np.rint((time[i] - time[first]) * TICKS_A_DAY) / TICKS_A_DAY
            kept[i] = i == first or time[i] != time[i - 1] or value[i] != value[i - 1]
            kept[i] |= band[i] != band[i - 1]
            count += kept[i]
            in_main += kept[i] and band[i] == 0
        ends[star + 1, 0], ends[star + 1, 1] = count, in_main
    return ends
