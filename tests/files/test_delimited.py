import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from starsieve.errors import StarsieveError
from starsieve.files import delimited
from starsieve.files.delimited import read_delimited, to_numbers
from starsieve.files.frames import csv_text, read_frame, write_frame, write_frames

RA_UCD = "pos.eq.ra;meta.main"
CLEAN = "id,x,y\n007,1.5,2\nb,2.25,3\nc,4.5,\n"
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "blanks": "id   x  y\n007  1.5 2\nb  2.25  3\n c 4.5 NA\n",
    "blanks and decimal commas": "id x y\n007 1,5 2\nb 2,25 3\nc 4,5 NA\n",
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Results of the run\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "excel hint": "sep=,\n" + CLEAN,
    "comments": "# made, by, hand\n" + CLEAN.replace("b,", "# a note\nb,"),
    "header in a comment": "# about\n# " + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "empty first column": "," + CLEAN.replace("\n", "\n,"),
    "footer": CLEAN + "\nExported on Monday\n",
    "totals": CLEAN + "Total,8.25,5\n",
    "header again": CLEAN.replace("b,", "id,x,y\nb,"),
    "quotes": '"id","x","y"\n"007","1,5","2"\n"b", "2,25","3"\n"c","4,5",""',
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_alike_however_it_was_saved(way):
    frame = read_delimited(SAVED[way], "f.csv")
    assert frame.columns == ["id", "x", "y"]
    assert frame["id"].to_list() == ["007", "b", "c"]
    assert to_numbers(frame["x"]).to_list() == [1.5, 2.25, 4.5]
    assert to_numbers(frame["y"]).to_list() == [2, 3, None]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1.5,2\n3,4\n", ["column_1", "column_2"]),
        ("5.1,setosa\n4.9,setosa\n", ["column_1", "column_2"]),
        ("400.5,class\n4.9,a\n4.7,a\n", ["400.5", "class"]),
        ('"a" "b"\n"r 1" 1 2\n"r 2" 3 4\n', ["column_1", "a", "b"]),
        ("a,a,a_2\n1,2,3\n4,5,6\n", ["a", "a_3", "a_2"]),
        ("0,1,2,3\n5,5,5,5\n6,6,6,6\n", ["0", "1", "2", "3"]),
    ],
)
def test_column_names(text, names):
    frame = read_delimited(text, "f")
    assert (frame.columns, len(frame)) == (names, 2)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["15,123", "15,456"], [15.123, 15.456]),
        (["1,234", "679"], [1234, 679]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000", "3"], [1234.5, 2000, 3]),
        (["1 234,5", "−2"], [1234.5, -2]),
        (["1.5D2", "NA", "x", None, " 3 "], [150, None, None, None, 3]),
    ],
)
def test_spellings_of_numbers(cells, numbers):
    assert to_numbers(pl.Series(cells)).to_list() == numbers


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,3\n1,2\n1,2,3\n", "line 3: this row has 2 cells, but the table has 3"),
        ("a,b,c\n1,2,3\n1,2,3\n1,2", "line 4: this row has 2 cells"),
        ("a,b\n1,2\n1,2,3\n1,2\n", "line 3: this row has 3 cells"),
        ("a,b,c\ny,n,y\ny,y,n\ny,n\n", "line 4: this row has 2 cells"),
        ('a,b\n1,2\n1,"x\n1,2\n', "line 3: a quote"),
        ("\n\n", "empty"),
        ("a\0b", "not a text file"),
    ],
)
def test_faults_are_placed(text, message):
    with pytest.raises(StarsieveError, match=message):
        read_delimited(text, "f")


def test_an_id_may_start_like_a_comment():
    assert read_delimited("id,x\na,1\n#3,2\n", "f")["id"].to_list() == ["a", "#3"]
    assert read_delimited("t,x\n1.5,1\n#3.5,2\n", "f")["t"].to_list() == ["1.5"]


