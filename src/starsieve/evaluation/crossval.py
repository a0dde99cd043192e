"""Score a recipe, or a trained model, on rows that it has not seen."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from starsieve.arrays import Array, Mask
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.evaluation.folds import Answers, Folds, Split
from starsieve.evaluation.metrics import NO_CLASS, Evaluation
from starsieve.evaluation.permutation import with_permutations
from starsieve.model import Model, Recipe
from starsieve.model.api import Labels, make_examples
from starsieve.model.predictions import ABSTAINED, CONSTANT, NOT_VARIABLE
from starsieve.model.sieve import check_period
from starsieve.model.training.examples import Examples, class_codes, sort_classes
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
    subtypes: Labels = None,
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
    subtypes : sequence or mapping, optional
        Each row's subtype, or None. They are learned too, for `Evaluation.subtype_recall`.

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
    examples = make_examples(data, labels, recipe, metadata, groups, subtypes)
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
        answered, delegated = zip(*answers, strict=True)
        return loop.pool(answered), np.concatenate(delegated)

    def score(labels: Array) -> float:
        table = replace(examples.table, y=labels)
        return run(replace(examples, table=table, subtypes=None))[0].balanced_accuracy

    evaluation, delegated = run(examples)
    if delegated.any():
        log.info("%.1f%% of the stars needed a period.", 100 * delegated.mean())
    evaluation = replace(evaluation, table=examples.table.take_rows(examples.scored))
    return with_permutations(
        evaluation, score, examples.labels, examples.groups, permutations, recipe.seed
    )


def _answer(examples: Examples, recipe: Recipe, period: str, split: Split) -> tuple[Answers, Mask]:
    """The answers for a split's test rows, and which of them needed a period."""
    from starsieve.model.training.fitting import fit

    classes, (_, train, test) = examples.classes, split
    probabilities = np.zeros((len(test), len(classes)))
    if len(known := np.unique(examples.labels[train])) == 1:
        probabilities[:, classes.index(known[0])] = 1
        answers = Answers(probabilities.argmax(axis=1), probabilities, np.full(len(test), ""))
        return answers, np.zeros(len(test), bool)
    model = fit(examples.take_rows(train), recipe, period, only_to_score=True)
    sifting = model.sift_rows(examples.table.take_rows(test))
    found, codes = sifting.predictions, class_codes(np.array(model.classes), classes)
    probabilities[:, codes] = found.probabilities
    predicted = np.where(found.abstained, NO_CLASS, codes[found.codes])
    subtypes = np.array([*(name for _, name in model.subtypes), ""])[found.subtype_codes]
    return Answers(predicted, probabilities, subtypes), sifting.searched


def score_results(
    results: pl.DataFrame,
    labels: Array,
    model: Model,
    groups: Array | None = None,
    subtypes: Array | None = None,
) -> Evaluation:
    """Score what `Model.classify` returned.

    "abstained" counts as wrong. So does "not variable", unless the star is labelled CONST.
    """
    judged = results["status"].is_in([OK, NOT_VARIABLE, ABSTAINED]).to_numpy()
    if unjudged := np.count_nonzero(~judged & (labels != "")):
        log.warning("Left out %s labelled stars whose curves are not usable.", f"{unjudged:,}")
    results, labels = results.filter(kept := judged & (labels != "")), labels[kept]
    foreign = sort_classes(set(labels.tolist()).difference(model.classes))
    constant = next((name for name in foreign if name in CONSTANT and model.kind == "curves"), None)
    if not constant and not set(labels).intersection(model.classes):
        raise StarsieveError(
            f"No label ({some_of(np.unique(labels))}) is a class of the model "
            f"({some_of(model.classes)}). Check `label_column=`."
        )
    if unknown := [name for name in foreign if name != constant]:
        log.warning("The model has no class %s; those rows count as wrong.", some_of(unknown))
    classes = [*model.classes, *foreign]
    probabilities = np.zeros((len(results), len(classes)))
    for code, name in enumerate(model.classes):
        if f"p_{name}" in results.columns:
            probabilities[:, code] = results[f"p_{name}"].fill_null(0).to_numpy()
    codes = {name: code for code, name in enumerate(classes)}
    predicted = np.array([codes.get(name, NO_CLASS) for name in results["class"]])
    if constant:
        is_steady = (results["status"] == NOT_VARIABLE).to_numpy()
        varies = results["variability"].to_numpy()
        varies = np.where(np.isnan(varies), ~is_steady, varies)
        probabilities *= varies[:, None]
        probabilities[:, codes[constant]], predicted[is_steady] = 1 - varies, codes[constant]
    return Evaluation(
        classes,
        results["id"].to_list(),
        class_codes(labels, classes),
        probabilities,
        predicted,
        model=model,
        groups=None if groups is None else group_codes(groups[kept]),
        subtypes=None if subtypes is None else subtypes[kept],
        predicted_subtypes=results["subtype"].fill_null("").to_numpy().astype(str),
    )
