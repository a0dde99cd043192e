import pickle

import numpy as np
import polars as pl
import pytest

from starsieve import LightCurves, StarsieveError, read_curves

SIZES = {"a": {"g": 12, "r": 20, "i": 3}, "b": {"g": 6, "r": 5}, "c": {"g": 11}, "d": {"r": 15}}


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    rows = [
        (star, random.uniform(0, 99), random.normal(15), 0.1, band, f"c{random.integers(2)}")
        for star, bands in SIZES.items()
        for band, size in bands.items()
        for _ in range(size)
    ]
    names = ["id", "time", "mag", "err", "band", "camera"]
    frame = pl.DataFrame(rows, names, orient="row").sample(fraction=1, shuffle=True, seed=0)
    return frame.sort("id", maintain_order=True)


def from_points(table):
    offsets = np.cumsum([0, *(sum(bands.values()) for bands in SIZES.values())])
    _, time, mag, err, band, camera = (column.to_numpy() for column in table)
    return LightCurves.from_points(time, mag, err, offsets, list(SIZES), band, camera)


def assert_holds(curves, table):
    assert len(curves.all_bands.time) == len(table)
    for (star, band), rows in table.sort("time").group_by("id", "band"):
        found = curves.curve(curves.ids.index(star), band)
        np.testing.assert_array_equal(found, rows["time", "mag", "err"].to_numpy().T)


@pytest.mark.parametrize("writer", ["write_csv", "write_parquet"])
def test_every_band_of_a_file_is_kept_and_its_fullest_leads(tmp_path, table, writer):
    getattr(table, writer)(tmp_path / "stars")
    curves = read_curves(tmp_path)
    assert_holds(curves, table)
    assert [curves.band_names(star) for star in range(4)] == [[*"rgi"], [*"rg"], ["g"], ["r"]]
    assert curves.n_points.tolist() == [20, 5, 11, 15]
    assert curves.usable.tolist() == [True, False, True, True]
    assert curves.all_bands.usable.all()


def test_named_bands_are_kept_in_their_order(table):
    curves = read_curves(table, band="I,g")
    assert [curves.band_names(star) for star in range(3)] == [["i", "g"], ["g"], ["g"]]
    assert curves.status[3].startswith("band missing: it has no I or g, only r")
    with pytest.raises(StarsieveError, match="a has no band r, only i, g"):
        curves.curve(0, "r")


def test_flat_arrays_lead_with_each_stars_fullest_band(table):
    curves = from_points(table)
    assert_holds(curves, table)
    assert curves.bands == [*"rggr"]
    cameras = dict(table["time", "camera"].rows())
    every = curves.all_bands
    assert [f"c{code}" for code in every.camera] == [cameras[time] for time in every.time]


def test_bands_survive_taking_and_concatenating(table):
    curves = from_points(table)
    lone = LightCurves.from_arrays([curves.curve(0)], ["lone"])
    assert lone.all_bands.time is lone.time
    mixed = LightCurves.concatenate([curves.take([3, 1]), lone, curves.take([2, 0])])
    assert_holds(mixed.take([0, 1, 3, 4]), table)


def test_bands_and_notes_survive_pickling(table):
    curves = from_points(table)
    copy = pickle.loads(pickle.dumps(curves.keep_points(curves.all_bands.time > 60)))
    assert_holds(copy, table.filter(pl.col("time") > 60))
    assert (copy.dropped["bad exposure"] == curves.n_points - copy.n_points).all()


def test_dropping_points_keeps_the_main_band_and_counts_the_loss(table):
    curves = from_points(table)
    every = curves.all_bands
    kept = curves.keep_points(every.time > 60, 2 * every.error)
    assert_holds(kept, table.filter(pl.col("time") > 60).with_columns(err=0.2))
    assert kept.bands == curves.bands
    assert (kept.dropped["bad exposure"] == curves.n_points - kept.n_points).all()
    assert kept.status[2].startswith("too few points")
