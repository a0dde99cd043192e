"""Colour, parallax, brightness and position weigh the classes, and a wrong row does little harm."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import starsieve
from starsieve import LightCurves
from starsieve.description import describe
from starsieve.model.evidence import likelihood
from starsieve.model.evidence.likelihood import Stars
from starsieve.model.evidence.populations import COLOUR, LOG_PERIOD, MAGNITUDE, POPULATIONS
from starsieve.model.evidence.stage import EvidenceStage
from starsieve.simulation import simulate

GIANT = {"g_mag": 10.9, "bp_rp": 3.1, "parallax": 0.27}
TIME = np.sort(np.random.default_rng(0).uniform(0, 1000, 150))


def support(**known):
    """What the bundled model multiplies each kind by, as a share of the best."""
    stage = next(each for each in starsieve.load_model().sieve if isinstance(each, EvidenceStage))
    known = dict.fromkeys(Stars._fields, np.nan) | {"to_g": 0, "trust": 0.95} | known
    stars = Stars(**{name: np.array([value], float) for name, value in known.items()})
    by_kind = stage.support(stars, np.ones(1, bool))[0][0]
    return dict(zip(stage.populations.kinds, by_kind / by_kind.max(), strict=True))


def stars_of(kind, count, n_points=150, error=0.005, **given):
    random = np.random.default_rng(1)
    times = [np.sort(random.choice(TIME, n_points, replace=False)) for _ in range(count)]
    signals = [simulate(kind, time, random, **given).magnitude for time in times]
    points = [(t, random.normal(11 + m, error), error) for t, m in zip(times, signals, strict=True)]
    return LightCurves.from_arrays(points)


def rows_for(curves, **known):
    return pl.DataFrame({"id": curves.ids}).with_columns(**known)


@pytest.mark.parametrize(
    ("known", "likely", "unlikely"),
    [
        # RR Lyrae, δ Cephei, W Virginis, T Tauri and a typical quasar, in round numbers.
        ({"magnitude": 7.7, "bp_rp": 0.6, "parallax": 4.0, "cycle": 0.567}, "RRAB", "DCEP"),
        ({"magnitude": 3.9, "bp_rp": 0.95, "parallax": 3.6, "cycle": 5.37}, "DCEP", "CWA"),
        ({"magnitude": 9.8, "bp_rp": 1.05, "parallax": 0.42, "cycle": 17.3}, "CWA", "DCEP"),
        ({"magnitude": 9.6, "bp_rp": 1.7, "parallax": 6.9, "j_k": 1.9}, "YSO", "SR"),
        ({"magnitude": 19, "bp_rp": 0.6, "parallax": -0.3, "w1_w2": 1.1}, "QSO", "BE"),
        ({"magnitude": 16, "bp_rp": 3.0, "parallax": 7.4, "cycle": 0.5}, "ROT", "GDOR"),
        ({"magnitude": 5.0}, "SR", "QSO"),
        # In the Large Magellanic Cloud the place gives the distance.
        ({"magnitude": 14.3, "bp_rp": 1.0, "cycle": 10, "ra": 81, "dec": -69}, "DCEP", "CWA"),
        ({"magnitude": 16.9, "bp_rp": 1.0, "cycle": 10, "ra": 81, "dec": -69}, "CWA", "DCEP"),
    ],
)
def test_known_stars_suit_their_own_kind(known, likely, unlikely):
    found = support(**known)
    assert found[likely] > 0.2 and found[likely] > 5 * found[unlikely]


def test_a_useless_parallax_says_next_to_nothing():
    without, useless = (support(magnitude=15, parallax=x, parallax_error=80) for x in (np.nan, -9))
    assert useless == pytest.approx(without, abs=0.03)


@given(st.floats(-0.5, 8), st.floats(0.02, 0.5), st.floats(7, 17), st.floats(0.1, 1))
def test_the_parallax_is_integrated_over_distance(parallax, error, modulus, spread):
    grid = modulus + spread * np.linspace(-5, 5, 2001)
    noise = stats.t.pdf(parallax - 10 ** (2 - grid[:, None] / 5), 5, scale=[error, 5 * error])
    exact = integrate.trapezoid(noise @ [0.97, 0.03] * stats.norm.pdf(grid, modulus, spread), grid)
    found = likelihood._of_parallax(*(np.array([x]) for x in (parallax, error, modulus, spread)))[0]
    peak = 0.4 / np.hypot(error, 0.46 * spread * 10 ** (2 - modulus / 5))
    assert found == pytest.approx(exact, rel=0.35, abs=0.05 * peak)


def test_a_population_has_the_slopes_that_it_was_given():
    cepheids = next(each for each in POPULATIONS if "DCEP" in each.kinds)
    covariance, given = cepheids.moments()[1], [COLOUR, LOG_PERIOD]
    slopes = np.linalg.solve(covariance[np.ix_(given, given)], covariance[given, MAGNITUDE])
    assert slopes == pytest.approx(cepheids.magnitude[2:])


def test_a_sparse_red_giant_is_known_by_its_colour():
    curves = stars_of("SR", 30, n_points=25, period=40, amplitude=0.25)
    alone, weighed = (
        starsieve.classify(curves, metadata=m) for m in (None, rows_for(curves, **GIANT))
    )
    assert (alone["class"] == "LPV").sum() < 28 <= (weighed["class"] == "LPV").sum()
    assert weighed["curve_class"].to_list() == alone["class"].to_list()
    assert "curve_class" not in alone.columns
    ignored = starsieve.classify(curves, metadata=rows_for(curves, **GIANT), curve_only=True)
    assert ignored.select(alone.columns).equals(alone)
    (star,) = describe(curves.take([0]), metadata=rows_for(curves, **GIANT))
    assert "M = -1.8 and BP-RP = 3.1 it is a red giant" in " ".join(star.reasons)


def test_a_wrong_row_does_not_overrule_a_clear_curve():
    curves = stars_of("RRAB", 10, period=0.53)
    alone, weighed = (
        starsieve.classify(curves, metadata=m) for m in (None, rows_for(curves, **GIANT))
    )
    assert set(weighed["class"]) == {"RRLYR"}
    assert weighed["cautions"].str.contains("disagrees with the curve").all()
    assert (weighed["novelty"] > alone["novelty"].clip(0.5)).all()


def test_only_a_surveys_own_magnitudes_count():
    plain = stars_of("QSO", 20, error=0.03)  # as noisy as real ones, which are faint
    notes = plain._notes.copy()
    notes["calibrated"] = True
    as_given, calibrated = map(starsieve.classify, (plain, replace(plain, _notes=notes)))
    assert (as_given["class"] == "QSO").sum() > 8
    assert (calibrated["class"] == "QSO").sum() <= 1  # at eleventh magnitude


def test_an_adapted_model_keeps_the_stage_and_a_new_class_is_not_ruled_out():
    curves = LightCurves.concatenate([stars_of("EA", 6, period=2.1), stars_of("RRAB", 6)])
    curves = replace(curves, ids=list("abcdefghijkl"))
    model = starsieve.adapt(curves, ["Algol"] * 6 + ["RRLYR"] * 6)
    rows = rows_for(curves, g_mag=12.0, bp_rp=0.55, parallax=0.55)
    found = model.classify(curves, metadata=rows)
    assert (
        found["class"].to_list() == found["curve_class"].to_list() == ["Algol"] * 6 + ["RRLYR"] * 6
    )
