import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
import time
from dataclasses import dataclass, field

import polars as pl
import pytest
from curve_files import curve, long_table, rows, write

from starsieve import StarsieveError, load_model
from starsieve.curves import Request
from starsieve.files.frames import write_frames
from starsieve.survey.run import Run
from starsieve.survey.tasks import Classify


@dataclass
class Count:
    """A task that notes the stars it is given, and is interrupted at one of them."""

    stop_at: str = ""
    option: int = 1
    seen: list = field(default_factory=list)
    points = 200

    def settings(self):
        return {"--option": self.option}

    def __call__(self, curves, n_jobs):
        if self.stop_at in curves.ids:
            raise KeyboardInterrupt
        self.seen += curves.ids
        return pl.DataFrame({"id": curves.ids, "n_points": curves.n_points})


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
    assert (output, resumed.tally) == ((interrupted / "out.csv").read_text(), unbroken.tally)
    assert "15" < min(rest.seen) <= "20"
    assert (len(whole.seen), resumed.tally.n_unread) == (30, 1)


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
    assert run(Count(), interrupted).tally.totals["stars"] == 30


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

    long_table(800, 500).write_parquet(tmp_path / "stars.parquet")
    output = write(tmp_path / "out.csv", "earlier")
    call = ["features", tmp_path / "stars.parquet", "--set", "full", "-j1"]
    call += ["--metadata", tmp_path / "periods.csv"]
    write(call[-1], "id,period\n" + "".join(f"{star:05d},1.5\n" for star in range(800)))
    expected = cli(*call).stdout
    call += ["-o", output, "--resume"]

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    assert "free space" in cli(*call, code=2, preexec_fn=limit_files).stderr
    log = tmp_path / ".out.csv.progress-wal"
    for stop, code in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
        size = log.stat().st_size if log.exists() else 0
        command = [sys.executable, "-m", "starsieve", *map(str, call)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not (log.exists() and log.stat().st_size > size + 1e5):
                time.sleep(0.002)
            process.send_signal(stop)
        assert (process.returncode, output.read_text()) == (code, "earlier")
    assert "Resuming" in cli(*call).stderr
    assert output.read_text() == expected
