"""Put into words what weighed most in a model's answer for a star."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats
from starsieve.description.records import Description
from starsieve.description.traits import Measure, Trait, bare, traits_of
from starsieve.description.weighing import log_odds, weigh
from starsieve.model import Model
from starsieve.model.agreement import SECURE
from starsieve.model.stages import ClassStage
from starsieve.predictors import Predictor

MOST_GROUNDS = 3
TYPICAL = (5, 95)  # percentiles
LEAST_STARS = 8  # to take a range from
LEAST_WEIGHT, LEAST_SHARE = 0.2, 0.2  # in log odds, and of the greatest weight
TELLING = 0.25  # the share of other stars outside a range, for it to be worth quoting
CONTENDER = 0.03  # a runner-up's probability
DENSE_DAYS = 10.0
FOLDED = ("periodic", "binary", "pulsating")


class Group(NamedTuple):
    """A class or a subtype, or several: its columns in the predictor, and stars typical of it."""

    name: str
    codes: Sequence[int]
    stars: Floats


class Explainer:
    """Explains the answers of one class stage, which must have its scale of novelty."""

    def __init__(self, model: Model, stage: ClassStage) -> None:
        self.model, self.stage, self.typical = model, stage, stage.typical_stars

    def reasons(self, star: Description, features: Floats) -> Iterator[str]:
        """Why this class, why not the runner-up, and why this subtype."""
        evidence = _Evidence(star, self.stage.features, features)
        own = self._class(star.class_)
        rest = [code for code in range(len(self.typical)) if code not in own.codes]
        if not rest:
            return
        others = Group("", rest, np.concatenate(self.typical[rest]))
        subtypes = self._subtypes(own) if star.subtype else {}
        narrowest = subtypes.get(star.subtype or "", own)
        narrowest = narrowest if len(narrowest.stars) >= LEAST_STARS else own

        for trait in evidence.grounds(self.stage.predictor, own, others)[:MOST_GROUNDS]:
            yield evidence.typical_of(trait, narrowest, others) or evidence.points_to(trait, own)
        name, probability = next(iter(star.runners_up.items()), ("", 0))
        if probability >= CONTENDER:
            yield from evidence.contrast(self.stage.predictor, own, self._class(name), probability)
        if self.stage.subtypes and star.other_subtypes and narrowest is not own:
            name, probability = next(iter(star.other_subtypes.items()))
            if len(subtypes[name].stars) >= LEAST_STARS:
                yield from evidence.contrast(
                    self.stage.subtypes, narrowest, subtypes[name], probability
                )

    def _class(self, name: str | None) -> Group:
        code = self.model.classes.index(name or "")
        return Group(name or "", [code], self.typical[code])

    def _subtypes(self, whole: Group) -> dict[str, Group]:
        """A class's typical stars, parted by the subtype that the model gives them."""
        assert self.stage.subtypes
        names = self.model.subtypes
        codes = np.flatnonzero([owner == whole.name for owner, _ in names])
        given = codes[self.stage.subtypes.predict_proba(whole.stars)[:, codes].argmax(axis=1)]
        return {
            names[k][1]: Group(names[k][1], [k], whole.stars[given == k]) for k in codes.tolist()
        }


