"""The scatter of a band's ordinary stars, as a function of magnitude."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers
from starsieve.field.counts import LOG_STEP, MAGNITUDE_STEP

MIN_STARS = 30
# A knot has this many stars, or where stars are rare, fewer over a wide stretch of magnitudes.
KNOT_STARS, SPARSE_KNOT_STARS, SPARSE_KNOT_WIDTH = 100, 10, 0.5
# Ordinary stars are found from the quiet side, so that even a majority of variables does no harm.
QUIET_SHARE, ORDINARY_REACH, CHANCE_SPREAD = 0.25, 3, 0.6
_QUANTILES = 0.16, 0.5, 0.84
SUSPECT_RATIO, SUSPECT_SPREAD = 3, 0.3
STEEPEST = 0.4 * np.log(10)  # sky noise, in natural logarithms a magnitude


@dataclass(frozen=True)
class Relation:
    """At knots of `magnitude`, the median and the robust deviation of the scatter's logarithm."""

    magnitude: Floats
    log_scatter: Floats
    spread: Floats

    @classmethod
    def fit(cls, bins: pl.DataFrame) -> "Relation | None":
        """From rows of `Counts.curves`. None if they hold too few stars."""
        if bins["n"].sum() < MIN_STARS:
            return None
        bins = bins.sort("magnitude")
        steps, logs, n = (bins[name].to_numpy() for name in ("magnitude", "log_scatter", "n"))
        stretches, relation = list(_stretches(steps, n)), cls(*np.zeros((3, 1)))
        for _ in range(2):  # the second round measures the spread about the slope of the first
            height = logs * LOG_STEP - np.log(relation.scatter_at(steps * MAGNITUDE_STEP))
            knots = [_knot(steps[own], height[own], n[own]) for own in stretches]
            magnitude, above, spread = np.array(knots).T
            log_scatter = np.log(relation.scatter_at(magnitude)) + above
            # No knot claims less spread than most have.
            relation = cls(magnitude, log_scatter, np.maximum(spread, np.median(spread)))
        return relation

    @cached_property
    def usual_spread(self) -> float:
        return float(np.median(self.spread))

    def scatter_at(self, magnitude: Floats) -> Floats:
        """Level before the brightest knot, and rising on past the faintest."""
        knots, logs = self.magnitude, self.log_scatter
        back = max(np.searchsorted(knots, knots[-1] - 1) - 1, 0)
        slope = (logs[-1] - logs[back]) / max(knots[-1] - knots[back], MAGNITUDE_STEP)
        rise = min(max(slope, 0), STEEPEST) * (magnitude - knots[-1]).clip(0, 1)
        return np.exp(np.interp(magnitude, knots, logs) + rise)

    def spread_at(self, magnitude: Floats) -> Floats:
        return np.interp(magnitude, self.magnitude, self.spread)


@dataclass(frozen=True)
class BandScatter:
    """The scatter in magnitudes and, where enough stars state errors, as a ratio to those."""

    absolute: Relation
    ratio: Relation | None

    @classmethod
    def fit(cls, bins: pl.DataFrame) -> "BandScatter | None":
        absolute, ratio = (Relation.fit(bins.filter(is_ratio=kind)) for kind in (False, True))
        return cls(absolute, ratio) if absolute else None

    @property
    def usual_ratio(self) -> float:
        """Scatter over stated error. NaN without errors."""
        return float(np.exp(np.median(self.ratio.log_scatter))) if self.ratio else np.nan

    @property
    def least_spread(self) -> float:
        """How alike the scatters are, by magnitude or by stated error."""
        return min(fit.usual_spread for fit in (self.absolute, self.ratio) if fit)

    @property
    def is_of_variables(self) -> bool:
        """Errors that are too small are so for all stars alike, while amplitudes differ."""
        return self.usual_ratio > SUSPECT_RATIO and self.least_spread > SUSPECT_SPREAD

    def expected(self, magnitude: Floats, error: Floats) -> tuple[Floats, Floats]:
        """The scatter of ordinary stars with these medians, and the spread of its logarithm.

        Stated errors know of shallow chips and bright neighbours. They are rescaled, unless the
        magnitude alone foretells the scatter clearly better.
        """
        scatter, spread = self.absolute.scatter_at(magnitude), self.absolute.spread_at(magnitude)
        if self.ratio and self.ratio.usual_spread < 1.25 * self.absolute.usual_spread:
            scatter = np.where(np.isnan(error), scatter, self.ratio.scatter_at(magnitude) * error)
            spread = np.where(np.isnan(error), spread, self.ratio.spread_at(magnitude))
        return scatter, spread


def _stretches(steps: Integers, n: Integers) -> Iterator[slice]:
    """Cut the magnitudes, from the bright end, into stretches with enough stars for a knot."""
    ends = np.flatnonzero(np.diff(steps, append=np.inf)) + 1
    start, before, total = 0, 0, n.sum()
    for end, below in zip(ends.tolist(), n.cumsum()[ends - 1].tolist(), strict=True):
        is_wide = (steps[end - 1] - steps[start]) * MAGNITUDE_STEP >= SPARSE_KNOT_WIDTH
        is_enough = below - before >= (SPARSE_KNOT_STARS if is_wide else KNOT_STARS)
        if below == total or (is_enough and total - below >= SPARSE_KNOT_STARS):
            yield slice(start, end)
            start, before = end, below


def _knot(steps: Integers, height: Floats, n: Integers) -> tuple[float, float, float]:
    """Magnitude, height and spread of the quietest clump of stars."""
    order = height.argsort()
    ranked, below = height[order], n[order].cumsum()
    least_spread = CHANCE_SPREAD / math.sqrt(below[-1])  # a few stars may agree by chance
    limit, reach = -np.inf, ranked[(below / below[-1]).searchsorted(QUIET_SHARE)]
    while reach > limit:
        limit, n_held = reach, below[ranked.searchsorted(reach, "right") - 1]
        low, median, high = ranked[(below / n_held).searchsorted(_QUANTILES)].tolist()
        reach = median + ORDINARY_REACH * max(median - low, least_spread)
    return steps @ (n * (height <= limit)) / n_held * MAGNITUDE_STEP, median, (high - low) / 2
