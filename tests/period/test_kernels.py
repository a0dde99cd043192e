"""The compiled sums against Astropy's exact periodogram and plain NumPy."""

import tracemalloc

import numpy as np
import pytest
from astropy.timeseries import LombScargle
from hypothesis import given
from hypothesis import strategies as st

from starsieve import LightCurves, period
from starsieve.period import spectrum
from starsieve.period.series import Series

seeds = st.integers(0, 10**6)


def noisy_wave(seed, n=80, span=300):
    random = np.random.default_rng(seed)
    time, error = np.sort(random.uniform(0, span, n)), random.uniform(0.05, 0.2, n)
    return time, random.normal(15 + 0.2 * np.sin(time * random.uniform(3, 20)), error), error


@given(seeds)
def test_power_is_astropys(seed):
    curve, frequency = noisy_wave(seed), np.linspace(0.004, 24, 200)
    exact = LombScargle(*curve).power(frequency, method="slow")
    np.testing.assert_allclose(period.periodogram(*curve, frequency)[1], exact, atol=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_reported_peak_and_false_alarm_are_astropys(seed):
    curve = noisy_wave(seed)
    found, peer = period.find_periods(LightCurves.from_arrays([curve])), LombScargle(*curve)
    frequency, power = peer.autopower(maximum_frequency=24, samples_per_peak=20)
    assert found.period[0] == pytest.approx(1 / frequency[power.argmax()], rel=1e-3)
    assert found.power[0] == pytest.approx(peer.power(1 / found.period, method="slow")[0])
    expected = peer.false_alarm_probability(found.power[0], maximum_frequency=24)
    assert found.false_alarm[0] == pytest.approx(expected, rel=1e-3, abs=0)


@given(seeds, st.integers(1, 8))
def test_harmonic_fit_is_ridge_regression(seed, n_harmonics):
    series = Series.of(*noisy_wave(seed))
    ridge = 0.01 * np.arange(1, n_harmonics + 1)
    angles = 2 * np.pi * 1.37 * np.outer(series.time, np.arange(1, n_harmonics + 1))
    design = np.hstack([np.cos(angles), np.sin(angles)])
    design -= series.weight @ design
    penalty, weighted = np.diag(np.tile(ridge, 2)), design.T * series.weight
    solution = np.linalg.solve(weighted @ design + penalty, weighted @ series.y)

    coefficients, residuals = series.fit(1.37, ridge)
    np.testing.assert_allclose([*coefficients.real, *-coefficients.imag], solution, atol=1e-8)
    np.testing.assert_allclose(residuals, series.y - design @ solution, atol=1e-8)
    (explained,), (occam,) = series.scan(np.array([1.37]), ridge)
    assert explained == pytest.approx(solution @ weighted @ series.y)
    volume = np.linalg.det(penalty) / np.linalg.det(weighted @ design + penalty)
    assert occam == pytest.approx(np.log(volume) / 2)


@given(seeds, st.sampled_from([(12, 5), (80, 1500), (3000, 60)]))
def test_spectrum_is_the_fourier_sum(seed, size):
    series = Series.of(*noisy_wave(seed, *size))
    signal, step = series.weight * series.y, spectrum.frequency_step(series.time)
    power = np.concatenate([part for _, part in spectrum.stretches(series.time, signal, 0.3, 24)])
    assert 24 - step < 0.3 + (len(power) - 1) * step <= 24

    sampled = np.random.default_rng(seed).integers(len(power), size=100)
    sums = np.exp(2j * np.pi * np.outer(0.3 + sampled * step, series.time)) @ signal
    np.testing.assert_allclose(power[sampled], 2 * np.abs(sums) ** 2, rtol=0.03, atol=0.01)

    highest = spectrum.highest_peaks(series.time, signal, 0.3, 24, 3)
    padded = np.pad(power, 1)
    maxima = np.flatnonzero((power >= padded[:-2]) & (power >= padded[2:]))
    np.testing.assert_allclose(
        highest, 0.3 + step * maxima[np.argsort(-power[maxima])[:3]], atol=step
    )


def test_a_long_span_takes_no_more_memory():
    curves = LightCurves.from_arrays([noisy_wave(0, 200, span=60_000)])
    period.find_periods(curves.take([0]), min_period=100)
    tracemalloc.start()
    found = period.find_periods(curves)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.false_alarm[0] < 1e-10
    assert peak < 5e6  # its 4 million frequencies would take 35 MB as complex numbers
