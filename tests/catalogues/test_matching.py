import gzip

import numpy as np
import polars as pl
import pytest
from astropy import units as u
from astropy.coordinates import SkyCoord
from astropy.table import Table
from astropy.time import Time

from starsieve import LightCurves, StarsieveError
from starsieve.catalogues import Crossmatch, classes_of, reading
from starsieve.catalogues.crossmatch import RIVAL
from starsieve.catalogues.known import NO_POSITION
from starsieve.catalogues.matching import Catalogue

R_AND = pl.DataFrame({"id": ["a", "b"], "ra": [6.008125, 100], "dec": [38.577028, -5]})
NOTHING = (None,) * 3


def matched(stars, *sources, radius=2):
    curves = LightCurves.from_arrays([([1, 2], [3, 4])] * len(stars), stars["id"])
    crossmatch = Crossmatch.of(sources, radius, stars)
    return crossmatch.prepare(lambda look: [look(curves)], None).match(curves)


@pytest.mark.parametrize("centre", [(0, 0), (123, 89.999), (359.99, -60), (45, -90)])
@pytest.mark.parametrize("radius", [0.5, 2, 21])
def test_the_nearest_row_is_astropys(centre, radius):
    random, middle = np.random.default_rng(0), SkyCoord(*centre, unit="deg")
    stars, rows = (
        middle.directional_offset_by(
            random.uniform(0, 360, n) * u.deg, 50 * radius * random.random(n) ** 0.5 * u.arcsec
        )
        for n in (300, 2000)
    )
    nearest, apart, _ = stars.match_to_catalog_sky(rows)
    table = pl.DataFrame({"ra": rows.ra.deg, "dec": rows.dec.deg})
    table = table.with_columns(name=pl.int_range(2000).cast(pl.String), type=pl.lit("EA"))
    ours = pl.DataFrame({"ra": stars.ra.deg, "dec": stars.dec.deg, "year": np.nan})
    found = Catalogue.near(ours, table.iter_slices(700), radius).match(ours)
    within = apart.arcsec <= radius
    assert 50 < within.sum() < 250
    assert found["known_name"].to_list() == np.where(within, nearest.astype(str), None).tolist()
    np.testing.assert_allclose(found["separation"].drop_nulls(), apart.arcsec[within], atol=1e-5)


@pytest.mark.filterwarnings("ignore:ERFA")
@pytest.mark.parametrize(
    ("placed_in", "observed_in", "matches"),
    [
        (2000, 2022, True),
        (2022, 2022, True),
        (2016, 2022, True),
        (2008, 2022, False),
        (2008, np.nan, True),
    ],
)
def test_a_fast_star_is_followed(placed_in, observed_in, matches):
    row = {"ra": 269.4485, "dec": 44.7394, "pmra": -801.6, "pmdec": 10362.4, "ref_epoch": 2016.0}
    motion = {"pm_ra_cosdec": -801.6 * u.mas / u.yr, "pm_dec": 10362.4 * u.mas / u.yr}
    star = SkyCoord(row["ra"], row["dec"], unit="deg", obstime=Time("J2016"), **motion)
    then = star.apply_space_motion(Time(placed_in, format="jyear"))
    stars = pl.DataFrame({"ra": then.ra.deg, "dec": then.dec.deg, "year": float(observed_in)})
    (separation,) = Catalogue.near(stars, [pl.DataFrame(row)], 1).match(stars)["separation"]
    assert separation == (pytest.approx(0, abs=0.01) if matches else None)


