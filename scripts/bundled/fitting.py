"""Fit the stages of the bundled model to the table of rows."""

from dataclasses import asdict, replace

import numpy as np
import polars as pl
from bundled.limits import LIMITS, agreement_stage
from bundled.rows import is_doubtful
from bundled.sets import CONSTANT, SETS, SUBTYPES

from starsieve import Model, Recipe
from starsieve.classifiers import Boost, Network
from starsieve.classifiers.base import TrainingData
from starsieve.features import sets
from starsieve.features.measurements import SEARCH
from starsieve.features.registry import NAMES
from starsieve.model.stages import ClassStage, VariabilityStage
from starsieve.model.training.novelty import learn_novelty
from starsieve.predictors.calibrated import Calibrated
from starsieve.predictors.combination import Combination

CLASSES = sorted(LIMITS)
PAIRS = [[label, subtype] for label in sorted(SUBTYPES) for subtype in SUBTYPES[label]]
PERIOD_FREE = list(sets.SETS["sky-fast"])
SCREENED = [*PERIOD_FREE, *NAMES["screen"]]
FULL = list(sets.SETS["sky"])
# Only these may end without a search: the period of any other class is part of its answer.
WITHOUT_PERIOD = {"SN": 0.95, "ML": 0.95, "QSO": 0.98, "CV": 0.98}
ORIGINS = {"real": 0.18, "copy": 0.27, "planted": 0.55}
CONSTANT_ORIGINS = {"real": 0.45, "copy": 0.2, "planted": 0.35}
# Set on telescopes that were left out. There the probabilities are too sure, and the two classes
# that are known from the fewest surveys take many stars from their neighbours.
POWER, DISCOUNTS = 0.9, {"ACEP": 0.5, "BE": 0.7}
BLEND = 0.75, 0.25  # trees and networks; set in the same way


def weights(rows, column):
    """Each value of `column` weighs the same, and within it the origins weigh as ORIGINS says.

    Within those, a telescope's stars of a subtype count by the root of their number.
    """
    source = pl.when(origin="planted").then(pl.lit("")).otherwise("telescope")
    weight = pl.len().over("label", "subtype", "origin", source) ** -0.5
    share = pl.col("origin").replace_strict(ORIGINS)
    rows = rows.with_columns(weight=weight)
    rows = rows.with_columns(
        pl.col("weight") * share / pl.col("weight").sum().over(column, "origin")
    )
    return (
        rows.select(pl.col("weight") / pl.col("weight").sum().over(column)).to_series().to_numpy()
    )


def training_data(rows, features, codes, weight):
    X, n_classes = rows.select(features).to_numpy().astype(float), codes.max() + 1
    scored, n_levels = np.ones(len(rows), bool), np.zeros(len(features), np.int64)
    return TrainingData(X, codes, n_classes, weight / weight.mean(), None, None, scored, n_levels)


def codes_of(rows, column, names):
    return rows[column].replace_strict(names, range(len(names))).to_numpy().astype(np.int64)


def variability_data(rows, features):
    """Constant and variable stars weigh the same. Made stars that show nothing are left out."""
    shows_nothing = (
        (pl.col("best_period_false_alarm") > -2)
        & (pl.col("pooled_scatter_over_error") < 2)
        & (pl.col("night_significance") < 4)
        & (pl.col("box_significance") < 5)
    )
    is_constant = pl.col("label") == CONSTANT
    rows = rows.filter(is_constant | (pl.col("origin") == "real") | ~shows_nothing)
    varies = (rows["label"] != CONSTANT).to_numpy()
    by_origin = pl.col("origin").replace_strict(CONSTANT_ORIGINS) / pl.len().over("origin")
    weight = np.empty(len(rows))
    weight[varies] = weights(rows.filter(varies), "label") / len(CLASSES)
    weight[~varies] = rows.filter(~varies).select(by_origin).to_series()
    return training_data(rows, features, varies.astype(np.int64), weight)


def blend(classifiers, data):
    """The geometric mean: a class wins only where trees and networks both allow it."""
    members = [classifier.learn(data) for classifier in classifiers]
    return Combination(members, "generalised", np.array(BLEND), 0.0) if members[1:] else members[0]


def class_stage(rows, features, classifiers, sure_from, uses_period):
    data = training_data(rows, features, codes_of(rows, "label", CLASSES), weights(rows, "label"))
    finer = rows.filter(pl.col("subtype") != "")
    codes = codes_of(finer, "subtype", [subtype for _, subtype in PAIRS])
    subtypes = blend(classifiers, training_data(finer, features, codes, weights(finer, "subtype")))
    discounts = np.log([DISCOUNTS.get(name, 1.0) for name in CLASSES])
    return ClassStage(
        features,
        Calibrated(blend(classifiers, data), POWER, discounts),
        np.array([sure_from.get(name, 2.0) for name in CLASSES]),
        uses_period,
        learn_novelty(data, 0),
        Calibrated(subtypes, POWER, np.zeros(len(PAIRS))),
    )


def learnable(rows):
    doubtful = is_doubtful().fill_null(False)
    return rows.filter(~pl.col("held_out"), pl.col("label").is_in([*CLASSES, CONSTANT]), ~doubtful)


def fit_bundled(rows, effort=4):
    """`effort` scales the networks that vote, the rounds of boosting and the rows that it sees."""
    rows = learnable(rows).filter(pl.col("pooled_scatter").is_not_nan())
    searched = rows.filter(pl.col("best_period").is_not_nan())
    variables = [part.filter(pl.col("label") != CONSTANT) for part in (rows, searched)]
    small = Network(1, width=96, epochs=12, noise=0.2)
    large = Network(effort, width=256, epochs=10 + 2 * effort, noise=0.2)
    boosted = Boost(
        60 + 40 * effort, 0.16 - 0.015 * effort, 16, 40, 0.15, max_samples=30_000 * (1 + effort)
    )
    # Trees suffer less than networks from the real variables among the ordinary stars.
    trees = Boost(100 + 25 * effort, 0.1, 24, 40, 0.25, max_samples=30_000 * (1 + effort))

    screened = variability_data(searched, SCREENED)
    after_screen = Combination([small.learn(screened), trees.learn(screened)])
    at_first = small.learn(variability_data(rows, PERIOD_FREE))
    after_search = trees.learn(variability_data(searched, FULL))
    # The thresholds were set on a third of the training stars, by stages that had not seen them.
    # Of Catalina's ordinary stars, about 15% pass the first, 5% the second and 1.2% the last.
    sieve = [
        VariabilityStage(PERIOD_FREE, at_first, 0.02, 0.75),
        VariabilityStage(SCREENED, after_screen, 0.08, 0.75, "screen"),
        class_stage(variables[0], PERIOD_FREE, [small], WITHOUT_PERIOD, False),
        VariabilityStage(FULL, after_search, 0.55, 0.55, "full"),
        class_stage(variables[1], FULL, [boosted, large], dict.fromkeys(CLASSES, 0.0), True),
        agreement_stage(CLASSES),
    ]
    real = dict(rows.filter(origin="real")["label"].value_counts().rows())
    return Model.of_stages(
        "curves",
        CLASSES,
        sieve,
        subtypes=PAIRS,
        search=SEARCH,
        finds_noise=True,
        recipe=asdict(replace(Recipe(), features="sky", classifier="network")),
        summary={
            "rows": {name: real.get(name, 0) for name in CLASSES},
            "copies": len(rows.filter(origin="copy")),
            "planted": len(rows.filter(origin="planted")),
            "constant stars": real.get(CONSTANT, 0),
        },
        credits=list(dict.fromkeys(credit for _, credit in SETS.values())),
    )
