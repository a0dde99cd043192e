import numpy as np
import pytest

from starsieve import LightCurves
from starsieve.findings import find_flares
from starsieve.findings.flares import LEAST_RISE, NIGHT, QUIET, SUSPECT, UNTESTED, screen_nights

NIGHTS = (np.arange(60)[:, None] * 11.0 + np.arange(4) * 0.007).ravel()


def sparse(*brighter):
    value = np.random.default_rng(0).normal(18, 0.05, len(NIGHTS))
    value[80 : 80 + len(brighter)] -= brighter
    return LightCurves.from_arrays([(NIGHTS, value, 0.05)])


@pytest.mark.parametrize("cadence", [0.00139, 0.0204])
def test_flares_of_a_spotted_star_are_timed_and_measured(cadence):
    time = np.arange(0, 27, cadence)
    value = np.random.default_rng(1).normal(0.01 * np.sin(2 * time), 0.001)
    peaks = time[np.searchsorted(time, [5, 18])]
    for peak, height in zip(peaks, [0.1, 0.03], strict=True):
        value -= height * np.exp(-np.abs(time - peak) / 0.03) * (time >= peak)
    counts, flares = find_flares(LightCurves.from_arrays([(time, value)]))
    assert counts.tolist() == [2]
    assert [flare.time for flare in flares[0]] == pytest.approx(peaks, abs=0.003)
    assert [flare.amplitude for flare in flares[0]] == pytest.approx([0.1, 0.03], rel=0.15)
    assert all(0.05 < flare.duration < 0.25 for flare in flares[0])


def test_one_bright_night_is_a_flare_and_a_steady_one_an_outburst():
    (flare,), (outburst,) = (
        find_flares(c)[1][0] for c in (sparse(0, 2, 1, 0.6), sparse(3, 3, 3, 3))
    )
    assert (flare.time, flare.is_outburst) == (NIGHTS[81], False)
    assert (flare.amplitude, flare.duration) == pytest.approx((2, 0.014), rel=0.1)
    assert outburst.is_outburst


@pytest.mark.parametrize("brighter", [[], [3], [2] * 8], ids=["quiet", "one point", "two nights"])
def test_other_sparse_curves_have_no_flare(brighter):
    assert find_flares(sparse(*brighter))[0].tolist() == [0]


def slow_screen(time, value):
    threes = [max(value[i : i + 3]) for i in range(len(time) - 2) if time[i + 2] - time[i] <= NIGHT]
    if not threes:
        return UNTESTED
    least = max(0.8 * LEAST_RISE, 2.5 * np.abs(value - value.mean()).mean())
    return SUSPECT if value.mean() - min(threes) > least else QUIET


def test_the_screen_matches_its_slow_twin():
    random = np.random.default_rng(0)
    stars = [(random.exponential(1.5, 40).cumsum(), random.normal(15, 0.1, 40)) for _ in range(99)]
    for _, value in stars:
        value[:8] -= random.choice([0, 0.5, 1]) * (np.arange(8) < random.integers(8))
    curves, verdicts = LightCurves.from_arrays(stars), np.zeros(99, np.int64)
    screen_nights(curves.time, curves.value, curves.offsets, verdicts)
    assert verdicts.tolist() == [slow_screen(*star) for star in stars]
    assert set(verdicts) == {UNTESTED, QUIET, SUSPECT}
