import json

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from starsieve import StarsieveError
from starsieve.evaluation import RankTest

shapes = st.tuples(st.integers(2, 12), st.integers(3, 6))


def rank_test(scores):
    scores = np.array(scores, dtype=float)
    return RankTest(list("abcdefghij"[: scores.shape[1]]), scores)


@given(arrays(float, shapes, elements=st.sampled_from([0.5, 0.6, 0.7, 0.8]), fill=st.nothing()))
def test_friedman_equals_scipys_with_ties(scores):
    assume(np.ptp(scores, axis=1).any())
    assert rank_test(scores).friedman == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))


def test_iman_davenport_is_the_analysis_of_variance_of_the_ranks():
    test = rank_test(np.random.default_rng(0).random((9, 4)) + np.array([0, 0.1, 0.2, 0.5]))
    between = 9 * ((test.mean_ranks - 2.5) ** 2).sum() / 3
    residual = ((test.ranks - test.mean_ranks) ** 2).sum() / (3 * 8)
    f = between / residual
    assert test.iman_davenport == pytest.approx((f, stats.f.sf(f, 3, 24)))


@pytest.mark.parametrize(("k", "q"), [(2, 1.960), (3, 2.343), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_follows_the_published_quantiles(k, q):
    test = rank_test(np.random.default_rng(0).random((14, k)))
    assert test.critical_difference == pytest.approx(q * np.sqrt(k * (k + 1) / 84), abs=2e-3)


def test_holm_steps_down():
    test = rank_test([[1, 2, 3]] * 6 + [[2, 1, 3]] * 2)  # mean ranks 2.75, 2.25, 1; error 0.5
    first, second = test.holm("a")
    assert (first.method, first.z, second.method, second.z) == ("c", 3.5, "b", 1.0)
    assert first.adjusted_p_value == pytest.approx(2 * 0.00046526, rel=1e-4)
    assert second.adjusted_p_value == pytest.approx(0.31731, rel=1e-4)
    assert (first.significant, second.significant) == (True, False)
    assert test.different_pairs == [("c", "b"), ("c", "a")]


def test_a_weaker_result_never_gets_a_smaller_adjusted_p_value():
    first, second = rank_test([[1, 2, 2]] * 6).holm("a")
    assert first.adjusted_p_value == second.adjusted_p_value == pytest.approx(2 * first.p_value)


def test_all_ties_show_no_difference():
    test = rank_test([[0.1 + 0.2, 0.3, 0.3]] * 6)
    assert test.friedman == test.iman_davenport == (0, 1)


def test_full_agreement_gets_its_exact_probability_and_few_data_sets_a_caution():
    test = rank_test([[1, 2, 3]] * 3)
    printed = json.loads(json.dumps(test.to_json("a"), allow_nan=False))
    assert printed["iman_davenport"] == {"statistic": None, "p_value": pytest.approx(1 / 36)}
    assert "3 data sets are too few" in test.caution
    assert rank_test([[1, 2, 3]] * 5).caution is None


@pytest.mark.parametrize("scores", [[[1.0], [2.0]], [[1.0, np.nan]]])
def test_unusable_scores_are_refused(scores):
    with pytest.raises(StarsieveError, match="rank test needs"):
        rank_test(scores)
