import math

import numpy as np
import pytest
from curve_files import assert_holds, curve
from hypothesis import given
from hypothesis import strategies as st

from starsieve import LightCurves, StarsieveError

POINTS = st.tuples(
    st.sampled_from([1.0, 2.0, 2.5, 3.0, math.nan, math.inf]) | st.floats(0, 100),
    st.sampled_from([12.0, 12.5, -6.0, 99.99, -99.0, 29.999, math.nan]),
    st.sampled_from([0.01, 0.02, 0.5, 0.0, -1.0, 9.999, math.nan]),
)


def slow_clean(points):
    real = [p for p in points if math.isfinite(p[0]) and abs(p[1]) < 50 and p[1] != 29.999]
    with_error = [p for p in real if 0 < p[2] < 9.99]
    if 2 * len(with_error) > len(real):
        return sorted(with_error)
    return [(time, mag, math.nan) for time, mag in sorted(p[:2] for p in real)]


@given(st.lists(st.lists(POINTS, max_size=40), max_size=4))
def test_the_kernel_agrees_with_plain_python(stars):
    curves = LightCurves.from_arrays([np.reshape(star, (-1, 3)).T for star in stars])
    for at, star in enumerate(stars):
        assert_holds(curves, np.reshape(slow_clean(star), (-1, 3)).T, at)
    dropped = sum(curves.dropped.values())
    assert (curves.n_points + dropped).tolist() == [len(star) for star in stars]


def test_order_byte_order_and_masks_do_not_matter():
    clean = curve()
    order = np.random.default_rng(0).permutation(41)
    longer = [np.append(column, 1.0)[order].astype(">f8") for column in clean]
    longer[1] = np.ma.array(longer[1], mask=order == 40)
    assert_holds(LightCurves.from_arrays([longer]), clean)


def test_the_callers_arrays_are_left_alone():
    given_arrays = [column[::-1].copy() for column in curve()]
    LightCurves.from_arrays([given_arrays])
    np.testing.assert_array_equal(given_arrays, np.array(curve())[:, ::-1])


def test_a_negative_time_is_dropped_only_among_dates():
    time, mag, _ = curve()
    stars = [(np.append(t, -99.0), np.append(mag, 15)) for t in (time + 50_000, time)]
    assert LightCurves.from_arrays(stars).n_points.tolist() == [40, 41]


def test_statuses():
    time, mag, error = curve()
    stars = [(time, mag), (time, mag, 0 * error), (time.astype("f4"), mag, None)]
    stars += [(time[:3], mag[:3]), (time, 0 * mag), (0 * time, mag), (time, 1000 * mag), ([], [])]
    kinds = [status.partition(":")[0] for status in LightCurves.from_arrays(stars).status]
    few, flat = "too few points", "no variation"
    assert kinds == ["ok", "ok", "ok", few, flat, flat, "no magnitudes", few]


@pytest.mark.parametrize("stars", [curve(), [([1, 2], [1])], [("a", "b")], [5]])
def test_wrong_shapes_are_explained(stars):
    with pytest.raises(StarsieveError, match="tuple a star"):
        LightCurves.from_arrays(stars)
