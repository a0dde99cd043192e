"""The moderated tests, against SciPy, least squares and values from limma."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from starsieve import StarsieveError, read_table
from starsieve.selection import FTest, benjamini_hochberg, stability
from starsieve.selection.statistics.anova import one_way, within_patients
from starsieve.selection.statistics.tails import log_f_tail


def residual_squares(cells, *factors):
    """The squares and the degrees of freedom that a fit of these factors leaves."""
    kept = ~np.isnan(cells)
    design = np.hstack([factor[kept, None] == np.unique(factor) for factor in factors]) * 1.0
    fit, _, rank, _ = np.linalg.lstsq(design, cells[kept])
    return ((cells[kept] - design @ fit) ** 2).sum(), kept.sum() - rank


@given(st.integers(0, 2**32), st.integers(2, 4), st.booleans())
def test_sums_of_squares_equal_those_of_least_squares(seed, n_classes, paired):
    random = np.random.default_rng(seed)
    patients, y = np.divmod(np.arange(6 * n_classes), n_classes)
    X = random.normal(1e4, 1, (len(y), 4)) + y[:, None]
    X[random.random(X.shape) < 0.2] = np.nan
    base = patients if paired else np.zeros_like(y)
    for form in (X, np.asfortranarray(X), sparse.csr_array(X)):
        found = within_patients(form, y, n_classes, base) if paired else one_way(form, y, n_classes)
        for at, cells in enumerate(X.T):
            (total, total_df), (left, df) = (
                residual_squares(cells, base),
                residual_squares(cells, base, y),
            )
            assert (found.within_df[at], found.between_df[at]) == (df, total_df - df)
            assert [found.within[at], found.between[at]] == pytest.approx(
                [left, total - left], abs=1e-6
            )


@pytest.mark.parametrize("df2", [1, 4.3, 70.2, 5000, 1e6])
@pytest.mark.parametrize("df1", [1, 2, 9, 60])
def test_tails_equal_scipys(df1, df2):
    ratios = np.append(0, np.geomspace(1e-6, 20, 200))
    found = log_f_tail(ratios, np.full(201, df1, float), np.full(201, df2, float))
    assert np.exp(found) == pytest.approx(stats.f.sf(ratios, df1, df2), rel=1e-7, abs=0)


def test_q_values_equal_scipys():
    p_values = np.random.default_rng(0).random(200).round(2) ** 3
    assert benjamini_hochberg(p_values) == pytest.approx(stats.false_discovery_control(p_values))


@pytest.mark.parametrize(
    ("name", "trend", "expected"),
    [
        ("Colon", False, [1.110761214e-01, 2.638414457e-08, 8.782890591e-02]),
        ("Colon", True, [8.777394705e-02, 7.180577774e-09, 7.302952117e-02]),
        ("SRBCT", False, [8.718309955e-10, 4.441144986e-01, 9.728543582e-23]),
        ("SRBCT", True, [8.697172880e-10, 4.450036545e-01, 3.068131270e-23]),
    ],
)
def test_p_values_equal_limmas(shared, name, trend, expected):
    """From topTable(eBayes(lmFit(...), trend=)) of limma 3.54.1, for columns 0, 248 and 1388."""
    table = read_table(shared / f"data/tables/microarray/{name}.arff.gz")
    found = FTest(trend=trend).test(table.X, table.y).p_values[[0, 248, 1388]]
    assert found == pytest.approx(expected, rel=1e-8, abs=0)


def test_the_false_discovery_rate_holds():
    random, y, kept = np.random.default_rng(0), np.arange(60) % 2, []
    for _ in range(25):
        X = random.normal(size=(60, 3000))
        X[y == 1, :40] += 1.2
        kept += FTest(fdr=0.1).fit(X, y).order_.tolist()
    assert np.mean(np.array(kept) >= 40) <= 0.13
    assert np.count_nonzero(np.array(kept) < 40) >= 0.8 * 25 * 40


def test_a_patient_counts_once():
    random, patients = np.random.default_rng(0), np.arange(100) // 5
    X, y = random.normal(size=(20, 1000))[patients] + random.normal(size=(100, 1000)), patients % 2
    assert len(FTest(fdr=0.1).fit(X, y).order_) > 50
    assert len(FTest(fdr=0.1).fit(X, y, patients).order_) == 0
    by_row, by_patient = (stability(FTest(5), X, y, 20, groups=by) for by in (None, patients))
    assert np.count_nonzero(by_patient) > 1.25 * np.count_nonzero(by_row)


def test_patients_that_span_classes_are_pairs():
    random, (patients, y) = np.random.default_rng(0), np.divmod(np.arange(24), 2)
    X = 10 * random.normal(size=(12, 50))[patients] + random.normal(0, 0.3, (24, 50))
    X[y == 0, 4] += 1
    paired = FTest(fdr=0.01).fit(X, y, patients)
    assert (paired.order_.tolist(), paired.tests_.highest_in[4]) == ([4], 0)
    assert paired.tests_.effects[4] == pytest.approx(X[::2, 4].mean() - X[1::2, 4].mean())
    assert not len(FTest(fdr=0.01).fit(X, y).order_)
    alone = FTest().test(X[:, [4]], y, patients)  # one column has no others to borrow from
    assert alone.p_values[0] == pytest.approx(stats.ttest_rel(X[::2, 4], X[1::2, 4]).pvalue)


def test_a_few_pairs_among_many_single_patients_count_in_one_class():
    X, y = np.random.default_rng(0).normal(size=(30, 5)), np.arange(30) % 3 == 0
    tests = FTest().test(X, y, np.r_[0, 0, 2:30])
    assert (tests.paired, tests.n_units, tests.n_unused) == (False, 29, 1)
    assert tests.p_values == pytest.approx(
        FTest().test(np.delete(X, 1, 0), np.delete(y, 1)).p_values
    )


def test_constant_columns_are_no_tests_and_nominal_ones_get_chi_square():
    random, y = np.random.default_rng(0), np.arange(40) % 2
    X, levels = random.normal(size=(40, 30)), y + (random.random(40) < 0.5)
    wider = np.column_stack([X, np.zeros(40), np.full(40, 0.1), levels])
    tests = FTest(categorical_features=[32]).test(wider, y)
    assert tests.p_values[:30] == pytest.approx(FTest().test(X, y).p_values)
    assert np.isnan(tests.q_values[30:32]).all()
    assert tests.p_values[32] == pytest.approx(
        stats.chi2_contingency(stats.contingency.crosstab(levels, y).count).pvalue
    )
    assert tests.to_frame(["a", "b"]).row(32)[:2] == (None, None)


def test_a_design_without_replicates_is_refused():
    with pytest.raises(StarsieveError, match="needs replicates"):
        FTest().fit(np.eye(6), [0, 0, 0, 1, 1, 1], groups=list("aaabbb"))
