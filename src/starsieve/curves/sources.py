"""Give each source in a band, be it a survey, camera, sector or observer, its zero and weight.

A source is compared with the others at its own times where it overlaps them, so that a slow
change of the star is kept. Elsewhere its level is compared, which says little about a star that
changes slowly. It is moved only by a step that is significant.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.compiled import kernel

APART = "sources that hardly overlap in time differ, in zero point or as the star changed"

_SIGNIFICANT = 2.5
_WIDEST_GAP = 30.0  # days, across which the other sources are interpolated
_LEAST_POINTS, _LEAST_NIGHTS, _ENOUGH = 3, 5, 10
_BLOCKS = 6
# In magnitudes: the most that an instrument drifts, and the steps that a star is likelier to make
# than a zero point. A greater step is one between scales.
_DRIFT, _DRIFT_IN_SPACE, _STARS_OWN = 0.05, 0.1, (1.0, 8.0)
_LEAST_TO_WEIGH, _NOISIER, _AT_REST = 20, 2.0, 0.06


class Source(NamedTuple):
    """One of a star's sources of points. `survey` is "" unless its format was recognised."""

    name: str
    survey: str


class _Profile(NamedTuple):
    size: int
    level: float
    scatter: float
    jitter: float  # the scatter from one point to the next
    slow: float  # that of the levels of stretches of time, beyond chance
    middle: float
    span: float
    nights: int

    @property
    def weight(self) -> int:
        """How many independent points it is worth."""
        return min(self.size, 2 * self.nights)


def several_sources(source: Array, offsets: Integers) -> Iterator[tuple[int, slice]]:
    """The number and the points of each curve that has more than one source."""
    changes = np.flatnonzero(source[1:] != source[:-1]) + 1
    inside = np.searchsorted(changes, offsets[1:]) - np.searchsorted(changes, offsets[:-1], "right")
    for curve in np.flatnonzero(inside > 0).tolist():
        yield curve, slice(offsets[curve], offsets[curve + 1])


def align(
    time: Floats, value: Floats, error: Floats, source: Array, is_free: Mask
) -> tuple[float, bool]:
    """Put one sorted curve on the zero of its fullest source, and mend its errors, in place.

    `is_free` marks the sources, such as sectors, whose zero means nothing. Returns the greatest
    step that was removed, and whether one that could be the star's own was met.
    """
    members = _members(source)
    if len(members) > len(time) / _LEAST_POINTS:
        return 0.0, False
    profiles = {code: _Profile(*_profile(time[own], value[own])) for code, own in members.items()}
    first, *waiting = sorted(members, key=lambda code: (is_free[code], -profiles[code].weight))
    anchor, is_placed = profiles[first], source == first
    if is_free.all():  # one sector may have caught a slow star at rest
        anchor = anchor._replace(slow=max(profile.slow for profile in profiles.values()))
    greatest, is_doubtful = 0.0, False
    for is_last_pass in (False, False, True):  # a source may overlap only one that comes later
        for code in waiting.copy():
            own = members[code]
            overlap = _Overlap(*_overlap(time, value, is_placed, own))
            if overlap.gaps >= _LEAST_POINTS or is_last_pass:
                step, doubt = _step(profiles[code], anchor, overlap, is_free[code])
                value[own] -= step
                is_placed[own] = True
                waiting.remove(code)
                greatest, is_doubtful = max(greatest, abs(step)), is_doubtful or doubt
    if steadiest := _steadiest(profiles):
        for code, own in members.items():
            noise = _excess_noise(profiles[code], profiles[steadiest[0]])
            if noise and noise > _NOISIER * np.median(error[own]):
                error[own] = np.hypot(error[own], noise)
    return greatest, is_doubtful


