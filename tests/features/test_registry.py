"""What holds for every feature."""

import numpy as np
import pytest

from starsieve import LightCurves, features
from starsieve.features.measurements import Measurements
from starsieve.features.registry import GROUPS, SEARCHED

RANDOM = np.random.default_rng(0)
TIME = np.sort(RANDOM.uniform(0, 20, 700))
CURVE = TIME, 15 + 0.3 * np.sin(TIME * 9) + RANDOM.normal(0, 0.02, 700), np.full(700, 0.02)


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group.name)
def test_a_star_is_measured_alike_in_any_company(group):
    short = tuple(column[:3] for column in CURVE)
    alone = features.extract(LightCurves.from_arrays([CURVE]), group.names).X
    among = features.extract(LightCurves.from_arrays([short, CURVE, short]), group.names).X
    np.testing.assert_array_equal(among[1], alone[0])
    assert np.isnan(among[[0, 2]]).all()
    assert {name for name, x in zip(group.names, alone[0], strict=True) if np.isnan(x)} <= {
        "colour_slope"
    }


def test_the_released_sets_keep_their_sizes_and_only_some_sets_search():
    assert [len(features.SETS[name]) for name in ("robust", "fast", "full")] == [6, 62, 111]
    searching = [name for name, own in features.SETS.items() if SEARCHED.intersection(own)]
    assert searching == ["full", "sky"]


def test_only_the_stars_asked_for_are_searched():
    measured = Measurements(LightCurves.from_arrays([CURVE, CURVE]))
    measured.columns(["scatter"], np.array([True, True]))
    assert np.isnan(measured.known("best_period")).all()
    measured.columns(["amplitude"], np.array([False, True]))
    np.testing.assert_allclose(measured.known("best_period"), [np.nan, 2 * np.pi / 9], rtol=1e-3)
