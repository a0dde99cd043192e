"""The parts that reasons are computed from."""

from itertools import permutations

import numpy as np
import pytest

from starsieve.classifiers.base import TrainingData
from starsieve.description.traits import TRAITS, bare, traits_of
from starsieve.description.weighing import weigh
from starsieve.features.registry import FEATURES
from starsieve.model.training.novelty import learn_novelty


def test_weights_are_near_the_exact_shapley_values_and_add_up():
    def score(rows):
        return rows[:, 0] * rows[:, 1] + 2 * rows[:, 2] * rows[:, 3]

    star, other = np.array([2.0, 3, 1, 1, 9]), np.array([1.0, 1, 0, 1, 0])
    traits, exact = [[0], [1, 3], [2], [4]], np.zeros(4)
    for order in permutations(range(4)):
        row = other.copy()
        for trait in order:
            before = score(row[None])[0]
            row[traits[trait]] = star[traits[trait]]
            exact[trait] += (score(row[None])[0] - before) / 24
    weights = weigh(score, star, other[None], traits)
    assert weights == pytest.approx(exact, abs=0.25)
    assert (weights.sum(), weights[3]) == pytest.approx((7, 0))


def test_prototypes_are_the_training_rows_again():
    random = np.random.default_rng(0)
    y = np.arange(200) % 2
    X = np.column_stack([random.uniform(1, 2, 200) + 10 * y, random.normal(size=200)])
    data = TrainingData(X, y, 2, np.ones(200), None, None, np.ones(200, bool), np.zeros(2, int))
    kept = learn_novelty(data, 0).prototype_rows()
    for code in (0, 1):
        distances = np.abs(kept[code][:, None] - X[y == code]).max(axis=2).min(axis=1)
        assert np.nanpercentile(distances, 90) < 1e-3


def test_every_feature_has_a_trait_and_every_quantity_is_a_feature_of_its_trait():
    names = sorted(FEATURES)
    for trait, _ in traits_of(names, is_folded=True, folds_well=True):
        assert trait in TRAITS
    for trait in TRAITS:
        for quantity in trait.quantities:
            (name, *_) = (name for name in names if bare(name) == quantity.feature)
            ((found, _),) = traits_of([name], True, True)
            assert found is trait or found.name == "its period"
    ((own, _),) = traits_of(["B-V {0}"], True, True)
    assert own.quantities[0].quote(0.5) == "a value of 0.5 for B-V {0}"
