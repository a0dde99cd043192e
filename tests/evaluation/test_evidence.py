"""Permutation tests, agreement scores, intervals with groups, and subtypes."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score, matthews_corrcoef

from starsieve import Recipe, Table, load_model
from starsieve.evaluation import Evaluation, evaluate
from starsieve.evaluation.crossval import score_results
from starsieve.evaluation.intervals import wilson
from starsieve.evaluation.permutation import shuffled, with_shuffled_truth

BAYES = Recipe(classifier="bayes")


def scores(truth, predicted, **more):
    classes = list(map(str, range(truth.max() + 1)))
    return Evaluation(classes, [], truth, np.eye(len(classes))[predicted], predicted, **more)


def table(X, y):
    return Table(X, list(map(str, range(X.shape[1]))), list(map(str, range(len(y)))), y)


@pytest.mark.parametrize("seed", range(3))
def test_kappa_and_mcc_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(seed + 2, size=80)
    predicted = np.where(random.random(80) < 0.6, truth, random.integers(-1, seed + 2, size=80))
    assert scores(truth, predicted).kappa == pytest.approx(cohen_kappa_score(truth, predicted))
    assert scores(truth, predicted).mcc == pytest.approx(matthews_corrcoef(truth, predicted))


def test_a_real_difference_is_significant_and_noise_is_not():
    X, y = np.random.default_rng(0).normal(size=(40, 5)), np.arange(40) % 2
    noise, real = (
        evaluate(table(X + shift * y[:, None], y), recipe=BAYES, folds=3, permutations=19)
        for shift in (0, 1.5)
    )
    assert real.p_value == 0.05 < noise.p_value
    assert real.permuted_scores.mean() == pytest.approx(0.5, abs=0.07)
    assert with_shuffled_truth(real, 199, 0).to_json()["p_value"] == 0.005


def test_patients_swap_labels_as_wholes_and_pairs_among_themselves():
    groups, labels = (
        np.repeat(np.arange(8), 4),
        np.array(list("aaaa" * 3 + "bbbb" * 3 + "aabb" * 2)),
    )
    random = np.random.default_rng(0)
    draws = np.array([shuffled(labels, groups, random) for _ in range(40)]).reshape(40, 8, 4)
    n_first = (draws == "a").sum(axis=2)
    assert (np.sort(n_first[:, :6]) == [0, 0, 0, 4, 4, 4]).all()
    assert {"".join(draw) for draw in draws[:, 7]} == {"aabb", "bbaa"}
    assert set(n_first[:, 0]) == {0, 4}


def test_copies_of_a_patient_do_not_narrow_an_interval():
    truth, predicted = np.arange(30) % 2, np.arange(30) % 2 ^ (np.arange(30) < 7)
    rows = np.repeat(np.arange(30), 5)
    once, copied = scores(truth, predicted), scores(truth[rows], predicted[rows], groups=rows)
    assert copied.accuracy_interval == pytest.approx(wilson(23 / 30, 30))
    assert copied.balanced_accuracy_interval == pytest.approx(once.balanced_accuracy_interval)
    assert replace(once, cross_validated=True).accuracy_interval == pytest.approx(
        wilson(23 / 30, 12)
    )


def test_the_interval_holds_chance_on_noise_with_selection():
    random, y = np.random.default_rng(0), np.arange(24) % 2
    recipe = replace(BAYES, select="ftest", keep=5)
    tables = (table(random.normal(size=(24, 60)), y) for _ in range(60))
    low, high = np.array(
        [evaluate(t, recipe=recipe, folds=4).balanced_accuracy_interval for t in tables]
    ).T
    assert ((low <= 0.5) & (high >= 0.5)).mean() >= 0.93


def test_subtypes_are_learned_in_each_fold():
    kinds = np.arange(60) % 3
    X = np.random.default_rng(0).normal(size=(60, 2)) + 12 * kinds[:, None]
    subtypes = np.array(["AB", "C", None])[kinds]
    found = evaluate(table(X, np.array(["RR", "RR", "CEP"])[kinds]), None, BAYES, subtypes=subtypes)
    assert found.to_json()["subtype_recall"] == {"RR/AB": 1, "RR/C": 1}
    wrong_class = replace(found, predicted=np.where(kinds == 0, 0, found.predicted))
    assert wrong_class.mean_subtype_recall == 0.5


def test_a_constant_star_is_right_when_it_is_set_aside():
    results = pl.DataFrame(
        {
            "id": list("abcd"),
            "class": [None, "CEP", "CEP", None],
            "p_CEP": [None, 1.0, 1.0, None],
            "status": ["not variable", "ok", "ok", "not variable"],
            "subtype": [None, "DCEP", "DCEP", None],
            "variability": [0.1, 0.6, 1.0, 0.2],
        }
    )
    found = score_results(results, np.array(["CONST", "CONST", "CEP", "CEP"]), load_model())
    assert found.correct.tolist() == [True, False, True, False]
    assert found.confidence == pytest.approx([0.9, 0.6, 1, 0.8])
