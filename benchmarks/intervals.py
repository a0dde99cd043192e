"""How often the 95% interval of balanced accuracy holds the truth, in simulation.

    python benchmarks/intervals.py [TABLES]

The truth is the score, on 4,000 new rows, of the model trained on the whole small table.
"""

import sys

from harness import print_table

# isort: split
import numpy as np

from starsieve import Recipe, Table, train
from starsieve.evaluation import Evaluation, evaluate
from starsieve.parallel import set_default_jobs

SELECTING = Recipe(select="ftest", keep=10, classifier="bayes")
PLAIN = Recipe(classifier="bayes")
# Patients in each class, rows a patient, columns, their shift, and the recipe.
SETTINGS = {
    "noise": ((15, 15), 1, 200, 0, SELECTING),
    "weak": ((20, 20), 1, 200, 0.8, SELECTING),
    "strong": ((15, 15), 1, 200, 1.6, SELECTING),
    "uneven": ((32, 8), 1, 200, 1.0, SELECTING),
    "three classes": ((12, 12, 12), 1, 20, 0.8, PLAIN),
    "noise, 5 rows a patient": ((10, 10), 5, 200, 0, SELECTING),
    "weak, 5 rows a patient": ((10, 10), 5, 20, 0.8, PLAIN),
}


def simulate(random, sizes, n_each, n_columns, shift):
    """The first ten columns differ by class. A patient's rows share 70% of their variance."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    patients = np.repeat(np.arange(len(y)), n_each)
    X = random.normal(0, 0.7**0.5, (len(y), n_columns))[patients]
    X += random.normal(0, 0.3**0.5, X.shape)
    X[:, :10] += shift * y[patients, None]
    names, ids = list(map(str, range(n_columns))), list(map(str, range(len(X))))
    return Table(X, names, ids, y[patients].astype(str)), patients


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def coverage(random, sizes, n_each, n_columns, shift, recipe, n_tables):
    many = [4000 // len(sizes)] * len(sizes)
    new, _ = simulate(random, many, 1, n_columns, shift)
    results = []
    for _ in range(n_tables):
        table, patients = simulate(random, sizes, n_each, n_columns, shift)
        model = train(table, recipe=recipe, groups=patients)
        columns = list(map(int, model.feature_names))
        hits = model.predictor.predict_proba(new.X[:, columns]).argmax(axis=1) == new.y.astype(int)
        scores = evaluate(table, recipe=recipe, groups=patients)
        as_independent = Evaluation(*list(vars(scores).values())[:5])

        test, patients = simulate(random, sizes, n_each, n_columns, shift)
        answers = model.predictor.predict_proba(test.X[:, columns])
        truth, predicted = test.y.astype(int), answers.argmax(axis=1)
        tested = Evaluation(model.classes, test.ids, truth, answers, predicted, groups=patients)
        each = (scores, as_independent, tested)
        covered = [holds(one.balanced_accuracy_interval, hits.mean()) for one in each]
        results.append([hits.mean(), np.ptp(scores.balanced_accuracy_interval), *covered])
    return np.mean(results, axis=0)


if __name__ == "__main__":
    set_default_jobs(1)
    n_tables, random = int(sys.argv[1]) if sys.argv[1:] else 200, np.random.default_rng(1)
    titles = ["mean truth", "width", "held, 10 folds", "if rows were independent", "on a test set"]
    rows = (
        [name, *(f"{value:.3f}" for value in coverage(random, *setting, n_tables))]
        for name, setting in SETTINGS.items()
    )
    print_table(["table", *titles], rows)
