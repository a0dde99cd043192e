import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
import time
from dataclasses import dataclass, field

import numpy as np
import polars as pl
import pytest
from curve_files import curve, long_table, rows, write

from starsieve import StarsieveError, load_model
from starsieve.curves import Request
from starsieve.files.frames import write_frames
from starsieve.survey.run import Run
from starsieve.survey.settings import differences
from starsieve.survey.tasks import Classify


@dataclass
class Count:
    """A task that notes the stars it is given, and is interrupted at one of them."""

    stop_at: str = ""
    option: int = 1
    seen: list = field(default_factory=list)
    points: int = 200
    extra: bool = False

    def settings(self):
        return {"--option": self.option}

    def __call__(self, curves, n_jobs):
        if self.stop_at in curves.ids:
            raise KeyboardInterrupt
        self.seen += curves.ids
        new = {"new": np.ones(len(curves), int)} if self.extra else {}
        ids, ends = pl.Series(curves.ids, dtype=pl.String), np.append(0, curves.value)
        last = ends[curves.offsets[1:]] * (curves.n_points > 0)
        return pl.DataFrame({"id": ids, "n_points": curves.n_points, **new, "last": last})


def run(task, folder, resume=False, band=None):
    output = folder / "out.csv"
    job = Run(task, [str(folder)], Request(band), written=[output])
    with job.saved(output, resume, lambda n: None) as frames:
        write_frames(frames, output)
    return job


@pytest.fixture
def interrupted(tmp_path):
    write(tmp_path / "00.dat", "")
    for star in range(1, 30):
        write(tmp_path / f"{star:02d}.dat", rows(curve(star)))
    write(tmp_path / "out.csv", "earlier")
    with pytest.raises(KeyboardInterrupt):
        run(Count(stop_at="20"), tmp_path)
    assert (tmp_path / "out.csv").read_text() == "earlier"
    return tmp_path


def test_a_resumed_run_does_only_the_rest_and_equals_an_unbroken_one(interrupted):
    rest, whole = Count(), Count()
    resumed = run(rest, interrupted, resume=True)
    output = (interrupted / "out.csv").read_text()
    assert not list(interrupted.glob(".*"))
    unbroken = run(whole, interrupted)
    assert (output, resumed.summary) == ((interrupted / "out.csv").read_text(), unbroken.summary)
    assert "15" < min(rest.seen) <= "20"
    assert (len(whole.seen), resumed.summary.n_unread) == (30, 1)


@pytest.mark.parametrize("sizes", [(100, 700), (700, 100), (10**6, 200), (350, 350)])
def test_other_partitions_keep_the_finished_stars_and_miss_none(tmp_path, sizes):
    for folder in "ab":  # each id twice, with as many points
        for star in range(15):
            seed = star + 100 * (folder == "b")
            write(tmp_path / folder / f"{star:02d}{'x' * (seed == 111)}.dat", rows(curve(seed)))
    unbroken = run(Count(), tmp_path)
    expected = (tmp_path / "out.csv").read_text()
    tasks = Count("13"), Count("11x", points=sizes[0]), Count(points=sizes[1])
    for task in tasks[:2]:
        with pytest.raises(KeyboardInterrupt):
            run(task, tmp_path, resume=True)
    assert run(tasks[2], tmp_path, resume=True).summary == unbroken.summary
    assert (tmp_path / "out.csv").read_text() == expected
    assert len(tasks[0].seen) >= 10
    assert len(tasks[2].seen) <= (20 if sizes[0] == 10**6 else 10)


def test_progress_of_format_1_resumes_with_new_columns(interrupted):
    with contextlib.closing(sqlite3.connect(interrupted / ".out.csv.progress")) as store:
        store.executescript(
            "CREATE TABLE old AS SELECT stars, tally, frame FROM parts; DROP TABLE parts;"
            "ALTER TABLE old RENAME TO parts; PRAGMA user_version = 1;"
        )
    before = (interrupted / ".out.csv.progress").read_bytes()
    with pytest.raises(StarsieveError, match="cannot resume"):
        run(Count(option=2), interrupted, resume=True)
    assert (interrupted / ".out.csv.progress").read_bytes() == before
    run(rest := Count(points=550, extra=True), interrupted, resume=True)
    results = pl.read_csv(interrupted / "out.csv")
    assert results.columns == ["id", "n_points", "new", "last"]
    assert results["id"].to_list() == list(range(30))
    assert results["new"].count() == len(rest.seen) < 15


