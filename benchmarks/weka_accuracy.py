"""Cross-validated accuracy against Weka's recorded results: 10 folds, 5 seeds, empirical priors.

    python benchmarks/weka_accuracy.py [--classifier NAME]... [DATASET]...

The folds differ from Weka's, so our mean is compared with the range of its five seeds.
"""

import argparse
import csv

import harness
import numpy as np

from starsieve import read_table, tuning
from starsieve.ensembles.registry import make_classifier

OUR_NAMES = {
    "NaiveBayes": "bayes",
    "J48": "c45",
    "RandomSubSpace": "subspace",
    "RandomForest": "forest",
}
SEEDS = range(1, 6)


def read(name):
    wide = harness.SHARED / f"data/tables/microarray/{name}.arff.gz"
    return read_table(
        wide if wide.exists() else harness.SHARED / f"data/formats/tables/arff/{name}.arff"
    )


def accuracy(table, name, seed):
    model = make_classifier(name, {}, "empirical", seed, table.nominal)
    held_out = tuning.out_of_fold(model, table.X, table.y, tuning.folds(table.y, 10, seed=seed))
    return np.mean(np.unique(table.y)[held_out.argmax(axis=1)] == table.y)


def compare(record):
    name, table = OUR_NAMES[record["classifier"]], read(record["dataset"])
    ours = [accuracy(table, name, seed) for seed in SEEDS]
    weka = [float(record[f"seed{seed}"]) for seed in SEEDS]
    mean = round(np.mean(ours), 6)
    verdict = "below" if mean < min(weka) else "above" if mean > max(weka) else "within"
    spreads = (f"{np.mean(runs):.3f} ({min(runs):.3f} to {max(runs):.3f})" for runs in (weka, ours))
    return [record["dataset"], name, *spreads, verdict]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("datasets", nargs="*")
    parser.add_argument("--classifier", action="append", choices=OUR_NAMES.values())
    options = parser.parse_args()
    with (harness.SHARED / "expected/weka/accuracy.csv").open() as file:
        records = [
            record
            for record in csv.DictReader(file)
            if (not options.datasets or record["dataset"] in options.datasets)
            and (not options.classifier or OUR_NAMES[record["classifier"]] in options.classifier)
        ]
    header = ["data set", "classifier", "Weka", "starsieve", "against Weka's range"]
    harness.print_table(header, map(compare, records))


if __name__ == "__main__":
    main()
