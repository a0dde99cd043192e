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

CLASSES = "ACEP BE CEP CV DSCT ECL GDOR LPV ML QSO ROT RRLYR SN SOLAR T2CEP YSO".split()  # noqa: SIM905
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
    released = [*contract, "novelty", "amplitude", "false_alarm"]
    new = ["subtype", "subtype_probability", "variability", "period_error"]
    findings = ["cautions", "transit_period", "transit_depth", "transit_snr", "n_flares"]
    assert results.columns == [*released, *new, *findings]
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


def test_only_a_star_that_may_have_a_period_is_searched():
    time, _, error = ARRAYS[0]
    apart = np.hypot(0.1, (time - time[150]) / 30)
    lensed = -2.5 * np.log10((apart**2 + 2) / (apart * np.sqrt(apart**2 + 4)))
    noise = np.random.default_rng(0).normal(15, error, (20, len(time)))
    stars = [ARRAYS[-4], (time, noise[0] + lensed, error), *((time, m, error) for m in noise)]
    model, curves = starsieve.load_model(), LightCurves.from_arrays(stars)
    assert model.classify(curves)["class"][:2].to_list() == ["RRLYR", "ML"]
    searched = {when: model.sift(curves, when).searched for when in ("never", "auto", "always")}
    assert (searched["never"].any(), searched["always"].all()) == (False, True)
    assert searched["auto"][0]
    assert searched["auto"].sum() <= 3
    assert model.classify(curves)["period"].count() == 1
    assert model.classify(curves, "always")["period"].count() == len(curves)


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


def test_metadata_names_that_are_taken():
    known = dict.fromkeys(["class", "class_metadata", "Subtype"], ("theirs",))
    results = classify(period="never", metadata=pl.DataFrame({"id": CURVES.ids[:1], **known}))
    assert results.columns[-3:] == ["class_metadata_metadata", "class_metadata", "Subtype"]
    assert "starsieve_subtype" in results.columns