def test_the_limit_on_columns(monkeypatch):
    monkeypatch.setattr(delimited, "MAX_COLUMNS", 10)
    with pytest.raises(StarsieveError, match="line 1: 21 columns are more than the limit"):
        read_delimited("1," * 20, "f")


@given(st.text("ab1,;\t \"#\n'=.", max_size=40))
def test_any_text_gives_a_frame_or_our_error(text):
    try:
        frame = read_delimited(text, "f")
    except StarsieveError:
        return
    assert set(frame.dtypes) == {pl.String}


def test_spreadsheets_get_no_formulas():
    frame = pl.DataFrame({"=id": ["=1+1", "-1.5e3", "@x", "+a", "a-b"], "n": [-1, 2, 3, 4, 5]})
    assert csv_text(frame) == "'=id,n\n'=1+1,-1\n-1.5e3,2\n'@x,3\n'+a,4\na-b,5\n"


@pytest.mark.parametrize("suffix", ["csv", "TSV", "csv.gz", "parquet", "fits", "ecsv", "vot"])
def test_text_survives_a_round_trip(tmp_path, suffix):
    ids = ["=cmd()", "a,b", 'say "x"', "[red]x[/]", "007", "'-x", "no. #3"]
    frame = pl.DataFrame(
        {"id": ids, "p_a b": [0.5, None, *[0.25] * 5], "n": [None, *range(6)], "s": ["ok"] * 7}
    )
    frame = frame.cast({"n": pl.UInt32})
    path = tmp_path / f"out.{suffix}"
    write_frames([frame[:2], frame[2:]], path)
    back = read_frame(path)
    assert back["id"].to_list() == ids
    assert to_numbers(back.to_series(1)).fill_nan(None).to_list() == frame["p_a b"].to_list()
    assert to_numbers(back["n"]).to_list() == frame["n"].to_list()
    assert [file.name for file in tmp_path.iterdir()] == [path.name]


@pytest.mark.parametrize(
    ("suffix", "text"), [("fits", r"\u03b4 Cep"), ("ecsv", "δ Cep"), ("vot", "δ Cep")]
)
def test_text_beyond_ascii(tmp_path, suffix, text):
    write_frame(pl.DataFrame({"id": ["δ Cep", None], "n": [1, 2]}), tmp_path / f"out.{suffix}")
    assert read_frame(tmp_path / f"out.{suffix}")["id"][0] == text


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_failed_run_leaves_the_earlier_file(tmp_path, suffix):
    def frames():
        yield pl.DataFrame({"a": [1]})
        raise KeyboardInterrupt

    path = tmp_path / f"out.{suffix}"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_frames(frames(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(StarsieveError, match=r"Use \.csv"):
        write_frame(pl.DataFrame({"a": [1]}), tmp_path / "out.xlsx")


@pytest.mark.parametrize("suffix", ["fits", "ecsv", "vot"])
def test_results_say_what_their_columns_are(tmp_path, suffix):
    from astropy.io import fits
    from astropy.table import Table

    path = tmp_path / f"out.{suffix}"
    write_frame(pl.DataFrame({"id": ["a"], "ra": [1.5], "period_2": [0.5], "mine": [1.0]}), path)
    table = Table.read(path)
    assert [column.unit for column in table.itercols()] == [None, "deg", "d", None]
    assert (table["ra"].description, table["ra"].meta["ucd"]) == ("Right ascension", RA_UCD)
    assert suffix != "fits" or fits.getheader(path, 1)["TUCD2"] == RA_UCD


@pytest.mark.parametrize("suffix", ["csv", "fits", "vot"])
def test_nested_cells_are_written_as_json(tmp_path, suffix):
    frame = pl.DataFrame({"id": ["a", "b"], "x": [[1, 2], None], "y": [{"k": "v"}, {"k": "w"}]})
    write_frame(frame, tmp_path / f"out.{suffix}")
    assert read_frame(tmp_path / f"out.{suffix}").row(0) == ("a", "[1,2]", '{"k":"v"}')
