import numpy as np
import polars as pl
import pytest
from curve_files import curve, long_table, rows, write, write_tar

from starsieve import LightCurves, StarsieveError, read_curves
from starsieve.curves import Request
from starsieve.curves.io.matching import directions, leaders
from starsieve.curves.partition import plan
from starsieve.files.listing import list_files


def fields(n_stars=30):
    """Each star has an id in g and, half an arcsecond away across RA 0, a fuller one in r."""
    star = pl.col("id").cast(int)
    table = long_table(n_stars).with_columns(dec=star / 100)
    g = table.gather_every(2).with_columns(id="g" + pl.col("id"), band=pl.lit("g"), ra=359.99995)
    return g, table.with_columns(band=pl.lit("r"), ra=0.0001)


@pytest.mark.parametrize("points", [200, 100_000])
def test_ids_are_matched_across_files_and_partitions(tmp_path, points):
    g, r = fields()
    g.write_csv(tmp_path / "a.csv")
    r.reverse().write_parquet(tmp_path / "b.parquet")
    pieces = list(plan(list_files(tmp_path), Request(match=1.5), points))
    curves = LightCurves.concatenate([piece.read() for piece in pieces])
    assert (len(pieces) > 5) == (points == 200)
    assert curves.ids == [f"{star:05d}" for star in range(30)]
    assert curves.joined == [f"g{star}" for star in curves.ids]
    assert (curves.band_names(7), curves.all_bands.n_points.tolist()) == (["r", "g"], [60] * 30)
    np.testing.assert_allclose(curves.ra, 0.00005, atol=1e-7)
    np.testing.assert_allclose(curves.dec, np.arange(30) / 100, atol=1e-7)


def test_matching_agrees_with_comparing_all_pairs():
    ra, dec = np.random.default_rng(0).uniform([10, 80], [10.05, 80.01], (80, 2)).T
    vectors = directions(ra, dec)
    near = np.linalg.norm(vectors[:, None] - vectors, axis=2) < np.radians(2 / 3600)
    expected = (np.linalg.matrix_power(near.astype(float), 80) > 0).argmax(axis=1)
    assert 20 < len(set(expected)) < 70
    np.testing.assert_array_equal(leaders(vectors, 2), expected)


def test_shared_positions_are_pointed_out_and_missing_ones_refused(caplog):
    assert len(read_curves(pl.concat(fields(1), how="diagonal"))) == 2
    assert "share a position" in caplog.text
    with pytest.raises(StarsieveError, match="`match=` needs positions"):
        read_curves(long_table(2), match=1)


@pytest.mark.parametrize("points", [50, 100_000])
def test_one_star_puts_its_files_on_one_time_scale(tmp_path, points):
    time, mag, error = curve()
    write(tmp_path / "a.csv", "MJD,mag,err\n" + rows([time[:15] + 5e4, mag[:15], error[:15]], ","))
    write(tmp_path / "b.txt", "JD mag err\n" + rows([time[15:] + 2450000.5, mag[15:], error[15:]]))
    (curves,) = (p.read() for p in plan(list_files(tmp_path), Request(one_star=True), points))
    assert (curves.ids, curves.joined) == (["b"], ["a"])
    np.testing.assert_allclose(curves.time + curves.time_zero, time + 2450000.5, rtol=0, atol=1e-8)
    assert curves.all_bands.camera.tolist() == [0] * 15 + [1] * 25
    assert "JD and MJD" in curves.warnings[0]
    write(tmp_path / "c.dat", rows(curve()))
    with pytest.raises(StarsieveError, match=r"different zeros.*Convert"):
        read_curves(tmp_path, one_star=True)


def test_the_files_of_a_stars_bands_travel_together(tmp_path):
    members = {f"{band}/{star}.dat": rows(curve(star)) for band in "VI" for star in range(20)}
    archive = write_tar(tmp_path / "a.tar", members | {"V/19.dat": "<html>"})
    batches = [piece.read() for piece in plan(list_files(archive), Request(), 100)]
    curves = LightCurves.concatenate(batches)
    assert len(batches) > 5
    assert [curves.band_names(star) for star in range(len(curves))] == [["I", "V"]] * 19 + [["I"]]
    assert curves.usable.all()
    assert "HTML page" in curves.warnings[19]


def test_a_band_that_no_star_has_is_named(caplog):
    read_curves(pl.concat(fields(1), how="diagonal"), band="g,r,z")
    assert caplog.text.count("No star has the band") == caplog.text.count("the band z") == 1


def test_convert_writes_the_main_band_unless_asked_for_more(tmp_path):
    from typer.testing import CliRunner

    from starsieve.cli import app

    pl.concat(fields(2), how="diagonal").write_csv(tmp_path / "in.csv")
    for more, n_rows in (([], 80), (["--band", "all"], 120)):
        command = [
            "convert",
            str(tmp_path / "in.csv"),
            "--match",
            "1",
            "-o",
            str(tmp_path / "o.csv"),
        ]
        assert CliRunner().invoke(app, command + more).exit_code == 0
        table = pl.read_csv(tmp_path / "o.csv")
        assert (len(table), table.columns[4:]) == (
            n_rows,
            ["band"] * bool(more) + ["ra", "dec", "joined"],
        )
