"""Ten-fold balanced accuracy on real stars, and how well novelty finds other classes.

python benchmarks/curve_accuracy.py [fast] [classic] [cascade] [catalina]
"""

import sys

from harness import SHARED, print_table

# isort: split
import numpy as np
from peers import as_arrays, light_curve_features
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import starsieve
from starsieve import Recipe, tuning
from starsieve.evaluation import evaluate
from starsieve.model.api import make_examples
from starsieve.model.training.fitting import fit
from starsieve.parallel import thread_map
from starsieve.simulation.degrade import less_observed, make_copies
from starsieve.tables import read_labels

CURVES = SHARED / "data/curves"


def read(file, column="label"):
    curves = starsieve.read_curves(CURVES / file)
    return curves, read_labels(CURVES / f"{file.partition('.')[0]}.labels.csv", curves.ids, column)


def fold_models(curves, labels, recipe):
    """For each fold, its model and its test stars."""
    examples = make_examples(curves, labels, recipe)

    def train(fold):
        return fit(examples.take_rows(np.isin(examples.groups, fold[0])), recipe), fold[1]

    return thread_map(train, tuning.folds(labels, 10))


def score(models, curves, labels, others, period):
    """Balanced accuracy, share of stars searched, and the area under novelty's ROC curve."""
    truth, predicted, searched, known, novel = [], [], [], [], []
    for number, (model, test) in enumerate(models):
        results = model.classify(curves.take(test), period)
        truth += labels[test].tolist()
        predicted += results["class"].to_list()
        searched += results["period"].is_not_null().to_list()
        known += results["novelty"].to_list()
        novel += model.classify(others.take(slice(number, None, 10)), period)["novelty"].to_list()
    area = roc_auc_score([0] * len(known) + [1] * len(novel), known + novel)
    accuracy = balanced_accuracy_score(truth, predicted)
    return f"{accuracy:.3f}", f"{np.mean(searched):.1%}", f"{area:.3f}"


def peer_score(curves, tested, labels):
    X, asked = (light_curve_features(as_arrays(stars)) for stars in (curves, tested))
    predicted = np.empty_like(labels)
    for train, test in tuning.folds(labels, 10):
        forest = RandomForestClassifier(300, class_weight="balanced", random_state=0)
        predicted[test] = forest.fit(X[train], labels[train]).predict(asked[test])
    return f"{balanced_accuracy_score(labels, predicted):.3f}"


def fast():
    (curves, labels), (others, _) = read("ogle3.tar.gz"), read("ogle3-other.tar.gz")
    once = np.ones(len(curves), int)
    thinned = make_copies(
        curves, once, 1, lambda star, random: less_observed(star, random, 0.7, 0.5)
    )
    models = fold_models(curves, labels, Recipe())
    whole, _, area = score(models, curves, labels, others, "never")
    thin, *_ = score(models, thinned, labels, others, "never")
    rows = [
        ["whole", whole, peer_score(curves, curves, labels), area],
        ["cropped and thinned", thin, peer_score(curves, thinned, labels), ""],
    ]
    print_table(["test stars", "starsieve", "light-curve and a forest", "novelty"], rows)


def classic():
    curves, labels = read("ogle3.tar.gz")

    def row(name):
        recipes = (Recipe("robust", classifier=name, params=p) for p in ({"augment": 0}, {}))
        return [name, *(f"{evaluate(curves, labels, r).balanced_accuracy:.3f}" for r in recipes)]

    print_table(
        ["classifier", "no copies", "with copies"], map(row, ("knn", "svm", "cart", "forest"))
    )


def cascade():
    (curves, labels), (others, _) = read("ogle3.tar.gz"), read("ogle3-other.tar.gz")
    models = fold_models(curves, labels, Recipe("full"))
    rows = ([w, *score(models, curves, labels, others, w)] for w in ("always", "auto", "never"))
    print_table(["--period", "balanced accuracy", "searched", "novelty"], rows)


def catalina():
    curves, subtypes = read("catalina.parquet", "subtype")
    found = evaluate(curves, subtypes, Recipe("full"), period="always")
    rows = [
        [name, f"{share:.3f}"] for name, share in zip(found.classes, found.sensitivity, strict=True)
    ]
    print_table(["subtype", "sensitivity"], [*rows, ["mean", f"{found.balanced_accuracy:.3f}"]])


PARTS = {part.__name__: part for part in (fast, classic, cascade, catalina)}
for name in sys.argv[1:] or PARTS:
    PARTS[name]()
