"""The network, the normal scores, the novelty distances and delegation, against plain NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn.utils.estimator_checks import parametrize_with_checks

from starsieve import LightCurves
from starsieve.classifiers import Logistic, NaiveBayes, Network, RandomForest
from starsieve.classifiers.network import _adam_step, _cross_entropy_slope, _gradients
from starsieve.ensembles import Delegating
from starsieve.ensembles.delegating import cheapest_threshold
from starsieve.features.canonical import canonical
from starsieve.predictors.network import Perceptrons
from starsieve.predictors.novelty import _log_distances
from starsieve.predictors.ranks import RankScale

seeds = st.integers(0, 10**6)


def forward(X, layers):
    for layer in layers[:-1]:
        X = np.maximum(X @ layer[:-1] + layer[-1], 0)
    return special.softmax(X @ layers[-1][:-1] + layers[-1][-1], axis=1)


def crossed_classes(n=400):
    X = np.random.default_rng(0).normal(size=(n, 2))
    return X, X[:, 0] * X[:, 1] > 0


@given(seeds, st.integers(1, 9))
def test_forward_pass(seed, n_inputs):
    random = np.random.default_rng(seed)
    shapes = [(2, n_inputs + 1, 7), (2, 8, 5), (2, 6, 3)]
    layers = [random.standard_normal(shape, np.float32) for shape in shapes]
    X = random.normal(size=(6, n_inputs))
    expected = np.mean([forward(X, member) for member in zip(*layers, strict=True)], axis=0)
    np.testing.assert_allclose(Perceptrons(*layers).predict_proba(X), expected, atol=1e-4)


def test_gradients_are_those_of_the_cross_entropy():
    random = np.random.default_rng(0)
    layers = [random.normal(0, 0.5, shape) for shape in [(4, 5), (6, 4), (5, 3)]]
    X, targets = random.normal(size=(8, 3)), np.eye(3)[np.arange(8) % 3]
    before = -(targets * np.log(forward(X, layers))).sum() / 8
    gradients = _gradients(layers, X, lambda scores: _cross_entropy_slope(targets, scores))
    for layer, gradient in zip(layers, gradients, strict=True):
        for at in np.ndindex(layer.shape):
            layer[at] += 1e-7
            after = -(targets * np.log(forward(X, layers))).sum() / 8
            layer[at] -= 1e-7
            assert gradient[at] == pytest.approx((after - before) / 1e-7, abs=1e-5)


def test_adam_step():
    weights, gradient, mean, square = np.random.default_rng(0).random((4, 20), np.float32)
    new_mean, new_square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
    step = new_mean / (1 - 0.9**3) / np.sqrt(new_square / (1 - 0.99**3))
    expected = weights - 0.01 * (step + 0.1 * weights)
    _adam_step(weights, gradient, mean, square, 0.01, 3)
    np.testing.assert_allclose(weights, expected, atol=1e-6)


def test_network_learns_an_interaction_on_any_number_of_threads():
    X, y = crossed_classes()
    one, two = (Network(2, n_jobs=n).fit(X[:300], y[:300]) for n in (1, 2))
    assert one.score(X[300:], y[300:]) > 0.9
    np.testing.assert_array_equal(one.predict_proba(X), two.predict_proba(X))


@given(seeds)
def test_normal_scores(seed):
    X = np.random.default_rng(seed).lognormal(size=(2000, 1))
    scale = RankScale.of(X)
    exact = stats.norm.ppf(stats.rankdata(X) / 2001)
    inner = np.abs(exact) < 2
    scores = scale.rescale(X)[inner, 0]
    np.testing.assert_allclose(
        scores, np.interp(X[inner, 0], *scale.knots, *scale.scores), atol=1e-5
    )
    np.testing.assert_allclose(scores, exact[inner], atol=0.1)
    assert scale.rescale(np.array([[np.nan], [1e9]])).ravel().tolist() == [0, 4]


@given(seeds)
def test_novelty_distances(seed):
    random = np.random.default_rng(seed)
    shapes = [(5, 4), (2, 4), (2, 4, 4), (4,), (2, 4, 9)]
    Z, means, whiteners, relevance, prototypes = (random.random(s, np.float32) for s in shapes)
    classes = random.integers(2, size=5)
    found = _log_distances(Z, classes, means, whiteners, relevance, prototypes)
    for z, k, distances in zip(Z, classes, found, strict=True):
        nearest = np.sort(((z * relevance - prototypes[k].T) ** 2).sum(axis=1))[:3].sum()
        expected = [(((z - means[k]) @ whiteners[k]) ** 2).sum(), nearest]
        np.testing.assert_allclose(np.exp(distances), expected, rtol=1e-4, atol=1e-5)


@given(seeds)
def test_canonical_curves_start_at_zero_and_hold_no_row_twice(seed):
    rows = np.random.default_rng(seed).integers(1, 7, (2, 40, 2)) + np.array([2450000.5, 0])
    curves = canonical(LightCurves.from_arrays([tuple(star.T) for star in rows]))
    for star, given_rows in enumerate(rows):
        expected = np.unique(given_rows, axis=0) - [given_rows[:, 0].min(), 0]
        np.testing.assert_array_equal(np.transpose(curves.curve(star)[:2]), expected)


def test_the_threshold_is_the_lowest_that_keeps_the_accuracy():
    early = np.array([[0.99, 0.01], [0.9, 0.1], [0.7, 0.3], [0.6, 0.4]])
    late = np.array([[1, 0], [0.4, 0.6], [0, 1], [1, 0]])  # regrets: 0, 0.05, 0.25, 0
    thresholds = [cheapest_threshold(early, late, np.full(4, 0.25), t) for t in (0.01, 0.1, 0.5)]
    assert thresholds == pytest.approx([0.9, 0.7, 0])
    assert thresholds[0] > 0.9


@pytest.mark.parametrize("second_learns", ["rest", "all"])
def test_delegation_mends_a_weak_first_stage(second_learns):
    X, y = crossed_classes()
    options = {"threshold": 0.9} if second_learns == "rest" else {}
    chain = Delegating(Logistic(), RandomForest(30), second_learns=second_learns, **options)
    assert chain.fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.9
    assert Logistic().fit(X[:300], y[:300]).score(X[300:], y[300:]) < 0.7


def test_by_default_the_less_sure_half_is_delegated():
    assert Delegating(NaiveBayes()).fit(*crossed_classes()).summary_["delegated"] == 0.5


def test_a_stage_that_is_left_no_cases():
    X, y = crossed_classes()
    chain = Delegating(NaiveBayes(), threshold=0).fit(X, y)
    np.testing.assert_allclose(chain.predict_proba(X), NaiveBayes().fit(X, y).predict_proba(X))


def expected_failures(estimator):
    reason = "folds and batches are drawn by row, so a weight of 2 is not two rows"
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


@parametrize_with_checks([Delegating()], expected_failed_checks=expected_failures)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
