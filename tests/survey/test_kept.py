"""The stars that wait in a temporary file come back bit for bit."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from starsieve import LightCurves
from starsieve.survey import kept


def bits(curves):
    return [column.tobytes() for column in (curves.value, *curves.all_bands.columns)]


@pytest.mark.parametrize("bands", [None, list("gr") * 500])
@pytest.mark.parametrize(
    ("saved", "most_bytes_a_point"),
    [(lambda x: x.round(3), 9), (np.float32, 17), (np.float64, 25)],
    ids=["printed", "single precision", "double precision"],
)
def test_stars_return_from_the_file_as_they_were(monkeypatch, bands, saved, most_bytes_a_point):
    monkeypatch.setattr(kept, "POINTS_IN_MEMORY", 0)
    random = np.random.default_rng(0)
    time = random.uniform(2455000, 2458000, 1000).round(5)
    value, error = saved(random.normal(15, 0.3, 1000)), saved(random.uniform(0.01, 0.1, 1000))
    curves = LightCurves.from_points(time, value, error, [0, 400, 1000], ["a", "b"], bands)
    store = kept.Kept()
    store.add("digest", curves)
    assert bits(store.partitions[0].read()) == bits(curves)
    if not bands:
        assert len(pickle.dumps(kept._packed(curves))) < 2000 + 1000 * most_bytes_a_point


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 7), st.lists(st.floats() | st.just(-0.0), max_size=2), st.integers(0, 300))
def test_an_odd_number_among_printed_ones_is_not_rounded(decimals, odd, n):
    values = np.append(np.random.default_rng(n).normal(0, 5, n).round(decimals), odd)
    assert pickle.loads(pickle.dumps(kept._Column(values))).tobytes() == values.tobytes()
