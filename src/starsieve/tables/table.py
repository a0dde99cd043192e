"""A table of rows and feature columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from starsieve.arrays import Array, Floats, Mask, Matrix


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Features `X`, and what is known of its rows and columns.

    Parameters
    ----------
    X : ndarray or sparse array
        Rows by features. NaN is a missing cell.
    feature_names, ids : list of str
    y : ndarray of str, optional
        Each row's label; "" where it has none.
    weights : ndarray, optional
    nominal : dict
        For the position of each nominal column, its levels. `X` holds positions in that list.
    extras : dict
        By name, the columns that are no features, such as free text or a patient's id.
    label_name : str
        What the file called the labels.
    label_levels : list of str
        The order in which it declared them.
    library_sizes : ndarray, optional
        After the transform "counts", each row's effective number of reads.

    Examples
    --------
    >>> Table(np.eye(2), ["TP53", "MYC"], ["s1", "s2"], np.array(["ill", "well"])).take_columns([1])
    <Table: 2 rows, 1 features>
    """

    X: Matrix
    feature_names: list[str]
    ids: list[str]
    y: Array | None = None
    weights: Floats | None = None
    nominal: dict[int, list[str]] = field(default_factory=dict)
    extras: dict[str, Array] = field(default_factory=dict)
    label_name: str = "class"
    label_levels: list[str] = field(default_factory=list)
    library_sizes: Floats | None = None

    @property
    def is_numeric(self) -> Mask:
        """Which features are not nominal."""
        is_numeric = np.ones(len(self.feature_names), bool)
        is_numeric[list(self.nominal)] = False
        return is_numeric

    def row_sums(self) -> Floats:
        """The sum of each row's numeric cells: for counts, its reads."""
        if isinstance(self.X, np.ndarray):
            return np.sum(self.X, axis=1, where=self.is_numeric & np.isfinite(self.X), dtype=float)
        cells = self.X.tocoo()
        counted = self.is_numeric[cells.col] & np.isfinite(cells.data)
        return np.bincount(cells.row[counted], cells.data[counted], len(self)).astype(float)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Table: {len(self):,} rows, {len(self.feature_names):,} features>"

    def take_rows(self, rows: Array | Sequence[int] | slice) -> Self:
        """The rows picked by positions, a mask or a slice."""
        picked = np.arange(len(self))[rows]
        return replace(
            self,
            X=self.X[picked],
            ids=[self.ids[row] for row in picked],
            y=None if self.y is None else self.y[picked],
            weights=None if self.weights is None else self.weights[picked],
            extras={name: column[picked] for name, column in self.extras.items()},
            library_sizes=None if self.library_sizes is None else self.library_sizes[picked],
        )

    def take_columns(self, columns: Array | Sequence[int]) -> Self:
        """The feature columns at these positions, in this order."""
        picked = np.asarray(columns, np.int64)
        places = picked.tolist()
        nominal = enumerate(places if self.nominal else ())
        return replace(
            self,
            X=self.X[:, picked],
            feature_names=[self.feature_names[column] for column in places],
            nominal={new: self.nominal[old] for new, old in nominal if old in self.nominal},
        )
