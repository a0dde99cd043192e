"""Columns coded once as ranks, so that no node of any tree has to sort."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers, Mask, Matrix
from starsieve.compiled import kernel
from starsieve.errors import StarsieveError
from starsieve.parallel import thread_map
from starsieve.predictors.rows import dense, is_sparse, row_blocks

MOST_CODES = 65_535
# A column with more distinct values than codes is cut into this many bins of equal count.
COARSE_BINS = 4_096


class Ranks(NamedTuple):
    """Each cell's code: 0 if missing, else one more than its level or its value's rank.

    Column c has the codes `codes[starts[c]:starts[c + 1]]`. If the matrix is sparse, they belong to
    the same stretch of `rows`, and every other row has `zero_code[c]`. The largest value with the
    code k is `values[value_starts[c] + k - 1]`.
    """

    codes: Integers
    starts: Integers
    sparse: bool
    rows: Integers
    zero_code: Integers
    n_levels: Integers
    n_codes: Integers
    coarse: Mask
    values: Floats
    value_starts: Integers

    def midpoints(self, columns: Integers, low: Integers, high: Integers) -> Floats:
        """Thresholds that have the codes up to `low` at or below them, and from `high` above."""
        below = self.values[self.value_starts[columns] + low - 1]
        above = self.values[self.value_starts[columns] + high - 1]
        middle = below / 2 + above / 2
        return np.where(self.coarse[columns] | (middle >= above), below, middle)

    def floor(self, column: int, threshold: float) -> float:
        """The column's largest value that is not above the threshold."""
        values = self.values[self.value_starts[column] : self.value_starts[column + 1]]
        return float(values[np.searchsorted(values, threshold, side="right") - 1])


def rank_columns(X: Matrix, n_levels: Integers, n_jobs: int | None = None) -> Ranks:
    if n_levels.max() > MOST_CODES:
        raise StarsieveError(
            f"Nominal column {n_levels.argmax()} has {n_levels.max():,} levels, and a tree takes "
            f"at most {MOST_CODES:,}. Leave the column out, or merge its rare levels."
        )
    n_rows, n_columns = X.shape
    n_levels = np.array(n_levels, np.int64)
    zero_code = np.zeros(n_columns, np.int64)
    n_values = np.zeros(n_columns, np.int64)
    coarse = np.zeros(n_columns, bool)

    def code(cells: Floats, order: Integers, columns: slice) -> Floats:
        bounds = starts[columns.start : columns.stop + 1]
        values = np.empty(len(cells) + len(bounds))
        by_column = (n_levels[columns], zero_code[columns], n_values[columns], coarse[columns])
        block = codes[bounds[0] : bounds[-1]]
        count = _code(cells, order, bounds - bounds[0], n_rows, block, values, *by_column)
        return values[:count].copy()

    def code_dense(columns: slice) -> Floats:
        cells = dense(X[:, columns].T)
        order = np.argsort(cells, axis=1) + n_rows * np.arange(len(cells))[:, None]
        return code(cells.ravel(), order.ravel(), columns)

    if is_sparse(X):
        X = X.tocsc().sorted_indices()
        starts, rows = X.indptr.astype(np.int64), X.indices.astype(np.int32)
        codes = np.empty(len(rows), np.uint16)
        order = np.lexsort((X.data, np.repeat(np.arange(n_columns), np.diff(starts))))
        values = code(dense(X.data), order, slice(0, n_columns))
    else:
        starts, rows = n_rows * np.arange(n_columns + 1), np.empty(0, np.int32)
        codes = np.empty(n_rows * n_columns, np.uint16)
        values = np.concatenate(thread_map(code_dense, row_blocks(n_columns, n_rows), n_jobs))
    return Ranks(
        codes=codes,
        starts=starts,
        sparse=is_sparse(X),
        rows=rows,
        zero_code=zero_code,
        n_levels=n_levels,
        n_codes=np.maximum(n_values, n_levels) + 1,
        coarse=coarse,
        values=values,
        value_starts=np.append(0, np.cumsum(n_values)),
    )


@kernel
def _code(
    cells: Floats,
    order: Integers,
    starts: Integers,
    n_rows: int,
    codes: Integers,
    values: Floats,
    n_levels: Integers,
    zero_code: Integers,
    n_values: Integers,
    coarse: Mask,
) -> int:
    """Code the cells of some columns, given their `order`. Return how many values they have."""
    written = 0
    for column in range(len(n_levels)):
        start, stop = starts[column], starts[column + 1]
        if n_levels[column] > 0:
            zero_code[column] = 1
            for at in range(start, stop):
                codes[at] = int(cells[at]) + 1 if 0 <= cells[at] < n_levels[column] else 0
            continue

        unstored_zeros = stop - start < n_rows
        while stop > start and np.isnan(cells[order[stop - 1]]):
            stop -= 1
            codes[order[stop]] = 0
        distinct = 2  # room for the first value, and for a zero that is not stored
        for at in range(start + 1, stop):
            distinct += cells[order[at]] != cells[order[at - 1]]
        coarse[column] = distinct > MOST_CODES
        bin_size = (stop - start) // COARSE_BINS if coarse[column] else 1

        code, filled, last = 0, bin_size, np.nan
        for at in range(start, stop + 1):
            value = cells[order[at]] if at < stop else np.inf
            if unstored_zeros and value >= 0:
                code, filled, last, unstored_zeros = code + 1, bin_size, 0.0, False
                zero_code[column] = code
                values[written + code - 1] = 0.0
            if at < stop:
                if value != last and filled >= bin_size:
                    code, filled = code + 1, 0
                codes[order[at]] = code
                values[written + code - 1] = last = value
                filled += 1
        n_values[column] = code
        written += code
    return written
