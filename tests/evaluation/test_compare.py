import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from starsieve import Recipe, StarsieveError, Table, tuning
from starsieve.classifiers import Logistic
from starsieve.evaluation import compare, evaluate
from starsieve.evaluation.experiment import Experiment
from starsieve.selection import InfoGain
from starsieve.tables import write_table


def table(seed=0, rows=60, columns=40, shift=1.2):
    """Uneven classes that differ in the first eight columns."""
    codes = (np.arange(rows) % 3 == 0).astype(int)
    X = np.random.default_rng(seed).normal(size=(rows, columns))
    X[:, :8] += shift * codes[:, None]
    names, ids = [f"g{at}" for at in range(columns)], [f"r{at}" for at in range(rows)]
    return Table(X, names, ids, np.array(["10", "2"])[codes])


def plan(selectors=(), classifiers=(), keep=(), mass=(), params=None, control=None):
    return Experiment.plan(selectors, classifiers, keep, mass, params, "uniform", control, 0)


@pytest.mark.parametrize("selector", ["infogain", "cmim", "forest-gini"])
def test_each_cell_equals_evaluate_with_the_same_recipe(selector):
    data, split = table(), {"folds": 4, "repeats": 2}
    compared = compare(
        {"t": data}, [selector], ["c45"], keep=[3, "75%"], mass=[0.6], seed=3, **split
    )
    assert list(compared.methods) == ["keep 3", "keep 75%", "mass 60%"]
    for cell, method in zip(compared.cells, compared.methods.values(), strict=True):
        recipe = Recipe(select=selector, classifier="c45", seed=3, **vars(method.cut))
        alone = evaluate(data, recipe=recipe, **split)
        assert (cell.accuracy, cell.balanced_accuracy) == (alone.accuracy, alone.balanced_accuracy)
    assert [cell.columns_kept for cell in compared.cells[:2]] == [3, 30]


def test_a_ranking_is_computed_once_a_fold_and_without_its_test_rows(monkeypatch):
    seen, fit = [], InfoGain.fit
    monkeypatch.setattr(InfoGain, "fit", lambda s, X, y: (seen.append(len(y)), fit(s, X, y))[1])
    cuts = {"keep": [2, 5], "mass": ["10%", "50%"]}
    compared = compare({"t": table()}, ["infogain"], ["bayes", "c45"], folds=5, **cuts)
    assert len(compared.cells) == 8
    assert seen == [48] * 5


def test_noise_scores_as_chance():
    noise = {str(seed): table(seed, 90, 1000, shift=0) for seed in range(4)}
    compared = compare(noise, ["forest-gini"], keep=[20], folds=3)
    assert compared.summary()["balanced_accuracy"][0] == pytest.approx(0.5, abs=0.08)


def test_rows_of_a_group_stay_in_one_fold():
    twins = table(shift=0).take_rows(np.repeat(np.arange(60), 2))
    leaky, sound = (
        compare({"t": twins}, classifiers=["cart"], groups=groups).cells[0].accuracy
        for groups in (None, {"t": np.array(twins.ids)})
    )
    assert sound < 0.7 < leaky


def test_threads_change_nothing():
    one, two = (
        compare({"t": table()}, ["su", "none"], ["subspace"], folds=3, n_jobs=jobs).to_frame()
        for jobs in (1, 2)
    )
    assert one["method"].to_list() == ["su", "all columns"]
    assert one.drop("seconds").equals(two.drop("seconds"))


def test_a_failing_cell_is_reported_and_ranks_last(monkeypatch):
    learn = Logistic._learn

    def fails_when_narrow(self, data):
        if data.X.shape[1] == 9:
            raise MemoryError("no room")
        return learn(self, data)

    monkeypatch.setattr(Logistic, "_learn", fails_when_narrow)
    one_class = replace(table(), y=np.array(["a"] * 60))
    tables = {"wide": table(), "narrow": table(columns=9), "one class": one_class}
    compared = compare(tables, classifiers=["logistic", "bayes"], folds=3)
    errors = [cell.error for cell in compared.cells]
    assert errors[:4] == [None, None, "MemoryError: no room", None]
    assert "one class only" in errors[4]
    assert compared.test.n_data_sets == 2
    assert compared.test.ranks[1].tolist() == [2, 1]


