"""Score a recipe, or a trained model, on rows that it has not seen."""

import logging
from collections.abc import Callable

import numpy as np
import polars as pl

from starsieve import tuning
from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.evaluation.metrics import NO_CLASS, Evaluation
from starsieve.model import Model, Recipe
from starsieve.model.api import Labels, make_examples
from starsieve.model.predictions import ABSTAINED, NOT_VARIABLE
from starsieve.model.sieve import check_period
from starsieve.model.training.examples import Examples, class_codes, sort_classes
from starsieve.parallel import thread_imap
from starsieve.tables import Table

log = logging.getLogger(__name__)


def evaluate(
    data: LightCurves | Table,
    labels: Labels = None,
    recipe: Recipe | None = None,
    *,
    folds: int = 10,
    repeats: int = 1,
    period: str = "auto",
    metadata: pl.DataFrame | None = None,
    groups: Labels = None,
) -> Evaluation:
    """Cross-validate what `train` would do with the same arguments."""
    recipe = recipe or Recipe()
    examples = make_examples(data, labels, recipe, metadata, groups)
    return cross_validate(examples, recipe, folds, repeats, period)


def cross_validate(
    examples: Examples,
    recipe: Recipe,
    folds: int = 10,
    repeats: int = 1,
    period: str = "auto",
    advance: Callable[[int], None] = lambda folds: None,
) -> Evaluation:
    """Learn everything anew in each fold. Copies go with their star, and are never scored."""
    from starsieve.model.training.fitting import fit

    check_period(period)
    classes = examples.classes
    tasks = [
        (repeat, train, test[examples.scored[test]])
        for repeat in range(repeats)
        for train, test in tuning.folds(
            examples.labels, folds, examples.groups, recipe.seed + repeat
        )
    ]

    def run(task: tuple[int, Integers, Integers]) -> tuple[Floats, Integers, Mask]:
        _, train, test = task
        probabilities = np.zeros((len(test), len(classes)))
        if len(known := np.unique(examples.labels[train])) == 1:
            probabilities[:, classes.index(known[0])] = 1
            return probabilities, probabilities.argmax(axis=1), np.zeros(len(test), bool)
        model = fit(examples.take_rows(train), recipe, period, only_to_score=True)
        sifting = model.sift_rows(examples.table.take_rows(test))
        found, codes = sifting.predictions, class_codes(np.array(model.classes), classes)
        probabilities[:, codes] = found.probabilities
        return (
            probabilities,
            np.where(found.abstained, NO_CLASS, codes[found.codes]),
            sifting.searched,
        )

    results = []
    for result in thread_imap(run, tasks):
        results.append(result)
        advance(1)
    rows = np.concatenate([test for _, _, test in tasks])
    repeat = np.concatenate([np.full(len(test), repeat) for repeat, _, test in tasks])
    order = np.lexsort((rows, repeat))
    probabilities, predicted, delegated = (
        np.concatenate(p)[order] for p in zip(*results, strict=True)
    )
    if delegated.any():
        log.info("%.1f%% of the stars needed a period.", 100 * delegated.mean())
    rows = rows[order]
    return Evaluation(
        classes,
        [examples.table.ids[row] for row in rows],
        class_codes(examples.labels[rows], classes),
        probabilities,
        predicted,
        repeat[order],
        table=examples.table.take_rows(examples.scored),
    )


def score_results(results: pl.DataFrame, labels: Array, model: Model) -> Evaluation:
    """Score what `Model.classify` returned. "not variable" and "abstained" count as wrong."""
    judged = results["status"].is_in([OK, NOT_VARIABLE, ABSTAINED]).to_numpy()
    if unjudged := np.count_nonzero(~judged & (labels != "")):
        log.warning("Left out %s labelled stars whose curves are not usable.", f"{unjudged:,}")
    results, labels = results.filter(kept := judged & (labels != "")), labels[kept]
    if not set(labels).intersection(model.classes):
        raise StarsieveError(
            f"No label ({some_of(np.unique(labels))}) is a class of the model "
            f"({some_of(model.classes)}). Check --label-column."
        )
    if foreign := sort_classes(set(labels.tolist()).difference(model.classes)):
        log.warning("The model has no class %s; those rows count as wrong.", some_of(foreign))
    classes = [*model.classes, *foreign]
    probabilities = np.zeros((len(results), len(classes)))
    for code, name in enumerate(model.classes):
        probabilities[:, code] = results[f"p_{name}"].fill_null(0).to_numpy()
    codes = {name: code for code, name in enumerate(classes)}
    predicted = np.array([codes.get(name, NO_CLASS) for name in results["class"]])
    truth = class_codes(labels, classes)
    return Evaluation(
        classes, results["id"].to_list(), truth, probabilities, predicted, model=model
    )
