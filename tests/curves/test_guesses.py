"""Files that were refused, or read as something else without a word."""

import numpy as np
import polars as pl
import pytest
from astropy.io import fits
from astropy.table import Table
from curve_files import curve, rows, write

from starsieve import StarsieveError, read_curves
from starsieve.cli.console import complain
from starsieve.cli.picking import named_stars
from starsieve.files.frames import read_frame

TIME, MAG, ERROR = curve()
MJD, JD = TIME + 56_000, TIME + 2_456_000.5
N = len(TIME)


def cautions(curves):
    return "; ".join(curves.cautions(np.full(len(curves), np.nan)).get(0, []))


def flux_of(magnitude, zero):
    return 10 ** (-0.4 * (magnitude - zero))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("as_lists_of_rows", [False, True])
def test_a_curve_lies_in_one_nested_column(tmp_path, order, as_lists_of_rows):
    flux, flag = flux_of(MAG, 31.4), np.arange(N) == 0
    nests = {
        "non_detections": {"midpointMjdTai": np.arange(90.0), "diffmaglim": np.full(90, 20.0)},
        "diaSource": {
            "midpointMjdTai": MJD[:15],
            "scienceFlux": flux[:15],
            "psfFlux_flag": ~flag[:15],
        },
        "forced": {
            "midpointMjdTai": MJD,
            "psfFlux": flux,
            "psfDiffFlux": flux,
            "psfFlux_flag": flag,
        },
    }
    frames = {name: pl.DataFrame(nest) for name, nest in list(nests.items())[::order]}
    columns = {
        name: frame.to_struct().implode()
        if as_lists_of_rows
        else frame.select(pl.all().implode()).to_struct()
        for name, frame in frames.items()
    }
    pl.DataFrame({"diaObjectId": [7], **columns}).write_parquet(tmp_path / "a.parquet")
    np.testing.assert_allclose(read_curves(tmp_path).value, MAG[1:])
    assert read_curves(tmp_path, columns="flux=diaSource.scienceFlux").n_points[0] == 1


def test_seconds_without_a_unit_are_refused_or_doubted(tmp_path):
    path = write(tmp_path / "a.csv", "time,mag\n" + rows([np.arange(N) * 3e4, MAG], ","))
    assert "seconds" in read_curves(path).status[0]
    for name in ("time[s]", "1[s]"):
        assert read_curves(path, columns=f"time={name}").time[1] == pytest.approx(3e4 / 86_400)
    assert "seconds" in cautions(read_curves({"time": np.arange(N) * 700.0, "mag": MAG}))
    for start in (15_000, 2_395_000):  # plates and old estimates
        historic = read_curves({"time": start + np.arange(N) * 1100.0, "mag": MAG})
        assert (historic.status, cautions(historic)) == (["ok"], "")


def test_bare_values_near_one_are_fluxes(tmp_path):
    write(tmp_path / "a.dat", rows([TIME, flux_of(MAG, 15), ERROR]))
    write(tmp_path / "b.dat", rows([TIME, MAG, ERROR]))
    curves = read_curves(tmp_path)
    np.testing.assert_allclose(curves.value, [*MAG - np.median(MAG), *MAG], atol=1e-9)
    assert "flux" in cautions(curves)
    assert curves.warnings[1] == ""
    np.testing.assert_array_equal(
        read_curves(tmp_path, columns="mag=2").value[:N], flux_of(MAG, 15)
    )


@pytest.mark.parametrize(
    ("name", "is_ogle"),
    [
        ("mine.V.txt", False),
        ("V/mine.dat", False),
        ("OGLE-LMC-CEP-0001.dat", True),
        ("I/123.dat", True),
    ],
)
def test_only_its_names_make_a_bare_file_ogles(tmp_path_factory, name, is_ogle):
    curves = read_curves(write(tmp_path_factory.mktemp("bare") / name, rows(curve())))
    np.testing.assert_array_equal(curves.time_zero, [2_450_000 if is_ogle else np.nan])


