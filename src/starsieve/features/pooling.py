"""Lay a star's bands over its main one, so that a few points in each make one fuller curve."""

import math

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import kernel, subroutine
from starsieve.curves import OK, LightCurves
from starsieve.numerics import median, sorting

ENOUGH = 100  # points; a main band this full gains less from the others than they blur it
LEAST = 10
ROUNDS = 4
GAIN_PRIOR = 0.3  # the deviation of a band's amplitude, over the star's, before the data are seen


def pool(curves: LightCurves) -> LightCurves:
    """One curve a star: each band less its median, scaled to the main band's amplitude."""
    if not curves.all_bands.band.any():
        return curves
    return _pooled(curves, np.full(len(curves), np.nan))[0]


def pool_in_phase(curves: LightCurves, periods: Floats) -> tuple[LightCurves, Floats]:
    """Like `pool`, but the bands are matched on the folded curve.

    Also returns stars by bands by 2: each band's amplitude over the main one's, and its error.
    """
    if not curves.all_bands.band.any():
        return curves, np.full((len(curves), 1, 2), np.nan)
    return _pooled(curves, periods)


def _pooled(curves: LightCurves, periods: Floats) -> tuple[LightCurves, Floats]:
    every = curves.all_bands
    gains = np.full((len(curves), every.band.max() + 1, 2), np.nan)
    points = np.empty((3, len(every.time)))
    columns = every.time, every.value, every.error, every.band
    offsets = _pool(*columns, every.offsets, periods, points, gains)
    status = np.where(every.usable, OK, np.array(curves.status, object)).tolist()
    time, value, error = points[:, : offsets[-1]]
    return LightCurves(time, value, error, offsets, curves.ids, status), gains


@kernel
def _pool(
    time: Floats,
    value: Floats,
    error: Floats,
    band: Array,
    offsets: Integers,
    periods: Floats,
    out: Floats,
    gains: Floats,
) -> Integers:
    ends = np.zeros(len(offsets), np.int64)
    for star in range(len(periods)):
        own = slice(offsets[star], offsets[star + 1])
        t, m, e, b = time[own], value[own], error[own], band[own]
        end = ends[star]
        if len(t) >= ENOUGH and b[ENOUGH - 1] == 0 and not periods[star] > 0:
            for i in range(len(t)):  # the main band is all that would be used
                if b[i] == 0:
                    out[0, end], out[1, end] = t[i], m[i]
                    out[2, end] = (e[i] if e[i] > 0 else e[0]) if e[0] > 0 else np.nan
                    end += 1
        elif len(t):
            centre, gain, noise, used = _match_spread(m, e, b)
            if periods[star] > 0 and len(centre) > 1 and len(t) >= LEAST:
                _match_in_phase(t, periods[star], m, b, noise, centre, gain, gains[star])
            for i in sorting(t):
                if used[b[i]]:
                    stated = e[i] if e[i] > 0 else e[0]
                    out[0, end] = t[i]
                    out[1, end] = centre[0] + (m[i] - centre[b[i]]) / gain[b[i]] if b[i] else m[i]
                    out[2, end] = stated / gain[b[i]] if e[0] > 0 else np.nan
                    end += 1
        ends[star + 1] = end
    return ends


@subroutine
def _match_spread(m: Floats, e: Floats, b: Array) -> tuple[Floats, Floats, Floats, Array]:
    """For each band: its median, its amplitude over the main one's, its noise, and if it helps."""
    n_bands = b[-1] + 1
    centre, gain, noise = np.zeros(n_bands), np.ones(n_bands), np.zeros(n_bands)
    used = np.zeros(n_bands, np.bool_)
    sizes = np.zeros(n_bands, np.int64)
    for k in b:
        sizes[k] += 1
    main_variance, count, last = 0.0, 0, 0
    for k in range(n_bands):
        n = sizes[k]
        if n == 0:
            continue
        first = last
        last += n
        centre[k] = median(m[first:last])
        distances = 0.0
        for i in range(first, last):
            distances += abs(m[i] - centre[k])
        variance = math.pi / 2 * (distances / max(n - 1, 1)) ** 2
        noise[k] = median(e[first:last]) ** 2 if e[first] > 0 else 0.0
        if k == 0:
            main_variance = variance
        # Added to both sides, the noise draws the ratio to one for a star that does not vary.
        floor = noise[k] + noise[0] + 1e-12
        ratio = (max(variance - noise[k], 0) + floor) / (max(main_variance - noise[0], 0) + floor)
        gain[k] = min(max(ratio ** (n / (n + 10) / 2), 0.4), 2.5)
        is_clean = noise[k] <= 4 * noise[0] + main_variance / 4
        used[k] = count < LEAST or (count < ENOUGH and is_clean and n > 2)
        count += n * used[k]
        noise[k] += 0.02 * main_variance + 1e-12
    return centre, gain, noise, used


@subroutine
def _match_in_phase(
    t: Floats,
    period: float,
    m: Floats,
    b: Array,
    noise: Floats,
    centre: Floats,
    gain: Floats,
    told: Floats,
) -> None:
    """Regress each band on the mean of its points' neighbours in phase, and repeat."""
    phase, n = np.empty(len(t)), len(t)
    for i in range(n):
        phase[i] = t[i] / period % 1
    order = sorting(phase)
    reach = min(max(n // 40, 2), 12)
    for _ in range(ROUNDS):
        sums = np.zeros((len(centre), 6))
        for place in range(n):
            total = weight = 0.0
            for step in range(-reach, reach + 1):
                if step:
                    j = order[(place + step) % n]
                    total += (m[j] - centre[b[j]]) * gain[b[j]] / noise[b[j]]
                    weight += gain[b[j]] ** 2 / noise[b[j]]
            i = order[place]
            x, y = total / weight, m[i] - centre[b[i]]
            for column, term in enumerate((1.0, x, y, x * x, x * y, y * y)):
                sums[b[i], column] += term
        for k in range(len(centre)):
            count, sx, sy, sxx, sxy, syy = sums[k]
            if count == 0:
                continue
            sxx, sxy, syy = sxx - sx * sx / count, sxy - sx * sy / count, syy - sy * sy / count
            left = max(syy - sxy * sxy / (sxx + 1e-30), 0.0) / max(count - 2, 1) + 1e-12
            pull = (left if count > 3 else 1e6) / GAIN_PRIOR**2
            gain[k] = min(max((sxy + pull) / (sxx + pull), 0.3), 3.0)
            centre[k] += (sy - gain[k] * sx) / count
            if count > 3 and sxy > 0:
                told[k, 0], told[k, 1] = sxy / sxx, math.sqrt(left / sxx)
        main = gain[0]
        for k in range(len(centre)):
            gain[k] /= main
    main = told[0, 0]
    for k in range(len(centre)):
        told[k, 0], told[k, 1] = told[k, 0] / main, told[k, 1] / main
