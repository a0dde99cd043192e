"""ftest, lasso, boruta, relieff and cfs against limma, glmnet, Boruta and Weka; and `--keep auto`.

    python benchmarks/gene_lists.py [limma] [glmnet] [weka [wide]] [discoveries] [boruta] [panels]

`wide`, `boruta` and `panels` take minutes, and run only when named. Times are processor times on
one thread. The peers need `Rscript` on the PATH or in RSCRIPT, and `java` with the jar in WEKA_JAR.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from harness import SHARED, print_table

# isort: split
import numpy as np

from starsieve import read_table
from starsieve.evaluation import evaluate
from starsieve.model import Recipe
from starsieve.parallel import set_default_jobs
from starsieve.selection import CFS, Boruta, FTest, Lasso, ReliefF

HERE = Path(__file__).parent
MICROARRAYS = SHARED / "data/tables/microarray"
MADELON_TRUE = {28, 48, 64, 105, 128, 153, 241, 281, 318, 336, 338, 378, 433, 442, 451, 453, 455}
MADELON_TRUE |= {472, 475, 493}


@cache
def microarrays():
    return {path.name.split(".")[0]: read_table(path) for path in sorted(MICROARRAYS.iterdir())}


def processor_time(function, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def in_r(method, X, y):
    """The peer's time, and its results."""
    with tempfile.TemporaryDirectory() as folder:
        cells, out = Path(folder, "cells"), Path(folder, "out")
        np.column_stack([X, np.unique(y, return_inverse=True)[1]]).T.tofile(cells)
        script = HERE / "selector_peers.R"
        command = [os.environ.get("RSCRIPT", "Rscript"), script, method, cells, *X.shape, out]
        subprocess.run(list(map(str, command)), check=True)
        results = np.fromfile(out)
    return results[0], results[1:]


def times(theirs, ours):
    return [f"{1e3 * theirs:,.0f} ms", f"{1e3 * ours:,.1f} ms", f"{theirs / ours:.1f}x"]


def limma():
    """With three classes, limma's F is approximate for a column with gaps, so those are apart."""
    rows = []
    for name, table in microarrays().items():
        X, y = table.X, table.y
        theirs, results = in_r("limma", X, y)
        ours = processor_time(lambda X=X, y=y: FTest().fit(X, y).tests_.q_values, 10)
        plain, trend = (FTest(trend=trend).fit(X, y).tests_ for trend in (False, True))
        errors = np.array([plain.p_values, trend.p_values, plain.q_values]) / results.reshape(3, -1)
        errors, whole = np.abs(errors - 1), ~np.isnan(X).any(axis=0)
        gappy = "" if whole.all() else f"{np.median(errors[0, ~whole]):.0e}"
        largest = [f"{error:.0e}" for error in errors[:, whole].max(axis=1)]
        rows.append([name, *largest, gappy, *times(theirs, ours)])
    titles = ["largest relative error of p", "with a trend", "of q", "median, with gaps"]
    print_table(["set", *titles, "limma", "ftest", "ratio"], rows)


def glmnet():
    rows = []
    for name, table in microarrays().items():
        X, y = np.where(np.isnan(table.X), np.nanmean(table.X, axis=0), table.X), table.y
        theirs, entry = in_r("glmnet", X, y)
        lasso = Lasso(k=None)
        ours = processor_time(lambda X=X, y=y, lasso=lasso: lasso.fit(X, y), 3)
        shared = np.count_nonzero(entry[lasso.order_[:50]] >= np.sort(entry)[-50])
        rows.append(
            [name, len(lasso.order_), np.count_nonzero(entry), shared, *times(theirs, ours)]
        )
    titles = ["columns on the path", "on glmnet's", "first 50 among glmnet's"]
    print_table(["set", *titles, "glmnet", "lasso", "ratio"], rows)


