import gzip

import numpy as np
import polars as pl
import pytest
from curve_files import assert_holds, curve, long_table, rows, write, write_tar

from starsieve import StarsieveError, read_curves
from starsieve.curves import looks_like_curves
from starsieve.files.sources import walk

CURVE = curve()
CSV = "time,mag,err\n" + rows(CURVE, ",")
SPELLINGS = {
    "plain": rows(CURVE),
    "no last newline": rows(CURVE).strip(),
    "pandas without names": "0,1,2\n" + rows(CURVE, ","),
    "commas": rows(CURVE, ","),
    "decimal commas": rows(CURVE).replace(".", ","),
    "semicolons": "HJD;Mag;Mag Error\n" + rows(CURVE, ";").replace(".", ","),
    "tabs and CRLF": "MJD\tMAG\te_mag\r\n" + rows(CURVE, "\t", "\r\n"),
    "old Mac": rows(CURVE, end="\r"),
    "mark": "\ufeff" + rows(CURVE),
    "UTF-16": CSV.encode("utf-16"),
    "comments": "# seen from Chile\n#\n" + rows(CURVE) + "# end\n",
    "comment header": "# err mag time\n" + rows(CURVE[::-1]),
    "title": "My star, 2024\n\n" + CSV,
    "title without header": "My star\n" + rows(CURVE),
    "footer": CSV + "\nExported by hand\n",
    "units": "Time (d),Vmag,e_Vmag\n" + rows(CURVE, ","),
    "bad rows": rows(CURVE) + "2500 nan 0.01\n2501 99.99 9.999\n2502 >17 0.01\n2503 15 0\n",
    "more columns": rows([*CURVE, CURVE[0], ["V"] * 40]),
    "zipped": gzip.compress(rows(CURVE).encode()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_curve_as_people_save_it(tmp_path, spelling):
    curves = read_curves(write(tmp_path / "007.dat", SPELLINGS[spelling]))
    assert curves.ids == ["007"]
    assert_holds(curves, CURVE)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("when,light,doubt\n" + rows(CURVE, ","), "time=when,mag=LIGHT,err=doubt"),
        ("when,mag,err\n" + rows(CURVE, ","), {"time": "when"}),
        (rows(CURVE[::-1]), "time=3,mag=2,err=1"),
        (rows([["a"] * 40, *CURVE]), "id=1,time=2,mag=3,err=4"),
        ("id,time,mag,err\n" + rows([range(40), *CURVE], ","), "id="),
    ],
    ids=range(5),
)
def test_columns(tmp_path, text, columns):
    curves = read_curves(write(tmp_path / "a.txt", text), columns=columns)
    assert curves.ids == ["a"]
    assert_holds(curves, CURVE)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [("mag=V", "no column 'V'.*time, mag, err"), ("colour=B", "ROLE=NAME"), ("time", "ROLE=NAME")],
)
def test_wrong_columns(tmp_path, columns, cause):
    with pytest.raises(StarsieveError, match=cause):
        read_curves(write(tmp_path / "a.csv", CSV), columns=columns)


def test_calendar_dates(tmp_path):
    iso = write(tmp_path / "a.csv", "date,mag\n2000-01-01T12:00:00,15\n2000-01-02T00:00:00,16\n")
    assert read_curves(iso).time.tolist() == [2451545.0, 2451545.5]
    with pytest.raises(StarsieveError, match="01/02/2024"):
        read_curves(write(tmp_path / "b.csv", "date,mag\n01/02/2024,15\n02/02/2024,16\n"))


