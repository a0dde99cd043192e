"""Find the strongest transit in a dense curve, and ask whether a planet could make it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Mask
from starsieve.curves import LightCurves
from starsieve.findings.baseline import Baseline, fit_baseline, redness
from starsieve.findings.dense import (
    FEWEST_POINTS,
    HALF_HOUR,
    binned,
    cadence_of,
    dense_stars,
    scatter,
)
from starsieve.findings.folding import strongest_dip
from starsieve.parallel import thread_map

LONGEST_SPAN = 1600.0  # days that are searched
LEAST_SNR, LEAST_ALONE = 6.3, 9.0  # of a series of transits, and of a single one
DEEPEST, DEEPEST_PLANET = 0.1, 0.03  # shares of the light
BRIGHTEST_PLANET = 5e-4  # magnitudes: a deeper secondary eclipse takes a star
DIFFERS = 4.5  # standard deviations, for a secondary eclipse and for odd against even
SINGLE, TWO_ONLY = "single transit", "only two transits, so the period may be a multiple"
UNEVEN, SECONDARY = "odd and even transits differ", "transit has a secondary eclipse"


@dataclass(frozen=True)
class Transit:
    """A short dip that repeats, or a single one.

    Attributes
    ----------
    period : float or None
        Days. None for a single transit.
    epoch, duration : float
        The middle of one transit, and the days that it takes at half its depth.
    depth : float
        The share of the light that is lost in the middle.
    snr : float
        The depth over its error, given the scatter on the scale of the duration.
    n_transits : int
    like_a_planet : bool
        Whether it is shallow, and shows no sign of a second star.
    cautions : list of str
    """

    period: float | None
    epoch: float
    duration: float
    depth: float
    snr: float
    n_transits: int
    like_a_planet: bool
    cautions: list[str]


class Box(NamedTuple):
    period: float  # infinite for a single transit
    epoch: float
    length: float

    def fold(self, time: Floats) -> tuple[Floats, Floats]:
        """The number of each point's nearest transit, and its days from the middle of that."""
        number = np.rint((time - self.epoch) / self.period)
        return number, time - self.epoch - (number * self.period if number.any() else 0)

    def holds(self, time: Floats) -> Mask:
        return np.abs(self.fold(time)[1]) < self.length / 2

    def covers(self, time: Floats) -> Mask:
        """Like `holds`, with a margin for the edges."""
        return np.abs(self.fold(time)[1]) < 0.75 * self.length + HALF_HOUR


def find_transits(curves: LightCurves, n_jobs: int | None = None) -> dict[int, Transit]:
    """Find the strongest transit in each curve that runs day and night.

    Parameters
    ----------
    curves : LightCurves
        Best as `detrend` leaves them.
    n_jobs : int, optional
        Threads, by default one a core.

    Returns
    -------
    dict
        The `Transit` of each star that has a significant one, by the star's position.

    Examples
    --------
    >>> time = np.arange(0, 27, 0.02)
    >>> magnitude = np.random.default_rng(0).normal(12, 0.001, len(time))
    >>> magnitude[(time - 1) % 3.5 < 0.12] += 0.011
    >>> transit = find_transits(LightCurves.from_arrays([(time, magnitude)]))[0]
    >>> round(transit.period, 1), round(transit.depth, 2)
    (3.5, 0.01)
    """
    stars = dense_stars(curves).tolist()
    found = thread_map(lambda at: _strongest(*curves.curve(at)[:2]), stars, n_jobs)
    return {star: transit for star, transit in zip(stars, found, strict=True) if transit}


def without_transits(curves: LightCurves, transits: dict[int, Transit]) -> LightCurves:
    """The curves less the points that these transits cover, which do not count as dropped."""
    every = curves.all_bands
    keep = np.ones(len(every.time), bool)
    for star, transit in transits.items():
        points = slice(*every.offsets[star : star + 2])
        box = Box(transit.period or np.inf, transit.epoch, transit.duration)
        keep[points] = ~box.covers(every.time[points])
    kept = curves.keep_points(keep)
    kept._notes["counts"][:, 1:] = curves._notes["counts"][:, 1:]
    return kept


