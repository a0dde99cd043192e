"""What the benchmarks share: where the data is, one-thread timing and Markdown output.

Import it before NumPy, so that the thread limits hold.
"""

import os
import resource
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
    # A child's peak starts at its parent's size, so a small process stands between.
    printed = subprocess.check_output([sys.executable, __file__, *command])
    return tuple(map(float, printed.split()))


def print_table(header, rows):
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


if __name__ == "__main__":
    seconds = time_once(lambda: subprocess.check_call(sys.argv[1:], stdout=subprocess.DEVNULL))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
