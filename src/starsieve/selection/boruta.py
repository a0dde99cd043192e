"""Every column that beats chance in a random forest."""

from typing import Any, ClassVar

import numpy as np
from scipy import sparse, special

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.forest import RandomForest
from starsieve.predictors.rows import is_sparse
from starsieve.selection.base import Selector
from starsieve.selection.cut import Amount
from starsieve.selection.examples import Examples
from starsieve.selection.ranking import Ranking
from starsieve.selection.statistics.patients import patient_means

# Among fewer shadows, a column that fits the labels by luck wins every round. Among many more, the
# trees seldom meet two columns that only tell together.
LEAST_SHADOWS = 20
REJECTED, TENTATIVE, CONFIRMED = range(3)


class Boruta(Selector):
    """Keep the columns that beat shuffled copies in a forest, round after round.

    Each round (Kursa and Rudnicki 2010) adds "shadows": columns with their rows shuffled. A column
    scores a hit if its Gini importance is above every shadow's. A binomial test confirms those with
    more hits than chance, and rejects and removes those with fewer. Only confirmed columns are
    kept, and there may be none. The score is the mean importance, as a multiple of the best
    shadow's. With `groups`, a patient's rows of one class are averaged.

    Parameters
    ----------
    k, mass, categorical_features
        See `Selector`.
    n_estimators : int
        The trees of a round.
    max_rounds : int
        Columns that are undecided after these stay tentative.
    alpha : float
        The level of the tests, before Bonferroni's correction.
    random_state : int
    n_jobs : int, optional

    Attributes
    ----------
    decisions_ : ndarray of str
        "confirmed", "tentative" or "rejected", for each column.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(300, 8))
    >>> sorted(Boruta(n_estimators=100).fit(X, X[:, 2] * X[:, 5] > 0).order_.tolist())
    [2, 5]
    """

    usual_keep: ClassVar[int | None] = None

    def __init__(
        self,
        k: Amount | None = None,
        *,
        mass: Amount | None = None,
        n_estimators: int = 200,
        max_rounds: int = 100,
        alpha: float = 0.01,
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.mass = mass
        self.n_estimators = n_estimators
        self.max_rounds = max_rounds
        self.alpha = alpha
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _rank(self, examples: Examples, depth: int | None) -> Ranking:
        examples, n_columns = patient_means(examples), examples.X.shape[1]
        level = self._number("alpha", 0, 1, above=True) / n_columns
        random = np.random.default_rng(self._seed())
        decisions = np.full(n_columns, TENTATIVE)
        hits, importances, bars = np.zeros(n_columns, np.int64), *np.zeros((2, n_columns))
        for n_rounds in range(1, self._count("max_rounds") + 1):
            playing = np.flatnonzero(decisions != REJECTED)
            own, bar = self._play(examples, playing, random)
            hits[playing] += own > bar
            importances[playing] += own
            bars[playing] += bar
            undecided = decisions == TENTATIVE
            decisions[undecided & (special.bdtr(hits, n_rounds, 0.5) < level)] = REJECTED
            decisions[undecided & (special.bdtr(n_rounds - hits, n_rounds, 0.5) < level)] = (
                CONFIRMED
            )
            if not (decisions == TENTATIVE).any():
                break
        self.decisions_ = np.array(["rejected", "tentative", "confirmed"])[decisions]
        scores = importances / np.maximum(bars, 1e-6)
        order = np.lexsort((-scores, -decisions))
        return Ranking(order, scores[order], int(np.count_nonzero(decisions == CONFIRMED)))

    def _play(
        self, examples: Examples, playing: Integers, random: np.random.Generator
    ) -> tuple[Floats, float]:
        """The importances of the columns that are `playing`, and that of the best shadow."""
        X, (n_rows, n_columns) = examples.X, examples.X.shape
        extra = random.integers(n_columns, size=max(0, LEAST_SHADOWS - len(playing)))
        shadowed = np.append(playing, extra)
        # One shuffle serves a whole batch; a column's second shadow needs another.
        batches = [playing, *np.array_split(extra, 1 + len(extra) // n_columns)]
        parts = [X[:, playing], *(X[:, batch][random.permutation(n_rows)] for batch in batches)]
        both = examples._replace(
            X=sparse.hstack(parts, format="csr") if is_sparse(X) else np.hstack(parts),
            n_levels=examples.n_levels[np.append(playing, shadowed)],
        )
        seed = int(random.integers(2**32))
        forest = RandomForest(self._count("n_estimators"), random_state=seed, n_jobs=self.n_jobs)
        forest.learn(both.for_training())
        own, shadows = np.split(forest.feature_importances_, [len(playing)])
        return own, shadows.max()