def test_options_that_a_release_lacked_count_as_not_given():
    now = {"--field": False, "--classes": None, "--noise": False, "--match": 1.5}
    assert differences('{"--noise": null, "--one-star": true}', now) == [
        "--noise (was not given, is False)",
        "--match (was not given, is 1.5)",
        "--one-star (was True, is not given)",
    ]


def test_columns_that_only_late_partitions_have_are_written(interrupted):
    class Late(Count):
        def __call__(self, curves, n_jobs):
            return Count(extra="29" in curves.ids)(curves, n_jobs)

    run(Late(), interrupted)
    streamed = Run(Late(), [f"{interrupted}/*.dat"], Request()).stream(lambda n: None)
    for results in (pl.concat(streamed), pl.read_csv(interrupted / "out.csv")):
        assert results.columns == ["id", "n_points", "new", "last"]
        assert results["new"][[0, -1]].to_list() == [None, 1]


def test_a_task_learns_from_the_whole_input_before_it_resumes(interrupted):
    class Learning(Count):
        def prepare(self, each_batch):
            return Count(option=sum(each_batch(len)))

    task = run(Learning(), interrupted, resume=True).task
    assert (task.option, len(task.seen) < 15) == (30, True)


def test_changes_are_named_and_the_progress_is_kept(interrupted):
    with pytest.raises(StarsieveError, match=r"--option \(was 1, is 2\); --band \(was not given"):
        run(Count(option=2), interrupted, resume=True, band="V")
    write(interrupted / "03.dat", rows(curve(n=20)))
    (interrupted / "04.dat").rename(interrupted / "99.dat")
    with pytest.raises(StarsieveError, match=r"new .*99.dat; missing .*04.dat; changed .*03.dat"):
        run(Count(), interrupted, resume=True)


def test_progress_of_another_version_or_damaged(interrupted):
    saved = interrupted / ".out.csv.progress"
    with contextlib.closing(sqlite3.connect(saved)) as store:
        store.execute("PRAGMA user_version = 99")
    with pytest.raises(StarsieveError, match="version of starsieve"):
        run(Count(), interrupted, resume=True)
    write(saved, "nonsense" * 500)
    with pytest.raises(StarsieveError, match="progress is damaged"):
        run(Count(), interrupted, resume=True)
    assert run(Count(), interrupted).summary.totals["stars"] == 30


def test_two_runs_on_one_output_do_not_mix(interrupted):
    first = Run(Count(), [str(interrupted / "01.dat")], Request())
    with first.saved(interrupted / "out.csv", False, lambda n: None) as frames:
        with pytest.raises(StarsieveError, match="another run is writing"):
            run(Count(), interrupted)
        assert pl.concat(frames)["id"].to_list() == ["01"]


def test_a_model_is_known_by_its_content(tmp_path):
    model = load_model()
    model.save(tmp_path / "copy.sieve")
    one, same = (Classify(load_model(tmp_path / "copy.sieve")).settings() for _ in range(2))
    other = load_model(tmp_path / "copy.sieve")
    other.classes.reverse()
    assert one == same != Classify(other).settings()


@pytest.mark.skipif(os.name != "posix", reason="needs signals and limits")
def test_a_kill_ctrl_c_and_a_full_disk(tmp_path, cli):
    import resource

    long_table(2400, 500).write_parquet(tmp_path / "stars.parquet")
    output = write(tmp_path / "out.csv", "earlier")
    call = ["features", tmp_path / "stars.parquet", "--set", "full", "-j1"]
    call += ["--metadata", tmp_path / "periods.csv"]
    write(call[-1], "id,period\n" + "".join(f"{star:05d},1.5\n" for star in range(2400)))
    expected = cli(*call).stdout
    call += ["-o", output, "--resume"]

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    def heed_ctrl_c():  # a shell makes its background jobs ignore it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    assert "free space" in cli(*call, code=2, preexec_fn=limit_files).stderr
    log = tmp_path / ".out.csv.progress-wal"
    for stop, code in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        size = log.stat().st_size if log.exists() else 0
        command = [sys.executable, "-m", "starsieve", *map(str, call)]
        with subprocess.Popen(
            command, stderr=subprocess.DEVNULL, preexec_fn=heed_ctrl_c
        ) as process:
            while process.poll() is None and not (log.exists() and log.stat().st_size > size + 1e5):
                time.sleep(0.002)
            process.send_signal(stop)
        assert (process.returncode, output.read_text()) == (code, "earlier")
    assert "Resuming" in cli(*call).stderr
    assert output.read_text() == expected
