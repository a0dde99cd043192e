from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from simulated import simulated_stars

import starsieve
from starsieve import LightCurves, Recipe, StarsieveError, Table
from starsieve.ensembles.registry import make_classifier
from starsieve.evaluation import evaluate
from starsieve.model.api import make_examples
from starsieve.model.training import examples, fitting

CURVES, LABELS = simulated_stars(12, classes=("CEP", "ECL", "RRLYR"))
QUICK = Recipe(classifier="forest", params={"n_estimators": 30, "augment": 1})


def colour_table(levels=("red", "blue", "green")):
    random = np.random.default_rng(0)
    colour = np.tile(["red", "blue", "green"], 20)
    X = np.column_stack([random.normal(size=60), [levels.index(name) for name in colour]])
    ids = [str(row) for row in range(60)]
    return Table(X, ["noise", "colour"], ids, np.char.upper(colour), nominal={1: list(levels)})


def test_a_model_classifies_new_stars():
    model = starsieve.train(CURVES, dict(zip(CURVES.ids, LABELS, strict=True)), QUICK)
    new, labels = simulated_stars(10, seed=1, classes=("CEP", "ECL", "RRLYR"))
    results = model.classify(new, period="always")
    assert (results["class"].to_numpy() == labels).mean() > 0.9
    assert results["period"].count() == 0
    assert model.summary["rows"] == {"CEP": 12, "ECL": 12, "RRLYR": 12}
    assert model.summary["copies"] == 36


def test_own_model_finds_noise_only_when_asked():
    model, (t, _, e) = starsieve.train(CURVES, LABELS, QUICK), CURVES.curve(0)
    noise = LightCurves.from_arrays([(t, np.random.default_rng(0).normal(15, e), e)])
    assert model.classify(noise)["status"][0] == "ok"
    assert model.classify(noise, noise=True)["status"][0] == "not variable"


def test_a_cascade_uses_the_period_where_nothing_else_tells():
    random = np.random.default_rng(0)
    times = np.sort(random.uniform(0, 1500, (60, 50)))
    periods = np.repeat([0.05, 0.07], 30) * random.uniform(0.97, 1.03, 60)
    waves = np.sin(2 * np.pi * times / periods[:, None]) + random.normal(0, 0.05, times.shape)
    curves = LightCurves.from_arrays(list(zip(times, waves, strict=True)))
    recipe = replace(QUICK, features="robust,period", params={"n_estimators": 30, "augment": 0})
    scores = {
        when: evaluate(curves, periods > 0.06, recipe, folds=3, period=when).accuracy
        for when in ("never", "auto")
    }
    assert scores["never"] < 0.75 < 0.9 < scores["auto"]


def test_a_star_unlike_the_training_stars_is_searched_however_sure_the_first_stage():
    model = starsieve.train(CURVES, LABELS, replace(QUICK, features="fast,period"))
    model = replace(model, predictor=replace(model.cascade, threshold=0.0))
    time = np.sort(np.random.default_rng(0).uniform(0, 1500, 200))
    flares = LightCurves.from_arrays([(time, 9 - 4 * np.exp(-(time % 7) * 2))])
    assert model.classify(flares)["period"].to_list() == [pytest.approx(7, rel=0.01)]
    assert model.classify(CURVES)["period"].count() < len(CURVES) / 4


def test_metadata_columns_are_features():
    metadata = pl.DataFrame({"id": CURVES.ids, "colour": np.arange(36) % 2 * 1.5})
    recipe = Recipe("robust", classifier="cart", metadata_features=["colour"])
    model = starsieve.train(CURVES, np.arange(36) % 2, recipe, metadata=metadata)
    assert model.classify(CURVES, metadata=metadata)["class"].to_list() == ["0", "1"] * 18
    with pytest.raises(StarsieveError, match=r"colour.*metadata="):
        model.classify(CURVES)