def _strongest(time: Floats, value: Floats) -> Transit | None:
    ends = np.searchsorted(time, time + LONGEST_SPAN)
    first = (ends - np.arange(len(time))).argmax()
    time, value = binned(time[first : ends[first]], value[first : ends[first]], HALF_HOUR)
    if len(time) < FEWEST_POINTS:
        return None
    baseline = fit_baseline(time, value)
    rest = value - baseline.at(time)
    rest = np.maximum(rest, -3 * scatter(rest))  # a flare must not cancel a dip
    box = _refined(time, rest, Box(*strongest_dip(time, rest)))
    times, snrs, weights = _each_dip(time, value - baseline.at(time, plain=True), box)
    if not len(times):
        return None
    best = int(snrs.argmax())
    others = np.arange(len(times)) != best
    together, without_best = (
        snrs[some] @ weights[some] / (np.linalg.norm(weights[some]) + 1e-30)
        for some in (slice(None), others)
    )
    if together > LEAST_SNR and without_best > max(3.5, 0.1 * together):
        return _vetted(time, value, box, len(times))
    if snrs[best] > LEAST_ALONE:
        return _vetted(time, value, _refined(time, rest, Box(np.inf, times[best], box.length)), 1)
    return None


def _refined(time: Floats, rest: Floats, box: Box) -> Box:
    """The best box close to this one, with its epoch at the middle transit."""
    number, offset = box.fold(time)
    if not (near := np.abs(offset) < 1.3 * box.length + HALF_HOUR).any():
        return box
    middle = np.rint(number[near].mean())
    number, offset, rest = number[near] - middle, offset[near], rest[near]
    shifts = box.length / 10 * np.array([0, -1, 1, -2, 2, -3, 3, -4, 4])
    lengths = box.length * np.array([1, 0.9, 1.15, 0.75, 1.35, 1.6])
    epoch, best = box.epoch + (middle and middle * box.period), (-np.inf, box)
    for stretch in shifts / np.abs(number).max() if number.any() else [0]:
        order = np.argsort(moved := offset - stretch * number)
        sums, counts = _in_boxes(moved[order], rest[order], shifts[:, None], lengths)
        scores = sums / np.sqrt(np.maximum(counts, 1))
        if scores.max() > best[0]:
            at, wide = np.unravel_index(scores.argmax(), scores.shape)
            best = scores.max(), Box(box.period + stretch, epoch + shifts[at], lengths[wide])
    return best[1]


def _in_boxes(
    place: Floats, rest: Floats, middles: Floats, length: Floats | float
) -> tuple[Floats, Floats]:
    """The sum and the count of the points in each box. `place` ascends."""
    total = np.append(0, rest.cumsum())
    first, last = (np.searchsorted(place, middles + side * length) for side in (-0.5, 0.5))
    return total[last] - total[first], 1.0 * (last - first)


def _each_dip(time: Floats, rest: Floats, box: Box) -> tuple[Floats, Floats, Floats]:
    """The time, signal-to-noise and weight of each transit that is seen with both its sides.

    The noise is that of the days around it, where those are more restless than most.
    """
    times = box.epoch + box.period * np.unique(box.fold(time)[0][box.holds(time)])
    reach = box.length + 2 * HALF_HOUR
    sides = [_in_boxes(time, rest, times + side * reach, reach)[1] for side in (-1, 1)]
    times = times[np.minimum(*sides) > 0]
    sums, counts = _in_boxes(time, rest, times, box.length)
    if counts.sum() <= 1.5 * len(times):  # too short for this cadence
        return times[:0], times[:0], times[:0]
    out = ~box._replace(length=min(2 * box.length, box.period / 3)).covers(time)
    boxes, sizes = _in_boxes(time[out], rest[out], time[out], box.length)
    chance = boxes / np.sqrt(sizes)
    usual = max(scatter(chance), 0.8 * scatter(rest))
    nearby = _in_boxes(time[out], np.minimum(chance**2, (5 * usual) ** 2), times, 4.0)
    noise = np.maximum(np.sqrt(nearby[0] / np.maximum(nearby[1], 1)), usual)
    return times, sums / np.sqrt(np.maximum(counts, 1)) / noise, np.sqrt(counts) / noise


