import numpy as np
import polars as pl
import pytest
from astropy.table import Table

import starsieve
from starsieve import StarsieveError, catalogue

PERIOD, ZERO = 0.55, 2_459_000
ODD_ID = "=a_b & 100% {é}"
VSX = pl.DataFrame({"Name": ["V1"], "Type": ["EW"], "ra": [359.9], "dec": [-0.5]})
HEAD = "id ra dec class subtype probability period period_error epoch_jd epoch_of"
BANDS = "mean_g brightest_g faintest_g mean_r brightest_r faintest_r"


@pytest.fixture(scope="module")
def points():
    """Two RR Lyrae stars at maximum on JD ZERO, a binary at minimum then, and a constant star."""
    random, parts = np.random.default_rng(0), []
    for band, scale, count in (("g", 1, 250), ("r", 0.7, 150)):
        time = np.sort(random.uniform(0, 900, count))
        phase, orbit = time / PERIOD % 1, 2 * np.pi * time / 0.37
        sawtooth = np.minimum(phase / 0.85, (1 - phase) / 0.15)
        binary = 0.2 * np.cos(2 * orbit) + 0.05 * np.cos(4 * orbit) + 0.04 * np.cos(orbit)
        signals = {"rr": 0.9 * sawtooth, ODD_ID: 0.6 * sawtooth, "ew": binary, "still": 0 * time}
        for place, (star, signal) in enumerate(signals.items()):
            mag = random.normal(15 + scale * signal, 0.01)
            columns = {"id": star, "hjd": ZERO + time, "mag": mag, "mag_err": 0.01, "band": band}
            parts.append(pl.DataFrame(columns | {"ra": (359.9 + place / 10) % 360, "dec": -0.5}))
    return pl.concat(parts).sort("id", maintain_order=True)


@pytest.fixture(scope="module")
def table(points):
    return catalogue(points, crossmatch=VSX)


def row(table, star):
    return table.row(by_predicate=pl.col("id") == star, named=True)


def cycles_off(star, period):
    return abs(((star["epoch_jd"] - ZERO) / period + 0.5) % 1 - 0.5)


def test_a_row_a_variable_with_its_true_numbers(table):
    known = "known_name known_type known_period known_separation"
    assert table.columns == f"{HEAD} {BANDS} n_points vetted cautions {known}".split()
    assert set(table["id"]) == {"rr", ODD_ID, "ew"} and not table["vetted"].any()
    rr, ew = row(table, "rr"), row(table, "ew")
    assert abs(rr["period"] - PERIOD) < 5 * rr["period_error"] < 1e-4
    assert (rr["epoch_of"], ew["epoch_of"], rr["known_name"]) == ("maximum", "minimum", "V1")
    assert cycles_off(rr, PERIOD) < 0.02 and cycles_off(ew, 0.37) < 0.02
    true = [15.45, 15, 15.9, 15.315, 15, 15.63]
    assert [rr[name] for name in BANDS.split()] == pytest.approx(true, abs=0.05)


def test_verdicts_remove_add_and_correct(points, table, tmp_path, caplog):
    before = row(table, "ew")
    (tmp_path / "v.csv").write_text(
        f"id,label,period\nrr,const,\nstill,ROT,\new,dsct,{before['period'] / 2}\nlost,ECL,\n"
    )
    vetted = catalogue(points, labels=tmp_path / "v.csv")
    assert dict(vetted["id", "vetted"].rows()) == {ODD_ID: False, "ew": True, "still": True}
    after = row(vetted, "ew")
    assert (after["class"], after["subtype"], after["epoch_of"]) == ("DSCT", None, "maximum")
    assert after["period"] == before["period"] / 2 and after["probability"] < 0.5
    assert after["period_error"] == pytest.approx(before["period_error"] / 2)
    assert cycles_off(after, 0.185) > 0.35
    assert after["faintest_g"] == pytest.approx(before["faintest_g"] - 0.04, abs=0.02)
    assert "not in the input: lost" in caplog.text


