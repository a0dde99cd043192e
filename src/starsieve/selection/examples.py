"""The checked rows that a selector ranks columns on."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Integers, Matrix
from starsieve.classifiers.training import TrainingData


class Examples(NamedTuple):
    X: Matrix
    y: Integers  # class codes; every class has a row
    n_levels: Integers  # by column; zero if it is numeric
    groups: Integers | None = None  # codes; None if every row stands alone
    names: Array | None = None  # by column

    @property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1

    def take_rows(self, rows: Array) -> "Examples":
        groups = None if self.groups is None else group_codes(self.groups[rows])
        y = np.unique(self.y[rows], return_inverse=True)[1]
        return self._replace(X=self.X[rows], y=y, groups=groups)

    def take_columns(self, columns: Integers) -> "Examples":
        names = None if self.names is None else self.names[columns]
        return self._replace(X=self.X[:, columns], n_levels=self.n_levels[columns], names=names)

    def for_training(self, balanced: bool = True) -> TrainingData:
        """As a classifier takes them. If `balanced`, each class counts the same."""
        n_rows, n_classes = len(self.y), self.n_classes
        priors = np.full(n_classes, 1 / n_classes) if balanced else None
        weights, scored = np.ones(n_rows), np.ones(n_rows, bool)
        return TrainingData(
            self.X, self.y, n_classes, weights, priors, self.groups, scored, self.n_levels
        )


def group_codes(groups: Array) -> Integers | None:
    """Each row's group from zero, or None if no two rows share one. "" is no group."""
    names, codes = np.unique(groups, return_inverse=True)
    if names.dtype.kind in "OU" and names[0] == "":
        alone = np.where(codes == 0, len(names) + np.arange(len(codes)), codes)
        names, codes = np.unique(alone, return_inverse=True)
    return codes if len(names) < len(codes) else None
