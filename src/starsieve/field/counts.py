"""What a field is learned from. Sums of integers are the same in any order and any batches."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.field.deviations import Deviations

JUMP, LEAP = 3, 6  # robust deviations of a star's own curve
FINEST_CELL = 2.0**-13  # days, about ten seconds; a power of two divides times exactly
MOST_CELLS = 1_000_000
GROUP_WIDTH = 2.0  # magnitudes
MAGNITUDE_STEP, LOG_STEP = 0.1, 0.01

_CELL = ("band", "cell", "group")
_BIN = ("band", "is_ratio", "magnitude", "log_scatter")


@dataclass(frozen=True)
class Counts:
    """Two sparse histograms.

    `points` counts, by band, cell of time and group of magnitude, the points `n`, their `jumps`
    and `leaps`, and sums `log_gap`: the logarithm of the days to the star's nearest other point.
    Cells are `cell_width` days wide, and widen so that the table stays bounded.
    `curves` counts curves by band, magnitude and the logarithm of the scatter, which is once in
    magnitudes and once a ratio to the stated error. All but the counts are in whole steps.
    """

    n_stars: int
    curves: pl.DataFrame
    points: pl.DataFrame
    cell_width: float = FINEST_CELL

    @classmethod
    def of(cls, curves: LightCurves) -> "Counts":
        found = Deviations.of(curves)
        n_stars = len(np.unique(found.star[np.isfinite(found.scatter)]))
        bins = count_curves(found.band, found.magnitude, found.error, found.scatter)
        return cls(n_stars, bins, _count_points(curves, found))._bounded()

    @classmethod
    def total(cls, parts: Iterable["Counts"]) -> "Counts":
        held = [cls.of(LightCurves.concatenate([]))]
        n_rows = 0
        for part in parts:
            held.append(part)
            n_rows += len(part.points) + len(part.curves)
            if n_rows > MOST_CELLS:
                held, n_rows = [cls._sum(held)], 0
        return cls._sum(held)

    @classmethod
    def _sum(cls, parts: list["Counts"]) -> "Counts":
        width = max(part.cell_width for part in parts)
        points = pl.concat(part._in_cells_of(width) for part in parts).group_by(_CELL).sum()
        curves = pl.concat(part.curves for part in parts).group_by(_BIN).sum()
        return cls(sum(part.n_stars for part in parts), curves, points, width)._bounded()

    def _bounded(self) -> "Counts":
        if len(self.points) <= MOST_CELLS or self.cell_width >= 1:
            return self
        points = self._in_cells_of(2 * self.cell_width).group_by(_CELL).sum()
        return Counts(self.n_stars, self.curves, points, 2 * self.cell_width)._bounded()

    def _in_cells_of(self, width: float) -> pl.DataFrame:
        return self.points.with_columns(pl.col("cell") // round(width / self.cell_width))


def count_curves(
    band: pl.Series | str, magnitude: Floats, error: Floats, scatter: Floats
) -> pl.DataFrame:
    """The table `Counts.curves` of these curves."""
    kinds = (
        pl.DataFrame({"band": band, "magnitude": magnitude, "scatter": values})
        .filter(pl.col("scatter").is_finite())
        .select(
            "band",
            is_ratio=pl.lit(is_ratio),
            magnitude=_steps(pl.col("magnitude"), MAGNITUDE_STEP),
            log_scatter=_steps(pl.col("scatter").log(), LOG_STEP),
        )
        for is_ratio, values in ((False, scatter), (True, scatter / error))
    )
    return pl.concat(kinds).group_by(_BIN).agg(n=pl.len().cast(pl.Int64))


def _count_points(curves: LightCurves, found: Deviations) -> pl.DataFrame:
    time = curves.all_bands.time
    gaps = np.diff(time, prepend=-np.inf, append=np.inf)
    gaps[np.cumsum(found.n_points)] = np.inf
    nearest = np.minimum(gaps[:-1], gaps[1:]).clip(FINEST_CELL, 1)
    curve = np.arange(len(found.star)).repeat(found.n_points)
    columns = {"time": time, "sigmas": found.sigmas, "magnitude": found.magnitude[curve]}
    return (
        pl.DataFrame({"band": found.band.gather(curve), "log_gap": np.log(nearest), **columns})
        .filter(pl.col("sigmas").is_finite() & (pl.col("time").abs() < 1e12))
        .group_by(
            "band",
            cell=(pl.col("time") / FINEST_CELL).floor().cast(pl.Int64),
            group=(pl.col("magnitude") / GROUP_WIDTH).floor().cast(pl.Int64),
        )
        .agg(
            n=pl.len().cast(pl.Int64),
            jumps=(pl.col("sigmas") > JUMP).sum().cast(pl.Int64),
            leaps=(pl.col("sigmas") > LEAP).sum().cast(pl.Int64),
            log_gap=_steps(pl.col("log_gap"), LOG_STEP).sum(),
        )
    )


def _steps(values: pl.Expr, step: float) -> pl.Expr:
    return (values * (1 / step)).round().cast(pl.Int64)
