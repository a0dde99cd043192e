"""Real files, against what Weka's loader and the data sets' own descriptions say."""

import csv
from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from starsieve import StarsieveError, read_table
from starsieve.tables import looks_like_table
from starsieve.tables.matrices import to_dense

REFUSALS = {"arff/scipy_test2.arff": "line 12: .* bla twice", "arff/scipy_test3.arff": "type crap"}


@pytest.fixture
def samples(shared):
    return shared / "data/formats/tables"


def summary(table, with_other_columns):
    X = to_dense(table.X)
    extras = list(table.extras.values()) if with_other_columns else []
    gaps = [
        np.isnat(cells) if cells.dtype.kind == "M" else np.equal(cells, None) for cells in extras
    ]
    gaps += [table.y == ""] if with_other_columns and table.y is not None else []
    return [
        len(table),
        X.shape[1] + len(gaps),
        np.isnan(X).sum() + sum(gap.sum() for gap in gaps),
        len(table) if table.weights is None else table.weights.sum(),
        np.nansum(np.delete(X, list(table.nominal), axis=1)),
    ]


def test_every_sample_has_its_expected_shape_and_sums(samples):
    _, *rows = csv.reader((samples / "expected.csv").read_text().splitlines())
    assert len(rows) >= 30
    for name, *expected in rows:
        if name in REFUSALS:
            with pytest.raises(StarsieveError, match=REFUSALS[name]):
                read_table(samples / name)
        elif "duplicate_names" not in name:
            found = summary(read_table(samples / name), name.endswith(".arff"))
            assert found == pytest.approx(list(map(float, expected)), rel=1e-9), name


def test_repeated_names_get_suffixes(samples, caplog):
    table = read_table(samples / "arff/colon_duplicate_names-3rows.arff")
    assert table.X.shape == (3, 2000)
    assert len(set(table.feature_names)) == 2000
    assert "repeated column names" in caplog.text


@pytest.mark.parametrize(
    ("name", "options", "counts"),
    [
        ("gct/all_aml_test.gct", {}, {"ALL": 21, "AML": 14}),
        ("gct", {}, {"ALL": 21, "AML": 14}),
        ("gct/all_aml_test.gct", {"labels": "gct/all_aml_test.cls"}, {"ALL": 21, "AML": 14}),
        ("svmlight/heart_scale.svm", {}, {"1": 120, "-1": 150}),
        ("arff/sparse_weights_utf8.arff", {}, {"0": 3, "1": 1}),
        (
            "genes_in_rows/airway_rawcounts.csv",
            {"labels": "genes_in_rows/airway_metadata.csv", "label_column": "dex"},
            {"control": 4, "treated": 4},
        ),
    ],
)
def test_labels(samples, monkeypatch, name, options, counts):
    monkeypatch.chdir(samples)
    assert Counter(read_table(name, **options).y) == counts


def test_geo_characteristics_are_offered_as_labels(samples):
    path = samples / "geo/GSE14520-GPL571_series_matrix.txt"
    with pytest.raises(StarsieveError, match=r"label_column=.*Tissue"):
        read_table(path, require_labels=True)
    table = read_table(path, label_column="tissue")
    assert [count for _, count in Counter(table.y).most_common(2)] == [22, 19]
    assert (table.ids[0], table.feature_names[0]) == ("GSM362947", "1007_s_at")


@pytest.mark.parametrize(
    ("name", "shape", "positives", "is_sparse"),
    [
        ("madelon", (2000, 500), 1000, False),
        ("dexter", (300, 20_000), 150, True),
        ("dorothea", (800, 100_000), 78, True),
    ],
)
def test_nips_layouts(shared, name, shape, positives, is_sparse):
    folder = shared / "data/tables/nips2003"
    table = read_table(folder / f"{name}_train.data.gz")
    assert (table.X.shape, (table.y == "1").sum()) == (shape, positives)
    assert sparse.issparse(table.X) == is_sparse
    train = next(line for line in (folder / f"{name}.param").open() if line.startswith("Train"))
    assert table.X.sum() == float(train.split()[-1])


def test_no_light_curve_passes_for_a_table(shared):
    files = [path for path in (shared / "data/formats/curves").rglob("*") if path.is_file()]
    assert files
    assert not [path for path in files if looks_like_table(path.name, path.read_bytes()[:4096])]