def weka():
    small = ("ionosphere", "iris", "labor", "soybean", "vote")
    files = [SHARED / f"data/formats/tables/arff/{name}.arff" for name in small]
    wide = ("Colon", "CNS", "SRBCT", "Lymphoma") if "wide" in sys.argv else ("Colon",)
    files += [MICROARRAYS / f"{name}.arff.gz" for name in wide]
    jar = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
    output = subprocess.check_output(["java", "-cp", jar, HERE / "WekaSelectors.java", *files])
    answers, rows = map(json.loads, output.splitlines()), []
    for file, scores, subset, merit in zip(files, answers, answers, answers, strict=True):
        table = read_table(file)
        relief = ReliefF(k=1, categorical_features=table.nominal).fit(table.X, table.y)
        error = np.abs(relief.ranking_scores_ - np.array(scores)[relief.ranking_]).max()
        cfs = CFS(categorical_features=table.nominal).fit(table.X, table.y)
        sizes = [len(subset), len(cfs.order_), len(set(subset).intersection(cfs.order_))]
        merits = [f"{merit:.6f}", f"{cfs.merit_:.6f}"]
        rows.append([file.name.split(".")[0], f"{error:.0e}", *sizes, *merits])
    titles = ["Weka's subset", "cfs's", "in both", "Weka's merit", "cfs's"]
    print_table(["set", "largest error of relieff", *titles], rows)


def discoveries(n_tables=100):
    random, found = np.random.default_rng(0), []
    y, patients = np.arange(60) % 2, np.arange(100) // 5
    for _ in range(n_tables):
        X = random.normal(size=(60, 3000))
        X[y == 1, :40] += 1.2
        kept = FTest(fdr=0.1).fit(X, y).order_
        noise = random.normal(size=(20, 3000))[patients] + random.normal(size=(100, 3000))
        null = [len(FTest(fdr=0.1).fit(noise, patients % 2, by).order_) for by in (patients, None)]
        found.append([(kept >= 40).sum() / max(len(kept), 1), (kept < 40).sum() / 40, *null])
    titles = ["false share", "true ones found", "in noise, by patient", "in noise, by row"]
    print_table(titles, [[f"{mean:.3f}" for mean in np.mean(found, axis=0)]])


def boruta():
    table = read_table(SHARED / "data/tables/nips2003/madelon_train.data.gz")
    Boruta(max_rounds=1, n_estimators=1).fit(table.X, table.y)  # compiles, if it must
    selector = Boruta()
    ours = processor_time(lambda: selector.fit(table.X, table.y), 1)
    theirs, confirmed = in_r("boruta", table.X, table.y)
    both = {"Boruta": (np.flatnonzero(confirmed), theirs), "boruta": (selector.order_, ours)}
    rows = [
        [name, len(MADELON_TRUE & set(kept)), len(set(kept) - MADELON_TRUE), f"{seconds:.1f} s"]
        for name, (kept, seconds) in both.items()
    ]
    print_table(["madelon", "of the 20 true columns", "others", "time"], rows)


def panels():
    """The panel's size on all rows; the scores are of ten outer folds, each with its own panel."""
    rows = []
    for name, table in microarrays().items():
        recipes = Recipe(classifier="logistic"), Recipe("fast", "lasso", "auto", None, "logistic")
        scores = [evaluate(table, recipe=recipe).balanced_accuracy for recipe in recipes]
        rows.append([name, len(Lasso(k="auto").fit(table.X, table.y).order_), *scores])
    sizes, *scores = np.array([row[1:] for row in rows]).T
    rows.append(["median size, mean scores", np.median(sizes), *np.mean(scores, axis=1)])
    shown = [[name, f"{size:.0f}", f"{a:.3f}", f"{b:.3f}"] for name, size, a, b in rows]
    print_table(["set", "panel", "logistic on all", "on lasso --keep auto"], shown)


if __name__ == "__main__":
    set_default_jobs(1)
    quick = (limma, glmnet, weka, discoveries)
    for part in (*quick, boruta, panels):
        if part.__name__ in sys.argv[1:] or (part in quick and not sys.argv[1:]):
            part()
