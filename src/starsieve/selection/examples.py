"""The checked rows that a selector ranks columns on."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Matrix
from starsieve.classifiers.training import TrainingData


class Examples(NamedTuple):
    X: Matrix
    y: Integers  # class codes; every class has a row
    n_levels: Integers  # by column; zero if it is numeric
    groups: Integers | None = None  # codes; None if every row stands alone
    names: Array | None = None  # by column
    outcome: Floats | None = None  # a measurement in place of classes; `y` is then all zero
    covariates: Floats | None = None  # rows by terms
    library_sizes: Floats | None = None  # if the cells are log counts per million

    @property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1

    def take_rows(self, rows: Array) -> "Examples":
        groups = None if self.groups is None else group_codes(self.groups[rows])
        y = np.unique(self.y[rows], return_inverse=True)[1]
        return self._replace(X=self.X[rows], y=y, groups=groups, **self.by_row(lambda v: v[rows]))

    def by_row(self, change: Callable[[Floats], Floats]) -> dict[str, Any]:
        """The outcome, the covariates and the library sizes, as far as there are any, changed."""
        given = {name: getattr(self, name) for name in ("outcome", "covariates", "library_sizes")}
        return {name: change(values) for name, values in given.items() if values is not None}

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
