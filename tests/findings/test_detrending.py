import numpy as np
import pytest

from starsieve import LightCurves
from starsieve.findings import detrend

TIME = np.arange(0, 80, 0.02043)


def noisy(value, time=TIME, seed=0):
    return LightCurves.from_arrays([(time, np.random.default_rng(seed).normal(12 + value, 3e-4))])


def spots(period, time=TIME):
    return 0.004 * np.sin(2 * np.pi * time / period)


def error_of(curves, truth):
    return np.std(curves.value - np.interp(curves.time, TIME, truth))


@pytest.mark.parametrize("period", [0.4, 2, 9, 20, 35])
def test_drift_goes_and_the_spots_stay(period):
    curves, removed = detrend(noisy(spots(period) + 2e-5 * (TIME - 25) ** 2))
    assert removed == {0: ["drift"]}
    assert error_of(curves, spots(period)) < 6e-4


@pytest.mark.parametrize("gap", [0, 1.5, 20])
def test_a_step_goes(gap):
    time = TIME[np.abs(TIME - 30) >= gap / 2]
    curves, removed = detrend(noisy(spots(3, time) + 0.05 * (time > 30), time))
    assert "steps" in removed[0]
    assert error_of(curves, spots(3)) < 1e-3


def test_wild_points_go_and_short_eclipses_stay():
    value = 0.02 * (TIME % 5.1 < 0.05)
    value[[400, 1900]] += 0.05, -0.03
    curves, removed = detrend(noisy(value))
    assert removed == {0: ["wild points"]}
    assert np.setdiff1d(TIME, curves.time).tolist() == TIME[[400, 1900]].tolist()


@pytest.mark.parametrize(
    "own",
    [
        spots(30),
        -2 * np.exp(-(((TIME - 30) / 15) ** 2)),
        np.sin(TIME / 50),
        0.01 * (TIME % 17 < 0.4),
    ],
    ids=["slow rotator", "supernova", "Mira", "long transit"],
)
def test_the_stars_own_slow_change_stays(own):
    before = noisy(own)
    after, removed = detrend(before)
    assert not removed and np.array_equal(after.value, before.value)


def test_nights_from_the_ground_are_left_alone():
    time = TIME[TIME % 1 < 0.55]
    curves = noisy(spots(2, time) + 0.001 * time, time)
    assert detrend(curves)[0] is curves
