"""The scatter of a band's ordinary stars, as a function of magnitude."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from starsieve.arrays import Floats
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
        stretches = list(_stretches(bins))
        relation = cls(*np.zeros((3, 1)))
        for _ in range(2):  # the second round measures the spread about the slope of the first
            magnitude, above, spread = np.array([_knot(part, relation) for part in stretches]).T
            log_scatter = np.log(relation.scatter_at(magnitude)) + above
            # No knot claims less spread than most have.
            relation = cls(magnitude, log_scatter, np.maximum(spread, np.median(spread)))
        return relation

    def scatter_at(self, magnitude: Floats) -> Floats:
        """Level before the brightest knot, and rising on past the faintest."""
        knots, logs = self.magnitude, self.log_scatter
        back = max(np.searchsorted(knots, knots[-1] - 1) - 1, 0)
        slope = (logs[-1] - logs[back]) / max(knots[-1] - knots[back], MAGNITUDE_STEP)
        rise = np.clip(slope, 0, STEEPEST) * (magnitude - knots[-1]).clip(0, 1)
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
        return min(float(np.median(fit.spread)) for fit in (self.absolute, self.ratio) if fit)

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
        if self.ratio and np.median(self.ratio.spread) < 1.25 * np.median(self.absolute.spread):
            scatter = np.where(np.isnan(error), scatter, self.ratio.scatter_at(magnitude) * error)
            spread = np.where(np.isnan(error), spread, self.ratio.spread_at(magnitude))
        return scatter, spread


def _stretches(bins: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Cut the magnitudes, from the bright end, into stretches with enough stars for a knot."""
    steps = bins.group_by("magnitude").agg(pl.col("n").sum()).sort("magnitude")
    first, held, left = None, 0, steps["n"].sum()
    for step, n in steps.iter_rows():
        first, held, left = step if first is None else first, held + n, left - n
        is_wide = (step - first) * MAGNITUDE_STEP >= SPARSE_KNOT_WIDTH
        is_enough = held >= (SPARSE_KNOT_STARS if is_wide else KNOT_STARS)
        if not left or (is_enough and left >= SPARSE_KNOT_STARS):
            yield bins.filter(pl.col("magnitude").is_between(first, step))
            first, held = None, 0


def _knot(bins: pl.DataFrame, trend: Relation) -> tuple[float, float, float]:
    """Magnitude, height above `trend` and spread of the quietest clump of stars."""
    steps, n = bins["magnitude"].to_numpy(), bins["n"].to_numpy()
    expected = trend.scatter_at(steps * MAGNITUDE_STEP)
    logs = bins["log_scatter"].to_numpy() * LOG_STEP - np.log(expected)
    least_spread = CHANCE_SPREAD / np.sqrt(n.sum())  # a few stars may agree by chance
    order = np.argsort(logs)
    ranked, below = logs[order], n[order].cumsum()
    limit, reach = -np.inf, ranked[np.searchsorted(below / below[-1], QUIET_SHARE)]
    while reach > limit:
        limit, held = reach, np.where(logs <= reach, n, 0)
        low, median, high = ranked[np.searchsorted(below / held.sum(), _QUANTILES)]
        reach = median + ORDINARY_REACH * max(median - low, least_spread)
    return steps @ held / held.sum() * MAGNITUDE_STEP, median, (high - low) / 2
