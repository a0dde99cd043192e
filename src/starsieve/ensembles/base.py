"""What the ensembles share: members on subsets of the columns, and the combiners."""

from dataclasses import asdict, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from starsieve.arrays import Floats, Integers, Matrix
from starsieve.classifiers import inputs
from starsieve.classifiers.base import TrainingData
from starsieve.classifiers.logistic import Logistic
from starsieve.ensembles.diversity import Diversity, diversity
from starsieve.ensembles.members import OnBase
from starsieve.parallel import thread_map
from starsieve.predictors import Predictor
from starsieve.predictors.columns import OnColumns
from starsieve.predictors.combination import (
    COMBINERS,
    FIXED_COMBINERS,
    Combination,
    combine,
    side_by_side,
)
from starsieve.tuning import Fold

INNER_FOLDS = 5
MOST_SEARCH_ROWS = 2000


class Ensemble(OnBase):
    """Members that each see some of the columns.

    Parameters
    ----------
    base
        The classifier that each member is a clone of; None is C4.5.
    combiner
        "mean", "min", "max", "median", "product" or "generalised" (the power mean with this
        `exponent`) of the members' probabilities; a "majority" vote; or one of the two that learn
        from inner cross-validation, a "weighted" vote and "stacking" under logistic regression.

    Attributes
    ----------
    subsets_ : list of ndarray
        Each member's columns.
    """

    combiner: str
    exponent: float
    n_jobs: int | None

    def learn(self, data: TrainingData) -> Predictor:
        self._choice("combiner", COMBINERS)
        self._number("exponent", -100, 100)
        self._known_classes = np.flatnonzero(data.class_totals)
        self._members: list[Predictor] = []
        self.subsets_: list[Integers] = []
        self.summary_: dict[str, Any] = {}
        predictor = super().learn(data)
        if len(self._members) > 1:
            sample, _ = data.subsample(MOST_SEARCH_ROWS, self._seed())
            measures = asdict(diversity(self._answers(sample.X) == sample.y))
            self.summary_["members"] = len(self._members)
            self.summary_ |= {f"training_{name}": value for name, value in measures.items()}
        return predictor

    def diversity(self, X: Any, y: Any) -> Diversity:
        """How differently the members err on these rows, which they should not have seen."""
        check_is_fitted(self, "predictor_")
        return diversity(self.classes_[self._answers(inputs.matrix(self, X))] == np.asarray(y))

    def _answers(self, X: Matrix) -> Integers:
        """Members x rows of class codes."""
        answers = [member.predict_proba(X).argmax(axis=1) for member in self._members]
        return self._known_classes[np.array(answers, dtype=int).reshape(-1, X.shape[0])]

    def _assemble(self, data: TrainingData, subsets: list[Integers]) -> Combination:
        """Train a member on each subset, and whatever the combiner has to learn."""
        members = self._learn_members(data, subsets)
        self._members += members
        self.subsets_ += subsets
        weights = final = None
        if self.combiner in ("weighted", "stacking"):
            opinions = self._held_out(data, subsets, data.folds(INNER_FOLDS, self._seed()))
            if self.combiner == "weighted":
                weights = _vote_weights(opinions, data)
            else:
                final = _stacker(opinions, data)
        return Combination(members, self.combiner, weights, float(self.exponent), final)

    def _learn_members(self, data: TrainingData, subsets: list[Integers]) -> list[Predictor]:
        entropy = self._seed()

        def learn(columns: Integers) -> Predictor:
            # The seed follows from the columns, so a subset gives one member wherever it stands.
            seed = int(np.random.default_rng([entropy, columns.sum()]).integers(2**31))
            member = self._learn_member(data.take_columns(columns), seed)
            return OnColumns(columns.astype(np.int64), member)

        return thread_map(learn, subsets, self.n_jobs)

    def _held_out(self, data: TrainingData, subsets: list[Integers], folds: list[Fold]) -> Floats:
        """Members x rows x classes: what each member says of a row when trained without it."""
        opinions = np.zeros((len(subsets), len(data), data.n_classes))
        for train, test in folds:
            members = self._learn_members(data.take_rows(train), subsets)
            opinions[:, test] = Combination(members).opinions(data.X[test])
        return opinions

    def _merit(self, opinions: Floats, data: TrainingData) -> float:
        """Accuracy under the priors. The probability given to the truth breaks its many ties."""
        combiner = self.combiner if self.combiner in FIXED_COMBINERS else "mean"
        merged = combine(opinions, combiner, exponent=self.exponent)
        belief = merged[np.arange(len(data)), data.y]
        return float(data.scoring_weights() @ ((merged.argmax(axis=1) == data.y) + 1e-6 * belief))

    def _size(self, name: str, n_columns: int) -> int:
        """The parameter `name`, a count or a share of the columns, as a count."""
        if isinstance(getattr(self, name), Integral):
            return min(self._count(name), n_columns)
        return max(1, round(self._number(name, 0, 1, above=True) * n_columns))


def _vote_weights(opinions: Floats, data: TrainingData) -> Floats:
    """Log odds of being right, less those of a guess: best where errors are independent."""
    accuracy = (opinions.argmax(axis=2) == data.y) @ data.scoring_weights()
    n_rows = data.scored.sum()
    accuracy = (accuracy * n_rows + 0.5) / (n_rows + 1)
    return np.maximum(np.log(accuracy / (1 - accuracy) * (data.n_classes - 1)), 0)


def _stacker(opinions: Floats, data: TrainingData) -> Predictor:
    X = side_by_side(opinions)
    stack = replace(data, X=X, n_levels=np.zeros(X.shape[1], np.int64))
    return Logistic().learn(stack.take_rows(data.scored))
