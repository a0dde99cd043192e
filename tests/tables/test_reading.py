import zipfile

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from starsieve import StarsieveError, Table, read_table
from starsieve.tables import take_out, transform, with_features, write_table
from starsieve.tables.matrices import to_dense

MIXED = "ID,size,colour,patient_id,Class\n007,1.5,red,4,01\n8,NA,none,4,2\n9,3,,5,\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def test_each_column_finds_its_role(saved):
    table = read_table(saved(MIXED))
    assert (table.ids, table.y.tolist()) == (["007", "8", "9"], ["01", "2", ""])
    assert (table.feature_names, table.nominal) == (["size", "colour"], {1: ["none", "red"]})
    np.testing.assert_array_equal(table.X, [[1.5, 1], [np.nan, 0], [3, np.nan]])
    assert take_out(table, "Patient ID")[1].tolist() == ["4", "4", "5"]
    rest, colours = take_out(table, "colour")
    assert (rest.feature_names, colours.tolist()) == (["size"], ["red", "none", ""])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (",a,label\n5,1,x\n3,2,y\n", "pandas.csv"),
        ('"a" "label"\n"5" 1 "x"\n"3" 2 "y"\n', "r.txt"),
        ("a,sample,label\n1,5,x\n2,3,y\n", "named.csv"),
        ("id,n_points,a,label\n5,90,1,x\n3,80,2,y\n", "features.csv"),
        (
            "@attribute ID real\n@attribute a real\n@attribute c {x,y}\n@data\n5,1,x\n3,2,y",
            "w.arff",
        ),
    ],
)
def test_an_id_column_is_no_feature(saved, text, name):
    table = read_table(saved(text, name))
    assert (table.ids, table.feature_names, table.y.tolist()) == (["5", "3"], ["a"], ["x", "y"])


def test_a_label_file_keeps_the_own_labels_out_of_the_features(saved):
    arff = saved("@attribute a real\n@attribute class {x,y}\n@data\n5,x\n3,y", "t.arff")
    table = read_table(arff, labels=saved("p\nq\n"))
    assert (table.feature_names, table.y.tolist()) == (["a"], ["p", "q"])


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Gene ID,about,s1,s2\ng1,kinase,1,2\ng2,ligase,3,4\ng3,lyase,5,6\n", "x\ny\n"),
        (",s1,s2\ng1,1,2\ng2,3,4\ng3,5,6\n__no_feature,9,9\n", "id,label\ns2,y\ns1,x\n"),
        ("name,s1,s2\nclass,x,y\ng1,1,2\ng2,3,4\ng3,5,6\n", None),
        ("#1.3\n3\t2\t0\t1\nid\ts1\ts2\nlabel\tx\ty\ng1\t1\t2\ng2\t3\t4\ng3\t5\t6\n", None),
    ],
)
def test_genes_in_rows(saved, text, labels):
    table = read_table(saved(text), labels and saved(labels, "labels.txt"))
    assert (table.ids, table.feature_names) == (["s1", "s2"], ["g1", "g2", "g3"])
    assert (table.X.tolist(), table.y.tolist()) == ([[1, 3, 5], [2, 4, 6]], ["x", "y"])


def test_units_are_left_out_and_lookalikes_pointed_out(saved, caplog):
    table = read_table(saved("a,b,class\n(mm),(kg),\n1,2,RR Lyr\n3,4,RR\xa0Lyr\n5,6,rr lyr\n"))
    assert table.X.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert table.y.tolist() == ["RR Lyr", "RR Lyr", "rr lyr"]
    assert "'RR Lyr' and 'rr lyr' count as different" in caplog.text


@pytest.mark.parametrize("own_file", [False, True])
def test_short_lookalikes_are_pointed_out_in_labels_but_not_in_genotypes(saved, caplog, own_file):
    if own_file:
        read_table(saved("id,snp\n1,AA\n2,Aa\n3,AA\n4,Aa\n"), saved("BE\nbe\nBE\nBE\n", "y.txt"))
    else:
        read_table(saved("id,snp,class\n1,AA,BE\n2,Aa,be\n3,AA,BE\n4,Aa,be\n"))
    assert "'BE' and 'be' count as different" in caplog.text
    assert "'Aa'" not in caplog.text


def test_dates_are_no_features(saved):
    table = read_table(saved("a,day,at,class\n1,3.2.2024,2024-02-03T10:30,x\n2,,,y\n"))
    assert (table.feature_names, list(table.extras)) == (["a"], ["day", "at"])


def test_a_few_new_rows_yield_the_columns_of_a_model(saved):
    table = with_features(read_table(saved("sky,t\nsun,8\nrain,7\n")), ["sky", "t", "wind"])
    assert (table.feature_names, table.nominal) == (["t", "sky"], {1: ["rain", "sun"]})
    assert table.X.tolist() == [[8, 1], [7, 0]]
    table = with_features(read_table(saved("1 2:5\n", "t.svm")), ["f2", "f9", "age"])
    assert (table.feature_names, table.X.toarray().tolist()) == (["f1", "f2", "f9"], [[0, 5, 0]])


def test_a_long_table_of_stars_is_not_turned_over(saved):
    rows = "".join(f"star{row},{row % 7},{row % 5}\n" for row in range(3000))
    assert read_table(saved("id,a,b\n" + rows)).X.shape == (3000, 2)


