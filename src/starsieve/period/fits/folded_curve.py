"""One star's folded curve in every band, for plots, cards and catalogues."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError
from starsieve.period.fits.folding import CENTRE, DEPTH, HALF_WIDTH, RAMP
from starsieve.period.fits.winner import fit_winners
from starsieve.period.series.dips import remove_trends
from starsieve.period.series.pooling import pool_star, series_of

N_PHASES = 2000
OUTLYING = 4.0  # deviations of the residuals
PART_SPREAD = 0.3  # how far a band's waves and eclipses may be from one proportion

# The search's trapezoid cuts the tip off a pointed eclipse, so many shapes are weighed here.
REACH = np.linspace(0, 2, 401)  # from mid-eclipse, in the trapezoid's half widths
WIDTHS = np.geomspace(0.75, 2, 24)
# A round shape is (1 - x ** flatness) ** tail: from a V, through a bell, to a transit's U.
FLATNESSES, TAILS = (1, 1.3, 1.6, 2, 2.5, 3.5, 6), (0.5, 1, 1.5, 2.2, 3.2, 5)
RAMPS = (0.05, 0.1, 0.17, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.87)
FREEDOM = 5  # of Student's t, so that a stray point does not decide
MOST_POINTS, MOST_WEIGHED = 1000, 15_000  # the second counts shapes times points


@dataclass(frozen=True, eq=False)
class FoldedCurve:
    """A star's fitted curve in each band: harmonics, plus up to two eclipses.

    Attributes
    ----------
    period : float
        Days.
    epoch_of_minimum, epoch_of_maximum : float
        The first times of least and of greatest light, on the star's own time scale.
    eclipse_duration : float
        Of the deeper eclipse, as a share of the period; NaN where harmonics fit better.
    brightest, faintest : ndarray
        Magnitudes of the fitted curve, in the order of `LightCurves.band_names`.
    """

    period: float
    epoch_of_minimum: float
    epoch_of_maximum: float
    eclipse_duration: float
    brightest: Floats
    faintest: Floats
    _table: Floats  # bands by N_PHASES + 1, from minimum to minimum

    def magnitude(self, time: Floats, band: int = 0) -> Floats:
        """The fitted magnitudes at these times, in the band with this place in `band_names`."""
        phase = (np.asarray(time, float) - self.epoch_of_minimum) / self.period % 1
        return np.interp(phase * N_PHASES, np.arange(N_PHASES + 1), self._table[band])

    @property
    def rise_fraction(self) -> float:
        """The share of the period from least to greatest light."""
        return (self.epoch_of_maximum - self.epoch_of_minimum) / self.period % 1


def fit_fold(curves: LightCurves, star: int, period: float) -> FoldedCurve:
    """Fit a star's folded curve at a given period.

    All bands share the shape. Each has its own mean, amplitude and depths of eclipses.

    Parameters
    ----------
    curves : LightCurves
    star : int
        The star's position in `curves`.
    period : float
        Days.

    Returns
    -------
    FoldedCurve

    Examples
    --------
    >>> time = np.linspace(0, 20, 300)
    >>> curves = LightCurves.from_arrays([(time, 15 + 0.2 * np.cos(2 * np.pi * (time - 1) / 3))])
    >>> fold = fit_fold(curves, 0, 3.0)
    >>> print(round(fold.epoch_of_minimum, 2), fold.brightest.round(2), fold.faintest.round(2))
    1.0 [14.8] [15.2]
    """
    if not 0 < period < np.inf:
        raise StarsieveError(f"`period=` must be a number of days above zero, not {period}.")
    one = curves.take([star])
    points = one.all_bands
    if not points.usable[0]:
        raise StarsieveError(f"{one.ids[0]} cannot be folded: {one.status[0]}")
    block = pool_star(one, 0)
    remove_trends(block)
    fitted = fit_winners(block, np.array([1 / period]), np.zeros(1, bool))
    series, eclipses = series_of(block, 0), fitted.eclipses[0]
    epoch, residuals = float(fitted.numbers["epoch"][0]), fitted.residuals[: len(series.y)]
    waves = np.append(np.trim_zeros(fitted.harmonics[0] @ [1, -1j], "b")[::-1], 0)
    dips = [_eclipse(series.time, residuals, period, row) for row in eclipses]

    def parts(time: Floats) -> Floats:
        since = time - series.start
        wave = np.polyval(waves, np.exp(2j * np.pi * since / period)).real
        return np.column_stack([wave, *(dip(since) for dip in dips)])

    cycle = parts(epoch + period * np.linspace(0, 1, N_PHASES + 1)) * series.scale
    table = np.empty((points.band.max() + 1, N_PHASES + 1))
    noise = float(np.sqrt(series.weight @ residuals**2)) * series.scale
    for band in range(len(table)):
        own = points.band == band
        design = parts(points.time[own]) * series.scale
        factors, mean = _fit_band(
            design, points.value[own], points.error[own], points.camera[own], noise
        )
        table[band] = mean + cycle @ factors
    maximum = (
        series.start + (epoch + period * cycle.sum(1).argmin() / N_PHASES - series.start) % period
    )
    deeper = eclipses[eclipses[:, DEPTH].argmax()]
    duration = 2 * deeper[HALF_WIDTH] if deeper[DEPTH] else np.nan
    return FoldedCurve(
        period, epoch, float(maximum), float(duration), table.min(1), table.max(1), table
    )


def _eclipse(
    time: Floats, residuals: Floats, period: float, row: Floats
) -> Callable[[Floats], Floats]:
    """One eclipse's depth against time: its own shape, or with few points the trapezoid `row`."""
    if row[DEPTH] <= 0:
        return np.zeros_like

    def distance(time: Floats) -> Floats:
        return np.abs((time / period - row[CENTRE] + 0.5) % 1 - 0.5) / row[HALF_WIDTH]

    def trapezoid(time: Floats) -> Floats:
        return row[DEPTH] * ((1 - distance(time)) / row[RAMP]).clip(0, 1)

    noise = 1.48 * float(np.median(np.abs(residuals)))
    profile = _eclipse_profile(distance(time), residuals + trapezoid(time), noise)
    return trapezoid if profile is None else lambda time: np.interp(distance(time), REACH, profile)