def test_copies_stay_with_their_star_and_are_never_scored(monkeypatch):
    seen, fit = [], fitting.fit
    monkeypatch.setattr(
        fitting, "fit", lambda e, *a, **k: seen.append(e.table.ids) or fit(e, *a, **k)
    )
    evaluation = evaluate(CURVES, LABELS, QUICK, folds=3)
    assert list(evaluation.ids) == CURVES.ids
    assert [(len(ids), len(set(ids))) for ids in seen] == [(48, 24)] * 3


def test_copies_weigh_alike_in_a_large_class_and_a_small_one(monkeypatch):
    monkeypatch.setattr(examples, "MOST_COPIED", 12)
    made = make_examples(CURVES, LABELS == "CEP", QUICK)
    copies = ~made.scored
    assert np.bincount(made.labels[copies] == "True").tolist() == [12, 12]
    assert np.bincount(made.labels[copies] == "True", made.table.weights[copies]).tolist() == [
        24,
        12,
    ]


def test_numbered_and_tiny_classes_work():
    labels = np.where(LABELS == "CEP", "10", "2")
    labels[-1] = "1"
    evaluation = evaluate(CURVES, labels, QUICK, folds=4)
    assert evaluation.classes == ["1", "2", "10"]
    assert evaluation.confusion.sum(axis=1).tolist() == [1, 23, 12]
    assert evaluation.sensitivity[2] > 0.9


def test_one_class_is_refused():
    with pytest.raises(StarsieveError, match="one class only, CEP"):
        starsieve.train(CURVES, ["CEP"] * 36)


def test_nothing_is_learned_outside_the_fold():
    X = np.random.default_rng(0).normal(size=(120, 5000))
    table = Table(X, [f"g{j}" for j in range(5000)], [str(i) for i in range(120)])
    for binning in ("mdl", "median"):
        params = {"select.discretizer": binning}
        recipe = Recipe(select="cmim", keep=30, classifier="bayes", params=params)
        assert 0.35 < evaluate(table, np.arange(120) % 2, recipe).balanced_accuracy < 0.65


def test_groups_keep_a_patient_out_of_their_own_training():
    random = np.random.default_rng(0)
    patients = np.repeat(np.arange(40), 3)
    X = random.normal(size=(40, 20))[patients] + random.normal(0, 0.01, (120, 20))
    table = Table(X, [f"g{j}" for j in range(20)], [str(i) for i in range(120)], patients % 2)
    assert evaluate(table, recipe=QUICK).accuracy > 0.9
    assert evaluate(table, recipe=QUICK, groups=patients, repeats=2).accuracy < 0.7


def test_columns_and_levels_are_matched_by_name():
    model = starsieve.train(colour_table(), recipe=Recipe(classifier="bayes"))
    other = colour_table(("green", "pink", "red", "blue")).take_columns([1, 0])
    assert model.classify(other)["class"].to_list() == other.y.tolist()
    with pytest.raises(StarsieveError, match=r"lacks 1 of .*: colour"):
        model.classify(other.take_columns([1]))


def test_a_model_asks_only_for_the_columns_it_selected():
    model = starsieve.train(colour_table(), recipe=Recipe(select="su", keep=1, classifier="c45"))
    assert model.feature_names == ["colour"]
    assert model.classify(colour_table().take_columns([1]))["class"][2] == "GREEN"


def test_costs_move_the_decision():
    table = colour_table().take_columns([0])
    costs = {
        a: {b: (a != b) * (50 if a == "RED" else 1) for b in set(table.y)} for a in set(table.y)
    }
    model = starsieve.train(table, recipe=Recipe(classifier="logistic", costs=costs))
    assert set(model.classify(table)["class"]) == {"RED"}
    del costs["BLUE"]
    with pytest.raises(StarsieveError, match="BLUE"):
        starsieve.train(table, recipe=Recipe(costs=costs))


def test_settings_reach_members_and_unknown_ones_list_the_known():
    ensemble = make_classifier("subspace", {"base": "logistic", "base.C": 3, "combiner": "median"})
    assert (ensemble.base.C, ensemble.combiner) == (3, "median")
    with pytest.raises(StarsieveError, match=r"no setting called trees.*n_estimators"):
        make_classifier("forest", {"trees": 5})
    with pytest.raises(StarsieveError, match="auto, knn, svm"):
        make_classifier("j48")