FAULTS = {
    "none": lambda t, z, e: (t, z * e, e),
    "errors too small": lambda t, z, e: (t, 2 * z * e, e),
    "no errors": lambda t, z, e: (t, z * e),
    "outliers": lambda t, z, e: (t, z * e * np.where(np.arange(len(t)) % 70 == 9, 10, 1), e),
    "seasonal steps": lambda t, z, e: (t, (z + 0.4 * z[((t - t[0]) // 365).astype(int)]) * e, e),
}


@pytest.mark.parametrize("period", ["auto", "never"])
@pytest.mark.parametrize("fault", FAULTS)
def test_noise_is_not_variable(fault, period):
    random = np.random.default_rng(0)
    noise = [FAULTS[fault](t, random.normal(size=len(t)), e) for t, _, e in ARRAYS * 2]
    results = starsieve.classify(LightCurves.from_arrays(noise), period=period)
    set_aside = results.filter(status="not variable")
    assert len(set_aside) > 0.9 * len(noise)
    assert set_aside["class"].count() == set_aside["subtype"].count() == 0
    assert set_aside["variability"].median() < (0.1 if period == "auto" else 0.4)


def test_no_star_is_set_aside_unless_allowed_or_if_its_period_is_given():
    time, _, error = ARRAYS[0]
    noise = LightCurves.from_arrays([(time, np.random.default_rng(0).normal(15, error), error)])
    for options in ({"noise": False}, {"metadata": pl.DataFrame({"id": ["0"], "period": [2.5]})}):
        (star,) = starsieve.classify(noise, **options).rows(named=True)
        assert (star["status"], star["class"] in CLASSES) == ("ok", True)
        assert star["variability"] < 0.5
    assert star["period"] == 2.5


def test_subtypes():
    found = classify().with_columns(label=LABELS)
    usual = {"RRLYR": "RRAB", "CEP": "DCEP", "ECL": "EA", "T2CEP": "CWA", "DSCT": None}
    right = found.filter(pl.col("class") == pl.col("label"), pl.col("label").is_in(usual))
    assert right["subtype"].to_list() == [usual[label] for label in right["label"]]
    assert (found["subtype_probability"] <= found["probability"]).all()


def test_a_class_agrees_with_its_period():
    time, _, error = ARRAYS[0]
    phases = [time / period % 1 for period in (0.55, 51)]
    sawteeth = [(time, 0.8 * np.minimum(x / 0.85, (1 - x) / 0.15), error) for x in phases]
    curves = LightCurves.from_arrays(sawteeth)
    assert starsieve.classify(curves)["class"].eq("RRLYR").to_list() == [True, False]
    forced = starsieve.classify(curves, classes="RRLYR,DSCT")
    assert forced["probability"][1] == pytest.approx(0.5)
    assert forced["novelty"][1] > 0.9 > forced["novelty"][0]


def test_few_points_in_each_of_many_bands():
    random, (time, magnitude, _) = np.random.default_rng(0), ARRAYS[-4]
    kept, band = np.sort(random.choice(300, 45, replace=False)), np.arange(45) % 5
    spread = magnitude[kept] + band
    curves = LightCurves.from_points(time[kept], spread, 0.02, [0, 45], band=band)
    assert curves.status[0].startswith("too few points")
    assert starsieve.classify(curves)["class", "status"].row(0) == ("RRLYR", "ok")


def test_classes_and_shares(tmp_path):
    plain, limited = classify(period="never"), classify(period="never", classes="ecl, CEP")
    assert [name for name in limited.columns if name.startswith("p_")] == ["p_CEP", "p_ECL"]
    cepheid = (plain["p_CEP"] / (plain["p_CEP"] + plain["p_ECL"])).to_numpy()
    np.testing.assert_allclose(limited["p_CEP"], cepheid, atol=1e-4)
    (tmp_path / "s.csv").write_text("Shares of my field\nClass;Share\ncep;10%\nECL;90%\n")
    weighed = classify(period="never", classes=["CEP", "ECL"], shares=tmp_path / "s.csv")
    expected = cepheid / (cepheid + 9 * (1 - cepheid))
    np.testing.assert_allclose(weighed["p_CEP"], expected, atol=1e-4)
    sky = classify(period="never", shares="sky")
    gain = (sky["p_ECL"] / sky["p_RRLYR"]) / (plain["p_ECL"] / plain["p_RRLYR"])
    assert gain.median() == pytest.approx(2_184_356 / 297_778, rel=1e-3)  # Gaia's counts
    for options, message in (
        ({"classes": "CEP,NOVA"}, "NOVA.*lacks"),
        ({"shares": {"CEP": 1}}, "no share for ACEP"),
        ({"shares": {"CEP": -1}}, "0 or more"),
    ):
        with pytest.raises(StarsieveError, match=message):
            classify(**options)


def test_paths_and_frames_are_read(tmp_path):
    frame = pl.DataFrame(dict(zip(("time", "mag", "mag_err"), ARRAYS[-4], strict=True)))
    frame.with_columns(ra=10.5, dec=-3.25).write_csv(tmp_path / "star.csv")
    for given in (frame, tmp_path / "star.csv"):
        assert starsieve.classify(given)["class"].to_list() == ["RRLYR"]
    assert starsieve.classify(str(tmp_path))["ra", "dec"].to_dicts() == [{"ra": 10.5, "dec": -3.25}]


def test_a_faint_delta_scuti_is_not_taken_for_noise():
    time = ARRAYS[0][0]
    faint = np.random.default_rng(0).normal(20 + 0.1 * np.sin(time / 0.0131), 0.1)
    star = starsieve.classify(LightCurves.from_arrays([(time, faint, 0 * time + 0.1)]))
    assert star["class"][0] == "DSCT"
    assert star["period"][0] == pytest.approx(2 * np.pi * 0.0131, rel=1e-3)


@pytest.mark.parametrize(("amplitude", "least", "most"), [(0, 0, 0.02), (0.03, 0.85, 1)])
def test_bright_stars_of_small_amplitude_in_a_hundred_points(amplitude, least, most):
    random, stars = np.random.default_rng(0), []
    for _ in range(60):
        time = np.sort(np.add.outer(random.uniform(0, 1100, 25), [0, 0.014, 0.089, 0.103]), None)
        frequencies = 10 ** random.uniform(-1, 1) * np.array([1, random.uniform(0.7, 1.3)])
        modes = np.sin(2 * np.pi * np.outer(time, frequencies)) @ [0.5, 0.25]
        stars.append((time, random.normal(7 + amplitude * modes, 0.008), np.full(100, 0.008)))
    found = starsieve.classify(LightCurves.from_arrays(stars))
    assert least <= found["class"].is_not_null().mean() <= most


def test_a_star_of_no_known_class_is_novel():
    def flaring(t, m, e):
        return t, np.random.default_rng(0).normal(15, e) - 4 * (t % 47 < 4), e

    strange, known = classify(flaring)["novelty"], classify()["novelty"]
    assert strange.median() > 0.4
    assert strange.min() > known.quantile(0.75)


def test_the_bundled_model_is_small_credited_and_needs_no_scikit_learn():
    assert len(resources.files("starsieve.model").joinpath("bundled.sieve").read_bytes()) < 15e6
    assert any("Drake" in credit for credit in starsieve.load_model().credits)
    program = """
import sys, numpy as np, starsieve
t = np.arange(99.0) ** 1.1
starsieve.classify(starsieve.LightCurves.from_arrays([(t, np.sin(t))]), period="always")
sys.exit("sklearn" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
