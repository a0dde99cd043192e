"""Columns made fit for distances and dot products: filled, scaled and one-hot coded."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.rows import dense, is_level, is_number, is_sparse, row_blocks

MOST_LEVELS = 1 << 20
# Two different levels are then a distance of one apart.
LEVEL_HEIGHT = np.sqrt(0.5)


@dataclass(frozen=True, eq=False)
class Encoding:
    """Numeric cells become clip((compress(x) - centre) * gain), and nominal ones one-hot columns.

    The one-hot columns follow the numeric ones. A missing number takes the column's `fill`, and a
    missing or unseen level is all zeros. Sparse rows stay sparse if no column is centred.
    """

    n_levels: Integers
    fill: Floats
    centre: Floats
    gain: Floats
    knee: Floats | None = None
    limit: float = 1e6
    unit_rows: bool = False

    @property
    def width(self) -> int:
        return int(np.maximum(self.n_levels, 1).sum())

    def encode(self, X: Matrix) -> Matrix:
        nominal = self.n_levels > 0
        numbers = X[:, np.flatnonzero(~nominal)] if nominal.any() else X
        if is_sparse(X) and not self.centre.any():
            return self._encode_sparse(numbers, X)
        encoded = self._standardise(dense(numbers), slice(None))
        if nominal.any():
            one_hot = np.zeros((X.shape[0], self.n_levels.sum()))
            one_hot[self._levels(X)] = LEVEL_HEIGHT
            encoded = np.hstack([encoded, one_hot])
        return encoded / _lengths(encoded)[:, None] if self.unit_rows else encoded

    def _encode_sparse(self, numbers: Matrix, X: Matrix) -> Matrix:
        from scipy import sparse

        encoded = sparse.csr_array(numbers, dtype=np.float64, copy=True)
        encoded.data = self._standardise(encoded.data, encoded.indices)
        if self.n_levels.any():
            rows, columns = self._levels(X)
            cells = (np.full(len(rows), LEVEL_HEIGHT), (rows, columns))
            one_hot = sparse.csr_array(cells, shape=(X.shape[0], self.n_levels.sum()))
            encoded = sparse.hstack([encoded, one_hot], format="csr")
        if self.unit_rows:
            encoded.data /= np.repeat(_lengths(encoded), np.diff(encoded.indptr))
        return encoded

    def _standardise(self, cells: Floats, columns: Integers | slice) -> Floats:
        if self.knee is not None:
            cells = compress(cells, self.knee[columns])
        cells = np.where(np.isfinite(cells), cells, self.fill[columns])
        cells -= self.centre[columns]
        cells *= self.gain[columns]
        return np.clip(cells, -self.limit, self.limit, out=cells)

    def _levels(self, X: Matrix) -> tuple[Integers, Integers]:
        """The row and the one-hot column of every known level."""
        nominal = np.flatnonzero(self.n_levels)
        n_levels = self.n_levels[nominal]
        cells = dense(X[:, nominal])
        rows, columns = np.nonzero(is_level(cells, n_levels))
        starts = np.cumsum(n_levels) - n_levels
        return rows, starts[columns] + cells[rows, columns].astype(np.int64)


def compress(cells: Floats, knee: Floats) -> Floats:
    """Linear below the knee and logarithmic above it, for either sign. Zero stays zero."""
    return np.arcsinh(cells / knee)


def _lengths(X: Matrix) -> Floats:
    lengths = np.sqrt((X * X).sum(axis=1))
    return np.where(lengths > 0, lengths, 1.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Encoded(Encoding, Predictor):
    """A predictor that works on encoded columns."""

    kind = "encoded"

    inner: Predictor

    def predict_proba(self, X: Matrix) -> Floats:
        stays_sparse = is_sparse(X) and not self.centre.any()
        parts = row_blocks(X.shape[0], 256 if stays_sparse else self.width) or [slice(0)]
        return np.concatenate([self.inner.predict_proba(self.encode(X[rows])) for rows in parts])

    def check(self, n_features: int, n_classes: int) -> None:
        n_levels = self.require_array("n_levels", np.int64, n_features)
        self.require(((n_levels >= 0) & (n_levels <= MOST_LEVELS)).all(), "n_levels")
        n_numeric = int((n_levels == 0).sum())
        for name in ("fill", "centre", "gain"):
            self.require(np.isfinite(self.require_array(name, np.float64, n_numeric)).all(), name)
        if self.knee is not None:
            self.require((self.require_array("knee", np.float64, n_numeric) > 0).all(), "knee")
        self.require(is_number(self.limit) and self.limit > 0, "limit")
        self.require(isinstance(self.inner, Predictor), "inner")
        self.inner.check(self.width, n_classes)