def test_the_machine_readable_table_equals_the_frame_to_its_digits(points, tmp_path):
    table = catalogue(points, crossmatch=VSX, output=tmp_path / "t.mrt", radius=3)
    text = (tmp_path / "t.mrt").read_text("ascii")
    assert f"starsieve {starsieve.__version__}" in text and "radius=3" in text
    read = Table.read(tmp_path / "t.mrt", format="ascii.mrt")
    assert read.colnames == table.columns and all(column.description for column in read.itercols())
    units = [str(read[name].unit) for name in ("dec", "period", "mean_g", "known_separation")]
    assert units == ["deg", "d", "mag", "arcsec"]
    assert list(read["class"]) == table["class"].to_list() and read["known_period"].mask.all()
    assert (np.abs(read["period"] - table["period"]) < table["period_error"] / 10).all()
    for name, digits in {"ra": 6, "epoch_jd": 4, "faintest_r": 3, "n_points": 0}.items():
        np.testing.assert_allclose(read[name], table[name], atol=0.51 * 10.0**-digits, rtol=0)
    again = starsieve.classify(points, crossmatch=tmp_path / "t.mrt")
    assert again["known_type"].equals(again["class"], check_names=False)


def test_latex_keeps_text_as_text(points, tmp_path):
    catalogue(points, output=tmp_path / "t.tex")
    text = (tmp_path / "t.tex").read_text("utf-8")
    assert r"=a\_b \& 100\% \{é\} & " in text and r"period\_error (d)" in text


@pytest.mark.parametrize("suffix", ["ecsv", "fits", "vot", "parquet", "csv"])
def test_every_format_records_its_origin(points, tmp_path, suffix):
    catalogue(points, output=(path := tmp_path / f"t.{suffix}"), shares="sky")
    holder = tmp_path / "t.csv.notes" if suffix == "csv" else path
    assert b"Model: bundled, SHA-256" in holder.read_bytes()
    if suffix in ("ecsv", "fits", "vot"):
        assert Table.read(path)["brightest_r"].unit == "mag"


def test_no_variable_gives_an_empty_table_and_a_page(points, tmp_path):
    files = {"output": tmp_path / "t.mrt", "report": tmp_path / "t.html"}
    assert catalogue(points.filter(id="still"), **files).is_empty()
    assert Table.read(files["output"], format="ascii.mrt").colnames[:10] == HEAD.split()
    assert "No star varies" in files["report"].read_text()


def test_an_epoch_is_no_julian_date_where_the_zero_of_time_is_unknown(points):
    undated = points.filter(id="rr").select("id", "mag", time=pl.col("hjd") - ZERO)
    (star,) = catalogue(undated).to_dicts()
    assert star["epoch_jd"] is None and "in the input's own days" in star["cautions"]
    assert star["brightest_mag"] < star["mean_mag"] < star["faintest_mag"]


def test_a_wrong_output_is_refused(tmp_path):
    with pytest.raises(StarsieveError, match=r"\.mrt, \.tex"):
        catalogue(tmp_path / "curves.csv", output=tmp_path / "t.doc")
    with pytest.raises(StarsieveError, match="is an input"):
        catalogue(tmp_path / "curves.csv", output=tmp_path / "curves.csv")


def test_the_command_gives_the_same_table_and_the_figures(points, table, cli, tmp_path):
    points.write_parquet(tmp_path / "curves.parquet")
    VSX.with_columns(g_mag=15, bp_rp=0.6, parallax=0.14).write_csv(tmp_path / "vsx.csv")
    options = "--crossmatch", "vsx.csv", "--curve-only", "-o", "t.parquet", "--report", "t.html"
    done = cli("catalogue", "curves.parquet", *options, cwd=tmp_path)
    assert "2 new, 1 known, of which 1 disagree" in done.stderr
    same = "id", "class", "period", "epoch_jd", "faintest_r", "known_name"
    assert pl.read_parquet(tmp_path / "t.parquet")[same].equals(table[same])
    page = (tmp_path / "t.html").read_text()
    for title in ("On the sky", "Period and amplitude", "Known and new", "Against their known"):
        assert f"<h2>{title}" in page