def test_a_setting_goes_to_the_methods_that_have_it():
    params = {"forest.n_estimators": 7, "n_estimators": 3, "base": "bayes", "select.n_bins": 4}
    experiment = plan(["cmim", "forest-gini"], ["forest", "subspace", "bayes"], params=params)
    forest, subspace, _ = experiment.classifiers.values()
    assert (forest.n_estimators, subspace.n_estimators) == (7, 3)
    assert type(subspace.base).__name__ == "NaiveBayes"
    assert experiment.selectors["cmim"].n_bins == 4


@pytest.mark.parametrize("control", ["su+25%+c45", "SU, mass 25%, c45", "c45 su 25%"])
def test_the_control_may_be_named_in_any_words_that_single_it_out(control):
    experiment = plan(["cmim", "su"], ["bayes", "c45"], [25], ["0.25"], control=control)
    assert experiment.control == "su, mass 25%, c45"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"params": {"depth": 1}}, "bayes has no setting .*depth. Its settings .*smoothing"),
        ({"selectors": ["su"], "params": {"select.x": 1}}, "su has no setting x. It has"),
        ({"control": "c45"}, "not among the methods. Choose from 'bayes', 'logistic'"),
        ({"mass": ["25%"]}, "need a selector"),
        ({"selectors": ["su"], "mass": ["125%"]}, "at most 100%"),
        ({"selectors": ["relief"]}, "no selector relief"),
    ],
)
def test_a_wrong_call_is_refused_before_any_data_is_read(call, message):
    with pytest.raises(StarsieveError, match=message):
        plan(**call)


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["[red]a.csv", "b.arff.gz", "c.parquet"]):
        write_table(table(seed), tmp_path / "sets" / name)
    (tmp_path / "sets/README.md").write_text("Three tables.\n")
    return tmp_path / "sets"


def test_the_command_prints_cells_ranks_tests_and_a_caution(folder, cli):
    page, cells = folder.parent / "page.html", folder.parent / "cells.csv"
    methods = ["--select", "su", "--mass", "25%", "--mass", "90%", "--keep", "1"]
    done = cli("compare", folder, *methods, "--control", "1", "--report", page, "-o", cells)
    for words in ("[red]a", "mean rank", "Iman-Davenport", "Nemenyi", "against keep 1", "too few"):
        assert words in done.stdout
    assert pl.read_csv(cells)["data_set"].unique().sort().to_list() == ["[red]a", "b", "c"]
    assert "Holm" in page.read_text(encoding="utf-8")


def test_an_unreadable_data_set_and_a_failing_method_do_not_end_the_run(folder, cli):
    (folder / "d.arff").write_text("@relation cut\n@attribute")
    methods = ["--classifier", "bayes,c45,subspace", "--param", "combiner=vote"]
    done = cli("compare", folder, *methods, "--folds", "3", "--json", code=1)
    printed = json.loads(done.stdout)
    assert "d.arff" in done.stderr
    assert "subspace failed on b: RandomSubspace: combiner must be" in done.stderr
    assert [cell["error"] is None for cell in printed["cells"]] == [True, True, False] * 3
    assert list(printed["mean_ranks"]) == ["bayes", "c45"]
    assert "3 data sets are too few" in printed["caution"]


def test_a_users_own_estimators_run_on_the_same_folds():
    data = table()
    pipeline = make_pipeline(SelectKBest(k=8), GaussianNB())
    alone = compare({"t": data}, classifiers={"mine": pipeline, "ours": "bayes"}, folds=4)
    apart = compare({"t": data}, [SelectKBest(k=8)], [GaussianNB(), GaussianNB()], folds=4)
    predicted = cross_val_predict(pipeline, data.X, data.y, cv=tuning.folds(data.y, 4))
    assert alone.cells[0].accuracy == apart.cells[0].accuracy == (predicted == data.y).mean()
    assert list(alone.methods) + list(apart.methods) == [
        "mine",
        "ours",
        "GaussianNB",
        "GaussianNB 2",
    ]
    assert apart.cells[0].columns_kept == 8


def test_a_selector_may_find_its_own_number_of_columns():
    data = table(columns=80)
    for selector, cut in (("cfs", {}), ("ftest", {"keep": "auto"})):
        (cell,) = compare({"t": data}, [selector], keep=list(cut.values()), folds=2).cells
        recipe = Recipe(select=selector, classifier="bayes", **cut)
        assert cell.accuracy == evaluate(data, recipe=recipe, folds=2).accuracy
        assert cell.columns_kept < 50
