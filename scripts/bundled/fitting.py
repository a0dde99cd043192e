"""Fit the stages of the bundled model to the table of rows."""

from dataclasses import asdict, replace

import numpy as np
import polars as pl

from bundled.limits import LIMITS, agreement_stage
from bundled.rows import is_doubtful
from bundled.sets import CONSTANT, SETS, SUBTYPES
from starsieve import Model, Recipe
from starsieve.classifiers import Network
from starsieve.classifiers.base import TrainingData
from starsieve.features import sets
from starsieve.features.measurements import SEARCH
from starsieve.features.registry import NAMES
from starsieve.model.stages import ClassStage, VariabilityStage
from starsieve.model.training.novelty import learn_novelty
from starsieve.predictors.calibrated import Calibrated

CLASSES = sorted(LIMITS)
PAIRS = [[label, subtype] for label in sorted(SUBTYPES) for subtype in SUBTYPES[label]]
PERIOD_FREE = list(sets.SETS["sky-fast"])
SCREENED = [*PERIOD_FREE, *NAMES["screen"]]
FULL = list(sets.SETS["sky"])
# Only these may end without a search: the period of any other class is part of its answer.
WITHOUT_PERIOD = {"SN": 0.95, "ML": 0.95, "QSO": 0.98, "CV": 0.98}
ORIGINS = {"real": 0.2, "copy": 0.3, "planted": 0.5}
POWER = 1.0  # of the probabilities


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


def variability_stage(rows, features, network, *thresholds):
    rows = rows.with_columns(varies=pl.col("label") != CONSTANT)
    weight = weights(rows, "label") * np.where(rows["varies"], 1 / len(CLASSES), 1)
    data = training_data(rows, features, rows["varies"].to_numpy().astype(np.int64), weight)
    return VariabilityStage(features, network.learn(data), *thresholds)


def class_stage(rows, features, network, sure_from, uses_period):
    data = training_data(rows, features, codes_of(rows, "label", CLASSES), weights(rows, "label"))
    finer = rows.filter(pl.col("subtype") != "")
    codes = codes_of(finer, "subtype", [subtype for _, subtype in PAIRS])
    subtypes = network.learn(training_data(finer, features, codes, weights(finer, "subtype")))
    return ClassStage(
        features,
        Calibrated(network.learn(data), POWER, np.zeros(len(CLASSES))),
        np.array([sure_from.get(name, 2.0) for name in CLASSES]),
        uses_period,
        learn_novelty(data, 0),
        Calibrated(subtypes, POWER, np.zeros(len(PAIRS))),
    )


def learnable(rows):
    doubtful = is_doubtful().fill_null(False)
    return rows.filter(~pl.col("held_out"), pl.col("label").is_in([*CLASSES, CONSTANT]), ~doubtful)


def fit_bundled(rows, members=4):
    """`members` networks vote in the last class stage."""
    rows = learnable(rows).filter(pl.col("pooled_scatter").is_not_nan())
    searched = rows.filter(pl.col("best_period").is_not_nan())
    variables = [part.filter(pl.col("label") != CONSTANT) for part in (rows, searched)]
    small, large = (
        Network(1, width=96, epochs=20, noise=0.1),
        Network(members, width=256, epochs=30, noise=0.15),
    )
    sieve = [
        variability_stage(rows, PERIOD_FREE, small, 0.03, 0.6, "none"),
        variability_stage(searched, SCREENED, small, 0.1, 0.6, "screen"),
        class_stage(variables[0], PERIOD_FREE, small, WITHOUT_PERIOD, False),
        variability_stage(searched, FULL, small, 0.5, 0.5, "full"),
        class_stage(variables[1], FULL, large, dict.fromkeys(CLASSES, 0.0), True),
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
