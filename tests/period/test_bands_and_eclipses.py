"""Several bands, eclipses, awkward cadences, errors and further frequencies."""

import numpy as np
import polars as pl
import pytest

import starsieve
from starsieve import LightCurves, StarsieveError
from starsieve.period import SearchSettings, all_band_periodogram, find_periods, fit_fold, screen


def nights(random, count, span=1500):
    return np.sort(random.choice(span, count, replace=False) + random.normal(0.3, 0.06, count))


def sawtooth(time, period):
    return sum(0.3 * 0.5**k * np.sin(2 * np.pi * (k + 1) * time / period) for k in range(4))


def eclipse(time, period, phase, half_width):
    return np.clip(1 - np.abs((time / period - phase + 0.5) % 1 - 0.5) / half_width, 0, 1)


def star(random, time, signal, noise=0.01, **columns):
    magnitude, error = random.normal(15 + signal, noise), np.full(len(time), noise)
    return LightCurves.from_points(time, magnitude, error, [0, len(time)], **columns)


@pytest.fixture
def random():
    return np.random.default_rng(7)


def test_five_bands_of_nine_points_give_a_period(random):
    time, band = nights(random, 45), np.arange(45) % 5
    signal = sawtooth(time, 0.5731) * (1.3 - 0.15 * band) + 0.7 * band
    curves = star(random, time, signal, band=band)
    assert find_periods(curves).period[0] == pytest.approx(0.5731, rel=1e-4)
    assert "too few" in find_periods(curves, settings=SearchSettings.released()).status[0]
    frequency, power = all_band_periodogram(curves, 0)
    assert power[np.abs(frequency - 1 / 0.5731).argmin()] > 0.4


def test_a_band_of_one_point_and_bands_that_never_overlap(random):
    time, band = nights(random, 121), np.arange(121) // 60
    found = find_periods(star(random, time, sawtooth(time, 4.21) + 2 * band, band=band))
    assert found.period[0] == pytest.approx(4.21, rel=1e-4)


def test_a_step_between_cameras_is_no_signal(random):
    time, camera = nights(random, 200), np.arange(200) // 70
    signal = 0.02 * np.sin(2 * np.pi * time / 3.1) + 0.2 * (camera == 1)
    found = find_periods(star(random, time, signal, camera=camera))
    assert (found.period[0], found.amplitude[0]) == pytest.approx((3.1, 0.04), rel=0.15, abs=0)
    assert found.period[0] == pytest.approx(3.1, rel=1e-3)


@pytest.mark.parametrize("apart", [0.5, 0.33, 0.21])
def test_narrow_eclipses_give_orbit_depth_and_epoch(random, apart):
    time = nights(random, 900)
    signal = 0.6 * eclipse(time, 6.917, 0.4, 0.015) + 0.3 * eclipse(time, 6.917, 0.4 + apart, 0.015)
    found = find_periods(star(random, time, signal))
    assert found.period[0] == pytest.approx(6.917, rel=1e-4)
    assert found.amplitude[0] == pytest.approx(0.6, rel=0.1)
    assert found.epoch[0] / 6.917 % 1 == pytest.approx(0.4, abs=0.005)
    assert found.box_significance[0] > 10


def test_a_transit_on_a_spotted_star(random):
    time = np.arange(0, 60, 0.0204)
    signal = 0.004 * np.minimum(3 * eclipse(time, 4.37, 0.3, 0.015), 1) + 0.006 * np.sin(time / 6)
    assert find_periods(star(random, time, signal, 3e-4)).period[0] == pytest.approx(4.37, rel=1e-3)


def test_one_eclipse_gives_no_period(random):
    time = np.arange(0, 27, 0.0204)
    curves = star(random, time, 0.3 * eclipse(time, 100, 0.11, 0.003), 0.002)
    assert find_periods(curves).status == ["only one eclipse within the span"]
    assert find_periods(curves, settings=SearchSettings(keep_trends=True)).confidence[0] < 0.5


@pytest.mark.parametrize("shape", [lambda x: np.exp(-3 * x * x), lambda x: 1.0 * (x < 1)])
def test_the_fold_has_the_depth_of_a_pointed_and_of_a_flat_eclipse(random, shape):
    time = nights(random, 800)
    signal = 0.9 * shape(np.abs((time / 2.3 + 0.5) % 1 - 0.5) / 0.05)
    assert fit_fold(star(random, time, signal), 0, 2.3).faintest == pytest.approx(15.9, abs=0.04)


def test_the_fold_has_each_bands_range(random):
    time, band = nights(random, 800), np.arange(800) % 2
    signal = eclipse(time, 2.3, 0.25, 0.04) + 0.25 * eclipse(time, 2.3, 0.75, 0.04)
    signal *= 0.8 - 0.3 * band
    fold = fit_fold(star(random, time, signal - band, band=band), 0, 2.3)
    assert fold.brightest == pytest.approx([15, 14], abs=0.02)
    assert fold.faintest == pytest.approx([15.8, 14.5], abs=0.04)
    assert fold.epoch_of_minimum / 2.3 % 1 == pytest.approx(0.25, abs=0.003)
    assert fold.eclipse_duration == pytest.approx(0.08, rel=0.15)
    assert np.std(fold.magnitude(time[1::2], band=1) - signal[1::2]) < 0.01


