"""`k="auto"`: the fewest columns that cross-validate about as well as the best number."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.encoding import behind, standardise
from starsieve.classifiers.logistic import Logistic
from starsieve.classifiers.ridge import radial_ridge
from starsieve.classifiers.training import TrainingData
from starsieve.errors import StarsieveError
from starsieve.parallel import thread_map
from starsieve.predictors import Predictor
from starsieve.predictors.kernel import inner_products
from starsieve.selection.examples import Examples
from starsieve.tuning import Fold

SIZES = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200)
MOST_ROWS = 1500  # that a judging classifier learns from
SEED = 0


class PanelScores(NamedTuple):
    """The Brier score of held-out rows, and its standard error, for each size of panel."""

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
    columns that matter only together are no use to the first.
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
        if known.sum() < 2:
            return  # the same loss for every size
        ranked = top(examples.take_rows(train), int(sizes[-1]))
        seen = data.take_columns(ranked).take_rows(train).take_classes(known)
        seen, asked = seen.subsample(MOST_ROWS, SEED)[0], data.X[:, ranked][test]
        truth = data.y[test, None] == np.flatnonzero(known)
        capped = np.minimum(sizes, len(ranked))
        for size in np.unique(capped):
            for judge, predictor in enumerate(_judges(seen.take_columns(np.arange(size)))):
                squares = ((predictor.predict_proba(asked[:, :size]) - truth) ** 2).sum(axis=1)
                losses[judge][np.ix_(capped == size, test)] = squares

    thread_map(score_fold, data.folds(n_folds, SEED), n_jobs)
    weights = data.scoring_weights()
    losses = losses[(losses @ weights).min(axis=1).argmin()]
    means = losses @ weights
    units = np.arange(len(data)) if examples.groups is None else examples.groups
    by_unit = [np.bincount(units, row) for row in (losses - means[:, None]) * weights]
    return PanelScores(sizes, means, np.linalg.norm(by_unit, axis=1))


def _judges(data: TrainingData) -> Iterator[Predictor]:
    yield Logistic().learn(data)
    encoding = standardise(data)
    X = encoding.encode(data.X)
    yield behind(encoding, radial_ridge(X, inner_products(X, X), data, penalty=0.1, narrowness=2))
