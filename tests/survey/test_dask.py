import itertools
import os
import signal
import socket
import sys
from subprocess import PIPE, Popen

import pandas as pd
import polars as pl
import pytest
from curve_files import curve, long_table, rows, write, write_tar
from polars.testing import assert_frame_equal

import starsieve
from starsieve.curves import Request
from starsieve.survey import classify_partition, cluster, partitions, tasks
from starsieve.survey.run import Run

distributed = pytest.importorskip("distributed")


def test_a_cluster_that_loses_a_worker_gives_the_rows_of_a_local_run(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "CHEAP", 400)
    long_table(100).write_csv(tmp_path / "long.csv")
    write_tar(tmp_path / "a.tar.gz", {f"t{n}.dat": rows(curve(n)) for n in range(40)})
    for n in range(80):
        write(tmp_path / f"f{n}.dat", rows(curve(n)))
    task = tasks.Classify(starsieve.load_model(), "never")
    local = pl.concat(Run(task, [str(tmp_path)], Request()).stream(lambda n: None))

    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as workers,
        distributed.Client(workers) as client,
    ):
        victim = min(client.run(os.getpid).values())
        steps = itertools.count()
        run = Run(task, [str(tmp_path)], Request(), workers.scheduler_address)
        frames = list(run.stream(lambda n: next(steps) == 15 and os.kill(victim, signal.SIGKILL)))
        assert sum(run.each_batch(len)) == 220
    assert len(frames) > 30
    assert_frame_equal(pl.concat(frames), local, check_exact=True)


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(starsieve.StarsieveError, match="no scheduler answers"):
            list(cluster.on_cluster(len, [], address))


def test_a_scheduler_without_starsieve_is_named():
    source = (
        "import sys, distributed; sys.modules['starsieve'] = None\n"
        "with distributed.LocalCluster(0, host='127.0.0.1', dashboard_address='127.0.0.1:0') as c:"
        " print(c.scheduler_address, flush=True); sys.stdin.read()"
    )
    with Popen([sys.executable, "-c", source], stdin=PIPE, stdout=PIPE, text=True) as scheduler:
        address = scheduler.stdout.readline().strip()
        with pytest.raises(starsieve.StarsieveError, match="scheduler cannot import starsieve"):
            list(cluster.on_cluster(len, [], address))


def test_map_partitions_over_a_bag(tmp_path):
    from dask import bag

    for n in range(12):
        write(tmp_path / f"{n}.dat", rows(curve(n)))
    pieces = bag.from_sequence(partitions(tmp_path, points=200), npartitions=2)
    frames = pieces.map_partitions(classify_partition, period="never").compute(scheduler="threads")
    expected = starsieve.classify(starsieve.read_curves(tmp_path), period="never")
    assert_frame_equal(pl.concat(frames), expected)


def test_a_pandas_partition_gives_a_pandas_frame_even_when_empty():
    table = pd.DataFrame(long_table(3).to_dict(as_series=False))
    full, empty = (classify_partition(part, period="never") for part in (table, table[:0]))
    expected = starsieve.classify(starsieve.read_curves(table), period="never")
    assert full["probability"].tolist() == expected["probability"].to_list()
    assert (len(empty), list(empty.columns)) == (0, expected.columns)
