import numpy as np

from starsieve import LightCurves
from starsieve.findings.dense import GAP, SHORTEST_RUN, dense_stars


def test_a_star_is_dense_if_most_of_its_points_lie_in_long_runs():
    random, times = np.random.default_rng(0), []
    for rate in np.geomspace(0.003, 0.05, 40):
        times.append(np.where(random.random(3000) < rate, 0.26, 0.015).cumsum())
    expected = []
    for star, time in enumerate(times):
        runs = np.split(time, np.flatnonzero(np.diff(time) > GAP) + 1)
        if 2 * sum(len(run) for run in runs if np.ptp(run) >= SHORTEST_RUN) > len(time):
            expected.append(star)
    curves = LightCurves.from_arrays((time, random.normal(12, 0.01, 3000)) for time in times)
    assert 5 < len(expected) < 35 and dense_stars(curves).tolist() == expected
