import logging
import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import skies
from hypothesis import given, settings
from hypothesis import strategies as st

import starsieve
from starsieve import LightCurves, StarsieveError
from starsieve.curves import Request
from starsieve.field import Field, Fields, sample, trends
from starsieve.field.finding import BandCurves, Exposures
from starsieve.model.fielding import SHARED_PERIOD
from starsieve.survey import kept, tasks
from starsieve.survey.run import Run


@pytest.fixture(scope="module")
def model():
    return replace(starsieve.load_model(), uses_field=True)


def plant(sky, n, periods=(0.45, 0.7), amplitude=0.8):
    """Saw teeth in the first `n` stars. Returns the signals."""
    random = np.random.default_rng(1)
    time = np.broadcast_to(sky.time, sky.value.shape)[:n]
    phase = (time / random.uniform(*periods, (n, 1)) + random.random((n, 1))) % 1
    signal = amplitude * (np.minimum(phase / 0.85, (1 - phase) / 0.15) - 0.5)
    sky.value[:n] += signal
    return signal


def plain(seed=0, n_stars=120, n_exposures=80, noise=0.02, start=58000):
    random = np.random.default_rng(seed)
    time = start + np.sort(random.uniform(0, 700, n_exposures))
    value = random.normal(random.uniform(14, 17, (n_stars, 1)), noise, (n_stars, n_exposures))
    return skies.Sky(time, value, np.full(value.shape, noise), np.ones(value.shape, bool), "V")


@pytest.mark.parametrize("telescope", [skies.backyard, skies.crowded, skies.wide])
def test_ordinary_stars_get_no_class_and_variables_keep_theirs(model, telescope):
    sky = telescope(7, 210)
    plant(sky, 10, amplitude=1.2)
    found = model.classify(sky.curves())
    assert found["class"][10:].count() <= 5
    assert found["class"][:10].count() >= 9


@pytest.mark.parametrize("n_variables", [5, 60])
def test_shared_trends_go_and_signals_stay_though_half_the_stars_vary(n_variables):
    sky, random = plain(), np.random.default_rng(2)
    signal = plant(sky, n_variables)
    truth = sky.value.copy()
    zero, slope, airmass = random.normal(0, 1, (3, 80))
    colour = random.normal(0, 0.03, (120, 1))
    sky.value += 0.2 * zero + 0.01 * slope * (truth.mean(axis=1)[:, None] - 15) + colour * airmass
    curves = sky.curves()
    applied = Fields.learn(curves).apply(curves)
    left = (applied.value.reshape(truth.shape) - truth).std(axis=1)
    assert np.median(left[n_variables:]) < 0.008
    assert left[:n_variables].max() < 0.3 * signal.std()
    assert np.median(applied.error) == pytest.approx(0.02, rel=0.15)


def test_faint_variables_on_a_few_nights_are_no_trend():
    sky = plain(n_stars=200, n_exposures=240)
    sky.time = 58000 + np.arange(3).repeat(80) + np.tile(np.linspace(0, 0.08, 80), 3)
    signal = plant(sky, 50, amplitude=0.08)
    curves = sky.curves()
    removed = (curves.value - Fields.learn(curves).apply(curves).value).reshape(200, -1)
    assert removed[:50].std(axis=1).max() < 0.25 * signal.std()


@pytest.mark.parametrize("errors", [0.002, np.nan])
def test_scatter_is_judged_where_errors_are_wrong_or_missing(errors):
    sky = plain()
    sky.error[:] = errors
    plant(sky, 10, amplitude=0.2)
    corrected = Fields.learn(sky.curves()).correct(sky.curves())
    assert corrected.excess[:10].min() > 4 > corrected.excess[10:].max()
    assert np.median(corrected.curves.error) == pytest.approx(0.02, rel=0.1)


def test_two_fields_and_a_list_of_variables_in_one_input(model, caplog):
    quiet, noisy, listed = plain(1), plain(2, noise=0.1), plain(3, n_stars=70)
    noisy.error[:] = 0.02
    quiet.value[:30, 5] += 1
    plant(listed, 70)
    curves = LightCurves.concatenate([quiet.curves("a"), noisy.curves("b"), listed.curves("c")])
    fields = model.field_of(curves)
    applied = fields.apply(curves)
    assert applied.n_points.tolist() == [79] * 120 + [80] * 190
    assert applied.dropped["bad exposure"].sum() == 120
    errors = [np.median(applied.curve(star)[2]) for star in (0, 120)]
    assert errors == pytest.approx([0.02, 0.1], rel=0.15)
    np.testing.assert_array_equal(applied.curve(-1), curves.curve(-1))
    with caplog.at_level(logging.INFO, "starsieve"):
        fields.announce()
    assert "as 2 fields" in caplog.text
    assert "Dropped 1 of 160 exposures" in caplog.text


def test_a_field_is_found_though_each_star_is_on_few_of_its_exposures():
    sky = plain(n_exposures=200)
    sky.seen = np.random.default_rng(0).random(sky.seen.shape) < 0.2
    assert [group.n_sampled for group in Fields.learn(sky.curves()).groups] == [120]


def test_stars_that_share_no_exposures_still_share_their_wrong_errors():
    sky = plain(n_stars=250, n_exposures=30)
    sky.time = sky.time + np.random.default_rng(0).uniform(0, 99, (250, 1))
    sky.error /= 4
    fields = Fields.learn(curves := sky.curves())
    applied = fields.apply(curves)
    assert fields.n_fields == 0
    np.testing.assert_array_equal(applied.value, curves.value)
    assert np.median(applied.error) == pytest.approx(0.02, rel=0.1)


