import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learning_tables import LEVELS, mixed_table
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

from starsieve.classifiers import RandomForest


def interacting(n_rows, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, 6))
    return X, (X[:, 1] * X[:, 4] > 0) ^ (random.random(n_rows) < 0.1)


def slow_leaf(forest, node, row):
    while forest.feature[node] >= 0:
        cell = row[forest.columns[forest.feature[node]]]
        side = -1 if np.isnan(cell) else int(cell > forest.threshold[node])
        if side >= 0 and forest.table[node] >= 0:
            known = cell < forest.n_levels[forest.feature[node]]
            side = forest.sides[forest.table[node] + int(cell)] if known else -1
        node = forest.child[node] + (forest.fallback[node] if side < 0 else side)
    return forest.leaves[forest.child[node]]


@given(st.integers(0, 999), st.sampled_from([1, 3, None]))
def test_the_compiled_walk_equals_a_plain_one(seed, depth):
    model = RandomForest(4, max_depth=depth, categorical_features=LEVELS, n_jobs=1)
    forest = model.fit(*mixed_table(40, seed=seed)).predictor_
    X = mixed_table(140, seed=seed + 1, missing=0.3)[0]
    X[::4, 3] = 3 + seed % 2
    skipped = np.random.default_rng(seed).random((4, 140)) < 0.5
    leaves = np.array([[slow_leaf(forest, root, row) for row in X] for root in forest.roots])
    np.testing.assert_allclose(forest.sums(X), leaves.sum(axis=0))
    expected = (leaves * ~skipped[..., None]).sum(axis=0)
    np.testing.assert_allclose(forest.sums(X, np.packbits(skipped, axis=1)), expected)


def test_errors_out_of_bag_and_on_new_rows_match_scikit_learns():
    old, new = interacting(1000, 0), interacting(4000, 1)
    ours = [RandomForest(100, priors="empirical", random_state=s).fit(*old) for s in range(4)]
    theirs = [RandomForestClassifier(oob_score=True, random_state=s).fit(*old) for s in range(4)]
    our_scores = np.mean([(1 - each.oob_error_, each.score(*new)) for each in ours], axis=0)
    their_scores = np.mean([(each.oob_score_, each.score(*new)) for each in theirs], axis=0)
    np.testing.assert_allclose(our_scores, their_scores, atol=0.02)


def test_copies_of_a_row_stay_out_of_the_bag_with_it():
    random = np.random.default_rng(0)
    X, y = np.tile(random.normal(size=(150, 4)), (4, 1)), np.arange(600) % 2
    assert RandomForest(60).fit(X, y).oob_error_ < 0.1
    assert RandomForest(60).fit(X, y, groups=np.arange(600) % 150).oob_error_ > 0.35


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_importances_find_columns_that_matter_only_together(criterion):
    forest = RandomForest(40, criterion, permutation_importance=True).fit(*interacting(600, 0))
    assert set(np.argsort(-forest.feature_importances_)[:2]) == {1, 4}
    assert forest.feature_importances_.sum() == pytest.approx(1)
    assert forest.permutation_importances_[[1, 4]].min() > 0.08
    assert np.abs(forest.permutation_importances_[[0, 2, 3, 5]]).max() < 0.02


def test_a_sparse_table_too_large_to_hold_dense():
    random = np.random.default_rng(0)
    y = np.arange(2000) % 2
    X = sparse.random_array((2000, 2_000_000), density=2e-6, rng=random, format="csr")
    X = sparse.hstack([X, sparse.csr_array(np.tile(y[:, None], 3000))], format="csr")
    assert RandomForest(3).fit(X, y).score(X, y) == 1
