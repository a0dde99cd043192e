"""Counts, covariates and continuous outcomes against edgeR, limma's voom and glmnet.

    python benchmarks/counts.py [voom] [continuous] [batches] [nulls]

`nulls` takes minutes, and runs only when named. Times are processor times on one thread, from the
counts in memory to the p-values. The peers need `Rscript` on the PATH or in RSCRIPT.
"""

import logging
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from gene_lists import processor_time, times
from harness import SHARED, print_table

# isort: split
import numpy as np
import polars as pl

from starsieve import Recipe, Table, read_table
from starsieve.evaluation import evaluate
from starsieve.model.table_learning import TrainingTable
from starsieve.parallel import set_default_jobs
from starsieve.selection import FTest, Lasso, benjamini_hochberg
from starsieve.tables import read_metadata, transform
from starsieve.tables.facts import as_words, with_facts


def study(name, covariates=(), classes=None):
    """The samples that have reads, a label and every covariate."""
    if name == "airway":
        folder, column = SHARED / "data/formats/tables/genes_in_rows", "dex"
        counts, sheet = folder / "airway_rawcounts.csv", folder / "airway_metadata.csv"
    else:
        folder, column = SHARED / "data/tables/counts", None
        counts, sheet = folder / f"{name}.tsv.gz", folder / f"{name}.samples.csv"
    table = with_facts(read_table(counts, sheet, column), covariates, read_metadata(sheet))
    known = [as_words(table.extras[name]) != "" for name in covariates]
    wanted = np.isin(table.y, classes) if classes else table.y != ""
    return table.take_rows(np.all([wanted, table.X.sum(axis=1) > 0, *known], axis=0))


def in_r(method, table, covariates=(), repeats=1):
    """The peer's time, and its results."""
    y = table.y if table.y.dtype.kind == "f" else np.char.add("is ", table.y)
    samples = pl.DataFrame({name: table.extras[name] for name in covariates} | {"y": y})
    with tempfile.TemporaryDirectory() as folder:
        table.X.tofile(Path(folder, "cells"))
        samples.write_csv(Path(folder, "samples.csv"))
        script = Path(__file__).with_name("counts.R")
        command = [os.environ.get("RSCRIPT", "Rscript"), script, method, folder, *table.X.shape]
        subprocess.run([*map(str, command), str(repeats)], check=True)
        results = np.fromfile(Path(folder, "out"))
    return results[0], results[1:]


def by_ftest(table, covariates):
    """The normalised rows, and their tests."""
    recipe = Recipe(transform="counts", covariates=covariates)
    rows = TrainingTable.of(table, np.arange(len(table)), recipe)
    return rows.table, FTest().test(rows.table.X, rows.table.y, **rows.arguments)


def voom():
    rows = []
    for name, covariates, classes in [
        ("airway", [], None),
        ("airway", ["celltype"], None),
        ("gevers", ["site", "age", "sex"], ["CD", "no"]),
        ("gevers", ["site"], None),
        ("sokol", ["age", "sex"], None),
    ]:
        table = study(name, covariates, classes)
        theirs, results = in_r("voom", table, covariates, 3)
        factors, p_values = np.split(results, [len(table)])
        kept = ~np.isnan(p_values)
        ours = processor_time(lambda t=table, c=covariates: by_ftest(t, c), 5)
        logs, tests = by_ftest(table, covariates)
        if logs.feature_names != np.array(table.feature_names)[kept].tolist():
            raise SystemExit(f"{name}: {len(logs.feature_names)} columns kept, not {kept.sum()}")
        error = np.abs(logs.library_sizes / table.X[:, kept].sum(axis=1) / factors - 1).max()
        found = tests.q_values <= 0.05, benjamini_hochberg(p_values[kept]) <= 0.05
        shared = f"{np.all(found, axis=0).sum()} of {np.any(found, axis=0).sum()}"
        design = f"{name}, {len(set(table.y))} classes" + "".join(f" + {c}" for c in covariates)
        p_error = np.abs(tests.p_values / p_values[kept] - 1).max()
        rows.append(
            [design, kept.sum(), f"{error:.0e}", f"{p_error:.0e}", shared, *times(theirs, ours)]
        )
    titles = ["same columns", "largest error of a factor", "of p", "discoveries shared"]
    print_table(["design", *titles, "edgeR and voom", "ftest", "ratio"], rows)


