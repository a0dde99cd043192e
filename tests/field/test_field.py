import logging
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from starsieve import LightCurves, StarsieveError, read_curves
from starsieve.field import Field, counts, looks_like_a_field
from starsieve.field.deviations import Deviations

N_STARS, N_TIMES = 600, 60


def true_scatter(magnitude):
    return np.hypot(0.01, 0.1 * 10 ** (0.4 * (magnitude - 19)))


class Sky:
    """Constant stars whose errors are half the truth, and whose times differ by up to a minute."""

    def __init__(self, seed=0, cadence=1.0):
        self.random = np.random.default_rng(seed)
        self.level = self.random.uniform(14, 19, (N_STARS, 1))
        self.exposures = 58000.3 + cadence * np.arange(N_TIMES)
        self.time = self.exposures + self.random.uniform(-30, 30, (N_STARS, 1)) / 86400
        self.error = true_scatter(self.level) / 2 * np.ones(N_TIMES)
        self.value = self.random.normal(self.level, 2 * self.error)

    def curves(self):
        return LightCurves.from_arrays(zip(self.time, self.value, self.error, strict=True))

    def dropped(self, field):
        bad = field.bad_exposures
        middles = (bad["start"] + bad["end"]).to_numpy() / 2
        return sorted({int(np.abs(self.exposures - middle).argmin()) for middle in middles})


@pytest.mark.parametrize("cadence", [1.0, 3 / 1440])
def test_clouds_a_bad_chip_and_a_fault_of_bright_stars_are_dropped_for_all(cadence):
    sky = Sky(cadence=cadence)
    sky.value[:, 5] += sky.random.normal(0, 0.3, N_STARS)
    sky.value[:25, 20] += 1
    sky.value[sky.level[:, 0] < 15, 41] -= 0.04
    field = Field.learn(sky.curves())
    assert (sky.dropped(field), field.n_exposures) == ([5, 20, 41], N_TIMES)
    applied = field.apply(sky.curves())
    assert set(applied.n_points) == {N_TIMES - 3}
    assert set(applied.dropped["bad exposure"]) == {3}


@pytest.mark.parametrize("seed", range(3))
def test_stray_points_and_poor_exposures_that_say_so_are_kept(seed):
    sky = Sky(seed)
    sky.value += sky.random.standard_t(2, sky.value.shape) * sky.error
    sky.error[:, 9] *= 10
    sky.value[:, 9] = sky.random.normal(sky.level[:, 0], 2 * sky.error[:, 9])
    assert Field.learn(sky.curves()).bad_exposures.is_empty()


@pytest.mark.parametrize("errors", ["halved", "missing", "arbitrary"])
def test_errors_become_the_real_scatter_though_a_third_of_the_stars_vary(errors):
    sky = Sky()
    phase = sky.time[:200] / sky.random.uniform(0.3, 0.8, (200, 1))
    sky.value[:100] += phase[:100] % 1
    sky.value[100:200] += 1.5 * (phase[100:] % 1 < 0.15)
    if errors != "halved":
        sky.error[:] = np.nan if errors == "missing" else sky.random.uniform(0.01, 1, (N_STARS, 1))
    curves = sky.curves()
    field = Field.learn(curves)
    applied = field.apply(curves)
    np.testing.assert_array_equal(applied.value, curves.value)
    ratio = applied.error.reshape(N_STARS, -1)[200:] / true_scatter(sky.level[200:])
    assert np.percentile(ratio, [5, 95]) == pytest.approx(1, abs=0.15)
    excess = field.excess(applied)
    assert np.percentile(excess[:200], 5) > 5 > excess[200:].max()
    assert (np.median(excess[200:]), excess[200:].std()) == pytest.approx((0, 1), abs=0.3)


