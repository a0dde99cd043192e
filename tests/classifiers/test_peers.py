"""Each classifier against an independent implementation or a sum done by hand."""

import csv

import lightgbm
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learning_tables import mixed_table, weka_path
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from starsieve import read_table
from starsieve.classifiers import C45, CART, KNN, SVM, Logistic, NaiveBayes
from starsieve.classifiers.boost import export
from starsieve.predictors.kernel import likeness, squared_distances


def blobs(n_classes, n_rows=120, seed=0, apart=1.0):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(n_rows) % n_classes)
    return random.normal(size=(n_rows, 4)) + apart * np.eye(4)[y], y


@pytest.mark.parametrize(
    "name", ["iris", "ionosphere", "labor", "vote", "soybean", "Colon", "SRBCT", "Leukemia"]
)
def test_c45_grows_the_tree_that_j48_does(shared, name):
    with (shared / "expected/weka/j48.csv").open() as file:
        weka = next(row for row in csv.DictReader(file) if row["dataset"] == name)
    table = read_table(weka_path(shared, name))
    tree = C45(priors="empirical", categorical_features=table.nominal).fit(table.X, table.y)
    assert tree.summary_ == {"leaves": int(weka["leaves"]), "nodes": int(weka["size"])}
    assert tree.score(table.X, table.y) == pytest.approx(float(weka["training_accuracy"]), abs=1e-6)


def test_bayes_has_the_textbook_normal_densities():
    X, y = blobs(3, 100)
    ours = NaiveBayes(pooling=0, priors="empirical").fit(X, y)
    theirs = GaussianNB(var_smoothing=0).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)


def test_bayes_counts_levels_by_laplaces_rule():
    X, y = blobs(3, 100)
    X = np.digitize(X, [0, 1])
    ours = NaiveBayes(priors="empirical", categorical_features=range(4)).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), CategoricalNB().fit(X, y).predict_proba(X))


def test_to_bayes_a_missing_cell_is_a_column_left_out():
    X, y = blobs(3)
    gapped = np.column_stack([X[:, :3], np.full(len(X), np.nan)])
    without = NaiveBayes().fit(X[:, :3], y).predict_proba(X[:, :3])
    np.testing.assert_allclose(NaiveBayes().fit(X, y).predict_proba(gapped), without)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_logistic_is_regression_on_scaled_columns(n_classes):
    X, y = blobs(n_classes, 100)
    X = X * [1, 10, 1e-3, 1e4] + 1e3
    theirs = LogisticRegression(class_weight="balanced").fit(scale(X), y).predict_proba(scale(X))
    np.testing.assert_allclose(Logistic().fit(X, y).predict_proba(X), theirs, atol=1e-6)


@given(st.integers(0, 999), st.sampled_from([0.3, 0.5, 1.0, 2.0, 3.0]), st.booleans())
def test_knn_distances_are_minkowskis(seed, p, as_sparse):
    X, y = blobs(2, 30, seed)
    X[X < 0.3] = 0
    knn = KNN(k=3, p=p, scale=False).fit(sparse.csr_array(X) if as_sparse else X, y)
    asked = blobs(2, 10, seed + 1)[0]
    ((_, distances),) = knn.predictor_.inner.distances(knn.predictor_.encode(asked))
    expected = (np.abs(asked[:, None] - X) ** p).sum(axis=2)
    np.testing.assert_allclose(distances, expected, rtol=1e-9)
    votes = y[np.argsort(expected, axis=1, kind="stable")[:, :3]].mean(axis=1)
    untied = np.diff(np.sort(expected, axis=1)[:, 2:4]).ravel() > 1e-9
    np.testing.assert_allclose(knn.predict_proba(asked)[untied, 1], votes[untied], atol=1e-6)


def test_knn_tuning_is_not_fooled_by_copies_of_a_row():
    X, y = blobs(2, 200)
    X, y, groups = np.tile(X, (3, 1)), np.tile(y, 3), np.tile(np.arange(200), 3)
    assert KNN().fit(X, y).summary_["k"] <= 3
    assert KNN().fit(X, y, groups=groups).summary_["k"] > 9


@pytest.mark.parametrize("n_classes", [2, 4])
def test_svm_margins_are_libsvms(n_classes):
    X, y = blobs(n_classes)
    machine = SVM(C=2.0, gamma=0.3).fit(X, y).predictor_.inner.inner
    distances = squared_distances(scale(X), machine.cells)
    np.testing.assert_allclose(distances, cdist(scale(X), machine.cells) ** 2, atol=1e-9)
    ours = machine.inner.margins(likeness(distances, 0.3))[:, *np.triu_indices(n_classes, 1)]
    peer = SVC(C=2.0, gamma=0.3, decision_function_shape="ovo").fit(scale(X), y)
    theirs = peer.decision_function(scale(X))
    np.testing.assert_allclose(ours, -theirs[:, None] if n_classes == 2 else theirs, atol=5e-3)


def test_svm_tunes_its_width_and_its_probabilities_come_true():
    random = np.random.default_rng(0)
    X = random.uniform(0, 3, (2400, 2))
    y = (X.astype(int).sum(axis=1) % 2) ^ (random.random(2400) < 0.1)
    svm = SVM(n_jobs=1).fit(X[:400], y[:400])
    accuracy = svm.score(X[400:], y[400:])
    assert accuracy > 0.76
    assert svm.predict_proba(X[400:]).max(axis=1).mean() == pytest.approx(accuracy, abs=0.05)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_cart_splits_where_scikit_learn_does(criterion):
    X, y = blobs(3, 400)
    settings = {"criterion": criterion, "max_depth": 2, "min_samples_leaf": 9}
    ours = CART(**settings, ccp_alpha=0.0, priors="empirical").fit(X, y)
    asked = blobs(3, 400, seed=1)[0]
    theirs = DecisionTreeClassifier(**settings).fit(X, y)
    np.testing.assert_array_equal(ours.predict(asked), theirs.predict(asked))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_exported_trees_predict_what_lightgbm_does(n_classes):
    X, y = mixed_table(600, n_classes, missing=0)
    X[::7, [0, 3]] = np.nan
    kind = {"objective": "multiclass", "num_class": 3} if n_classes > 2 else {"objective": "binary"}
    settings = {**kind, "verbosity": -1, "num_threads": 1, "min_data_per_group": 5}
    booster = lightgbm.train(settings, lightgbm.Dataset(X, y, categorical_feature=[3, 4]), 20)
    forest = export(booster, np.array([0, 0, 0, 4, 2, 0]), n_classes)
    forest.check(6, n_classes)
    assert len(forest.sides)
    asked = mixed_table(300, n_classes, seed=1, missing=0.2)[0]
    asked[::5, 3] = 3
    theirs = booster.predict(asked).reshape(300, -1)
    np.testing.assert_allclose(forest.predict_proba(asked)[:, -theirs.shape[1] :], theirs)
