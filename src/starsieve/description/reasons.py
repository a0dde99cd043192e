"""Put into words what weighed most in a model's answer for a star."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats
from starsieve.description.minima import cycle_of, primary_width
from starsieve.description.records import Description
from starsieve.description.traits import SAMPLING, Quantity, Trait, bare, traits_of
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
AMPLITUDES = ("best_period_amplitude", "amplitude")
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
        traits = _StarTraits(star, self.stage.features, features)
        own = self._class(star.class_)
        rest = [code for code in range(len(self.typical)) if code not in own.codes]
        if not rest:
            return
        others = Group("", rest, np.concatenate(self.typical[rest]))
        subtypes = self._subtypes(own) if star.subtype else {}
        narrowest = subtypes.get(star.subtype or "", own)
        narrowest = narrowest if len(narrowest.stars) >= LEAST_STARS else own

        grounds = traits.grounds(self.stage.predictor, own, others)
        quoted = (
            traits.typical_of(trait, narrowest, others) or traits.typical_of(trait, own, others)
            for trait in grounds
        )
        if typical := list(filter(None, quoted)):
            yield from typical[:MOST_GROUNDS]
        elif grounds:
            weightiest = " and on ".join(trait.name for trait in grounds[:2])
            yield f"No single figure marks it as {own.name}: the model goes mostly on {weightiest}."
        name, probability = next(iter(star.runners_up.items()), ("", 0))
        if probability >= CONTENDER:
            yield from traits.contrast(self.stage.predictor, own, self._class(name), probability)
        if self.stage.subtypes and star.other_subtypes and narrowest is not own:
            name, probability = next(iter(star.other_subtypes.items()))
            if len(subtypes[name].stars) >= LEAST_STARS:
                yield from traits.contrast(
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


class _StarTraits:
    """One star's features, by trait."""

    def __init__(self, star: Description, names: Sequence[str], features: Floats) -> None:
        self.features = features
        self.praised: set[str] = set()  # the features that were called typical
        self.columns = {bare(name): column for column, name in enumerate(names)}
        self.values = {name: float(features[column]) for name, column in self.columns.items()}
        measured_at = self.values.get("best_period", self.values.get("period", np.nan))
        ratio = (star.period or np.nan) / measured_at
        is_folded = bool(np.isclose(ratio, [0.5, 1, 2], rtol=0.01).any())
        folds_well = star.period is not None or self.values.get("unexplained", 1) < 0.5
        self.traits = traits_of(names, is_folded, folds_well)
        self.values |= _as_on_the_card(star, bool(np.isclose(ratio, 1, rtol=0.01)))
        extents = [(band.faintest or 0) - (band.brightest or 0) for band in star.bands.values()]
        has_amplitude = star.fit and not self.columns.keys().isdisjoint(AMPLITUDES)
        if has_amplitude or self.values.get("range_90", 0) > 1.1 * max(extents, default=0):
            self.values["range_90"] = np.nan  # it would vie with the card's own range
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
        weights[[trait is SAMPLING for trait, _ in self.traits]] = 0
        least = max(LEAST_WEIGHT, LEAST_SHARE * weights.max())
        order = np.argsort(-weights)
        return [self.traits[at][0] for at in order if weights[at] >= least]

    def typical_of(self, trait: Trait, own: Group, others: Group) -> str | None:
        """Quote a figure that lies in the group's range, where many other stars' do not."""
        for quantity, value in self._quantities(trait):
            low, high = self._range(quantity, own)
            theirs = others.stars[:, self.columns[quantity.feature]]
            if low <= value <= high and np.mean((theirs < low) | (theirs > high)) >= TELLING:
                self.praised.add(quantity.feature)
                usual = quantity.span(low, high)
                return _sentence(f"{quantity.quote(value)} is typical of {own.name} ({usual})")
        return None

    def contrast(
        self, predictor: Predictor, own: Group, rival: Group, probability: float
    ) -> Iterator[str]:
        """What most speaks against a rival and, if it is a contender, what most speaks for it."""
        against = self._unlike(self.grounds(predictor, own, rival), rival)
        if against:
            yield f"Against {rival.name}: {against[1]}."
        in_favour = self.grounds(predictor, rival, own) if probability >= CONTENDER else []
        in_favour = [trait for trait in in_favour if not against or trait is not against[0]]
        if doubt := self._unlike(in_favour, own, rival):
            yield f"For {rival.name} ({probability:.2f}): {doubt[1]}."

    def _unlike(
        self, traits: list[Trait], group: Group, like: Group | None = None
    ) -> tuple[Trait, str] | None:
        """The first trait with a figure outside the group's range, and inside that of `like`."""
        for trait in traits:
            for quantity, value in self._quantities(trait):
                low, high = self._range(quantity, group)
                least, most = self._range(quantity, like) if like else (value, value)
                is_clear = quantity.figure(value) not in map(quantity.figure, (low, high))
                is_clear &= not (like and quantity.feature in self.praised)
                if is_clear and (value < low or value > high) and least <= value <= most:
                    usual = quantity.span(low, high)
                    return trait, f"{quantity.quote(value)}, where {group.name} has {usual}"
        return None

    def _quantities(self, trait: Trait) -> Iterator[tuple[Quantity, float]]:
        for quantity in trait.quantities:
            value = self.values[quantity.feature] if quantity.feature in self.columns else np.nan
            if self.suits[quantity.suits] and value >= quantity.least:
                yield quantity, value

    def _range(self, quantity: Quantity, group: Group) -> Floats:
        values = group.stars[:, self.columns[quantity.feature]]
        confidence = self.columns.get("best_period_confidence")
        if quantity.suits in FOLDED and confidence is not None:
            # A training star that was folded on an alias says nothing of its class.
            values = values[group.stars[:, confidence] >= SECURE]
        values = values[~np.isnan(values)]
        return np.percentile(values, TYPICAL) if len(values) >= LEAST_STARS else np.full(2, np.nan)


def _as_on_the_card(star: Description, has_same_period: bool) -> dict[str, float]:
    """The description's own fit is the finer one. No reason may quote another figure for it."""
    values = dict.fromkeys(["cycle"] if has_same_period else ["best_period", "period"], np.nan)
    if star.fit:
        amplitude = float(star.fit.faintest[0] - star.fit.brightest[0])
        values |= dict.fromkeys(AMPLITUDES, amplitude)
        values["rise_fraction"] = star.rise_time or np.nan
        values["eclipse_width"] = primary_width(star.fit)
        main, top = next(iter(star.bands.values())), float(np.quantile(cycle_of(star.fit), 0.25))
        second = (main.secondary_minimum or np.nan) - top
        values["second_depth"] = second / max(star.fit.faintest[0] - top, 1e-9)
        if not main.is_fitted:
            values |= dict.fromkeys(AMPLITUDES, np.nan)
    return values


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
