"""Simulated stars have the periods, depths and memory that they were drawn with."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from starsieve import LightCurves, StarsieveError
from starsieve.simulation import KINDS, Cycle, Templates, inject, simulate
from starsieve.simulation.degrade import Observations, less_observed
from starsieve.simulation.signals import binaries, cycles, processes
from starsieve.simulation.templates import fit_template

TIME = np.linspace(0, 900, 700)


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_varies_and_repeats_with_its_seed(name):
    one, other = (KINDS[name].simulate(TIME, np.random.default_rng(1)) for _ in range(2))
    np.testing.assert_array_equal(one, other)
    assert 0 < np.nanstd(one) < 4


@given(st.floats(0, 2.5), st.floats(0.1, 1.5))
def test_the_overlap_of_two_discs(apart, radius):
    x, y = np.mgrid[-1:1:400j, -1:1:400j]
    counted = 4 * np.mean((x**2 + y**2 < 1) & ((x - apart) ** 2 + y**2 < radius**2))
    assert binaries._overlap(np.array([apart]), 1.0, radius)[0] == pytest.approx(counted, abs=0.03)


def test_an_rr_lyrae_star_rises_faster_than_it_fades():
    for seed in range(20):
        curve = cycles.rr_lyrae_ab(np.random.default_rng(seed)).at_phase(np.arange(100) / 100)
        assert (curve.argmin() - curve.argmax()) % 100 < 35


def test_the_damped_walk_forgets_exponentially():
    walk = processes.damped_walk(np.arange(50_000.0), 5, np.random.default_rng(0))
    assert walk.std() == pytest.approx(1, abs=0.03)
    assert np.corrcoef(walk[5:], walk[:-5])[0, 1] == pytest.approx(np.exp(-1), abs=0.03)


@pytest.mark.parametrize("kind", ["RRC", "DCEP", "EA", "EW"])
def test_a_signal_has_the_period_and_amplitude_that_it_was_given(kind):
    period = KINDS[kind].periods.usual
    time = np.linspace(0, 2 * period, 4000, endpoint=False)
    star = simulate(kind, time, 3, period=period, amplitude=0.4)
    assert (star.period, star.amplitude) == (period, 0.4)
    assert np.ptp(star.magnitude) == pytest.approx(0.4, rel=0.02)
    np.testing.assert_allclose(star.magnitude[:2000], star.magnitude[2000:], atol=0.01)


def test_a_signal_takes_a_shape_and_times_in_any_order():
    time = np.random.default_rng(0).uniform(0, 9, 300)
    star = simulate("DCEP", time, shape=Cycle(3.0, np.array([0.2])))
    waves = np.column_stack([np.cos(2 * np.pi * time / 3), np.sin(2 * np.pi * time / 3)])
    assert np.hypot(*np.linalg.lstsq(waves, star.magnitude)[0]) == pytest.approx(0.2, rel=0.01)


def test_a_pulsator_is_flatter_and_later_in_the_infrared():
    time = np.tile(np.arange(200) / 40, 2)
    star = simulate("DCEP", time, 1, period=5, bands=np.repeat(["V", "Ks"], 200))
    visual, infrared = np.fft.rfft(star.magnitude.reshape(2, -1))[:, 1]
    assert 0.12 < abs(infrared / visual) < 0.45
    assert np.angle(visual / infrared) == pytest.approx(1.15, abs=0.1)


@pytest.mark.parametrize(
    ("kind", "given", "cause"),
    [
        ("RRAB", {"period": 400}, "No RRAB star has a period of 400"),
        ("RRAB", {"period": -1}, "above zero"),
        ("EA", {"amplitude": np.nan}, "above zero"),
        ("QSO", {"period": 3}, "has no cycle"),
        ("pulsar", {}, "cannot be simulated"),
    ],
)
def test_impossible_signals_are_refused(kind, given, cause):
    with pytest.raises(StarsieveError, match=cause):
        simulate(kind, TIME, **given)


def quiet_stars(ids="ab", n=700):
    time, size = np.tile(TIME[:n], len(ids)), n * len(ids)
    noise = np.random.default_rng(0).normal(15, 0.001, size)
    offsets = range(0, size + 1, n)
    return LightCurves.from_points(time, noise, None, offsets, ids, np.resize(list("ggi"), size))


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_can_be_injected(kind):
    quiet = quiet_stars()
    planted, truth = inject(quiet, kind)
    assert np.isfinite(planted.all_bands.value).all() and (planted.value != quiet.value).any()
    assert truth["kind"].to_list() == [kind] * 2


def test_injection_reaches_every_band_whatever_the_batch():
    planted, truth = inject(quiet_stars(), "RRC", amplitude=[0.5, None], period=0.3137)
    blue, red = (np.ptp(planted.curve(0, band)[1]) for band in "gi")
    assert blue == pytest.approx(0.5, abs=0.02) and 0.4 < red / blue < 0.8
    assert np.ptp(planted.curve(1)[1]) == pytest.approx(truth["amplitude"][1], rel=0.05)
    alone, _ = inject(quiet_stars().take([1]), "RRC", period=0.3137)
    np.testing.assert_array_equal(alone.value, planted.curve(1)[1])


def test_injection_needs_points():
    with pytest.raises(StarsieveError, match="a, b: too few points"):
        inject(quiet_stars(n=6), "EA")


def test_a_template_recovers_its_stars_shape():
    cycle, random = cycles.cepheid(np.random.default_rng(0), 5.1), np.random.default_rng(0)
    magnitude = random.normal(cycle.at_phase(TIME / 5.1), 0.005)
    star = Observations(TIME, magnitude, np.full(700, 0.005), np.full(700, "V"))
    found = fit_template(star, "DCEP", 5.1).cycle
    np.testing.assert_allclose(found.harmonics[:3], cycle.harmonics[:3], atol=0.003)
    assert any("OGLE" in credit for credit in Templates.shipped().credits)


def test_cropping_and_thinning():
    star = Observations(*[np.arange(1000.0)] * 3, np.full(1000, "V"))
    kept = less_observed(star, np.random.default_rng(0), 0.7, 0.5).time
    assert len(set(kept)) == 350
    assert 680 < np.ptp(kept) <= 700
