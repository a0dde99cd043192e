from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from starsieve import StarsieveError
from starsieve.classifiers import NaiveBayes
from starsieve.ensembles import (
    CERP,
    Cautious,
    Genetic,
    InputDecimation,
    RandomSubspace,
    diversity,
    error_against_abstention,
)
from starsieve.predictors.combination import COMBINERS

ENSEMBLES = [RandomSubspace, CERP, InputDecimation, Genetic]

X, y = make_classification(
    400, 12, n_informative=6, n_classes=3, n_clusters_per_class=1, class_sep=1.5, random_state=0
)
TRAIN, TEST = slice(200), slice(200, None)


def fitted(ensemble):
    return ensemble.fit(X[TRAIN], y[TRAIN])


@pytest.mark.parametrize("method", [*ENSEMBLES, Cautious])
def test_scikit_learns_checks_pass(method):
    reason = "a row and its repeats fall into different inner folds"
    expected = {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }
    estimator = Genetic(population=3, generations=1) if method is Genetic else method()
    excused = expected if method is Genetic else None
    check_estimator(estimator, expected_failed_checks=excused, on_skip=None)


@pytest.mark.parametrize("combiner", COMBINERS)
@pytest.mark.parametrize("method", ENSEMBLES)
def test_every_combiner_learns_and_ends_in_a_storable_predictor(method, combiner):
    ensemble = fitted(method(NaiveBayes(), combiner=combiner))
    assert ensemble.score(X[TEST], y[TEST]) > 0.75
    ensemble.predictor_.check(12, 3)


@pytest.mark.parametrize(
    ("combiner", "merge"),
    [
        ("mean", np.mean),
        ("min", np.min),
        ("max", np.max),
        ("median", np.median),
        ("product", np.prod),
        ("generalised", lambda opinions, axis: np.sqrt(np.mean(np.square(opinions), axis))),
    ],
)
def test_a_subspace_equals_its_members_fitted_and_merged_by_hand(combiner, merge):
    ensemble = fitted(RandomSubspace(GaussianNB(), 5, 3, combiner, priors="empirical"))
    opinions = [
        GaussianNB().fit(X[TRAIN, columns], y[TRAIN]).predict_proba(X[TEST, columns])
        for columns in ensemble.subsets_
    ]
    merged = merge(opinions, axis=0)
    expected = merged / merged.sum(axis=1, keepdims=True)
    assert ensemble.predict_proba(X[TEST]) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("combiner", ["weighted", "stacking"])
def test_learned_combiners_see_through_members_that_memorise_noise(combiner):
    noisy = np.random.default_rng(0).normal(size=(400, 9))
    noisy[:, 0] += 8 * y

    def score(combiner):
        ensemble = CERP(KNeighborsClassifier(1), 9, 1, combiner).fit(noisy[TRAIN], y[TRAIN])
        return ensemble.score(noisy[TEST], y[TEST])

    assert score("majority") < 0.7
    assert score(combiner) > 0.95


def test_the_default_subspace_is_ten_members_on_different_halves():
    subsets = fitted(RandomSubspace()).subsets_
    assert [len(set(columns)) for columns in subsets] == [6] * 10
    assert len({tuple(columns) for columns in subsets}) > 5


@pytest.mark.parametrize(("n_parts", "expected"), [(2, 2), (5, 5), (40, 12)])
def test_each_cerp_partition_uses_every_column_once(n_parts, expected):
    subsets = fitted(CERP(n_parts=n_parts, n_partitions=3)).subsets_
    assert len(subsets) == 3 * expected
    for first in range(0, len(subsets), expected):
        assert sorted(np.concatenate(subsets[first : first + expected])) == list(range(12))


def test_a_tied_cerp_partition_favours_no_class():
    labels = np.arange(20) % 2
    ensemble = CERP().fit(np.column_stack([labels, labels]), labels)
    assert ensemble.predict_proba([[0, 1]])[0] == pytest.approx([0.5, 0.5])


def test_cerp_tunes_towards_many_parts_where_every_column_helps_a_little():
    labels = np.arange(120) % 2
    weak = np.random.default_rng(0).normal(size=(120, 300)) + 0.5 * labels[:, None]
    assert CERP(n_parts="auto", n_partitions=1).fit(weak, labels).summary_["n_parts"] >= 15


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_decimation_keeps_the_columns_that_numpy_finds_most_correlated(container):
    ensemble = InputDecimation(max_features=4).fit(container(X), y)
    for code, columns in enumerate(ensemble.subsets_):
        strength = abs(np.corrcoef(X.T, y == code)[-1, :-1])
        assert set(columns) == set(np.argsort(-strength)[:4])


def test_decimation_does_not_read_levels_as_numbers():
    noise = np.random.default_rng(0).normal(size=400)
    table = np.column_stack([noise + (y == 1), y, np.ones(400)])
    table[::7, 1] = np.nan
    ensemble = InputDecimation(max_features=1, categorical_features=[1]).fit(table, y)
    assert [list(columns) for columns in ensemble.subsets_] == [[1]] * 3


