"""lasso, boruta, relieff and cfs; the automatic cut; and ties."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, special

from starsieve import read_table
from starsieve.information import discretize
from starsieve.selection import CFS, Boruta, InfoGain, Lasso, ReliefF, make_selector
from starsieve.selection.lasso_path import logistic_path

NOT_RANDOM = ["infogain", "gainratio", "su", "fcbf", "cmim", "mrmr", "jmi"]
NOT_RANDOM += ["ftest", "lasso", "relieff", "cfs"]


def gappy(random, n_rows=25):
    """Three nominal columns and three numeric ones, with missing cells; three classes."""
    y = np.arange(n_rows) % 3
    X = np.hstack([random.integers(3, size=(n_rows, 3)), random.normal(size=(n_rows, 3))])
    X[3:][random.random(X[3:].shape) < 0.15] = np.nan
    X[:3, :3] = np.arange(3)[:, None]
    return X, y


@pytest.mark.parametrize("name", NOT_RANDOM)
def test_reversing_the_columns_changes_no_pick(name):
    """Forty columns part the classes fully, so they tie in bits. Two more are exact copies."""
    random, y = np.random.default_rng(0), np.arange(30) % 2
    X = random.normal(size=(30, 120))
    X[:, 20:60] += 9 * y[:, None]
    X[:, 100] = X[:, 7] = X[:, 7] + 30 * y
    names = np.array([f"g{at}" for at in range(120)])
    forward, backward = (
        names[::step][make_selector(name, 10).fit(X[:, ::step], y, None, names[::step]).order_]
        for step in (1, -1)
    )
    assert forward.tolist() == backward.tolist()
    assert forward[0] in ("g7", "g100")


@pytest.mark.parametrize(
    ("name", "n_tied"), [("infogain", 3), ("jmi", 3), ("cmim", 3), ("ftest", 0)]
)
def test_a_cut_inside_a_tie_is_counted(name, n_tied):
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 9)) + 12 * np.outer(y, np.arange(9) < 4)
    assert make_selector(name, 1).fit(X, y).n_tied_ == n_tied
    assert InfoGain(4).fit(X, y).n_tied_ == 0


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("n_classes", "l1_ratio"), [(2, 1), (2, 0.5), (4, 0.5)])
def test_every_point_of_the_path_is_optimal(n_classes, l1_ratio, form):
    """The conditions of Karush, Kuhn and Tucker, on all columns."""
    random, y = np.random.default_rng(0), np.arange(40) % n_classes
    X, weights = random.normal(1, 1, (40, 90)), random.dirichlet(np.full(40, 9))
    X[:, :3] += y[:, None]
    targets = np.eye(n_classes)[y]
    for penalty, columns, found in list(logistic_path(form(X), y, weights, l1_ratio, 1e-15))[::9]:
        beta = np.zeros((n_classes, 90))
        beta[-len(found) :, columns] = found
        scores = X @ beta.T
        for _ in range(3000):  # the intercepts
            scores += np.log(weights @ targets / (weights @ special.softmax(scores, axis=1)))
        slopes = (weights * (targets - special.softmax(scores, axis=1)).T) @ X
        slopes, beta = slopes[-len(found) :] / penalty, beta[-len(found) :]
        expected = l1_ratio * np.sign(beta) + (1 - l1_ratio) * beta
        assert slopes[beta != 0] == pytest.approx(expected[beta != 0], abs=0.01)
        assert np.abs(slopes[beta == 0]).max() < l1_ratio + 0.01


def test_the_lasso_ranks_a_nominal_column_by_its_best_level():
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(4, size=80), random.normal(size=(80, 5)), np.ones(80)])
    fitted = Lasso(k=7, categorical_features=[0]).fit(X, X[:, 0] == 2)
    assert (fitted.order_[0], fitted.ranking_[-1], 6 in fitted.order_) == (0, 6, False)


@pytest.mark.parametrize(
    ("name", "interact"), [("ftest", False), ("lasso", False), ("relieff", True)]
)
def test_the_automatic_cut_keeps_about_the_columns_that_matter(name, interact):
    X = np.random.default_rng(0).normal(size=(220, 30))
    y = X[:, 0] * X[:, 1] > 0 if interact else X[:, :4].sum(axis=1) > 0
    kept = make_selector(name, "auto").fit(X, y).order_
    assert sorted(kept) == ([0, 1] if interact else [0, 1, 2, 3])


def test_boruta_may_find_nothing_and_a_patient_counts_once():
    random, patients = np.random.default_rng(0), np.arange(100) // 5
    X = random.normal(size=(20, 12))[patients] + random.normal(0, 0.2, (100, 12))
    boruta = Boruta(n_estimators=25, max_rounds=15)
    assert len(boruta.fit(X, patients % 2).order_) > 3
    assert not len(boruta.fit(X, patients % 2, patients).order_)


@given(st.integers(0, 2**32))
def test_relieff_matches_its_definition(seed):
    X, y = gappy(np.random.default_rng(seed))
    low, high = np.nanmin(X[:, 3:], axis=0), np.nanmax(X[:, 3:], axis=0)
    Z = np.hstack([X[:, :3], (X[:, 3:] - low) / (high - low)])
    a, b = Z[:, None], Z[None]
    from_gap = np.nan_to_num(np.fmax(np.fmax(a, 1 - a), np.fmax(b, 1 - b)), nan=1)
    differences = np.where(np.isnan(a + b), from_gap, np.abs(a - b))
    differences[..., :3] = np.where(np.isnan(a + b), 2 / 3, a != b)[..., :3]
    shares, expected, has_tie = np.bincount(y) / len(y), np.zeros(6), False
    for row, code in np.ndindex(len(y), 3):
        others = differences[row, (y == code) & (np.arange(len(y)) != row)]
        others = others[np.argsort(others.sum(axis=1))]
        has_tie |= np.isclose(others[2].sum(), others[3].sum())
        weight = -1 if code == y[row] else shares[code] / (1 - shares[y[row]])
        expected += weight * others[:3].mean(axis=0) / len(y)
    fitted = ReliefF(k=6, n_neighbors=3, categorical_features=[0, 1, 2]).fit(X, y)
    assert has_tie or fitted.scores_ == pytest.approx(expected[fitted.order_])


@given(st.integers(0, 2**32))
def test_uncertainties_share_missing_cells_by_their_definition(seed):
    X, y = gappy(np.random.default_rng(seed))
    counter, _ = discretize(X[:, :3], y, np.ones(3, bool))
    codes, counts = np.nan_to_num(X[:, :2], nan=3).astype(int), np.zeros((4, 4))
    np.add.at(counts, tuple(codes.T), 1)
    x_sizes, z_sizes, known = counts[:3].sum(axis=1), counts[:, :3].sum(axis=0), counts[:3, :3]
    shared = known + known / known.sum() * counts[3, 3]
    shared += np.outer(x_sizes / x_sizes.sum(), counts[3, :3])
    shared += np.outer(counts[:3, 3], z_sizes / z_sizes.sum())
    h_xz, h_x, h_z = (
        special.entr(c / len(y)).sum() for c in (shared, shared.sum(1), shared.sum(0))
    )
    found = counter.uncertainties_sharing_missing(np.array([0]), 1)
    assert found == pytest.approx(2 - 2 * h_xz / (h_x + h_z))


@pytest.mark.parametrize(
    ("name", "first_scores", "subset"),
    [
        (
            "ionosphere",
            [0.035042735, 0.0, 0.103890084],
            [0, 2, 3, 4, 5, 6, 7, 13, 17, 20, 26, 27, 28, 33],
        ),
        ("labor", [-0.0289473684, 0.1644912281, 0.119754386], [1, 2, 4, 10, 11, 12, 13]),
        ("vote", [0.1087356322, 0.1227586207, 0.2548275862], [2, 3, 9, 10]),
    ],
)
def test_relieff_and_cfs_equal_wekas(shared, name, first_scores, subset):
    """From benchmarks/WekaSelectors.java, with Weka 3.6.14."""
    table = read_table(shared / f"data/formats/tables/arff/{name}.arff")
    relief = ReliefF(k=1, categorical_features=table.nominal).fit(table.X, table.y)
    scores = relief.ranking_scores_[np.argsort(relief.ranking_)]
    assert scores[:3] == pytest.approx(first_scores, abs=1e-9)
    assert sorted(CFS(categorical_features=table.nominal).fit(table.X, table.y).order_) == subset
