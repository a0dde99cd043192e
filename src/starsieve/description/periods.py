"""Which period a star is described on, and what rivals it."""

import math
from dataclasses import replace

from starsieve.description.classes import PULSATORS, SELDOM_PERIODIC
from starsieve.description.records import Description, Rival
from starsieve.model.agreement import SECURE
from starsieve.period import Periods

SIGNIFICANT = 0.01  # a false-alarm probability
LEAST_RIVAL = 0.005  # a probability
SAME_PEAK = 0.5  # cycles over the whole curve
MULTIPLES = {0.5: "half", 2: "twice", 1 / 3: "a third of", 3: "three times"}
ALIASES = {1.0027379: "one-day", 1.0: "one-day", 2.0054758: "half-day", 1 / 365.25: "one-year"}


def with_period(star: Description, found: Periods, at: int) -> Description:
    """Keep the model's period or, where it needed none, take the search's if that is real."""
    is_real = found.false_alarm[at] < SIGNIFICANT and star.class_ not in SELDOM_PERIODIC
    if star.period or not (is_real or found.confidence[at] >= SECURE):
        return star
    cycles = found.cycles[at] if star.class_ in PULSATORS else 1
    return replace(
        star,
        period=float(found.period[at] / cycles),
        period_error=number(found.period_error[at] / cycles),
        false_alarm=number(found.false_alarm[at]),
    )


def with_rivals(star: Description, found: Periods, at: int, span: float) -> Description:
    """Add the search's other candidates, and its confidence in this one."""
    if not star.period:
        return star
    periods = found.period[at], *found.rivals[at], found.shorter_alias[at]
    chances = found.confidence[at], *found.rival_probabilities[at], math.nan
    confidence, rivals = None, []
    for period, chance in zip(map(number, periods), map(number, chances), strict=True):
        if period and abs(1 / period - 1 / star.period) * span < SAME_PEAK:
            confidence = confidence or chance
        elif period and (chance is None or chance >= LEAST_RIVAL):
            rivals.append(Rival(period, chance, relation(period, star.period, span)))
    return replace(star, period_confidence=confidence, rivals=rivals)


def relation(rival: float, period: float, span: float) -> str | None:
    """How a rival comes about, where two frequencies `SAME_PEAK / span` apart count as one."""

    def same(one: float, other: float) -> bool:
        return abs(one - other) * span < SAME_PEAK

    for factor, words in MULTIPLES.items():
        if same(1 / rival, 1 / (factor * period)):
            return f"{words} the period"
    for beat, words in ALIASES.items():
        # A binary's strongest signal, and so its alias, is at two cycles to the period.
        for apart in (beat, beat / 2):
            if same(abs(1 / rival - 1 / period), apart) or same(1 / rival + 1 / period, apart):
                return f"{words} alias"
    return None


def number(value: float | None) -> float | None:
    """A plain float, or None for NaN."""
    return float(value) if value is not None and math.isfinite(value) else None
