"""Files that a careless reader takes for something else, with a confident wrong answer."""

import csv
import gzip

import astropy.units as u
import numpy as np
import polars as pl
import pytest
from astropy.table import Table
from astropy.time import Time
from conftest import SHARED
from curve_files import by_id, curve, long_table, rows, write

from starsieve import LightCurves, StarsieveError, read_curves
from starsieve.curves.io.formats import text

TIME, MAG, ERROR = curve(n=60)
MJD, FLUX = TIME + 56_000, 10 ** (-0.4 * (MAG - 23.9))  # µJy
CHANGE = FLUX - 10 ** (-0.4 * (15 - 23.9))
CASES = SHARED / "cases/expected.csv"
EXPECTED = list(csv.DictReader(CASES.read_text().splitlines())) if CASES.exists() else []
READ = [row for row in EXPECTED if row["file"][:7] == "reading" and row["outcome"] == "read"]


@pytest.fixture
def read(tmp_path):
    def through_csv(columns, **options):
        pl.DataFrame(columns).write_csv(tmp_path / "a.csv")
        return read_curves(tmp_path / "a.csv", **options)

    return through_csv


def assert_is_the_star(curves, is_relative=False):
    assert curves.status == ["ok"]
    np.testing.assert_allclose(curves.value, MAG - is_relative * np.median(MAG), atol=1e-5)
    np.testing.assert_allclose(np.diff(curves.time), np.diff(TIME), atol=1e-6)


@pytest.mark.parametrize("row", READ, ids=lambda row: row["file"])
def test_the_shared_cases(shared, row):
    curves = read_curves(shared / "cases" / row["file"])
    assert curves.status == ["ok"] * int(row["stars"])
    assert not row["points"] or curves.n_points[0] == int(row["points"])
    assert not row["range"] or np.ptp(curves.curve(0)[1]) == pytest.approx(
        float(row["range"]), 0.15
    )


ALERT = {"jd": MJD, "fid": 2, "magpsf": 23.9 - 2.5 * np.log10(abs(CHANGE)), "sigmapsf": 0.05}
ALERT["isdiffpos"] = np.where(CHANGE > 0, "t", "f")
DIFFERENCES = {
    "alerts": ALERT,
    "alerts beside a neighbour": ALERT | {"magnr": 12.0, "distnr": 6.0},
    "ATLAS": {"MJD": MJD, "m": ALERT["magpsf"], "dm": 0.1, "uJy": CHANGE, "duJy": 9.0, "F": "o"},
    "Rubin": {"diaObjectId": 1, "midpointMjdTai": MJD, "psfFlux": 1e3 * CHANGE, "psfFluxErr": 9e3},
    "any flux": {"time": MJD, "flux [mJy]": CHANGE / 1e3, "flux_err": 0.009},
}


@pytest.mark.parametrize("kind", DIFFERENCES)
def test_a_difference_needs_its_reference(read, kind):
    refused = read(DIFFERENCES[kind])
    assert ("--reference-mag" in refused.status[0], len(refused.all_bands.time)) == (True, 0)
    assert_is_the_star(read(DIFFERENCES[kind], reference_mag=15))


@pytest.mark.parametrize("more", [{"magnr": 15.0, "distnr": 0.2}, {"magpsf_corr": MAG}])
def test_alerts_that_give_their_reference(read, more):
    assert_is_the_star(read({f"i:{name}": cells for name, cells in (ALERT | more).items()}))


def test_ztf_forced_photometry(tmp_path):
    zero = np.linspace(26, 27, 61)
    counts = np.append(CHANGE, 1e6) * 10 ** (0.4 * (zero - 23.9))
    top = "# Requested input R.A. = 35.2 degrees\n# Requested input Dec. = -12.4 degrees\n#\n"
    header = (
        " index, filter, infobitssci, zpdiff, jd, forcediffimflux, forcediffimfluxunc, "
        "dnearestrefsrc, nearestrefmag, procstatus\n#\n"
    )
    columns = [range(61), ["ZTF_g"] * 61, [0] * 60 + [2**25], zero, [*MJD, 1e5], counts]
    body = rows([*columns, *([cell] * 61 for cell in (50.0, 0.1, 15.0, "56,57"))])
    curves = read_curves(write(tmp_path / "lc.txt", top + header + body + "# ----\n"))
    assert_is_the_star(curves)
    assert (curves.bands, curves.ra[0], curves.dec[0]) == (["g"], 35.2, -12.4)


