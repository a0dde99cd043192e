"""What a training table's columns looked like, to tell when new rows are shifted from it."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.predictors.base import PlainData
from starsieve.predictors.rows import dense_blocks

FURTHEST = 6.0  # deviations; so that one wild cell does not make a row strange


@dataclass(frozen=True, eq=False)
class TableProfile(PlainData):
    """The median of some `columns`, and their `deviations` below and above it.

    A row's distance is the logarithm of its mean square in those units. `typical` holds each
    class's median distance among held-out training rows, and `spread` the deviation about that.
    `ranked_among` names the columns that the rank transform saw, if it was used.
    """

    kind = "table_profile"

    columns: Integers
    medians: Floats
    deviations: Floats
    typical: Floats
    spread: float
    ranked_among: list[str]

    def distances(self, X: Matrix) -> Floats:
        distances = np.zeros(X.shape[0])
        for rows, cells in dense_blocks(X[:, self.columns]):
            offsets = cells - self.medians
            scaled = np.abs(offsets) / np.where(offsets < 0, *self.deviations)
            squares = np.nansum(np.minimum(scaled, FURTHEST) ** 2, axis=1)
            # One typical cell more keeps a row with few cells from seeming extremely near.
            distances[rows] = np.log((squares + 1) / ((~np.isnan(scaled)).sum(axis=1) + 1))
        return distances

    def strangeness(self, X: Matrix, probabilities: Floats) -> Floats:
        """How many deviations further out each row lies than the training rows of its class."""
        return (self.distances(X) - probabilities @ self.typical) / self.spread

    def check(self, n_features: int, n_classes: int) -> None:
        columns = self.require_array("columns", np.int64, None)
        self.require(((columns >= 0) & (columns < n_features)).all(), "columns")
        self.require_array("medians", np.float64, len(columns))
        deviations = self.require_array("deviations", np.float64, 2, len(columns))
        self.require((deviations > 0).all(), "deviations")
        self.require_array("typical", np.float64, n_classes)
        self.require(isinstance(self.spread, float) and self.spread > 0, "spread")
        self.require(all(isinstance(name, str) for name in self.ranked_among), "names")
