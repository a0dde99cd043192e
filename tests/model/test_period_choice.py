"""A period choice is learned in the library, and travels in a model's file."""

from dataclasses import replace

import numpy as np
import pytest

import starsieve
from starsieve import LightCurves, StarsieveError
from starsieve.model.training.period_choice import fit_period_choice
from starsieve.period import SearchSettings, find_periods
from starsieve.simulation.degrade import as_curves
from starsieve.simulation.planting import Planter, Surveys
from starsieve.simulation.templates import Templates


def planter(seed):
    return Planter(Surveys(), Templates(), np.random.default_rng(seed))


@pytest.fixture(scope="module")
def choice():
    return fit_period_choice(LightCurves.from_arrays([]), np.empty(0), [], planter(0), 0.005)


@pytest.fixture(scope="module")
def fresh():
    made = planter(1).stars({"RRAB": 15, "EW": 15})
    return as_curves([star.observations for star in made]), [star.period for star in made]


def test_a_few_hundred_made_stars_teach_orbits_from_cycles(choice, fresh):
    curves, periods = fresh
    found = find_periods(curves, settings=SearchSettings(choice=choice))
    right = np.abs(found.period / periods - 1) < 0.01
    assert right.reshape(2, -1).mean(axis=1).min() > 0.6


def test_a_model_keeps_its_choice(choice, fresh, tmp_path):
    bundled, stars = starsieve.load_model(), np.ones(len(fresh[0]), bool)
    settings = replace(bundled.search, choice=choice)
    replace(bundled, search=settings).save(tmp_path / "own.sieve")
    loaded = starsieve.load_model(tmp_path / "own.sieve")
    np.testing.assert_array_equal(loaded.search.choice.first, choice.first)
    own, usual = (model.sift(fresh[0]).solution(stars).confidence for model in (loaded, bundled))
    assert np.abs(own - usual).max() > 0.01


def test_networks_of_another_shape_are_refused(choice):
    with pytest.raises(StarsieveError, match="first"):
        SearchSettings(choice=replace(choice, first=choice.first[:, 1:]))
