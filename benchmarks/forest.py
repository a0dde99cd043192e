"""The random forest against ranger and Intel's: 500 trees, one thread, normal columns.

    python benchmarks/forest.py

It needs R with ranger; set RSCRIPT if Rscript is not on the PATH. Times are processor time for
the whole fit with its out-of-bag error, without reading the table. Intel's forest is timed where
`scikit-learn-intelex` is installed, which needs an x86 processor.
"""

import argparse
import os
import subprocess
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import harness
import numpy as np

from starsieve.classifiers import RandomForest

SHAPES = {"wide": (100, 10_000), "tall": (5_000, 50)}
RANGER = """
given <- commandArgs(TRUE)
size <- as.integer(given[2:5])
cells <- matrix(readBin(given[1], "double", size[1] * (size[2] + 1)), size[1], byrow = TRUE)
y <- factor(cells[, 1])
x <- cells[, -1]
colnames(x) <- paste0("x", seq_len(size[2]))
library(ranger)
for (seed in seq_len(size[4])) {
  took <- system.time(
    fit <- ranger(x = x, y = y, num.trees = size[3], num.threads = 1, seed = seed, verbose = FALSE)
  )
  cat(took[["user.self"]] + took[["sys.self"]], fit$prediction.error, "\\n")
}
"""


def table(n_rows, n_columns):
    """The class is the sign of the sum of five columns and some noise."""
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, n_columns))
    return X, (X[:, :5].sum(axis=1) + random.normal(size=n_rows) > 0).astype(int)


def ranger(X, y, trees, repeats):
    with tempfile.TemporaryDirectory() as folder:
        script, cells = Path(folder, "forest.R"), Path(folder, "cells")
        script.write_text(RANGER)
        np.column_stack([y, X]).tofile(cells)
        command = [os.environ.get("RSCRIPT", "Rscript"), script, cells, *X.shape, trees, repeats]
        printed = subprocess.check_output(list(map(str, command)), text=True)
    return np.loadtxt(printed.splitlines(), ndmin=2)


def timed(make, error_of, X, y, trees, repeats):
    make(20, 0).fit(X, y)
    runs = []
    for seed in range(repeats):
        forest = make(trees, seed)
        start = time.process_time()
        forest.fit(X, y)
        runs.append((time.process_time() - start, error_of(forest)))
    return np.array(runs)


def starsieve(*given):
    def make(trees, seed):
        return RandomForest(trees, priors="empirical", random_state=seed, n_jobs=1)

    return timed(make, lambda forest: forest.oob_error_, *given)


def intel(*given):
    from sklearnex.ensemble import RandomForestClassifier

    def make(trees, seed):
        return RandomForestClassifier(trees, oob_score=True, random_state=seed, n_jobs=1)

    return timed(make, lambda forest: 1 - forest.oob_score_, *given)


def compare(shape, options):
    X, y = table(*SHAPES[shape])
    forests = [starsieve, ranger, *[intel] * bool(find_spec("sklearnex"))]
    runs = {forest.__name__: forest(X, y, options.trees, options.repeats) for forest in forests}
    for name, (seconds, errors) in ((name, own.T) for name, own in runs.items()):
        ratio = seconds.min() / runs["starsieve"][:, 0].min()
        error = f"{errors.mean():.3f} ± {errors.std():.3f}"
        yield ["{:,} x {:,}".format(*X.shape), name, f"{seconds.min():.2f}", f"{ratio:.1f}", error]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--shape", choices=SHAPES)
    parser.add_argument("--trees", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    header = ["table", "forest", "seconds", "times ours", "out-of-bag error"]
    shapes = [options.shape] if options.shape else SHAPES
    harness.print_table(header, (row for shape in shapes for row in compare(shape, options)))


if __name__ == "__main__":
    main()
