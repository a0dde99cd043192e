"""Descriptions of stars whose true curves are known."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import starsieve
from starsieve import LightCurves, StarsieveError
from starsieve.cli import app
from starsieve.cli import describe as command
from starsieve.description import Description, describe
from starsieve.description.api import descriptions
from starsieve.description.card import lines, with_error
from starsieve.description.periods import relation
from starsieve.simulation import KINDS
from starsieve.simulation.signals import cycles

START = 58_000
GRID = np.linspace(0, 1, 20_000, endpoint=False)


def nights(random, n=400):
    """Four seasons from the ground."""
    days = 365 * random.integers(4, size=n) + random.integers(240, size=n)
    return np.sort(START + days + random.uniform(0.1, 0.4, n))


def algol(random):
    """The period, and the magnitude by phase: rounded eclipses, the primary at phase 0."""
    depth, half_width = random.uniform(0.4, 1.2), random.uniform(0.04, 0.08)
    secondary = depth * random.uniform(0.15, 0.5)

    def dip(phase):
        return np.cos(np.pi / 2 * np.minimum(np.abs((phase + 0.5) % 1 - 0.5) / half_width, 1)) ** 2

    return random.uniform(1.2, 6), lambda phase: depth * dip(phase) + secondary * dip(phase - 0.5)


def rr_lyrae(random):
    cycle = cycles.rr_lyrae_ab(random)
    return cycle.period, cycle.at_phase


def sawtooth(random):
    rise = random.uniform(0.1, 0.25)
    return random.uniform(0.45, 0.7), lambda x: 0.8 * np.minimum(x % 1 / (1 - rise), -x % 1 / rise)


def observed(kind, seed):
    random = np.random.default_rng(seed)
    (period, shape), time = kind(random), nights(random)
    return (time, random.normal(15 + shape(time / period), 0.02), 0.02), period, shape


def one(kind, seed=0):
    return LightCurves.from_arrays([observed(kind, seed)[0]])


@pytest.mark.parametrize(
    ("kind", "epoch_of", "extreme"),
    [
        (algol, "minimum", np.argmax),
        (rr_lyrae, "maximum", np.argmin),
        (sawtooth, "maximum", np.argmin),
    ],
)
def test_the_range_is_within_a_tenth_and_the_epoch_within_a_hundredth(kind, epoch_of, extreme):
    curves, periods, shapes = zip(*(observed(kind, seed) for seed in range(20)), strict=True)
    stars, misses = describe(LightCurves.from_arrays(curves)), []
    for star, period, shape in zip(stars, periods, shapes, strict=True):
        band, truth = star.bands[""], shape(GRID)
        assert star.period == pytest.approx(period, rel=1e-4)
        assert band.faintest - band.brightest == pytest.approx(np.ptp(truth), rel=0.1)
        assert star.epoch_of == epoch_of
        misses.append(abs((star.epoch / period - GRID[extreme(truth)] + 0.5) % 1 - 0.5))
        assert abs(star.epoch - START - 660) < 150
        if kind is algol:
            assert band.secondary_minimum == pytest.approx(15 + shape(0.5), abs=0.05)
            assert star.eclipse_duration == pytest.approx(np.mean(truth > 1e-9) / 2, rel=0.35)
        else:
            assert star.rise_time == pytest.approx(GRID[truth.argmin() - truth.argmax()], abs=0.08)
    # A round maximum is known no better than the noise allows.
    assert np.mean(np.array(misses) < 0.01) >= (0.75 if kind is rr_lyrae else 1)
    assert max(misses) < 0.025


@pytest.mark.parametrize(("depth", "phase"), [(0.3, 0.5), (0.3, 0.83), (0, None)])
def test_a_second_minimum_is_given_where_it_is_and_only_if_it_is(depth, phase):
    random = np.random.default_rng(0)
    time = nights(random, 500)

    def dip(middle):
        return np.maximum(1 - np.abs((time / 3.3 - middle + 0.5) % 1 - 0.5) / 0.03, 0)

    mag = random.normal(15 + 0.7 * dip(0) + depth * dip(phase or 0.5), 0.03)
    given = pl.DataFrame({"id": ["0"], "period": [3.3]})
    (star,) = describe(LightCurves.from_arrays([(time, mag, 0.03)]), metadata=given)
    assert star.secondary_phase == pytest.approx(phase, abs=0.005)
    assert (star.bands[""].secondary_minimum is None) == (phase is None)
    assert abs((star.epoch + 1) % 3.3 - 1) < 3 * star.epoch_error < 0.015


def test_no_range_is_fitted_to_a_band_that_misses_the_eclipse_or_has_one_point():
    (time, mag, _), period, shape = observed(algol, 0)
    band = np.where((shape(time / period) < 1e-9) & (np.arange(400) % 9 == 0), "g", "r")
    band[1] = "i"
    (star,) = describe(LightCurves.from_points(time, mag, None, [0, 400], band=band))
    assert [band.is_fitted for band in star.bands.values()] == [True, False, False]
    assert star.bands["g"].faintest - star.bands["g"].brightest < 0.12
    assert lines(star)[-1] == ("", f"i  {mag[1]:.2f}, 1 point")


@pytest.mark.parametrize(("period", "in_vsx"), [(5.0, "CWB"), (12.0, "CWA")])
def test_a_w_virginis_star_is_given_the_type_that_it_has_in_vsx(period, in_vsx):
    chances = {"probability": 0.9, "subtype_probability": 0.8}
    star = Description("a", "ok", "T2CEP", subtype="CWA", period=period, **chances)
    assert lines(star)[2][1].startswith(f"{in_vsx} for VSX")


def test_no_julian_date_is_invented():
    (star,) = describe(one(algol))
    assert (star.epoch_jd, star.time_system) == (None, None)
    assert "zero is unknown" in dict(lines(star))["Minimum"]


def test_a_supernova_and_a_constant_star_have_no_period_unless_asked():
    random = np.random.default_rng(3)
    time = START + np.sort(random.uniform(0, 90, 60))
    flux = np.exp(-(time - START) / 25) / (1 + np.exp((START + 15 - time) / 3))
    mags = 16 - 2.5 * np.log10(flux), np.full(60, 15)
    curves = LightCurves.from_arrays([(time, random.normal(m, 0.03), 0.03) for m in mags])
    supernova, constant = describe(curves, classes="SN,RRLYR")
    assert (supernova.class_, supernova.period, supernova.fit) == ("SN", None, None)
    assert supernova.epoch == pytest.approx(time[flux.argmax()], abs=5)
    assert (constant.status, constant.period, constant.epoch) == ("not variable", None, None)
    assert "times its errors" in constant.reasons[1]
    assert describe(curves, period="always")[1].fit
    given = pl.DataFrame({"id": ["0"], "period": [7.0]})
    assert describe(curves, metadata=given)[0].period == 7


def test_a_thinly_covered_eclipse_is_pointed_out():
    (time, mag, error), period, shape = observed(algol, 0)
    phase = np.abs((time / period + 0.5) % 1 - 0.5)
    kept = phase > 0.1
    kept[np.argsort(phase)[[0, 6, 12, 18]]] = True
    curves = LightCurves.from_arrays([(time[kept], mag[kept], error)])
    (star,) = describe(curves, metadata=pl.DataFrame({"id": ["0"], "period": [period]}))
    assert shape(time[kept] / period).max() > 0.4
    assert any(reason.startswith("Only 4 points fall in eclipse") for reason in star.reasons)


def test_every_kind_of_star_gets_classify_s_answer_and_reasons_of_its_own():
    random = np.random.default_rng(0)
    time = nights(random, 150)
    stars = [
        (time, random.normal(15 + k.simulate(time, random), 0.01), 0.01) for k in KINDS.values()
    ]
    curves = LightCurves.from_arrays([*stars, ([], []), (time[:3], time[:3] % 1)])
    described, results = describe(curves), starsieve.classify(curves)
    assert [star.class_ for star in described] == results["class"].to_list()
    for star, period in zip(described, results["period"], strict=True):
        assert star.reasons
        assert "nan" not in " ".join([*star.reasons, *(text for _, text in lines(star))]).split()
        assert star.period == period or not (period and star.class_)
        json.dumps(star.to_dict(), allow_nan=False)
    reasons = [tuple(star.reasons) for star in described if star.class_]
    assert len(set(reasons)) == len(reasons)


def test_the_reasons_follow_the_model_and_not_the_star():
    """Two classes that differ in one trait only, which is the amplitude or else the period."""
    random = np.random.default_rng(0)

    def sine(period, amplitude):
        time = np.sort(random.uniform(0, 300, 80))
        wave = amplitude * np.sin(2 * np.pi * time / period) * random.uniform(0.4, 0.6)
        return time, 15 + wave + random.normal(0, amplitude / 20, 80)

    def first_reason(other_period, other_amplitude):
        pairs = [(2, 1)] * 20 + [(other_period, other_amplitude)] * 20
        curves = LightCurves.from_arrays([sine(p * random.uniform(0.9, 1.1), a) for p, a in pairs])
        recipe = starsieve.Recipe(["range_90", "best_period"], classifier="forest")
        model = starsieve.train(curves, ["this"] * 20 + ["that"] * 20, recipe)
        (star,) = describe(LightCurves.from_arrays([sine(2, 1)]), model, period="always")
        assert star.class_ == "this"
        return star.reasons[0]

    assert first_reason(2, 0.1).startswith(("An amplitude of", "A range of"))
    assert first_reason(20, 1).startswith("A period of 2 d is typical of this")


def test_a_released_model_gives_reasons_and_one_of_tables_is_refused():
    stored = Path(__file__).parents[1] / "stored" / "v1"
    (star,) = describe(one(rr_lyrae), stored / "curves.sieve")
    assert star.class_ in star.reasons[0]
    assert star.period == pytest.approx(observed(rr_lyrae, 0)[1], rel=1e-4)
    with pytest.raises(StarsieveError, match="classifies tables"):
        describe(one(rr_lyrae), stored / "tables-auto.sieve")


def test_the_card_has_the_sentence_and_the_cautions_of_a_later_stage():
    model = starsieve.load_model()
    sifting = model.sift(one(rr_lyrae))
    sifting.predictions.reasons[0] = "At M = 0.6 it is on the horizontal branch."
    sifting.predictions.caution(np.array([0]), "a blend")
    (star,) = descriptions(model, sifting)
    assert sifting.predictions.reasons[0] in star.reasons
    assert lines(star)[-1][1] == "a blend"


def test_a_class_that_the_period_rules_out_is_named():
    model = starsieve.load_model()
    (check,) = (stage for stage in model.sieve if hasattr(stage, "limits"))
    limits = check.limits.copy()
    limits[model.classes.index("RRLYR"), :2] = 5, 6
    stages = [replace(check, limits=limits) if stage is check else stage for stage in model.sieve]
    strict = model.of_stages("curves", model.classes, stages, subtypes=model.subtypes)
    (star,) = describe(one(rr_lyrae), strict)
    assert star.class_ != "RRLYR"
    assert star.reasons[0].startswith("It looks most like RRLYR, but that needs a period of 5 to 6")


@pytest.mark.parametrize(
    ("rival", "words"),
    [(1.2, "twice the period"), (1 / (1 / 0.6 + 1.00274), "one-day alias"), (0.77, None)],
)
def test_rivals_are_named_by_their_cause(rival, words):
    assert relation(rival, 0.6, 1000) == words


def test_a_period_is_printed_to_the_precision_of_its_error():
    assert with_error(0.56678912, 3.4e-6) == "0.5667891 ± 0.0000034"
    assert with_error(348.656, 12) == "349 ± 12"


def run(*arguments):
    return CliRunner().invoke(app, ["describe", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def downloads(tmp_path):
    """One Algol as a survey serves it: an id for each band, and a neighbour."""
    (time, mag, error), period, _ = observed(algol, 1)
    part = np.arange(len(time)) % 5
    table = pl.DataFrame(
        {
            "id": np.array(["[b]r", "[b]r", "g", "g2", "far"])[part],
            "band": np.where(part < 2, "r", "g"),
            "mjd": time,
            "mag": np.where(np.arange(len(time)) == 2, 99.99, mag + (part >= 2)),
            "magerr": error,
            "ra": 120 + np.array([0, 0, 1e-4, 2e-4, 1e-2])[part],
            "dec": 10.0,
        }
    )
    table.write_csv(tmp_path / "star.csv")
    return tmp_path / "star.csv", period


def test_the_command_joins_ids_at_one_position_and_gives_a_julian_date(downloads):
    path, period = downloads
    (star,) = json.loads(run(path, "--id", "g2", "--band", "g,r", "--json").stdout)
    assert (star["id"], star["joined"], star["class"]) == ("g2", ["[b]r", "g"], "ECL")
    assert {name: band["n_points"] for name, band in star["bands"].items()} == {"r": 160, "g": 159}
    assert star["bands"]["g"]["brightest"] == pytest.approx(16, abs=0.03)
    assert abs(((star["epoch_jd"] - 2_400_000.5) / period + 0.5) % 1 - 0.5) < 0.01
    assert star["dropped"] == {"placeholder such as 99.99": 1}
    assert len(json.loads(run(path, "--match", "0", "--json").stdout)) == 4


def test_the_card_shows_the_stars_found_and_the_rest_are_named(downloads):
    done = run(downloads[0], "--id", "[b]r", "--id", "none")
    assert done.exit_code == 1
    assert "No star has the id none" in done.stderr
    assert done.stdout.startswith("[b]r\n  Class         ECL, eclipsing binary")
    assert "Minimum       HJD 2458" in done.stdout


def test_files_without_a_position_may_be_one_star(tmp_path):
    time, mag, _ = observed(algol, 1)[0]
    for part, name in enumerate("ab"):
        np.savetxt(tmp_path / f"{name}.dat", np.column_stack([time, mag])[part::2])
    assert "add --one-star" in run(tmp_path).stderr
    assert "--one-star" not in run(tmp_path, "--one-star").stderr


@pytest.mark.parametrize("most_ids", [3, 100])
def test_too_many_stars_are_refused_with_a_remedy(downloads, monkeypatch, most_ids):
    monkeypatch.setattr(command, "MOST_STARS", 1)
    monkeypatch.setattr(command, "MOST_IDS", most_ids)
    with pytest.raises(StarsieveError, match=r"too many to describe\. Pick some with --id"):
        run(downloads[0])