class _Evidence:
    """One star's features, by trait."""

    def __init__(self, star: Description, names: Sequence[str], features: Floats) -> None:
        self.features = features
        self.columns = {bare(name): column for column, name in enumerate(names)}
        self.values = {name: float(features[column]) for name, column in self.columns.items()}
        measured_at = self.values.get("best_period", self.values.get("period", np.nan))
        ratio = (star.period or np.nan) / measured_at
        is_folded = bool(np.isclose(ratio, [0.5, 1, 2], rtol=0.01).any())
        folds_well = star.period is not None or self.values.get("unexplained", 1) < 0.5
        self.traits = traits_of(names, is_folded, folds_well)
        self.values |= _as_on_the_card(star, bool(np.isclose(ratio, 1, rtol=0.01)))
        is_irregular = star.period is None
        self.suits = {
            "": True,
            "periodic": is_folded,
            "binary": is_folded and star.epoch_of == "minimum",
            "pulsating": is_folded and star.epoch_of == "maximum",
            "irregular": is_irregular,
            "erupting": is_irregular and bool(star.epoch or self.values.get("skewness", 0) < -0.7),
            "dense": self.values.get("coverage", 0) > DENSE_DAYS,
        }

    def grounds(self, predictor: Predictor, own: Group, other: Group) -> list[Trait]:
        """The traits that move this star from the other group to its own, the weightiest first."""
        weights = weigh(
            lambda rows: log_odds(predictor.predict_proba(rows), own.codes[0], other.codes),
            self.features,
            other.stars,
            [columns for _, columns in self.traits],
        )
        least = max(LEAST_WEIGHT, LEAST_SHARE * weights.max())
        order = np.argsort(-weights)
        return [self.traits[at][0] for at in order if weights[at] >= least]

    def typical_of(self, trait: Trait, own: Group, others: Group) -> str | None:
        """Quote a measure that lies in the group's range, where many other stars' do not."""
        for measure, value in self._measures(trait):
            low, high = self._range(measure, own)
            theirs = others.stars[:, self.columns[measure.feature]]
            if low <= value <= high and np.mean((theirs < low) | (theirs > high)) >= TELLING:
                usual = measure.span(low, high)
                return _sentence(f"{measure.quote(value)} is typical of {own.name} ({usual})")
        return None

    def points_to(self, trait: Trait, own: Group) -> str:
        """For a trait that weighs, though no one measure of it tells the groups apart."""
        quotes = [f": it has {measure.quote(value)}" for measure, value in self._measures(trait)]
        return _sentence(f"{trait.name} points to {own.name}{''.join(quotes[:1])}")

    def contrast(
        self, predictor: Predictor, own: Group, rival: Group, probability: float
    ) -> Iterator[str]:
        """What most speaks against a rival and, if it is a contender, what most speaks for it."""
        against = self.grounds(predictor, own, rival)[:1]
        for trait in against:
            yield f"{own.name} beats {rival.name} mostly on {self._unlike(trait, rival)}."
        in_favour = self.grounds(predictor, rival, own) if probability >= CONTENDER else []
        for trait in [trait for trait in in_favour if trait not in against][:1]:
            ground = self._unlike(trait, own)
            yield f"The case for {rival.name} ({probability:.2f}) rests on {ground}."

    def _unlike(self, trait: Trait, group: Group) -> str:
        """The trait, with a measure of it that lies outside the group's range if there is one."""
        for measure, value in self._measures(trait):
            low, high = self._range(measure, group)
            is_clear = measure.figure(value) not in (measure.figure(low), measure.figure(high))
            if is_clear and (value < low or value > high):
                quote = f"{measure.quote(value)}, where {group.name} has {measure.span(low, high)}"
                is_named = trait.name.split()[-1] in measure.phrase
                return quote if is_named else f"{trait.name}: {quote}"
        return trait.name

    def _measures(self, trait: Trait) -> Iterator[tuple[Measure, float]]:
        for measure in trait.measures:
            value = self.values[measure.feature] if measure.feature in self.columns else np.nan
            if self.suits[measure.suits] and value >= measure.least:
                yield measure, value

    def _range(self, measure: Measure, group: Group) -> Floats:
        values = group.stars[:, self.columns[measure.feature]]
        confidence = self.columns.get("best_period_confidence")
        if measure.suits in FOLDED and confidence is not None:
            # A training star that was folded on an alias says nothing of its class.
            values = values[group.stars[:, confidence] >= SECURE]
        values = values[~np.isnan(values)]
        return np.percentile(values, TYPICAL) if len(values) >= LEAST_STARS else np.full(2, np.nan)


def _as_on_the_card(star: Description, has_same_period: bool) -> dict[str, float]:
    """The description's own fit is the finer one. No reason may quote another figure for it."""
    values = dict.fromkeys(["cycle"] if has_same_period else ["best_period", "period"], np.nan)
    if star.fit:
        amplitude = float(star.fit.faintest[0] - star.fit.brightest[0])
        values |= dict.fromkeys(("best_period_amplitude", "amplitude"), amplitude)
        values["rise_fraction"] = star.rise_time or np.nan
    return values


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
