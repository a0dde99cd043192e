"""Workbooks, AnnData, 10x folders and frames; and matrices that are easy to misread."""

import datetime
import gzip
import io
from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from scipy import io as scipy_io
from scipy import sparse

from starsieve import StarsieveError, read_table
from starsieve.cli.inputs import kind_of
from starsieve.tables import read_labels, read_metadata, transform
from starsieve.tables.matrices import to_dense

GENES, SAMPLES = ["TP53", "MAG", "T"], ["s1", "s2", "s3", "s4"]
COUNTS = np.array([[1234.0, 987, 12500, 0], [5, 0, 7, 1], [20, 3000, 0, 44]])  # genes by samples
LABELS = dict(zip(SAMPLES, ["ill", "ill", "well", "well"], strict=True))


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


def assert_counts(table, genes=GENES):
    assert (table.feature_names, table.ids) == (genes, SAMPLES)
    assert table.y.tolist() == list(LABELS.values())
    np.testing.assert_array_equal(to_dense(table.X), COUNTS.T)


def workbook(*sheets):
    with xlsxwriter.Workbook(content := io.BytesIO(), {"default_date_format": "d-mmm"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return content.getvalue()


def test_workbooks_as_table_labels_and_metadata(saved, caplog):
    rows = [[gene, *counts] for gene, counts in zip(GENES, COUNTS, strict=True)]
    values = saved(workbook([], [["Table S1"], [], ["Gene", *SAMPLES], *rows]), "counts.xlsx")
    labels = saved(workbook([["sample", "label"], *LABELS.items()]), "samples.xlsx")
    assert kind_of([str(values)]) == "table"
    assert_counts(read_table(values, labels))
    assert "read the sheet Sheet2, and not Sheet1" in caplog.text
    assert dict(read_metadata(labels).rows()) == LABELS


def test_a_workbook_keeps_digits_and_codes_and_tells_of_genes_turned_to_dates(saved, caplog):
    numbers = [1.23456789012e-12, 1 / 3, 1e22, 7.0]
    names = ["007", datetime.date(2021, 9, 2), "c", "d"]
    table = read_table(saved(workbook([["id", "x"], *zip(names, numbers, strict=True)]), "t.xlsx"))
    assert table.X[:, 0] == pytest.approx(numbers, rel=1e-15, abs=0)
    assert table.ids == ["007", "2021-09-02", "c", "d"]
    assert "SEPT2" in caplog.text


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_matrix])
def test_anndata_in_a_file_and_in_memory(form, tmp_path):
    cells = pd.DataFrame({"state": pd.Categorical(LABELS.values()), "donor": [1, 2, 1, 2]}, SAMPLES)
    data = anndata.AnnData(form(COUNTS.T.astype(np.float32)), cells, pd.DataFrame(index=GENES))
    data.write_h5ad(tmp_path / "cells.h5ad")
    for given in (data, tmp_path / "cells.h5ad"):
        assert_counts(table := read_table(given, label_column="state"))
        assert sparse.issparse(table.X) == sparse.issparse(data.X)
        assert table.extras["donor"].tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize(
    ("prefix", "genes", "gz"), [("", "features", ".gz"), ("GSM1_", "genes", "")]
)
def test_a_10x_folder(prefix, genes, gz, saved, tmp_path):
    scipy_io.mmwrite(matrix := io.BytesIO(), sparse.coo_array(COUNTS.astype(int)))
    listed = "".join(f"ENSG{at}\t{gene}\tGene Expression\n" for at, gene in enumerate(GENES))
    files = {f"{genes}.tsv": listed.encode(), "barcodes.tsv": "\n".join(SAMPLES).encode()}
    for name, data in (files | {"matrix.mtx": matrix.getvalue()}).items():
        path = saved(gzip.compress(data) if gz else data, prefix + name + gz)
    assert kind_of([str(tmp_path)]) == "table"
    for given in (tmp_path, path):
        assert_counts(read_table(given, LABELS))
    saved("s1\n", f"{prefix}barcodes.tsv{gz}")
    with pytest.raises(StarsieveError, match="4 columns, for 3 genes and 1 barcodes"):
        read_table(tmp_path)


@pytest.mark.parametrize("name", ["t.xlsx", "t.h5ad"])
def test_a_damaged_file_is_named(name, saved):
    with pytest.raises(StarsieveError, match=f"{name}: .*damaged"):
        read_table(saved(workbook([["a"]])[:300], name))


def test_frames_in_either_direction():
    by_gene = pd.DataFrame(COUNTS, GENES, SAMPLES)
    assert_counts(read_table(by_gene, pd.Series(LABELS).iloc[::-1]))
    assert_counts(read_table(by_gene.T, list(LABELS.values())))
    assert_counts(read_table(by_gene.T.assign(label=pd.Series(LABELS, dtype="category"))))
    frame = pl.DataFrame(COUNTS.T, GENES).with_columns(id=pl.Series(SAMPLES))
    assert_counts(read_table(frame, pl.DataFrame({"id": SAMPLES, "label": LABELS.values()})))
    with pytest.raises(StarsieveError, match="from a ndarray"):
        read_table(COUNTS)


