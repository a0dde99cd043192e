"""The speed of the features against light-curve, and the time that the commands take."""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness import SHARED, best_time, print_table

# isort: split
from peers import as_arrays, light_curve_features

import starsieve
from starsieve import features

OGLE = SHARED / "data/curves/ogle3.tar.gz"
ONE_STAR = SHARED / "data/formats/curves/ogle/I/OGLE-LMC-CEP-0002.dat"


def command(*arguments):
    program = Path(sys.executable).with_name("starsieve")
    return lambda: subprocess.run([program, *arguments], check=True, capture_output=True)


curves = starsieve.read_curves(OGLE)
arrays = as_arrays(curves)
ours = best_time(lambda: features.extract(curves, "fast", n_jobs=1), 20) / len(curves)
theirs = best_time(lambda: light_curve_features(arrays), 20) / len(curves)
row = [f"{1e6 * ours:.1f} µs", f"{1e6 * theirs:.1f} µs", f"{theirs / ours:.1f}"]
print_table(["`fast`, a star", "light-curve", "ratio"], [row])

with tempfile.TemporaryDirectory() as folder:
    labels = OGLE.with_name("ogle3.labels.csv")
    timed = {
        "--help": (command("--help"), 5),
        "classify, one star": (command("classify", ONE_STAR), 5),
        "classify, ogle3": (command("classify", OGLE), 2),
        "train, ogle3": (command("train", OGLE, "--labels", labels, "-o", f"{folder}/m.sieve"), 1),
    }
    print_table(["command", "seconds"], ([k, f"{best_time(*v):.2f}"] for k, v in timed.items()))
