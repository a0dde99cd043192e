"""From examples and a recipe to a model."""

from dataclasses import asdict, replace

import numpy as np
from threadpoolctl import threadpool_limits

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.classifiers.select_then_classify import SelectThenClassify
from starsieve.ensembles.delegating import Delegating
from starsieve.ensembles.registry import make_classifier
from starsieve.errors import StarsieveError, some_of
from starsieve.features.periodic import PERIODIC
from starsieve.model.examples import Examples, check_classes, class_codes
from starsieve.model.model import Model
from starsieve.model.novelty import learn_familiarity
from starsieve.model.recipe import Recipe
from starsieve.model.table_shift import learn_profile
from starsieve.model.table_steps import ranked_columns
from starsieve.predictors.columns import OnColumns


def fit(examples: Examples, recipe: Recipe, estimator: Classifier | None = None) -> Model:
    """Train the recipe's estimator, or the one given in its place."""
    model = fit_to_score(examples, recipe, estimator=estimator)
    if examples.kind == "table":
        return _with_profile(model, examples, recipe)
    return model if model.familiarity else _with_familiarity(model, examples, recipe)


def _with_profile(model: Model, examples: Examples, recipe: Recipe) -> Model:
    position = {name: at for at, name in enumerate(examples.table.feature_names)}
    used = np.array([position[name] for name in model.feature_names])
    data = _training_data(examples, recipe).take_columns(used)
    profile = learn_profile(data, ranked_columns(examples.table, recipe), recipe.seed)
    return replace(model, familiarity=[profile])


def _with_familiarity(model: Model, examples: Examples, recipe: Recipe) -> Model:
    data, names = _training_data(examples, recipe), examples.table.feature_names
    columns = np.array([names.index(name) for name in model.feature_names])
    seen = (columns[model.period_free_columns], columns)[: len(model.stages)]
    familiarity = [learn_familiarity(data.take_columns(stage), recipe.seed) for stage in seen]
    return replace(model, familiarity=familiarity)


def fit_to_score(
    examples: Examples, recipe: Recipe, period: str = "auto", estimator: Classifier | None = None
) -> Model:
    """Only what scoring rows of features needs: novelty if it steers, no stage that is skipped."""
    check_classes(examples.labels)
    table, data = examples.table, _training_data(examples, recipe)
    costs = _cost_matrix(recipe, examples.classes)
    curve_features = table.feature_names if examples.kind == "curves" else []
    estimator = estimator or make_estimator(recipe, curve_features, costs, period)
    with threadpool_limits(1, "blas"):  # its threads would change the order of sums
        predictor = estimator.learn(data)

    columns: Integers = np.arange(len(table.feature_names))
    if isinstance(predictor, OnColumns):  # the model asks only for the columns that it uses
        columns, predictor = predictor.columns, predictor.inner
    names = [table.feature_names[column] for column in columns]
    importances = getattr(estimator, "feature_importances_", None)
    counts = np.bincount(data.y[data.scored], minlength=data.n_classes)
    model = Model(
        kind=examples.kind,
        classes=examples.classes,
        feature_names=names,
        predictor=predictor,
        levels={
            names[at]: table.nominal[c]
            for at, c in enumerate(columns.tolist())
            if c in table.nominal
        },
        costs=costs,
        importances=None
        if importances is None
        else dict(zip(names, importances[columns].tolist(), strict=True)),
        recipe=asdict(recipe),
        summary={
            "rows": dict(zip(examples.classes, counts.tolist(), strict=True)),
            "copies": int(np.count_nonzero(~data.scored)),
            **getattr(estimator, "summary_", {}),
        },
    )
    return _with_familiarity(model, examples, recipe) if model.cascade else model


def make_estimator(
    recipe: Recipe, curve_features: list[str], costs: Floats | None, period: str = "auto"
) -> Classifier:
    """One stage or, if some feature needs a period, a cascade of two."""
    classifier = make_classifier(
        recipe.classifier, recipe.classifier_params, recipe.priors, recipe.seed
    ).set_params(costs=costs)
    selector = recipe.selector()
    period_free = [column for column, name in enumerate(curve_features) if name not in PERIODIC]
    if len(period_free) == len(curve_features):
        return SelectThenClassify(classifier, selector)
    if not period_free:
        raise StarsieveError("The first stage needs features without a period. Add the set fast.")
    first = SelectThenClassify(classifier, selector, period_free)
    second = SelectThenClassify(classifier, selector)
    if period != "auto":
        return second if period == "always" else first
    cascade = Delegating(first, second, second_learns="all", random_state=recipe.seed)
    return cascade.set_params(tolerance=recipe.params.get("tolerance", cascade.tolerance))


def _training_data(examples: Examples, recipe: Recipe) -> TrainingData:
    if recipe.priors not in ("uniform", "empirical"):
        raise StarsieveError(f"priors must be uniform or empirical, not {recipe.priors!r}.")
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