@pytest.mark.parametrize(
    "text",
    [
        "s1,s2,s3,s4,gene\n1234,987,12500,0,TP53\n5,0,7,1,MAG\n20,3000,0,44,T\n",
        "s1,s2,what,s3,s4\n1234,987,TP53,12500,0\n5,0,MAG,7,1\n20,3000,T,0,44\n",
        "gene;s1;s2;s3;s4\nTP53;1.234;987;12.500;0\nMAG;5;0;7;1\nT;20;3.000;0;44\n",
        "id;TP53;MAG;T\ns1;1.234;5;20\ns2;987;0;3.000\ns3;12.500;7;0\ns4;0;1;44\n",
        "symbol,gene_id,s1,s2,s3,s4\nTP53,7157,1234,987,12500,0\nMAG,4099,5,0,7,1\nT,6862,20,3000,0,44\n",
    ],
)
def test_counts_as_people_write_them(text, saved):
    assert_counts(read_table(saved(text), LABELS))


def test_a_matrix_without_names_loses_no_sample():
    table = read_table(pl.DataFrame(COUNTS, SAMPLES), LABELS)
    assert_counts(table, ["row_1", "row_2", "row_3"])


def test_points_that_cannot_group_thousands_stay_decimal(saved):
    fixed = read_table(saved("mag;n;class\n12.500;3;1\n15.123;40;2\n"))
    free = read_table(saved("x;class\n12.500;a\n987;b\n0.25;a\n"))
    assert (fixed.X[:, 0].tolist(), free.X[:, 0].tolist()) == ([12.5, 15.123], [12.5, 987, 0.25])
    in_a_row = read_table(saved("gene;a;b;c\ng;1.234;987;12.500\nh;2.000;5;1.000.000\n"))
    assert in_a_row.X.T.tolist() == [[1234, 987, 12500], [2000, 5, 1e6]]


def test_a_header_that_is_out_of_step_is_refused(saved):
    with pytest.raises(StarsieveError, match="header ends with gene"):
        read_table(saved("s1,s2,s3,s4,gene\nTP53,1,2,3,4\nMAG,5,6,7,8\n"), LABELS)


@pytest.mark.parametrize(
    ("header", "row", "kind"),
    [
        ("sample,T,MAG,class", "s{at},{at}.5,1{at}.1,{half}", "table"),
        (",MAG,T,TP53", "GSM{at},{at}.5,1{at}.1,3", "table"),
        ("T,MAG,TP53,label", "{at}.5,1{at}.1,3,{half}", "table"),
        ("T,MAG," + ",".join(f"g{at}" for at in range(600)), "{at},1{at}" + ",1" * 600, "table"),
        ("T,MAG", "{at}.5,1{at}.1", "curves"),
        ("id,T,MAG,class", "s{half},{at}.5,1{at}.1,{half}", "curves"),
    ],
    ids=range(6),
)
def test_genes_named_like_the_columns_of_a_light_curve(header, row, kind, saved):
    rows = (row.format(at=at, half=at % 2) for at in range(10))
    assert kind_of([str(saved("\n".join([header, *rows])))]) == kind


def test_every_characteristic_of_a_series_is_kept(saved):
    lines = [
        '!Sample_title\t"one\rtwo"\t"b"\t"c"',
        '!Sample_characteristics_ch1\t"treatment: drug"\t"treatment: none"\t"treatment: drug"',
        '!Sample_characteristics_ch1\t"treatment: 2 h"\t"treatment: 4\rh"\t"treatment: 6 h"',
        '!Sample_characteristics_ch2\t"treatment: pool"\t"treatment: pool"\t"treatment: pool"',
        '!Sample_platform_id\t"GPL1"\t"GPL1"\t"GPL2"',
        "!series_matrix_table_begin\nID_REF\tA\tB\tC\np\t1\t2\t3\n!series_matrix_table_end",
    ]
    extras = read_table(saved("\n".join(lines), "series.txt")).extras
    assert {name: cells.tolist() for name, cells in extras.items()} == {
        "title": ["one two", "b", "c"],
        "treatment": ["drug", "none", "drug"],
        "treatment_2": ["2 h", "4 h", "6 h"],
        "treatment_ch2": ["pool"] * 3,
        "platform_id": ["GPL1", "GPL1", "GPL2"],
    }


@pytest.mark.parametrize("corner", ["", '""\t'])
@pytest.mark.parametrize("title", ["batch", "patient_id"])
def test_metadata_with_rs_row_names(corner, title, saved):
    text = f'{corner}"{title}"\t"age"\n"s1"\t"a"\t61\n"s2"\t"a"\t47\n"s3"\t"b"\t50\n'
    assert read_metadata(saved(text)).rows() == [("s1", "a", 61), ("s2", "a", 47), ("s3", "b", 50)]


@pytest.mark.parametrize(("marks", "ambiguous"), [("1 1 0 0", 1), ("2 2 1 1", 1), ("0 0 1 1", 0)])
def test_a_cls_file_that_could_mean_either_order(marks, ambiguous, saved, caplog):
    read_labels(saved(f"4 2 1\n# ALL AML\n{marks}\n", "t.cls"), SAMPLES)
    assert caplog.text.count("ambiguous") == ambiguous


