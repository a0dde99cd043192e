"""The kernels behind the sets `sky-fast` and `sky`, against their meanings written the slow way."""

from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, stats

from starsieve import LightCurves, features
from starsieve.features import eclipses, spectrum, walk
from starsieve.features.pooling import pool, pool_in_phase
from starsieve.features.registry import NAMES

seeds = st.integers(0, 10**6)


def random_curve(seed, n=None):
    random = np.random.default_rng(seed)
    n = n or random.integers(20, 260)
    nights = random.choice(np.arange(900)[np.arange(900) % 365 < 200], n // 2 + 1)
    time = np.sort(random.choice(nights, n) + random.uniform(0, 0.1, n))
    error = random.uniform(0.01, 0.05, n)
    flare = 1.5 * np.exp(-(((time - random.choice(time)) / 40) ** 2))
    return time, 15 + 0.1 * np.sin(time) - flare + error * random.standard_t(3, n), error


def measured(curve, group, **options):
    table = features.extract(LightCurves.from_arrays([curve]), NAMES[group], **options)
    return dict(zip(table.feature_names, table.X[0], strict=True))


def assert_agree(found, slow, rel=1e-6):
    for name, value in slow.items():
        assert found[name] == pytest.approx(value, rel=rel, abs=1e-8), name


def scatter_of(m):
    return np.ptp(np.percentile(m, [10, 90])) / 2.5631


def cut_where(times, starts_anew):
    groups = [[0]]
    for i in range(1, len(times)):
        if starts_anew(times[groups[-1][0]], times[i - 1], times[i]):
            groups.append([])
        groups[-1].append(i)
    return groups


def serial(x):
    x = x - x.mean()
    return x[1:] @ x[:-1] / (x @ x)


@given(seeds)
def test_visits(seed):
    t, m, e = random_curve(seed)
    r = m - np.median(m)
    z = np.clip(r / scatter_of(m), -3, 3)
    deviation = max(1.4826 * stats.median_abs_deviation(m), scatter_of(m) / 4)
    close = np.diff(t) < 1 / 24
    a, b = z[:-1][close], z[1:][close]
    nights = cut_where(t, lambda first, _, now: now - first >= 0.4)
    levels, means = (np.array([x[night].mean() for night in nights]) for x in (r, z))
    starts = [t[night[0]] for night in nights]
    seasons = cut_where(starts, lambda first, last, now: now > min(last + 45, first + 300))
    left = np.concatenate([means[season] - means[season].mean() for season in seasons])
    steps = np.minimum(2 * np.abs(np.diff(m)) / (e[1:] + e[:-1]), 10)
    slow = {
        "pooled_points": len(t),
        "pooled_span": np.ptp(t),
        "typical_error": stats.hmean(e),
        "mean_chi": np.minimum(np.abs(r) / e, 10).mean(),
        "close_share": close.mean(),
        "close_correlation": 2 * a @ b / (a @ a + b @ b + 2),
        "close_significance": a @ b / np.sqrt(a**2 @ b**2),
        "close_step_over_error": steps[close].mean(),
        "faint_outliers": np.mean(r > 3 * deviation),
        "bright_outliers": np.mean(r < -3 * deviation),
        "faint_pairs": sum(min(pair) > 2 * deviation for pair in pairwise(r)),
        "bright_pairs": sum(max(pair) < -2 * deviation for pair in pairwise(r)),
        "nights": len(nights),
        "faint_nights": np.sum(levels > 2.5 * deviation),
        "bright_nights": np.sum(levels < -2.5 * deviation),
        "night_scatter": np.abs(means).mean(),
        "night_excess": np.mean(np.abs(means) * np.sqrt([len(night) for night in nights])),
        "worst_nights": np.sort(levels**2)[-2:].sum() / (levels @ levels),
        "night_correlation": serial(means),
        "night_significance": serial(means) * np.sqrt(len(nights)),
        "season_share": 1 - left.var() / means.var(),
        "season_correlation": serial(left),
    }
    assert list(slow) == list(NAMES["visits"])
    assert_agree(measured((t, m, e), "visits"), slow)


def slow_runs(t, reach):
    above = groupby(range(len(t)), lambda i: reach[i] > 0.25)
    runs = [list(run) for is_above, run in above if is_above]
    lengths = [t[run[-1]] - t[run][reach[run] > 0.5][0] for run in runs if reach[run].max() > 0.5]
    return len(lengths), np.mean(lengths)


@given(seeds)
def test_events(seed):
    t, m, e = random_curve(seed)
    high, quiet = np.quantile(m, [0.3, 0.7])
    smooth = ndimage.median_filter(m, 3)
    smooth[[0, -1]] = m[:2].max(), m[-2:].max()
    excess = quiet - smooth
    peak, height = excess.argmax(), excess.max()
    runs = ndimage.label(excess > 0.3 * height)[0]
    inside = np.flatnonzero(runs == runs[peak])
    rise, fall = t[peak] - t[inside[0]], t[inside[-1]] - t[peak]
    top = t[inside][excess[inside] >= 0.8 * height]
    mirrored = np.interp(top[0] + top[-1] - t[inside], t, excess)
    slopes = np.diff(excess) / np.maximum(np.diff(t), 0.5) / height
    slow = [
        *(height, height / np.abs(np.diff(m)).mean(), (t[peak] - t[0]) / np.ptp(t)),
        *((quiet - m[[0, -1]]) / height),
        *(len(inside), rise, fall),
        t[min(inside[-1] + 1, len(t) - 1)] - t[max(inside[0] - 1, 0)],
        (fall - rise) / (fall + rise),
        np.sum(excess[inside] ** 2) / np.sum(excess.clip(0) ** 2),
        excess[inside].mean() / height,
        np.abs(np.diff(m[inside])).sum() / height,
        np.abs(mirrored - excess[inside]).mean() / height,
        np.abs(np.delete(excess, inside)).mean() / height,
        *slow_runs(t, (m - quiet) / (m.min() - quiet)),
        *slow_runs(t, (m - high) / (m.max() - high)),
        *(smooth.max() - np.median(m), slopes.max(), -slopes.min()),
    ]
    assert_agree(measured((t, m, e), "events"), dict(zip(NAMES["events"], slow, strict=True)))


@settings(max_examples=10)
@given(seeds)
def test_the_walk_equals_a_gaussian_process(seed):
    t, m, e = random_curve(seed, 50)
    z = np.clip((m - np.median(m)) / scatter_of(m), -6, 6)
    noise = np.diag(0.2 + 0.8 * e**2 / np.mean(e**2))

    def fitted(days, ratio):
        root = np.linalg.cholesky(ratio * np.exp(-np.abs(t[:, None] - t) / days) + noise)
        white = np.linalg.solve(root, z - z.mean())
        return -len(t) / 2 * np.log(np.mean(white**2)) - np.log(root.diagonal()).sum(), white

    grid = np.array([(days, ratio) for days in walk.TIMESCALES for ratio in walk.RATIOS])
    likelihood = np.array([fitted(*point)[0] for point in grid])
    white = fitted(*grid[likelihood.argmax()])[1]
    white /= np.sqrt(np.mean(white**2))
    slow = [
        *np.exp(np.average(np.log(grid), 0, np.exp(likelihood - likelihood.max()))),
        (likelihood.max() - fitted(1, 0)[0]) / len(t),
        *(white[1:] @ white[:-1] / len(t), np.mean(white**3), np.mean(white**4)),
    ]
    assert_agree(measured((t, m, e), "walk"), dict(zip(NAMES["walk"], slow, strict=True)), 1e-5)


@settings(max_examples=5)
@given(seeds)
def test_the_spectrum_of_a_dense_curve(seed):
    random = np.random.default_rng(seed)
    t = np.arange(0, 25, 0.0204)
    m = 0.01 * np.sin(2 * np.pi * random.uniform(0.3, 20) * t) + random.normal(0, 0.005, len(t))
    f = spectrum.STEP * np.arange(1, 1008)
    left = m - np.polyval(np.polyfit(t, m, 1), t)
    power = np.abs(np.exp(2j * np.pi * np.outer(f, t)) @ left) ** 2
    bands = [power[(f >= low) & (f < high)] for low, high in pairwise(spectrum.EDGES)]
    centre = np.average(np.log(f), weights=power**2)
    slow = [
        25.0,
        *(band.sum() / power.sum() for band in bands),
        *(stats.gmean(band) / band.mean() for band in bands),
        np.exp(centre),
        np.sqrt(np.average((np.log(f) - centre) ** 2, weights=power**2)),
        power.sum() ** 2 / (power @ power),
    ]
    assert_agree(
        measured((t, m), "spectrum"), dict(zip(NAMES["spectrum"], slow, strict=True)), 0.01
    )
    assert np.isnan(measured(random_curve(seed), "spectrum")["power_centre"])


@given(seeds, st.floats(0.03, 0.12), st.floats(0.3, 0.9), st.floats(0.4, 0.6))
def test_eclipses_of_known_depth_and_width(seed, width, ratio, second_phase):
    t = np.sort(np.random.default_rng(seed).uniform(0, 900, 3000))
    apart = [np.abs((t / 2.345 - phase + 0.5) % 1 - 0.5) for phase in (0, second_phase)]
    m = 0.8 * ((apart[0] < width / 2) + ratio * (apart[1] < width / 2))
    row = eclipses.compute(LightCurves.from_arrays([(t, m)]), np.array([2.345]))[0]
    expected = [0.8, width, ratio, width, abs(second_phase - 0.5)]
    np.testing.assert_allclose(row[[0, 1, 3, 4, 5]], expected, atol=0.004)
    assert row[2] == pytest.approx(np.sum(apart[0] < width / 2), abs=3)
    assert (row[7] > 0.5, row[12]) == (True, pytest.approx(0, abs=1e-9))


@given(seeds)
def test_the_daily_window_tells_a_site_from_a_satellite(seed):
    t, m, e = random_curve(seed)
    assert measured((t, m, e), "window")["daily_window"] == pytest.approx(
        abs(np.exp(2j * np.pi * t).mean()), abs=1e-5
    )
    assert measured((np.arange(len(t)) / len(t) * 7, m, e), "window")["daily_window"] < 1e-4


def in_bands(gains, n, noise=0.01):
    random = np.random.default_rng(0)
    t, band = np.sort(random.uniform(0, 900, n)), random.choice(list(gains), n)
    gain, level = np.array([gains[name] for name in band]).T
    m = level + gain * np.sin(2 * np.pi * t / 0.6) + random.normal(0, noise, n)
    return LightCurves.from_points(t, m, noise, [0, n], ["star"], band)


def test_pooled_bands_fall_on_one_curve():
    curves = in_bands({"g": (0.6, 16), "r": (0.4, 15), "i": (0.3, 14.5)}, 90)
    rough, (fine, gains) = pool(curves), pool_in_phase(curves, np.array([0.6]))
    misfit = []
    for pooled in (rough, fine):
        assert pooled.n_points[0] == 90
        assert (np.diff(pooled.time) >= 0).all()
        misfit.append(1 - np.corrcoef(pooled.value, np.sin(2 * np.pi * pooled.time / 0.6))[0, 1])
    assert misfit[1] < 0.003 < misfit[0] < 0.1
    true = np.array([{"g": 0.6, "r": 0.4, "i": 0.3}[name] for name in curves.band_names(0)])
    np.testing.assert_allclose(gains[0, :, 0], true / true[0], rtol=0.05)


def test_a_full_main_band_stands_alone():
    curves = in_bands({"g": (0.6, 16), "r": (0.4, 15)}, 400)
    np.testing.assert_array_equal(pool(curves).value, curves.value)


@pytest.mark.parametrize("slope", [0, 1.2])
def test_the_colour_slope(slope):
    gains = {name: (0.4 * (at / 625) ** -slope, 15) for name, at in (("g", 480), ("r", 625))}
    found = features.extract(in_bands(gains, 300), "colour_slope", periods=np.array([0.6]))
    assert found.X[0, 0] == pytest.approx(slope, abs=0.1)