def weigh_surveys(time: Floats, value: Floats, error: Floats, curve: Array, survey: Array) -> None:
    """Where one survey shows a star at rest, what another adds at the same dates is its own noise.

    The arrays hold all the bands of one star, and that noise is added to `error` in place.
    """
    members = _members(np.unique(curve * (survey.max() + 1) + survey, return_inverse=True)[1])
    profiles = {code: _Profile(*_profile(time[own], value[own])) for code, own in members.items()}
    for best in (members[code] for code in _steadiest(profiles)):
        for own in members.values():
            if survey[own[0]] == survey[best[0]]:
                continue
            start, end = max(time[own[0]], time[best[0]]), min(time[own[-1]], time[best[-1]])
            shared = [side[(time[side] >= start) & (time[side] <= end)] for side in (own, best)]
            if min(map(len, shared)) >= _LEAST_TO_WEIGH:
                scatter, least = (_level(value[side])[1] for side in shared)
                unstated = scatter**2 - least**2 - np.median(error[own]) ** 2
                if least < _AT_REST and scatter > 1.5 * least and unstated > 0:
                    error[own] = np.sqrt(error[own] ** 2 + min(float(unstated), _AT_REST**2))


def noisy_points(time: Floats, value: Floats, survey: Array) -> Mask:
    """The points of an aligned curve whose survey's noise would drown what another one shows."""
    members, is_noisy = _members(survey), np.zeros(len(time), bool)
    profiles = {code: _Profile(*_profile(time[own], value[own])) for code, own in members.items()}
    for best in _steadiest(profiles):
        for code, own in members.items():
            is_white = profiles[code].jitter > 0.6 * profiles[code].scatter
            is_noisy[own] = is_white and _excess_noise(profiles[code], profiles[best]) > 0
    return is_noisy & (is_noisy.mean() > 0.1)


class _Overlap(NamedTuple):
    """A source less the others at its times, which fall in so many `gaps` between their points."""

    step: float
    scatter: float
    gaps: int


def _step(own: _Profile, anchor: _Profile, overlap: _Overlap, is_free: bool) -> tuple[float, bool]:
    """What to take from a source's magnitudes, and whether the star may have made that step."""
    longer = max(own, anchor, key=lambda profile: profile.span)
    trend = 1.5 * longer.slow * abs(own.middle - anchor.middle) / max(longer.span, 1e-9)
    scatter = own.scatter if own.size >= _ENOUGH else max(own.scatter, anchor.scatter)
    chance = math.hypot(scatter / own.weight**0.5, anchor.scatter / anchor.weight**0.5)
    step, error = own.level - anchor.level, math.hypot(chance, own.slow, anchor.slow, trend)
    # An observer who follows eclipses or outbursts sees more than noise, and no fair sample.
    at_rest = 3 * math.hypot(own.jitter, anchor.scatter)
    error = max(error, own.scatter) if own.scatter > at_rest else error
    is_slow = max(own.slow, anchor.slow) > (_DRIFT_IN_SPACE if is_free else _DRIFT)
    is_sound = not is_slow and min(own.nights, anchor.nights) >= _LEAST_NIGHTS
    if overlap.gaps >= _LEAST_POINTS:
        n_fair = 1 if overlap.scatter > at_rest else overlap.gaps
        near = max(overlap.scatter, anchor.jitter) / n_fair**0.5
        if near < error or not is_sound:
            step, error, is_sound = overlap.step, near, True
    is_compared = overlap.gaps >= _ENOUGH
    is_significant = abs(step) > _SIGNIFICANT * error
    if is_free:
        is_taken = is_significant or is_compared or not is_slow
    else:
        is_flat = all(p.nights >= _ENOUGH and 2 * p.slow <= p.scatter for p in (own, anchor))
        is_credible = is_compared or is_flat or abs(step) < _STARS_OWN[0]
        is_taken = is_sound and is_significant and is_credible
    jitter = max(anchor.jitter, own.jitter) * (1 if own.size >= _ENOUGH else 3)
    is_plain = abs(step) > max(3 * chance, jitter, min(3 * anchor.scatter, _DRIFT))
    is_doubtful = is_plain and overlap.gaps < _LEAST_NIGHTS and (is_slow or not is_free)
    return step * (is_taken or abs(step) > _STARS_OWN[1]), is_doubtful


