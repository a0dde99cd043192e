"""Several predictors that answer as one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.predictors.base import Predictor
from starsieve.predictors.decision import normalise, softmax
from starsieve.predictors.rows import is_number

# In a product, a member that gives a class exactly zero would overrule all the others.
FLOOR = 1e-12


def _mean(opinions: Floats, weights: Floats) -> Floats:
    return np.einsum("m,mrc->rc", weights, opinions)


def _vote(opinions: Floats, weights: Floats) -> Floats:
    ballots = normalise((opinions == opinions.max(axis=2, keepdims=True)).astype(float))
    tie_break = 1e-6 * opinions.mean(axis=0)
    return _mean(ballots, weights) + tie_break


def _generalised_mean(opinions: Floats, weights: Floats, exponent: float) -> Floats:
    logarithms = np.log(np.maximum(opinions, FLOOR))
    if exponent == 0:
        return softmax(_mean(logarithms, weights))
    powers = exponent * logarithms
    largest = powers.max(axis=0)
    total = np.maximum(_mean(np.exp(powers - largest), weights), 1e-300)
    return softmax((largest + np.log(total)) / exponent)


_RULES: dict[str, Callable[[Floats, Floats, float], Floats]] = {
    "mean": lambda opinions, weights, _: _mean(opinions, weights),
    "min": lambda opinions, *_: np.maximum(opinions.min(axis=0), FLOOR * opinions.mean(axis=0)),
    "max": lambda opinions, *_: opinions.max(axis=0),
    "median": lambda opinions, *_: np.median(opinions, axis=0),
    "product": lambda opinions, *_: softmax(np.log(np.maximum(opinions, FLOOR)).sum(axis=0)),
    "generalised": _generalised_mean,
    "majority": lambda opinions, weights, _: _vote(opinions, normalise(np.ones_like(weights))),
    "weighted": lambda opinions, weights, _: _vote(opinions, weights),
}
FIXED_COMBINERS = tuple(_RULES)
COMBINERS = (*FIXED_COMBINERS, "stacking")


def combine(
    opinions: Floats, combiner: str = "mean", weights: Floats | None = None, exponent: float = 1.0
) -> Floats:
    """Merge probabilities (members x rows x classes) by one of the `FIXED_COMBINERS`.

    `weights` count in `mean`, `generalised` (the power mean with this `exponent`; 0 is geometric)
    and `weighted` (a vote). A tied vote goes to the higher mean probability.
    """
    shares = normalise(np.ones(len(opinions)) if weights is None else np.asarray(weights, float))
    return normalise(_RULES[combiner](opinions, shares, exponent))


def side_by_side(opinions: Floats) -> Floats:
    """What the final predictor of a stack sees: one member's probabilities after another's."""
    return np.concatenate(list(opinions), axis=1)


@dataclass(frozen=True, eq=False)
class Combination(Predictor):
    """Members merged by `combine` or, when `combiner` is "stacking", by the `final` predictor."""

    kind = "combination"

    members: list[Predictor]
    combiner: str = "mean"
    weights: Floats | None = None
    exponent: float = 1.0
    final: Predictor | None = None

    def opinions(self, X: Matrix) -> Floats:
        """Each member's probabilities: members x rows x classes."""
        return np.stack([member.predict_proba(X) for member in self.members])

    def predict_proba(self, X: Matrix) -> Floats:
        if self.final is not None:
            return self.final.predict_proba(side_by_side(self.opinions(X)))
        return combine(self.opinions(X), self.combiner, self.weights, self.exponent)

    def check(self, n_features: int, n_classes: int) -> None:
        self.require(isinstance(self.members, list) and self.members, "members")
        self.require(self.combiner in COMBINERS, "combiner")
        self.require(is_number(self.exponent), "exponent")
        if self.weights is not None:
            weights = self.require_array("weights", np.float64, len(self.members))
            self.require((np.isfinite(weights) & (weights >= 0)).all(), "weights")
        for member in self.members:
            self.require(isinstance(member, Predictor), "members")
            member.check(n_features, n_classes)
        expected = Predictor if self.combiner == "stacking" else type(None)
        self.require(isinstance(self.final, expected), "final")
        if self.final is not None:
            self.final.check(len(self.members) * n_classes, n_classes)