VIZIER = """#
#   VizieR Astronomical Server vizier.cds.unistra.fr
#Coosys|J2000:|eq_FK5 J2000
#Column|Name|(a30)|Variable star identifier|[ucd=meta.id]
#Column|RAJ2000|(A11)|Right ascension|[ucd=pos.eq.ra]

Name|Type|Period|RAJ2000|DEJ2000
 | |d|"h:m:s"|"d:m:s"
------------|----|------|-----------|-----------
R     And   |M   | 409.2|00 24 01.95|+38 34 37.3
NSV 1       |    |      |00 00 01.00|-00 10 00.0

"""
BYTES = """Byte-by-byte Description of file: {}
--------------------------------------------------------------------------------
   Bytes Format Units   Label     Explanations
--------------------------------------------------------------------------------
   1-  8  A8    ---     Name      Variable star identifier
      10  I1    ---     V         [0,3] Variability flag
  12- 20  F9.5  deg     RAdeg     Right ascension (J2000)
  22- 30  F9.5  deg     DEdeg     Declination (J2000)
  32- 35  A4    ---     Type      Variability type
  37- 42  F6.2  d       Period    ? Period
--------------------------------------------------------------------------------
"""
FIXED = "R And    0   6.00813 +38.57703 M    409.20\nNSV 1    1  10.00000 -10.00000\n"
SPLIT = """   1-  5  A5    ---     Name
   7-  8  I2    h       RAh
  10- 11  I2    min     RAm
  13- 17  F5.2  s       RAs
      19  A1    ---     DE-
  20- 21  I2    deg     DEd
  23- 24  I2    arcmin  DEm
  26- 29  F4.1  arcsec  DEs
      31  A1    ---     Type
  33- 37  F5.1  d       Per
{}
R And 00 24  1.95 +38 34 37.3 M 409.2
""".format("-" * 80)
DOWNLOADS = {
    "split.mrt": BYTES.partition("   1-  8")[0] + SPLIT,
    "asu.tsv": VIZIER.replace("|", "\t"),
    "semicolons.tsv": VIZIER.replace("|", ";").replace("\n", "\r\n"),
    "bars.txt": VIZIER,
    "vsx.csv": '"Name","AUID","Coords","Const","Type","Period","Mag"\n'
    '"R And","000-BBB-252","00 24 01.95 +38 34 37.3","And","M","409.2","5.8 - 15.2 V"\n',
    "gcvs5.txt": "010001 |R     And *|002401.95 +383437.3 |M         |  5.8    |  15.2      |"
    "            |V |53820.      |     |   409.2            |38   |S3,5e-S8,8e(M7e) |\n"
    "010002 |S     And *|                    |SNI       |  5.8    |< 16. |  |V | | | | | |\n",
    "vsx.dat": FIXED,
    "table.mrt": "Title: Stars\n" + "=" * 80 + "\n" + BYTES.format("table.mrt") + FIXED,
    "excel.csv": "My stars;;;;\n\nNAME;TYPE;Period (d);RA;Dec\nR And;M;409,2;6,008125;38,577028\n",
    "gaia.ecsv": "# %ECSV 1.0\n# ---\n# delimiter: ','\n# datatype:\n# -\n#   name: ra\n"
    "#   datatype: float64\nra,dec,name,type,period\n6.008125,38.577028,R And,M,409.2\n"
    "1.0,2.0,null,null,null\n",
}


@pytest.mark.parametrize("name", DOWNLOADS)
@pytest.mark.parametrize("zipped", [False, True])
def test_downloads_are_read_as_they_come(name, zipped, tmp_path):
    (tmp_path / "ReadMe").write_text(BYTES.format("refs.dat")[:-200] + BYTES.format("vsx.dat"))
    data, path = DOWNLOADS[name].encode(), tmp_path / (name + ".gz" * zipped)
    path.write_bytes(gzip.compress(data) if zipped else data)
    known = matched(R_AND, path).known
    assert known.drop("known_separation").rows() == [("R And", "M", 409.2), NOTHING]
    assert known["known_separation"][0] < 0.05


