"""From examples and a recipe to a model."""

import logging
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from starsieve.arrays import Floats, Integers, Mask
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.classifiers.select_then_classify import SelectThenClassify
from starsieve.ensembles.delegating import Delegating
from starsieve.ensembles.registry import make_classifier
from starsieve.errors import StarsieveError, some_of
from starsieve.features.measurements import SEARCH
from starsieve.features.registry import SEARCHED
from starsieve.model.cascade import as_stages
from starsieve.model.finding import with_findings
from starsieve.model.model import Model
from starsieve.model.recipe import Recipe
from starsieve.model.sieve import Stage
from starsieve.model.stages import ClassStage
from starsieve.model.table_learning import learn_panel
from starsieve.model.table_preparation import TableStep
from starsieve.model.table_shift import learn_profile
from starsieve.model.table_steps import ranked_columns
from starsieve.model.training.examples import (
    Examples,
    check_classes,
    class_codes,
    is_labelled_constant,
)
from starsieve.model.training.gates import Gate, learn_gates
from starsieve.model.training.novelty import learn_novelty
from starsieve.predictors import Predictor
from starsieve.predictors.columns import OnColumns

log = logging.getLogger(__name__)

LEAST_CONSTANT = 4


def fit(
    examples: Examples, recipe: Recipe, period: str = "auto", only_to_score: bool = False
) -> Model:
    """Train the recipe.

    `period` "always" or "never" leaves out the stage that it would skip. `only_to_score` leaves
    out the novelty wherever it changes no class.
    """
    check_classes(examples.labels)
    is_constant = is_labelled_constant(examples.labels) & (examples.kind == "curves")
    # To be scored, or beside a single kind of variable, the ordinary stars are one more class.
    if is_constant.any() and not only_to_score and len(examples.classes) > 2:
        model = fit(examples.take_rows(~is_constant), recipe, period)
        return _with_gates(model, examples, is_constant, recipe)
    asked, ranked_among = recipe, ranked_columns(examples.table, recipe)
    steps: list[TableStep] = []
    if examples.kind == "table":
        panel, steps, recipe = learn_panel(examples.table, examples.groups, recipe)
        examples = replace(examples, table=panel)
    table, data = examples.table, _training_data(examples, recipe)
    costs = _cost_matrix(recipe, examples.classes)
    curve_features = table.feature_names if examples.kind == "curves" else []
    estimator = make_estimator(recipe, curve_features, costs, period)
    with threadpool_limits(1, "blas"):  # its threads would change the order of sums
        predictor = estimator.learn(data)

    columns: Integers = np.arange(len(table.feature_names))
    if isinstance(predictor, OnColumns):  # the model asks only for the columns that it uses
        columns, predictor = predictor.columns, predictor.inner
        data = data.take_columns(columns)
    names = [table.feature_names[column] for column in columns]
    sieve = as_stages(examples.kind, names, data.n_classes, predictor)
    is_cascade = sum(isinstance(stage, ClassStage) for stage in sieve) > 1
    subtypes, subtype_codes = examples.subtype_codes()

    def complete(stage: Stage) -> Stage:
        if not isinstance(stage, ClassStage):
            return stage
        seen = np.array(stage.seen) if examples.kind == "curves" else np.arange(len(names))
        if examples.kind == "curves" and (is_cascade or not only_to_score):
            stage = replace(stage, novelty=learn_novelty(data.take_columns(seen), recipe.seed))
        if subtypes:
            finer = _learn_subtypes(data.take_columns(seen), subtype_codes, len(subtypes), recipe)
            stage = replace(stage, subtypes=OnColumns(seen, finer))
        return stage

    more: dict[str, Any] = {"search": SEARCH} if examples.kind == "curves" else {}
    if examples.kind == "table" and not only_to_score:
        more["familiarity"] = [learn_profile(data, ranked_among, recipe.seed)]
    if (importances := getattr(estimator, "feature_importances_", None)) is not None:
        more["importances"] = dict(zip(names, importances[columns].tolist(), strict=True))
    counts = np.bincount(data.y[data.scored], minlength=data.n_classes)
    nominal = [(name, table.nominal.get(at)) for name, at in zip(names, columns, strict=True)]
    sieve = [complete(stage) for stage in sieve]
    return Model.of_stages(
        examples.kind,
        examples.classes,
        with_findings(sieve) if examples.kind == "curves" else sieve,
        subtypes=subtypes,
        levels={name: levels for name, levels in nominal if levels is not None},
        costs=costs,
        recipe=asdict(asked),
        table_steps=steps,
        summary={
            "rows": dict(zip(examples.classes, counts.tolist(), strict=True)),
            "copies": int(np.count_nonzero(~data.scored)),
            **getattr(estimator, "summary_", {}),
        },
        **more,
    )