@pytest.mark.parametrize("names", [("uJy", "duJy"), ("flux", "flux_err")])
def test_a_transient_needs_no_reference(read, names):
    flux = np.append(np.random.default_rng(0).normal(0, 10, 100), np.geomspace(900, 90, 20))
    curves = read({"mjd": 58_000.0 + np.arange(120), names[0]: flux, names[1]: 10.0})
    assert (curves.status, curves.n_points[0]) == (["ok"], 20)
    assert np.ptp(curves.value) == pytest.approx(2.5)


def test_weak_variation_about_zero_is_no_transient(read):
    time = np.arange(500) / 7
    flux = 2.5 * np.sin(time) + np.random.default_rng(0).normal(size=500)
    assert "--reference-mag" in read({"time": time, "flux": flux, "flux_err": 1.0}).status[0]


def test_errors_in_another_unit(read):
    np.testing.assert_allclose(
        read({"t": TIME, "mag": MAG, "err [mmag]": 1e3 * ERROR}).error, ERROR
    )


def test_a_votable_may_not_point_elsewhere(tmp_path):
    stream = f'<BINARY><STREAM href="{write(tmp_path / "rows", "").as_uri()}"/></BINARY>'
    table = f"<VOTABLE><RESOURCE><TABLE><DATA>{stream}</DATA></TABLE></RESOURCE></VOTABLE>"
    with pytest.raises(StarsieveError, match="only links to its rows"):
        read_curves(write(tmp_path / "a.vot", table))


FLAT, PPM = np.ones(60), 1e6 * (FLUX / FLUX.mean() - 1)
TESS = {
    "QLP": {"SAP_FLUX": FLUX, "DET_FLUX": FLAT, "DET_FLUX_ERR": FLAT / 100},
    "TGLC": {"aperture_flux": FLUX, "cal_psf_flux": FLAT, "TESS_flags": 0 * FLAT},
    "eleanor": {"RAW_FLUX": 5 * FLAT, "CORR_FLUX": FLUX, "FLUX_ERR": FLAT / 20},
    "TASOC": {"FLUX_RAW": FLAT, "FLUX_CORR": PPM, "FLUX_CORR_ERR": 1e4 * FLAT},
    "TASOC, uncorrected": {"FLUX_RAW": FLUX, "FLUX_CORR": np.nan * PPM},
}


@pytest.mark.parametrize("pipeline", TESS)
def test_tess_pipelines(tmp_path, pipeline):
    table = Table({"TIME": TIME, **TESS[pipeline]}, meta={"TELESCOP": "TESS", "ORIGIN": pipeline})
    table.write(tmp_path / "a.fits")
    curves = read_curves(tmp_path / "a.fits")
    assert_is_the_star(curves, is_relative=True)
    if pipeline in ("QLP", "eleanor"):
        np.testing.assert_allclose(curves.error, 0.010857, rtol=1e-4)


@pytest.mark.parametrize(
    "time",
    [
        {"Time (min)": TIME * 1440},
        {"time_s": TIME * 86_400},
        {"timestamp": 1.5e9 + TIME * 86_400},
        {"time": 1.5e12 + TIME * 86_400_000},
    ],
    ids=range(4),
)
def test_units_of_time(read, time):
    assert_is_the_star(read(time | {"mag": MAG}))


