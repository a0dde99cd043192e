"""The compiled grower against a search of every possible split."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import entropy, rankdata

from starsieve.trees.export import as_nodes
from starsieve.trees.grower import Grower, split_every_column
from starsieve.trees.ranks import COARSE_BINS, rank_columns
from starsieve.trees.records import ENTROPY, ERRORS, GINI, Rules

N_LEVELS = np.array([0, 0, 0, 5])
IMPURITY = {
    GINI: lambda shares: 1 - (shares**2).sum(),
    ENTROPY: lambda shares: entropy(shares, base=2),
    ERRORS: lambda shares: 1 - shares.max(),
}


def grow(ranks, y, weights, class_weights, rules, seed=0):
    return Grower(ranks, y, class_weights, rules, seed).grow(weights)


def table(seed, n_rows=40):
    random = np.random.default_rng(seed)
    X = np.column_stack(
        [
            random.normal(size=n_rows),
            random.integers(-2, 3, n_rows),
            random.normal(size=n_rows) * (random.random(n_rows) < 0.2),
            random.integers(5, size=n_rows),
        ]
    )
    X[random.random(X.shape) < 0.1] = np.nan
    return X, random


def slow_best_gain(cells, nominal, y, weights, class_weights, criterion, min_leaf):
    def cost(rows):
        totals = np.bincount(y[rows], weights[rows], len(class_weights)) * class_weights
        return totals.sum() * IMPURITY[criterion](totals / totals.sum())

    present = ~np.isnan(cells) & (weights > 0)
    values = np.unique(cells[present])
    sizes = range(1, len(values))
    subsets = [s for n in sizes for s in (combinations(values, n) if nominal else [values[:n]])]
    sides = [(present & np.isin(cells, s), present & ~np.isin(cells, s)) for s in subsets]
    allowed = [pair for pair in sides if min(weights[side].sum() for side in pair) >= min_leaf]
    return max((cost(present) - cost(left) - cost(right) for left, right in allowed), default=-1)


@given(st.integers(0, 9999), st.sampled_from(list(IMPURITY)), st.integers(2, 4), st.booleans())
def test_each_column_gets_its_best_split(seed, criterion, n_classes, as_sparse):
    X, random = table(seed)
    y, weights = random.integers(n_classes, size=40), random.integers(3, size=40) * 1.0
    class_weights, rows = random.uniform(0.5, 2, n_classes), np.flatnonzero(weights)
    ranks = rank_columns(sparse.csr_array(X) if as_sparse else X, N_LEVELS)
    min_leaf = 1.0 + 4 * (seed % 2)
    found = split_every_column(
        ranks, y, rows, weights[rows], class_weights, Rules(criterion, min_leaf)
    )
    best = [
        slow_best_gain(cells, levels, y, weights, class_weights, criterion, min_leaf)
        for cells, levels in zip(X.T, N_LEVELS, strict=True)
    ]
    np.testing.assert_allclose(found.gain[:3], best[:3], atol=1e-6)
    assert found.gain[3] <= best[3] + 1e-6
    if n_classes == 2 and min_leaf == 1:  # only then is the search of subsets complete
        assert found.gain[3] == pytest.approx(best[3], abs=1e-6)


@given(st.integers(0, 9999), st.sampled_from([GINI, ENTROPY]), st.booleans())
def test_every_node_holds_the_rows_that_reach_it_and_takes_the_best_split(
    seed, criterion, as_sparse
):
    X, random = table(seed, 24)
    y, ones = random.integers(2, size=24), np.ones(2)
    ranks = rank_columns(sparse.csr_array(X) if as_sparse else X, N_LEVELS)
    grown = grow(ranks, y, np.ones(24), ones, Rules(criterion, 1.0, share_missing=True))
    nodes = as_nodes(grown, ranks)
    everyone = (np.arange(24), np.ones(24))
    for node, (rows, parts) in nodes[0].descend(lambda column: X[:, column], everyone):
        weights = np.bincount(rows, parts, 24)
        np.testing.assert_allclose(node.counts, np.bincount(y, weights, 2))
        best = max(
            slow_best_gain(cells, False, y, weights, ones, criterion, 1 - 1e-7) for cells in X.T[:3]
        )
        if node.children:
            assert grown.gain[nodes.index(node)] >= best - 1e-6
        else:
            assert best < 0 or not node.counts.all()


@given(st.integers(0, 9999))
def test_sparse_and_dense_columns_grow_one_tree(seed):
    X, random = table(seed, 200)
    y, weights = random.integers(3, size=200), random.integers(3, size=200) * 1.0
    one, other = (
        grow(
            rank_columns(form, N_LEVELS), y, weights, np.ones(3), Rules(GINI, 1.0, n_tried=2), seed
        )
        for form in (X, sparse.csr_array(X))
    )
    for field in ("column", "low", "high", "fallback", "counts", "branch_of_level"):
        np.testing.assert_array_equal(getattr(one, field), getattr(other, field))


@given(st.integers(0, 9999))
def test_codes_are_ranks(seed):
    X = table(seed)[0][:, :3]
    expected = np.nan_to_num(rankdata(X, "dense", axis=0, nan_policy="omit"))
    np.testing.assert_array_equal(rank_columns(X, N_LEVELS[:3]).codes, expected.T.ravel())


@pytest.mark.parametrize(("n_rows", "slack"), [(60_000, 0), (100_000, 100_000 // COARSE_BINS)])
def test_splits_are_exact_until_the_codes_run_out_and_close_after(n_rows, slack):
    X = np.random.default_rng(0).permutation(n_rows)[:, None] - 500.0
    y = X[:, 0] > 41_234
    ranks = rank_columns(X, N_LEVELS[:1])
    stump = grow(ranks, y, np.ones(n_rows), np.ones(2), Rules(GINI, 1.0, max_depth=1))
    threshold = stump.thresholds(ranks)[0]
    assert abs(threshold - 41_234.5) <= slack
    assert stump.counts[1].sum() == (threshold >= X).sum()


def test_a_threshold_parts_neighbouring_floats():
    X = np.array([[np.nextafter(1, 0)], [1.0]])
    ranks = rank_columns(X, N_LEVELS[:1])
    stump = grow(ranks, np.arange(2), np.ones(2), np.ones(2), Rules(GINI, 1.0))
    assert X[0, 0] <= stump.thresholds(ranks)[0] < X[1, 0]