def test_joining_skips_placeholders_says_how_many_and_keeps_the_id_asked_for(caplog):
    caplog.set_level("INFO")
    places = {"a": 10.0, "b": 10.0001, "c": 0.0, "d": 0.0, "e": -1.0, "f": -1.0}
    table = pl.concat(
        pl.DataFrame({"id": star, "hjd": JD + at, "mag": MAG, "ra": place, "dec": place})[at < 1 :]
        for at, (star, place) in enumerate(places.items())
    )
    curves = read_curves(table, match=1.5)
    assert curves.ids == [*"bcdef"]
    assert "Joined 2 ids into 1 star." in caplog.text
    picked = named_stars([curves], ["a"])[0]
    assert (picked.ids, picked.joined, curves.joined[0]) == (["a"], ["b"], "a")


SUPERNOVA = 18.5 + ((np.arange(N) - 10) / 22) ** 2


@pytest.mark.parametrize(
    ("more", "is_host"),
    [
        ({"sgscore1": 0.02, "distpsnr1": 0.5}, True),
        ({"sharpnr": 0.4}, True),
        ({"sgscore1": 0.98, "sharpnr": 0.4}, False),
        ({"sgscore1": 0.02, "distpsnr1": 9.0}, False),
        ({"sgscore1": -999.0}, False),
    ],
)
def test_a_galaxy_is_not_added_to_its_supernova(more, is_host):
    alerts = {"mjd": 59_000 + np.arange(N), "magpsf": SUPERNOVA, "sigmapsf": 0.05, "fid": 1}
    alerts = pl.DataFrame(alerts | {"isdiffpos": "t", "magnr": 16.0, "distnr": 0.5} | more)
    total = -2.5 * np.log10(flux_of(SUPERNOVA, 0) + flux_of(16, 0))
    np.testing.assert_allclose(read_curves(alerts).value, SUPERNOVA if is_host else total)
    nucleus = alerts.with_columns(isdiffpos=pl.Series(["t", "f"] * (N // 2)))
    np.testing.assert_allclose(read_curves(nucleus).value[::2], total[::2])


@pytest.mark.parametrize("names", [("scienceFlux", "psfFlux"), ("psfFlux", "psfDiffFlux")])
def test_rubins_single_events_are_read_without_their_hosts(names):
    def read(change, **more):
        fluxes = dict(zip(names, (change + flux_of(16, 31.4), change), strict=True))
        errors = {f"{name}Err": 300.0 for name in names}
        return read_curves(
            pl.DataFrame({"midpointMjdTai": MJD / 9, "band": "r"} | fluxes | errors | more)
        )

    np.testing.assert_allclose(read(flux_of(SUPERNOVA, 31.4)).value, SUPERNOVA)
    assert read(flux_of(SUPERNOVA, 31.4), refExtendedness=0.0).value.max() < 16
    assert read(flux_of(MAG + 2, 31.4)).value.max() < 16  # a variable above its template


@pytest.mark.parametrize(
    ("delimiter", "mark"), [("comma", ","), (";", ";"), ("TAB", "\t"), ("!", "!")]
)
@pytest.mark.parametrize("names", ["", "#NAME,DATE,MAG,MERR,FILT,TRANS,MTYPE\n"])
def test_aavsos_extended_format(tmp_path, delimiter, mark, names):
    kinds = ["STD"] * 30 + ["DIF"] * 10
    cells = [["XX Tst"] * N, JD, MAG, ERROR, ["V"] * N, ["NO"] * N, kinds, ["na, or so"] * N]
    top = f"#Type=Extended\n#OBSCODE=TST01\n#DELIM={delimiter}\n#DATE=HJD\n{names}"
    curves = read_curves(write(tmp_path / "report.txt", top + rows(cells, mark, "\r\n")))
    assert (curves.ids, curves.time_system) == (["XX Tst"], ["HJD"])
    assert curves.band_names(0) == ["V", "V (differential)"]
    np.testing.assert_array_equal(curves.curve(0), [JD[:30], MAG[:30], ERROR[:30]])


def test_aavsos_dates_and_observers_may_change_within_a_report(tmp_path):
    text = "#TYPE=VISUAL\n#OBSCODE=A\n#DELIM=,\n#DATE=JD\nSS CYG,2451545.25,<11.1,na\n"
    text += (
        "SS CYG,2451545.0,9.1,na\n#OBSCODE=B\n#DATE=EXCEL\nSS Cyg,01/02/2000 06:00:00 p.m.,9.3,na\n"
    )
    curves = read_curves(write(tmp_path / "report.txt", text))
    assert (curves.time.tolist(), curves.bands) == ([2_451_545.0, 2_451_546.25], ["Vis."])
    assert [source.name for source in curves.sources(0)] == ["AAVSO A", "AAVSO B"]


def test_lasairs_export(tmp_path):
    status = ["limit"] * 5 + ["positive"] * (N - 5)
    top = "MJD,filter,unforced_mag,unforced_mag_error,unforced_mag_status,"
    top += "forced_ujy,forced_ujy_error\n"
    write(
        tmp_path / "a.csv",
        top + rows([MJD, ["g"] * N, MAG, ERROR, status, [""] * N, [""] * N], ","),
    )
    curves = read_curves(tmp_path)
    np.testing.assert_allclose(curves.curve(0), [MJD[5:], MAG[5:], ERROR[5:]])
    assert curves.dropped["upper limit"] == 5


def test_gaia_from_vizier(tmp_path):
    top = "#INFO\nSource\tTimeG\tFG\te_FG\tGmag\tTimeBP\tBPmag\tGrVFlag\n"
    top += " \td\te-/s\te-/s\tmag\td\tmag\t \n" + "\t".join(["---"] * 8) + "\n"
    cells = [
        [42] * N,
        TIME,
        [1085.736] * N,
        1000 * ERROR,
        MAG,
        TIME + 0.1,
        MAG + 1,
        [1] + [0] * (N - 1),
    ]
    curves = read_curves(write(tmp_path / "asu.tsv", top + rows(cells, "\t")), band="G,BP")
    np.testing.assert_allclose(curves.curve(0), [TIME[1:], MAG[1:], ERROR[1:]], rtol=1e-6)
    assert (curves.ids, curves.band_names(0), curves.time_zero[0]) == (
        ["42"],
        ["G", "BP"],
        2_455_197.5,
    )


def test_k2sff_and_superwasp(tmp_path):
    def read(columns, **keywords):
        units = [fits.PrimaryHDU(header=fits.Header(keywords)), fits.table_to_hdu(Table(columns))]
        fits.HDUList(units).writeto(tmp_path / "a.fits", overwrite=True)
        return read_curves(tmp_path)

    flux = flux_of(MAG, 15)
    k2 = read(
        {"T": TIME, "FRAW": 1 + TIME, "FCOR": flux, "MOVING": [1] + [0] * (N - 1)}, OBJECT="EPIC 1"
    )
    np.testing.assert_allclose(k2.value, MAG[1:] - np.median(MAG[1:]), atol=1e-9)
    assert (k2.ids, k2.time_zero[0]) == (["EPIC 1"], 2_454_833)
    seconds = (TIME * 86_400).astype(np.int32)
    columns = {"TMID": seconds, "FLUX2": 1 + TIME, "TAMFLUX2": flux, "TAMFLUX2_ERR": flux / 100}
    wasp = read(
        columns | {"IMAGEID": [f"143{n:015d}" for n in range(N)]},
        OBJNAME="1SWASP J1",
        JD_REF=2_453_005.5,
    )
    np.testing.assert_allclose(
        [wasp.time + wasp.time_zero, wasp.value], [TIME + 2_453_005.5, MAG], rtol=1e-11
    )
    assert (wasp.ids, wasp.time_system) == (["1SWASP J1"], ["HJD"])


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_quoted_line_break_in_the_header(tmp_path, end):
    top = f'My star{end}"Time\n(d)",mag,"mag{end}error"{end}'
    path = write(tmp_path / "a.csv", top + rows(curve(), ",", end))
    np.testing.assert_array_equal(read_curves(path).curve(0), curve())
    assert read_frame(path).shape == (N, 3)


def test_a_workbook_is_named_as_one(tmp_path, caplog):
    pl.DataFrame({"mjd": MJD, "mag": MAG}).write_excel(tmp_path / "a.xlsx")
    with pytest.raises(StarsieveError, match="workbook"):
        read_curves(tmp_path / "a.xlsx")
    assert "decoded" not in caplog.text


def test_escape_codes_in_a_bands_name_do_not_reach_the_terminal(tmp_path, capsys):
    path = write(tmp_path / "a.csv", "mjd,mag,band\n" + rows([MJD, MAG, ["\x1b[2Jg"] * N], ","))
    with pytest.raises(StarsieveError) as refusal:
        read_curves(path, band="r")
    complain(str(refusal.value))
    shown = capsys.readouterr().err
    assert ("[2Jg" in shown, "\x1b[2J" in shown) == (True, False)
