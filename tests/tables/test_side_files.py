import polars as pl
import pytest

from starsieve.errors import StarsieveError
from starsieve.tables import read_costs, read_labels, read_metadata

IDS = ["007", "b", "c"]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "side.csv").write_text(text)
        return tmp_path / "side.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "id,label\nc,RR Lyr\n007,1\nb,10\nother,2\n",
        "Stars, labelled\nClass;note;Star ID\nRR Lyr;x;c\n1;x;007\n10;x;b\n",
        "object,type\nc,RR Lyr\n007,1\nb,10\n",
        "c,RR Lyr\n007,1\nb,10\n",
        'id label\n007 1\nb 10\nc "RR Lyr"\n',
        "1\n10\nRR Lyr\n\n",
        "label\r\n1\r\n10\r\nRR Lyr",
    ],
)
def test_forms_of_label_file(saved, text):
    assert read_labels(saved(text), IDS).tolist() == ["1", "10", "RR Lyr"]


def test_labels_from_another_column_and_ids_without_one(saved, caplog):
    path = saved("id,label,Patient\nb,x,p1\nc,y,NA\n")
    assert read_labels(path, IDS, "patient").tolist() == ["", "p1", ""]
    assert "1 of 3 ids matched" in caplog.text


@pytest.mark.parametrize("marks", ["1 0 1", "B A B"])
def test_cls(saved, marks):
    assert read_labels(saved(f"3 2 1\n# A B\n{marks}\n"), IDS).tolist() == ["B", "A", "B"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\nb\n", "holds 2 labels, but the input has 3 rows"),
        ("id,label\n7,a\nB,b\nC,b\n", "0 of 3 ids matched"),
        ("id,label\nb,x\nb,y\n", "b is listed as both x and y"),
        ("id,u,v\nb,x,y\n", "`label_column=`: id, u, v"),
    ],
)
def test_faulty_label_files(saved, text, message):
    with pytest.raises(StarsieveError, match=message):
        read_labels(saved(text), IDS)


def test_metadata_is_typed(saved):
    frame = read_metadata(saved("period;ID;field;n\n0,5;007;01;1\nNA;8;02;2\nNA;8;02;2\n"))
    assert frame.columns == ["id", "period", "field", "n"]
    assert frame.rows() == [("007", 0.5, "01", 1), ("8", None, "02", 2)]
    assert frame.schema["n"] == pl.Int64
    with pytest.raises(StarsieveError, match="share the id a"):
        read_metadata(saved("id,x\na,1\na,2\n"))


@pytest.mark.parametrize(
    "text", ["true,2,1\n1,5,0\n2,0,3\n", ",1,2\n2,3,0\n1,0,5\n", "2,1\n0,3\n5,0\n"]
)
def test_costs_follow_the_order_of_the_classes(saved, text):
    assert read_costs(saved(text), ["1", "2"]).tolist() == [[0, 5], [3, 0]]


def test_faulty_costs(saved):
    with pytest.raises(StarsieveError, match="no costs for the class c"):
        read_costs(saved("true,a,b\na,0,1\nb,1,0\n"), ["a", "b", "c"])
    with pytest.raises(StarsieveError, match="row b, column a"):
        read_costs(saved("true,a,b\na,0,1\nb,high,0\n"), ["a", "b"])
