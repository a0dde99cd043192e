"""The stage that weighs the curve's classes by what else is known of the star."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.features.colour import wavelength
from starsieve.model.evidence.likelihood import Populations, Stars, parallax_and_error
from starsieve.model.predictions import Predictions
from starsieve.model.sieve import Sifting, Stage
from starsieve.parallel import blocks
from starsieve.predictors.decision import normalise
from starsieve.predictors.rows import is_number

DISAGREE = "colour or distance disagrees with the curve"
TOO_BRIGHT = "brightness or position disagrees with the curve"
UNLIKELY, CLEAR = 0.05, 0.8  # evidence against the best class's; a probability from the curve
TEMPER = 0.85  # of the likelihoods: a survey picks its stars, and no population is quite normal
STARS_A_BLOCK = 128
# G less the magnitude in a band, for each magnitude of BP−RP, by the band's nanometres.
TO_G = (
    (360, 440, 480, 550, 620, 650, 800, 1250, 2200),
    (-2, -1.1, -0.7, -0.3, 0, 0.1, 0.55, 1.3, 1.9),
)
_SEARCH = "best_period_cycles", "best_period_confidence", "best_period_false_alarm"


@dataclass(frozen=True, eq=False)
class EvidenceStage(Stage):
    """Multiplies each class's probability by how well the star suits its `populations`.

    No class counts as less than `mismatch` times the best, since the row may be another star's.
    Row k of `confusions` says what the stars that the curve puts in class k are when it is wrong,
    times how often that is. That doubt counts where the evidence supports it, and less so for a
    clear curve.
    """

    kind = "evidence_stage"
    features = _SEARCH
    question = "Do its colour, distance, brightness and position suit the class?"

    populations: Populations
    mismatch: float
    confusions: Floats

    def answer(self, sifting: Sifting) -> None:
        found = sifting.predictions
        if sifting.evidence is None or not sifting.inputs.measurements:
            return
        is_classed = ~np.isnan(found.probabilities[:, 0]) & ~sifting.constant
        stars = _stars(sifting, is_classed)
        colours = [stars.bp_rp, stars.j_k, stars.w1_w2, stars.parallax]
        has_colour = np.logical_or.reduce(np.isfinite(colours))
        has_any = has_colour | np.isfinite(stars.magnitude) | np.isfinite(stars.ra)
        if not has_any.any():
            return
        found.curve_probabilities = np.where(has_any[:, None], found.probabilities, np.nan)
        before, places = found.codes, np.flatnonzero(is_classed & has_any)
        is_catalogued = sifting.evidence["g_mag"].is_not_null().to_numpy()
        for block in blocks(len(places), STARS_A_BLOCK):
            at = places[block]
            self._weigh(found, at, stars.take(at), has_colour[at], is_catalogued[at])
        # The curve alone may have settled for a class that needs no period.
        if (unsearched := (found.codes != before) & sifting.may_search & ~sifting.searched).any():
            sifting.search(self.features, unsearched)

    def support(self, stars: Stars, is_catalogued: Mask) -> tuple[Floats, Floats]:
        """Stars by kinds, what each is multiplied by; and each population's part in that.

        A brightness that is not catalogued is the curve's own, and cannot be another star's.
        """
        parts, seen = self.populations.likelihoods(stars), self.populations.seen_at(stars.magnitude)
        shares = self.populations.shares
        common = seen @ (shares / shares.sum(axis=0))
        own = np.where(is_catalogued[:, None], 1, common)
        parts *= seen[..., None] / own[:, None]
        row = parts.sum(axis=1) + 1e-300
        return own * ((row / row.max(axis=1, keepdims=True)) ** TEMPER + self.mismatch), parts

    def _weigh(
        self, found: Predictions, at: Integers, stars: Stars, has_colour: Mask, is_catalogued: Mask
    ) -> None:
        by_kind, parts = self.support(stars, is_catalogued)
        curve, within = found.probabilities[at], found.subtype_probabilities[at]
        by_class, by_subtype = self.of_classes(by_kind, found, within)

        rows, first = np.arange(len(at)), curve.argmax(axis=1)
        n_known = len(self.confusions)
        doubt = np.zeros(curve.shape)
        doubt[:, :n_known] = curve[:, :n_known] @ self.confusions * found.allowed[:n_known]
        doubt *= np.sqrt((1 - curve[rows, first, None]).clip(0) / (1 - CLEAR)).clip(max=1)
        better = (by_class - by_class[rows, first, None]).clip(0)
        found.probabilities[at] = both = normalise(curve * by_class + doubt * better)
        found.subtype_probabilities[at] = by_subtype

        fit = by_class / by_class.max(axis=1, keepdims=True)
        last = both.argmax(axis=1)
        is_overruled = (last != first) & (curve[rows, first] > CLEAR)
        disagrees = is_overruled | (fit[rows, last] < UNLIKELY * np.where(has_colour, 1, 0.2))
        found.caution(at[disagrees & has_colour], DISAGREE)
        found.caution(at[disagrees & ~has_colour], TOO_BRIGHT)
        tension = np.where(is_overruled, 0.6, 0.9)
        raised = 1 - (1 - np.nan_to_num(found.novelty[at])) * (1 - tension)
        found.novelty[at[disagrees]] = raised[disagrees]

        parallax, error = parallax_and_error(stars)
        owned = self._kinds_of_classes(found)
        for star in np.flatnonzero(has_colour | (last != first)).tolist():
            suits = fit[star, last[star]] >= UNLIKELY
            kinds = owned[last[star]] if suits and owned[last[star]].any() else slice(None)
            name = self.populations.names[parts[star][:, kinds].sum(axis=1).argmax()]
            classes = found.classes[first[star]], found.classes[last[star]]
            facts = _facts(stars.take(np.array([star])), parallax[star], error[star])
            found.reasons[int(at[star])] = _reason(
                facts, name * bool(has_colour[star]), suits, *classes
            )

    def of_classes(
        self, by_kind: Floats, found: Predictions, within: Floats
    ) -> tuple[Floats, Floats]:
        """The likelihood of each class, and the new chances of subtypes `within` their classes.

        A class or subtype that a model gained later has no populations: the evidence is neutral.
        """
        kinds, owned = self.populations.kinds, self._kinds_of_classes(found)
        by_class = by_kind @ (owned / owned.sum(axis=1, keepdims=True).clip(1)).T
        by_class[:, ~owned.any(axis=1)] = by_kind.max(axis=1, keepdims=True) / 3
        within = within.copy()
        for code, name in enumerate(found.classes):
            own = [at for at, (owner, _) in enumerate(found.subtypes) if owner == name]
            if own and not np.isnan(within[:, own]).any():
                for at in own:
                    subtype = found.subtypes[at][1]
                    suits = (
                        by_kind[:, kinds.index(subtype)] if subtype in kinds else by_class[:, code]
                    )
                    # The curve is less sure of a subtype, had it been of another class.
                    within[:, at] = (within[:, at] + 0.02) * suits / (1 + 0.02 * len(own))
                by_class[:, code] = within[:, own].sum(axis=1)
                within[:, own] /= by_class[:, [code]]
        return by_class, within

    def _kinds_of_classes(self, found: Predictions) -> Mask:
        owners = {subtype: owner for owner, subtype in found.subtypes}
        labels = [owners.get(kind, kind) for kind in self.populations.kinds]
        return np.array(found.classes)[:, None] == labels

    def check(self, n_features: int, n_classes: int) -> None:
        self.require(isinstance(self.populations, Populations), "populations")
        self.populations.check(n_features, n_classes)
        self.require(is_number(self.mismatch) and 0 < self.mismatch <= 1, "mismatch")
        confusions = self.require_array("confusions", np.float64, None, None)
        self.require(confusions.shape[1] == len(confusions) <= n_classes, "confusions")


def _stars(sifting: Sifting, is_classed: Mask) -> Stars:
    measured = sifting.inputs.measurements
    assert sifting.evidence is not None and measured
    known = {name: sifting.evidence[name].to_numpy() for name in sifting.evidence.columns}
    magnitude, curves = known.pop("g_mag").copy(), measured.curves
    to_g = np.zeros(len(magnitude))
    own = np.isnan(magnitude) & curves.calibrated & (curves.n_points > 0)
    magnitude[own] = 15  # any value marks a star that is set aside as having evidence
    if stars := np.flatnonzero(own & is_classed).tolist():
        bands, ends = curves.bands, curves.offsets.tolist()
        to_g[stars] = [_to_g(bands[star]) for star in stars]
        magnitude[stars] = [_median(curves.value[ends[star] : ends[star + 1]]) for star in stars]

    cycles, confidence, false_alarm = (measured.known(name) for name in _SEARCH)
    trust = np.where(sifting.given, 0.95, 0.95 * np.nan_to_num(confidence) * (false_alarm < -1))
    cycle = sifting.predictions.period / np.nan_to_num(cycles, nan=1)
    return Stars(magnitude, to_g, **known, cycle=cycle, trust=trust)


@lru_cache
def _to_g(band: str) -> float:
    return float(np.interp(np.nan_to_num(wavelength(band.partition(" ")[0]), nan=620), *TO_G))


def _median(values: Floats) -> float:
    """In a tenth of NumPy's time."""
    ranked = np.sort(values)
    return (ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2


def _facts(star: Stars, parallax: float, error: float) -> list[str]:
    """In words, what is known of one star."""
    magnitude, to_g, bp_rp, j_k, w1_w2, given = (float(column[0]) for column in star[:6])
    g_mag, facts = magnitude + to_g * (bp_rp if bp_rp == bp_rp else 1), []
    if parallax > 3 * error and g_mag == g_mag:
        facts.append(f"M = {g_mag + 5 * np.log10(parallax) - 10:z.1f}")
    else:
        facts += [f"magnitude {magnitude:.1f}"] * (magnitude == magnitude)
        facts += [f"a parallax of {given:.2f} ± {error:.2f} mas"] * (given == given)
    colours = {"BP-RP": bp_rp, "J-K": j_k, "W1-W2": w1_w2}
    return facts + [f"{name} = {value:z.1f}" for name, value in colours.items() if value == value]


def _reason(facts: list[str], population: str, suits: bool, before: str, after: str) -> str:
    listed = " and ".join(
        [", ".join(facts[:-1]), facts[-1]] if facts[1:] else facts or ["its place"]
    )
    if not population:
        return f"At {listed}, {after} is likelier than {before}, which the curve alone suggests."
    if not suits:
        return f"At {listed} it would be {population}, which is no {after}: check the match."
    verdict = f"suits {after}" if before == after else f"makes it {after} and not {before}"
    return f"At {listed} it is {population}, which {verdict}."
