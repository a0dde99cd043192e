import io

import numpy as np
import polars as pl
import pytest
from curve_files import curve, long_table, rows, write

import starsieve


def read(text):
    return pl.read_csv(io.StringIO(text), schema_overrides={"id": pl.String})


def test_classify_gives_a_row_for_every_file_and_sums_up(tmp_path, cli):
    time, mag, error = curve(n=200)
    files = {
        "clean": rows([time, mag, error]),
        "=reversed": rows([time[::-1], mag[::-1], error[::-1]]) + "2500 99.99 9.99\n",
        "[red]few": rows(curve(n=3)),
        "empty": "",
    }
    for name, text in files.items():
        write(tmp_path / f"I/{name}.dat", text)
    done = cli("classify", tmp_path, "--report", tmp_path / "page.html", code=1)
    found = read(done.stdout)
    assert found["id"].to_list() == ["'=reversed", "[red]few", "clean", "empty"]
    assert found.columns[:3] == ["id", "class", "probability"]
    assert found["n_points"].to_list() == [200, 3, 200, 0]
    assert found.row(0)[1:] == found.row(2)[1:]
    assert found["class"].is_null().to_list() == [False, True, False, True]
    for phrase in (
        "empty.dat: the file is empty",
        "Band used: I.",
        "Dropped 1 of 404 points: placeholder such as 99.99 1.",
        "Classified 2 of 4 stars",
        "No class: too few points 1, unreadable 1.",
    ):
        assert phrase in done.stderr
    assert "[red]few" in (tmp_path / "page.html").read_text()


def test_nothing_usable_leaves_an_earlier_result_alone(tmp_path, cli):
    output = write(tmp_path / "out.csv", "earlier")
    page = write(tmp_path / "star.csv", "<html>Not found</html>")
    assert "star.csv: this is an HTML page" in cli("classify", page, "-o", output, code=2).stderr
    assert output.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [output, page]


def test_jobs_do_not_change_features(tmp_path, cli):
    long_table(1000, 500).write_parquet(tmp_path / "stars.parquet")
    one, two = (cli("features", tmp_path, "-q", "--jobs", jobs) for jobs in (1, 2))
    assert one.stdout == two.stdout
    table = starsieve.features.extract(starsieve.read_curves(tmp_path))
    np.testing.assert_array_equal(read(one.stdout)[table.feature_names].to_numpy(), table.X)


def test_periods(tmp_path, cli):
    star = write(tmp_path / "star.dat", rows(curve(n=200)))
    cli("periods", star, "--max-period", 10, "-o", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["period"][0] == pytest.approx(2 * np.pi, 1e-3)


def test_a_table_model_classifies_tables(tmp_path, cli):
    lines = "".join(f"r{n},{n},{'low' if n < 20 else 'high'}\n" for n in range(40))
    table = write(tmp_path / "rows.csv", "id,size,class\n" + lines)
    model = starsieve.train(
        starsieve.read_table(table), recipe=starsieve.Recipe(classifier="bayes")
    )
    model.save(tmp_path / "m.sieve")
    found = read(cli("classify", table, "--model", tmp_path / "m.sieve").stdout)
    assert found["class"].to_list() == ["low"] * 20 + ["high"] * 20
