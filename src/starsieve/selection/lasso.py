"""Selection along the path of a penalised regression."""

from dataclasses import replace
from typing import Any

import numpy as np

from starsieve.classifiers.encoding import numeric_columns, reciprocal, standardise
from starsieve.classifiers.moments import column_moments
from starsieve.selection.base import Selector
from starsieve.selection.cut import DEFAULT_KEEP, Amount
from starsieve.selection.examples import Examples
from starsieve.selection.lasso_path import linear_path, logistic_path
from starsieve.selection.ranking import Ranking
from starsieve.selection.ties import by_precedence


class Lasso(Selector):
    """Rank the columns as they enter an elastic-net logistic regression whose penalty falls.

    The score is the penalty at which a column entered, on standardised columns: glmnet's lambda.
    Columns that enter at one step go by the size of their coefficients. One that never enters is
    not kept, so `k` is an upper limit. If `y` is a measurement, the regression is linear.

    Parameters
    ----------
    k, mass, categorical_features
        See `Selector`.
    l1_ratio : float
        The lasso's share of the penalty, glmnet's alpha. At 1, one column stands for all that are
        correlated with it; below, they enter together, which gives a steadier list.
    priors : {"uniform", "empirical"}
        Whether rare classes count as much as common ones.
    outcome : {"auto", "classes", "numbers"}
        See `FTest`.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 500))
    >>> sorted(Lasso(k=2).fit(X, X[:, 3] > X[:, 8]).order_.tolist())
    [3, 8]
    """

    def __init__(
        self,
        k: Amount | None = DEFAULT_KEEP,
        *,
        mass: Amount | None = None,
        l1_ratio: float = 0.5,
        priors: str = "uniform",
        categorical_features: Any = None,
        outcome: str = "auto",
    ) -> None:
        self.k = k
        self.mass = mass
        self.l1_ratio = l1_ratio
        self.priors = priors
        self.categorical_features = categorical_features
        self.outcome = outcome

    def _rank(self, examples: Examples, depth: int | None) -> Ranking:
        l1_ratio = self._number("l1_ratio", 0, 1, above=True)
        balanced = self._choice("priors", ("uniform", "empirical")) == "uniform"
        n_columns = examples.X.shape[1]
        # Coordinate descent favours the first of two like columns.
        order = by_precedence(examples, np.arange(n_columns))
        data = examples.take_columns(order).for_training(balanced)
        source = np.repeat(order, np.maximum(data.n_levels, 1))  # of each encoded column
        weights = data.prior_weights / len(data)
        encoding = standardise(replace(data, weights=weights))
        if examples.outcome is None:
            path = logistic_path(encoding.encode(data.X), data.y, weights, l1_ratio)
        else:  # rare columns too are divided by their deviation, as in glmnet
            spread = np.sqrt(column_moments(numeric_columns(data), weights).variance)
            X = replace(encoding, gain=reciprocal(spread)).encode(data.X)
            path = linear_path(X, examples.outcome, weights, l1_ratio)

        entry, entered = np.zeros(n_columns), []
        for penalty, columns, coefficients in path:
            if entry[source[columns]].all():
                continue
            by_size = source[columns[np.argsort(-np.abs(coefficients).max(axis=0), kind="stable")]]
            new = list(dict.fromkeys(by_size[entry[by_size] == 0].tolist()))
            entry[new] = penalty
            entered += new
            if len(entered) >= (depth or n_columns):
                break
        ranking = np.append(np.array(entered, np.int64), order[entry[order] == 0])
        return Ranking(ranking, entry[ranking], n_found=len(entered), has_ties=False)
