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


def test_paired_counts_give_the_known_genes_and_a_page(cli, shared, tmp_path):
    """Dexamethasone on four cell lines (Himes et al. 2014)."""
    folder = shared / "data/formats/tables/genes_in_rows"
    command = ["select", folder / "airway_rawcounts.csv", "--method", "ftest", "--fdr", 0.05]
    command += ["--labels", folder / "airway_metadata.csv", "--label-column", "dex"]
    command += ["--transform", "logcpm"]
    unpaired = cli(*command)
    paired = cli(*command, "--group-column", "celltype", "--report", tmp_path / "genes.html")
    assert "add --group-column celltype" in unpaired.stderr
    assert "within each of 4 groups, as pairs" in paired.stderr
    genes = pl.read_csv(io.StringIO(paired.stdout))
    assert len(genes) > len(unpaired.stdout.splitlines())
    assert genes["q_value"].max() <= 0.05
    gpm6b = genes.row(by_predicate=pl.col("name") == "ENSG00000046653", named=True)
    assert gpm6b["highest_in"] == "treated"
    assert all(part in (tmp_path / "genes.html").read_text() for part in ("Volcano", "Heat map"))


def test_no_discovery_is_a_result(cli, tmp_path):
    X = np.random.default_rng(0).normal(size=(20, 50))
    pl.DataFrame(X).with_columns(label=np.arange(20) % 2).write_csv(tmp_path / "noise.csv")
    options = ["--fdr", 0.01, "--stability", "--reduced", "small.csv", "--report", "genes.html"]
    done = cli("select", "noise.csv", "--method", "ftest", *options, cwd=tmp_path)
    assert done.stdout == "rank,column,name,score,stability,effect,highest_in,p_value,q_value\n"
    assert "No discoveries" in done.stderr
