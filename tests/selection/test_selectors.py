import numpy as np
import pandas as pd
import polars as pl
import pytest
import slow_information as slow
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from starsieve import StarsieveError
from starsieve.selection import (
    CMIM,
    FCBF,
    JMI,
    SELECTORS,
    InfoGain,
    counted,
    cut_ranking,
    make_selector,
    stability,
)

FEW_TREES = {"forest": {"n_estimators": 40}, "boruta": {"n_estimators": 40, "max_rounds": 20}}
every_method = pytest.mark.parametrize("name", SELECTORS)


def quick(name, **options):
    return make_selector(name, **options, **FEW_TREES.get(name.partition("-")[0], {}))


@pytest.fixture
def planted():
    """Column 7 tells class a from the rest, and column 3 class b; 0 is constant."""
    random = np.random.default_rng(0)
    y = np.array(["a", "b", "c"] * 40 + ["lone"])
    X = random.normal(size=(len(y), 12))
    X[:, 0] = 1
    X[:, 7] += 6 * (y == "a")
    X[:, 3] += 6 * (y == "b")
    X[random.random(X.shape) < 0.03] = np.nan
    return X, y


@every_method
def test_scikit_learn_accepts_it(name):
    selector = SELECTORS[name]()
    few = {key: 3 for key in ("n_estimators", "max_rounds") if key in selector.get_params()}
    check_estimator(selector.set_params(**few), on_skip=None)


@given(st.integers(0, 2**32), st.integers(4, 140))
def test_greedy_methods_match_their_definitions(seed, n_rows):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(n_rows) % random.integers(2, 5))
    X = (random.integers(4, size=(n_rows, 7)) + y[:, None]) // random.integers(1, 6, 7)
    X[:, 4] = X[:, 1]
    for name in ("cmim", "mrmr", "jmi"):
        expected = slow.greedy(name, list(X.T), y)
        fitted = make_selector(name, discretizer=None).fit(X, y)
        assert fitted.order_[: len(expected)].tolist() == [column for column, _ in expected]
        assert fitted.scores_[: len(expected)] == pytest.approx([score for _, score in expected])
        assert sorted(fitted.order_) == list(range(7))
    assert FCBF(discretizer=None).fit(X, y).order_.tolist() == slow.fcbf(list(X.T), y)


@every_method
def test_planted_columns_are_found_in_any_container(name, planted):
    X, y = planted
    fitted = quick(name, keep=2).fit(X, y)
    assert set(fitted.order_) == {3, 7}
    np.testing.assert_array_equal(fitted.transform(X), X[:, [3, 7]])
    index = np.random.default_rng(1).permutation(len(y))
    for other_X, other_y in [
        (sparse.csr_array(X), y),
        (np.asfortranarray(X), y.tolist()),
        (pd.DataFrame(X, index=index), pd.Series(y, index=index)),
        (pl.DataFrame(X), pl.Series(y)),
    ]:
        threads = {"n_jobs": 2} if "n_jobs" in fitted.get_params() else {}
        again = quick(name, keep=2, **threads).fit(other_X, other_y)
        assert again.order_.tolist() == fitted.order_.tolist()
        assert again.scores_ == pytest.approx(fitted.scores_)


@every_method
def test_mass_keeps_the_shortest_top_that_reaches_it(name, planted):
    fitted = quick(name, mass="60%").fit(*planted)
    shares = np.maximum(fitted.ranking_scores_, 0) / np.maximum(fitted.ranking_scores_, 0).sum()
    assert shares[: len(fitted.order_) - 1].sum() < 0.6 <= shares[: len(fitted.order_)].sum()
    assert name == "fcbf" or len(fitted.ranking_) == 12
    assert "forest" not in name or fitted.scores_[0] == 100


def test_a_greedy_ranking_of_a_very_wide_table_is_cut_short(monkeypatch, caplog, planted):
    monkeypatch.setattr(counted, "_MOST_WORK", 60)
    monkeypatch.setattr(counted, "_LEAST_DEPTH", 4)
    assert len(JMI(mass=0.5, discretizer="median").fit(*planted).ranking_) == 4
    assert "The top 4 are ranked" in caplog.text


@pytest.mark.parametrize(
    ("cut", "kept"),
    [
        ({"mass": "50%"}, 1),
        ({"mass": 0.8}, 2),
        ({"mass": "100%"}, 3),
        ({"keep": "2"}, 2),
        ({"keep": "30%"}, 3),
        ({"keep": "0.1%"}, 1),
        ({}, 5),
    ],
)
def test_cuts(cut, kept):
    assert cut_ranking(np.array([0.5, 0.3, 0.2, 0, -4]), 10, **cut) == kept


def test_more_columns_than_there_are(planted, caplog):
    assert sorted(CMIM(k=99).fit(*planted).order_) == list(range(12))
    assert "99 are wanted, and the table has only 12" in caplog.text


def test_cmim_without_k_stops_at_zero_and_skips_a_duplicate():
    X = np.array([[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 1, 0], [0, 1, 1, 1]])
    assert CMIM(k=None).fit(X, [0, 1, 2, 3]).order_.tolist() == [1, 3]


def test_text_columns_are_nominal_and_unlabelled_rows_are_left_out():
    frame = pd.DataFrame({"size": [1.0, 2, 3, 4, 5], "colour": list("rgbgr")})
    fitted = InfoGain(k=1).fit(frame, ["x", "y", "x", "y", ""])
    assert (fitted.get_feature_names_out().tolist(), fitted.scores_.tolist()) == (["colour"], [1])


def test_noise_is_reported_and_stays_at_chance_inside_folds(caplog):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(120, 5000)), np.arange(120) % 2
    InfoGain().fit(X[:, :5], y)
    assert "MDL left no numeric column with a cut" in caplog.text
    honest = cross_val_score(make_pipeline(CMIM(30), GaussianNB()), X, y).mean()
    leaky = cross_val_score(GaussianNB(), CMIM(30, discretizer="median").fit_transform(X, y), y)
    assert honest < 0.62 < 0.75 < leaky.mean()


def test_stability_does_not_count_columns_that_fill_up(planted):
    shares = stability(InfoGain(k=4), *planted, n_resamples=10)
    assert shares[[3, 7]].tolist() == [1, 1]
    assert np.delete(shares, [3, 7]).max() < 0.5


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({"name": "relief"}, None, "no selector relief. Use one of infogain"),
        ({"keep": "0"}, None, "Cannot keep 0"),
        ({"keep": "many"}, None, "Cannot keep many"),
        ({"mass": "25"}, None, "25% or 0.25"),
        ({"keep": 3, "mass": 0.5}, None, "Give one of them"),
        ({"bins": 3}, None, "no setting bins. It has discretizer, n_bins"),
        ({"discretizer": "kmeans"}, None, "no discretizer kmeans"),
        ({"n_bins": 1}, None, "n_bins must be"),
        ({"discretizer": None}, None, "too many for categories"),
        ({}, np.zeros(300), "only one class"),
        ({}, np.arange(300), "300 different numbers"),
        ({}, np.arange(299) % 2, "300 rows but 299 labels"),
    ],
)
def test_mistakes_are_named(options, y, message):
    X, y = np.arange(600).reshape(300, 2), np.arange(300) % 2 if y is None else y
    with pytest.raises(StarsieveError, match=message):
        make_selector(options.pop("name", "jmi"), **options).fit(X, y)
