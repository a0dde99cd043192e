"""What holds for every classifier."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from learning_tables import LEVELS, mixed_table
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from starsieve import StarsieveError
from starsieve.classifiers import (
    C45,
    CART,
    KNN,
    SVM,
    Boost,
    Logistic,
    NaiveBayes,
    Network,
    RandomForest,
)

# The slow ones are cut down in size only.
CLASSIFIERS = [
    Boost(30, n_jobs=1),
    C45(),
    CART(n_folds=3, n_jobs=1),
    KNN(),
    Logistic(),
    NaiveBayes(),
    Network(1, width=16, n_jobs=1),
    RandomForest(15, n_jobs=1),
    SVM(C=3.0, gamma=0.1, n_folds=3, n_jobs=1),
]
WEIGHT_IS_NO_REPEAT = {
    Boost: "LightGBM counts rows, not weight, in its bins and leaves",
    Network: "batches are drawn at random, and ranks count rows",
    RandomForest: "the bootstrap draws rows, so repeats are drawn one by one",
    SVM: "the folds that calibrate divide rows, so the repeats of one may fall apart",
}
each_classifier = pytest.mark.parametrize("model", CLASSIFIERS, ids=lambda c: type(c).__name__)


def expected_failures(estimator):
    reason = WEIGHT_IS_NO_REPEAT.get(type(estimator))
    forms = ("dense", "sparse") if reason else ()
    return {f"check_sample_weight_equivalence_on_{form}_data": reason for form in forms}


def fit(model, X, y, **arguments):
    return clone(model).set_params(categorical_features=LEVELS).fit(X, y, **arguments)


@parametrize_with_checks(CLASSIFIERS, expected_failed_checks=expected_failures)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@each_classifier
def test_learns_from_missing_nominal_and_constant_columns(model):
    fitted = fit(model, *mixed_table())
    fitted.predictor_.check(6, 3)
    X, y = mixed_table(seed=1)
    assert fitted.score(X, y) > 0.8
    copy = pickle.loads(pickle.dumps(fitted.predictor_))
    np.testing.assert_array_equal(copy.predict_proba(X), fitted.predict_proba(X))


@each_classifier
def test_sparse_and_dense_rows_are_the_same_to_it(model):
    X, y = mixed_table()
    from_dense, from_sparse = fit(model, X, y), fit(model, sparse.csr_array(X), y)
    for fitted in (from_dense, from_sparse):
        np.testing.assert_allclose(
            fitted.predict_proba(sparse.csc_matrix(X)), fitted.predict_proba(X), atol=1e-6
        )
    np.testing.assert_allclose(from_sparse.predict_proba(X), from_dense.predict_proba(X), atol=0.02)


@each_classifier
def test_an_unseen_level_and_an_infinity_count_as_missing(model):
    X, y = mixed_table()
    fitted = fit(model, X, y)
    strange, missing = X.copy(), X.copy()
    strange[:, [0, 3]], missing[:, [0, 3]] = (np.inf, 17), np.nan
    np.testing.assert_array_equal(fitted.predict_proba(strange), fitted.predict_proba(missing))
    np.testing.assert_allclose(fitted.predict_proba(np.full((1, 6), np.nan)).sum(), 1)


@each_classifier
def test_a_class_of_one_row_and_a_class_without_weight(model):
    X, y = mixed_table(60)
    y[0], y[1] = 3, 4
    probabilities = fit(model, X, y, sample_weight=y != 3).predict_proba(X)
    assert probabilities.shape == (60, 5)
    assert not probabilities[:, 3].any()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)


@each_classifier
def test_columns_that_say_nothing(model):
    X = np.column_stack([np.ones(20), np.full(20, np.nan)])
    fitted = clone(model).fit(X, np.arange(20) % 2)
    fitted.predictor_.check(2, 2)
    np.testing.assert_allclose(fitted.predict_proba(X).sum(axis=1), 1, atol=1e-6)


@each_classifier
def test_uniform_priors_find_more_of_a_rare_class(model):
    random = np.random.default_rng(0)
    y = (np.arange(600) % 10 == 0).astype(int)
    X, rare = random.normal(y[:, None], size=(600, 2)), random.normal(1, size=(500, 2))
    uniform, empirical = (
        clone(model).set_params(priors=priors).fit(X, y).predict(rare).mean()
        for priors in ("uniform", "empirical")
    )
    assert uniform > empirical + 0.05


@each_classifier
def test_costs_pick_the_cheapest_class(model):
    X, y = mixed_table()
    costs = np.array([[0, 1, 1], [50, 0, 50], [1, 1, 0]])
    fitted = fit(clone(model).set_params(costs=costs), X, y)
    np.testing.assert_array_equal(fitted.predict(X), (fitted.predict_proba(X) @ costs).argmin(1))


@pytest.mark.parametrize("model", [Boost(10), CART(), RandomForest(20), SVM(C=1.0)], ids=str)
def test_threads_change_nothing(model):
    X, y = mixed_table()
    one, two = (fit(clone(model).set_params(n_jobs=jobs), X, y) for jobs in (1, 2))
    np.testing.assert_array_equal(one.predict_proba(X), two.predict_proba(X))


@pytest.mark.parametrize("model", [Boost(20), KNN(), RandomForest(30), SVM(C=1.0)], ids=str)
def test_large_classes_are_subsampled_and_the_user_is_told(model, caplog):
    random = np.random.default_rng(0)
    y = (np.arange(3000) < 40).astype(int)
    X = random.normal(2 * y[:, None], size=(3000, 3))
    with caplog.at_level("INFO"):
        fitted = clone(model).set_params(max_samples=200).fit(X, y)
    assert "200 of the 3,000 rows" in caplog.text
    assert fitted.predict(random.normal(2, size=(300, 3))).mean() > 0.8
    assert fitted.predict(random.normal(0, size=(300, 3))).mean() < 0.2


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frames_text_columns_are_nominal_and_matched_by_name(frame):
    colours = ["red", "blue", None, "green"] * 10
    training = frame({"size": [1.0, 2.0, None, 2.0, 1.0] * 8, "colour": colours})
    fitted = NaiveBayes().fit(training, ["a", "b", "b", "c"] * 10)
    asked = frame({"size": [1.0, 1.0, 1.0], "colour": ["red", "green", "pink"]})
    assert fitted.predict(asked)[:2].tolist() == ["a", "c"]
    assert fitted.predict_proba(asked)[2].max() < 0.4


def test_nominal_columns_by_position_name_or_mask():
    X, y = mixed_table()
    frame = pd.DataFrame(X, columns=list("abcdef"))
    for nominal in ([3, 4], ["d", "e"], [False, False, False, True, True, False]):
        fitted = NaiveBayes(categorical_features=nominal).fit(frame, y)
        assert fitted.predictor_.nominal.tolist() == [3, 4]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (KNN(k=0), "KNN: k must be a whole number of at least 1, not 0"),
        (KNN(p="two"), "p must be a number above 0"),
        (CART(criterion="twoing"), "criterion must be one of gini, entropy"),
        (C45(confidence=0.9), "at most 0.5"),
        (RandomForest(max_features=1.5), "max_features must be a number above 0 and at most 1"),
        (Logistic(priors="flat"), "priors must be one of uniform, empirical"),
        (Logistic(priors=[1, 2]), "a positive share for each of 0, 1, 2"),
        (Logistic(costs=[[0, 1], [1, 0]]), "each class, in the order 0, 1, 2"),
        (Logistic(categorical_features=[9]), "columns that X lacks: 9"),
        (Logistic(categorical_features=[0]), "Nominal column 0 holds a value"),
    ],
)
def test_a_wrong_setting_is_named(model, message):
    with pytest.raises(StarsieveError, match=message):
        model.fit(*mixed_table())
