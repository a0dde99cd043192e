import gzip
import pickle

import numpy as np
import polars as pl
import pytest
from curve_files import by_id, curve, long_table, rows, write, write_tar

from starsieve import LightCurves, read_curves
from starsieve.curves.io.formats import text
from starsieve.curves.partition import pending
from starsieve.survey import partitions

N_STARS = 60
LONG = long_table(N_STARS)
SHUFFLED = LONG.sample(fraction=1, shuffle=True, seed=0)
STARS = {f"{star:05d}": np.array(curve(star)).tolist() for star in range(N_STARS)}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(pending, "_BIG_TABLE_ROWS", 10)
    monkeypatch.setattr(pending, "_POINTS_AT_ONCE", 700)
    monkeypatch.setattr(text, "BLOCK_BYTES", 15_000)


def parquet_parts(folder):
    for number, part in enumerate(LONG.iter_slices(770)):
        part.write_parquet(folder / f"{number}.parquet")


def hats(folder):
    nested = LONG.group_by("id", maintain_order=True).all()
    nested = nested.select("id", mag=0.0, lightcurve=pl.struct("time", "mag", "mag_err"))
    for catalogue, kind in (("stars", "object"), ("stars_10arcs", "margin")):
        write(folder / catalogue / "hats.properties", f"dataproduct_type={kind}\n")
        for pixel, part in enumerate(nested.iter_slices(20)):
            part.write_parquet(folder / catalogue / f"Norder=1/Npix={pixel}.parquet", mkdir=True)
    nested.head(2).write_parquet(folder / "stars/data_thumbnail.parquet")


FORMS = {
    "grouped Parquet": lambda at: LONG.write_parquet(at / "a.parquet", row_group_size=77),
    "shuffled Parquet": lambda at: SHUFFLED.write_parquet(at / "a.parquet"),
    "one stray row": lambda at: pl.concat([LONG[1:], LONG[:1]]).write_parquet(at / "a.parquet"),
    "Parquet parts": parquet_parts,
    "HATS": hats,
    "grouped CSV": lambda at: write(at / "a.csv", "Title\n\n" + LONG.write_csv()),
    "shuffled CSV": lambda at: write(at / "a.gz", gzip.compress(SHUFFLED.write_csv().encode())),
    "CSV and Parquet": lambda at: (
        SHUFFLED[:900].write_csv(at / "a.csv"),
        SHUFFLED[900:].write_parquet(at / "b.parquet"),
    ),
    "folder": lambda at: [write(at / f"{star}.dat", rows(STARS[star])) for star in STARS],
    "tar": lambda at: write_tar(at / "a.tar.gz", {f"{s}.dat": rows(STARS[s]) for s in STARS}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_star_is_whole_in_one_bounded_partition(tmp_path, form):
    FORMS[form](tmp_path)
    pieces = [pickle.loads(pickle.dumps(piece)) for piece in partitions(tmp_path, points=300)]
    batches = [piece.read() for piece in pieces]
    assert max(len(batch.time) for batch in batches) <= 400
    curves = LightCurves.concatenate(batches)
    assert by_id(curves) == STARS
    if form.startswith("grouped") or form in ("HATS", "folder", "tar"):
        assert curves.ids == list(STARS)


@pytest.mark.parametrize("form", ["grouped Parquet", "HATS", "folder"])
def test_workers_are_sent_places_and_not_points(tmp_path, form):
    FORMS[form](tmp_path)
    assert max(len(pickle.dumps(piece)) for piece in partitions(tmp_path, points=300)) < 2000


@pytest.mark.parametrize("writer", ["write_csv", "write_parquet"])
def test_the_band_is_chosen_over_the_whole_file(tmp_path, writer):
    in_r = (pl.int_range(pl.len()) >= 800) | (pl.int_range(pl.len()) % 40 < 10)
    table = LONG.with_columns(band=pl.when(in_r).then(pl.lit("r")).otherwise(pl.lit("g")))
    getattr(table, writer)(tmp_path / "stars")
    curves = LightCurves.concatenate([piece.read() for piece in partitions(tmp_path, points=300)])
    assert curves.n_points.tolist() == [10] * 20 + [40] * 40


def test_a_star_with_empty_or_uneven_lists_does_not_stop_the_rest(tmp_path):
    time, mag, _ = (column.tolist() for column in curve())
    stars = {"id": [1, 2, 3, 4], "time": [[], None, time, time], "mag": [[], None, mag[1:], mag]}
    pl.DataFrame(stars).write_parquet(tmp_path / "a.parquet")
    curves = read_curves(tmp_path)
    assert (curves.ids, curves.n_points.tolist()) == (list("1234"), [0, 0, 0, 40])


def test_a_fault_in_a_later_block_names_its_line(tmp_path):
    lines = LONG.write_csv().splitlines()
    lines[1999] += ",1"
    curves = read_curves(write(tmp_path / "a.csv", "\n".join(lines)))
    assert "line 2,000" in curves.take(curves.unread).status[0]


def test_a_star_past_the_limit_is_refused_and_the_others_go_on(tmp_path, monkeypatch):
    monkeypatch.setattr(pending, "MAX_POINTS", 100)
    first_three = pl.when(pl.col("id") < "00003").then(pl.lit("long")).otherwise("id")
    LONG.with_columns(id=first_three).write_parquet(tmp_path / "a.parquet")
    curves = read_curves(tmp_path)
    assert curves.status[curves.ids.index("long")].startswith("too many points")
    assert (len(curves), curves.usable.sum()) == (N_STARS - 2, N_STARS - 3)
