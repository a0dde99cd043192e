import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from starsieve import StarsieveError, tuning
from starsieve.classifiers import NaiveBayes
from starsieve.tuning.calibration import blend_shares, brier_score, calibrate

labels = st.lists(st.sampled_from(["1", "2", "10", "rare"]), min_size=2, max_size=60).map(np.array)


@given(labels, st.integers(2, 10), st.integers(0, 99))
def test_folds_test_each_row_once_and_spread_each_class(y, n_folds, seed):
    folds = tuning.folds(y, n_folds, seed=seed)
    assert len(folds) == min(n_folds, len(y))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(len(y)))
    for label in set(y):
        assert np.ptp([(y[test] == label).sum() for _, test in folds]) <= 1


@given(labels, st.integers(2, 9))
def test_a_group_is_never_divided(y, n_groups):
    groups = np.array([f"patient {row % n_groups}" for row in range(len(y))])
    for train, test in tuning.folds(y, 4, groups):
        assert len(test) and not set(groups[train]) & set(groups[test])


def test_too_few_groups_or_folds_are_refused():
    with pytest.raises(StarsieveError, match="at least 2 groups"):
        tuning.folds([0, 1, 0], 3, groups=["a", "a", "a"])
    with pytest.raises(StarsieveError, match="at least 2 folds"):
        tuning.folds([0, 1, 0], 1)


def test_a_subsample_thins_only_large_classes_and_spares_preferred_rows():
    y = np.repeat([0, 1, 2], [1000, 300, 10])
    preferred = np.arange(1310) % 20 == 0
    rows = tuning.subsample_by_class(y, 210, preferred=preferred)
    assert np.bincount(y[rows]).tolist() == [100, 100, 10]
    assert preferred[rows].sum() == preferred.sum()


def test_out_of_fold_agrees_with_scikit_learn():
    X, y = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % 3
    folds, model = tuning.folds(y, 5), KNeighborsClassifier()
    expected = cross_val_predict(model, X, y, cv=folds, method="predict_proba")
    np.testing.assert_array_equal(tuning.out_of_fold(model, X, y, folds, groups=y), expected)


def test_a_class_that_the_training_fold_lacks_gets_no_probability():
    y = np.array(["a", "b", "b", "b", "b"])
    held_out = tuning.out_of_fold(NaiveBayes(), np.arange(5.0)[:, None], y, tuning.folds(y, 5))
    assert held_out[0].tolist() == [0, 1]


def test_calibration_undoes_a_known_distortion():
    random = np.random.default_rng(0)
    scores = random.normal(size=(20_000, 3))
    y = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    distorted = softmax(5 * (scores + np.array([1, 0, -1])), axis=1)
    calibration = calibrate(distorted, y, np.full(len(y), 1 / len(y)))
    assert calibration.power == pytest.approx(0.2, abs=0.01)
    np.testing.assert_allclose(calibration.offsets, [-1, 0, 1], atol=0.06)


def test_brier_score_by_hand():
    probabilities = np.array([[0.8, 0.2], [0.5, 0.5]])
    assert brier_score(probabilities, [0, 1], np.array([0.5, 0.5])) == pytest.approx(0.29)


def test_a_blend_shares_between_independent_experts_and_drops_a_guesser():
    random = np.random.default_rng(0)
    y = np.arange(5000) % 2
    evidence = random.normal(2 * y - 1, size=(3, 5000))
    evidence[2] = random.permutation(evidence[2])
    opinions = softmax(np.stack([-evidence, evidence], axis=2), axis=2)
    shares = blend_shares(opinions, y, np.full(5000, 1 / 5000))
    np.testing.assert_allclose(shares, [0.5, 0.5, 0], atol=0.04)
