"""Simulated stars have the periods, depths and memory that they were drawn with."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from starsieve.simulation import KINDS, binaries, cycles, processes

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
