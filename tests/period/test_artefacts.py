"""Periods that come from the search, the cadence or the Earth are marked, and others are not."""

import astropy.units as u
import numpy as np
import pytest

import starsieve
from starsieve import LightCurves, StarsieveError
from starsieve.period import find_periods, periodogram

RANDOM = np.random.default_rng(0)
ANY_TIME = np.sort(RANDOM.uniform(0, 100, 150))
NIGHTS = np.sort(RANDOM.choice(1500, 400) + RANDOM.uniform(-0.15, 0.15, 400))
STEADY = np.arange(8000) * 0.0204336
BARYCENTRIC = STEADY + 0.0023 * np.sin(2 * np.pi * STEADY / 372.5)


def wave(time, period, amplitude=0.05, noise=0.01):
    magnitude = 15 + amplitude * np.sin(2 * np.pi * time / period)
    return LightCurves.from_arrays([(time, np.random.default_rng(1).normal(magnitude, noise))])


@pytest.mark.parametrize("least", [6.1, 6.5, 9.0])
def test_a_period_below_the_limit_is_pointed_out(least):
    found = find_periods(wave(ANY_TIME, 6.0), min_period=least)
    assert "limit" in found.cautions[0]
    assert found.shorter_alias[0] == pytest.approx(6.0, rel=0.005)
    assert found.confidence[0] <= 0.5


def test_so_is_one_above_it_but_none_within():
    assert "limit" in find_periods(wave(ANY_TIME, 6.0), max_period=5.9).cautions[0]
    assert find_periods(wave(ANY_TIME, 6.0), 5, 7).cautions == [""]


def test_barycentric_times_tell_a_star_from_its_mirror():
    fast, slow = wave(BARYCENTRIC, 1 / 31.3), wave(BARYCENTRIC, 1 / 17.6)
    found = find_periods(fast)
    assert "Nyquist" in found.cautions[0]
    assert found.shorter_alias[0] == pytest.approx(1 / 31.3, rel=1e-3)
    assert find_periods(fast, min_period=0.02).period[0] == pytest.approx(1 / 31.3, rel=1e-5)
    found = find_periods(slow, min_period=0.02)
    assert (found.period[0], found.cautions) == (pytest.approx(1 / 17.6, rel=1e-5), [""])


def test_a_strict_grid_cannot_and_says_so():
    assert "Nyquist" in find_periods(wave(STEADY[:2000], 1 / 31.3), min_period=0.02).cautions[0]
    assert find_periods(wave(STEADY[:2000], 0.4)).cautions == [""]


@pytest.mark.parametrize(
    ("period", "word"),
    [(0.99727 / 2, "sidereal"), (0.99727 / 3, "sidereal"), (29.53, "lunar"), (365.25, "year")],
)
def test_the_rhythms_of_the_earth_count_only_from_the_ground(period, word):
    assert word in find_periods(wave(NIGHTS, period)).cautions[0]
    assert find_periods(wave(np.sort(RANDOM.uniform(0, 1500, 400)), period)).cautions == [""]
    assert find_periods(wave(NIGHTS, 1.23 * period)).cautions == [""]


def test_classify_repeats_the_caution():
    found = starsieve.classify(wave(NIGHTS, 0.99727 / 2, 0.1), period="always")
    assert "sidereal" in found["cautions"][0]


def test_a_tiny_least_period_is_blamed_and_not_the_times():
    assert "min_period" in find_periods(wave(NIGHTS, 3.0), min_period=1e-7).status[0]


def test_the_periodogram_applies_units_and_explains_an_empty_answer(caplog):
    time, magnitude, _ = wave(ANY_TIME, 6.0).curve(0)
    plain = np.linspace(0.1, 2, 50)
    given = periodogram((time * u.day).to(u.s), magnitude, frequency=(plain / u.day).to(u.uHz))
    np.testing.assert_allclose(given, periodogram(time, magnitude, frequency=plain), atol=1e-8)
    with pytest.raises(StarsieveError, match="unit"):
        periodogram(time, magnitude, frequency=plain * u.day)
    assert not len(periodogram(time, np.full(len(time), 15.0))[0])
    assert "constant" in caplog.text