def test_each_band_has_its_own_exposures_and_scatter():
    sky = Sky()
    blue = sky.random.normal(sky.level, 0.2, sky.value.shape)
    blue[:, 3] += 2
    bands = np.tile(np.repeat(["r", "g"], N_TIMES), N_STARS).astype("U4")
    bands[N_TIMES : 2 * N_TIMES] = "rare"
    time, value = np.hstack([sky.time, sky.time]).ravel(), np.hstack([sky.value, blue]).ravel()
    offsets = 2 * N_TIMES * np.arange(N_STARS + 1)
    curves = LightCurves.from_points(time, value, np.full(len(time), 0.1), offsets, band=bands)
    field = Field.learn(curves)
    applied = field.apply(curves)
    assert (field.bad_exposures["band"].to_list(), sky.dropped(field)) == (["g"], [3])
    assert applied.curve(1, "g")[2] == pytest.approx([0.2] * 59, rel=0.1)
    assert applied.curve(1, "r")[2] == pytest.approx([true_scatter(sky.level[1, 0])] * 60, rel=0.15)
    assert applied.curve(0, "rare")[2].tolist() == [0.1] * 60


@pytest.mark.parametrize("most_cells", [counts.MOST_CELLS, 600])
def test_batches_and_their_order_do_not_matter(most_cells, monkeypatch):
    monkeypatch.setattr(counts, "MOST_CELLS", most_cells)
    sky = Sky()
    sky.value[:300, 5] += 1
    curves = sky.curves()
    assert len(counts.Counts.of(curves).points) <= most_cells
    pieces = np.split(sky.random.permutation(N_STARS), [0, 1, 50, 333])
    whole = Field.learn(curves)
    pieced = pickle.loads(pickle.dumps(Field.learn(map(curves.take, pieces))))
    assert sky.dropped(whole) == [5]
    assert whole.bad_exposures.equals(pieced.bad_exposures)
    excess = whole.excess(whole.apply(curves))
    for stars in pieces:
        assert pieced.excess(pieced.apply(curves.take(stars))).tolist() == excess[stars].tolist()


@pytest.mark.parametrize("cause", ["not observed together", "nearly all vary"])
def test_what_is_no_field_is_left_alone(cause, caplog):
    sky = Sky()
    if cause == "nearly all vary":
        sky.value += sky.random.lognormal(-1, 0.7, (N_STARS, 1)) * np.sin(sky.time)
    else:
        sky.time += sky.random.uniform(0, 100, (N_STARS, 1))
    curves = sky.curves()
    field = Field.learn(curves)
    field.announce()
    assert cause in caplog.text
    assert field.apply(curves) is curves
    assert np.isnan(field.excess(curves)).all()
    assert looks_like_a_field(curves) == (cause == "nearly all vary")


@pytest.mark.parametrize("n_stars", [0, 29])
def test_too_few_stars_are_refused(n_stars):
    few = Sky().curves().take(slice(n_stars))
    assert not looks_like_a_field(few)
    with pytest.raises(StarsieveError, match=f"at least 30 usable .* has {n_stars}"):
        Field.learn(few)


@given(st.integers(0, 2**32), st.integers(10, 40), st.booleans())
def test_deviations_against_numpy(seed, n, has_errors):
    random = np.random.default_rng(seed)
    value, error = random.normal(15, 0.3, n), random.uniform(0.1, 0.5, n)
    short = [1, 2], [9, 8]
    curves = LightCurves.from_arrays([short, (range(n), value, error if has_errors else None)])
    found = Deviations.of(curves)
    relative = error / np.median(error) if has_errors else 1
    distance = np.abs(value - np.median(value))
    squares = np.sort((distance / relative) ** 2)
    scatter = np.sqrt((squares[:-1].sum() + squares[-2]) / (n - 1))
    excused = distance / np.maximum(relative, 1)
    np.testing.assert_allclose(found.scatter, [np.nan, scatter])
    np.testing.assert_allclose(found.sigmas[2:], excused / np.median(excused) / 1.4826)


def test_the_two_bad_nights_of_a_real_ztf_field(shared, caplog):
    curves = read_curves(shared / "data/formats/curves/ztf/dr5-field.parquet")
    assert looks_like_a_field(curves)
    with caplog.at_level(logging.INFO, "starsieve"):
        Field.learn(curves).announce()
    assert "Dropped 2 of 30 exposures" in caplog.text
    assert "59189.148" in caplog.text
    assert "59216.125" in caplog.text
