import csv
import gzip

import numpy as np
import polars as pl
import pytest
from astropy.io import fits
from astropy.table import Table
from conftest import SHARED
from curve_files import by_id, curve, rows, write

from starsieve import StarsieveError, read_curves
from starsieve.curves import looks_like_curves
from starsieve.files.sources import walk

EXPECTED = SHARED / "data/formats/curves/expected.csv"
ROWS = list(csv.DictReader(EXPECTED.read_text().splitlines())) if EXPECTED.exists() else [None]


@pytest.fixture
def samples(shared):
    return shared / "data/formats/curves"


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row and f"{row['file']}-{row['band']}")
def test_expected(samples, row):
    curves = read_curves(samples / row["file"], row["band"])
    assert (curves.n_points > 0).sum() == int(row["stars"])
    is_atlas = row["file"].startswith("atlas")  # the table does not know its cuts on quality
    assert len(curves.time) == pytest.approx(int(row["points"]), rel=0.06 * is_atlas)
    assert set(curves.bands) == {row["band"]}
    median = float(row["median_mag"] or 0)
    assert np.median(curves.value) == pytest.approx(median, abs=0.005 if is_atlas else 1e-4)
    if row["first_time_jd"]:
        dates = curves.time + np.repeat(curves.time_zero, curves.n_points)
        light_time = 0.0058 if curves._notes["retimed"].any() else 1e-5
        assert dates.min() == pytest.approx(float(row["first_time_jd"]), abs=light_time)
    assert looks_like_curves(next(walk(samples / row["file"])))


@pytest.mark.parametrize(
    ("name", "star", "band"),
    [
        ("asassn/patrol1.csv", "patrol1", "g"),
        ("asassn/patrol2.csv", "60130040391", "g"),
        ("gaia/dr3-votable.xml", "4057091150787104896", "G"),
        ("eros2/lm0010k3978.time", "lm0010k3978", "B"),
        ("macho", "1.3444.614", "B"),
        ("tess", "TIC 25155310", "TESS"),
        ("aavso/u-sco.csv", "U Sco", "Visual"),
    ],
)
def test_ids_and_default_bands_hold_under_any_name(samples, tmp_path, name, star, band):
    for number, source in enumerate(walk(samples / name)):
        write(tmp_path / f"{number}/patrol1.gz", gzip.compress(source.read()))
    for curves in (read_curves(samples / name), read_curves(tmp_path)):
        assert (curves.ids, curves.bands) == ([star], [band])


def test_an_ogle_collection_gives_its_stars_and_not_its_tables(samples):
    curves = read_curves(samples / "ogle")
    assert dict(zip(curves.ids, curves.n_points, strict=True)) == {
        "OGLE-LMC-CEP-0002": 366,
        "OGLE-BLG-LPV-232406": 100,
    }


def test_the_ogle_archive_gives_each_star_once(shared):
    curves = read_curves(shared / "data/curves/ogle3.tar.gz")
    labels = pl.read_csv(shared / "data/curves/ogle3.labels.csv")
    assert sorted(curves.ids) == sorted(labels["id"])
    assert set(curves.bands) == {"I"}


def test_quarters_make_one_star_with_each_flux_normalised(samples, tmp_path):
    first = next((samples / "kepler").iterdir())
    with fits.open(first) as units:
        units[1].data["TIME"] += 90
        units[1].data["PDCSAP_FLUX"] *= 2
        units[1].data["PDCSAP_FLUX_ERR"] *= 2
        units.writeto(tmp_path / "later.fits")
    one, both = read_curves(first), read_curves([tmp_path / "later.fits", first])
    assert both.ids == ["KIC 11442793"]
    np.testing.assert_allclose(both.value, np.tile(one.value, 2), atol=1e-12)
    np.testing.assert_allclose(both.error, np.tile(one.error, 2))


@pytest.mark.parametrize("size", [1000, 2880 * 3, 60_000])
def test_a_cut_off_fits_file(samples, tmp_path, size):
    whole = next((samples / "kepler").iterdir()).read_bytes()
    with pytest.raises(StarsieveError, match=r"cut\.fits: this FITS file is cut off"):
        read_curves(write(tmp_path / "cut.fits", whole[:size]))


@pytest.mark.parametrize("form", ["ascii.ipac", "votable", "fits", "ascii.ecsv", "ascii.tab"])
def test_ztf_in_the_other_forms_that_irsa_offers(samples, tmp_path, form):
    Table.read(samples / "ztf/irsa.csv").write(tmp_path / "lc", format=form)
    found, expected = read_curves(tmp_path / "lc"), read_curves(samples / "ztf/irsa.csv")
    assert (found.ids, found.bands) == (expected.ids, expected.bands)
    np.testing.assert_allclose(found.value, expected.value)


def test_gaia_with_a_row_a_transit(samples, tmp_path):
    arrays = pl.read_csv(samples / "gaia/dr3-arrays.ecsv", comment_prefix="#", infer_schema=False)
    lists = [column.name for column in arrays if column[0].startswith("[")]
    cells = pl.col(lists).str.replace_all(r'[\[\]"]', "").str.split(",")
    arrays.with_columns(cells).explode(lists).write_csv(tmp_path / "transits.csv")
    for band in ("G", "BP"):
        expected = read_curves(samples / "gaia/dr3-arrays.ecsv", band)
        assert by_id(read_curves(tmp_path / "transits.csv", band)) == by_id(expected)


def test_aavso_with_tabs_and_with_commas_in_comments(samples, tmp_path):
    old, new = (samples / "aavso/u-sco.csv").read_text(), (samples / "aavso/j0600.txt").read_text()
    assert len(read_curves(write(tmp_path / "a.txt", old.replace(",", "\t"))).time) == 106
    wordy = new.replace(",,,0,1.252,Z", ",,cloudy, windy,0,1.252,D", 1)
    curves = read_curves(write(tmp_path / "b.txt", wordy))
    assert (curves.n_points.tolist(), curves.dropped["flagged by the survey"].sum()) == ([308], 1)


def test_a_file_with_only_flagged_points(tmp_path):
    text = "hjd,mag,magerr,catflags\n" + rows([*curve(), [32768] * 40], ",")
    (status,) = read_curves(write(tmp_path / "a.csv", text)).status
    assert status == "too few points: 0 of the 10 needed (40 flagged by the survey)"


def test_fluxes_become_magnitudes_and_must_be_positive(tmp_path):
    time, mag, _ = curve(n=41)
    flux = np.append(10 ** (-0.4 * mag), [0, -1])
    columns = [np.append(time, [1, 2]), flux, np.abs(flux) / 100]
    curves = read_curves(write(tmp_path / "a.csv", "time,flux,flux_err\n" + rows(columns, ",")))
    np.testing.assert_allclose(curves.value, mag - np.median(mag), atol=1e-12)
    np.testing.assert_allclose(curves.error, 0.010857, rtol=1e-4)
    assert curves.dropped["flux not above zero"].tolist() == [2]
    differences = write(tmp_path / "b.csv", "time,flux\n" + rows([time, mag - 15], ","))
    assert read_curves(differences).status[0].startswith("flux not positive")


def test_a_band_that_the_file_lacks(samples):
    with pytest.raises(StarsieveError, match="no R, only V, g"):
        read_curves(samples / "asassn/patrol1.csv", "R")
    assert read_curves(samples / "asassn/patrol1.csv", "v").bands == ["V"]
