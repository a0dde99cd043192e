"""One star from several sources: zero points, weights, repeats and the clock."""

import numpy as np
import polars as pl
import pytest
from astropy import units
from astropy.coordinates import SkyCoord, get_body_barycentric
from astropy.io import fits
from astropy.table import Table
from astropy.time import Time
from curve_files import write
from hypothesis import given, settings
from hypothesis import strategies as st

from starsieve import load_model, read_curves
from starsieve.curves import clock, sources
from starsieve.curves.io.matching import directions
from starsieve.period import find_periods

NOISE = 0.02


@pytest.fixture
def random():
    return np.random.default_rng(3)


def nights(random, n=200, days=900):
    return np.sort(58_000 + random.choice(days, n) + random.uniform(0.1, 0.4, n))


def read(time, mag, camera, **more):
    return read_curves({"mjd": time, "mag": mag, "err": NOISE + 0 * time, "camera": camera} | more)


SHAPES = {
    "constant": lambda t: 0 * t,
    "Mira": lambda t: 2 * np.sin(t / 50),
    "supernova": lambda t: -3 * np.exp(-(((t - 58_420) / 60) ** 2)),
    "Algol": lambda t: 0.8 * (t / 2.345 % 1 < 0.08),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("step", [0.1, -0.3, 3.0])
def test_sources_that_overlap_in_part_lose_their_step_and_keep_the_star(random, shape, step):
    time = nights(random, 500)
    camera = time + random.uniform(-150, 150, 500) > 58_450
    star = 15 + SHAPES[shape](time) + random.normal(0, NOISE, 500)
    curves = read(time, star + step * camera, camera)
    assert np.ptp(curves.value - star) < 0.015
    assert not curves.cautions(np.array([np.nan]))


@pytest.mark.parametrize("shape", SHAPES)
def test_sources_that_never_overlap_are_aligned_only_on_a_steady_star(random, shape):
    time = nights(random, 300, 500)
    time = time[abs(time - 58_350) > 20]
    is_steady, camera = shape in ("constant", "Algol"), time > 58_350
    star = 15 + SHAPES[shape](time) + random.normal(0, NOISE, len(time))
    curves = read(time, star + 0.3 * camera * is_steady, camera)
    assert np.ptp(curves.value - star) < (0.015 if is_steady else 1e-9)
    assert shape == "Mira" or "hardly overlap" in curves.cautions(np.array([np.nan]))[0][0]


def test_three_points_are_aligned_on_three_nights_but_not_in_one_eclipse(random):
    time, star = nights(random), random.normal(15, NOISE, 203)
    for own, moved in (
        ([58_100.5, 58_400.5, 58_700.5], 0.5),
        ([58_400.5, 58_400.51, 58_400.52], 0),
    ):
        camera = np.arange(203) >= 200
        curves = read(np.append(time, own), star + 0.5 * camera, camera)
        left = curves.value[curves.all_bands.camera == 1].mean() - 15
        assert left == pytest.approx(0.5 - moved, abs=0.04)
        assert "hardly overlap" in load_model().classify(curves, "never")["cautions"][0]


def test_an_observer_who_follows_only_the_eclipses_keeps_their_depth(random):
    phases = np.linspace(-1, 1, 40)
    own = (58_020.5 + 31 * np.arange(20)[:, None] + 0.1 * phases).ravel()
    time = np.append(nights(random), own)
    star = np.append(np.zeros(200), np.tile(1 - abs(phases), 20)) + random.normal(15, NOISE, 1000)
    assert np.ptp(read(time, star, np.arange(1000) >= 200).value) == np.ptp(star)


@pytest.mark.parametrize("in_one_file", [True, False])
@pytest.mark.parametrize(
    ("period", "size", "levels"), [(2.9, 0.01, [1, 1.4, 0.9]), (300, 1.5, [1] * 3)]
)
def test_sectors_lose_their_levels_and_keep_a_slow_star(random, in_one_file, period, size, levels):
    sector = np.arange(3).repeat(1200)
    time = 2000 + np.arange(3600) / 48 + 2 * sector
    star = size * np.sin(2 * np.pi * time / period) + random.normal(0, 1e-3, 3600)
    flux = 4000 * np.take(levels, sector) * 10 ** (-0.4 * star)
    table = pl.DataFrame({"id": "a", "time": time, "flux": flux, "sector": sector})
    curves = read_curves(table if in_one_file else table.partition_by("sector", include_key=False))
    assert np.ptp(curves.value - star) < 0.002
    assert [source.name for source in curves.sources(0)] == ["0", "1", "2"]


def test_counts_without_errors_join_magnitudes_on_their_scale(random):
    time = nights(random, 400)
    star, is_count = random.normal(15, NOISE, 400), random.random(400) < 0.6
    magnitudes = {
        "time": time[~is_count],
        "mag": star[~is_count],
        "err": 0 * star[~is_count] + NOISE,
    }
    counts = {"time": time[is_count], "flux": 10 ** (-0.4 * (star[is_count] - 24))}
    curves = read_curves([magnitudes, counts], one_star=True)
    np.testing.assert_allclose(curves.value, star, atol=0.01)
    np.testing.assert_array_equal(curves.error, NOISE)


def test_a_noisy_survey_gets_a_band_and_errors_of_its_own(random):
    time = nights(random, 900)
    is_noisy = random.random(900) < 0.8
    curves = read(
        time, random.normal(15, np.where(is_noisy, 0.15, NOISE)), is_noisy, band=["g"] * 900
    )
    assert curves.band_names(0) == ["g", "g (noisy)"]
    np.testing.assert_array_equal(curves.time, time[~is_noisy])
    assert np.median(curves.curve(0, "g (noisy)")[2]) == pytest.approx(0.15, rel=0.15)


@given(st.lists(st.tuples(st.integers(0, 150), st.floats(-1, 1), st.booleans()), min_size=2))
@settings(max_examples=60, deadline=None, derandomize=True)
def test_the_kernels_agree_with_numpy(points):
    time, value, is_placed = map(np.array, zip(*sorted(points), strict=True))
    time, own = time + np.arange(len(time)) / 1e3, np.flatnonzero(~is_placed)

    def level(values):
        low, high = (
            np.quantile(values, 0.25, method="lower"),
            np.quantile(values, 0.75, method="higher"),
        )
        scatter, median = (high - low) / 1.35, np.median(values)
        return np.clip(values, median - 1.5 * scatter, median + 1.5 * scatter).mean(), scatter

    assert sources._profile(time, value)[1:3] == pytest.approx(level(value))
    if len(own) and is_placed.any():
        others = time[is_placed]
        gap = np.searchsorted(others, time[own])
        is_inside = np.diff(others, prepend=-np.inf, append=np.inf)[gap] <= 30
        left = (value[own] - np.interp(time[own], others, value[is_placed]))[is_inside]
        expected = (*level(left), len(set(gap[is_inside]))) if len(left) else (0, 0, 0)
        assert sources._overlap(time, value, is_placed, own) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("decimals", [2, 3, 5, 9])
@pytest.mark.parametrize("in_one_file", [True, False])
def test_a_second_download_counts_once(random, caplog, decimals, in_one_file):
    caplog.set_level("INFO")
    first = pl.DataFrame(
        {"mjd": nights(random).round(6), "mag": random.normal(15, 0.1, 200).round(3)}
    )
    again = first[120:].with_columns(pl.col("mjd").round(decimals))
    curves = read_curves(
        pl.concat([again, first]) if in_one_file else [again, first], one_star=True
    )
    np.testing.assert_array_equal([curves.time, curves.value], first.to_numpy().T)
    assert "repeated 80" in caplog.text


def test_equal_magnitudes_in_a_dense_curve_or_from_two_observers_are_no_repeats(random):
    time = (58_000 + np.arange(2000) / 1440).round(3)
    dense = {"mjd": time, "mag": random.normal(15, 0.01, 2000).round(2)}
    visual = {"mjd": np.arange(30.0).repeat(2), "mag": (9 + np.arange(30) / 10).repeat(2)}
    assert read_curves([dense, visual | {"observer": ["A", "B"] * 30}]).n_points.tolist() == [
        2000,
        60,
    ]


def delay(dates, ra, dec, origin):
    """Light time by Astropy's own ephemeris, from the Earth's centre to `origin`."""
    times = Time(dates, format="jd", scale="tt")
    earth = get_body_barycentric("earth", times)
    earth = earth - get_body_barycentric("sun", times) if origin == "sun" else earth
    return (earth.dot(SkyCoord(ra, dec, unit="deg").cartesian) / (units.lyr / units.yr)).to_value(
        "d"
    )


@pytest.mark.parametrize("system", ["MJD", "MJD_TAI", "HJD_TT", "BJD", "BJD_UTC", "BJD_TCB"])
def test_every_kind_of_date_becomes_the_same_hjd(random, system):
    utc, (place, scale) = random.uniform(2_451_000, 2_460_000, 20), clock.place_and_scale(system)
    stated = getattr(Time(utc, format="jd"), scale.lower()).jd
    stated += {"JD": 0, "HJD": delay(utc, 90, 23, "sun"), "BJD": delay(utc, 90, 23, "")}[place]
    towards = directions(np.full(20, 90.0), np.full(20, 23.0))
    found = stated + clock.to_hjd(stated, system, towards)
    np.testing.assert_allclose(found, utc + delay(utc, 90, 23, "sun"), rtol=0, atol=0.2 / 86_400)


def test_files_of_several_clocks_take_the_position_of_any(random):
    utc = nights(random, 60) + 2_400_000.5
    hjd, mag = utc + delay(utc, 90, 23, "sun"), random.normal(15, NOISE, 60)
    placed = {"hjd": hjd[::2], "mag": mag[::2], "ra": np.full(30, 90.0), "dec": np.full(30, 23.0)}
    curves = read_curves(
        [placed, {"mjd": utc[1::2] - 2_400_000.5, "mag": mag[1::2]}], one_star=True
    )
    np.testing.assert_allclose(curves.time + curves.time_zero, hjd, rtol=0, atol=3e-6)
    assert (curves.time_system, curves.warnings, curves.clock_error[0]) == (["HJD"], [""], 0)


@pytest.mark.parametrize(
    ("keywords", "system", "shift"),
    [
        ({"TREFPOS": "BARYCENTER", "TIMESYS": "TDB"}, "BJD_TDB", 0),
        ({"TREFPOS": "HELIOCENTER", "TIMEZERO": 0.25}, "HJD", 0.25),
        ({"TIMESYS": "TT", "TIMEZERO": 43_200, "TIMEUNIT": "s"}, "MJD_TT", 0.5),
    ],
)
def test_fits_keywords_give_the_clock(tmp_path, keywords, system, shift):
    unit = fits.table_to_hdu(Table({"TIME": np.arange(20.0), "MAG": 15 + np.arange(20) / 9}))
    unit.header.update(keywords | {"MJDREF": 58_000})
    unit.writeto(tmp_path / "a.fits")
    curves = read_curves(tmp_path / "a.fits")
    assert (curves.time_system, curves.time_zero[0]) == ([system], 2_458_000.5 + shift)
    if system == "BJD_TDB":
        assert (curves.hjd(0, 0.0) - 2_458_000.5) * 86_400 == pytest.approx(-69.184, abs=1e-3)


def test_the_clock_is_doubted_only_where_it_matters(random):
    time, mag = nights(random), random.normal(15, NOISE, 200)
    tables = [{"mjd": time}, {"mjd": time}, {"hjd": time}, {"mjd": 58_000 + time / 500 % 1}]
    curves = read_curves([table | {"mag": mag} for table in tables])
    assert list(curves.cautions(np.array([0.1, 3.0, 0.1, 0.1]))) == [0]
    assert np.isnan(curves.hjd(0, time[0]))


def test_files_that_disagree_on_the_position_are_doubted(random):
    tables = [
        {
            "hjd": nights(random, n),
            "mag": random.normal(15, NOISE, n),
            "ra": [10.0] * n,
            "dec": [dec] * n,
        }
        for n, dec in ((30, 20.0), (50, 20.1))
    ]
    curves = read_curves(tables, one_star=True)
    assert curves.dec[0] == pytest.approx(20.1)
    assert "differ by 360 arcsec" in curves.cautions(np.array([1.0]))[0][0]


def test_only_a_known_surveys_magnitudes_are_calibrated(tmp_path, shared):
    write(tmp_path / "V/mine.dat", "".join(f"{n} 1{n % 3} 0.1\n" for n in range(20)))
    samples = shared / "data/formats/curves"
    names = ["ogle/I", "catalina", "atlas", "asassn/patrol1.csv", "macho", "tess", "linear"]
    curves = [read_curves(path) for path in (*(samples / name for name in names), tmp_path)]
    assert [one.calibrated[0] for one in curves] == [True] * 4 + [False] * 4
    assert np.isnan(curves[-1].time_zero[0])
    assert curves[2].value.min() > 12  # ATLAS's rows of magnitude -7 are gone


def test_a_survey_in_a_band_of_its_own_keeps_its_zero(shared):
    folder = shared / "data/stars/dde60"
    curves, alone = read_curves(folder, one_star=True), read_curves(folder / "dde60-crts.csv.gz")
    np.testing.assert_allclose(curves.curve(0, "V")[1], alone.value)
    assert (curves.warnings, "V (ASAS-SN)" in curves.band_names(0)) == ([""], True)


def test_the_period_of_an_algol_that_one_survey_hides(shared):
    curves = read_curves(shared / "data/stars/c79-0", one_star=True)
    assert {source.survey for source in curves.sources(0)} == {"ATLAS", "ZTF", "Catalina"}
    assert not curves.cautions(np.array([25.0]))
    assert find_periods(curves).to_frame()["period"][0] == pytest.approx(24.9717, rel=1e-4)
