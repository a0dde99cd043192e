"""Dense and sparse matrices alike. SciPy is imported only once a table is sparse."""

from collections.abc import Sequence

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix


def is_sparse(X: Matrix) -> bool:
    return not isinstance(X, np.ndarray)


def to_dense(X: Matrix) -> Floats:
    return X.toarray() if is_sparse(X) else X


def sparse_matrix(
    rows: Integers, columns: Integers, values: Floats, shape: tuple[int, int]
) -> Matrix:
    from scipy import sparse

    matrix = sparse.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape)
    matrix.eliminate_zeros()
    return matrix


def stack_rows(blocks: Sequence[Matrix]) -> Matrix:
    if not any(map(is_sparse, blocks)):
        return np.concatenate(blocks)
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(block) for block in blocks], format="csr")
