"""A star's transit and flares, and what detrending took from it, on its card."""

from collections.abc import Iterator
from dataclasses import replace

from starsieve.curves import LightCurves
from starsieve.description.records import Description
from starsieve.findings import detrend
from starsieve.findings.transits import without_transits
from starsieve.model.finding import CUT_OUT
from starsieve.model.predictions import Predictions

MOST_FLARES = 10  # on a card


def with_finds(star: Description, found: Predictions, at: int, one: LightCurves) -> Description:
    """The star with what the model found in `one`, its curve, at the input's own times."""
    zero = float(one.time[0]) if len(one.time) else 0.0
    transit = found.transits.get(at)
    return replace(
        star,
        transit=transit and replace(transit, epoch=transit.epoch + zero),
        flares=[replace(flare, time=flare.time + zero) for flare in found.flares.get(at, [])],
        detrended=found.detrended.get(at, []),
    )


def without_planets(seen: LightCurves, found: Predictions, curves: LightCurves) -> LightCurves:
    """`seen`, the detrended `curves`, less the transits that would spoil the fit of a period."""
    planets = {
        at: replace(transit, epoch=transit.epoch + curves.time[curves.offsets[at]])
        for at, transit in found.transits.items()
        if CUT_OUT in found.cautions.get(at, ()) and found.period[at] > 0
    }
    return without_transits(seen, planets) if planets else seen


def as_measured(one: LightCurves, star: Description) -> LightCurves:
    """The curve that the description is of: detrended, if the model did that."""
    return detrend(one)[0] if star.detrended else one


def finding_lines(star: Description) -> Iterator[tuple[str, str]]:
    """Labels and texts. Times are counted as in the input."""
    if transit := star.transit:
        every = (
            f"{transit.n_transits} seen, every {transit.period:.4g} d" if transit.period else "one"
        )
        yield "Transit", f"{every}, at {transit.epoch:.3f}"
        size = f"{1e6 * transit.depth:,.0f} ppm deep, {_length(transit.duration)} long"
        yield "Transit", f"{size}, signal-to-noise {transit.snr:.1f}"
    greatest = sorted(star.flares, key=lambda flare: -flare.amplitude)[:MOST_FLARES]
    for flare in sorted(greatest, key=lambda flare: flare.time):
        size = f"{flare.amplitude:#.2g} mag, seen for {_length(flare.duration)}"
        yield "Outburst" if flare.is_outburst else "Flares", f"{flare.time:.4f}  {size}"
    if (rest := len(star.flares) - MOST_FLARES) > 0:
        yield "Flares", f"and {rest} smaller, which --json lists"
    if star.detrended:
        yield "Removed", ", ".join(star.detrended)


def _length(days: float) -> str:
    return f"{24 * days:.1f} h" if days > 1 / 24 else f"{1440 * days:.0f} min"
