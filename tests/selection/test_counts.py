"""Counts, covariates and continuous outcomes, against edgeR, limma, glmnet and least squares."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.feature_selection import RFE
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.pipeline import make_pipeline

import starsieve
from starsieve import Recipe, StarsieveError, read_table
from starsieve.classifiers import Logistic
from starsieve.selection import FTest, InfoGain, Lasso, stability
from starsieve.selection.lasso_path import linear_path
from starsieve.selection.statistics.linear import fit_columns
from starsieve.selection.statistics.voom import lowess
from starsieve.tables import read_metadata
from starsieve.tables.counts import tmm_factors


@given(st.integers(0, 2**32), st.booleans())
def test_linear_fits_equal_weighted_least_squares(seed, paired):
    random = np.random.default_rng(seed)
    patients = random.permutation(24) // 3 if paired else np.zeros(24, int)
    terms = np.column_stack([random.normal(50, 9, 24), np.eye(3)[np.arange(24) % 3]])
    X, weights = random.normal(1e3, 1, (24, 3)), random.uniform(0.1, 5, (24, 3))
    X[random.random(X.shape) < 0.15] = np.nan
    fits = fit_columns(X, terms, patients, weights)
    for at, (cells, roots) in enumerate(zip(X.T, np.sqrt(weights.T), strict=True)):
        kept, left = ~np.isnan(cells), []
        for n_terms in (1, 4):
            design = np.hstack([terms[:, :n_terms], np.eye(8)[patients]]) * roots[:, None]
            fit, _, rank, _ = np.linalg.lstsq(design[kept], (cells * roots)[kept], 1e-10)
            left.append((((cells * roots)[kept] - design[kept] @ fit) ** 2).sum())
        assert (fits.df[at], fits.coefficients[at, 0]) == pytest.approx((kept.sum() - rank, fit[0]))
        found = fits.squares[at], fits.gains[at, 1:].sum()
        assert found == pytest.approx((left[1], left[0] - left[1]), abs=1e-6)


@given(st.integers(0, 2**32))
def test_tmm_matches_its_definition(seed):
    random = np.random.default_rng(seed)
    counts = random.poisson(random.lognormal(2, 1.5, 60), (3, 60)) + random.random((3, 60))
    counts[counts < 1] = 0
    for row, found in zip(counts[1:], tmm_factors(counts[1:], counts[0]), strict=True):
        both = np.array([row, counts[0]])
        sizes, both = both.sum(axis=1, keepdims=True), both[:, both.all(axis=0)]
        logs, n = np.log2(both / sizes), both.shape[1]
        m, a = logs[0] - logs[1], logs.mean(axis=0)
        kept = np.ones(n, bool)
        for values, cut in ((m, int(0.3 * n)), (a, int(0.05 * n))):
            kept &= (stats.rankdata(values) > cut) & (stats.rankdata(values) <= n - cut)
        weights = 1 / ((sizes - both) / sizes / both).sum(axis=0)
        assert found == pytest.approx(2 ** np.average(m[kept], weights=weights[kept]))


def test_lowess_matches_its_definition():
    random = np.random.default_rng(0)
    x = np.linspace(0, 6, 40) + random.uniform(0, 0.05, 40)
    y, trust = np.sin(x) + random.standard_t(2, 40) / 9, np.ones(40)
    for _ in range(4):
        apart = np.abs(x - x[:, None])
        near = np.maximum(1 - (apart / np.sort(apart)[:, [19]]) ** 3, 0) ** 3 * trust
        fitted = [np.polyfit(x - x[at], y, 1, w=np.sqrt(near[at]))[1] for at in range(40)]
        misses = np.abs(y - fitted)
        trust = np.maximum(1 - (misses / 6 / np.median(misses)) ** 2, 0) ** 2
    assert lowess(x, y)[1] == pytest.approx(fitted)


def test_counts_with_covariates_equal_voom(shared):
    """edgeR 3.40.2 and limma 3.54.1, with the design ~ age + sex + label."""
    sheet = shared / "data/tables/counts/sokol.samples.csv"
    table = read_table(sheet.with_name("sokol.tsv.gz"), sheet)
    where = "label=Crohn's disease,healthy"
    recipe = Recipe(
        select="ftest", fdr=0.05, transform="counts", covariates=["age", "Sex"], where=where
    )
    for X in (table.X, sparse.csr_array(table.X)):
        more = {"metadata": read_metadata(sheet), "reference_class": "Crohn's disease"}
        found = starsieve.select(replace(table, X=X), recipe=recipe, **more)
        logs, genes = found.rows.table, found.to_frame()
        assert (logs.X.shape, len(genes), genes["column"][:3].to_list()) == (
            (150, 51),
            21,
            [170, 149, 171],
        )
        assert logs.library_sizes[:3] == pytest.approx(
            [3085.4690452, 3104.8382899, 1826.2172992], 1e-9
        )
        assert list(genes["p_value"][:3]) == pytest.approx(
            [5.0841912e-6, 8.8637611e-6, 1.2243379e-5]
        )
        assert list(genes["effect"][:3]) == pytest.approx(
            [2.0243754842, 1.6828515739, 2.2750120997]
        )


def test_a_continuous_outcome_equals_limma_and_glmnet(shared):
    """limma 3.54.1 with a trend, and glmnet 4.1 with alpha 0.5."""
    folder = shared / "data/tables/counts"
    table = read_table(folder / "ravel.tsv.gz", folder / "ravel.samples.csv")
    tested, entered = (
        starsieve.select(table, recipe=Recipe(select=name, keep=20, transform="logcpm")).to_frame()
        for name in ("ftest", "lasso")
    )
    assert list(tested["p_value"][:2]) == pytest.approx([2.2494426e-31, 1.5876917e-26], 1e-6, 0)
    assert list(tested["effect"][:2]) == pytest.approx([5.2928588306, 4.6462141601])
    first = [159, 407, 212, 490, 158, 128, 331, 577, 157, 358, 61, 457, 181, 86, 329, 446, 357, 426]
    assert set(entered["column"]) == {*first, 377, 538}
    assert list(entered["score"][:2]) == pytest.approx([0.71440058792, 0.62134919882])


def test_the_linear_path_equals_scikit_learns():
    random = np.random.default_rng(0)
    X = random.normal(size=(30, 50))
    y = stats.zscore(X[:, :3].sum(axis=1) + random.normal(size=30))
    penalty, columns, found = list(linear_path(X, y, np.full(30, 1 / 30), 0.5, 1e-16))[40]
    expected = ElasticNet(penalty, l1_ratio=0.5, tol=1e-12).fit(X, y).coef_
    assert set(columns) == set(np.flatnonzero(expected))
    assert found[0] == pytest.approx(expected[columns], abs=1e-6)


@pytest.mark.parametrize("selector", [FTest("auto"), Lasso("auto")])
def test_a_measurement_gets_a_panel_and_its_stability(selector):
    X = np.random.default_rng(0).normal(size=(60, 30))
    assert sorted(selector.fit(X, y := X[:, 3] - X[:, 8]).order_) == [3, 8]
    assert stability(selector.set_params(k=2), X, y, 4)[[3, 8]].tolist() == [1, 1]


def test_visits_of_a_patient_are_compared_within_it():
    random, patients = np.random.default_rng(0), np.arange(40) // 4
    age = random.uniform(0, 3, 40)
    X = 20 * random.normal(size=(10, 30))[patients] + random.normal(0, 0.2, (40, 30))
    X[:, 5] += age
    fitted = FTest(fdr=0.01).fit(X, age, patients)
    assert (fitted.order_.tolist(), fitted.tests_.effects[5]) == ([5], pytest.approx(1, abs=0.1))


@pytest.mark.parametrize("selector", [FTest(2), Lasso(2), InfoGain(2, discretizer="median")])
def test_a_covariate_takes_the_batch_out_of_the_list(selector):
    random, y = np.random.default_rng(0), np.repeat([0, 1], 50)
    batch = np.repeat(["x", "y", "x", "y"], [40, 10, 10, 40])
    X = random.normal(size=(100, 60)) + 20 * np.outer(batch == "y", np.arange(60) >= 2)
    X[:, :2] += 1.5 * y[:, None] - np.outer(batch == "y", [1, 1])
    X[:5, 9] = np.nan
    assert set(selector.fit(X, y).order_) != {0, 1}
    assert set(selector.fit(X, y, covariates=pd.DataFrame({"batch": batch})).order_) == {0, 1}


def test_a_nominal_column_is_tested_given_the_covariates():
    random, batch = np.random.default_rng(0), np.arange(200) % 2
    y, levels = (np.where(random.random(200) < 0.8, batch, 1 - batch) for _ in range(2))
    tester = FTest(categorical_features=[0])
    alone, constant, given = (
        tester.test(levels[:, None], y, covariates=c).p_values[0] for c in (None, 0 * batch, batch)
    )
    assert constant == pytest.approx(alone)
    assert alone < 1e-3 < 0.05 < given


def test_pipelines_get_categories_and_a_clear_word_for_nothing():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(60, 4)), columns=list("abcd"))
    frame["site"] = pd.Categorical(random.choice(["x", "y", "z"], 60))
    y = frame["site"] == "y"
    assert make_pipeline(FTest(2), Logistic()).fit(frame, y).score(frame, y) == 1
    with pytest.raises(StarsieveError, match="FTest kept no column"):
        make_pipeline(FTest(fdr=1e-3), LogisticRegression()).fit(frame[list("abcd")], y)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_logistic_has_coefficients_in_the_columns_units(n_classes):
    y = np.arange(90) % n_classes
    X = np.random.default_rng(0).normal(7, 3, (90, 6)) + np.outer(y, [0, 4, 0, 0, 4, 0])
    fitted = Logistic().fit(X, y)
    assert fitted.decision_function(X) == pytest.approx(
        np.squeeze(X @ fitted.coef_.T + fitted.intercept_)
    )
    assert RFE(Logistic(), n_features_to_select=2).fit(X, y).get_support(True).tolist() == [1, 4]