def test_a_row_of_units_and_a_unit_after_a_blank(tmp_path):
    for header in ("time,mag\nh,mag\n", "Time [h] mag\n"):
        body = rows([TIME * 24, MAG], "," if "," in header else " ")
        assert_is_the_star(read_curves(write(tmp_path / "a.txt", header + body)))


@pytest.mark.parametrize(("zero", "stray"), [(2_456_000, 58_000.5), (56_000, 99_999), (0, 0)])
def test_a_stray_time_goes(read, zero, stray):
    curves = read({"time": [*(TIME + zero), float(stray)], "mag": [*MAG, 15.0]})
    assert_is_the_star(curves)
    assert curves.dropped["stray time"].tolist() == [1]


def test_times_that_cannot_be_days_get_a_status(read):
    halves = MJD + 2_400_000.5 * (np.arange(60) % 2)
    assert read({"time": 2e7 + TIME, "mag": MAG}).status[0].startswith("times not in days")
    assert LightCurves.from_arrays([(halves, MAG)]).status[0].startswith("time systems differ")


@pytest.mark.parametrize("suffix", ["fits", "ecsv", "vot"])
def test_a_unit_outranks_a_name(tmp_path, suffix):
    path, form = tmp_path / f"a.{suffix}", {"format": "votable"} if suffix == "vot" else {}
    Table({"time": TIME * 24 * u.h, "mag": FLUX * u.uJy}).write(path, **form)
    assert_is_the_star(read_curves(path), is_relative=True)


def test_fits_with_an_astropy_time(tmp_path):
    Table({"time": Time(MJD, format="mjd"), "mag": MAG}).write(tmp_path / "a.fits")
    curves = read_curves(tmp_path / "a.fits")
    assert_is_the_star(curves)
    assert curves.time[0] + curves.time_zero[0] == pytest.approx(MJD[0] + 2_400_000.5, abs=1e-6)


def test_arrays_with_units_of_flux():
    curves = LightCurves.from_arrays([(TIME * 24 * u.h, FLUX * 1e-6 * u.Jy, FLUX / 100 * u.uJy)])
    assert_is_the_star(curves, is_relative=True)
    np.testing.assert_allclose(curves.error, 0.010857, rtol=1e-4)


def test_an_unknown_id_column_and_rounded_ids_are_pointed_out(read, caplog):
    table = long_table(3)
    read(table.select("time", "mag", Stern_Nummer="id"))
    assert "'Stern_Nummer' parts the rows into 3 curves" in caplog.text
    read(table.with_columns(id=pl.lit("4.2E+18")))
    assert "lost digits" in caplog.text
    caplog.clear()
    read({"time": MJD, "mag": MAG, "run": np.arange(60) % 3, "airmass": 1 + np.arange(60) % 2 / 4})
    assert not caplog.text


@pytest.mark.parametrize("suffix", ["csv", "ecsv"])
def test_ids_that_start_with_a_hash(tmp_path, suffix):
    from starsieve.files.frames import read_frame, write_frame

    ids = ["#1", "2", "# 3"]
    write_frame(long_table(3).with_columns(id=np.repeat(ids, 40)), tmp_path / f"a.{suffix}")
    assert read_curves(tmp_path).ids == ids
    assert read_frame(tmp_path / f"a.{suffix}")["id"].unique(maintain_order=True).to_list() == ids


def test_a_big_table_is_read_past_a_bad_row_and_not_trusted_if_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 70_000)
    table = long_table(300).sample(fraction=1, shuffle=True, seed=0).write_csv()
    lines = table.splitlines()
    curves = read_curves(write(tmp_path / "a.csv", "\n".join([*lines[:900], "1,2", *lines[900:]])))
    assert by_id(curves.take(~curves.unread)) == by_id(read_curves(long_table(300)))
    assert "line 901" in curves.take(curves.unread).status[0]
    write(tmp_path / "a.csv", gzip.compress(table.encode())[:-9000])
    write(tmp_path / "b.dat", rows(curve()))
    curves = read_curves(tmp_path)
    assert curves.take(curves.usable).ids == ["b"]
