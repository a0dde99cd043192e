import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from starsieve.curves import Request
from starsieve.curves.formats.plain import parse_plain, plain_layout

FIRST = b"1 2 3\n"


def parse(*contents):
    layouts = np.array([plain_layout(content, Request()) for content in contents], np.int64)
    *columns, _, parsed = parse_plain(contents, layouts)
    return np.transpose(columns).tolist(), parsed.tolist()


@pytest.mark.parametrize("style", ["{:.5f}", "{!r}", "{:.18e}", "{:+.9E}", "{:.0f}."])
def test_numbers_are_rounded_as_python_rounds_them(style):
    random = np.random.default_rng(0)
    numbers = random.choice([-1, 1], 30_000) * 10 ** random.uniform(-3, 7, 30_000)
    cells = np.reshape([style.format(number) for number in numbers.tolist()], (-1, 3)).tolist()
    found, parsed = parse("".join(" ".join(row) + "\n" for row in cells).encode())
    assert parsed == [True]
    assert found == [[float(cell) for cell in row] for row in cells]


@given(st.lists(st.text("0123456789" * 3 + ".e-+ n", min_size=1, max_size=24), max_size=30))
def test_a_cell_is_read_as_python_reads_it_or_handed_back(cells):
    for cell in cells:
        found, parsed = parse(FIRST + f"4 5 {cell}\n".encode())
        if parsed == [True]:
            assert found == [[1, 2, 3], [4, 5, float(cell)]]


@pytest.mark.parametrize(
    "line", [b"4 5", b"4 5 6 7", b"4,5 6 7", b"4 5-6", b"4 <5 6", b"4 5 1e", b"4 . 6", b"4 5 \0"]
)
def test_one_odd_file_leaves_its_neighbours_alone(line):
    found, parsed = parse(FIRST, FIRST + line, b" 7\t8  9 \r\n\r\n1 1 1")
    assert (found, parsed) == ([[1, 2, 3], [7, 8, 9], [1, 1, 1]], [True, False, True])


def test_a_header_gives_the_places_of_the_columns():
    assert parse(b"err,airmass,mag,MJD\n0.1, 2,15,5e4\n")[0] == [[50_000, 15, 0.1]]
    for header in (b"id,time,mag\n", b"time,mag,band\n", b"time,flux\n", b"mjd,mag,catflags\n"):
        assert plain_layout(header, Request()) is None
