import numpy as np
import pytest

from starsieve.predictors.combination import Combination, combine
from starsieve.predictors.constant import Constant
from starsieve.predictors.decision import decide
from starsieve.predictors.linear import Linear

OPINIONS = np.array([[[0.1, 0.9]], [[0.6, 0.4]], [[0.8, 0.2]]])


@pytest.mark.parametrize(
    ("combiner", "settings", "support"),
    [
        ("mean", {}, [1.5, 1.5]),
        ("mean", {"weights": [2, 1, 0]}, [0.8, 2.2]),
        ("min", {}, [0.1, 0.2]),
        ("max", {}, [0.8, 0.9]),
        ("median", {}, [0.6, 0.4]),
        ("product", {}, [0.048, 0.072]),
        ("generalised", {"exponent": 2}, [1.01**0.5, 1.01**0.5]),
        ("generalised", {"exponent": -1}, [1 / (10 + 1 / 0.6 + 1.25), 1 / (1 / 0.9 + 7.5)]),
        ("generalised", {"exponent": 0}, [0.048 ** (1 / 3), 0.072 ** (1 / 3)]),
        ("generalised", {"exponent": 1e9}, [0.8, 0.9]),
        ("majority", {"weights": [9, 1, 1]}, [2, 1]),
        ("weighted", {"weights": [9, 1, 1]}, [2, 9]),
    ],
)
def test_combiners_by_hand(combiner, settings, support):
    expected = np.divide(support, sum(support))
    np.testing.assert_allclose(combine(OPINIONS, combiner, **settings)[0], expected, atol=1e-5)


def test_members_that_veto_every_class_still_give_an_answer():
    vetoes = np.array([[[1.0, 0]], [[0, 1.0]], [[0, 1.0]]])
    for combiner in ("min", "product"):
        assert combine(vetoes, combiner).argmax() == 1


def test_a_stack_sees_one_member_after_another():
    members = [Constant(opinion[0]) for opinion in OPINIONS]
    trusts_the_second = Linear(np.eye(6)[2:4], np.zeros(2))
    stack = Combination(members, "stacking", final=trusts_the_second)
    stack.check(1, 2)
    assert stack.predict_proba(np.zeros((1, 1)))[0, 0] == pytest.approx(1 / (1 + np.exp(-0.2)))


def test_costs_are_true_class_by_predicted_class():
    probabilities = np.array([[0.8, 0.2]])
    assert decide(probabilities) == 0
    assert decide(probabilities, np.array([[0, 1], [5, 0]])) == 1
    assert decide(probabilities, np.array([[0, 5], [1, 0]])) == 0
