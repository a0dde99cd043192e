import csv

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from starsieve import StarsieveError
from starsieve.tables import read_labels
from starsieve.tables.verdicts import Verdict, VerdictFile, read_verdicts


def test_a_new_file_is_a_labels_file(tmp_path):
    file = VerdictFile(path := tmp_path / "new" / "verdicts.csv")
    assert file.read() == {}
    file.record({"a": Verdict("RRLYR", "RRAB", 0.55, "=1+1"), "007": Verdict("CONST")})
    assert path.read_text() == (
        "id,label,subtype,period,note\na,RRLYR,RRAB,0.55,'=1+1\n007,CONST,,,\n"
    )
    assert read_labels(path, ["007", "b", "a"]).tolist() == ["CONST", "", "RRLYR"]
    assert read_verdicts(path)["a"] == ("RRLYR", "RRAB", 0.55, "=1+1")
    file.record({"a": Verdict(), "007": Verdict()})
    assert path.read_text() == "id,label,subtype,period,note\n"
    assert file.read() == read_verdicts(path) == {}


def test_the_users_rows_columns_and_comments_stay(tmp_path):
    path = tmp_path / "mine.csv"
    lines = [
        "# Kraków",
        "Seen by;ID;Label;Period",
        '"Zoë',
        'Li";a;ECL;1,234',
        "# later",
        "-05 12;b;;",
    ]
    path.write_bytes("\r\n".join([*lines, ";c;;", "# end", ""]).encode("utf-16"))
    file = VerdictFile(path)
    file.record({"b": Verdict("CEP", period=2.5), "d": Verdict("CONST"), "c": Verdict()})
    assert path.read_text("utf-8-sig").splitlines() == [
        *("# Kraków", "Seen by;ID;Label;Period;subtype;note", '"Zoë', 'Li";a;ECL;1,234;;'),
        *("# later", "-05 12;b;CEP;2,5;;", ";c;;;;", ";d;CONST;;;", "# end"),
    ]
    assert [verdict.period for verdict in read_verdicts(path).values()] == [1.234, 2.5, None]


def test_two_writers_lose_nothing_of_each_other(tmp_path):
    one, other = VerdictFile(tmp_path / "v.tsv"), VerdictFile(tmp_path / "v.tsv")
    for number in range(6):
        (one, other)[number % 2].record({f"s{number}": Verdict("ROT")})
    assert list(one.read()) == [f"s{number}" for number in range(6)]


WORDS = st.text("ab #,;|\"'=-@é<1", min_size=1, max_size=8).map(lambda text: " ".join(text.split()))


@given(st.dictionaries(WORDS.map("s{}x".format), WORDS, min_size=1, max_size=4))
def test_any_text_comes_back(tmp_path_factory, notes):
    path = tmp_path_factory.mktemp("verdicts") / "v.csv"
    for star, note in notes.items():
        VerdictFile(path).record({star: Verdict("ECL", note=note)})
    assert {star: verdict.note for star, verdict in read_verdicts(path).items()} == notes
    with path.open(encoding="utf-8") as lines:
        assert not any(cell.startswith(("=", "@")) for row in csv.reader(lines) for cell in row)


def test_other_formats_and_spellings_are_read(tmp_path):
    labels = {"source_id": [1, 2, 3], "label": ["rrab", "not variable", None]}
    pl.DataFrame(labels).write_parquet(tmp_path / "v.parquet")
    verdicts = read_verdicts(tmp_path / "v.parquet").values()
    assert [verdict.spelt_as(["RRLYR"], [["RRLYR", "RRAB"]])[:2] for verdict in verdicts] == [
        ("RRLYR", "RRAB"),
        ("CONST", ""),
    ]
    with pytest.raises(StarsieveError, match=r"Name a \.csv"):
        VerdictFile(tmp_path / "v.parquet")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,ECL\nb,CEP\n", "no column is named id"),
        ("id,label\na,ECL\na,CEP\n", "both ECL and CEP"),
        ("id,label,period\na,ECL,half\n", "the period of a is 'half'"),
    ],
)
def test_an_ambiguous_file_is_refused(tmp_path, text, cause):
    (tmp_path / "v.csv").write_text(text)
    with pytest.raises(StarsieveError, match=cause):
        VerdictFile(tmp_path / "v.csv").read()
