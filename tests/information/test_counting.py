import numpy as np
import pytest
import slow_information as slow
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from starsieve.information import DISCRETIZERS, discretize

seeds = st.integers(0, 2**32)


def check_entropies(counter, columns, y):
    everything = np.arange(len(columns))
    assert counter.h_y == pytest.approx(slow.entropy(y))
    assert counter.h_x == pytest.approx([slow.entropy(x) for x in columns])
    assert counter.h_xy == pytest.approx([slow.entropy(x, y) for x in columns])
    for z in (0, len(columns) - 1):
        h_xz, h_xzy = counter.joint_entropies(everything, z)
        assert h_xz == pytest.approx([slow.entropy(x, columns[z]) for x in columns])
        assert h_xzy == pytest.approx([slow.entropy(x, columns[z], y) for x in columns])


@given(seeds, st.integers(3, 200), st.sampled_from(list(DISCRETIZERS)), st.booleans())
def test_cuts_and_counts_match_the_definitions(seed, n_rows, discretizer, as_sparse):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(n_rows) % random.integers(2, 4))
    X = np.round(random.normal(size=(n_rows, 6)) * 2 + y[:, None] * [0, 1, 3, -9, 9, 4]) / 4
    X[random.random(X.shape) < [0, 0.2, 0, 0.6, 0, 0.3]] = 0
    X[random.random(X.shape) < [0.1, 0, 1, 0.1, 0, 0]] = np.nan
    given_X = sparse.csr_array(X) if as_sparse else X
    counter, bins = discretize(given_X, y, np.zeros(6, bool), discretizer, n_bins=4)
    cuts = [slow.cuts(x, y, discretizer, n_bins=4) for x in X.T]
    for column, expected in enumerate(cuts):
        assert bins.cuts_of(column) == pytest.approx(expected)
    check_entropies(counter, list(map(slow.binned, X.T, cuts)), y)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("dtype", "low", "step"),
    [("i8", -1, 1), ("f8", 1, 1), ("u1", 200, 1), ("i1", 125, 1), ("i8", 0, 256), ("f8", 0, 0.5)],
)
def test_every_type_and_order_of_array_counts_alike(dtype, low, step, order):
    random = np.random.default_rng(0)
    y, levels = random.integers(3, size=193), random.integers(3, size=(193, 70))
    levels[:, 5] = 1
    X = np.array(low + step * levels, dtype, order=order)
    check_entropies(discretize(X, y, np.zeros(70, bool), None)[0], list(levels.T), y)


def test_neighbouring_and_huge_floats_are_told_apart():
    X = np.array([[np.nextafter(1, 0), 1e308], [1, 1.7e308]])
    counter, _ = discretize(X, np.arange(2), np.zeros(2, bool))
    assert counter.relevance.tolist() == [1, 1]
