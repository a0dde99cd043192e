"""Tell when a new table is shifted from the one that a model learned from."""

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from starsieve.arrays import Array, Floats, Matrix
from starsieve.predictors.rows import dense
from starsieve.predictors.table_profile import TableProfile

if TYPE_CHECKING:
    from starsieve.classifiers.training import TrainingData

log = logging.getLogger(__name__)

MOST_ROWS = MOST_COLUMNS = 2000
LEAST_SPREAD = 0.15  # many independent columns would make a harmless shift look extreme
ONE_SIDED = 0.9  # of a table's rows in one class
USUAL = 1.5  # deviations of strangeness, up to which a row gains no novelty


def learn_profile(data: "TrainingData", ranked_among: list[str], seed: int) -> TableProfile:
    """Describe the numeric columns of `data`, which holds those that the model uses."""
    numeric = np.flatnonzero(data.n_levels == 0)
    columns = numeric[:: max(1, -(-len(numeric) // MOST_COLUMNS))]
    data, _ = data.take_columns(columns).subsample(MOST_ROWS, seed)
    X = dense(data.X)
    # A row is nearer to the rows that it was described with than a new one is.
    distances = np.zeros(len(X))
    for train, test in data.folds(5, seed):
        distances[test] = _describe(X[train]).distances(X[test])
    overall = np.median(distances)
    typical = np.array(
        [np.median([overall, *distances[data.y == k]]) for k in range(data.n_classes)]
    )
    spread = max(float((distances - typical[data.y]).std()), LEAST_SPREAD)
    profile = _describe(X)
    return TableProfile(
        columns[profile.columns], profile.medians, profile.deviations, typical, spread, ranked_among
    )


def table_novelty(
    profile: TableProfile | None, X: Matrix, probabilities: Floats, transform: str | None = None
) -> Floats:
    """From 0 to 1: the doubt of each row's class or, if that is more, how far out the row lies.

    Warns if the rows as a whole lie further out than chance allows.
    """
    doubt = 1 - probabilities.max(axis=1)
    if profile is None:
        return doubt
    strangeness = profile.strangeness(X, probabilities)
    if (middle := np.median(strangeness)) > 1 + 3 / np.sqrt(len(strangeness)):
        log.warning(
            "This table is shifted from the one that the model learned from: its values lie "
            f"{np.exp(middle * profile.spread / 2):.1f} times as far from the training medians, so "
            f"its classes and probabilities may be wrong. {_remedy(transform)}"
        )
    return np.maximum(doubt, -np.expm1(-np.maximum(strangeness - USUAL, 0) / 2))


def warn_if_one_sided(classes: Array, n_learned: Mapping[str, int], transform: str | None) -> None:
    """A shift along the very direction that parts the classes looks like a cohort of one class."""
    names, counts = np.unique(classes, return_counts=True)
    top, count, n_rows = str(names[counts.argmax()]), counts.max(), len(classes)
    share = n_learned.get(top, 0) / max(sum(n_learned.values()), 1)
    usual = max(share, 1 / max(len(n_learned), 1))
    excess = (count - usual * n_rows) / np.sqrt(n_rows * usual * (1 - usual) + 1e-9)
    if count >= ONE_SIDED * n_rows and excess > 3:
        log.warning(
            f"{count:,} of {n_rows:,} rows are called {top}, a class that held {share:.0%} of the "
            "training rows. Unless that is expected, this table is shifted from the one that the "
            f"model learned from. {_remedy(transform)}"
        )


def _remedy(transform: str | None) -> str:
    if transform == "rank":
        return "Check that its columns measure the same, or train on some of its samples too."
    return 'Check its scale. For another platform or batch, train with `transform="rank"`.'


def _describe(X: Floats) -> TableProfile:
    """The profile of the columns that vary, before `typical` and `spread` are known."""
    X = np.where(np.isfinite(X), X, np.nan)
    columns = np.flatnonzero(np.fmax.reduce(X, axis=0) > np.fmin.reduce(X, axis=0))
    medians = np.ma.median(np.ma.masked_invalid(X[:, columns]), axis=0).filled(0)
    offsets = X[:, columns] - medians
    sides = np.array([np.minimum(offsets, 0), np.maximum(offsets, 0)])
    deviations = np.sqrt(2 * np.nanmean(sides**2, axis=1))
    deviations = np.maximum(deviations, deviations.max(axis=0) / 10)  # a side may be empty
    return TableProfile(columns, medians, deviations, np.zeros(0), 1.0, [])
