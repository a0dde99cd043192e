"""How long `classify` takes for one star, the first time and later, against the bare imports.

python benchmarks/first_run.py [--later-only]
"""

import os
import subprocess
import sys
import tempfile

from harness import SHARED, best_time, print_table, time_once

STAR = SHARED / "data/formats/curves/ogle/I/OGLE-LMC-CEP-0002.dat"
CLASSIFY = "-m", "starsieve", "classify", STAR


def python(*arguments, **variables):
    environment = os.environ | variables
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)


def bare_imports():
    return best_time(lambda: python("-c", "import numba, numpy, polars, typer, rich.console"), 3)


def first_run():
    with tempfile.TemporaryDirectory() as cache:
        empty = {"NUMBA_CACHE_DIR": cache, "NUMBA_CACHE_LOCATOR_CLASSES": ""}
        return time_once(lambda: python(*CLASSIFY, **empty))


def later_run():
    return best_time(lambda: python(*CLASSIFY), 3)


if __name__ == "__main__":
    imports = bare_imports()
    times = {} if "--later-only" in sys.argv else {"first": first_run()}
    times["later"] = later_run()
    rows = ([name, f"{own:.2f}", f"{own / imports:.1f}"] for name, own in times.items())
    print_table(["run", "seconds", "times the imports"], rows)
