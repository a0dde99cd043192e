import numpy as np
import polars as pl
import pytest
from astropy.coordinates import SkyCoord

from starsieve.catalogues import evidence_of

NAMES = ["ra", "dec", "g_mag", "bp_rp", "parallax", "parallax_error", "j_k", "w1_w2"]
STAR = (10.5, -3.25, 12.0, 1.5, 2.0, 0.02, 0.5, 0.25)


@pytest.mark.parametrize(
    "header",
    [
        "ra dec g_mag bp_rp parallax parallax_error j_k w1_w2",
        "RA DEC PHOT_G_MEAN_MAG BP_RP PARALLAX PARALLAX_ERROR J_K W1_W2",
        "RA_ICRS DE_ICRS Gmag BP-RP Plx e_Plx J-K W1-W2",
        "RA(deg) Dec(deg) gmag bp-rp plx[mas] e_plx[mas] J-Ks w1-w2",
    ],
)
@pytest.mark.parametrize("kind", [pl.Float64, pl.String])
def test_every_spelling_gives_the_same_row(header, kind):
    frame = pl.DataFrame([STAR], header.split(), orient="row").cast(kind)
    found = evidence_of(frame)
    assert found.schema == dict.fromkeys(NAMES, pl.Float64)
    assert found.rows() == [STAR]


def test_colours_come_from_magnitudes_and_placeholders_are_null():
    frame = pl.DataFrame(
        {"BPmag": [13.0, 99.999], "RPmag": 11.5, "Jmag": [10.0, 0], "Kmag": 9.5, "w1mpro": [9, -99]}
    ).with_columns(w2mpro=8.75, Plx=pl.Series([2, -999]), RPlx=100, gmag=14, rmag=13)
    assert evidence_of(frame).rows() == [(None, None, None, *STAR[3:]), (None,) * 8]


@pytest.mark.parametrize("separator", [" ", ":", "hms", ""])
@pytest.mark.parametrize("together", [False, True])
def test_sexagesimal_positions_agree_with_astropy(separator, together):
    random = np.random.default_rng(0)
    sky = SkyCoord(random.uniform(0, 360, 50), random.uniform(-2, 2, 50) ** 5, unit="deg")
    style = {"precision": 4, "pad": True}
    ra = sky.ra.to_string("hour", sep=separator, **style).tolist()
    dec = sky.dec.to_string(sep=separator.replace("h", "d"), alwayssign=True, **style).tolist()
    frame = pl.DataFrame({"RAJ2000": ra, "DEJ2000": dec})
    if together:
        frame = frame.select(Coords=pl.concat_str(pl.all(), separator=" "))
    found = evidence_of(frame)
    np.testing.assert_allclose(found["ra"], sky.ra.deg, atol=1e-6)
    np.testing.assert_allclose(found["dec"], sky.dec.deg, atol=1e-6)


@pytest.mark.parametrize("unit", [1, 1000])
@pytest.mark.parametrize("with_errors", [False, True])
@pytest.mark.parametrize(
    ("g_mag", "parallax", "error"),
    [(14, 0.5, 0.2), (11, 21, 1), (15, 0.0, 0.02), (19, 0, 0.3), (13, 7.4, 0.1)],
    ids=["field", "Hyades", "LMC", "quasars", "Pleiades"],
)
def test_parallaxes_end_in_milliarcseconds(g_mag, parallax, error, with_errors, unit, caplog):
    true = np.random.default_rng(1).normal(parallax, error, 40)
    frame = pl.DataFrame({"g_mag": g_mag, "parallax": true / unit})
    found = evidence_of(frame.with_columns(e_Plx=error / unit) if with_errors else frame)
    np.testing.assert_allclose(found["parallax"], true)
    assert found["parallax_error"][0] == (pytest.approx(error) if with_errors else None)
    assert ("read as arcseconds" in caplog.text) == (unit == 1000)


def test_one_doubtful_parallax_is_left_out_unless_its_unit_is_named(caplog):
    assert evidence_of(pl.DataFrame({"parallax": 0.004}))["parallax"][0] is None
    assert "parallax_arcsec" in caplog.text
    assert evidence_of(pl.DataFrame({"parallax_arcsec": 0.004}))["parallax"][0] == 4
    assert evidence_of(pl.DataFrame({"parallax_mas": 0.004}))["parallax"][0] == 0.004


def test_tables_without_rows_or_evidence():
    assert evidence_of(pl.DataFrame({"id": ["a"]})).rows() == [(None,) * 8]
    empty = pl.DataFrame(schema=dict.fromkeys(NAMES, pl.String))
    assert evidence_of(empty).shape == (0, 8)