@pytest.mark.parametrize("stray", [0.0, 2_458_000.0, 1.7e9])
def test_a_stray_time_is_left_out(random, stray):
    time = 58_000 + nights(random, 100)
    signal, time[40] = sawtooth(time, 0.61), stray
    assert find_periods(star(random, time, signal)).period[0] == pytest.approx(0.61, rel=1e-4)


def test_on_a_grid_the_lowest_alias_wins(random):
    time = 5.0 * np.sort(random.choice(700, 200, replace=False))
    found = find_periods(star(random, time, np.sin(2 * np.pi * time / 143), 0.1))
    assert found.period[0] == pytest.approx(143, rel=0.01)


def test_a_period_under_an_hour_is_found_or_pointed_to(random):
    time = nights(random, 400, 900)
    curves = star(random, time, 0.1 * np.sin(2 * np.pi * time / 0.0391))
    assert find_periods(curves).period[0] == pytest.approx(0.0391, rel=1e-4)
    assert find_periods(curves, min_period=1 / 24).shorter_alias[0] == pytest.approx(0.0391, 1e-3)


def test_period_error_covers_two_thirds(random):
    periods, stars = np.exp(random.uniform(-1, 3, 200)), []
    for period in periods:
        time = nights(random, 120, 300)
        stars.append(star(random, time, sawtooth(time + 9, period), 0.06))
    found = find_periods(LightCurves.concatenate(stars))
    assert 0.6 < np.mean(np.abs(found.period - periods) < found.period_error) < 0.8


def test_further_frequencies(random):
    time = nights(random, 300)
    others = 0.1 * np.sin(2 * np.pi * time / 0.487) + 0.03 * np.sin(2 * np.pi * time / 7.7)
    curves = star(random, time, sawtooth(time, 0.363) + others)
    row = find_periods(curves, frequencies=3).to_frame().row(0, named=True)
    periods = row["period"], row["period_2"], row["period_3"]
    assert periods == pytest.approx((0.363, 0.487, 7.7), rel=1e-3)
    assert row["amplitude_2"] == pytest.approx(0.2, rel=0.15)
    assert row["false_alarm_3"] < 1e-6
    with pytest.raises(StarsieveError, match="`frequencies=`"):
        find_periods(curves, frequencies=0)


def test_given_periods_are_kept_and_a_star_does_not_depend_on_its_neighbours(random):
    time = nights(random, 150, 400)
    stars = [star(random, time, sawtooth(time, 0.4 + k / 17)) for k in range(90)]
    curves, known = LightCurves.concatenate(stars), np.where(np.arange(90) == 3, 2.5, np.nan)
    found = find_periods(curves, n_jobs=2, known=known)
    assert found.period[3] == 2.5
    assert np.isnan(found.confidence[3])
    assert found.period[80] == find_periods(stars[80], n_jobs=1).period[0]


def test_the_screen_tells_a_faint_signal_from_noise_with_outliers(random):
    time = nights(random, 200)
    outliers = 0.4 * (random.random(200) < 0.02)
    stars = [star(random, time, size * np.sin(9 * time) + outliers, 0.05) for size in (0, 0.06)]
    found = screen(LightCurves.concatenate(stars))
    assert found.log_false_alarm[1] < -5 < -2 < found.log_false_alarm[0]
    assert found.frequency[1] == pytest.approx(9 / (2 * np.pi), rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_any_small_star_gets_a_period_or_a_status(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 40, 150)
    count, of_star = sizes.sum(), np.repeat(np.arange(150), sizes)
    time = random.uniform(0, 10.0 ** random.integers(-2, 4, 150)[of_star]).round(seed)
    magnitude = random.standard_t(2, count).round(seed).clip(-20, 20)
    error = np.where(of_star % 3, 10 ** random.uniform(-6, 0.5, count), np.nan)
    band, camera = (random.integers(1 + of_star % modulus) for modulus in (7, 4))
    offsets = np.cumsum([0, *sizes])
    curves = LightCurves.from_points(time, magnitude, error, offsets, None, band, camera)
    found = find_periods(curves, frequencies=2)
    answered = np.array(found.status) == "ok"
    for numbers in (found.period, found.power, found.false_alarm, found.epoch, found.amplitude):
        np.testing.assert_array_equal(np.isfinite(numbers), answered)


def test_the_shared_cases(shared):
    cases = pl.read_csv(shared / "cases/expected.csv").filter(
        pl.col("file").str.contains("^periods/")
    )
    found = [find_periods(starsieve.read_curves(shared / "cases" / name)) for name in cases["file"]]
    assert [one.period[0] for one in found] == pytest.approx(cases["period"].to_list(), rel=0.01)
