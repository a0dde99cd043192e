"""`starsieve compile`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from starsieve.cli import options
from starsieve.errors import StarsieveError

# Short runs that between them need every usual kernel. The two lists share none.
CURVES = (
    "classify curves --period always --field",
    "describe curves/0.dat",
    "periods curves --frequencies 2",
)
TABLES = (
    "select table.csv --method cmim --keep 5",
    "evaluate table.csv --folds 2",
    "evaluate table.csv --folds 2 --classifier forest",
)


def command(jobs: options.Jobs = None) -> None:
    """Compile for this machine now, so that no later run has to wait.

    In a container or on a cluster, set NUMBA_CACHE_DIR to a folder that the later runs will see.
    """
    from starsieve.cli import console

    console.start(jobs)

    from starsieve.parallel import count_jobs, thread_map

    began, cores = time.monotonic(), str(count_jobs())
    with (
        tempfile.TemporaryDirectory() as folder,
        console.progress("Compiling", len(CURVES + TABLES)) as advance,
    ):

        def run(commands: tuple[str, ...]) -> None:
            for words in commands:
                line = [sys.executable, "-m", "starsieve", *words.split(), "--jobs", cores]
                ended = subprocess.run(line, cwd=folder, capture_output=True, text=True)
                if ended.returncode:
                    raise StarsieveError(f"`starsieve {words}` failed: {ended.stderr.strip()}")
                advance(1)

        _write_inputs(Path(folder))
        thread_map(run, [CURVES, TABLES])
    console.log.info("Compiled in %.0f s.", time.monotonic() - began)


def _write_inputs(folder: Path) -> None:
    """A small field with two eclipsing stars, one of them seen from space; and a small table."""
    import numpy as np

    random = np.random.default_rng(0)
    nights = np.sort(random.uniform(0, 900, 200))
    (folder / "curves").mkdir()
    for star, days in enumerate([nights, np.arange(0, 27, 0.02), *[nights] * 60]):
        eclipses = 0.5 * (days / 2.7 % 1 < 0.08) * (star < 2)
        points = days, random.normal(15 + eclipses, 0.01), np.full(len(days), 0.01)
        np.savetxt(folder / "curves" / f"{star}.dat", np.transpose(points), "%.5f")
    label = np.arange(60) % 2
    rows = np.column_stack([random.normal(label[:, None], size=(60, 80)), label])
    names = ",".join([*(f"x{column}" for column in range(80)), "class"])
    np.savetxt(folder / "table.csv", rows, "%.4g", ",", header=names, comments="")
