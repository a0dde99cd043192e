"""The period-free kernels against the formulas of docs/features.md, written the obvious way."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from starsieve import LightCurves, StarsieveError, features
from starsieve.features.sequence import LABELS


def huber(x):
    reach = 1.5 * 1.4826 * stats.median_abs_deviation(x)
    if reach == 0:
        return np.median(x)
    return optimize.brentq(
        lambda c: np.clip(x - c, -reach, reach).sum(), x.min(), x.max(), xtol=1e-15
    )


def slow_robust(t, m):
    q = np.quantile(m, np.arange(17) / 16)
    return {
        "median": q[8],
        "mad": stats.median_abs_deviation(m),
        "octile_skewness": (q[14] + q[2] - 2 * q[8]) / (q[14] - q[2]),
        "left_octile_weight": -(q[7] + q[1] - 2 * q[4]) / (q[7] - q[1]),
        "right_octile_weight": (q[15] + q[9] - 2 * q[12]) / (q[15] - q[9]),
        "modified_abbe": huber(np.diff(m)[np.diff(t) > 0] ** 2) / (2 * huber((m - huber(m)) ** 2)),
    }


def slow_distribution(m, e, scatter):
    n, c = len(m), np.clip(m, np.median(m) - 6 * scatter, np.median(m) + 6 * scatter)
    ordered = np.sort(c)
    between = [
        k * (n - k) * (ordered[:k].mean() - ordered[k:].mean()) ** 2 / n**2 for k in range(1, n)
    ]
    r = c - np.average(c, weights=e**-2)
    variance = np.average(r**2, weights=e**-2)
    percents = (1, 3, 5, 10, 20, 30, 40, 60, 70, 80, 90, 95, 97, 99)
    return {
        "scatter": scatter,
        "range_90": np.ptp(np.percentile(m, [5, 95])),
        **{f"quantile_{p:02}": (np.percentile(m, p) - np.median(m)) / scatter for p in percents},
        "bimodality": max(between) / c.var(),
        "bright_fraction": (np.argmax(between) + 1) / n,
        "standard_deviation": c.std(),
        "skewness": stats.skew(c),
        "kurtosis": stats.kurtosis(c),
        "weighted_scatter": np.sqrt(variance),
        "weighted_skewness": np.average(r**3, weights=e**-2) / variance**1.5,
        "stetson_k": np.abs(r / e).mean() / np.sqrt(((r / e) ** 2).mean()),
        "scatter_over_error": np.sqrt(((r / e) ** 2).sum() / (n - 1)),
        "excess_scatter": np.sqrt(max(variance - (n - 1) / (e**-2).sum(), 0)),
    }


def slow_sequence(t, m, scatter):
    z = stats.zscore(np.clip(m - np.median(m), -3 * scatter, 3 * scatter))
    pairs = np.column_stack([z[:-1], z[1:]])[np.diff(t) > 0]
    steps, low, high = np.diff(pairs).ravel(), pairs.min(axis=1), pairs.max(axis=1)
    found = {
        "cusum": np.ptp(np.cumsum(z)) / len(z),
        "trend": abs(np.corrcoef(t, z)[0, 1]),
        "serial_correlation": 1 - (steps**2).mean() / 2,
        "faint_persistence": (high * low)[high > 0].sum() / (high[high > 0] ** 2).sum(),
        "bright_persistence": (high * low)[low < 0].sum() / (low[low < 0] ** 2).sum(),
        "step_kurtosis": (steps**4).mean() / (steps**2).mean() ** 2 - 3,
    }
    lags = [lag for lag in (1, 2, 3, *2 ** np.arange(2, 20)) if lag < len(t)]
    gaps, steps = (np.concatenate([x[lag:] - x[:-lag] for lag in lags]) for x in (t, z))
    bins, steps = np.clip(np.rint(np.log2(gaps[gaps > 0])), -6, 10) + 6, steps[gaps > 0]
    for b, label in enumerate(LABELS):
        weights = 0.04 ** np.abs(bins - b)
        found[f"variogram_{label}"] = np.average(np.abs(steps), weights=weights)
        found[f"step_skew_{label}"] = weights @ (steps * np.abs(steps)) / (weights @ steps**2 + 2)
    return found


def random_curve(seed, n):
    random = np.random.default_rng(seed)
    time = np.sort(random.uniform(0, 10 ** random.uniform(1, 3.5), n))
    time[3] = time[2]
    error = random.uniform(0.01, 0.05, n)
    return time, 15 + 0.3 * np.sin(time) + error * random.standard_t(2, n), error


@given(st.integers(0, 10**6), st.lists(st.integers(10, 300), min_size=1, max_size=4))
def test_every_feature_follows_its_formula(seed, sizes):
    curves = LightCurves.from_arrays([random_curve(seed + n, n) for n in sizes])
    table = features.extract(curves, "fast")
    for star, row in enumerate(table.X):
        t, m, e = curves.curve(star)
        scatter = np.ptp(np.percentile(m, [10, 90])) / 2.5631
        slow = slow_robust(t, m) | slow_distribution(m, e, scatter) | slow_sequence(t, m, scatter)
        for name, value in zip(table.feature_names, row, strict=True):
            assert value == pytest.approx(slow[name], rel=1e-6, abs=1e-8), name


def test_robust_features_of_real_stars(shared):
    import starsieve

    curves = starsieve.read_curves(shared / "data/curves/ogle3-other.tar.gz")
    table = features.extract(curves, "robust")
    slow = [list(slow_robust(*curves.curve(star)[:2]).values()) for star in range(len(curves))]
    np.testing.assert_allclose(table.X, slow, rtol=1e-6, atol=1e-9)


def test_only_two_features_know_the_zero_point():
    t, m, e = random_curve(1, 200)
    table = features.extract(LightCurves.from_arrays([(t, m, e), (t + 500, m - 20, e)]), "full")
    same = np.isclose(*table.X, rtol=1e-4, atol=1e-6)
    assert np.array(table.feature_names)[~same].tolist() == ["median", "leavitt_offset"]


def test_threads_and_neighbours_change_nothing():
    curves = LightCurves.from_arrays([random_curve(n, 10 + 7 * n) for n in range(60)])
    together = features.extract(curves, "fast", n_jobs=2).X
    np.testing.assert_array_equal(together, features.extract(curves, "fast", n_jobs=1).X)
    np.testing.assert_array_equal(together[[41]], features.extract(curves.take([41])).X)


def test_odd_curves_give_finite_features_or_an_empty_row():
    t, m, e = random_curve(2, 40)
    nearly_constant = np.where(np.arange(40) == 5, 15.1, 15.0)
    curves = [(t, nearly_constant, e), (np.full(40, 7.0), m, e), (t[:3], m[:3], e[:3])]
    frame = features.extract_frame(LightCurves.from_arrays(curves))
    assert frame.columns[:3] == ["id", "n_points", "median"]
    assert frame.row(0).count(None) == 0
    assert frame.row(2)[1:] == (3, *[None] * len(features.SETS["fast"]))


def test_only_two_features_need_errors():
    table = features.extract(LightCurves.from_arrays([random_curve(3, 80)[:2]]), "full")
    missing = np.array(table.feature_names)[np.isnan(table.X[0])]
    assert missing.tolist() == ["scatter_over_error", "excess_scatter"]


def test_an_unknown_set_lists_the_known_ones():
    with pytest.raises(StarsieveError, match="robust, fast, full"):
        features.extract(LightCurves.from_arrays([]), "quick")