def test_a_period_that_a_few_stars_share_gets_a_caution(model):
    sky = plain(n_stars=200)
    plant(sky, 10)
    sky.value[10:17] += 0.1 * np.sin(2 * np.pi * sky.time / 3.3 + np.arange(7)[:, None])
    cautions = model.classify(sky.curves())["cautions"].fill_null("")
    assert cautions.str.contains(SHARED_PERIOD).arg_true().to_list() == list(range(10, 17))


def test_twenty_stars_are_classified_alone_unless_a_field_is_asked_for(model):
    curves = plain(n_stars=20).curves()
    assert model.field_of(curves).unfit == "are fewer than 30"
    assert model.classify(curves).equals(model.classify(curves, field=False))
    with pytest.raises(StarsieveError, match="at least 30"):
        model.classify(curves, field=True)


def test_a_released_model_uses_its_own_kind_of_field_and_only_when_asked(model):
    released, curves = replace(model, uses_field=False), plain().curves()
    assert released.field_of(curves) is None
    assert isinstance(released.field_of(curves, True), Field)
    assert tasks.Classify(released, field=None).settings()["--field"] is False


def test_no_order_or_cut_of_the_input_changes_the_sample(monkeypatch):
    monkeypatch.setattr(sample, "MOST_POINTS", 9000)
    curves = skies.wide(0, 300).curves()
    pieces = np.split(np.random.default_rng(0).permutation(300), [0, 1, 50, 170, 200])
    whole = Fields.learn(curves)
    pieced = pickle.loads(pickle.dumps(Fields.learn(lambda f: map(f, map(curves.take, pieces)))))
    assert (whole.n_stars, whole.n_sampled, whole.n_fields) == (300, 90, 1)
    for stars in pieces:
        one, other = whole.apply(curves).take(stars), pieced.apply(curves.take(stars))
        np.testing.assert_array_equal([one.value, one.error], [other.value, other.error])


@pytest.mark.parametrize("most_bytes", [0, kept.MOST_BYTES])
def test_a_run_in_partitions_gives_the_same_rows(model, tmp_path, monkeypatch, most_bytes):
    monkeypatch.setattr(tasks, "MIXED", 2000)
    monkeypatch.setattr(kept, "POINTS_IN_MEMORY", 3000)
    monkeypatch.setattr(kept, "MOST_BYTES", most_bytes)
    curves, path = skies.wide(0, 100).curves(), tmp_path
    ids = np.repeat(curves.ids, curves.n_points)
    columns = {"id": ids, "time": curves.time, "mag": curves.value, "mag_err": curves.error}
    for at, rows in enumerate(pl.DataFrame(columns).iter_slices(2500)):
        rows.write_parquet(path / f"part{at}.parquet")
    run = Run(tasks.Classify(model, field=None), [str(path)], Request())
    frames = list(run.stream(lambda stars: None))
    assert len(frames) > 2
    assert run.task.field.n_fields == 1
    assert pl.concat(frames).equals(starsieve.classify(path, model, n_jobs=1))


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 2**32), st.sampled_from([40 / 86400, 0.02, 1.0]))
def test_points_are_found_on_their_exposures(seed, cadence):
    random = np.random.default_rng(seed)
    exposure = np.array([np.sort(random.choice(40, 30, False)) for _ in range(40)])
    time = 58000 + cadence * exposure + random.uniform(-5, 5, (40, 1)) / 86400
    time[20:] += 100  # a second field
    curves = BandCurves(np.arange(40), 30 * np.arange(40), 30 * np.arange(1, 41))
    rows = np.empty(time.size, int)
    field = Exposures.find(time.ravel(), curves).locate(time.ravel(), curves, rows)
    assert {*field[:20]} | {*field[20:]} == {0, 1} != {*field[:20]}
    np.testing.assert_array_equal(rows, exposure.ravel())


@pytest.mark.parametrize("n_patterns", [0, 2])
def test_removal_against_least_squares(n_patterns):
    random = np.random.default_rng(0)
    zero, noise = random.normal(0, 0.1, (50, 2)), random.uniform(1, 2, (50, 2))
    patterns, lax = random.normal(size=(50, n_patterns)), np.full((2, n_patterns), 1e3)
    tables = np.zeros(50), zero, noise, np.arange(50) == 3, patterns, lax, 1e3 * lax
    value, error = random.normal(15, 0.1, 50), random.uniform(0.1, 0.2, 50)
    found, scaled, good = value.copy(), error.copy(), np.arange(50) != 3
    curve = BandCurves(*np.array([[0], [0], [50]]))
    levels = trends.Trends(np.array([10.0, 30]), *tables).remove(
        curve, np.arange(50), found, scaled
    )

    high = (value[good].mean() - 10) / 20
    rest, relative = value - zero @ [1 - high, high], error * (noise @ [1 - high, high])
    relative *= np.mean(1 / error[good])
    design = (np.column_stack([patterns, np.ones(50)]) / relative[:, None])[good]
    fit = np.linalg.lstsq(design, (rest / relative)[good])[0]
    squares = np.sort(((rest / relative)[good] - design @ fit) ** 2)
    assert np.ptp((found - rest + patterns @ fit[:-1])[good]) < 1e-6
    np.testing.assert_allclose(scaled, np.where(good, relative, np.inf))
    assert levels.scatter == pytest.approx(np.sqrt((squares[:-1].sum() + squares[-2]) / 48))


@pytest.mark.parametrize("name", ["vvv-candidates", "ztf-young-stars"])
def test_real_lists_of_variables_are_left_alone(model, shared, name):
    curves = starsieve.read_curves(shared / f"data/sky/{name}.parquet")
    assert model.field_of(curves).unfit == "nearly all vary"
