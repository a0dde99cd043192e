"""The checked, coded rows that a classifier learns from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from starsieve import tuning
from starsieve.arrays import Array, Floats, Integers, Mask, Matrix


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Rows `X` of classes `y`, coded from zero.

    `priors` holds each class's share of the total weight, or is None to leave the shares as they
    are. Rows of one group stay in one fold. Rows that are not `scored` are augmented copies, which
    tuning trains on but never tests. `n_levels` is zero for a numeric column.
    """

    X: Matrix
    y: Integers
    n_classes: int
    weights: Floats
    priors: Floats | None
    groups: Array | None
    scored: Mask
    n_levels: Integers
    original_codes: Integers | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def classes(self) -> Integers:
        """Each class's code before `take_classes`, which is its place in a cost matrix."""
        return np.arange(self.n_classes) if self.original_codes is None else self.original_codes

    @cached_property
    def class_totals(self) -> Floats:
        return np.bincount(self.y, self.weights, self.n_classes).astype(float)

    @cached_property
    def class_weights(self) -> Floats:
        """Factors that give each class its prior's share, and keep the total weight."""
        if self.priors is None:
            return np.ones(self.n_classes)
        totals = self.class_totals
        shares = self.priors * (totals > 0)
        return totals.sum() * shares / shares.sum() / np.where(totals > 0, totals, 1)

    @cached_property
    def prior_weights(self) -> Floats:
        """Each row's weight times that of its class."""
        return self.weights * self.class_weights[self.y]

    def take_rows(self, rows: Array) -> Self:
        return replace(
            self,
            X=self.X[rows],
            y=self.y[rows],
            weights=self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            scored=self.scored[rows],
        )

    def take_columns(self, columns: Array) -> Self:
        return replace(self, X=self.X[:, columns], n_levels=self.n_levels[columns])

    def take_classes(self, kept: Mask) -> Self:
        """Renumber the classes, given that every row is of a kept one."""
        return replace(
            self,
            original_codes=self.classes[kept],
            y=(np.cumsum(kept) - 1)[self.y],
            n_classes=int(kept.sum()),
            priors=None if self.priors is None else self.priors[kept],
        )

    def subsample(self, most: int, seed: int) -> tuple[Self, Integers]:
        """At most `most` rows, and their positions. Each class keeps its share of the weight."""
        if len(self) <= most:
            return self, np.arange(len(self))
        rows = tuning.subsample_by_class(self.y, max(most, self.n_classes), seed, self.scored)
        priors = self.class_totals * self.class_weights
        return replace(self.take_rows(rows), priors=priors / priors.sum()), rows

    def folds(self, n_folds: int, seed: int) -> list[tuning.Fold]:
        """Folds for tuning, which test only scored rows. One lone group is split by row."""
        grouped = self.groups is not None and (self.groups != self.groups[0]).any()
        folds = tuning.folds(self.y, n_folds, self.groups if grouped else None, seed)
        tested = [(train, test[self.scored[test]]) for train, test in folds]
        return [(train, test) for train, test in tested if len(test)]

    def scoring_weights(self) -> Floats:
        """Row weights that sum to one, honour the priors, and are zero on unscored rows."""
        weights = replace(self, weights=self.weights * self.scored).prior_weights
        return weights / weights.sum()
