"""Take an instrument's wild points, steps and drift out of dense photometry."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from starsieve.arrays import Floats, Mask
from starsieve.curves import LightCurves
from starsieve.findings.dense import GAP, HALF_HOUR, binned, dense_stars, runs, scatter
from starsieve.parallel import thread_map

WILD, SUDDEN, STEP = 5.0, 6.0, 5.0  # standard deviations
MOST_SUDDEN = 12  # jumps that are examined in a stretch
DAY = 49  # in half hours
LONG_GAP = 6.0  # days: no level can be followed across more
LEVEL_WINDOWS = 0.4, 1.5  # days
# Magnitudes. A greater slow change is the star's own. Under a clear period, more may be drift.
MOST_DRIFT, MOST_DRIFT_UNDER_A_PERIOD = 0.1, 0.3
STIFF, SUPPLE = 60.0, 10.0  # days that one cubic covers: where the star may be slow, and at least
SLOWEST_ROTATION = 45.0  # days
FEW_CYCLES, MANY_CYCLES = 1.5, 6.0


def detrend(
    curves: LightCurves, n_jobs: int | None = None
) -> tuple[LightCurves, dict[int, list[str]]]:
    """Remove isolated wild points, steps and drift from curves that run day and night.

    Other curves, and bands other than the main one, stay as they are.

    Parameters
    ----------
    curves : LightCurves
    n_jobs : int, optional
        Threads, by default one a core.

    Returns
    -------
    LightCurves
        The same stars. Wild points count as "bad exposure".
    dict
        By the position of each star that changed, what it lost: "wild points", "steps", "drift".

    Examples
    --------
    >>> time = np.arange(0, 80, 0.02)
    >>> drifting = 12 + 0.002 * np.sin(3 * time) + 1e-5 * time**2
    >>> curves, removed = detrend(LightCurves.from_arrays([(time, drifting)]))
    >>> round(float(np.ptp(curves.value)), 3), removed
    (0.004, {0: ['drift']})
    """
    if not len(stars := dense_stars(curves)):
        return curves, {}
    every = curves.all_bands
    values, keep = every.value.copy(), np.ones(len(every.value), bool)

    def clean(star: int) -> list[str]:
        time, value, _ = curves.curve(star)
        points = slice(every.offsets[star], every.offsets[star] + len(time))
        keep[points] = tame = ~_wild(value)
        values[points][tame], causes = _levelled(time[tame], value[tame])
        return ["wild points"] * (not tame.all()) + causes

    losses = zip(stars.tolist(), thread_map(clean, stars, n_jobs), strict=True)
    removed = {star: causes for star, causes in losses if causes}
    curves = curves.with_points(values)
    return curves if keep.all() else curves.keep_points(keep), removed


def _wild(value: Floats) -> Mask:
    """The points that stand far off while their neighbours show nothing, as no eclipse does."""
    near, far = (value[1:-3] + value[3:-1]) / 2, (value[:-4] + value[4:]) / 2
    spike, across = value[2:-2] - near, np.abs(value[1:-3] - value[3:-1])
    noise, size = scatter(spike), np.abs(spike)
    is_alone = (np.abs(near - far) < np.maximum(2 * noise, 0.05 * size)) & (across < size)
    return np.pad((size > WILD * noise) & is_alone, 2)


def _levelled(time: Floats, value: Floats) -> tuple[Floats, list[str]]:
    """The values without steps and drift, and which of the two they had."""
    value, causes, level = value.copy(), set(), np.median(value)
    stretches = [run for run in runs(time, LONG_GAP) if run.stop - run.start >= 50]
    slow_change = 0.0
    for run in stretches:
        for moment, size in _steps(time[run], value[run]):
            value[run] -= size * (time[run] > moment)
            causes.add("steps")
        if (drift := _drift(time[run], value[run])) is not None:
            value[run] -= drift - drift.mean()
            causes.add("drift")
        thirds = [np.median(third) for third in np.array_split(value[run], 3)]
        slow_change = max(slow_change, float(np.ptp(thirds)))
    if len(stretches) > 1 and slow_change < MOST_DRIFT:
        levels = [np.median(value[run]) for run in stretches]
        if np.ptp(levels) > 0.5 * min(value[run].std() for run in stretches):
            causes.add("steps")
            for run, own in zip(stretches, levels, strict=True):
                value[run] += level - own
    if causes:
        value += level - np.median(value)
    return value, sorted(causes, reverse=True)


def _steps(all_times: Floats, all_values: Floats) -> list[tuple[float, float]]:
    """The time and size of each lasting change of level, at a gap or from one point to the next."""
    time, value = binned(all_times, all_values, HALF_HOUR)
    is_gap, leap = np.diff(time) > GAP, np.diff(value)
    leap -= np.median(leap)
    sudden = np.argsort(-np.abs(leap))[:MOST_SUDDEN]
    sudden = sudden[(np.abs(leap[sudden]) > SUDDEN * scatter(leap)) & ~is_gap[sudden]]
    steps: list[tuple[float, float]] = []
    for at in [*np.flatnonzero(is_gap), *sudden]:
        if len(time) < 100 or not 10 <= at < len(time) - 11:
            continue
        changes = sorted(_change(time, value, at, window) for window in LEVEL_WINDOWS)
        (usual, size), (other_usual, other) = changes
        lasts = abs(size - other) < 3 * other_usual + 0.2 * abs(size)
        if not (abs(size) > STEP * usual and lasts and (is_gap[at] or 0.5 < leap[at] / size < 1.5)):
            continue
        back = -np.sign(size) * leap[max(at - DAY, 0) : at + DAY]
        undoes = back > max(0.4 * abs(size), 3.5 * scatter(leap))
        if abs(size) < 0.3 * value.std() or (undoes.any() and not is_gap[at]):  # a transit's edge
            continue
        first, last = np.searchsorted(all_times, time[at : at + 2])
        if is_gap[at]:
            moment = time[at : at + 2].mean()
        else:  # somewhere in the two bins
            moment = all_times[first + np.argmax(size * np.diff(all_values[first : last + 1]))]
        joined = value - size * (time > moment)
        if _roughness(time, joined) < _roughness(time, value):
            steps.append((moment, size))
            value = joined
    return steps


def _roughness(time: Floats, value: Floats) -> float:
    """The variance about the slowest trend."""
    span = time[-1] - time[0]
    stiff = _splines((time - time[0]) / span, max(round(span / STIFF), 1))
    return float(np.var(value - stiff @ _fitted(stiff, value - value.mean())))


def _change(time: Floats, value: Floats, at: int, window: float) -> tuple[float, float]:
    """The usual change of level over an interval like that after point `at`, and the one there.

    A level is the median in a window, carried on by the slope that the next window gives.
    """
    width = max(min(round(window / HALF_HOUR), len(time) // 10), 3)
    before = np.append(np.linspace(2 * width, len(time) - 2 * width, 48).astype(np.int64), at)
    after = np.searchsorted(time, time[before] + 0.99 * (time[at + 1] - time[at]), "right")
    starts = np.array([before - 2 * width + 1, before - width + 1, after, after + width])
    starts = starts.clip(0, len(time) - width)
    levels = np.partition(sliding_window_view(value, width)[starts], width // 2)[..., width // 2]
    times = time[starts + width // 2]
    rise, run = (ends[1] - ends[0] + ends[3] - ends[2] for ends in (levels, times))
    changes = levels[2] - levels[1] - rise / (run + 1e-9) * (times[2] - times[1])
    return scatter(changes[:-1]), changes[-1]


def _drift(all_times: Floats, all_values: Floats) -> Floats | None:
    """The slow change at each point that is not the star's, or None if there is too little.

    The curve is fitted together with the star's strongest wave, so that it takes none of that.
    """
    time, value = binned(all_times, all_values, HALF_HOUR)
    span = time[-1] - time[0]
    if span < 3 or len(time) < 50:
        return None
    phase, n_pieces = (time - time[0]) / span, max(round(span / STIFF), 1)
    stiff, value = _splines(phase, n_pieces), value - value.mean()
    used = _usual(value - stiff @ _fitted(stiff, value))
    rest = (value - stiff @ _fitted(stiff, value, used)) * used
    rest[np.convolve(np.diff(time) > GAP, [1, 1]) > 0] = 0  # so that gaps hold nothing
    cycles, is_clear = _strongest_wave(phase, rest, max(FEW_CYCLES, span / SLOWEST_ROTATION))
    angles = 2 * np.pi * cycles * np.outer(phase, [1, 2])
    wave = np.hstack([np.sin(angles), np.cos(angles)])
    # Each choice is a basis, the least ratio of its variance to the star's, and its widest range.
    if is_clear:  # pieces of over three cycles leave a star of two spots its full period
        n_pieces = max(int(min(cycles / 3, max(span / SUPPLE, 3))), n_pieces)
        choices = [(_splines(phase, n_pieces), 0.25, MOST_DRIFT_UNDER_A_PERIOD)]
    elif span > SLOWEST_ROTATION:
        choices = [(stiff, 0.3, MOST_DRIFT)]
    else:  # one turn of a slow rotator looks like a cubic, but seldom exactly so
        choices = [(stiff, 20.0, MOST_DRIFT), (np.vander(phase, 2), 2.0, MOST_DRIFT)]
    for basis, least, widest in choices:
        drift = basis @ _fitted(np.hstack([basis, wave]), value, used)[: basis.shape[1]]
        left = value - drift
        gain, noise = value.var() - left.var(), scatter(np.diff(left)) ** 2 / 2
        own = left.var() - (0 if is_clear else 0.95 * noise)
        if gain > max(least * own, 30 * left.var() / len(left)) and np.ptp(drift) < widest:
            if span > SLOWEST_ROTATION and cycles < 4 and gain > 60 * own:
                # A wave so slow, and so much smaller than the drift, is only more of the drift.
                supple = _splines(phase, round(span / SUPPLE))
                drift = supple @ _fitted(supple, value, used)
            return np.interp(all_times, time, drift)
    return None


def _strongest_wave(phase: Floats, rest: Floats, fewest: float) -> tuple[float, bool]:
    """Its cycles in the whole stretch, and whether they are many and stand clear of the rest."""
    n_cells = 1 << int(np.log2(len(phase)) + 1)
    cells = np.interp(np.linspace(0, 1, n_cells), phase, rest)
    power = np.abs(np.fft.rfft(cells, 4 * n_cells)) ** 2
    cycles = np.arange(len(power)) / 4 * (1 - 1 / n_cells)
    power[cycles < fewest] = 0
    # What is left of a drift has most power at the fewest cycles, so more cycles count for more.
    slow, quick = power.argmax(), (power * np.minimum(cycles, 40)).argmax()
    around = power[(cycles > cycles[quick] / 2) & (cycles < 1.5 * cycles[quick])]
    is_clear = cycles[quick] >= MANY_CYCLES and power[quick] > 25 * np.median(around)
    if is_clear and cycles[slow] < 3 and cycles[quick] > 4.5 * cycles[slow]:  # so no harmonic
        slow = quick if power[quick] > 0.1 * power[slow] else slow
    return cycles[slow], bool(is_clear and cycles[slow] >= MANY_CYCLES)


def _splines(phase: Floats, n_pieces: int) -> Floats:
    """Points by the cubic B-splines of equal pieces between phases 0 and 1."""
    distance = np.abs(n_pieces * phase[:, None] - np.arange(-1, n_pieces + 2))
    outer, inner = np.maximum(2 - distance, 0), np.maximum(1 - distance, 0)
    return (outer * outer * outer - 4 * inner * inner * inner) / 6


def _usual(residuals: Floats) -> Mask:
    """The points outside eclipses and flares."""
    residuals = residuals - np.median(residuals)
    return np.abs(residuals) < 4 * scatter(residuals)


def _fitted(basis: Floats, value: Floats, used: Mask | slice = slice(None)) -> Floats:
    """The coefficients of least squares. One that no point bears on is zero."""
    basis = basis[used]
    normal = basis.T @ basis + 1e-6 * np.eye(basis.shape[1])
    return np.linalg.solve(normal, basis.T @ value[used])
