"""NumPy, SciPy, pandas and Polars input as one kind of matrix."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from starsieve.arrays import Array, Integers, Matrix
from starsieve.errors import StarsieveError, some_of
from starsieve.predictors.encoded import MOST_LEVELS
from starsieve.predictors.rows import dense
from starsieve.tables.matrices import check_indices

FLOATS = (np.float64, np.float32)
NOTHING_KEPT = (
    "none tells enough about y, so there is nothing to learn from. Loosen the cut, or use a "
    "selector that keeps a number of columns."
)


def training_matrix(
    estimator: Any, X: Any, categorical_features: Any = None, dtype: Any = FLOATS
) -> tuple[Matrix, Integers]:
    """Return `X` as a matrix, and each column's number of levels: zero if it is numeric.

    `categorical_features` holds positions or names, or is a mask, or maps positions to level names
    as `Table.nominal` does. A frame's text and categorical columns are nominal in any case. Sets
    `n_features_in_`, `feature_names_in_` and `levels_` on the estimator, for `matrix` to check.
    """
    if getattr(X, "shape", ())[1:] == (0,):
        raise StarsieveError(
            f"X has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required. If a selector "
            f"came before, it kept no column: {NOTHING_KEPT}"
        )
    levels = {column: _levels(cells) for column, cells in _text_columns(X).items()}
    values = _as_matrix(X, levels, dtype)
    validate_data(estimator, X if _is_frame(X) else values, skip_check_array=True, reset=True)
    estimator.levels_ = levels

    names = list(getattr(estimator, "feature_names_in_", ()))
    declared = _declared_levels(categorical_features, names, values.shape[1])
    declared |= {column: len(known) for column, known in levels.items()}
    return values, _count_levels(values, declared)


def matrix(estimator: Any, X: Any, dtype: Any = FLOATS) -> Matrix:
    """Return `X` as a matrix with the columns and levels that `training_matrix` saw."""
    if _is_frame(X):
        validate_data(estimator, X, skip_check_array=True, reset=False)
        return _as_matrix(X, estimator.levels_, dtype)
    values = _as_matrix(X, {}, dtype)
    return validate_data(estimator, values, skip_check_array=True, reset=False)


def class_codes(y: Any, n_rows: int) -> tuple[Array, Integers]:
    """Return the sorted classes, and each row's position among them."""
    if y is None:
        raise StarsieveError("This estimator requires y to be passed, but the target y is None.")
    labels = y
    if not (_is_array(y, 1) and y.dtype.kind in "biuU"):
        labels = check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y"
        )
    if len(labels) != n_rows:
        raise StarsieveError(f"There are {n_rows:,} rows but {len(labels):,} labels.")
    if labels.dtype.kind in "fO":
        check_classification_targets(labels)
    return np.unique(labels, return_inverse=True)


def by_row(values: Any, name: str, n_rows: int) -> Array:
    array = np.asarray(values)
    if array.shape != (n_rows,):
        raise StarsieveError(f"{name} has shape {array.shape}, but there are {n_rows:,} rows.")
    return array


def _is_array(values: Any, ndim: int) -> bool:
    """Such an array needs none of scikit-learn's checks, which take longer than a quick fit."""
    return type(values) is np.ndarray and values.ndim == ndim and values.size > 0


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "dtypes")


def _frame_columns(frame: Any) -> list[Any]:
    return frame.get_columns() if hasattr(frame, "get_columns") else [c for _, c in frame.items()]


def _text_columns(X: Any) -> dict[int, list[Any]]:
    if not _is_frame(X):
        return {}
    kinds = ("object", "str", "categor", "enum")
    suspects = [at for at, dtype in enumerate(X.dtypes) if str(dtype).lower().startswith(kinds)]
    columns = _frame_columns(X) if suspects else []
    found = {at: _cells(columns[at]) for at in suspects}
    return {
        at: cells
        for at, cells in found.items()
        if str(columns[at].dtype) != "object" or any(isinstance(cell, str) for cell in cells)
    }


def _cells(column: Any) -> list[Any]:
    """A pandas or Polars column as a list, with None for a missing cell."""
    missing = column.isna() if hasattr(column, "isna") else column.is_null()
    return [None if gap else cell for cell, gap in zip(column.to_list(), missing, strict=True)]


def _levels(cells: list[Any]) -> list[str]:
    return sorted({str(cell) for cell in cells if cell is not None})


def _as_matrix(X: Any, levels: dict[int, list[str]], dtype: Any) -> Matrix:
    if sparse.issparse(X):
        check_indices(X)
    if levels:
        columns = enumerate(_frame_columns(X))
        X = np.column_stack([_as_numbers(column, levels.get(at)) for at, column in columns])
    if not (_is_array(X, 2) and X.dtype == np.float64):
        X = check_array(X, "csr", dtype=dtype, ensure_all_finite=False, input_name="X")
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    cells = X.data if sparse.issparse(X) else X
    if cells.dtype.kind == "f" and np.isinf(cells).any():
        X = X.copy()
        cells = X.data if sparse.issparse(X) else X
        cells[np.isinf(cells)] = np.nan
    return X


def _as_numbers(column: Any, levels: list[str] | None) -> Array:
    if levels is None:
        return np.array(_cells(column), dtype=float)
    position = {level: at for at, level in enumerate(levels)}
    codes = [None if cell is None else position.get(str(cell)) for cell in _cells(column)]
    return np.array(codes, dtype=float)


def _declared_levels(categorical: Any, names: list[str], n_columns: int) -> dict[int, int]:
    if categorical is None:
        return {}
    if not isinstance(categorical, Mapping):
        listed = np.atleast_1d(categorical)
        listed = np.flatnonzero(listed) if listed.dtype == bool else listed
        categorical = dict.fromkeys(listed.tolist(), ())
    position = {name: at for at, name in enumerate(names)} | {at: at for at in range(n_columns)}
    unknown = [column for column in categorical if column not in position]
    if unknown:
        raise StarsieveError(
            f"categorical_features names columns that X lacks: {some_of(unknown)}. "
            f"Give names, or positions from 0 to {n_columns - 1}."
        )
    return {position[column]: len(levels) for column, levels in categorical.items()}


def _count_levels(X: Matrix, declared: dict[int, int]) -> Integers:
    n_levels = np.zeros(X.shape[1], np.int64)
    columns = np.array(list(declared), np.int64)
    for part in np.array_split(columns, 1 + len(columns) * X.shape[0] // 2**22):
        cells = np.nan_to_num(dense(X[:, part]))
        wrong = ((cells < 0) | (cells >= MOST_LEVELS) | (cells != np.floor(cells))).any(axis=0)
        if wrong.any():
            raise StarsieveError(
                f"Nominal column {part[wrong.argmax()]} holds a value that is not the position "
                "of a level. Code its levels as 0, 1, 2 and so on, and missing cells as NaN."
            )
        n_levels[part] = cells.max(axis=0) + 1
    n_levels[columns] = np.maximum(n_levels[columns], np.array(list(declared.values()), np.int64))
    return n_levels
