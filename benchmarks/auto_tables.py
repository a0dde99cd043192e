"""The default classifier on wide tables, against scikit-learn's forest and logistic regression.

    python benchmarks/auto_tables.py                  # everything
    python benchmarks/auto_tables.py microarray       # or nips, or names: Colon dexter

Microarray sets are cross-validated, every method on the same folds. NIPS 2003 sets are trained on
the training set and scored on the validation set.
"""

import argparse
import time

import harness
import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from starsieve import read_table, tuning
from starsieve.classifiers import Auto

TABLES = harness.SHARED / "data/tables"
MICROARRAY = sorted(path.name.split(".")[0] for path in TABLES.glob("microarray/*.arff.gz"))
NIPS = ["arcene", "madelon", "dexter", "dorothea"]
HEADER = ["auto", "forest", "logistic", "auto's fit (s)"]


def contestants(X, jobs):
    """Each class counts the same for all three."""
    scaler = StandardScaler(with_mean=not sparse.issparse(X))
    forest = RandomForestClassifier(300, class_weight="balanced", random_state=0, n_jobs=jobs)
    return [
        Auto(n_jobs=jobs),
        make_pipeline(SimpleImputer(), forest),
        make_pipeline(
            SimpleImputer(), scaler, LogisticRegression(max_iter=5000, class_weight="balanced")
        ),
    ]


def contest(X, y, asked, jobs):
    """Each contestant's predictions, and the time that `auto` took to fit."""
    auto, *peers = contestants(X, jobs)
    start = time.perf_counter()
    auto.fit(X, y)
    seconds = time.perf_counter() - start
    classes, codes = np.unique(y, return_inverse=True)  # the forest cannot weigh a class named "1"
    theirs = [classes[peer.fit(X, codes).predict(asked)] for peer in peers]
    return [auto.predict(asked), *theirs], seconds


def microarray(name, options):
    table = read_table(TABLES / f"microarray/{name}.arff.gz")
    predicted, times = np.tile(table.y, (3, 1)), []
    for train, test in tuning.folds(table.y, options.folds, seed=options.seed):
        predicted[:, test], seconds = contest(
            table.X[train], table.y[train], table.X[test], options.jobs
        )
        times.append(seconds)
    return [*(balanced_accuracy_score(table.y, each) for each in predicted), np.median(times)]


def nips(name, options):
    train, valid = (
        read_table(f"{stem}.data.gz", labels=f"{stem}.labels")
        for stem in (TABLES / f"nips2003/{name}_{part}" for part in ("train", "valid"))
    )
    predicted, seconds = contest(train.X, train.y, valid.X, options.jobs)
    return [*(100 - 100 * balanced_accuracy_score(valid.y, each) for each in predicted), seconds]


def report(title, names, measure, digits, options):
    def rows():
        results = []
        for name in [*names, "mean"]:
            results.append(np.mean(results, axis=0) if name == "mean" else measure(name, options))
            *scores, seconds = results[-1]
            yield [name, *(f"{score:.{digits}f}" for score in scores), f"{seconds:.1f}"]

    if names:
        harness.print_table([title, *HEADER], rows())


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=["microarray", "nips"])
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    if unknown := set(options.parts) - {"microarray", "nips", *MICROARRAY, *NIPS}:
        parser.error(f"no such part: {', '.join(unknown)}")

    def asked(family, names):
        return [name for name in names if {family, name} & set(options.parts)]

    report("balanced accuracy", asked("microarray", MICROARRAY), microarray, 3, options)
    report("balanced error (%)", asked("nips", NIPS), nips, 1, options)


if __name__ == "__main__":
    main()
