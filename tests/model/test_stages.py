"""The loop over stages, with predictors whose answers are known, and what training adds to it."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from simulated import simulated_stars

import starsieve
from starsieve import LightCurves, Model, Recipe, StarsieveError, Table, features
from starsieve.model.kinds import KINDS
from starsieve.model.sieve import Stage
from starsieve.model.stages import ClassStage, VariabilityStage
from starsieve.predictors.constant import Constant

CURVES, LABELS = simulated_stars(12, classes=("CEP", "ECL", "RRLYR"))
QUICK = Recipe("robust", classifier="forest", params={"n_estimators": 20, "augment": 0})


def says(*probabilities):
    return Constant(np.array(probabilities))


def answers(sieve, **options):
    model = Model.of_stages("curves", ["A", "B"], sieve, finds_noise=True)
    return model.classify(CURVES.take([0]), **options)["class", "status", "variability"].row(0)


FIRST = ClassStage(["mad"], says(0.7, 0.3), np.array([0.9, 0.9]))
SECOND = ClassStage(["period"], says(0.1, 0.9), np.zeros(2), True)


def test_an_answer_stands_until_a_later_stage_replaces_it():
    assert answers([FIRST, SECOND])[0] == "B"
    assert answers([FIRST, SECOND], period="never")[0] == "A"
    sure = replace(FIRST, sure_from=np.array([0.6, 2]))
    assert answers([sure, SECOND])[0] == "A"
    assert answers([sure, SECOND], period="always")[0] == "B"


def test_a_doubtful_star_is_set_aside_unless_a_search_saves_it():
    doubt = VariabilityStage(["mad"], says(0.7, 0.3), 0.1, 0.5)
    rescue = VariabilityStage(["power"], says(0.2, 0.8), 0.5, 0.5, "full")
    assert answers([doubt, FIRST, rescue, SECOND]) == ("B", "ok", 0.8)
    assert answers([doubt, FIRST, rescue, SECOND], period="never") == (None, "not variable", 0.3)
    sure = replace(doubt, ends_below=0.4)
    assert answers([sure, FIRST, rescue, SECOND]) == (None, "not variable", 0.3)
    assert answers([sure, FIRST, rescue, SECOND], period="always") == ("B", "ok", 0.8)


def test_a_new_stage_touches_no_other():
    @dataclass(frozen=True)
    class TooBright(Stage):
        features, question = ("median",), "Is it saturated?"

        def answer(self, sifting):
            median = sifting.inputs.columns(self.features, np.ones_like(sifting.waiting))[:, 0]
            sifting.predictions.status[median < 30] = "saturated"
            sifting.waiting &= median >= 30

        def check(self, n_features, n_classes): ...

    assert answers([TooBright(), FIRST, SECOND])[:2] == (None, "saturated")


def test_every_kind_is_listed_under_its_own_name():
    assert [kind.kind for kind in KINDS.values()] == list(KINDS)


@pytest.mark.parametrize("feature_set", ["robust", "robust,period"])
def test_subtypes_are_learned_within_their_classes(feature_set, tmp_path):
    labels = np.where(LABELS == "ECL", "binary", "pulsator")
    subtypes = [None if label == "ECL" else label for label in LABELS]
    recipe = replace(QUICK, features=feature_set)
    starsieve.train(CURVES, labels, recipe, subtypes=subtypes).save(tmp_path / "m.sieve")
    assert starsieve.classify(CURVES, tmp_path / "m.sieve")["subtype"].to_list() == subtypes


def test_a_cautious_cascade_abstains():
    params = {"augment": 0, "threshold": 0.999, "base": "logistic"}
    recipe = Recipe("robust,period", classifier="cautious", params=params)
    model = starsieve.train(CURVES, np.arange(36) % 2, recipe)
    assert set(model.classify(CURVES)["status"]) == {"abstained"}


def test_tolerance_needs_a_cascade():
    with pytest.raises(StarsieveError, match="no cascade"):
        starsieve.train(CURVES, LABELS, replace(QUICK, params={"tolerance": 0.1}))


def test_integer_keys_label_the_stars_of_those_ids():
    numbered = LightCurves.from_arrays(map(CURVES.curve, range(36)))
    assert starsieve.train(numbered, dict(enumerate(LABELS)), QUICK).summary["rows"]["ECL"] == 12


def test_a_star_too_short_to_measure_gets_no_class_from_a_table_model(tmp_path):
    short = LightCurves.from_arrays([([1, 2, 3], [9, 8, 9])], ["short"])
    frame = features.extract_frame(LightCurves.concatenate([CURVES, short]), "robust")
    table = Table(frame.drop("id").to_numpy(), frame.columns[1:], frame["id"].to_list())
    model = starsieve.train(table, [*LABELS, "CEP"], Recipe(classifier="bayes"))
    assert model.summary["rows"]["CEP"] == 12
    found = model.classify(table)
    assert found["class"].is_null().to_list() == [False] * 36 + [True]
    assert found["status"][-1].startswith("no values")