@given(st.integers(1, 6), st.integers(1, 8), st.integers(0, 100))
def test_genetic_members_are_disjoint_and_never_empty(n_columns, n_members, seed):
    ensemble = Genetic(NaiveBayes(), n_members, 3, 2, mutation=0.5, random_state=seed)
    subsets = ensemble.fit(X[:40, :n_columns], y[:40]).subsets_
    assert len(subsets) == min(n_members, n_columns)
    assert all(len(columns) for columns in subsets)
    assert np.bincount(np.concatenate(subsets)).max() == 1


def test_evolution_improves_the_fitness():
    fitness = fitted(Genetic(NaiveBayes())).fitness_
    assert fitness == sorted(fitness)
    assert fitness[-1] > fitness[0] + 0.004


@pytest.mark.parametrize("method", ENSEMBLES)
def test_threads_change_nothing(method):
    one, two = (fitted(method(NaiveBayes(), n_jobs=jobs)).predict_proba(X) for jobs in (1, 2))
    assert (one == two).all()


@pytest.mark.parametrize("base", [LinearSVC(), ExtraTreesClassifier(5), KNeighborsClassifier()])
def test_any_scikit_learn_classifier_can_be_the_base_but_not_be_stored(base):
    first, second = (fitted(RandomSubspace(base)) for _ in range(2))
    assert first.score(X[TEST], y[TEST]) > 0.8
    assert (first.predict_proba(X) == second.predict_proba(X)).all()
    with pytest.raises(StarsieveError, match="cannot be stored"):
        first.predictor_.check(12, 3)


@pytest.mark.parametrize("base", [None, LinearSVC()])
@pytest.mark.parametrize("combiner", ["weighted", "stacking"])
def test_a_class_missing_from_an_inner_fold_works(base, combiner):
    labels = np.array(["common"] * 19 + ["rare"])
    ensemble = CERP(base, "auto", 1, combiner).fit(X[:20], labels)
    assert ensemble.predict_proba(X).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("method", [*ENSEMBLES, Cautious])
def test_a_level_unseen_in_training_counts_as_missing(method):
    table = np.column_stack([X[:, :3], y])
    ensemble = method(categorical_features=[3]).fit(table, y)
    unseen, missing = ensemble.predict_proba([[0, 0, 0, 7], [0, 0, 0, np.nan]])
    assert unseen == pytest.approx(missing)


@pytest.mark.parametrize(
    ("ensemble", "message"),
    [
        (RandomSubspace(combiner="average"), "combiner must be one of mean, min"),
        (RandomSubspace(max_features=1.5), "max_features must be a number above 0 and at most 1"),
        (RandomSubspace("bayes"), "base must be a classifier"),
        (CERP(n_parts="many"), "n_parts must be a whole number or 'auto'"),
        (Cautious(threshold=80), "threshold must be a number"),
    ],
)
def test_a_wrong_parameter_is_named(ensemble, message):
    with pytest.raises(StarsieveError, match=message):
        fitted(ensemble)


def test_a_cautious_classifier_errs_less_on_what_it_answers():
    cautious = fitted(Cautious(NaiveBayes(), 0.9))
    answers = cautious.predict_or_abstain(X[TEST])
    error = (answers != y[TEST]).mean()
    assert 0 < answers.mask.mean() < 0.5
    assert error < 1 - cautious.score(X[TEST], y[TEST])
    curve = cautious.error_against_abstention(X[TEST], y[TEST])
    at_threshold = curve.filter(curve["threshold"] >= 0.9).row(0)
    assert at_threshold[1:] == pytest.approx((answers.mask.mean(), error))


def test_rows_of_equal_confidence_are_given_up_together():
    curve = error_against_abstention(np.array([0.5, 0.5, 0.7, 0.9]), np.array([0, 1, 0, 1]) > 0)
    assert curve.rows() == [(0.5, 0, 0.5), (0.7, 0.5, 0.5), (0.9, 0.75, 0)]


@given(arrays(bool, st.tuples(st.integers(2, 7), st.integers(1, 20))))
def test_diversity_equals_the_mean_over_pairs(correct):
    pairs = list(combinations(correct, 2))
    measured = diversity(correct)
    assert measured.disagreement == pytest.approx(np.mean([a != b for a, b in pairs]))
    assert measured.double_fault == pytest.approx(np.mean([~a & ~b for a, b in pairs]))


def test_entropy_is_one_for_an_even_split_and_zero_for_agreement():
    assert diversity([[1, 0], [1, 0], [0, 1]]).entropy == 1
    assert diversity([[1, 0], [1, 0], [1, 0]]).entropy == 0


def test_members_on_fewer_columns_are_more_diverse():
    labels = np.array(["a", "b", "c"])[y]
    few, every = (
        RandomSubspace(max_features=share).fit(X[TRAIN], labels[TRAIN]) for share in (0.2, 1.0)
    )
    assert few.diversity(X[TEST], labels[TEST]).disagreement > 0.2
    clones = every.diversity(X[TEST], labels[TEST])
    assert clones.disagreement == 0
    assert clones.double_fault == pytest.approx(1 - every.score(X[TEST], labels[TEST]))