def numbered(header, row):
    return header + "\n" + "".join(row.format(number * 3) + "\n" for number in range(300))


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (numbered("a,class", "1,{}"), "t.csv", "t.csv, class: 300 different numbers"),
        (
            numbered("@attribute a real\n@attribute price real\n@data", "1,{}.5"),
            "t.arff",
            "price: .* no regression",
        ),
        (numbered("a,class", "{},x") + "<5,y\n", "t.csv", "line 302: the column a .* '<5'"),
        (numbered("a,class", "1,x{}"), "t.csv", "every row has a label of its own"),
        (numbered("note,class", "text {},x"), "t.csv", "there are no features"),
        ("a,kind\n1,x\n2,y\n", "t.csv", r"`label_column=` \(such as kind"),
        ("a,class\n1,\n2,?\n", "t.csv", "no row has a label"),
        ("1 1:2\n1,2 1:3\n", "t.svm", "line 2: multi-label rows are not supported"),
        ("1 1:2\n1 1:x\n", "t.svm", "line 2: cannot read '1:x'"),
        ("1 1:2\n1 3:1 3:2\n", "t.svm", "line 2: a column is given twice"),
        ("1 99999999999:2\n", "t.svm", "more than the limit of 5,000,000"),
        ("1 2 3\n3 2\n", "t.data", "line 2: this row has 2 values"),
        ("#1.2\n3\t1\nName\tDescription\ts\ng\td\t1\n", "t.gct", "promises 3 genes"),
        ("!Series_title\tx\n!series_matrix_table_begin\nID_REF\ts\n", "t.txt", "cut off"),
        ("<!DOCTYPE html><html>404", "t.csv", "web page"),
        ("PAR1 and no more", "t.parquet", "damaged"),
    ],
)
def test_faults_are_placed_and_named(saved, text, name, message):
    with pytest.raises(StarsieveError, match=message):
        read_table(saved(text, name), require_labels=True)


def test_several_files_are_matched_by_name(saved):
    first = saved("x,c,class\n1,b,p\n", "1.csv")
    table = read_table([first, saved("class;x;c\nq;2;a\nq;3;b\n", "2.csv")])
    assert (table.X.tolist(), table.nominal) == ([[1, 0], [2, 1], [3, 0]], {1: ["b", "a"]})
    assert (table.ids, table.y.tolist()) == (["1", "2", "3"], ["p", "q", "q"])
    with pytest.raises(StarsieveError, match=r"3.csv: it lacks columns .*: c\."):
        read_table([first, saved("x,class\n1,p\n", "3.csv")])


def test_companions_are_found_inside_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("s_train.data", "1 3 \n\n2 \n")
        archive.writestr("s_train.labels", "1\n-1\n1\n")
        archive.writestr("s.param", "Data type: sparse-binary\nNumber of features: 4\n")
    table = read_table(tmp_path / "set.zip")
    assert table.X.toarray().tolist() == [[1, 0, 1, 0], [0, 0, 0, 0], [0, 1, 0, 0]]
    assert table.y.tolist() == ["1", "-1", "1"]


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "parquet", "arff", "fits", "ecsv", "vot"])
def test_round_trips(tmp_path, suffix):
    table = Table(
        np.array([[0.1, 1, 3], [np.nan, 0, -4], [1e-300, np.nan, 0]]),
        ["=sum", "colour", "a, b"],
        ["007", "-x", "z"],
        np.array(["+", "", "10"]),
        np.array([1, 0.5, 2]),
        {1: ["@home", "red"]},
        label_name="kind",
    )
    write_table(table, tmp_path / f"t.{suffix}")
    back = read_table(tmp_path / f"t.{suffix}")
    np.testing.assert_array_equal(back.X, table.X)
    assert (back.feature_names, back.ids) == (table.feature_names, table.ids)
    assert (back.nominal, back.y.tolist()) == (table.nominal, table.y.tolist())
    assert back.weights.tolist() == [1, 0.5, 2]


def test_svmlight_is_read_by_scikit_learn_and_by_us(tmp_path, caplog):
    X = np.array([[0, 0.1, 0], [0, 0, 0], [-2, 7, 0]])
    write_table(Table(X, list("abc"), list("123"), np.array(list("yxy"))), tmp_path / "t.svm")
    theirs, y = load_svmlight_file(tmp_path / "t.svm")
    assert (theirs.toarray().tolist(), y.tolist()) == (X.tolist(), [2, 1, 2])
    assert read_table(tmp_path / "t.svm").X.toarray().tolist() == X.tolist()
    assert "1 is x, 2 is y" in caplog.text


def test_svmlight_from_zero_with_queries_and_comments(saved):
    table = read_table(saved("# made by hand\n+1 qid:3 0:1 2:.5 # a\n-1 qid:4 1:2\n", "t.txt"))
    assert (table.X.toarray().tolist(), table.y.tolist()) == ([[1, 0, 0.5], [0, 2, 0]], ["1", "-1"])
    assert (table.feature_names[0], table.extras["qid"].tolist()) == ("f0", ["3", "4"])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_transforms(form):
    X = np.array([[1, 3, 2], [0, 0, 1], [np.nan, 7, 0]])
    table = Table(form(X), list("abc"), list("123"), nominal={2: list("xyz")})
    logs = [[1, 2, 2], [0, 0, 1], [np.nan, 3, 0]]
    np.testing.assert_allclose(to_dense(transform(table, "log2").X), logs)
    cpm = [[np.log2(250_001), np.log2(750_001), 2], [0, 0, 1], [np.nan, np.log2(1_000_001), 0]]
    np.testing.assert_allclose(to_dense(transform(table, "logcpm").X), cpm)
    assert sparse.issparse(transform(table, "log2").X) == sparse.issparse(table.X)
    np.testing.assert_array_equal(to_dense(table.X)[0], [1, 3, 2])
    with pytest.raises(StarsieveError, match="row 1 has a negative value in a"):
        transform(Table(form(-X), list("abc"), list("123")), "logcpm")
