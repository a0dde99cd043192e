"""Rows, dense or sparse: how predictors read them and store them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from starsieve.arrays import Floats, Integers, Mask, Matrix
from starsieve.parallel import blocks
from starsieve.predictors.base import Predictor

BLOCK_CELLS = 1 << 20


def is_sparse(X: Matrix) -> bool:
    """Answer without importing SciPy."""
    return hasattr(X, "tocsr")


def dense(X: Matrix) -> Floats:
    """The rows as a writable, C-ordered float64 array: the one type that kernels compile for."""
    return np.require(X.toarray() if is_sparse(X) else X, np.float64, ["C", "W", "A", "E"])


def row_blocks(n_rows: int, width: int) -> list[slice]:
    """Slices of rows so short that `width` numbers for each row take little memory."""
    return blocks(n_rows, max(1, BLOCK_CELLS // max(1, width)))


def dense_blocks(X: Matrix) -> Iterator[tuple[slice, Floats]]:
    for rows in row_blocks(*X.shape):
        yield rows, dense(X[rows])


def is_level(cells: Floats, n_levels: Integers) -> Mask:
    """Which cells of nominal columns hold a level known from training. NaN is none."""
    return (cells >= 0) & (cells < n_levels)


def store_rows(X: Matrix) -> dict[str, Any]:
    """The fields `cells`, `indices` and `offsets`: a dense matrix and two Nones, or CSR arrays."""
    if not is_sparse(X):
        return {"cells": dense(X), "indices": None, "offsets": None}
    X = X.tocsr().sorted_indices()
    return {
        "cells": X.data.astype(np.float64),
        "indices": X.indices.astype(np.int64),
        "offsets": X.indptr.astype(np.int64),
    }


def stored_rows(predictor: Any, n_features: int) -> Matrix:
    """The matrix that `store_rows` took apart."""
    if predictor.offsets is None:
        return predictor.cells
    from scipy.sparse import csr_array

    shape = (len(predictor.offsets) - 1, n_features)
    return csr_array((predictor.cells, predictor.indices, predictor.offsets), shape=shape)


def check_stored_rows(predictor: Predictor, n_features: int) -> int:
    """Check the fields of `store_rows`, and return the number of rows."""
    if vars(predictor)["offsets"] is None:
        return len(predictor.require_array("cells", np.float64, None, n_features))
    n_cells = len(predictor.require_array("cells", np.float64, None))
    indices = predictor.require_array("indices", np.int64, n_cells)
    predictor.require(((indices >= 0) & (indices < n_features)).all(), "indices")
    return check_offsets(predictor, "offsets", n_cells)


def check_offsets(predictor: Predictor, name: str, total: int) -> int:
    """Check that a field rises from 0 to `total`, and return the number of runs it marks."""
    offsets = predictor.require_array(name, np.int64, None)
    ends_fit = len(offsets) > 0 and offsets[0] == 0 and offsets[-1] == total
    predictor.require(ends_fit and (offsets[1:] >= offsets[:-1]).all(), name)
    return len(offsets) - 1


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and bool(np.isfinite(float(value)))
