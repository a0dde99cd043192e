from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import skies
from scipy.stats import binomtest
from typer.testing import CliRunner

import starsieve
from starsieve import LightCurves, StarsieveError
from starsieve.cli import app, console
from starsieve.evaluation import Completeness

COLUMNS = "id kind magnitude true_period true_amplitude class period recovered period_recovered"


@pytest.fixture(scope="module")
def model():
    return replace(starsieve.load_model(), uses_field=True)


@pytest.fixture(scope="module")
def field():
    return skies.wide(3, 120, 60).curves()


def test_the_command_writes_a_row_a_signal_and_a_page(model, field, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(console, "start", lambda *_: None)
    ids = np.repeat(field.ids, field.n_points)
    columns = {"id": ids, "time": field.time, "mag": field.value, "mag_err": field.error}
    pl.DataFrame(columns).write_csv("field.csv")
    model.save("m.sieve")
    words = "completeness field.csv --model m.sieve --kinds rrab,SN -n 60 -o o.csv --report r.html"
    with caplog.at_level("INFO", "starsieve"):
        assert CliRunner().invoke(app, words.split(), catch_exceptions=False).exit_code == 0
    rows = pl.read_csv("o.csv")
    assert rows.columns == COLUMNS.split()
    assert rows["kind"].to_list() == ["RRAB", "SN"] * 30
    assert rows["magnitude"][0] == np.median(field.curve(field.ids.index(rows["id"][0]))[1])
    pulsators = rows.filter(kind="RRAB")
    assert pulsators["recovered"].equals(pulsators["class"].eq_missing("RRLYR"))
    assert pulsators.filter(pl.col("magnitude") < 18.5)["period_recovered"].mean() > 0.7
    assert rows.filter(kind="SN")["period_recovered"].null_count() == 30
    assert f"{pulsators['recovered'].mean():.2f} (" in caplog.text
    assert "cannot show" in caplog.text
    assert (tmp_path / "r.html").read_text().count("<img") == 4


def test_shares_and_intervals_by_bin():
    hits = [False] * 7 + [True] * 13
    rows = pl.DataFrame({"magnitude": np.arange(20.0), "recovered": hits, "class": "ECL"})
    table = Completeness(rows.with_columns(period_recovered=True), rows, 0, 0).by("magnitude", 2)
    assert table["from", "to", "n", "recovered"].rows() == [(0, 9, 10, 0.3), (10, 19, 10, 1)]
    assert table["low", "high"].row(0) == pytest.approx(
        binomtest(3, 10).proportion_ci(0.95, "wilson")
    )


def test_decoys_count_the_fields_faults_and_not_its_variables(model):
    """Every ordinary star dips on the same three nights, which only the field can tell."""
    random = np.random.default_rng(0)
    time = np.sort(np.add.outer(random.choice(600, 30, False), [0, 0.02, 0.04]).ravel())
    value = random.normal(15, 0.01, (60, 90)) + 0.5 * np.isin(np.arange(90) // 3, [4, 15, 16, 17])
    value[:10] += 0.3 * np.sin(2 * np.pi * time / random.uniform(0.3, 0.5, (10, 1)))
    quiet = random.normal(15, 0.01, (40, 90))
    curves = LightCurves.from_arrays(
        [*((time, star, 0.01) for star in value), *((time + 0.5, star, 0.01) for star in quiet)]
    )
    totals = (
        starsieve.completeness(curves, model, kinds="EW", n=2, field=asked).false_variables.row(-1)
        for asked in (False, None)
    )
    (_, listed, _, low, high), with_field = totals
    assert listed > 40
    assert low <= listed - 10 <= high
    assert with_field[1] == 10
    assert with_field[2] <= 1


def test_a_list_without_quiet_stars_and_an_impossible_kind_are_refused(model, field):
    time = np.sort(np.random.default_rng(0).uniform(0, 300, 80))
    variables = LightCurves.from_arrays((time, 15 + np.sin(time * f), 0.01) for f in (9, 11, 13))
    with pytest.raises(StarsieveError, match="0 of these 3 usable stars are quiet"):
        starsieve.completeness(variables, model)
    with pytest.raises(StarsieveError, match="No EA could be recovered"):
        starsieve.completeness(field, model, kinds="RRAB,EA", classes="RRLYR,CEP")
    with pytest.raises(StarsieveError, match="comet cannot be simulated"):
        starsieve.completeness(field, model, kinds="comet")
