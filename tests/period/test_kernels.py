"""The compiled sums against Astropy's exact periodogram and plain NumPy."""

import tracemalloc

import numba
import numpy as np
import pytest
from astropy.timeseries import LombScargle
from hypothesis import given
from hypothesis import strategies as st

from starsieve import LightCurves, numerics, period
from starsieve.period.candidates import spectrum
from starsieve.period.fits import eclipses, harmonics
from starsieve.period.series import times
from starsieve.period.series.pooling import pool_star, series_of


def from_python(subroutine):
    return numba.njit(lambda *arguments: subroutine(*arguments))


fit, scan, locate = map(from_python, (harmonics.fit, harmonics.scan, eclipses.locate))
ranked, sorting = map(from_python, (numerics.ranked, numerics.sorting))
highest_peaks, grid_step = map(from_python, (spectrum.highest_peaks, times.grid_step))
seeds = st.integers(0, 10**6)


def noisy_wave(seed, n=80, span=300):
    random = np.random.default_rng(seed)
    time, error = np.sort(random.uniform(0, span, n)), random.uniform(0.05, 0.2, n)
    return time, random.normal(15 + 0.2 * np.sin(time * random.uniform(3, 20)), error), error


def series(curve, bands=1):
    band = np.arange(len(curve[0])) % bands
    curves = LightCurves.from_points(*curve, [0, len(band)], band=band)
    return series_of(pool_star(curves, 0), 0)


@given(seeds)
def test_power_is_astropys(seed):
    curve, frequency = noisy_wave(seed), np.linspace(0.004, 24, 200)
    exact = LombScargle(*curve).power(frequency, method="slow")
    np.testing.assert_allclose(period.periodogram(*curve, frequency)[1], exact, atol=1e-8)


def test_the_periodogram_cleans_its_input():
    time, magnitude, error = noisy_wave(0, span=20)
    clean = period.periodogram(time, magnitude, error)
    messy = np.append([time, magnitude, error], [[5, 6], [np.nan, 99.99], [0.1, 0.1]], axis=1)
    np.testing.assert_array_equal(period.periodogram(*messy[:, ::-1]), clean)
    assert not period.periodogram(time, np.full(80, 15.1), error, clean[0])[1].any()
    assert len(period.periodogram([], [], [])[0]) == 0


@pytest.mark.parametrize("seed", range(5))
def test_reported_peak_and_false_alarm_are_astropys(seed):
    curve = noisy_wave(seed)
    found, peer = period.find_periods(LightCurves.from_arrays([curve])), LombScargle(*curve)
    frequency, power = peer.autopower(maximum_frequency=24, samples_per_peak=20)
    peak = found.cycles / found.period
    assert peak[0] == pytest.approx(frequency[power.argmax()], rel=1e-3)
    assert found.power[0] == pytest.approx(peer.power(peak, method="slow")[0])
    expected = peer.false_alarm_probability(found.power[0], maximum_frequency=24)
    assert found.false_alarm[0] == pytest.approx(expected, rel=1e-3, abs=0)


@given(seeds, st.integers(1, 8), st.integers(1, 4))
def test_harmonic_fit_is_ridge_regression_with_an_offset_a_band(seed, n_harmonics, bands):
    star = series(noisy_wave(seed), bands)
    ridge = 0.01 * np.arange(1, n_harmonics + 1)
    angles = 2 * np.pi * 1.37 * np.outer(star.time, np.arange(1, n_harmonics + 1))
    design = np.hstack([np.cos(angles), np.sin(angles)])
    assert len(star.bounds) == bands + 1
    for group in map(slice, star.bounds, star.bounds[1:]):
        design[group] -= np.average(design[group], 0, star.weight[group])
    penalty, weighted = np.diag(np.tile(ridge, 2)), design.T * star.weight
    solution = np.linalg.solve(weighted @ design + penalty, weighted @ star.y)

    found = fit(star, 1.37, ridge)
    np.testing.assert_allclose(found.coefficients.T.ravel(), solution, atol=1e-8)
    np.testing.assert_allclose(found.residuals, star.y - design @ solution, atol=1e-8)
    (explained,), (occam,) = scan(star, np.array([1.37]), ridge)
    assert explained == pytest.approx(solution @ weighted @ star.y)
    volume = np.linalg.det(penalty) / np.linalg.det(weighted @ design + penalty)
    assert occam == pytest.approx(np.log(volume) / 2)


@given(seeds, st.sampled_from([(12, 5), (80, 1500), (3000, 600)]))
def test_spectrum_is_the_fourier_sum(seed, size):
    star = series(noisy_wave(seed, *size))
    signal, step = star.weight * star.y, 1 / (3 * star.span)
    power = spectrum.power_spectrum(star.time, signal, 0.3, step, int(23.7 / step) + 1)
    sampled = np.random.default_rng(seed).integers(len(power), size=100)
    sums = np.exp(2j * np.pi * np.outer(0.3 + sampled * step, star.time)) @ signal
    np.testing.assert_allclose(power[sampled], 2 * np.abs(sums) ** 2, rtol=0.03, atol=0.01)

    highest = highest_peaks(star.time, signal, 0.3, 24.0, step, 3)
    padded = np.pad(power, 1)
    maxima = np.flatnonzero((power >= padded[:-2]) & (power >= padded[2:]))
    expected = 0.3 + step * maxima[np.argsort(-power[maxima])[:3]]
    np.testing.assert_allclose(np.sort(highest), np.sort(expected), atol=step)


@given(seeds)
def test_the_box_lands_on_the_faintest_stretch_and_its_depth_is_least_squares(seed):
    random = np.random.default_rng(seed)
    time, centre = np.sort(random.uniform(0, 100, 600)), random.random()
    weight = np.full(600, 1 / 600)
    y = (np.abs((0.7 * time - centre + 0.5) % 1 - 0.5) < 0.04) + random.normal(0, 0.1, 600)
    box = locate(time, y - y.mean(), weight, 0.7)
    assert abs((box.centre - centre + 0.5) % 1 - 0.5) < 0.03
    distance = np.abs((0.7 * time - box.centre + 0.5) % 1 - 0.5)
    shape = np.interp(distance, [box.half_width * (1 - box.ramp), box.half_width], [1, 0])
    assert box.depth == pytest.approx(np.polyfit(shape, y, 1)[0], rel=0.05)


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=40), st.data())
def test_selection_and_sorting_are_numpys(numbers, data):
    values, rank = np.array(numbers, float), data.draw(st.integers(0, len(numbers) - 1))
    assert ranked(values, rank) == np.sort(values)[rank]
    np.testing.assert_array_equal(sorting(values), np.argsort(values, kind="stable"))


@given(seeds, st.sampled_from([1.0, 10.0, 0.25, 1 / 48]))
def test_a_grid_of_times_is_recognised(seed, step):
    random = np.random.default_rng(seed)
    time = step * np.sort(random.choice(600, 60, replace=False))
    assert grid_step(np.diff(time.round(5))) == pytest.approx(step, rel=1e-3)
    assert grid_step(np.diff(time + random.uniform(0, 0.2 * step, 60))) == 0


def test_a_long_span_takes_no_more_memory():
    curves = LightCurves.from_arrays([noisy_wave(0, 200, span=60_000)])
    period.find_periods(curves.take([0]), min_period=100)
    tracemalloc.start()
    found = period.find_periods(curves)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.false_alarm[0] < 1e-10
    assert peak < 5e6  # its 4 million frequencies would take 35 MB as complex numbers
