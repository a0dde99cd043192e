"""The bundled model, and what must not change its answer."""

import subprocess
import sys
from importlib import resources

import numpy as np
import polars as pl
import pytest
from simulated import simulated_stars

import starsieve
from starsieve import LightCurves, StarsieveError

CLASSES = ["BE", "CEP", "DSCT", "ECL", "LPV", "RRLYR", "T2CEP"]
CURVES, LABELS = simulated_stars(3)
ARRAYS = [tuple(part.round(5) for part in CURVES.curve(star)) for star in range(len(CURVES))]


def classify(change=lambda *curve: curve, **options):
    curves = LightCurves.from_arrays([change(*curve) for curve in ARRAYS], CURVES.ids)
    return starsieve.classify(curves, **options)


def with_row(t, m, e, row):
    return tuple(np.append(part, cell) for part, cell in zip((t, m, e), row, strict=True))


def test_columns_and_classes():
    results = classify()
    by_class = [f"p_{name}" for name in CLASSES]
    contract = ["id", "class", "probability", *by_class, "n_points", "period", "status"]
    assert results.columns[: len(contract)] == contract
    assert (results["class"].to_numpy() == LABELS).mean() > 0.85
    np.testing.assert_allclose(results.select(by_class).sum_horizontal(), 1)
    assert results["novelty"].is_between(0, 1).all()


SAME_CURVE = {
    "reversed": lambda t, m, e: (t[::-1], m[::-1], e[::-1]),
    "NaN row": lambda *curve: with_row(*curve, (5100, np.nan, 0.01)),
    "99.99 row": lambda *curve: with_row(*curve, (5100, 99.99, 9.99)),
    "full Julian dates": lambda t, m, e: (t + 2450000, m, e),
    "big-endian": lambda *curve: tuple(part.astype(">f8") for part in curve),
    "masked row": lambda *curve: tuple(
        np.ma.masked_array(part, np.arange(301) == 300) for part in with_row(*curve, (5100, 9, 1))
    ),
    "every row twice": lambda *curve: tuple(np.tile(part, 2) for part in curve),
    "another zero point": lambda t, m, e: (t, m - 21, e),
}


@pytest.mark.parametrize("period", ["never", "always"])
@pytest.mark.parametrize("change", SAME_CURVE)
def test_the_same_curve_gets_the_same_answer(change, period):
    clean, changed = classify(period=period), classify(SAME_CURVE[change], period=period)
    assert changed["class"].to_list() == clean["class"].to_list()
    np.testing.assert_allclose(changed["probability"], clean["probability"], atol=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        lambda t, m, e: (t, m),
        lambda t, m, e: (t, m, 0 * e),
        lambda t, m, e: (t.astype(np.float32), m, e),
    ],
)
def test_a_poorer_curve_still_gets_its_class(change):
    assert (classify(change)["class"].to_numpy() == LABELS).mean() > 0.85


@pytest.mark.parametrize("period", ["auto", "always", "never"])
def test_bad_stars_get_a_status_and_the_rest_go_on(period):
    t, m, e = ARRAYS[0]
    odd = [(t[:3], m[:3], e[:3]), (t, 0 * m + 15, e), ([], [], []), (t // 500, m, e), (t, m, e)]
    results = starsieve.classify(LightCurves.from_arrays(odd), period=period)
    assert results["class"].is_null().to_list() == [True, True, True, False, False]
    assert (results["status"] == "ok").to_list() == [False, False, False, True, True]
    assert results["probability"][4] == classify(period=period)["probability"][0]
    assert starsieve.classify(LightCurves.from_arrays([])).schema == results.schema


def test_a_period_is_sought_only_in_doubt():
    never, auto, always = (classify(period=when) for when in ("never", "auto", "always"))
    doubtful = never["probability"] < starsieve.load_model().cascade.threshold
    doubtful |= never["novelty"] > 0.5
    assert 0 < doubtful.sum() < len(auto)
    assert (never["period"].count(), always["period"].count()) == (0, len(always))
    assert auto.filter(doubtful).equals(always.filter(doubtful))
    assert auto.filter(~doubtful).equals(never.filter(~doubtful))


def test_abstaining():
    results = classify(period="never", abstain=0.9)
    unsure = results["probability"] < 0.9
    assert 0 < unsure.sum() < len(results)
    assert results["class"].is_null().to_list() == unsure.to_list()
    assert set(results.filter(unsure)["status"]) == {"abstained"}
    with pytest.raises(StarsieveError, match="from 0 to 1"):
        classify(abstain=90)


def test_metadata_passes_through_and_its_period_is_used():
    metadata = pl.DataFrame(
        {"id": CURVES.ids[4:2:-1], "RA": [1.5, 2.5], "Period": [3.25, None], "class": ["x", "y"]}
    )
    results = classify(period="never", metadata=metadata)
    assert results.columns[-2:] == ["RA", "class_metadata"]
    assert results["RA"][2:6].to_list() == [None, 2.5, 1.5, None]
    assert results["period"].drop_nulls().to_list() == [3.25]
    assert results["amplitude"].count() == 1


@pytest.mark.parametrize("understated", [1, 1.5])
def test_noise_is_not_variable_but_only_after_a_search(understated):
    random = np.random.default_rng(0)
    noise = [(t, random.normal(15, understated * e), e) for t, _, e in ARRAYS * 3]
    curves = LightCurves.from_arrays(noise)
    results = starsieve.classify(curves)
    assert (results["status"] == "not variable").mean() > 0.9
    assert results.filter(status="not variable")["class"].is_null().all()
    for options in ({"period": "never"}, {"noise": False}):
        assert set(starsieve.classify(curves, **options)["status"]) == {"ok"}


def test_a_faint_delta_scuti_is_not_taken_for_noise():
    time = ARRAYS[0][0]
    faint = np.random.default_rng(0).normal(20 + 0.1 * np.sin(time / 0.0131), 0.1)
    star = starsieve.classify(LightCurves.from_arrays([(time, faint, 0 * time + 0.1)]))
    assert star["class"][0] == "DSCT"
    assert star["period"][0] == pytest.approx(2 * np.pi * 0.0131, rel=1e-3)


def test_a_star_of_no_known_class_is_novel():
    def flaring(t, m, e):
        return t, np.random.default_rng(0).normal(15, e) - 4 * (t % 47 < 4), e

    assert classify(flaring)["novelty"].min() > max(0.5, classify()["novelty"].median())


def test_the_bundled_model_is_small_credited_and_needs_no_scikit_learn():
    assert len(resources.files("starsieve.model").joinpath("bundled.sieve").read_bytes()) < 5e6
    assert len(starsieve.load_model().credits) == 3
    program = """
import sys, numpy as np, starsieve
t = np.arange(99.0) ** 1.1
starsieve.classify(starsieve.LightCurves.from_arrays([(t, np.sin(t))]), period="always")
sys.exit("sklearn" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
