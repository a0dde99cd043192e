"""The bundled model on real stars that it was not trained on."""

import zlib

import polars as pl
import pytest

import starsieve


def held_out(shared, name, step=1):
    curves = starsieve.read_curves(shared / f"data/sky/{name}.parquet")
    stars = [at for at, star in enumerate(curves.ids) if zlib.crc32(star.encode()) % 4 == 0]
    labels = pl.read_csv(shared / f"data/sky/{name}.labels.csv", infer_schema=False)
    found = starsieve.classify(curves.take(stars[::step]))
    return found.join(labels.select("id", "label"), "id").filter(pl.col("label") != "OTHER")


@pytest.mark.parametrize("name", ["catalina-field", "ztf-field"])
def test_ordinary_stars_are_set_aside(shared, name):
    found = held_out(shared, name)
    set_aside = found.filter(status="not variable")
    assert len(set_aside) > 0.97 * len(found)
    assert set_aside["false_alarm"].count() > set_aside["period"].count() == 0


@pytest.mark.parametrize("name", ["catalina-north", "sdss-stripe82", "kepler", "ztf-supernovae"])
def test_variables_get_their_class(shared, name):
    found = held_out(shared, name, 5)
    assert found["class"].eq_missing(found["label"]).mean() > 0.82
    assert found.filter(pl.col("class") == "RRLYR")["period"].is_between(0.2, 1.2).all()


@pytest.mark.parametrize(("case", "period"), [(1, 8.313), (2, 9.313)])
def test_narrow_eclipses_are_not_taken_for_stray_points(shared, case, period):
    found = starsieve.classify(shared / f"cases/periods/narrow-eclipses-{case}.csv")
    assert found["class", "subtype", "period"].row(0) == ("ECL", "EA", pytest.approx(period, 1e-4))


def test_a_field_with_bad_nights(shared, cli, tmp_path):
    field = shared / "data/formats/curves/ztf/dr5-field.parquet"
    assert "as one field" in cli("classify", field).stderr
    done = cli("classify", field, "--field", "-o", tmp_path / "classes.csv")
    assert "59189.1" in done.stderr
    found = pl.read_csv(tmp_path / "classes.csv", infer_schema=False)
    assert found["class"].count() <= 15
    in_python = starsieve.classify(field, field=True, n_jobs=1)
    assert in_python["status"].to_list() == found["status"].to_list()
