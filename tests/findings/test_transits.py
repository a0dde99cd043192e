import numpy as np
import pytest

from starsieve import LightCurves
from starsieve.findings import detrend, find_flares, find_transits
from starsieve.findings.folding import WIDEST, fold_all
from starsieve.findings.transits import SECONDARY, SINGLE, UNEVEN

TIME = np.arange(0, 40, 0.02043)
SPOTS = 0.005 * np.sin(2 * np.pi * TIME / 7.3)


def dips(period, depth, epoch=1.0, length=0.12, time=TIME):
    return depth * (np.abs((time - epoch + period / 2) % period - period / 2) < length / 2)


def noisy(value, time=TIME, seed=0):
    return LightCurves.from_arrays([(time, np.random.default_rng(seed).normal(12 + value, 3e-4))])


def slow_shifts(n_rows, drift):
    """How far each row is turned, when halves are folded at half the drift and then joined."""
    if n_rows == 1:
        return [0]
    half = slow_shifts(n_rows // 2, drift // 2)
    return half + [shift + (drift + 1) // 2 for shift in half]


def slow_fold_all(series, first, last, widths, trust):
    boxes = []
    for p in range(first, last):
        n_rows = max(2 ** int(np.ceil(np.log2(series.shape[1] / p))), 2)
        rows = np.pad(series, [(0, 0), (0, n_rows * p - series.shape[1])]).reshape(2, n_rows, p)
        for drift in range(n_rows):
            shifts = slow_shifts(n_rows, drift)
            fold = sum(np.roll(rows[:, at], -shift, 1) for at, shift in enumerate(shifts))
            for width, weight in zip(widths[widths <= WIDEST * p], trust, strict=False):
                sums, counts = sum(np.roll(fold, -step, 1) for step in range(width))
                scores = weight * sums * abs(sums) / counts
                boxes.append((scores.max(), p + drift / (n_rows - 1), scores.argmax(), width))
    return max(boxes, key=lambda box: box[0])


@pytest.mark.parametrize("seed", range(3))
def test_folding_matches_its_slow_twin(seed):
    series = np.array([np.random.default_rng(seed).normal(size=200), np.ones(200)], np.float32)
    search = series, 16, 34, np.array([2, 3, 4]), np.array([1, 0.9, 0.8], np.float32)
    scratch = np.empty((3, 2, 2 * (200 + 34)), np.float32)
    assert fold_all(*search, scratch) == pytest.approx(slow_fold_all(*search), rel=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_a_transit_is_measured_under_spots_and_pulsation(seed):
    random = np.random.default_rng(seed)
    period, epoch = np.exp(random.uniform(0, 2.5)), random.uniform(0.5, 1)
    pulsation = 0.004 * (seed % 2) * np.sin(2 * np.pi * TIME * random.uniform(5, 15))
    found = find_transits(noisy(SPOTS + pulsation + dips(period, 0.002, epoch), seed=seed))[0]
    assert found.period == pytest.approx(period, rel=0.003)
    assert (found.epoch - epoch + 0.5) % period == pytest.approx(0.5, abs=0.03)
    assert found.depth == pytest.approx(0.002 / 1.0857, rel=0.2)
    assert found.snr == pytest.approx(0.002 / 3e-4 * np.sqrt(dips(period, 1).sum()), rel=0.35)
    assert found.like_a_planet and not found.cautions


def test_sectors_a_year_apart_at_two_minutes():
    time = np.r_[0:25:0.00139, 400:425:0.00139]
    curves, _ = detrend(noisy(dips(3.7, 0.001, time=time) + 0.1 * (time > 100), time))
    assert find_transits(curves)[0].period == pytest.approx(3.7, rel=0.01)


def test_a_single_transit_has_no_period():
    found = find_transits(noisy(SPOTS + dips(100, 0.004, 17)))[0]
    assert (found.period, found.cautions) == (None, [SINGLE])
    assert found.epoch == pytest.approx(17, abs=0.02)


@pytest.mark.parametrize(("second", "caution"), [(0.008, UNEVEN), (0.001, SECONDARY)])
def test_a_binary_gives_itself_away(second, caution):
    found = find_transits(noisy(dips(4, 0.01) + dips(4, second, 3)))[0]
    assert found.cautions == [caution] and not found.like_a_planet


@pytest.mark.parametrize(
    "value",
    [
        SPOTS,
        0.01 * np.sin(TIME * 50) + 0.007 * np.sin(TIME * 61),
        0.3 * np.abs(np.sin(TIME * 9)),
        0.004 * (np.arange(len(TIME)) % 48 == 0),
        0.01 * (TIME > 20),
    ],
    ids=["spots", "pulsation", "contact binary", "thruster", "step"],
)
def test_other_variation_makes_no_transit_and_no_flare(value):
    curves, _ = detrend(noisy(value))
    assert not find_transits(curves)
    assert find_flares(curves)[0].tolist() == [0]


@pytest.mark.parametrize("seed", range(25))
def test_odd_dense_curves_are_searched_without_a_fault(seed):
    random = np.random.default_rng(seed)
    time = np.arange(0, random.uniform(2, 12), random.choice([0.002, 0.007, 0.0204, 0.04]))
    time = np.r_[time, time[: random.integers(60)] + random.uniform(12, 3000)]
    time = np.repeat(time, random.choice([1, 1, 3]))
    value = random.standard_cauchy(len(time)).clip(-99, 99) * 10 ** random.uniform(-6, -2)
    value += dips(random.uniform(0.3, 9), random.uniform(0, 0.1), length=0.2, time=time)
    curves, _ = detrend(LightCurves.from_arrays([(time, value.round(random.integers(2, 7)))]))
    with np.errstate(all="raise", under="ignore"):
        assert all(0 < found.depth < 1 for found in find_transits(curves).values())
        assert not find_flares(curves)[0] < 0
