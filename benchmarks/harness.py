"""What the benchmarks share: where the data is, one-thread timing and Markdown output.

Import it before NumPy, so that the thread limits hold.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("STARSIEVE_SHARED", ROOT.parent / "shared"))


def best_time(function, repeats=5):
    """The least wall time of several calls, in seconds, after one call to warm up."""
    function()
    return min(time_once(function) for _ in range(repeats))


def time_once(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def time_and_memory(*arguments):
    """Seconds and peak megabytes of one starsieve command."""
    command = [sys.executable, "-m", "starsieve", *map(str, arguments), "--quiet"]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, peak_bytes / 1e6


def print_table(header, rows):
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
