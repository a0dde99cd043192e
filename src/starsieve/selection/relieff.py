"""Columns that tell a row from its nearest neighbours of other classes."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.compiled import inlined, kernel
from starsieve.parallel import blocks, thread_map
from starsieve.predictors.rows import dense, is_sparse, row_blocks
from starsieve.selection.base import Selector
from starsieve.selection.cut import DEFAULT_KEEP, Amount
from starsieve.selection.examples import Examples
from starsieve.selection.ranking import Ranking
from starsieve.selection.ties import by_precedence

log = logging.getLogger(__name__)

# Unless told, as many rows seek neighbours as these bounds allow.
MOST_DISTANCES, MOST_DIFFERENCES, LEAST_ROWS = 25_000_000, 2 * 10**10, 100


class ReliefF(Selector):
    """Rank by ReliefF (Kononenko 1994), with the scores of Weka's ReliefFAttributeEval.

    The score, from -1 to 1, is how much more a column differs between a row and its nearest rows
    of other classes than between it and those of its own. So it finds columns that matter only
    together. With `groups`, a patient's own rows are no neighbours.

    Parameters
    ----------
    k, mass, categorical_features
        See `Selector`.
    n_neighbors : int
        The neighbours in each class.
    n_samples : int, optional
        The random rows that seek neighbours. By default all, unless that would take minutes.
    random_state : int
    n_jobs : int, optional

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(300, 8))
    >>> sorted(ReliefF(k=2).fit(X, X[:, 2] * X[:, 5] > 0).order_.tolist())
    [2, 5]
    """

    def __init__(
        self,
        k: Amount | None = DEFAULT_KEEP,
        *,
        mass: Amount | None = None,
        n_neighbors: int = 10,
        n_samples: int | None = None,
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.mass = mass
        self.n_neighbors = n_neighbors
        self.n_samples = n_samples
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _rank(self, examples: Examples, depth: int | None) -> Ranking:
        y, n_neighbours = examples.y, self._count("n_neighbors")
        random = np.random.default_rng(self._seed())
        seekers = np.sort(random.permutation(len(y))[: self._n_seekers(examples)])
        distances = self._distances(examples, seekers)
        patients = np.arange(len(y)) if examples.groups is None else examples.groups
        distances[patients[seekers, None] == patients] = np.inf
        neighbours = _nearest(distances, y, examples.n_classes, min(n_neighbours, len(y)))

        at, classes, _ = np.nonzero(found := neighbours >= 0)
        shares, own = np.bincount(y) / len(y), y[seekers[at]]
        weights = np.where(classes == own, -1, shares[classes] / (1 - shares[own]))
        weights /= found.sum(axis=2)[at, classes] * len(seekers)
        pairs = seekers[at], neighbours[found], weights
        blocks = _scaled_columns(examples)
        scores = [_weighted_differences(columns, n_levels, *pairs) for columns, n_levels in blocks]
        return Ranking.by_score(np.concatenate(scores), partial(by_precedence, examples))

    def _n_seekers(self, examples: Examples) -> int:
        if self.n_samples is not None:
            return self._count("n_samples")
        n_rows, n_columns = examples.X.shape
        return max(LEAST_ROWS, min(MOST_DISTANCES, MOST_DIFFERENCES // n_columns) // n_rows)

    def _distances(self, examples: Examples, seekers: Integers) -> Floats:
        distances = np.zeros((len(seekers), len(examples.y)))

        def add(columns: Floats, n_levels: Integers, part: slice) -> None:
            _add_distances(columns, n_levels, seekers[part], distances[part])

        for block in _scaled_columns(examples):
            thread_map(partial(add, *block), blocks(len(seekers), 32), self.n_jobs)
        return distances

    def _tell(self, examples: Examples) -> None:
        super()._tell(examples)
        if self.n_samples is None and self._n_seekers(examples) < len(examples.y):
            log.info("In a table this large, a random sample of rows seeks neighbours: n_samples.")


def _scaled_columns(examples: Examples) -> Iterator[tuple[Floats, Integers]]:
    """Blocks of columns, each in a row, the numeric ones from 0 to 1; and their levels."""
    X = examples.X.tocsc() if is_sparse(examples.X) else examples.X
    for part in row_blocks(X.shape[1], 8 * X.shape[0]):
        columns, n_levels = dense(X[:, part].T), examples.n_levels[part]
        low = np.fmin.reduce(columns, axis=1, keepdims=True)
        span = np.fmax.reduce(columns, axis=1, keepdims=True) - low
        scaled = (columns - low) / np.where(span > 0, span, 1)
        yield dense(np.where(n_levels[:, None] > 0, columns, scaled)), n_levels


@inlined
def _difference(a: float, b: float, n_levels: int) -> float:
    """A missing number is as far away as it could be, and a missing level is a random one."""
    if n_levels:
        return 1 - 1 / n_levels if np.isnan(a + b) else 1.0 * (a != b)
    from_a = 1.0 if np.isnan(a) else max(a, 1 - a)
    to_b = max(b, 1 - b) if np.isnan(a) else abs(a - b)
    return from_a if np.isnan(b) else to_b


@kernel
def _add_distances(columns: Floats, n_levels: Integers, rows: Integers, distances: Floats) -> None:
    for at, row in enumerate(rows):
        sums = distances[at]
        for column in range(len(columns)):
            cells, cell, levels = columns[column], columns[column, row], n_levels[column]
            for other in range(len(cells)):
                sums[other] += _difference(cell, cells[other], levels)


@kernel
def _nearest(distances: Floats, y: Integers, n_classes: int, n_neighbours: int) -> Integers:
    """Seekers by classes by neighbours; -1 where a class has too few. Ties fall as in Weka."""
    nearest = np.full((len(distances), n_classes, n_neighbours), -1)
    for at in range(len(distances)):
        kept, worst = np.full((n_classes, n_neighbours), np.inf), np.zeros(n_classes, np.int64)
        for other, code in enumerate(y):
            if distances[at, other] < kept[code, worst[code]]:
                kept[code, worst[code]], nearest[at, code, worst[code]] = (
                    distances[at, other],
                    other,
                )
                worst[code] = kept[code].argmax()
    return nearest


@kernel
def _weighted_differences(
    columns: Floats, n_levels: Integers, rows: Integers, others: Integers, weights: Floats
) -> Floats:
    sums = np.zeros(len(columns))
    for column, cells in enumerate(columns):
        total = 0.0
        for at, weight in enumerate(weights):
            total += weight * _difference(cells[rows[at]], cells[others[at]], n_levels[column])
        sums[column] = total
    return sums
