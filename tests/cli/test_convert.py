import gzip
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from starsieve import read_table


def test_counts_and_their_labels_become_arff(cli, tmp_path):
    (tmp_path / "counts.csv").write_text("gene;s1;s2\nTP53;1;7\nBRCA1;3;0\n")
    (tmp_path / "samples.csv").write_text("id,dex\ns2,treated\ns1,control\n")
    options = ["--labels", "samples.csv", "--label-column", "dex", "--transform", "log2"]
    cli("convert", "counts.csv", *options, "-o", "out.arff", cwd=tmp_path)
    table = read_table(tmp_path / "out.arff")
    assert (table.X.tolist(), table.y.tolist()) == ([[1, 2], [3, 0]], ["control", "treated"])
    assert (table.ids, table.feature_names) == (["s1", "s2"], ["TP53", "BRCA1"])


def test_curves_become_a_long_table_though_one_file_is_unreadable(cli, tmp_path):
    points = np.column_stack([np.arange(12.0), 15 + np.arange(12) % 3, np.full(12, 0.1)])
    np.savetxt(tmp_path / "007.dat", points[::-1])
    (tmp_path / "cut.dat.gz").write_bytes(gzip.compress(b"1 2 3\n" * 99)[:-9])
    cli("convert", "007.dat", "cut.dat.gz", "-o", "long.parquet", code=1, cwd=tmp_path)
    long = pl.read_parquet(tmp_path / "long.parquet")
    assert long.columns == ["id", "time", "mag", "mag_err"]
    assert long.rows() == [("007", *point) for point in points.tolist()]


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(
    ("megabytes", "message"),
    [(900, "longer than the limit of 128 MiB"), (12, "limit of 5,000,000")],
)
def test_a_table_past_a_limit_is_refused_in_little_memory(tmp_path, megabytes, message):
    (tmp_path / "big.csv.gz").write_bytes(gzip.compress(b"1," * 2**19) * megabytes)
    program = """
import pathlib, resource, sys
from starsieve import StarsieveError, read_table
room = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 2**28
resource.setrlimit(resource.RLIMIT_AS, (room, room))
try:
    read_table("big.csv.gz")
except StarsieveError as error:
    print(error)
"""
    assert (
        message in subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).decode()
    )
