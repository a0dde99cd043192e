import io
import json

import numpy as np
import polars as pl
import pytest

from starsieve import read_table


def test_from_a_microarray_file_to_a_gene_list(cli, shared, tmp_path):
    colon = shared / "data/tables/microarray/Colon.arff.gz"
    reduced, report = tmp_path / "small.csv", tmp_path / "report.html"
    options = ["--stability", "--resamples", 5, "--reduced", reduced, "--report", report]
    done = cli("select", colon, "--method", "infogain", "--mass", "25%", *options)

    weka = pl.read_csv(shared / "expected/weka/Colon.csv").with_row_index("column")
    weka = weka.sort(pl.col("InfoGain").round(11), descending=True, maintain_order=True)
    top = weka.head((weka["InfoGain"].cum_sum() < 0.25 * weka["InfoGain"].sum()).sum() + 1)
    ranking = pl.read_csv(io.StringIO(done.stdout))
    assert ranking.columns[:5] == ["rank", "column", "name", "score", "stability"]
    assert ranking.columns[5:] == ["effect", "highest_in", "p_value", "q_value"]
    in_weka = dict(weka["attribute", "InfoGain"].rows())
    assert ranking["score"].to_list() == pytest.approx([in_weka[name] for name in ranking["name"]])
    assert "The cut falls inside a tie" in done.stderr
    assert ranking["score"].to_list() == pytest.approx(top["InfoGain"].to_list())
    assert ranking["stability"][0] == 1
    assert "MDL" in done.stderr
    np.testing.assert_array_equal(read_table(reduced).X, read_table(colon).X[:, ranking["column"]])
    assert top["attribute"][0] in report.read_text()


def test_features_of_light_curves_are_ranked(cli, tmp_path):
    random = np.random.default_rng(0)
    for star in range(20):
        mag = 15 + random.normal(size=40) * (0.02, 0.5)[star % 2]
        np.savetxt(tmp_path / f"s{star}.dat", np.column_stack([np.arange(40), mag]))
    labels = tmp_path / "labels.csv"
    labels.write_text("id,label\n" + "".join(f"s{star},{star % 2}\n" for star in range(20)))
    options = [
        "--method",
        "su",
        "--keep",
        1,
        "--features",
        "robust",
        "--param",
        "discretizer=median",
    ]
    done = cli("select", tmp_path / "*.dat", "--labels", labels, *options)
    assert done.stdout.splitlines()[1].split(",")[3::2][:2] == ["1.0", "1"]


def test_a_label_file_of_the_wrong_length(cli, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n3,4\n5,6\n")
    (tmp_path / "y.txt").write_text("x\ny\nx\ny\nx\n")
    done = cli("select", "t.csv", "--labels", "y.txt", "--method", "su", code=2, cwd=tmp_path)
    assert "y.txt: it holds 5 labels, but the input has 3 rows" in done.stderr


def test_pure_noise_scores_at_chance(cli, tmp_path):
    X = np.random.default_rng(0).normal(size=(120, 5000))
    pl.DataFrame(X).with_columns(label=np.arange(120) % 2).write_parquet(tmp_path / "noise.parquet")
    options = ["--select", "cmim", "--keep", 30, "--classifier", "bayes", "--json"]
    done = cli("evaluate", tmp_path / "noise.parquet", *options)
    assert 0.38 < json.loads(done.stdout)["balanced_accuracy"] < 0.62
