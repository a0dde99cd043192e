"""Learning from ordinary stars and planted ones, and what the trained stages do with periods."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import simulated_stars

import starsieve
from starsieve import LightCurves, Recipe, StarsieveError
from starsieve.model.shares import estimate_shares
from starsieve.model.stages import GuardedClassStage, VariabilityStage


def quiet_stars(count, seed, wobble=0.0):
    """Noise. With `wobble`, each hundred days have a zero point of their own."""
    random, stars = np.random.default_rng(seed), []
    for _ in range(count):
        time = np.sort(random.uniform(0, 1000, 90))
        steps = wobble * random.normal(size=11)[(time // 100).astype(int)]
        stars.append((time, random.normal(15 + steps, 0.01), 0.01))
    return LightCurves.from_arrays(stars, [f"quiet-{seed}-{number}" for number in range(count)])


def with_quiet(per_class, n_quiet, seed, classes=("ECL", "LPV", "RRLYR")):
    curves, labels = simulated_stars(per_class, seed, classes)
    return LightCurves.concatenate([curves, quiet_stars(n_quiet, seed)]), [
        *labels,
        *["CONST"] * n_quiet,
    ]


def answers(model, curves):
    return model.classify(curves, field=False)["class"].fill_null("CONST").to_numpy()


@pytest.mark.parametrize("features", ["fast", "full"])
def test_stars_labelled_constant_teach_a_stage(features, tmp_path):
    recipe = Recipe(features, classifier="forest", params={"augment": 1})
    starsieve.train(*with_quiet(8, 30, 0), recipe).save(tmp_path / "m.sieve")
    model = starsieve.load_model(tmp_path / "m.sieve")
    assert model.classes == ["ECL", "LPV", "RRLYR"]
    assert any(isinstance(stage, VariabilityStage) for stage in model.sieve)
    curves, labels = with_quiet(5, 20, 1)
    assert np.mean(answers(model, curves) == labels) > 0.94


def test_a_sieve_is_trained_from_a_few_stars_and_planted_ones(tmp_path):
    starsieve.train(*with_quiet(3, 0, 0), Recipe(params={"inject": 700})).save(tmp_path / "m.sieve")
    curves, labels = with_quiet(8, 20, 1)
    assert np.mean(answers(starsieve.load_model(tmp_path / "m.sieve"), curves) == labels) > 0.9


def test_what_cannot_be_planted_is_refused():
    curves, labels = simulated_stars(2, 0, ("ECL", "LPV"))
    with pytest.raises(StarsieveError, match="No label is a class that can be simulated"):
        starsieve.train(curves, list("aabb"), Recipe(params={"inject": 700}))
    with pytest.raises(StarsieveError, match="its own features"):
        starsieve.train(curves, labels, Recipe("full", params={"inject": 700}))
    with pytest.raises(StarsieveError, match="Give more stars"):
        starsieve.adapt(curves)


def test_a_surveys_own_faults_are_learned_from_its_constant_stars():
    model = starsieve.adapt(quiet_stars(20, 0, wobble=0.012), ["CONST"] * 20)
    fresh, (variables, labels) = (
        quiet_stars(60, 1, wobble=0.012),
        simulated_stars(4, 1, ("ECL", "RRLYR")),
    )
    before, after = (np.mean(answers(m, fresh) != "CONST") for m in (starsieve.load_model(), model))
    assert after < before / 2
    assert list(answers(model, variables)) == list(labels)


def test_a_list_of_variables_adapts_a_model_without_labels():
    from starsieve.model.adapting.injecting import injected_model

    kinds = "CEP", "ECL", "RRLYR"
    model = injected_model(starsieve.load_model(), simulated_stars(6, 0, kinds)[0], n_signals=500)
    assert model.uses_field and model.summary["planted in the survey"] > 350
    curves, labels = with_quiet(6, 10, 1, (*kinds, "LPV"))
    assert np.mean(answers(model, curves) == labels) > 0.9


def test_a_class_that_the_survey_lacks_needs_a_clear_curve():
    from starsieve.model.adapting.injecting import _doubting_absent_classes

    model = starsieve.load_model()
    stage = [stage for stage in model.sieve if isinstance(stage, GuardedClassStage)][-1]
    survey = simulated_stars(55, 0, ("ECL", "RRLYR"))[0]
    assert _doubting_absent_classes(stage, model.sift(survey.take(slice(60)))) is stage
    doubting = _doubting_absent_classes(stage, model.sift(survey, field=False))
    adapted = model.with_stages([doubting if each is stage else each for each in model.sieve])

    curves, labels = simulated_stars(4, 1, ("ECL", "LPV", "RRLYR"))
    before, after = (each.classify(curves, field=False) for each in (model, adapted))
    odds = [(found["p_LPV"] / found["p_ECL"]).to_numpy() for found in (before, after)]
    np.testing.assert_allclose(odds[1] / odds[0], 0.1, rtol=0.05)
    assert after["class"].to_list() == list(labels)


def test_a_star_that_merges_with_its_neighbour_is_set_aside():
    random, stars = np.random.default_rng(0), []
    for _ in range(30):
        time = np.sort(random.uniform(0, 1500, 200))
        merged = random.random(200) < random.uniform(0.2, 0.8)
        stars.append((time, random.normal(17 - random.uniform(0.3, 1) * merged, 0.04), 0.04))
    assert np.mean(answers(starsieve.load_model(), LightCurves.from_arrays(stars)) == "CONST") > 0.9


@given(st.floats(0.05, 0.95))
def test_shares_are_estimated_from_doubtful_answers(share):
    random = np.random.default_rng(0)
    x = random.normal(np.where(np.arange(4000) < 4000 * share, 0.8, -0.8))
    first = 1 / (1 + np.exp(-1.6 * x))
    assert estimate_shares(np.column_stack([first, 1 - first]))[0] == pytest.approx(share, abs=0.04)


def test_shares_settle_a_doubt_and_do_not_overturn_a_clear_curve():
    stage = next(s for s in starsieve.load_model().sieve if isinstance(s, GuardedClassStage))
    weighed = stage.weighed(
        np.array([[0.6, 0.4], [0.99, 0.01], [0.01, 0.99]]), np.array([0.002, 1])
    )
    np.testing.assert_allclose(weighed[:, 0], [0.003, 0.908, 2e-5], rtol=0.03)


def test_automatic_shares_favour_what_the_input_holds():
    curves, _ = simulated_stars(12, 0, ("RRLYR",))
    equal, estimated = (starsieve.classify(curves, shares=shares) for shares in (None, "auto"))
    assert (1 - estimated["p_RRLYR"]).sum() < (1 - equal["p_RRLYR"]).sum() / 5


def test_a_periodic_class_is_not_sure_without_a_period():
    found = starsieve.classify(
        quiet_stars(40, 2), noise=False, classes="RRLYR,ECL,DSCT", field=False
    )
    untimed = found.filter(pl.col("false_alarm") > 0.05)
    assert len(untimed) > 20 and untimed["probability"].max() < 0.56
    assert untimed["cautions"].str.contains("without a period").all()
