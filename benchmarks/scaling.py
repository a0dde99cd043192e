"""Big runs: growth of memory and time, a second core, Dask, and kills at random moments."""

import argparse
import io
import os
import random
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from harness import SHARED, print_table, time_and_memory

CATALINA = SHARED / "data/curves/catalina.parquet"
N_STARS = 5385
STARSIEVE = [sys.executable, "-m", "starsieve", "classify", "--quiet"]


def write_input(path, copies):
    import polars as pl

    stars = pl.read_parquet(CATALINA)
    if path.suffix == ".parquet":
        renamed = (stars.lazy().with_columns(pl.col("id") + f"_{n}") for n in range(copies))
        pl.concat(renamed).sink_parquet(path)
        return
    texts = {
        name: star.drop("id").write_csv(separator=" ", include_header=False).encode()
        for (name,), star in stars.group_by("id", maintain_order=True)
    }
    files = ((f"{name}_{n}.dat", text) for n in range(copies) for name, text in texts.items())
    if not path.suffix:
        path.mkdir()
        for name, text in files:
            (path / name).write_bytes(text)
        return
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, text in files:
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))


@cache
def made(work, suffix, copies):
    """Written by another process, since a child's peak memory starts from its parent's."""
    path = work / f"copies{copies}{suffix}"
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_input, path, copies).result()
    os.sync()  # or the first run would share the machine with the writing
    return path


def measure(inputs, *options):
    return time_and_memory("classify", inputs, "-o", inputs.parent / "out.csv", *options)


def best_of_two(inputs, *options):
    """The first run also brings the input into the page cache."""
    return min(measure(inputs, *options) for _ in range(2))


def growth(work, copies):
    rows = []
    for name, suffix in (("Parquet", ".parquet"), ("folder", ""), (".tar.gz", ".tar.gz")):
        (few_s, few_mb), (many_s, many_mb) = (
            best_of_two(made(work, suffix, n), "--period", "never") for n in (copies, 10 * copies)
        )
        seconds = f"{few_s:.1f} → {many_s:.1f} ({many_s / few_s:.1f} times)"
        rows.append([name, seconds, f"{few_mb:.0f} → {many_mb:.0f} ({many_mb / few_mb:.2f} times)"])
    print_table([f"{copies * N_STARS:,} → {10 * copies * N_STARS:,} stars", "s", "MB"], rows)


def cores(work, copies):
    rows = []
    cases = [(".parquet", 10 * copies, "never"), ("", 10 * copies, "never")]
    for suffix, n, period in [*cases, (".parquet", max(copies // 2, 1), "always")]:
        inputs = made(work, suffix, n)
        one, two = (best_of_two(inputs, "--period", period, "--jobs", jobs)[0] for jobs in "12")
        name = f"{n * N_STARS:,} stars, {suffix or 'folder'}, --period {period}"
        rows.append([name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}"])
    print_table(["input", "one core, s", "two cores, s", "ratio"], rows)


@contextmanager
def cluster():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local]
    with ExitStack() as stack:
        for command in ([*dask, "scheduler", "--port", port, *local], worker, worker):
            environment = os.environ | {"POLARS_MAX_THREADS": "1"}
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment)
            stack.enter_context(process)
            stack.callback(process.kill)
        time.sleep(5)
        yield address


def dask(work, copies):
    inputs, output = made(work, ".parquet", copies), work / "out.csv"
    local, expected = measure(inputs, "--period", "always", "--jobs", "2")[0], output.read_bytes()
    with cluster() as address:
        remote = measure(inputs, "--period", "always", "--scheduler", address)[0]
    print_table(
        ["--jobs 2, s", "Dask with two workers, s", "ratio", "same rows"],
        [
            [
                f"{local:.1f}",
                f"{remote:.1f}",
                f"{remote / local:.2f}",
                output.read_bytes() == expected,
            ]
        ],
    )


def kills(work, copies):
    """Twenty runs, each killed at its own random moment and then resumed."""
    inputs, output = made(work, ".parquet", copies), work / "out.csv"
    whole, expected = measure(inputs, "--period", "never")[0], output.read_bytes()
    moments, n_killed, n_equal = random.Random(0), 0, 0
    for _ in range(20):
        output.unlink()
        with subprocess.Popen([*STARSIEVE, inputs, "--period", "never", "-o", output]) as process:
            time.sleep(moments.uniform(0, whole))
            process.kill()
        n_killed += process.returncode != 0
        measure(inputs, "--period", "never", "--resume")
        n_equal += output.read_bytes() == expected
    print_table(["runs", "killed before the end", "equal once resumed"], [[20, n_killed, n_equal]])


def main():
    parts = {part.__name__: part for part in (growth, cores, dask, kills)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(parts)}; by default all")
    parser.add_argument("--copies", type=int, default=8, help="of catalina in the smaller input")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        warm_up = SHARED / "data/curves/ogle3-other.tar.gz"
        subprocess.run([*STARSIEVE, warm_up, "-o", work / "out.csv"], check=True)
        for name in options.parts or parts:
            parts[name](work, options.copies)


if __name__ == "__main__":
    main()
