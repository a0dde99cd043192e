import numpy as np
import pytest
from learning_tables import LEVELS, mixed_table
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.estimator_checks import check_estimator

from starsieve.classifiers.auto import blend, shared_work
from starsieve.classifiers.auto.candidates import candidates
from starsieve.classifiers.ridge import SHARPNESS, linear_ridge
from starsieve.classifiers.training import TrainingData
from starsieve.model.auto import Auto


def training_data(X, y):
    n_classes, ones = y.max() + 1, np.ones(len(y))
    priors, n_levels = np.ones(n_classes), np.zeros(X.shape[1], np.int64)
    return TrainingData(X, y, n_classes, ones, priors, None, ones > 0, n_levels)


def held_out_score(X, y, n_train):
    model = Auto(n_folds=3).fit(X[:n_train], y[:n_train])
    model.predictor_.check(X.shape[1], len(model.classes_))
    return model, balanced_accuracy_score(y[n_train:], model.predict(X[n_train:]))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_conventions(monkeypatch):
    monkeypatch.setattr(shared_work, "TREES", 5)
    monkeypatch.setattr(blend, "candidates", lambda data: candidates(data)[::3])
    reason = "the inner folds divide rows, so the repeats of one may fall apart"
    failing = {f"check_sample_weight_equivalence_on_{f}_data": reason for f in ("dense", "sparse")}
    check_estimator(Auto(n_folds=2, n_jobs=1), expected_failed_checks=failing)


def test_finds_columns_that_matter_only_together(caplog):
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 30))
    X[:, [3, 17]] += random.choice([-3, 3], size=(900, 2))
    with caplog.at_level("INFO"):
        model, score = held_out_score(X, X[:, 3] * X[:, 17] > 0, 400)
    assert score > 0.85
    assert "top 4 by forest" in model.summary_["chosen"]
    assert model.summary_["chosen"].split(";")[0] in caplog.text
    assert set(np.argsort(-model.feature_importances_)[:2]) == {3, 17}


def test_finds_a_rare_class_in_sparse_binary_columns():
    random = np.random.default_rng(0)
    y = np.arange(1300) % 10 == 0
    chance = np.where(y[:, None] & (np.arange(2000) < 40), 0.12, 0.01)
    _, score = held_out_score(sparse.csr_array(random.random(chance.shape) < chance), y, 300)
    assert score > 0.8


def test_reads_intensities_whatever_each_samples_overall_level():
    random = np.random.default_rng(0)
    y = np.arange(360) % 3
    logs = random.normal(size=(360, 1500)) + 1.3 * (np.arange(1500) // 30 == y[:, None])
    assert held_out_score(np.exp(6 + logs + random.normal(size=(360, 1))), y, 60)[1] > 0.9


def test_copies_are_never_scored_and_leak_nothing():
    random = np.random.default_rng(0)
    X, y = np.tile(random.normal(size=(90, 30)), (3, 1)), np.arange(270) % 2
    scored = np.arange(270) < 90
    model = Auto(n_folds=3).fit(X, y, groups=np.arange(270) % 90, scored=scored)
    assert np.isnan(model.out_of_fold_[~scored]).all()
    assert (model.out_of_fold_[scored].argmax(axis=1) == y[scored]).mean() < 0.68
    assert model.out_of_fold_[scored].max(axis=1).mean() < 0.68


def test_awkward_rows_and_any_number_of_threads():
    X, y = mixed_table(60)
    y[0], y[1] = 3, 4
    one, two = (
        Auto(3, categorical_features=LEVELS, n_jobs=jobs).fit(X, y, sample_weight=y != 3)
        for jobs in (1, 2)
    )
    np.testing.assert_array_equal(one.predict_proba(X), two.predict_proba(X))
    assert one.score(*mixed_table(seed=1)) > 0.8
    assert np.isnan(one.out_of_fold_[0]).all()
    np.testing.assert_allclose(one.out_of_fold_[1:].sum(axis=1), 1)


def test_a_tall_table_gets_the_network_and_no_method_that_grows_with_its_square():
    tried = candidates(training_data(np.zeros((9000, 80)), np.arange(9000) % 7))
    assert {str(each) for each in tried} == {"forest", "network", "logistic"}


def test_ridge_through_the_gram_matrix_is_ridge_regression():
    random = np.random.default_rng(0)
    X, y = random.normal(2, size=(30, 50)), np.arange(30) % 4 % 3
    data = training_data(X, y)
    ours = linear_ridge(X, X @ X.T, data, 0.5)
    theirs = Ridge(0.5 * X.var(axis=0).sum()).fit(X, np.eye(3)[y], data.prior_weights)
    np.testing.assert_allclose(ours.coefficients / SHARPNESS, theirs.coef_, atol=1e-10)
    np.testing.assert_allclose(ours.intercepts / SHARPNESS, theirs.intercept_)
