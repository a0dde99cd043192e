import numpy as np
import pytest

from starsieve import LightCurves, features

RANDOM = np.random.default_rng(0)
TIME = np.sort(RANDOM.uniform(0, 900, 500))
NOISE = RANDOM.normal(0, 0.004, 500)


def measure(signal, period=None):
    curves = LightCurves.from_arrays([(TIME, 15 + signal + NOISE, np.full(500, 0.004))])
    periods = None if period is None else np.array([period])
    return features.extract_frame(curves, "full", periods=periods).row(0, named=True)


def wave(period, phase=0.0):
    return np.cos(2 * np.pi * TIME / period + phase)


def test_fourier_parameters_are_those_put_in():
    found = measure(
        0.3 * wave(0.56, 1) + 0.12 * wave(0.28, 2 + 4.2) + 0.06 * wave(0.56 / 3, 3 + 2.4)
    )
    assert found["period"] == found["cycle"] == pytest.approx(0.56, rel=1e-5)
    assert found["fourier_a1"] == pytest.approx(0.3, abs=0.003)
    for k, ratio in ((2, 0.4 * np.exp(4.2j)), (3, 0.2 * np.exp(2.4j)), (4, 0)):
        measured = complex(found[f"fourier_cos{k}1"], found[f"fourier_sin{k}1"])
        assert measured == pytest.approx(ratio, abs=0.01)
        assert found[f"fourier_r{k}1"] == pytest.approx(abs(ratio), abs=0.01)
    assert found["residual_scatter"] == pytest.approx(0.004, rel=0.15)
    assert found["rise_fraction"] < 0.3


def test_a_sinusoid_folds_to_a_cosine():
    found = measure(0.2 * wave(3.3))
    folded = [found[f"folded_{step}"] for step in range(1, 8)]
    assert folded == pytest.approx((1 + np.cos(np.arange(1, 8) * np.pi / 4)) / 2, abs=0.04)
    assert found["amplitude"] == pytest.approx(0.4, abs=0.005)
    assert found["faint_fraction"] == pytest.approx(0.5, abs=0.02)


def test_unequal_minima_show_at_twice_the_cycle():
    found = measure(0.2 * wave(0.8) + 0.05 * wave(0.4) + 0.04 * wave(1.6))
    assert (found["cycle"], found["period"]) == pytest.approx((0.8, 1.6), rel=1e-4)
    assert (found["double_a1"], found["double_cos1"]) == pytest.approx((0.2, 0.2), abs=0.01)
    assert found["depth_difference"] * found["amplitude"] == pytest.approx(0.08, abs=0.005)


def test_a_second_mode_is_found():
    found = measure(0.2 * wave(0.36) + 0.08 * wave(0.36 / 0.744))
    assert found["second_ratio"] == pytest.approx(0.744, abs=0.001)
    assert found["second_amplitude"] == pytest.approx(0.4, abs=0.03)
    assert found["double_mode_power"] > 0.9 > 0.1 > found["modulation_power"]


def test_a_given_period_replaces_the_search():
    found = measure(0.2 * wave(3.3) + 0.05 * wave(0.71), period=0.71)
    assert found["period"] == 0.71
    assert found["fourier_a1"] == pytest.approx(0.05, abs=0.02)