def _vetted(time: Floats, value: Floats, box: Box, n_transits: int) -> Transit | None:
    """The transit as measured against a baseline that has not seen it, unless it is no transit."""
    inside, out = box.holds(time), ~box.covers(time)
    baseline = fit_baseline(time, value, ~out)
    rest = value - baseline.at(time)
    width = max(round(box.length / cadence_of(time)), 1)
    noise = scatter(rest[out]) * max(redness(rest[out], width), 1)
    depth, error = rest[inside].mean(), noise / np.sqrt(inside.sum())
    if np.median([np.roll(rest, step)[inside] for step in (-1, 0, 1)], 0).mean() < 0.6 * depth:
        return None  # mostly lone points, such as a thruster leaves
    number, offset = box.fold(time)
    middles, elsewhere, errors = _rest_of_fold(offset[out], rest[out] / noise, box, inside.sum())
    centre = np.abs(offset) < box.length / 4  # where a catalogue measures the depth
    share = 1 - 10 ** (-0.4 * max(rest[centre].mean() if centre.sum() > 2 else 0, depth))
    # What the baseline leaves of a restless star shows as bumps, and as dips all round the fold.
    wobble, bump = scatter(elsewhere), -elsewhere.min()
    least = max(LEAST_SNR, 5 * wobble, 20 * (wobble - 1.5), 1.5 * bump)
    if n_transits <= 2:
        waves = (np.hypot(*wave[1:]) for wave in baseline.waves if wave[0] > 1)
        least = max(least, 8 * (bump - 3), max(waves, default=0) / error)
    if depth / error < least or share > DEEPEST or box.length > 0.2 * box.period:
        return None
    cautions = {1: [SINGLE], 2: [TWO_ONLY]}.get(n_transits, [])
    is_binary, in_step = False, 0.0
    if n_transits > 1:
        if (in_step := _wave_in_step(baseline, box.period)) > depth:  # part of a wave, not a dip
            return None
        if _are_uneven(rest[inside], number[inside], noise):
            cautions.append(UNEVEN)
        # Away from phase 0.5 it must be surer, and may as well be another planet.
        is_opposite = np.abs(middles) > box.period / 2 - box.length
        at = (elsewhere - 3 * ~is_opposite).argmax()
        is_second = elsewhere[at] - 3 * ~is_opposite[at] > DIFFERS * max(scatter(elsewhere), 1)
        if is_second and _repeats(time, rest / noise, box._replace(epoch=box.epoch + middles[at])):
            cautions.append(SECONDARY)
            is_binary = elsewhere[at] * errors[at] * noise > BRIGHTEST_PLANET
    is_binary |= UNEVEN in cautions or in_step > max(0.2 * depth, BRIGHTEST_PLANET)
    return Transit(
        float(box.period) if n_transits > 1 else None,
        float(box.epoch),
        float(box.length),
        float(share),
        float(depth / error),
        n_transits,
        bool(share < DEEPEST_PLANET and not is_binary),
        cautions,
    )


def _rest_of_fold(
    offset: Floats, rest: Floats, box: Box, n_inside: int
) -> tuple[Floats, Floats, Floats]:
    """The place, signal-to-noise and error of boxes like the transit's, all round the fold."""
    order = np.argsort(offset)
    middles = np.arange(offset.min(), offset.max(), box.length / 4)
    sums, counts = _in_boxes(offset[order], np.maximum(rest[order], -4), middles, box.length)
    full = counts >= min(n_inside / 3, counts.max())
    return middles[full], sums[full] / np.sqrt(counts[full]), 1 / np.sqrt(counts[full])


def _wave_in_step(baseline: Baseline, period: float) -> float:
    """The amplitude of the greatest wave that keeps time with the period, or with twice it."""
    harmonics, span = np.arange(1, 13) / (2 * period), np.ptp(baseline.time)
    in_step = (wave for wave in baseline.waves if np.abs(harmonics - wave[0]).min() * span < 0.1)
    return max((np.hypot(sine, cosine) for _, sine, cosine in in_step), default=0.0)


def _are_uneven(depths: Floats, number: Floats, noise: float) -> bool:
    """Whether odd and even transits differ by more than noise, spots and sampling explain."""
    odd, even = depths[number % 2 == 1], depths[number % 2 == 0]
    if not (len(odd) and len(even)):
        return False
    numbers, transit, counts = np.unique(number, return_inverse=True, return_counts=True)
    off = np.bincount(transit, depths) / counts - np.where(numbers % 2, odd.mean(), even.mean())
    # Among few transits, only the points show how much the sampling matters.
    usual = (
        np.sqrt(counts @ off**2 / (len(off) - 2)) if len(off) > 5 else min(odd.std(), even.std())
    )
    error = max(noise, usual) * np.sqrt(1 / len(odd) + 1 / len(even))
    return bool(abs(odd.mean() - even.mean()) > max(DIFFERS * error, 0.05 * depths.mean()))


def _repeats(time: Floats, rest: Floats, box: Box) -> bool:
    """Whether the box stays significant without its deepest dip."""
    numbers = np.unique(box.fold(time)[0][box.holds(time)])
    sums, counts = _in_boxes(time, rest, box.epoch + box.period * numbers, box.length)
    others = np.argsort(sums)[:-1]
    return bool(sums[others].sum() > 3 * np.sqrt(counts[others].sum()))
