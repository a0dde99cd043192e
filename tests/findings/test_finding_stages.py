import json

import numpy as np
import pytest

from starsieve import LightCurves, load_model
from starsieve.description import describe
from starsieve.description.card import lines
from starsieve.model import Model
from starsieve.model.finding import with_findings

TIME = np.arange(3000, 3050, 0.02043)
NIGHTS = (np.arange(60)[:, None] * 11.0 + np.arange(4) * 0.007).ravel()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    bundled, path = load_model(), tmp_path_factory.mktemp("findings") / "model.sieve"
    more = {"subtypes": bundled.subtypes, "search": bundled.search, "finds_noise": True}
    Model.of_stages("curves", bundled.classes, with_findings(bundled.sieve), **more).save(path)
    return load_model(path)


def star(value, time=TIME, error=3e-4):
    return LightCurves.from_arrays([(time, np.random.default_rng(0).normal(value, error), error)])


def test_a_drifting_spotted_star_with_a_planet_and_a_flare(model):
    value = 12 + 0.004 * np.sin(2 * np.pi * TIME / 1.97) + 2e-5 * (TIME - 3010) ** 2
    value += 0.01 * (np.abs((TIME - 3001) % 5.3 - 2) < 0.06)
    value[1000:1020] -= 0.03 * np.exp(-np.arange(20) / 2)
    (row,), (card,) = model.classify(star(value)).to_dicts(), describe(star(value), model)
    assert row["class"] != "ECL" and row["n_flares"] == 1
    assert (row["period"], row["transit_period"]) == pytest.approx((1.97, 5.3), rel=0.01)
    assert row["cautions"].startswith("drift removed; classed without its transits")
    assert (card.transit.epoch - 3001) % 5.3 == pytest.approx(2, abs=0.02)
    assert json.loads(json.dumps(card.to_dict()))["flares"][0]["time"] == pytest.approx(TIME[1000])
    assert {"Transit", "Flares", "Removed"} <= dict(lines(card)).keys()


def test_an_outburst_makes_a_cv_unless_that_class_is_ruled_out(model):
    curves = star(19 - 2 * (np.abs(NIGHTS - 220) < 1), NIGHTS, 0.2 / 3)
    assert model.classify(curves).select("class", "n_flares").row(0) == ("CV", 1)
    assert model.classify(curves, classes="ECL,ROT")["class"][0] != "CV"