@pytest.mark.parametrize("form", ["csv", "tsv", "txt", "parquet", "fits", "vot", "ecsv", "pandas"])
def test_a_big_catalogue_is_read_in_parts(form, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "PART_BYTES", 4000)
    monkeypatch.setattr(reading, "PART_ROWS", 100)
    number = np.arange(1, 501)
    frame = pl.DataFrame({"n": number, "RA_ICRS": number / 2, "DE_ICRS": 1.0, "Plx": number / 1e5})
    path = tmp_path / f"gaia.{form}"
    if form in ("csv", "tsv", "txt"):
        frame.write_csv(path, separator={"csv": ",", "tsv": "\t", "txt": " "}[form])
    elif form == "parquet":
        frame.write_parquet(path)
    elif form != "pandas":
        table = Table(frame.to_dict(as_series=False), units={"Plx": "arcsec"})
        table.write(path, format={"vot": "votable", "ecsv": "ascii.ecsv"}.get(form, form))
    stars = frame.select(id=pl.col("n").cast(pl.String), ra="RA_ICRS", dec="DE_ICRS")
    found = matched(stars, frame.to_pandas() if form == "pandas" else path)
    np.testing.assert_allclose(found.evidence["parallax"], number / 100)
    assert found.known is None


def test_a_stated_unit_is_believed():
    table = Table({"ra": [6.008125] * u.deg, "dec": [38.577028] * u.deg, "plx": [0.1] * u.arcsec})
    assert matched(R_AND, table).evidence["parallax"].to_list() == [100, None]


def test_the_first_source_to_know_a_thing_wins():
    place = R_AND.drop("id")
    stars = R_AND.with_columns(parallax=pl.Series([3.0, None]))
    gaia = place.with_columns(Source=7, Plx=5.0, e_Plx=0.1, Gmag=9.0, Class=pl.Series([None, "RR"]))
    vsx = place.with_columns(Name=pl.lit("V1"), Type=pl.lit(None, pl.String), Period=2.0, Gmag=1.0)
    found = matched(stars, gaia, vsx)
    assert found.evidence["g_mag", "parallax", "parallax_error"].rows() == [
        (9, 3, None),
        (9, 5, 0.1),
    ]
    assert found.known.rows() == [("V1", None, 2, 0), ("7", "RR", None, 0)]


def test_rivals_and_stars_without_a_position_are_flagged(caplog):
    stars = pl.DataFrame({"id": ["a", "b", "c"], "ra": [10.0, 20, None], "dec": [5.0, 5, None]})
    rows = {"ra": [10.0, 10, 20], "dec": 5 + np.array([1.5, 0.5, 0]) / 3600, "g_mag": [11, 12, 13]}
    found = matched(stars, pl.DataFrame(rows))
    assert found.evidence["g_mag"].to_list() == [12, 13, None]
    assert found.cautions[RIVAL].tolist() == [True, False, False]
    assert found.cautions[NO_POSITION].tolist() == [False, False, True]
    assert "1 of 3 stars have no position" in caplog.text


def test_what_cannot_be_matched_says_why(tmp_path, caplog):
    (path := tmp_path / "ids.csv").write_text("id,g_mag\na,12\n")
    with pytest.raises(StarsieveError, match=r"no columns hold a position; it has id, g_mag"):
        matched(R_AND, path)
    with pytest.raises(StarsieveError, match="No star has a position"):
        matched(R_AND.select("id"), R_AND)
    with pytest.raises(StarsieveError, match="no such file"):
        matched(R_AND, "simbad")
    with pytest.raises(StarsieveError, match="radius"):
        matched(R_AND, R_AND, radius=float("nan"))
    matched(R_AND, R_AND, R_AND.with_columns(dec=0.0), R_AND.clear())
    assert "adds nothing" in caplog.text and "no row lies within 2 arcseconds" in caplog.text


@pytest.mark.parametrize(
    ("kind", "classes"),
    {
        "RRAB/BL": "RRLYR",
        "RRc": "RRLYR",
        "EA/DM": "ECL",
        "EA/RS": "ECL ROT",
        "EW:": "ECL",
        "DCEP(B)": "CEP",
        "CEP": "ACEP CEP T2CEP",
        "CWA": "T2CEP",
        "SRB": "LPV",
        "UGSU+E": "CV ECL",
        "DSCT|GDOR|SXPHE": "DSCT GDOR",
        "CTTS/ROT": "ROT YSO",
        "SN Ia": "SN",
        "SOLAR_LIKE": "ROT",
        "BCEP": "",
        "VAR": "",
    }.items(),
)
def test_types_map_to_our_classes(kind, classes):
    assert sorted(classes_of(kind)) == classes.split()
