"""demo, train, evaluate and info, as a user runs them."""

import io
import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

QUICK = ["--classifier", "forest", "--param", "n_estimators=20", "--param", "augment=1"]


@pytest.fixture(scope="module")
def demo(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder / "curves", folder / "labels.csv", cli("demo", "-o", folder)


@pytest.fixture
def clinic(tmp_path):
    """Forty patients with two samples each; `marker` gives the class, and `patient` would too."""
    random, patient = np.random.default_rng(0), np.repeat(np.arange(40), 2)
    columns = {
        "id": [f"=s{row},[b]" for row in range(80)],
        "patient": patient,
        "marker": random.normal(4 * (patient >= 20)),
        "noise": random.normal(size=80),
        "Class": np.where(patient >= 20, "[red]ill", "well"),
    }
    pl.DataFrame(columns).write_csv(tmp_path / "clinic.csv")
    return tmp_path / "clinic.csv"


def test_demo_says_that_it_simulates_and_what_to_run_next(demo):
    curves, _, done = demo
    shown = pl.read_csv(io.StringIO(done.stdout))
    assert shown["simulated_as"].n_unique() == 17
    assert (shown["class"] == shown["simulated_as"]).mean() > 0.85
    assert "simulated" in done.stderr
    assert f"starsieve classify {curves}" in done.stderr


def test_the_same_model_on_one_thread_or_two(cli, demo, tmp_path):
    curves, labels, _ = demo
    for jobs in (1, 2):
        output = tmp_path / f"{jobs}.sieve"
        cli("train", curves, "--labels", labels, "--param", "augment=2", "-j", jobs, "-o", output)
    assert (tmp_path / "1.sieve").read_bytes() == (tmp_path / "2.sieve").read_bytes()
    assert "RRLYR (10)" in cli("info", tmp_path / "1.sieve").stdout


def test_evaluate_a_cascade_with_an_unreadable_file(cli, demo, tmp_path):
    curves, labels, _ = demo
    (bad := tmp_path / "bad.dat").write_text("<html>404</html>")
    options = ["--features", "full", "--folds", 3, "--json", "--predictions", tmp_path / "p.csv"]
    done = cli("evaluate", curves, bad, "--labels", labels, *QUICK, *options, code=1)
    scores, predictions = json.loads(done.stdout), pl.read_csv(tmp_path / "p.csv")
    assert np.sum(scores["confusion"], axis=1).tolist() == [10] * 16
    assert scores["accuracy"] == (predictions["label"] == predictions["class"]).mean() > 0.5
    assert "needed a period" in done.stderr


def test_a_table_with_groups_then_as_a_test_set(cli, clinic, tmp_path):
    recipe = ["--classifier", "logistic", "--group-column", "patient"]
    done = cli("evaluate", clinic, *recipe, "--repeats", 2)
    assert "[red]ill" in done.stdout
    tested = json.loads(cli("evaluate", clinic, *recipe, "--test", clinic, "--json").stdout)
    assert tested["roc_auc"] > 0.95

    cli("train", clinic, *recipe, "-o", model := tmp_path / "m.sieve")
    assert json.loads(cli("info", model, "--json").stdout)["feature_names"] == ["marker", "noise"]
    results = pl.read_csv(io.StringIO(cli("classify", clinic, "--model", model).stdout))
    assert results.row(0)[:2] == ("'=s0,[b]", "well")


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ("id,label\na,X\nb,Y\n", [], "0 of 800 ids matched"),
        ("id,label\nSIM-BE-01,X\nSIM-BE-02,X\n", [], "one class only"),
        (None, [], "--labels"),
        (None, ["--param", "trees"], "KEY=VALUE"),
        (None, ["--keep", "5"], "--select"),
    ],
)
def test_a_wrong_call_gets_one_message_and_no_model(cli, demo, tmp_path, labels, options, message):
    if labels:
        (tmp_path / "labels.csv").write_text(labels)
        options = ["--labels", tmp_path / "labels.csv"]
    done = cli("train", demo[0], *options, "-o", tmp_path / "m.sieve", code=2)
    assert message in done.stderr
    assert not (tmp_path / "m.sieve").exists()


def test_help_imports_nothing_heavy():
    heavy = "{'numpy', 'numba', 'polars', 'sklearn', 'scipy', 'astropy', 'matplotlib'}"
    program = f"import sys, starsieve.cli; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_every_real_star_gets_a_row_and_nearly_all_their_class(cli, shared):
    done = cli("classify", shared / "data/curves/ogle3.tar.gz")
    labels = pl.read_csv(shared / "data/curves/ogle3.labels.csv", infer_schema=False)
    results = pl.read_csv(io.StringIO(done.stdout), infer_schema=False).join(labels, on="id")
    assert len(results) == len(labels)
    assert results["class"].eq_missing(results["label"]).mean() > 0.9  # the model has seen them
