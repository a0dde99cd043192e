"""The one cleaning step that every reader ends in."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import inlined, kernel
from starsieve.curves.bands import offsets_of

OK = "ok"
MIN_POINTS = 10
MAX_POINTS = 10_000_000
TOO_FEW = "too few points"
TOO_LONG = f"too many points: the limit is {MAX_POINTS:,} a star. Bin the curve or split it."

# Why a point is dropped. A reader gives the first three, and cleaning finds the others.
KEPT, UPPER_LIMIT, FLAGGED, NO_FLUX, MISSING, PLACEHOLDER, NO_ERROR, BAD_EXPOSURE = range(8)
REASONS = (
    "kept",
    "upper limit",
    "flagged by the survey",
    "flux not above zero",
    "no time or value",
    "placeholder such as 99.99",
    "no usable error",
    "bad exposure",
)

# No star is this bright or faint, and no measurement this poor.
_IMPOSSIBLE_MAGNITUDE = 50.0
_IMPOSSIBLE_ERROR = 9.99
_ASAS_UNMEASURED = 29.999
# Among Julian or modified Julian dates, a negative time is a mistake.
_EARLIEST_DATE = 10_000.0


class Cleaned(NamedTuple):
    time: Floats
    value: Floats
    error: Floats
    camera: Array
    offsets: Integers
    counts: Integers  # curves by `REASONS`
    varies: Array  # of each curve: its time, and its value


def clean(
    time: Floats,
    value: Floats,
    error: Floats,
    offsets: Integers,
    reasons: Array | None = None,
    camera: Array | None = None,
) -> Cleaned:
    """Drop the unusable points of each curve and sort the rest. The arrays are overwritten.

    `reasons` marks the points that the reader has rejected. Sorting is by time, value and
    error, so that any order of the same rows gives the same arrays.
    """
    if reasons is None:
        reasons = np.zeros(len(time), np.uint8)
    if camera is None:
        camera = np.zeros(len(time), np.int16)
    counts = np.zeros((len(offsets) - 1, len(REASONS)), np.int64)
    varies = np.zeros((len(counts), 2), np.bool_)
    scratch = np.empty((4, int(np.diff(offsets).max(initial=0))))
    _clean(time, value, error, camera, reasons, offsets, counts, varies, scratch)
    ends = offsets_of(counts[:, KEPT])
    time, value, error, camera = (column[: ends[-1]] for column in (time, value, error, camera))
    return Cleaned(time, value, error, camera, ends, counts, varies)


def statuses(counts: Integers, varies: Array) -> list[str]:
    """For each cleaned curve "ok", or why it can get no class."""
    kept = counts[:, KEPT]
    status = [OK] * len(counts)
    doubtful = (kept < MIN_POINTS) | (kept > MAX_POINTS) | ~varies.all(axis=1)
    for star in np.flatnonzero(doubtful | (counts[:, NO_FLUX] > 0)):
        status[star] = _status(counts[star].tolist(), *varies[star])
    return status


def _status(counts: list[int], time_varies: bool, value_varies: bool) -> str:
    kept, total = counts[KEPT], sum(counts)
    if kept > MAX_POINTS:
        return TOO_LONG
    if counts[NO_FLUX] > 0.4 * (kept + counts[NO_FLUX]):
        return (
            f"flux not positive: {counts[NO_FLUX]} of {total} are zero or negative. "
            "If they are differences, add the reference flux."
        )
    if kept == 0 and counts[PLACEHOLDER] > total / 2:
        return "no magnitudes: the values are placeholders, or fluxes (name those with --columns)"
    if kept < MIN_POINTS:
        dropped = ", ".join(f"{n} {why}" for why, n in zip(REASONS, counts, strict=True) if n)
        detail = f" ({dropped})" if kept < total else ""
        return f"{TOO_FEW}: {kept} of the {MIN_POINTS} needed{detail}"
    if not value_varies:
        return "no variation: the magnitude is constant"
    return OK if time_varies else "no variation: all points have one time"


@kernel
def _clean(
    time: Floats,
    value: Floats,
    error: Floats,
    camera: Array,
    reasons: Array,
    offsets: Integers,
    counts: Integers,
    varies: Array,
    scratch: Floats,
) -> None:
    end = 0
    for star in range(len(offsets) - 1):
        first, last = offsets[star], offsets[star + 1]
        has_errors = _judge(
            time[first:last], value[first:last], error[first:last], reasons[first:last]
        )
        start = end
        in_order = True
        for point in range(first, last):
            reason = reasons[point]
            if reason == KEPT and has_errors and not 0.0 < error[point] < _IMPOSSIBLE_ERROR:
                counts[star, NO_ERROR] += 1
            elif reason != KEPT:
                counts[star, reason] += 1
            else:
                time[end], value[end] = time[point], value[point]
                error[end] = error[point] if has_errors else np.nan
                camera[end] = camera[point]
                if end > start and time[end] <= time[end - 1]:
                    in_order = in_order and not _precedes(time, value, error, end, end - 1)
                end += 1
        counts[star, KEPT] = end - start
        if not in_order:
            _sort(time[start:end], value[start:end], error[start:end], camera[start:end], scratch)
        for point in range(start + 1, end):
            if value[point] != value[start]:
                varies[star, 0], varies[star, 1] = time[end - 1] > time[start], True
                break


@kernel
def _judge(time: Floats, value: Floats, error: Floats, reasons: Array) -> bool:
    """Mark the points without a real time and value. Do most of the others have an error?"""
    negative = early = 0
    for point in range(len(time)):
        negative += time[point] < 0.0
        early += time[point] < _EARLIEST_DATE
    stray_dates = early == negative and 2 * negative < len(time)
    kept = with_error = 0
    for point in range(len(time)):
        if reasons[point] != KEPT:
            continue
        size = abs(value[point])
        if not (abs(time[point]) < np.inf and size < np.inf):
            reasons[point] = MISSING
        elif (
            size >= _IMPOSSIBLE_MAGNITUDE
            or abs(size - _ASAS_UNMEASURED) < 1e-5
            or (stray_dates and time[point] < 0.0)
        ):
            reasons[point] = PLACEHOLDER
        else:
            kept += 1
            with_error += 0.0 < error[point] < _IMPOSSIBLE_ERROR
    return 2 * with_error > kept


@inlined
def _precedes(time: Floats, value: Floats, error: Floats, one: int, other: int) -> bool:
    if time[one] != time[other]:
        return time[one] < time[other]
    if value[one] != value[other]:
        return value[one] < value[other]
    return error[one] < error[other]


@kernel
def _sort(time: Floats, value: Floats, error: Floats, camera: Array, scratch: Floats) -> None:
    """Merge neighbouring ascending runs until one is left: surveys give a few long ones."""
    size = len(time)
    start = 0
    while True:
        middle = start + 1
        while middle < size and not _precedes(time, value, error, middle, middle - 1):
            middle += 1
        if middle >= size:
            if start == 0:
                return
            start = 0
            continue
        end = middle + 1
        while end < size and not _precedes(time, value, error, end, end - 1):
            end += 1
        left, right = start, middle
        for place in range(start, end):
            if right < end and (left == middle or _precedes(time, value, error, right, left)):
                taken, right = right, right + 1
            else:
                taken, left = left, left + 1
            scratch[0, place], scratch[1, place] = time[taken], value[taken]
            scratch[2, place], scratch[3, place] = error[taken], camera[taken]
        for place in range(start, end):
            time[place], value[place] = scratch[0, place], scratch[1, place]
            error[place], camera[place] = scratch[2, place], scratch[3, place]
        start = end if end < size else 0
