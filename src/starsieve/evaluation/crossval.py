"""Score a recipe, or a trained model, on rows that it has not seen."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.evaluation.folds import Folds, Split
from starsieve.evaluation.metrics import NO_CLASS, Evaluation
from starsieve.evaluation.permutation import with_permutations
from starsieve.model import Model, Recipe
from starsieve.model.api import Labels, make_examples
from starsieve.model.cascade import ask_stage, needs_period
from starsieve.model.examples import Examples, class_codes, sort_classes
from starsieve.model.matching import matched_columns
from starsieve.model.model import check_period
from starsieve.model.verdicts import ABSTAINED, NOT_VARIABLE
from starsieve.predictors.cautious import Abstaining
from starsieve.predictors.decision import decide
from starsieve.selection.examples import group_codes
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
    permutations: int = 0,
) -> Evaluation:
    """Cross-validate what `train` would do with the same arguments.

    Parameters
    ----------
    data : LightCurves or Table
    labels : sequence or mapping, optional
        In row order, or by id. A table may bring its own.
    recipe : Recipe, optional
        All of it, selection included, is learned anew in each fold.
    folds, repeats : int
    period : {"auto", "always", "never"}
        For light curves, when the period is used.
    metadata : polars.DataFrame, optional
        For light curves: known periods and further features, by `id`.
    groups : sequence or mapping, optional
        Each row's patient. A patient stays in one fold, and is the unit of the intervals.
    permutations : int
        Do it all again this many times with shuffled labels, for `Evaluation.p_value`.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(40, 3))
    >>> table = Table(X, ["a", "b", "c"], list(map(str, range(40))), X[:, 0] > 0)
    >>> scores = evaluate(table, recipe=Recipe(classifier="bayes"), folds=4, permutations=19)
    >>> scores.balanced_accuracy > 0.8, scores.p_value
    (True, 0.05)
    """
    recipe = recipe or Recipe()
    examples = make_examples(data, labels, recipe, metadata, groups)
    return cross_validate(examples, recipe, folds, repeats, period, permutations=permutations)


def cross_validate(
    examples: Examples,
    recipe: Recipe,
    folds: int = 10,
    repeats: int = 1,
    period: str = "auto",
    advance: Callable[[int], None] = lambda folds: None,
    permutations: int = 0,
) -> Evaluation:
    """Learn everything anew in each fold, and again for each shuffle of the labels."""
    check_period(period)

    def run(examples: Examples) -> tuple[Evaluation, Mask]:
        loop = Folds(examples, folds, repeats, recipe.seed)
        (answers,) = loop.run([partial(_answer, examples, recipe, period)], advance=advance)
        predicted, probabilities, delegated = zip(*answers, strict=True)
        return loop.pool(predicted, probabilities), np.concatenate(delegated)

    def score(labels: Array) -> float:
        return run(replace(examples, table=replace(examples.table, y=labels)))[0].balanced_accuracy

    evaluation, delegated = run(examples)
    if delegated.any():
        log.info("%.1f%% of the stars needed a period.", 100 * delegated.mean())
    evaluation = replace(evaluation, table=examples.table.take_rows(examples.scored))
    return with_permutations(
        evaluation, score, examples.labels, examples.groups, permutations, recipe.seed
    )


def _answer(
    examples: Examples, recipe: Recipe, period: str, split: Split
) -> tuple[Integers, Floats, Mask]:
    """The classes and probabilities of a split's test rows, and which of them needed a period."""
    from starsieve.model.training import fit_to_score

    classes, (_, train, test) = examples.classes, split
    probabilities = np.zeros((len(test), len(classes)))
    if len(known := np.unique(examples.labels[train])) == 1:
        probabilities[:, classes.index(known[0])] = 1
        return probabilities.argmax(axis=1), probabilities, np.zeros(len(test), bool)
    model = fit_to_score(examples.take_rows(train), recipe, period)
    own, delegated = _predict_rows(model, examples.table.take_rows(test))
    codes = class_codes(np.array(model.classes), classes)
    probabilities[:, codes] = own
    predicted = codes[decide(own, model.costs)]
    if isinstance(model.stages[0], Abstaining):
        predicted[own.max(axis=1) < model.stages[0].threshold] = NO_CLASS
    return predicted, probabilities, delegated


def _predict_rows(model: Model, table: Table) -> tuple[Floats, Mask]:
    """Probabilities for rows whose features are all at hand, and which of them needed a period."""
    X = matched_columns(table, model.feature_names, model.levels)
    if (cascade := model.cascade) is None:
        return model.predictor.predict_proba(X), np.zeros(len(table), bool)
    probabilities, novelty = ask_stage(model, 0, X)
    if (needed := needs_period(cascade, probabilities, novelty)).any():
        probabilities[needed] = cascade.second.predict_proba(X[needed])
    return probabilities, needed


def score_results(
    results: pl.DataFrame, labels: Array, model: Model, groups: Array | None = None
) -> Evaluation:
    """Score what `Model.classify` returned. "not variable" and "abstained" count as wrong."""
    judged = results["status"].is_in([OK, NOT_VARIABLE, ABSTAINED]).to_numpy()
    if unjudged := np.count_nonzero(~judged & (labels != "")):
        log.warning("Left out %s labelled stars whose curves are not usable.", f"{unjudged:,}")
    results, labels = results.filter(kept := judged & (labels != "")), labels[kept]
    if not set(labels).intersection(model.classes):
        raise StarsieveError(
            f"No label ({some_of(np.unique(labels))}) is a class of the model "
            f"({some_of(model.classes)}). Check `label_column=`."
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
        classes,
        results["id"].to_list(),
        truth,
        probabilities,
        predicted,
        model=model,
        groups=None if groups is None else group_codes(groups[kept]),
    )
