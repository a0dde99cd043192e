"""A linear model of every column, with covariates, a weight for each cell, and missing cells."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.compiled import vector_kernel
from starsieve.predictors.rows import dense, is_sparse, row_blocks


class LinearFits(NamedTuple):
    """By column. A term that the earlier ones explain has a coefficient and a gain of zero."""

    coefficients: Floats  # columns by terms
    gains: Floats  # the squares that each term explains beyond the earlier ones
    estimable: Floats  # 1 for a term that adds something, else 0
    squares: Floats  # those that are left
    df: Floats
    level: Floats


def fit_columns(
    X: Matrix, terms: Floats, patients: Integers | None = None, weights: Floats | None = None
) -> LinearFits:
    """Least squares on `terms`, with an intercept for each patient, or else one for all rows."""
    units = np.zeros(len(terms), int) if patients is None else patients
    order, starts = np.argsort(units, kind="stable"), np.cumsum([0, *np.bincount(units)])
    spreads = terms.std(axis=0)
    spreads[spreads <= 1e-12 * np.abs(terms).max(axis=0)] = np.inf
    scaled = dense(((terms - terms.mean(axis=0)) / spreads)[order].T)
    X, parts = X.tocsc() if is_sparse(X) else X, []
    rows = slice(None) if patients is None else order
    for columns in row_blocks(X.shape[1], 16 * len(terms)):
        cells = dense(X[:, columns][rows].T)
        own = np.ones_like(cells) if weights is None else dense(weights[:, columns][rows].T)
        fits = np.zeros((3, len(cells), len(scaled))), np.zeros((3, len(cells)))
        _fit(cells, own, scaled, starts.astype(np.uint64), *fits)
        parts.append([*fits[0], *fits[1]])
    coefficients, *rest = map(np.concatenate, zip(*parts, strict=True))
    return LinearFits(coefficients / spreads, *rest)


@vector_kernel
def _fit(
    cells: Floats, weights: Floats, terms: Floats, starts: Integers, by_term: Floats, totals: Floats
) -> None:
    """Centre within patients, then eliminate term after term from the normal equations."""
    n_terms, n_rows = terms.shape
    centred, products = np.empty((n_terms + 1, n_rows)), np.empty((n_terms + 1, n_terms + 1))
    w, weighted = np.empty(n_rows), np.empty(n_rows)
    for column in range(len(cells)):
        n_cells = total = size = 0.0
        for i in range(n_rows):
            is_there = cells[column, i] == cells[column, i]
            w[i] = weights[column, i] if is_there else 0.0
            weighted[i] = cells[column, i] if is_there else 0.0
            n_cells += is_there
            total += weighted[i]
            size += w[i] * weighted[i] ** 2
        df, weight = n_cells, 0.0
        for unit in range(len(starts) - 1):
            own = 0.0
            for i in range(starts[unit], starts[unit + 1]):
                own += w[i]
            df -= own > 0
            weight += own
            for a in range(n_terms + 1):
                values, mean = terms[a] if a < n_terms else weighted, 0.0
                for i in range(starts[unit], starts[unit + 1]):
                    mean += w[i] * values[i]
                mean = mean / own if own else 0.0
                for i in range(starts[unit], starts[unit + 1]):
                    centred[a, i] = values[i] - mean
        for a in range(n_terms + 1):
            for b in range(a, n_terms + 1):
                product = 0.0
                for i in range(n_rows):
                    product += w[i] * centred[a, i] * centred[b, i]
                products[a, b] = product
        rounding = 1e-13 * products[n_terms, n_terms] + 1e-26 * size
        for a in range(n_terms):
            if products[a, a] > 1e-9 * weight:
                gain = products[a, n_terms] ** 2 / products[a, a]
                by_term[1, column, a], by_term[2, column, a] = gain * (gain > rounding), 1.0
                df -= 1
                for b in range(a + 1, n_terms + 1):
                    share = products[a, b] / products[a, a]
                    for c in range(b, n_terms + 1):
                        products[b, c] -= share * products[a, c]
        for a in range(n_terms - 1, -1, -1):
            if by_term[2, column, a]:
                left = products[a, n_terms]
                for b in range(a + 1, n_terms):
                    left -= products[a, b] * by_term[0, column, b]
                by_term[0, column, a] = left / products[a, a]
        squares = products[n_terms, n_terms]
        totals[0, column], totals[1, column] = squares * (squares > rounding), df
        totals[2, column] = total / max(n_cells, 1.0)
