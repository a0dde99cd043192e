"""Small light curves for pages. They are bare SVG paths, as a figure apiece would take seconds."""

from dataclasses import dataclass

import numpy as np

from starsieve import period as period_search
from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.report.folding import magnitude_limits, two_cycles

WIDTH, HEIGHT = 1000, 360
MOST_POINTS = 700


@dataclass(frozen=True)
class Thumbnail:
    """`raw` and `folded` are SVG path data; `folded` is None where there is no period."""

    raw: str
    folded: str | None
    period: float | None
    days: float
    faint: float
    bright: float


def thumbnails(
    curves: LightCurves | None, ids: list[str], periods: dict[str, float] | None = None
) -> dict[str, Thumbnail]:
    """Draw those of the stars that have a usable curve, and search for the periods not given.

    A star whose period is given as NaN is not folded.
    """
    if curves is None:
        return {}
    shown = pick(curves, ids)
    if not len(shown):
        return {}
    given = periods or {}
    known = np.array([given.get(star, np.nan) for star in shown.ids])
    found = period_search.find_periods(shown, known=known)
    return {
        star: _thumbnail(*shown.curve(at)[:2], given.get(star, found.period[at]), found.epoch[at])
        for at, star in enumerate(shown.ids)
    }


def pick(curves: LightCurves, ids: list[str]) -> LightCurves:
    """The usable curves that have these ids."""
    wanted = set(ids)
    return curves.take(np.array([star in wanted for star in curves.ids], bool) & curves.usable)


def _thumbnail(time: Floats, mag: Floats, period: float, epoch: float) -> Thumbnail:
    days = float(time[-1] - time[0])
    faint, bright = magnitude_limits(mag)
    drawn = np.random.default_rng(0).permutation(len(time))[:MOST_POINTS]
    height = (mag[drawn] - bright) / (faint - bright)
    raw = _dots((time[drawn] - time[0]) / (days or 1), height)
    if not np.isfinite(period):
        return Thumbnail(raw, None, None, days, faint, bright)
    phase, points = two_cycles(time[drawn], period, epoch)
    return Thumbnail(raw, _dots(phase / 2, height[points]), float(period), days, faint, bright)


def _dots(across: Floats, down: Floats) -> str:
    """Lines of no length, which round caps turn into dots."""
    points = zip(across * WIDTH, down * HEIGHT, strict=True)
    return "".join(f"M{x:.0f} {y:.0f}h0" for x, y in points if 0 <= y <= HEIGHT)