def _with_gates(model: Model, examples: Examples, is_constant: Mask, recipe: Recipe) -> Model:
    """Before each class stage, one that sets ordinary stars aside by the same features."""
    if len(np.unique(examples.groups[is_constant])) < LEAST_CONSTANT:
        log.warning(
            "Left out the stars labelled CONST: it takes %d to learn to set them aside.",
            LEAST_CONSTANT,
        )
        return model
    names = examples.table.feature_names
    varies = replace(examples.table, y=np.where(is_constant, "no", "yes"))
    data = _training_data(replace(examples, table=varies), replace(recipe, priors="uniform"))
    classing = [stage for stage in model.sieve if isinstance(stage, ClassStage)]
    learner = SelectThenClassify(_classifier(replace(recipe, priors="uniform")), recipe.selector())
    gates = [
        Gate(names, [learner], "full")
        if stage.uses_period
        else Gate([name for name in names if name not in SEARCHED], [learner])
        for stage in classing
    ]
    with threadpool_limits(1, "blas"):
        learned = learn_gates(gates, data, names, recipe.seed)
    sieve = [stage for pair in zip(learned, classing, strict=True) for stage in pair]
    summary = model.summary | {"constant stars": int((is_constant & examples.scored).sum())}
    return model.with_stages(with_findings(sieve), finds_noise=True, summary=summary)


def make_estimator(
    recipe: Recipe, curve_features: list[str], costs: Floats | None, period: str = "auto"
) -> Classifier:
    """One stage or, if some feature needs a period, a cascade of two."""
    classifier, selector = _classifier(recipe).set_params(costs=costs), recipe.selector()
    period_free = [column for column, name in enumerate(curve_features) if name not in SEARCHED]
    if len(period_free) == len(curve_features):
        if "tolerance" in recipe.params and "tolerance" in classifier.get_params(deep=False):
            classifier.set_params(tolerance=recipe.params["tolerance"])
        elif "tolerance" in recipe.params:
            raise StarsieveError(
                "tolerance sets how many stars a cascade searches, and this model has no cascade. "
                'Leave it out, or give light curves and `features="full"`.'
            )
        return SelectThenClassify(classifier, selector)
    if not period_free:
        raise StarsieveError("The first stage needs features without a period. Add the set fast.")
    first = SelectThenClassify(classifier, selector, period_free)
    second = SelectThenClassify(classifier, selector)
    if period != "auto":
        return second if period == "always" else first
    cascade = Delegating(first, second, second_learns="all", random_state=recipe.seed)
    return cascade.set_params(tolerance=recipe.params.get("tolerance", cascade.tolerance))


def _classifier(recipe: Recipe) -> Classifier:
    return make_classifier(recipe.classifier, recipe.classifier_params, recipe.priors, recipe.seed)


def _learn_subtypes(data: TrainingData, codes: Integers, count: int, recipe: Recipe) -> Predictor:
    """One predictor for the subtypes of all classes, from the rows that have one."""
    priors = None if data.priors is None else np.full(count, 1 / count)
    finer = replace(data.take_rows(codes >= 0), y=codes[codes >= 0], n_classes=count, priors=priors)
    with threadpool_limits(1, "blas"):
        return SelectThenClassify(_classifier(recipe), recipe.selector()).learn(finer)


def _training_data(examples: Examples, recipe: Recipe) -> TrainingData:
    if recipe.priors not in ("uniform", "empirical"):
        raise StarsieveError(f"`priors=` must be uniform or empirical, not {recipe.priors!r}.")
    table, n_classes = examples.table, len(examples.classes)
    n_levels = np.zeros(len(table.feature_names), np.int64)
    for column, levels in table.nominal.items():
        n_levels[column] = max(len(levels), 1)
    return TrainingData(
        X=table.X,
        y=class_codes(examples.labels, examples.classes),
        n_classes=n_classes,
        weights=np.ones(len(table)) if table.weights is None else table.weights,
        priors=np.full(n_classes, 1 / n_classes) if recipe.priors == "uniform" else None,
        groups=examples.groups,
        scored=examples.scored,
        n_levels=n_levels,
    )


def _cost_matrix(recipe: Recipe, classes: list[str]) -> Floats | None:
    if (costs := recipe.costs) is None:
        return None
    if absent := [
        name for name in classes if not all(name in row for row in (costs, *costs.values()))
    ]:
        raise StarsieveError(
            f"The costs lack the class {some_of(absent)}. Give it a row and a column."
        )
    return np.array([[costs[true][predicted] for predicted in classes] for true in classes], float)