def test_bad_files_get_a_status_and_the_others_go_on(tmp_path):
    files = {
        "a.dat": (rows(CURVE), "ok"),
        "b.dat": ("", "the file is empty"),
        "c.csv": ("<!DOCTYPE html><html>503</html>", "HTML page"),
        "d.txt": ("Dear Ana,\nthe dome is closed tonight.\n", "no time column"),
        "e.dat": (bytes(range(256)), "binary file"),
        "f.dat": (rows(CURVE) + "2999.1 15.2\n" + rows(CURVE), "line 41"),
        "g.parquet": (b"PAR1" + bytes(50), "Parquet file is cut off"),
        "h.dat.gz": (gzip.compress(rows(CURVE).encode())[:-30], "cut off"),
        "i.csv": ("time,mag\n", "too few points"),
        "j.dat": (rows(CURVE), "ok"),
        "k.txt": ("@RELATION iris\n@attribute a real\n@data\n1\n", "table of features"),
    }
    for name, (content, _) in files.items():
        write(tmp_path / name, content)
    write(tmp_path / "README", "Light curves.")
    write(tmp_path / "truth.csv", "id,label\na,CEP\n")
    curves = read_curves(tmp_path)
    assert curves.ids == list("abcdefghijk")
    for status, (_, cause) in zip(curves.status, files.values(), strict=True):
        assert cause in status
    assert curves.unread.tolist() == [False, *[True] * 7, False, False, True]


def test_equal_names_in_different_folders_stay_different_stars(tmp_path):
    for folder, text in (("a", rows(CURVE)), ("b", SPELLINGS["title"]), ("c", SPELLINGS["title"])):
        write(tmp_path / folder / "star.csv", text)
    curves = read_curves(tmp_path)
    assert (curves.ids, curves.n_points.tolist()) == (["star"] * 3, [40] * 3)


def test_an_ogle_tree_gives_one_row_a_star(tmp_path):
    sizes = {"V/both": 30, "I/both": 20, "I/red": 21, "V/blue": 22}
    members = {f"phot/{name}.dat": rows(curve(n=n)) for name, n in sizes.items()}
    archive = write_tar(tmp_path / "phot.tar.gz", members)
    curves = read_curves(archive)
    assert (curves.ids, curves.bands) == (["both", "red", "blue"], ["I", "I", "V"])
    curves = read_curves(archive, "V")
    assert (curves.ids, curves.n_points.tolist()) == (["both", "blue", "red"], [30, 22, 0])
    assert "no V, only I" in curves.status[2]


def test_an_archive_unpacked_in_place_is_read_once(tmp_path):
    write(tmp_path / "phot/I/a.dat", rows(CURVE))
    write_tar(tmp_path / "phot.tar.gz", {"phot/I/a.dat": rows(CURVE)})
    assert read_curves(tmp_path).ids == ["a"]


def test_a_file_has_one_band_for_all_its_stars(tmp_path):
    bands = ["g"] * 15 + ["r"] * 25 + ["g"] * 80
    long_table(3).with_columns(band=pl.Series(bands)).write_csv(tmp_path / "a.csv")
    assert read_curves(tmp_path).n_points.tolist() == [15, 40, 40]
    assert read_curves(tmp_path, "r").n_points.tolist() == [25, 0, 0]


@pytest.mark.parametrize("extra", [(1, "-,d,mag,mag"), (121, "Total,1.5,2.5,3.5")])
def test_a_row_of_units_or_totals_is_no_star(tmp_path, extra):
    lines = long_table(3).write_csv().splitlines()
    lines.insert(*extra)
    assert read_curves(write(tmp_path / "a.csv", "\n".join(lines))).n_points.tolist() == [40] * 3


def test_ids_stay_text(tmp_path):
    ids = ["007", "=1+1", 'a,"b"', "[red]x[/red]", "1e5", "NA"]
    long_table(6).with_columns(id=np.repeat(ids, 40)).write_csv(tmp_path / "a.csv")
    assert read_curves(tmp_path).ids == ids


@pytest.mark.parametrize(
    "text",
    [
        "t,value,class\n1,2,a\n",
        "time,age,weight\n1,2,3\n",
        rows(np.random.default_rng(0).normal(size=(8, 50))),
        rows(np.random.default_rng(0).integers(0, 2, size=(8, 50))),
    ],
    ids=range(4),
)
def test_tables_are_not_taken_for_curves(tmp_path, text):
    assert not looks_like_curves(next(walk(write(tmp_path / "a.csv", text))))