def _members(source: Array) -> dict[int, Integers]:
    order, sizes = np.argsort(source, kind="stable"), np.bincount(source)
    ends, codes = sizes.cumsum(), np.flatnonzero(sizes).tolist()
    return {code: order[ends[code] - sizes[code] : ends[code]] for code in codes}


def _steadiest(profiles: dict[int, _Profile]) -> list[int]:
    """The source with the least scatter among those that saw enough of the star, if any did."""
    fair = (c for c, p in profiles.items() if p.size >= _LEAST_TO_WEIGH and p.nights >= _ENOUGH)
    return sorted(fair, key=lambda code: profiles[code].scatter)[:1]


def _excess_noise(own: _Profile, best: _Profile) -> float:
    """The noise that makes a source scatter far more than the best one, or 0."""
    if own.size < _ENOUGH or min(own.scatter, own.jitter * 1.25) <= _NOISIER * best.scatter:
        return 0.0
    return min(own.jitter, math.sqrt(own.scatter**2 - best.scatter**2))


@kernel
def _level(values: Floats) -> tuple[float, float]:
    """A mean and a deviation that eclipses and wild points hardly move."""
    ordered, last = np.sort(values), len(values) - 1
    median = (ordered[last // 2] + ordered[(last + 1) // 2]) / 2
    scatter = (ordered[last - last // 4] - ordered[last // 4]) / 1.35
    total = 0.0
    for value in ordered:
        total += min(max(value - median, -1.5 * scatter), 1.5 * scatter)
    return median + total / len(values), scatter


@kernel
def _profile(time: Floats, value: Floats) -> tuple[Any, ...]:
    """The fields of a `_Profile`."""
    size, nights, night = len(time), 1, time[0]
    steps, nightly = np.zeros(max(size - 1, 1)), np.zeros(size)
    for i in range(1, size):
        steps[i - 1] = value[i] - value[i - 1]
        if time[i] - night > 0.5:
            nightly[nights - 1], nights, night = steps[i - 1], nights + 1, time[i]
    level, scatter = _level(value)
    jitter, blocks, variance = _level(steps)[1] / 2**0.5, min(_BLOCKS, size // 2), 0.0
    for block in range(blocks):
        stretch = value[block * size // blocks : (block + 1) * size // blocks]
        variance += (_level(stretch)[0] - level) ** 2 / max(blocks - 1, 1)
    by_chance = jitter**2 / size
    if nights > _BLOCKS:  # the points of a night share its faults
        by_chance = max(by_chance, _level(nightly[: nights - 1])[1] ** 2 / 2 / nights)
    slow = max(variance - 1.5 * blocks * by_chance, 0.0) ** 0.5
    return size, level, scatter, jitter, slow, (time[0] + time[-1]) / 2, time[-1] - time[0], nights


@kernel
def _overlap(
    time: Floats, value: Floats, is_placed: Mask, own: Integers
) -> tuple[float, float, int]:
    """The fields of an `_Overlap` of the points `own` with those that are placed."""
    differences, count, gaps, counted = np.empty(len(own)), 0, 0, -1
    before, after = -1, own[0]
    while after > 0 and not is_placed[after] and time[own[0]] - time[after] < _WIDEST_GAP:
        after -= 1
    for point in own:
        while after < len(time) and (after < point or not is_placed[after]):
            if time[after] - time[point] > _WIDEST_GAP:
                break
            if is_placed[after]:
                before = after
            after += 1
        if before < 0 or after == len(time) or not is_placed[after]:
            continue
        gap = time[after] - time[before]
        if gap <= _WIDEST_GAP:
            share = (time[point] - time[before]) / max(gap, 1e-12)
            between = value[before] + share * (value[after] - value[before])
            differences[count], count = value[point] - between, count + 1
            gaps, counted = gaps + (before != counted), before
    if not count:
        return 0.0, 0.0, 0
    step, scatter = _level(differences[:count])
    return step, scatter, gaps
