"""`k="auto"`: the fewest columns that cross-validate about as well as the best number."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.classifiers.encoding import behind, standardise
from starsieve.classifiers.logistic import Logistic
from starsieve.classifiers.ridge import radial_ridge
from starsieve.classifiers.training import TrainingData
from starsieve.errors import StarsieveError
from starsieve.parallel import thread_map
from starsieve.predictors import Predictor
from starsieve.predictors.kernel import inner_products
from starsieve.predictors.rows import dense
from starsieve.selection.adjusting import adjusted, slopes_on
from starsieve.selection.examples import Examples
from starsieve.tuning import Fold

SIZES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200)
MOST_ROWS = 1500  # that a judging classifier learns from
SEED = 0


class PanelScores(NamedTuple):
    """The Brier score or squared error of held-out rows, and its standard error, by size."""

    sizes: Integers
    losses: Floats
    errors: Floats

    @property
    def chosen(self) -> int:
        best = self.losses.argmin()
        return int(self.sizes[np.argmax(self.losses <= self.losses[best] + self.errors[best])])


def score_panels(
    examples: Examples, top: Callable[[Examples, int], Integers], n_jobs: int | None = None
) -> PanelScores:
    """Rank anew in each fold by `top(rows, depth)`, and classify with the first columns.

    A linear and a radial classifier both try, and the one with the better best size is the judge:
    columns that matter only together are no use to the first. A measurement is judged by a
    ridge regression.
    """
    data = examples.for_training()
    if np.bincount(data.y).max() < 2:
        raise StarsieveError('`keep="auto"` needs two or more rows of a class. Give a number.')
    sizes = np.unique(np.minimum(SIZES, data.X.shape[1]))
    n_folds = 10 if len(data) <= 200 else 5 if len(data) <= MOST_ROWS else 3
    losses = np.zeros((2, len(sizes), len(data)))

    def score_fold(fold: Fold) -> None:
        train, test = fold
        known = np.bincount(data.y[train], minlength=data.n_classes) > 0
        if known.sum() < 2 and examples.outcome is None:
            return  # the same loss for every size
        ranked = top(examples.take_rows(train), int(sizes[-1]))
        panel = data.take_columns(ranked)
        if examples.covariates is not None:
            centred = examples.covariates - examples.covariates[train].mean(axis=0)
            slopes = slopes_on(centred[train], panel.X[train], panel.n_levels == 0)
            panel = replace(panel, X=adjusted(panel.X, centred, slopes))
        seen, rows = panel.take_rows(train).take_classes(known).subsample(MOST_ROWS, SEED)
        truth = data.y[test, None] == np.flatnonzero(known)
        capped = np.minimum(sizes, len(ranked))
        for size in np.unique(capped):
            first, asked = seen.take_columns(np.arange(size)), panel.X[test][:, :size]
            places = np.ix_(capped == size, test)
            if (outcome := examples.outcome) is not None:
                misses = _regress(first, outcome[train[rows]], asked) - outcome[test]
                losses[0][places] = losses[1][places] = misses**2
                continue
            for judge, predictor in enumerate(_judges(first)):
                losses[judge][places] = ((predictor.predict_proba(asked) - truth) ** 2).sum(axis=1)

    thread_map(score_fold, data.folds(n_folds, SEED), n_jobs)
    weights = data.scoring_weights()
    losses = losses[(losses @ weights).min(axis=1).argmin()]
    means = losses @ weights
    units = np.arange(len(data)) if examples.groups is None else examples.groups
    by_unit = [np.bincount(units, row) for row in (losses - means[:, None]) * weights]
    return PanelScores(sizes, means, np.linalg.norm(by_unit, axis=1))


def _regress(data: TrainingData, outcome: Floats, X: Matrix) -> Floats:
    encoding = standardise(data)
    return Ridge().fit(dense(encoding.encode(data.X)), outcome).predict(dense(encoding.encode(X)))


def _judges(data: TrainingData) -> Iterator[Predictor]:
    yield Logistic().learn(data)
    encoding = standardise(data)
    X = encoding.encode(data.X)
    yield behind(encoding, radial_ridge(X, inner_products(X, X), data, penalty=0.1, narrowness=2))
