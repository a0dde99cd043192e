import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import starsieve
from starsieve import LightCurves, StarsieveError
from starsieve.period import find_periods

RANDOM = np.random.default_rng(1)
NIGHTLY = np.sort(RANDOM.choice(1200, 300, replace=False) + RANDOM.normal(0.3, 0.06, 300))
NOISE = RANDOM.normal(0, 0.01, 300)


def search(signal, time=NIGHTLY, **limits):
    curves = LightCurves.from_arrays([(time, 15 + signal + NOISE, np.full(300, 0.01))])
    return find_periods(curves, **limits).to_frame().row(0, named=True)


def wave(period, time=NIGHTLY):
    return 0.3 * np.cos(2 * np.pi * time / period)


def dip(period, phase, width=0.03):
    return np.exp(-((((NIGHTLY / period - phase + 0.5) % 1 - 0.5) / width) ** 2) / 2)


@given(st.floats(np.log(0.05), np.log(250)))
def test_a_sinusoid_keeps_its_period(log_period):
    period = np.exp(log_period) * 1.01234
    assert search(wave(period))["period"] == pytest.approx(period, rel=0.01)


@pytest.mark.parametrize("secondary", [0.5, 0.4, 0.2, 0.1, 0.04])
@pytest.mark.parametrize("orbit", [0.83, 2.71, 11.3])
def test_an_eclipsing_binary_gets_its_orbit(orbit, secondary):
    found = search(0.5 * dip(orbit, 0.2) + secondary * dip(orbit, 0.7))
    assert found["period"] == pytest.approx(orbit, rel=1e-3)
    if secondary < 0.5:
        assert found["epoch"] / orbit % 1 == pytest.approx(0.2, abs=0.02)


def test_a_contact_binary_gets_its_orbit():
    assert search(wave(0.171) + 0.2 * wave(0.171 / 2))["period"] == pytest.approx(0.342, rel=1e-4)


def test_epoch_and_amplitude():
    found = search(wave(3.7))
    assert found["amplitude"] == pytest.approx(0.6, abs=0.01)
    assert NIGHTLY[0] <= found["epoch"] < NIGHTLY[0] + 3.7
    assert np.cos(2 * np.pi * found["epoch"] / 3.7) > 0.995


def test_limits_hold():
    both = wave(0.4) + 0.5 * wave(7.7)
    assert search(both, min_period=3)["period"] == pytest.approx(7.7, rel=0.01)
    assert search(wave(0.02), min_period=0.01, max_period=0.03)["period"] == pytest.approx(0.02)
    assert search(wave(0.171) + 0.2 * wave(0.171 / 2), max_period=0.3)["period"] <= 0.3
    with pytest.raises(StarsieveError, match="`min_period=`"):
        search(both, min_period=3, max_period=2)


def test_one_wild_outlier_changes_nothing():
    assert search(wave(0.61) + 9 * (np.arange(300) == 77))["period"] == pytest.approx(0.61, 1e-4)


def test_two_seasons_ten_years_apart():
    time = NIGHTLY / 10 + 3652 * (np.arange(300) >= 150)
    assert search(wave(5.3, time), time)["period"] == pytest.approx(5.3, rel=0.005)


@pytest.mark.parametrize("seed", range(8))
def test_an_irregular_red_giant_gets_its_pulsation(seed):
    random = np.random.default_rng(seed)
    time = np.sort(random.integers(5, size=300) * 365 + random.uniform(0, 240, 300))
    drift = np.interp(time, np.arange(0, 1900, 120), random.normal(0, 0.05, 16))
    assert search(wave(285, time) + drift, time)["period"] == pytest.approx(285, rel=0.03)


def test_one_night():
    time = np.linspace(0, 0.35, 300)
    assert search(wave(0.08, time), time)["period"] == pytest.approx(0.08, rel=0.01)


@pytest.mark.parametrize(
    ("signal", "time", "status"),
    [
        (NIGHTLY / 2000, NIGHTLY, "no full cycle"),
        (NIGHTLY / 2000, NIGHTLY.round(), "no full cycle"),
        (wave(3100), NIGHTLY, "no full cycle"),
        (0, NIGHTLY / 1e6, "span shorter"),
        (0, NIGHTLY * 86400, "times not in days"),
        (0, NIGHTLY * 1440, "times not in days"),
        (0, np.arange(300) // 100, "too few distinct times"),
    ],
)
def test_no_period_comes_with_its_reason(signal, time, status):
    found = search(signal, time)
    assert found["period"] is None
    assert status in found["status"]


def test_noise_is_not_significant_and_a_constant_star_stops_nothing():
    curves = [(NIGHTLY, np.full(300, 15.0)), (NIGHTLY, 15 + NOISE), (NIGHTLY, wave(2.2) + NOISE)]
    found = find_periods(LightCurves.from_arrays(curves), n_jobs=2)
    assert found.status[0] != "ok"
    assert found.false_alarm[1] > 0.01
    assert found.period[2] == pytest.approx(2.2, rel=1e-3)


def test_catalogue_periods_of_real_pulsators(shared):
    labels = pl.read_csv(shared / "data/curves/ogle3.labels.csv", infer_schema_length=None)
    wanted = labels.filter(pl.col("label").is_in(["CEP", "RRLYR"]))
    curves = starsieve.read_curves(shared / "data/curves/ogle3.tar.gz")
    found = find_periods(curves.take(np.isin(curves.ids, wanted["id"].to_list()))).to_frame()
    joined = found.join(wanted, on="id", suffix="_catalogue")
    assert ((joined["period"] / joined["period_catalogue"] - 1).abs() < 0.01).mean() > 0.95