def test_ranks_are_the_same_dense_and_sparse():
    table = read_table(pd.DataFrame(COUNTS.T, SAMPLES, GENES))
    expected = np.array([[2, 0, 1], [1, 0, 2], [2, 1, 0], [0, 1, 2]]) / 3
    for X in (table.X, sparse.csr_array(table.X)):
        np.testing.assert_array_equal(to_dense(transform(replace(table, X=X), "rank").X), expected)


def test_layers_raw_and_backed_anndata(tmp_path):
    cells = pd.DataFrame(
        {"n": pd.array([1, None, 3, 4], "Int64"), "label": LABELS.values()}, SAMPLES
    )
    data = anndata.AnnData(sparse.csr_matrix(COUNTS.T), cells, pd.DataFrame(index=GENES))
    data.raw, data.layers["twice"] = data, 2 * COUNTS.T
    (data := data[:, :2].copy()).write_h5ad(path := tmp_path / "cells.h5ad")
    assert_counts(table := read_table(path, layer="raw"))
    assert np.isnan(table.extras["n"]).tolist() == [False, True, False, False]
    backed = anndata.read_h5ad(path, backed="r")
    assert_counts(read_table(backed, layer="raw"))
    assert read_table(backed).X.toarray().tolist() == COUNTS[:2].T.tolist()
    for given in (path, data):
        assert read_table(given, layer="twice").X.tolist() == (2 * COUNTS[:2].T).tolist()
    with pytest.raises(StarsieveError, match=r"no layer counts\. `layer=` takes twice, raw"):
        read_table(data, layer="counts")


def test_cell_ranger_samples_have_their_own_names_and_only_genes(tmp_path, caplog):
    kinds = ["Gene Expression", "Antibody Capture", "Gene Expression"]
    for sample in ("liver", "lung"):
        (folder := tmp_path / sample / "outs/filtered_feature_bc_matrix").mkdir(parents=True)
        scipy_io.mmwrite(folder / "matrix.mtx", sparse.coo_array(COUNTS))
        (folder / "barcodes.tsv").write_text("\n".join(SAMPLES))
        (folder / "features.tsv").write_text("".join(map("E\t{}\t{}\n".format, GENES, kinds)))
    table = read_table(tmp_path, label_column="sample")
    assert (table.feature_names, table.y[::4].tolist()) == (["TP53", "T"], ["liver", "lung"])
    assert "1 of Antibody Capture" in caplog.text


def test_merged_cells_and_a_named_sheet(saved, caplog):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        wide, tall = book.add_worksheet("Genes"), book.add_worksheet("Samples")
        for cells, text in {
            "B2:F2": "S1",
            "B3:B4": "gene",
            "C3:D3": "ill",
            "E3:F3": "well",
        }.items():
            wide.merge_range(cells, text)
        wide.write_row("C4", SAMPLES)
        for at, gene in enumerate(GENES):
            wide.write_row(4 + at, 1, [gene, *COUNTS[at]])
            tall.write_column(0, 2 + at, [gene, *COUNTS[at]])
        tall.write_column("A1", ["id", *SAMPLES])
        tall.write("B1", "class")
        tall.merge_range("B2:B3", "ill")
        tall.merge_range("B4:B5", "well")
    path = saved(data.getvalue(), "book.xlsx")
    assert kind_of([str(path)]) == "table"
    assert_counts(read_table(path))
    assert_counts(read_table(path, sheet="samples"))
    assert_counts(read_table(path, labels=path, sheet="genes"))
    assert "decoded" not in caplog.text
    with pytest.raises(StarsieveError, match=r"no sheet Counts\. It has Genes, Samples"):
        read_table(path, sheet="Counts")


def test_biom_is_refused_with_the_way_to_export_it_and_the_export_is_read(saved):
    with pytest.raises(StarsieveError, match=r"biom convert .* --to-tsv"):
        read_table(saved('{"id": null, "format": "Biological Observation Matrix 1.0.0"}', "t.json"))
    rows = [
        "\t".join(map(str, [gene, *counts])) for gene, counts in zip(GENES, COUNTS, strict=True)
    ]
    text = "\n".join(["# Constructed from biom file", "\t".join(["#OTU ID", *SAMPLES]), *rows])
    assert_counts(read_table(saved(text, "t.tsv"), LABELS))


@pytest.mark.parametrize(("word", "count"), [("<1", 1), ("< LOD", 9), ("n.d.", 3), ("l", 1)])
def test_a_stray_cell_among_small_counts_is_named(word, count, saved):
    cells = np.random.default_rng(0).poisson(1, (20, 30)).astype(str)
    cells[3 : 3 + count, 7] = word
    text = pl.DataFrame(cells, [f"g{at}" for at in range(30)]).write_csv()
    for given in (saved(text), pl.read_csv(text.encode())):
        with pytest.raises(StarsieveError, match=f"g7 holds numbers, but here '{word}'"):
            read_table(given)
