import csv
import io
import random

import numpy as np
import pytest
from curve_files import curve, long_table, rows, write
from hypothesis import given
from hypothesis import strategies as st

from starsieve import read_curves
from starsieve.curves.io.formats.text import TextRows
from starsieve.curves.io.formats.text_layout import TextLayout


def parse(*contents, separator=" ", labels=""):
    """Rows of three columns, and each file's faults."""
    text = TextRows(TextLayout(separator, tuple("abc")), contents, [0] * len(contents))
    found = text.fetch([name for name in "abc" if name not in labels], list(labels))
    columns = found.numbers | {name: words[codes] for name, (words, codes) in found.labels.items()}
    return [list(row) for row in zip(*(columns[name] for name in "abc"), strict=True)], text.faults


@pytest.mark.parametrize("style", ["{:.5f}", "{!r}", "{:.18e}", "{:+.9E}", "{:.0f}.", "{:.25f}"])
def test_numbers_are_rounded_as_python_rounds_them(style):
    generator = np.random.default_rng(0)
    numbers = generator.choice([-1, 1], 9000) * 10 ** generator.uniform(-3, 7, 9000)
    cells = np.reshape([style.format(number) for number in numbers.tolist()], (-1, 3)).tolist()
    found, _ = parse("".join(" ".join(row) + "\n" for row in cells).encode())
    assert found == [[float(cell) for cell in row] for row in cells]


@given(st.lists(st.text("0123456789" * 3 + ".e-+", min_size=1, max_size=24), max_size=30))
def test_a_cell_is_read_as_python_reads_it(cells):
    def slowly(cell):
        try:
            return float(cell)
        except ValueError:
            return np.nan

    found, _ = parse("".join(f"4 5 {cell}\n" for cell in cells).encode())
    np.testing.assert_array_equal([row[2] for row in found], [slowly(cell) for cell in cells])


WORDS = st.text('ab,;"\n #é0', min_size=1, max_size=20).map(lambda word: f"x{word}x")


@given(st.lists(st.tuples(st.integers(0, 99), WORDS, WORDS), max_size=20), st.sampled_from(",;\t"))
def test_the_kernel_agrees_with_the_csv_module(table, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(table)
    found = parse(text.getvalue().encode(), separator=separator, labels="bc")
    assert found == ([list(row) for row in table], {})


@pytest.mark.parametrize("line", [b"4 5", b"4 5 6 7", b"4 5-6"])
def test_a_bad_row_is_placed_and_leaves_its_neighbours_alone(line):
    found, faults = parse(b"1 2 3\n", b"\n" + line, b" 7\t8  9 \r\n\r\n1 1 1 # cloud")
    assert (found, faults) == ([[1, 2, 3], [7, 8, 9], [1, 1, 1]], {1: (1, 2)})


def test_a_mutated_file_never_stops_the_others(tmp_path):
    samples = [
        rows(curve(n=12)),
        "# a note\nHJD;Mag;Err;Band\n" + rows([*curve(n=12), "gr" * 6], ";").replace(".", ","),
        long_table(2, 12).write_csv(quote_style="non_numeric"),
        'id,time,mag\na,"[1,2,3]","[15,16,15]"\n',
        "date,flux,flux_err\n2024-02-01T21:30:00,5,1\n2024-02-02T21:30:00,-6,1\n",
    ]
    pieces = [b"", b'"', b"\n", b"\r", b",", b"#", b" ", b"\0", b"\xff", b"e", b"[", b"9" * 30]
    chance = random.Random(0)
    for number in range(400):
        data = bytearray(chance.choice(samples).encode())
        for _ in range(chance.randint(1, 4)):
            at = int(len(data) * chance.random() ** 2)
            data[at : at + chance.choice([0, 1, 5, 900])] = chance.choice(pieces)
        write(tmp_path / f"{number}.txt", bytes(data))
    write(tmp_path / "sound.dat", rows(curve()))
    curves = read_curves(tmp_path)
    np.testing.assert_array_equal(curves.curve(curves.ids.index("sound")), curve())
    assert min(curves.unread.sum(), curves.usable.sum()) > 20
