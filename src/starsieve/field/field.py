"""A field: its bad exposures, and the real scatter of its ordinary stars."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Mask
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.field.counts import Counts
from starsieve.field.deviations import Deviations
from starsieve.field.exposures import WIDEST_GAP, find_exposures
from starsieve.field.sample import Pass
from starsieve.field.scatter import MIN_STARS, BandScatter
from starsieve.parallel import thread_imap

log = logging.getLogger(__name__)

SHARED_BY = 15  # stars; most of a field's points lie on exposures with at least so many
_SAMPLE = 100
_MOST_LISTED = 200


@dataclass(frozen=True, eq=False, repr=False)
class Field:
    """What stars that were observed together say about each other. Make one with `learn`.

    Attributes
    ----------
    bad_exposures : polars.DataFrame
        `band`, `start` and `end` in the input's days, `n_stars` and `n_jumping`.
    n_exposures : int
        All exposures, good and bad.
    scatter : dict
        By band, the scatter of ordinary stars against magnitude.
    unfit : str
        Why the stars cannot judge each other, if so. Such a field changes nothing.

    Examples
    --------
    >>> import numpy as np
    >>> from starsieve import LightCurves
    >>> magnitudes = np.random.default_rng(0).normal(15, 0.03, (100, 40))
    >>> magnitudes[:60, 7] += 0.5  # a cloud
    >>> curves = LightCurves.from_arrays((np.arange(40), star, 0.01) for star in magnitudes)
    >>> field = Field.learn(curves)
    >>> field.bad_exposures["start"].to_list()
    [7.0]
    >>> applied = field.apply(curves)
    >>> print(applied.n_points[0], applied.error[0].round(2), (field.excess(applied) > 5).sum())
    39 0.03 0
    """

    bad_exposures: pl.DataFrame
    n_exposures: int
    scatter: dict[str, BandScatter]
    unfit: str = ""

    def __repr__(self) -> str:
        return f"<Field: {self.n_exposures:,} exposures, {len(self.bad_exposures):,} bad>"

    @classmethod
    def learn(cls, batches: LightCurves | Iterable[LightCurves]) -> "Field":
        """Find the bad exposures, and then the scatter without them.

        Parameters
        ----------
        batches : LightCurves, or an iterable of them
            At least 30 stars, most of them constant. Neither the cut into batches nor their order
            matters. All are held in memory; `from_passes` holds none.

        Returns
        -------
        Field
        """
        held = [batches] if isinstance(batches, LightCurves) else list(batches)
        return cls.from_passes(lambda count: thread_imap(count, held))

    @classmethod
    def from_passes(cls, each_batch: Pass) -> "Field":
        """Learn in bounded memory, from one or two passes over the input.

        Parameters
        ----------
        each_batch : callable
            Takes a picklable function, and gives its result for every batch of `LightCurves`,
            such as ``lambda count: map(count, iter_curves("field.parquet"))``.

        Returns
        -------
        Field
        """
        counts = Counts.total(each_batch(Counts.of))
        if counts.n_stars < MIN_STARS or counts.points.is_empty():
            raise too_few_stars(counts.n_stars)
        exposures = pl.concat(
            find_exposures(points, counts.cell_width).select(pl.lit(band).alias("band"), pl.all())
            for band, points in _by_band(counts.points)
        )
        bad, n_stars = exposures.filter("is_bad").drop("is_bad"), exposures["n_stars"].to_numpy()
        if n_stars[n_stars >= SHARED_BY].sum() < n_stars.sum() / 2:
            why = f"were not observed together: most exposures hold fewer than {SHARED_BY} of them"
            return cls(bad.clear(), len(exposures), {}, why)
        if len(bad):
            counts = Counts.total(each_batch(partial(_count_the_rest, cls(bad, 0, {}))))
        fits = {band: BandScatter.fit(bins) for band, bins in _by_band(counts.curves)}
        scatter = {band: fit for band, fit in fits.items() if fit}
        if 2 * sum(fit.is_of_variables for fit in scatter.values()) > len(scatter):
            why = "nearly all vary: they scatter far beyond their errors, and unlike each other"
            return cls(bad.clear(), len(exposures), {}, why)
        return cls(bad, len(exposures), scatter)

    def apply(self, curves: LightCurves) -> LightCurves:
        """Drop the bad exposures, and make the errors state the real scatter.

        Parameters
        ----------
        curves : LightCurves
            Any stars of the field.

        Returns
        -------
        LightCurves
            The same stars. A curve's median error is the scatter of ordinary stars of its
            magnitude, and its errors keep their proportions. Bands with too few stars keep theirs.
        """
        curves = self._drop(curves)
        if not self.scatter:
            return curves
        found, stated = Deviations.of(curves), curves.all_bands.error
        scatter = self._expected(found)[0].repeat(found.n_points)
        real = scatter * np.nan_to_num(stated / found.error.repeat(found.n_points), nan=1)
        error = np.where(np.isnan(scatter), stated, real)
        return curves.keep_points(np.ones(len(error), bool), error)

    def excess(self, curves: LightCurves) -> Floats:
        """How far each star's scatter lies above that of the field's stars of like magnitude.

        Parameters
        ----------
        curves : LightCurves
            Stars that `apply` returned.

        Returns
        -------
        ndarray
            Robust standard deviations of the logarithm of the scatter, over all bands together.
            NaN for a star with no band of ten points and enough other stars.
        """
        found = Deviations.of(curves)
        # A short curve's scatter is uncertain, however well the long ones agree.
        spread = np.maximum(self._expected(found)[1], np.sqrt(0.5 / found.n_points))
        sigmas = np.log(found.scatter / found.error) / spread
        known = np.isfinite(sigmas)
        star, weight = found.star[known], 1 / spread[known]
        total = np.bincount(star, weight * sigmas[known], len(curves))
        norm = np.sqrt(np.bincount(star, weight**2, len(curves)))
        return total / np.where(norm > 0, norm, np.nan)

    def announce(self) -> None:
        """Log the exposures that are dropped and the scatter that was learned."""
        if self.unfit:
            log.warning("These stars %s. So `field=True` changes nothing.", self.unfit)
            return
        announce_exposures(self.bad_exposures, self.n_exposures)
        for band, scatter in self.scatter.items():
            announce_scatter(band, scatter)

    def _drop(self, curves: LightCurves) -> LightCurves:
        if self.bad_exposures.is_empty():
            return curves
        found, time = Deviations.of(curves), curves.all_bands.time
        is_good: Mask = np.ones(len(time), bool)
        for band, bad in _by_band(self.bad_exposures):
            points = (found.band == band).to_numpy().repeat(found.n_points)
            edges = bad.select("start", "end").to_numpy().ravel()
            is_good[points] = np.searchsorted(edges, time[points], "right") % 2 == 0
        return curves.keep_points(is_good)

    def _expected(self, found: Deviations) -> Floats:
        """Scatter and spread for each curve; NaN in the bands that were not learned."""
        expected = np.full((2, len(found.star)), np.nan)
        for band, scatter in self.scatter.items():
            own = (found.band == band).to_numpy()
            expected[:, own] = scatter.expected(found.magnitude[own], found.error[own])
        return expected


def looks_like_a_field(curves: LightCurves) -> bool:
    """Do these stars share their exposures? A sample of them decides, so it is quick.

    Parameters
    ----------
    curves : LightCurves

    Returns
    -------
    bool
        False for fewer stars than `Field` needs.

    Examples
    --------
    >>> from starsieve import LightCurves
    >>> looks_like_a_field(LightCurves.from_arrays([(range(20), [9, 8] * 10)] * 50))
    True
    """
    sample = curves.take(np.flatnonzero(curves.usable)[:_SAMPLE])
    if len(sample) < MIN_STARS:
        return False
    star = np.arange(len(sample)).repeat(sample.n_points)
    visits = pl.DataFrame({"star": star, "cell": np.floor(sample.time / WIDEST_GAP)}).unique()
    n_stars = visits["cell"].unique_counts().to_numpy()
    return bool(n_stars[n_stars >= max(SHARED_BY, len(sample) / 4)].sum() >= len(visits) / 2)


def _count_the_rest(field: Field, curves: LightCurves) -> Counts:
    return Counts.of(field.apply(curves))


def _by_band(frame: pl.DataFrame) -> list[tuple[str, pl.DataFrame]]:
    return [(band, frame.filter(band=band)) for band in frame["band"].unique().sort()]


def _in(band: str) -> str:
    return f" in {band}" if band else ""


def too_few_stars(n_stars: int) -> StarsieveError:
    return StarsieveError(
        f"`field=True` judges stars against each other, which needs at least {MIN_STARS} "
        f"usable ones, and the input has {n_stars}. Give the whole field, or leave it out."
    )


def announce_exposures(bad: pl.DataFrame, n_exposures: int) -> None:
    listed = (
        f"\n  {(start + end) / 2:.4f}{_in(band)}: {n_jumping:,} of {n_stars:,} stars jump"
        for band, start, end, n_stars, n_jumping in bad.iter_rows()
    )
    lines = some_of(listed, _MOST_LISTED).replace(", \n", "\n")
    counts = f"{len(bad):,} of {n_exposures:,}"
    log.info("Dropped %s exposures as bad%s", counts, f":{lines}" if lines else ".")


def announce_scatter(band: str, scatter: BandScatter) -> None:
    knots = scatter.absolute.magnitude
    shown = np.unique(np.linspace(knots[0], knots[-1], 5).round(1))
    pairs = zip(scatter.absolute.scatter_at(shown), shown, strict=True)
    levels = ", ".join(f"{level:.2g} at {magnitude:g}" for level, magnitude in pairs)
    against = f"; {scatter.usual_ratio:.2g} times their stated errors" if scatter.ratio else ""
    log.info("Ordinary stars%s scatter by %s mag%s.", _in(band), levels, against)
