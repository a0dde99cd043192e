"""How long `classify` takes for one star, the first time and later, against the bare imports.

python benchmarks/first_run.py [--later-only]
"""

import os
import subprocess
import sys
import tempfile
import time

from harness import SHARED, print_table

STAR = SHARED / "data/formats/curves/ogle/I/OGLE-LMC-CEP-0002.dat"
CLASSIFY = "-m", "starsieve", "classify", STAR


def seconds(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
imports = min(seconds("-c", "import numba, numpy, polars, typer, rich.console") for _ in range(3))
with tempfile.TemporaryDirectory() as cache:
    times = {}
    if "--later-only" not in sys.argv:
        os.environ["NUMBA_CACHE_DIR"] = cache
        os.environ.pop("NUMBA_CACHE_LOCATOR_CLASSES", None)
        times["first"] = seconds(*CLASSIFY)
    times["later"] = min(seconds(*CLASSIFY) for _ in range(3))
rows = ([name, f"{own:.2f}", f"{own / imports:.1f}"] for name, own in times.items())
print_table(["run", "seconds", "times the imports"], rows)
