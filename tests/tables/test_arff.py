import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from starsieve import StarsieveError, Table, read_table
from starsieve.tables import write_table
from starsieve.tables.formats.arff import read_arff
from starsieve.tables.matrices import to_dense

EVERYTHING = r"""% a comment
@RELATION 'every thing'
@attribute 'a b' REAL % another
@attribute colour{red, 'light, blue', "it's"}
@attribute note string
@attribute day date "dd MMM yy 'at' HH:mm"
@attribute bag relational
  @attribute inner numeric
@end bag
@attribute play {yes,no}
@data
1.5, 'light, blue', 'one\ttab \'%\'', '03 Feb 99 at 10:30', '1\n2', no,
?,"it's",'?',?,?,yes, {0.5}
{0 -2e3, 5 no}
"""


def test_every_construct():
    table, last = read_arff(EVERYTHING, "f")
    assert (table.feature_names, last) == (["a b", "colour", "play"], "play")
    np.testing.assert_array_equal(table.X, [[1.5, 1, 1], [np.nan, 2, 0], [-2000, 0, 1]])
    assert table.nominal[1] == ["red", "light, blue", "it's"]
    assert table.weights.tolist() == [1, 0.5, 1]
    assert table.extras["note"].tolist() == ["one\ttab '%'", "?", ""]
    assert table.extras["bag"].tolist() == ["1\n2", None, ""]
    assert table.extras["day"].astype("M8[m]").astype(str)[:2].tolist() == [
        "1999-02-03T10:30",
        "NaT",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.5, ", "", "line 12: this row has 5 values, but 6"),
        ("1.5", "big", "line 12: the attribute a b holds 'big'"),
        (",yes, ", ",maybe, ", r"line 13: .* declared labels \(yes, no\)"),
        ("03 Feb", "31 Feb", "line 12: .* not a date"),
        ("5 no}", "6 no}", "line 14: an index is past"),
        ("5 no}", "0 1}", "line 14: .* twice"),
        ("{0.5}", "{-1}", "line 13: the row's weight"),
        ("'a b' REAL", "'a b REAL", "line 3: a quote"),
        ("REAL", "REAL {2}", "attribute weights are not supported"),
        ("dd MMM", "ww MMM", "the date field ww is not supported"),
        ("@data", "@inputs a\n@data", "@inputs is not supported"),
        ("@end bag\n", "", "relational attribute is still open"),
    ],
)
def test_faults_are_placed_and_named(old, new, message):
    with pytest.raises(StarsieveError, match=message):
        read_arff(EVERYTHING.replace(old, new), "f")


@settings(max_examples=400)
@given(st.data())
def test_damaged_text_raises_only_our_error(data):
    text = EVERYTHING
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        stop = start + data.draw(st.integers(0, 12))
        text = (
            text[:start] + data.draw(st.text("{}',\"\\%@? \n0a-٣²\x00", max_size=4)) + text[stop:]
        )
    try:
        table, _ = read_arff(text, "f")
    except StarsieveError as error:
        assert str(error).startswith("f")
    else:
        assert table.X.shape == (len(table.ids), len(table.feature_names))


words = st.text(st.sampled_from("ab ,'\"\\%{}?\n\t\r@é星\xa0\x01"), max_size=5)


@st.composite
def tables(draw):
    n_rows, width = draw(st.integers(1, 5)), draw(st.integers(1, 4))

    def column(cells):
        return draw(st.lists(cells, min_size=n_rows, max_size=n_rows))

    *names, note = draw(st.lists(words, min_size=width + 1, max_size=width + 1, unique=True))
    levels = st.lists(words, min_size=1, max_size=3, unique=True)
    nominal = {at: draw(levels) for at in range(width) if draw(st.booleans())}
    cells = [
        st.sampled_from([np.nan, *range(len(nominal[at]))]) if at in nominal else st.floats()
        for at in range(width)
    ]
    X = np.array([column(kind) for kind in cells], float).T
    dates = np.array(column(st.integers(0, 2**41)), "datetime64[ms]")
    return Table(
        sparse.csr_array(X) if draw(st.booleans()) else X,
        names,
        [str(row + 1) for row in range(n_rows)],
        np.array(column(words)),
        np.array(column(st.floats(2, 9))),
        nominal,
        {note: np.array(column(st.none() | words), object), "day": dates},
    )


@settings(max_examples=100)
@given(tables(), st.sampled_from(["t.arff", "t.arff.gz"]))
def test_a_table_survives_a_round_trip(tmp_path_factory, table, name):
    path = tmp_path_factory.getbasetemp() / name
    write_table(table, path)
    back = read_table(path)
    assert sparse.issparse(back.X) == sparse.issparse(table.X)
    np.testing.assert_array_equal(to_dense(back.X), to_dense(table.X))
    assert (back.feature_names, back.nominal) == (table.feature_names, table.nominal)
    assert (back.y.tolist(), back.weights.tolist()) == (table.y.tolist(), table.weights.tolist())
    assert {name: cells.tolist() for name, cells in back.extras.items()} == {
        name: cells.tolist() for name, cells in table.extras.items()
    }