def continuous():
    rows, ravel, gevers = [], study("ravel"), study("gevers", ["age"])
    for name, table, y in [
        ("ravel, pH", ravel, ravel.y),
        ("gevers, age", gevers, gevers.extras["age"]),
    ]:
        table = transform(replace(table, y=y.astype(float)), "logcpm")
        table = table.take_columns(np.flatnonzero(table.X.std(axis=0)))
        ours = FTest(outcome="numbers").test(table.X, table.y).p_values
        error = np.abs(ours / in_r("limma", table)[1] - 1).max()
        entry = in_r("glmnet", table)[1]
        first = Lasso(20, outcome="numbers").fit(table.X, table.y).order_
        rows.append([name, f"{error:.0e}", np.count_nonzero(entry[first] >= np.sort(entry)[-20])])
    print_table(["outcome", "largest relative error of p", "first 20 among glmnet's"], rows)


def batches(n_tables=10):
    """Noise, in two batches that lean 80 to 20 on the class."""
    random, scores = np.random.default_rng(0), []
    y, names = np.repeat(["a", "b"], 50), [f"g{at}" for at in range(1000)]
    batch = np.repeat(["one", "two", "one", "two"], [40, 10, 10, 40])
    for _ in range(n_tables):
        X = random.normal(size=(100, 1000)) + np.outer(batch == "one", random.normal(size=1000))
        table = Table(X, names, list(map(str, range(100))), y, extras={"batch": batch})
        recipes = (
            Recipe(select="ftest", classifier="logistic", covariates=c) for c in ([], "batch")
        )
        scores.append([evaluate(table, recipe=recipe).balanced_accuracy for recipe in recipes])
    means = [f"{mean:.3f}" for mean in np.mean(scores, axis=0)]
    print_table(["balanced accuracy in noise", "with the batch as a covariate"], [means])


def nulls(n_runs=15):
    """Sixty of gevers's samples with 1,000 reads or more, under labels that mean nothing."""
    whole, random, rows = study("gevers", ["site"]), np.random.default_rng(0), []
    is_stool, y = whole.extras["site"] == "stool", np.repeat(["a", "b"], 30)
    whole.extras["site"] = np.where(is_stool, "stool", "biopsy")
    stool, biopsies = (
        np.flatnonzero(own & (whole.row_sums() >= 1000)) for own in (is_stool, ~is_stool)
    )
    for trial in ("shuffled", "confounded with the site", "thinned fivefold in one class"):
        covariates, tally = ["site"] if "site" in trial else [], np.zeros(3, int)
        for _ in range(n_runs):
            drawn = random.choice(stool, 60, replace=False)
            if covariates:
                drawn[24:54] = random.choice(biopsies, 30, replace=False)
            table = replace(whole.take_rows(drawn), y=y)
            if "thinned" in trial:
                table.X[30:] = random.binomial(table.X[30:].astype(int), 0.2)
            try:
                theirs = benjamini_hochberg(in_r("voom", table, covariates)[1][60:])
            except subprocess.CalledProcessError:  # a sample without reads in the kept columns
                continue
            ours = by_ftest(table, covariates)[1].q_values
            tally += [1, (theirs <= 0.05).any(), (ours <= 0.05).any()]
        rows.append([trial, *tally])
    print_table(["labels", "runs", "with a discovery by voom", "by ftest"], rows)


if __name__ == "__main__":
    set_default_jobs(1)
    logging.disable(logging.WARNING)
    for part in (voom, continuous, batches, nulls):
        if part.__name__ in sys.argv[1:] or (part is not nulls and not sys.argv[1:]):
            part()
