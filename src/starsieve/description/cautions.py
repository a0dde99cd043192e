"""What should make a reader careful with a description."""

from collections.abc import Iterator

import numpy as np

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.description.minima import phase_of
from starsieve.description.periods import SIGNIFICANT
from starsieve.description.records import Description
from starsieve.model.stages import UNFAMILIAR

FEW_POINTS, FEW_IN_ECLIPSE, FEW_IN_BAND, FEW_CYCLES = 30, 10, 10, 3
WIDE_GAP = 0.15  # of the period
NEAR_DAILY = 0.005  # cycles a day
LIKELY_RIVAL = 0.1
SURELY_VARIES = 0.9


def cautions(star: Description, one: LightCurves) -> Iterator[str]:
    """Sentences on the star, which is the only one of the batch."""
    time = one.all_bands.time
    if star.class_ and star.variability is not None and star.variability < SURELY_VARIES:
        yield f"It may not vary at all: the probability that it does is {star.variability:.2f}."
    if star.class_ and (star.novelty or 0) > UNFAMILIAR:
        yield (
            f"Its novelty is {star.novelty:.2f}: it is no clear case of {star.class_}, "
            "and may be of a kind that the model does not know."
        )
    if one.all_bands.usable[0] and len(time) < FEW_POINTS:
        yield f"There are only {len(time)} points."
    if star.fit:
        yield from _on_the_period(star, star.fit.period, float(np.ptp(time)))
        yield from _on_the_fit(star, phase_of(star.fit, time))


def _on_the_period(star: Description, period: float, span: float) -> Iterator[str]:
    if (star.false_alarm or 0) > SIGNIFICANT and not star.eclipse_duration:
        yield f"The period may be noise: its false-alarm probability is {star.false_alarm:.2f}."
    if span < FEW_CYCLES * period:
        yield f"The data span only {span / period:.1f} cycles, so the period is rough."
    if 1 <= round(1 / period) <= 3 and abs(1 / period - round(1 / period)) < NEAR_DAILY:
        yield "The period fits a whole number of times into a day, as the sampling may."
    for rival in star.rivals:
        if rival.probability is None:
            yield f"A period of {rival.period:.6g} d, below the range searched, fits about as well."
        elif rival.probability > (star.period_confidence or 0):
            yield (
                f"The search alone prefers {rival.period:.6g} d. "
                "The period given is the one that suits the class."
            )
            break
        elif rival.probability >= LIKELY_RIVAL:
            yield f"The period could also be {rival.period:.6g} d ({rival.probability:.2f})."


def _on_the_fit(star: Description, phase: Floats) -> Iterator[str]:
    if star.eclipse_duration:
        inside = np.count_nonzero(np.minimum(phase, 1 - phase) < star.eclipse_duration / 2)
        if inside < FEW_IN_ECLIPSE:
            falls = "point falls" if inside == 1 else "points fall"
            yield f"Only {inside} {falls} in eclipse, so its depth and duration are rough."
    if (gap := np.diff(np.sort(phase), append=phase.min() + 1).max()) > WIDE_GAP:
        yield f"No point falls in {gap:.0%} of the cycle, where the fit is a guess."
    sparse = [name for name, it in star.bands.items() if it.is_fitted and it.n_points < FEW_IN_BAND]
    if sparse:
        yield f"With under {FEW_IN_BAND} points, the range in {', '.join(sparse)} is rough."
