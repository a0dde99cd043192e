"""Dense and sparse matrices alike. SciPy is imported only once a table is sparse."""

from collections.abc import Sequence

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.errors import StarsieveError

MOST_WRITTEN_CELLS = 500_000_000


def is_sparse(X: Matrix) -> bool:
    return not isinstance(X, np.ndarray)


def to_dense(X: Matrix) -> Floats:
    return X.toarray() if is_sparse(X) else X


def as_floats(X: Matrix) -> Matrix:
    """An array or CSR. Raises ValueError for sparse indices that point outside the matrix."""
    from scipy import sparse

    if not sparse.issparse(X):
        return np.asarray(X, float)
    check_indices(X)
    return sparse.csr_array(X, dtype=float)


def check_indices(X: Matrix) -> None:
    """SciPy's compiled code trusts the indices of a compressed matrix, and does not check them."""
    if X.format in ("csr", "csc"):
        n_places = X.shape[X.format == "csr"]
        is_inside = not X.indices.size or 0 <= X.indices.min() <= X.indices.max() < n_places
        if not is_inside or (X.indptr[1:] < X.indptr[:-1]).any() or X.indptr[-1] > len(X.indices):
            raise ValueError("the indices of the sparse matrix point outside it")


def with_zeros_written(X: Matrix, needed_by: str) -> Floats:
    """Like `to_dense`, but refuses a sparse matrix that would not fit in memory."""
    if is_sparse(X) and X.shape[0] * X.shape[1] > MOST_WRITTEN_CELLS:
        raise StarsieveError(
            f"{needed_by} fills in the zeros of a sparse table, and {X.shape[0]:,} by "
            f"{X.shape[1]:,} cells are over the limit of {MOST_WRITTEN_CELLS:,}. Keep fewer rows "
            "with `where=`."
        )
    return np.asarray(to_dense(X), float)


def sparse_matrix(
    rows: Integers, columns: Integers, values: Floats, shape: tuple[int, int]
) -> Matrix:
    from scipy import sparse

    matrix = sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape)
    matrix.eliminate_zeros()
    return matrix


def stack_columns(blocks: Sequence[Matrix]) -> Matrix:
    if not any(map(is_sparse, blocks)):
        return np.hstack(blocks)
    from scipy import sparse

    return sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")


def stack_rows(blocks: Sequence[Matrix]) -> Matrix:
    if not any(map(is_sparse, blocks)):
        return np.concatenate(blocks)
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(block) for block in blocks], format="csr")
