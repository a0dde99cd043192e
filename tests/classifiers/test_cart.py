import numpy as np
import pytest

from starsieve.classifiers import C45, CART


def test_cross_validation_prunes_noise_and_keeps_signal():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 5))
    y = ((X[:, 0] > 0) & (X[:, 1] > 0)) ^ (random.random(600) < 0.1)
    assert CART(ccp_alpha=0.0).fit(X, y).summary_["leaves"] > 30
    assert CART(priors="empirical").fit(X, y).summary_["leaves"] == 3


def test_a_surrogate_stands_in_for_a_missing_column_and_gets_credit():
    random = np.random.default_rng(0)
    main = random.normal(size=300)
    mirrored = -main + random.normal(0, 0.2, 300)
    X, y = np.column_stack([main, mirrored, random.normal(size=300)]), main > 0
    asked = np.array([[np.nan, -2, 0], [np.nan, 2, 0]])

    tree = CART().fit(X, y)
    np.testing.assert_array_equal(tree.predict_proba(asked), [[0, 1], [1, 0]])
    assert tree.feature_importances_[0] > tree.feature_importances_[1] > 0.35
    assert tree.feature_importances_[2] < 0.1

    bare = CART(n_surrogates=0, priors="empirical").fit(X, y)
    np.testing.assert_allclose(bare.predict_proba(asked)[:, 1], y.mean())
    assert bare.feature_importances_.tolist() == [1, 0, 0]


def test_costs_move_the_split():
    random = np.random.default_rng(0)
    y = np.arange(4000) % 2
    X = random.normal(2 * y - 1)[:, None]
    plain, wary = (CART(max_depth=1, costs=c).fit(X, y) for c in (None, [[0, 1], [6, 0]]))
    assert plain.predictor_.threshold[0] == pytest.approx(0, abs=0.3)
    # The densities are in the ratio 6 to 1 at -log(6) / 2.
    assert wary.predictor_.threshold[0] == pytest.approx(-0.9, abs=0.4)


def test_cart_splits_levels_into_subsets_and_c45_into_one_branch_each():
    X = np.repeat([0, 1, 2, 3], 10)[:, None]
    y = np.repeat(["warm", "cool", "warm", "cool"], 10)
    levels = {0: ["red", "green", "orange", "blue", "pink"]}

    def described(model):
        fitted = model(categorical_features=levels).fit(X, y)
        root = fitted.predictor_.describe(["colour"], levels, fitted.classes_)
        assert (root["test"], root["counts"]) == ("colour", [20, 20])
        return {label: (child["class"], child["counts"]) for label, child in root["branches"]}

    assert described(CART) == {
        "= red or orange": ("warm", [0, 20]),
        "= green or blue": ("cool", [20, 0]),
    }
    assert list(described(C45)) == ["= red", "= green", "= orange", "= blue", "= pink"]


def test_a_tree_deeper_than_pythons_recursion_limit():
    X, y = np.arange(1200.0)[:, None], np.arange(1200) % 2
    assert CART(ccp_alpha=0.0, n_surrogates=0).fit(X, y).score(X, y) == 1
