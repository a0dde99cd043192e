"""The stages that learn: does a star vary, and of which class is it?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from starsieve.arrays import Floats, Mask
from starsieve.features.registry import SEARCHED
from starsieve.model.sieve import Sifting, Stage
from starsieve.predictors import Predictor
from starsieve.predictors.cautious import Abstaining
from starsieve.predictors.decision import normalise
from starsieve.predictors.novelty import NoveltyScale
from starsieve.predictors.rows import is_number

UNFAMILIAR = 0.5  # novelty above which a stage is not believed, however sure it is
LOPSIDED = 2.5  # standard deviations by which faint outliers outnumber bright ones
FREE_GAIN = 10
IN_CONTENTION = 0.05, 0.5  # a probability over the best one, from not at all to fully
_STRAYS = (
    ("faint_outliers", "bright_outliers", "pooled_points"),
    ("glance_faint", "glance_bright", "glance_points"),
)
_SEARCHES = {"none": "no period", "screen": "a coarse search", "full": "a period"}


@dataclass(frozen=True, eq=False)
class VariabilityStage(Stage):
    """Does the star vary? `predictor` has two classes: no and yes.

    A star below `ends_below` is set aside. One below `varies_from` is too, unless a later stage
    says otherwise. `search` is "none", "screen" or "full": what the features cost.
    """

    kind = "variability_stage"

    features: list[str]
    predictor: Predictor
    ends_below: float
    varies_from: float
    search: str = "none"

    @property
    def question(self) -> str:
        return (
            f"Does it vary? With {_SEARCHES[self.search]}; sets it aside below {self.ends_below:g}."
        )

    def answer(self, sifting: Sifting) -> None:
        stars = sifting.waiting & (sifting.may_search | (self.search == "none"))
        if self.search == "screen":  # it only spares the full search
            stars &= sifting.sets_aside & ~sifting.must_search
            stars &= ~(sifting.predictions.variability > 1 - self.ends_below / 10)
        if not stars.any():
            return
        if self.search == "full":
            X, has_period = sifting.search(self.features, stars)
            X, stars[stars] = X[has_period], has_period
        else:
            X = sifting.inputs.columns(self.features, stars)
        no, yes = self.predictor.predict_proba(X).T
        yes = yes * sifting.odds[stars]
        sifting.predictions.variability[stars] = variability = yes / (yes + no)
        if sifting.sets_aside:
            sifting.constant[stars] = (variability < self.varies_from) & ~sifting.given[stars]
            may_end = sifting.constant & (~sifting.must_search | (self.search == "full"))
            ends = may_end[stars] & (variability < self.ends_below)
            sifting.waiting[stars] = ~ends | self._may_hide_eclipses(X)

    def _may_hide_eclipses(self, X: Floats) -> Mask:
        """Only the full search tells narrow eclipses from stray points that all lie too faint."""
        strays = next((names for names in _STRAYS if set(names) <= set(self.features)), None)
        if self.search == "full" or not strays:
            return np.zeros(len(X), bool)
        faint, bright, n_points = (X[:, self.features.index(name)] for name in strays)
        return (faint - bright) * n_points > LOPSIDED * np.sqrt((faint + bright) * n_points)

    def check(self, n_features: int, n_classes: int) -> None:
        self.require(is_number(self.ends_below) and is_number(self.varies_from), "thresholds")
        self.require(self.search in _SEARCHES, "search")
        self.require(isinstance(self.predictor, Predictor), "predictor")
        self.predictor.check(n_features, 2)


@dataclass(frozen=True, eq=False)
class ClassStage(Stage):
    """Of which class is the star? It is settled where its class reaches its `sure_from`.

    Unless it `uses_period`, any feature that needs one is missing to this stage, and to its
    `novelty`. `subtypes` predicts the model's subtypes from the same features.
    """

    kind = "class_stage"

    features: list[str]
    predictor: Predictor
    sure_from: Floats
    uses_period: bool = False
    novelty: NoveltyScale | None = None
    subtypes: Predictor | None = None

    @property
    def question(self) -> str:
        asked = f"Which class? With {'a' if self.uses_period else 'no'} period"
        least, may_end = self.sure_from.min(), np.count_nonzero(self.sure_from <= 1)
        if least == 0:
            return f"{asked}."
        some = "" if may_end == len(self.sure_from) else f"{may_end} of the classes, "
        return (
            f"{asked}; settles {some}from a probability of {least:.3g}, unless the star is novel."
        )

    @property
    def seen(self) -> list[int]:
        """The columns that can have values."""
        names = enumerate(self.features)
        return [at for at, name in names if self.uses_period or name not in SEARCHED]

    @cached_property
    def typical_stars(self) -> Floats:
        """The training stars that its `novelty` keeps: classes by stars by features."""
        assert self.novelty
        kept = self.novelty.prototype_rows()
        stars = np.full((*kept.shape[:2], len(self.features)), np.nan)
        stars[:, :, self.seen] = kept
        return stars

    def answer(self, sifting: Sifting) -> None:
        found, stars = sifting.predictions, sifting.waiting.copy()
        stars &= sifting.may_search | (not self.uses_period)
        if not stars.any():
            return
        if self.uses_period:
            X, answered = sifting.search(self.features, stars)
            answered |= np.isnan(found.probabilities[stars, 0])
            X, stars[stars] = X[answered], answered
        else:
            X = sifting.inputs.columns(self.features, stars, searching=False)
        probabilities = self.predictor.predict_proba(X)
        if self.novelty:
            allowed = probabilities * found.allowed + 1e-300 * found.allowed
            found.novelty[stars] = self.novelty.novelty(X[:, self.seen], allowed)
        if (sifting.weights != 1).any():
            probabilities = self.weighed(probabilities, sifting.weights)
        found.probabilities[stars], found.least[stars] = probabilities, _least(self.predictor)
        if self.subtypes:
            owners = np.array([owner for owner, _ in found.subtypes])
            support = self.subtypes.predict_proba(X) + 1e-12
            of_class = np.einsum("rs,st->rt", support, owners[:, None] == owners)
            found.subtype_probabilities[stars] = support / of_class
        is_sure = probabilities.max(axis=1) >= self.sure_from[probabilities.argmax(axis=1)]
        is_sure &= ~(found.novelty[stars] > UNFAMILIAR)
        sifting.waiting[stars] = ~is_sure | (sifting.must_search | sifting.constant)[stars]

    def weighed(self, probabilities: Floats, weights: Floats) -> Floats:
        """The probabilities if the classes are as common as `weights` says."""
        return normalise((probabilities + 1e-12) * weights)

    def check(self, n_features: int, n_classes: int) -> None:
        self.require_array("sure_from", np.float64, n_classes)
        self.require(isinstance(self.predictor, Predictor), "predictor")
        self.predictor.check(n_features, n_classes)
        self.require(isinstance(self.novelty, NoveltyScale | None), "novelty")
        if self.novelty:
            self.novelty.check(len(self.seen), n_classes)
        self.require(isinstance(self.subtypes, Predictor | None), "subtypes")


class GuardedClassStage(ClassStage):
    """Shares may settle a doubt, but a common class does not take a curve that it hardly suits.

    A predictor's smallest probabilities are not to be believed, and a share of 500 to 1 would
    raise them to the top. So a class gains over tenfold only as far as it is in contention.
    """

    kind = "guarded_class_stage"

    def weighed(self, probabilities: Floats, weights: Floats) -> Floats:
        probabilities = normalise((probabilities + 1e-12) * (weights > 0))
        gains = weights / weights[probabilities.argmax(axis=1), None]
        behind = np.log(probabilities / probabilities.max(axis=1, keepdims=True) + 1e-300)
        contention = np.interp(behind, np.log(IN_CONTENTION), (0, 1))
        beyond = np.maximum(gains / FREE_GAIN, 1)
        return normalise(probabilities * gains * beyond ** (contention - 1))


def _least(predictor: Predictor | None) -> float:
    """The probability below which a cautious predictor abstains, however it is wrapped."""
    if isinstance(predictor, Abstaining):
        return predictor.threshold
    return _least(getattr(predictor, "inner", None)) if predictor else 0.0
