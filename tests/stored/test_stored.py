"""Files that a release wrote keep opening, with the same answers. Never rewrite those in v1/.

The models were trained on simulated stars and on a random table.
"""

import os
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import starsieve

V1, V2 = Path(__file__).with_name("v1"), Path(__file__).with_name("v2")
ANSWERS = pl.read_csv(V1 / "answers.csv", schema_overrides={"id": pl.String})


def assert_stored_answers(results, name):
    expected = ANSWERS.filter(model=name).drop("model")
    assert_frame_equal(results.select(expected.columns), expected, abs_tol=1e-3)


def write_stars(folder, n_points):
    """Files of the same sizes and dates on every machine."""
    folder.mkdir()
    time = 0.037 * np.arange(n_points) ** 1.1
    for star in range(8):
        path = folder / f"star{star}.dat"
        magnitude = 15 + 0.05 * (star + 1) * np.sin(time / (0.1 + star) + np.sin(time))
        np.savetxt(path, np.column_stack([time, magnitude, np.full(n_points, 0.01)]), "%10.4f")
        os.utime(path, (1e9, 1e9))


@pytest.mark.parametrize("name", ["tables-auto", "tables-cautious", "tables-mixed"])
def test_models_of_tables(name):
    table = starsieve.read_table(V1 / "table.arff")
    assert_stored_answers(starsieve.classify(table, V1 / f"{name}.sieve"), name)


@pytest.mark.parametrize("stage", ["first", "second"])
def test_a_cascade(stage, tmp_path):
    write_stars(tmp_path / "stars", 200)
    curves = starsieve.read_curves(tmp_path / "stars")
    given = pl.DataFrame({"id": curves.ids, "period": 2 * np.pi * (0.1 + np.arange(8))})
    model = starsieve.load_model(V1 / "curves.sieve")
    results = model.classify(curves, "never", metadata=given if stage == "second" else None)
    assert_stored_answers(results, f"curves-{stage}")


def test_an_adapted_model(tmp_path):
    write_stars(tmp_path / "stars", 200)
    results = starsieve.classify(tmp_path / "stars", V2 / "curves-adapted.sieve", period="never")
    expected = pl.read_csv(V2 / "curves-adapted.csv")
    assert_frame_equal(results.select(expected.columns), expected, abs_tol=1e-3)


def test_the_stored_models_hold_every_kind_of_predictor():
    def kinds(pattern, texts):
        return {kind for text in texts for kind in re.findall(pattern, text)}

    sources = Path(starsieve.__file__).with_name("predictors").glob("*.py")
    manifests = (zipfile.Path(path, "manifest.json") for path in V1.parent.glob("*/*.sieve"))
    stored = kinds(r'"kind": "(\w+)"', (manifest.read_text() for manifest in manifests))
    assert kinds(r'kind = "(\w+)"', (s.read_text("utf-8") for s in sources)) - stored == set()


@pytest.mark.parametrize(
    "model", [V1 / "curves.sieve", V2 / "curves-adapted.sieve"], ids=["v1", "v2"]
)
def test_an_interrupted_run_resumes(model, cli, tmp_path):
    write_stars(tmp_path / "stars", 10_000)
    shutil.copy(model.with_name("progress.sqlite"), tmp_path / ".out.csv.progress")
    options = "--model", model, "--period", "always", "-o", "out.csv", "--resume"
    done = cli("classify", "stars", *options, cwd=tmp_path)
    assert re.search("Resuming: [1-7] stars are done", done.stderr)
    results = pl.read_csv(tmp_path / "out.csv")
    assert results["id"].to_list() == [f"star{star}" for star in range(8)]
    assert results["class"].null_count() == 0
