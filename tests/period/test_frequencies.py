"""The table of frequencies, against known sinusoids and SciPy's least squares."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import curve_fit
from typer.testing import CliRunner

from starsieve import LightCurves
from starsieve.cli import app
from starsieve.period import find_frequencies, find_periods

TIME = np.arange(0, 27, 1 / 48)


def waves(time, level, *modes):
    frequency, amplitude, phase = np.reshape(modes, (3, -1))
    return level + np.sin(2 * np.pi * (np.outer(time, frequency) + phase)) @ amplitude


def star(random, frequency, amplitude):
    modes = np.array([frequency, amplitude, random.uniform(0.1, 0.9, len(frequency))])
    return (TIME, random.normal(waves(TIME, 12, *modes.ravel()), 0.002)), modes


def test_values_and_errors_are_those_of_least_squares():
    curve, modes = star(np.random.default_rng(0), [7.3, 7.38, 15.1], [0.02, 0.01, 0.004])
    found = find_frequencies(LightCurves.from_arrays([curve]))
    best, covariance = curve_fit(waves, *curve, [12, *modes.ravel()])
    errors = np.sqrt(covariance.diagonal())[1:]
    names = "frequency", "amplitude", "phase"
    assert (np.abs(found[names].to_numpy().T.ravel() - best[1:]) < 0.02 * errors).all()
    own = found[[f"{name}_error" for name in names]].to_numpy().T.ravel()
    np.testing.assert_allclose(own, errors, rtol=0.2)
    noise = 0.002 * np.sqrt(np.pi / len(TIME))
    np.testing.assert_allclose(found["snr"], modes[1] / noise, rtol=0.2)


def test_the_errors_of_ten_modes_cover_the_truth():
    random, misses, extra = np.random.default_rng(1), [], 0
    for _ in range(12):
        frequency = random.permutation(np.arange(3, 23, 2.0) + random.uniform(0, 1.8, 10))
        curve, _ = star(random, frequency, np.geomspace(0.02, 0.001, 10))
        found = find_frequencies(LightCurves.from_arrays([curve]))
        nearest = found[np.abs(found["frequency"].to_numpy() - frequency[:, None]).argmin(axis=1)]
        misses += ((nearest["frequency"] - frequency) / nearest["frequency_error"]).abs().to_list()
        extra += len(found) - 10
    assert 0.6 < np.mean(np.array(misses) < 1) < 0.8
    assert max(misses) < 4
    assert extra <= 2


def test_combinations_are_named_and_noise_has_no_frequency():
    random, (f, g) = np.random.default_rng(2), (5.21, 6.87)
    curve, _ = star(random, [f, g, 2 * f, f + g, g - f, 9.3], np.geomspace(0.05, 0.003, 6))
    curves = LightCurves.from_arrays([curve, (TIME, random.normal(12, 0.01, len(TIME)))])
    found = find_frequencies(curves)
    assert found["combination"].to_list() == [None, None, "2f1", "f1+f2", "f2-f1", None]
    assert find_frequencies(curves, frequencies=2)["id"].value_counts()["count"].to_list() == [2, 2]
    wide = find_periods(curves.take([0]), frequencies="auto")
    np.testing.assert_allclose(1 / wide.further_periods[0], [g, f + g, g - f, 9.3], atol=2e-3)


def test_the_command_writes_a_row_a_frequency_and_draws(tmp_path):
    curve, _ = star(np.random.default_rng(3), [7.3, 11.9], [0.02, 0.01])
    np.savetxt(tmp_path / "a.dat", np.transpose(curve))
    np.savetxt(tmp_path / "short.dat", np.transpose(curve)[:3])
    table, picture = tmp_path / "f.csv", tmp_path / "f.png"
    words = ["periods", tmp_path / "*.dat", "--by-frequency", "-o", table, "--plot", picture]
    assert CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).exit_code == 0
    found = pl.read_csv(table)
    assert " ".join(found.columns[:8]) == (
        "id frequency frequency_error amplitude amplitude_error phase snr combination"
    )
    assert found["frequency"].to_list() == pytest.approx([7.3, 11.9], abs=1e-3)
    assert picture.read_bytes().startswith(b"\x89PNG")
