"""The selectors against praznik and scikit-learn, and the memory of `select` on dorothea.

    python benchmarks/selection.py [praznik] [infogain] [memory]

praznik needs `Rscript` on the PATH, or its path in the variable RSCRIPT.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import SHARED, best_time, print_table, time_and_memory

# isort: split
import numpy as np

K = 50
REPEATS = 3
SHAPES = (100, 10_000), (6_000, 5_000)
METHODS = "CMIM", "MRMR", "JMI"
RSCRIPT = os.environ.get("RSCRIPT", "Rscript")


def three_valued(n_rows, n_columns):
    """Uniform noise, but for one column in fifty that follows the class in part of the rows."""
    random = np.random.default_rng(0)
    y = random.integers(2, size=n_rows)
    X = random.integers(3, size=(n_rows, n_columns))
    for column in range(0, n_columns, 50):
        follows = random.random(n_rows) < random.uniform(0.05, 0.4)
        X[follows, column] = 2 * y[follows]
    return X, y


def has_praznik():
    command = [RSCRIPT, "-e", "library(praznik)"]
    return (
        bool(shutil.which(RSCRIPT)) and not subprocess.run(command, capture_output=True).returncode
    )


def run_praznik(X, y):
    """Each method's time and picks."""
    with tempfile.TemporaryDirectory() as folder:
        cells = Path(folder, "cells")
        np.column_stack([X, y]).astype(np.int8).T.tofile(cells)
        script = Path(__file__).with_name("praznik.R")
        command = [RSCRIPT, script, cells, *X.shape, K, REPEATS]
        lines = subprocess.check_output(list(map(str, command)), text=True).splitlines()
    return {name: (float(t), list(map(int, picks))) for name, t, *picks in map(str.split, lines)}


def fit_time(selector, X, y):
    return best_time(lambda: selector.fit(X, y), REPEATS)


def selector(method):
    from starsieve import selection

    return getattr(selection, method)(k=K, discretizer=None, n_jobs=1)


def praznik():
    rows, ratios = [], []
    for shape in SHAPES:
        X, y = three_valued(*shape)
        forms = [X, np.asfortranarray(X), X.astype(float), np.asfortranarray(X, float)]
        for name, (theirs, picks) in run_praznik(X, y).items():
            own = selector(name)
            ours = [fit_time(own, form, y) for form in forms]
            ratios.append([theirs / seconds for seconds in ours])
            times = [f"{1e3 * t:.1f} ms ({theirs / t:.1f}x)" for t in ours]
            same = "yes" if own.order_.tolist() == picks else "NO"
            rows.append(
                [name, f"{shape[0]:,} x {shape[1]:,}", f"{1e3 * theirs:.0f} ms", *times, same]
            )
    means = np.exp(np.log(ratios).mean(axis=0))
    rows.append(["geometric mean", "", "", *(f"{mean:.1f}x" for mean in means), ""])
    titles = ["int64, C order", "int64, F order", "float64, C order", "float64, F order"]
    print_table([f"k = {K}", "table", "praznik", *titles, "same picks"], rows)


def infogain():
    from sklearn.feature_selection import mutual_info_classif

    from starsieve.selection import InfoGain

    random = np.random.default_rng(0)
    y = random.integers(2, size=100)
    X = random.normal(size=(100, 10_000))
    X[:, ::50] += y[:, None]
    start = time.perf_counter()
    mutual_info_classif(X, y, random_state=0, n_jobs=1)
    theirs = time.perf_counter() - start
    ours = fit_time(InfoGain(n_jobs=1), X, y)
    print_table(
        ["100 x 10,000 numeric", "mutual_info_classif", "InfoGain with MDL", "ratio"],
        [["fit", f"{theirs:.1f} s", f"{1e3 * ours:.1f} ms", f"{theirs / ours:.0f}x"]],
    )


def memory():
    """A child's peak starts from its parent's size, so this runs before the heavy imports."""
    dorothea = SHARED / "data/tables/nips2003/dorothea_train.data.gz"
    rows = []
    for method in ("infogain", "fcbf", "cmim", "mrmr", "jmi", "forest-gini"):
        command = ["select", dorothea, "--method", method, "--jobs", "1"]
        time_and_memory(*command)  # compiles, if it must
        seconds, megabytes = time_and_memory(*command)
        rows.append([method, f"{seconds:.1f} s", f"{megabytes:.0f} MB"])
    print_table(["select on dorothea, 800 x 100,000", "whole command", "peak memory"], rows)


if __name__ == "__main__":
    for part in (memory, praznik, infogain):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