def _fit_band(
    design: Floats, value: Floats, error: Floats, camera: Array, noise: float
) -> tuple[Floats, float]:
    """A factor for each part of the shape, and the mean on the band's fullest camera."""
    _, camera, counts = np.unique(camera, return_inverse=True, return_counts=True)
    weight = np.nan_to_num(2 / (1 + (error / np.median(error)) ** 2), nan=1.0)
    # The penalty holds the factors near each other, and, far more weakly, near one.
    penalty = (np.eye(3) - 0.9 / 3) * (max(noise, 1e-6) / PART_SPREAD) ** 2
    excess, change, trust = value - design.sum(1), np.zeros(3), weight
    columns, cells = np.column_stack([design, excess]), (4 * camera[:, None] + range(4)).ravel()
    for _ in range(4):
        sums = np.bincount(cells, (trust[:, None] * columns).ravel()).reshape(-1, 4)
        means = sums / np.bincount(camera, trust)[:, None]
        centred = columns - means[camera]
        normal = centred.T * trust @ centred
        change[:] = np.linalg.solve(normal[:3, :3] + penalty, normal[:3, 3])
        residuals = np.abs(centred[:, 3] - centred[:, :3] @ change)
        limit = OUTLYING * max(1.5 * np.median(residuals), noise, 1e-6)
        if trust is weight and residuals.max() <= limit:
            break
        trust = weight / np.maximum(residuals / limit, 1) ** 2
    fullest = means[counts.argmax()]
    return 1 + change, float(fullest[3] - fullest[:3] @ change)


def _eclipse_profile(distance: Floats, depth: Floats, noise: float) -> Floats | None:
    """The depth at each of `REACH`: the mean of many shapes, each weighed by how well it fits.

    `distance` and `depth` are those of the points. None if too few of them lie in eclipse.
    """
    near = np.flatnonzero(distance < REACH[-1])
    near = near[:: 1 + len(near) // MOST_POINTS]
    distance, depth = distance[near], depth[near]
    if np.count_nonzero(distance < 0.7) < 3:
        return None
    table = _shapes()[_shortlist(distance, depth, noise)]
    left, share = np.divmod(distance / REACH[1], 1)
    shapes = table[:, left.astype(int)] * (1 - share) + table[:, left.astype(int) + 1] * share
    trust = np.ones_like(shapes)
    for _ in range(3):
        sizes = (trust * shapes) @ depth / (trust * shapes**2).sum(axis=1).clip(1e-12)
        squares = (depth - sizes[:, None] * shapes) ** 2
        variance = max(noise**2, 2 * np.median(squares, axis=1).min(), 1e-12)
        trust = 1 / (1 + squares / (FREEDOM * variance))
    evidence = (FREEDOM + 1) / 2 * np.log(trust).sum(axis=1)
    evidence[sizes > 2 * depth.max()] = -np.inf  # a bottom far below every point is a guess
    if not np.isfinite(evidence.max()):
        return None
    chances = np.exp(evidence - evidence.max())
    return (chances * sizes) @ table / chances.sum()


def _shortlist(distance: Floats, depth: Floats, noise: float) -> Integers:
    """The shapes that fit best when all trust the same points. Fewer points leave more of them."""
    shapes, place = _shapes(), np.rint(distance / REACH[1]).astype(int)
    trust = np.ones_like(depth)
    for _ in range(2):
        sums, weights = (np.bincount(place, part, len(REACH)) for part in (trust * depth, trust))
        overlap = shapes @ sums
        sizes = overlap / (_shapes(2) @ weights).clip(1e-12)
        gains = np.where(sizes > 2 * depth.max(), -np.inf, sizes * overlap)
        squares = (depth - sizes[gains.argmax()] * shapes[gains.argmax(), place]) ** 2
        trust = 1 / (1 + squares / (FREEDOM * max(noise**2, 2 * np.median(squares), 1e-12)))
    return np.argsort(-gains)[: max(MOST_WEIGHED // len(depth), 20)]


@cache
def _shapes(power: int = 1) -> Floats:
    """Shapes by `REACH`, from 1 at mid-eclipse to 0 outside, to this power."""
    if power != 1:
        return _shapes() ** power
    x = (REACH / WIDTHS[:, None]).clip(max=1)
    rounded = [(1 - x**flatness) ** tail for flatness in FLATNESSES for tail in TAILS]
    return np.concatenate(rounded + [((1 - x) / ramp).clip(max=1) for ramp in RAMPS])
