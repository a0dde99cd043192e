"""The stars of one field in one band, and all that is learned of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers
from starsieve.curves import LightCurves
from starsieve.field.counts import count_curves
from starsieve.field.finding import LEAST_STARS, NONE, SMALL_FIELD, BandCurves, Exposures
from starsieve.field.learning import learn_trends
from starsieve.field.scatter import MIN_STARS, BandScatter
from starsieve.field.trends import Trends
from starsieve.field.witnesses import ORDINARY, Witnesses, choose_witnesses

STANDS_OUT = 4.0  # the excess from which a star scatters more than its field
LEFT_BEHIND = 0.3  # of an unusually large trend, which is never removed exactly
# Noise that wanders passes for a signal, and its size differs more from star to star.
MOST_REDNESS, SPREAD_A_REDNESS = 4, 0.04
LOOSE_SPREAD = 0.15
MOST_TEACHERS, MOST_CELLS = 2000, 1_000_000  # stars, and stars by exposures
LEAST_LOOSE = 200


@dataclass(frozen=True, eq=False)
class Group:
    """One field in one band or, if `number` is NONE, the stars of that band and of no field."""

    band: str
    number: int
    n_sampled: int
    trends: Trends
    bad_exposures: pl.DataFrame
    scatter: BandScatter
    redness: float  # of its ordinary stars, from 1 for white noise
    witnesses: Witnesses | None = None

    def correct(
        self, curves: BandCurves, rows: Integers, value: Floats, error: Floats
    ) -> tuple[Floats, Floats]:
        """Correct these curves in place. Returns their excess, and the spread that is its unit."""
        levels = self.trends.remove(curves, rows, value, error)
        expected, spread = self.scatter.expected(levels.mean, levels.error)
        expected = np.hypot(np.nan_to_num(expected, nan=1), LEFT_BEHIND * levels.unusual)
        # Errors that are too large only make a model cautious, so a rough scatter leaves them.
        is_rough = self.number == NONE or self.n_sampled < SMALL_FIELD
        scale = np.fmax(expected, levels.error) if is_rough else expected
        is_all = curves.n_points.sum() == len(error)
        error[slice(None) if is_all else curves.points] *= scale.repeat(curves.n_points)
        spread = spread.clip(SPREAD_A_REDNESS * self.redness, None)
        if self.number == NONE:  # they differ by telescope and weather, which excuses no variable
            spread = spread.clip(None, LOOSE_SPREAD)
        # A short curve's scatter is uncertain, however well the long ones agree.
        spread = np.maximum(spread, np.sqrt(0.5 / curves.n_points))
        return np.log(levels.scatter / expected) / spread, spread


@dataclass(frozen=True)
class Pool:
    """A sample's curves by field: of one field, or of small ones that learn one scatter."""

    band: str
    members: dict[int, BandCurves]

    def __len__(self) -> int:
        return sum(map(len, self.members.values()))

    @classmethod
    def all_of(cls, band: str, curves: BandCurves, field: Integers) -> Iterator["Pool"]:
        if len(loose := curves.take(field == NONE)) >= LEAST_LOOSE:
            yield cls(band, {NONE: loose})
        sizes = np.bincount(field[field != NONE])
        sizes[sizes < LEAST_STARS] = 0
        pool, n_left = cls(band, {}), sizes.sum()
        for number in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
            pool.members[number] = curves.take(field == number)
            n_left -= sizes[number]
            if not n_left or (len(pool) >= SMALL_FIELD and n_left >= MIN_STARS):
                yield pool
                pool = cls(band, {})


def learn_groups(sample: LightCurves, pool: Pool, exposures: Exposures) -> list[Group]:
    """The pool's groups; none if their scatter shows that the stars nearly all vary."""
    learned, bins, rednesses = [], [], []
    for number, curves in pool.members.items():
        points, ends = curves.points, curves.n_points.cumsum()
        time, value, error = (column[points] for column in sample.all_bands.columns[:3])
        curves, rows = BandCurves(curves.star, ends - curves.n_points, ends), np.empty_like(points)
        exposures.locate(time, curves, rows)
        trends, bad = _trends(pool.band, exposures.edges_of(number), curves, rows, value, error)
        levels = trends.remove(curves, rows, value.copy(), error.copy())
        bins.append(count_curves(pool.band, levels.mean, levels.error, levels.scatter))
        rednesses.append(levels.redness)
        learned.append((number, trends, bad, curves, rows, time, value, error))
    ordinary, groups = BandScatter.fit(pl.concat(bins)), []
    if not ordinary or ordinary.is_of_variables:
        return []
    # A low quantile, since half of the stars may vary.
    redness = float(np.quantile(np.concatenate(rednesses), 0.35))
    for number, trends, bad, curves, rows, time, value, error in learned:
        # The more patterns were found, the more of them are left in some stars.
        own = min(max(redness, 1 + trends.patterns.shape[1] / 4), MOST_REDNESS)
        group = Group(pool.band, number, len(curves), trends, bad, ordinary, own)
        excess, _ = group.correct(curves, rows, value, error)
        if number != NONE:
            time = np.where(rows == NONE, time, exposures.edges_of(number).mean(axis=0)[rows])
        chosen = choose_witnesses(excess, curves.n_points, number != NONE)
        if (is_ordinary := excess[chosen] < ORDINARY).any():
            at, sizes = curves.take(chosen).points, curves.n_points[chosen]
            witnesses = Witnesses(time[at], value[at], error[at], sizes, is_ordinary)
            groups.append(replace(group, witnesses=witnesses))
    return groups


def _trends(
    band: str, edges: Floats, curves: BandCurves, rows: Integers, value: Floats, error: Floats
) -> tuple[Trends, pl.DataFrame]:
    """The trends of these curves on the exposures with these `edges`, and the bad exposures."""
    if not (n_exposures := edges.shape[1]):
        return Trends.none(), exposure_table(band)
    teachers = curves.take(slice(np.clip(MOST_CELLS // n_exposures, MIN_STARS, MOST_TEACHERS)))
    points, star = teachers.points, np.arange(len(teachers)).repeat(teachers.n_points)
    tables = np.full((2, len(teachers), n_exposures + 1), np.nan)  # a last column for no exposure
    tables[:, star, rows[points]] = value[points], error[points]
    value, error = tables[:, :, :-1].copy()
    trends, n_jumping = learn_trends(value, error)
    table = exposure_table(band, *edges, np.isfinite(value).sum(axis=0), n_jumping)
    return trends, table.filter(trends.is_bad[:-1])


def exposure_table(band: str, *columns: Floats | Integers) -> pl.DataFrame:
    schema = {"start": pl.Float64, "end": pl.Float64, "n_stars": pl.Int64, "n_jumping": pl.Int64}
    table = pl.DataFrame(list(columns) or None, pl.Schema(schema), orient="col")
    return table.select(pl.lit(band, pl.String).alias("band"), pl.all())
