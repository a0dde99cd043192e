import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from starsieve.predictors.tree import Tree
from starsieve.trees.cost_pruning import pruning_path
from starsieve.trees.error_pruning import pessimistic_errors
from starsieve.trees.export import as_nodes
from starsieve.trees.grower import Grower
from starsieve.trees.ranks import rank_columns
from starsieve.trees.records import GINI, Rules

COSTS = np.array([[0, 1, 2.0], [1, 0, 1], [3, 1, 0]])
ONES = np.ones(3)


def noisy_rows(seed):
    random = np.random.default_rng(seed)
    y = random.integers(3, size=80)
    return random.normal(y[:, None], size=(80, 2)), y


def full_tree(X, y):
    ranks = rank_columns(X, np.zeros(2, int))
    return as_nodes(Grower(ranks, y, ONES, Rules(GINI, 1.0)).grow(np.ones(80)), ranks)[0]


def leaf_price(node, alpha):
    return (node.counts @ COSTS).min() / 80 + alpha


def least_price(node, alpha):
    below = sum(least_price(child, alpha) for child in node.children) if node.children else np.inf
    return min(leaf_price(node, alpha), below)


@given(st.integers(0, 9999), st.floats(0, 0.1))
def test_the_pruned_tree_is_the_cheapest_subtree(seed, alpha):
    root = full_tree(*noisy_rows(seed))
    cheapest = least_price(root, alpha)
    pruned = pruning_path(root, ONES, COSTS).prune(alpha)
    leaves = [node for node in pruned.subtree() if not node.children]
    assert sum(leaf_price(leaf, alpha) for leaf in leaves) == pytest.approx(cheapest)


def test_held_out_losses_are_those_of_each_pruned_tree():
    path = pruning_path(full_tree(*noisy_rows(0)), ONES, COSTS)
    X, y = noisy_rows(1)
    alphas = path.alphas()
    losses = path.losses(
        alphas, lambda column: X[:, column], (np.arange(80), np.ones(80)), y, COSTS
    )
    assert len(alphas) > 4
    for alpha, loss in zip(alphas, losses, strict=True):
        counts = Tree.from_root(path.prune(alpha), ONES).predict_proba(X)
        assert loss == pytest.approx(COSTS[y, np.round(counts @ COSTS, 9).argmin(axis=1)].sum())


@pytest.mark.parametrize(("total", "errors"), [(6, 0), (1, 0), (16, 1), (100, 12), (1000, 300)])
def test_pessimistic_errors_are_near_the_binomial_limit(total, errors):
    exact = total * beta.ppf(0.75, errors + 1, total - errors)
    assert pessimistic_errors(total, errors, 0.25) == pytest.approx(exact, rel=0.04)
