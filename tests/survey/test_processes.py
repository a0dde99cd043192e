"""A long period search runs in processes."""

import subprocess
import sys
import time

import numpy as np
import polars as pl
import psutil
import pytest


@pytest.fixture(scope="module")
def long_search(tmp_path_factory):
    path, random = tmp_path_factory.mktemp("search") / "stars.parquet", np.random.default_rng(0)
    star, time = np.repeat(np.arange(250), 4000), random.uniform(0, 50, 1_000_000)
    mag = random.normal(np.sin(2 * np.pi * time / (1 + star / 100)), 0.1)
    pl.DataFrame({"id": star, "time": time, "mag": mag}).write_parquet(path)
    return path


def test_processes_give_the_rows_of_one_thread(cli, long_search):
    one, two = (cli("periods", long_search, "--jobs", jobs).stdout for jobs in (1, 2))
    assert one == two
    np.testing.assert_allclose(pl.read_csv(two.encode())["period"], 1 + np.arange(250) / 100, 1e-3)


def test_no_worker_outlives_a_killed_command(long_search):
    command = [sys.executable, "-m", "starsieve", "periods", long_search, "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while process.poll() is None and len(psutil.Process(process.pid).children()) < 3:
            time.sleep(0.02)  # for two workers, and the tracker of multiprocessing
        process.kill()
        process.communicate(timeout=60)  # the pipes close only when every child has gone
    assert process.returncode == -9
