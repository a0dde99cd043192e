"""The one cleaning step that every reader ends in."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import inlined, kernel
from starsieve.curves.bands import offsets_of

OK = "ok"
MIN_POINTS = 10
MAX_POINTS = 10_000_000
TOO_FEW = "too few points"
TOO_LONG = f"too many points: the limit is {MAX_POINTS:,} a star. Bin the curve or split it."
MIXED_TIMES = (
    "time systems differ: its times count from different zeros. Convert them to full Julian "
    "dates, or name each time column for what it holds, as in MJD or HJD-2450000."
)
_IF_SECONDS = 'If they are seconds, name the column "time [s]", or add `columns="time=NAME[s]"`.'
_DIFFERENCE = (
    "flux not positive: these are differences from a reference image. Give the star's brightness "
    "there with --reference-mag (in Python, reference_mag). A plain column of flux needs its "
    "unit for that, as in 'flux [uJy]'."
)

# Why a point is dropped.
KEPT, UPPER_LIMIT, FLAGGED, NO_FLUX, MISSING, PLACEHOLDER, NO_ERROR = range(7)
BAD_EXPOSURE, STRAY, REPEATED = range(7, 10)
BELOW_ZERO, FAR_BELOW_ZERO = range(10, 12)  # by three errors and by five; they count as NO_FLUX
REASONS = (
    *("kept", "upper limit", "flagged by the survey", "flux not above zero", "no time or value"),
    *("placeholder such as 99.99", "no usable error", "bad exposure", "stray time", "repeated"),
)

THREE_SIGMA = 1.0857 / 3  # the error of a magnitude that is barely a detection
# No star is this bright or faint, and no measurement this poor.
_IMPOSSIBLE_MAGNITUDE, _IMPOSSIBLE_ERROR = 50.0, 9.99
_ASAS_UNMEASURED = 29.999
_CENTURY, _FIRST_DATE, _LATEST_DATE = 36_525.0, 2.2e6, 3e6
LAST_MJD = 70_000.0  # in 2050


class Cleaned(NamedTuple):
    time: Floats
    value: Floats
    error: Floats
    camera: Array
    offsets: Integers
    counts: Integers  # curves by `REASONS`
    below: Integers  # curves by `BELOW_ZERO` and `FAR_BELOW_ZERO`
    spans: Floats  # of each curve: its first time, its last, and 1 if the magnitude varies


def clean(columns: Sequence[Array], offsets: Integers) -> Cleaned:
    """Drop the unusable points of each curve and sort the rest. The arrays are overwritten.

    `columns` are time, magnitude, error, the reader's reason to drop a point, and camera. Sorting
    is by the first three, so that any order of the same rows gives the same arrays.
    """
    time, value, error, reasons, camera = columns
    counts = np.zeros((len(offsets) - 1, FAR_BELOW_ZERO + 1), np.int64)
    spans, scratch = np.zeros((len(counts), 3)), np.empty((4, np.diff(offsets).max(initial=0)))
    _clean(time, value, error, camera, reasons, offsets, counts, spans, scratch)
    ends = offsets_of(counts[:, KEPT])
    time, value, error, camera = (column[: ends[-1]] for column in (time, value, error, camera))
    counts, below = np.hsplit(counts, [BELOW_ZERO])
    counts[:, NO_FLUX] += below.sum(axis=1)
    return Cleaned(time, value, error, camera, ends, counts, below, spans)


def clean_again(cleaned: Cleaned, reasons: Array) -> Cleaned:
    """Drop more points for these `reasons` and sort once more, adding to the counts."""
    again = clean([*cleaned[:3], reasons, cleaned.camera], cleaned.offsets)
    again.counts[:, 1:] += cleaned.counts[:, 1:]
    return again._replace(below=cleaned.below)


def statuses(counts: Integers, spans: Floats) -> list[str]:
    """For each cleaned curve "ok", or why it can get no class."""
    kept, (first, last, varies) = counts[:, KEPT], spans.T
    status = [OK] * len(counts)
    doubtful = (kept < MIN_POINTS) | (kept > MAX_POINTS) | (counts[:, STRAY] > 0)
    doubtful |= _are_not_days(first, last)
    for star in np.flatnonzero(doubtful | (varies == 0) | (first == last)):
        status[star] = _status(counts[star].tolist(), *spans[star])
    return status


def differences(counts: Integers, below: Integers, star: Integers) -> dict[int, str]:
    """The refusal of each star whose curves, one a band, hold changes of flux and not its light.

    A transient is not among them: where it is not detected, its flux is zero within the errors.
    """
    least = np.maximum(2, 0.03 * (counts.sum(axis=1) - counts[:, MISSING]))
    is_negative = (below[:, 1] > least) | (
        below.sum(axis=1) > np.maximum(least, counts[:, KEPT] / 2)
    )
    kept, dark = (np.bincount(star, counts[:, reason]) for reason in (KEPT, NO_FLUX))
    is_noise = (kept < MIN_POINTS) & (dark > 0.4 * (kept + dark))
    return dict.fromkeys([*star[is_negative], *np.flatnonzero(is_noise)], _DIFFERENCE)


def _are_not_days(first: Any, last: Any) -> Any:
    """Are they too late for dates, or do they span a century without being Julian dates?"""
    is_too_long = (last - first > _CENTURY) & (first < _FIRST_DATE) & (last > LAST_MJD)
    return (last > _LATEST_DATE) | is_too_long


def _status(counts: list[int], first: float, last: float, varies: float) -> str:
    kept, total = counts[KEPT], sum(counts)
    if kept > MAX_POINTS:
        return TOO_LONG
    if _are_not_days(first, last):
        return f"times not in days: they reach {last:.0f}. {_IF_SECONDS}"
    if counts[STRAY] > max(kept / 10, 3):
        return f"{MIXED_TIMES} {_IF_SECONDS}"  # in seconds, a night's gap looks like a century
    if kept == 0 and counts[PLACEHOLDER] > total / 2:
        return "no magnitudes: the values are placeholders, or fluxes (name those with `columns=`)"
    if kept < MIN_POINTS:
        dropped = ", ".join(f"{n} {why}" for why, n in zip(REASONS, counts, strict=True) if n)
        detail = f" ({dropped})" if kept < total else ""
        return f"{TOO_FEW}: {kept} of the {MIN_POINTS} needed{detail}"
    if not varies:
        return "no variation: the magnitude is constant"
    return OK if last > first else "no variation: all points have one time"


@kernel
def _clean(
    time: Floats,
    value: Floats,
    error: Floats,
    camera: Array,
    reasons: Array,
    offsets: Integers,
    counts: Integers,
    spans: Floats,
    scratch: Floats,
) -> None:
    end = 0
    for star in range(len(offsets) - 1):
        first, last = offsets[star], offsets[star + 1]
        has_errors = _judge(
            time[first:last], value[first:last], error[first:last], reasons[first:last]
        )
        start, before, in_order = end, -np.inf, True
        for point in range(np.uint64(first), np.uint64(last)):  # unsigned places need no check
            if reasons[point] != KEPT:
                counts[star, reasons[point]] += 1
            elif has_errors and not 0.0 < error[point] < _IMPOSSIBLE_ERROR:
                counts[star, NO_ERROR] += 1
            else:
                to, now = np.uint64(end), time[point]
                time[to], value[to], camera[to] = now, value[point], camera[point]
                error[to] = error[point] if has_errors else np.nan
                if now <= before:
                    in_order = in_order and not _precedes(time, value, error, end, end - 1)
                end, before = end + 1, now
        if end == start:
            continue
        if not in_order:
            _sort(time[start:end], value[start:end], error[start:end], camera[start:end], scratch)
        early, size = _without_strays(time[start:end])
        for point in range(start, start + size if early else start):
            time[point], value[point] = time[point + early], value[point + early]
            error[point], camera[point] = error[point + early], camera[point + early]
        counts[star, KEPT], counts[star, STRAY], end = size, end - start - size, start + size
        spans[star, 0], spans[star, 1] = time[start], time[end - 1]
        for point in range(start + 1, end):
            if value[point] != value[start]:
                spans[star, 2] = 1
                break


@kernel
def _judge(time: Floats, value: Floats, error: Floats, reasons: Array) -> bool:
    """Mark the points without a real time and value. Do most of the others have an error?"""
    kept = with_error = dark = 0
    for point in range(len(time)):
        size = abs(value[point])
        if reasons[point] != KEPT:
            dark += reasons[point] == NO_FLUX or reasons[point] >= BELOW_ZERO
        elif not (abs(time[point]) < np.inf and size < np.inf):
            reasons[point] = MISSING
        elif size >= _IMPOSSIBLE_MAGNITUDE or abs(size - _ASAS_UNMEASURED) < 1e-5:
            reasons[point] = PLACEHOLDER
        else:
            kept += 1
            with_error += 0.0 < error[point] < _IMPOSSIBLE_ERROR
    if 4 * dark > kept:  # so many fluxes are noise about zero that as many lie just above it
        for point in range(len(time)):
            if reasons[point] == KEPT and error[point] > THREE_SIGMA:
                reasons[point] = UPPER_LIMIT
    return 2 * with_error > kept


@kernel
def _without_strays(time: Floats) -> tuple[int, int]:
    """The start and size of the bulk of sorted times, which a century's gap or a lone 0 ends."""
    first, last = 0, len(time) - 1
    if time[last] - time[0] > _CENTURY:
        first = last = len(time) // 2
        while first > 0 and time[first] - time[first - 1] < _CENTURY:
            first -= 1
        while last < len(time) - 1 and time[last + 1] - time[last] < _CENTURY:
            last += 1
    if last - first >= MIN_POINTS and time[first] == 0:
        first += time[first + 1] > max(1000.0, time[last] - time[first + 1])
    return first, last + 1 - first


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
