"""A table of frequencies: sinusoids are taken out one by one, and all are refitted each time."""

import math
from itertools import permutations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, record
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError
from starsieve.parallel import blocks, thread_map
from starsieve.period.candidates.ranges import set_ranges
from starsieve.period.candidates.spectrum import OVERSAMPLING, power_spectrum
from starsieve.period.further import SIGNAL
from starsieve.period.series.pooling import Series, pool_star, series_of
from starsieve.period.series.times import USUAL_HIGHEST
from starsieve.period.settings import SearchSettings

if TYPE_CHECKING:
    import polars as pl

MOST_SIGNALS = 100
LEAST_SNR = 4.0  # Breger et al. (1993)
PATIENCE = 5  # weak peaks in a row: until others are out, their sidelobes pass for noise
POINTS_A_MODE = 6  # twice its parameters
# The noise is the residuals' mean amplitude in a box about the frequency, of the wider of these.
NOISE_BOX, NOISE_RESOLUTIONS = 2.0, 50  # cycles a day; cycles over the span
# In cycles over the span: how near another a peak may be found and may come; how far it moves.
UNRESOLVED, CLOSEST, LONGEST_STEP = 1.0, 0.7, 0.25
MOST_ROUNDS, POINTS_AT_ONCE = 20, 8192
N_PARENTS, MOST_HARMONICS = 6, 30
MIXTURES = ((1, 1), (1, -1), (2, 1), (2, -1), (1, -2), (2, 2), (3, 1), (3, -1))

MODE = record("frequency frequency_error amplitude amplitude_error phase snr phase_error epoch")


class Spectrum(NamedTuple):
    """One star's MODE records, the strongest first; and its amplitude spectrum in magnitudes.

    `before` and `after` are the amplitudes at each `frequency` with the modes in and out.
    """

    modes: Array
    span: float
    frequency: Floats
    before: Floats
    after: Floats
    noise: Floats


class _Fit(NamedTuple):
    """`terms` has a row of frequencies, one of cosines and one of sines, about the mean time."""

    terms: Floats
    residuals: Floats
    normal: Floats  # the matrix of the least-squares equations, in the order of `terms.ravel()`


def find_frequencies(
    curves: LightCurves,
    min_period: float | None = None,
    max_period: float | None = None,
    n_jobs: int | None = None,
    *,
    frequencies: int | str = "auto",
) -> "pl.DataFrame":
    """Fit each star by a sum of ``amplitude * sin(2π (frequency * (time - epoch) + phase))``.

    Parameters
    ----------
    curves, min_period, max_period, n_jobs
        As for `find_periods`.
    frequencies : int or "auto"
        How many to find. "auto" keeps those with a signal-to-noise of 4, up to 100.

    Returns
    -------
    polars.DataFrame
        What `starsieve periods --by-frequency` writes: a row a frequency, the strongest first.

    Examples
    --------
    >>> time = np.linspace(0, 20, 2000)
    >>> waves = 0.1 * np.sin(2 * np.pi * 3.1 * time) + 0.02 * np.sin(2 * np.pi * 6.2 * time)
    >>> noise = np.random.default_rng(0).normal(15, 0.01, 2000)
    >>> found = find_frequencies(LightCurves.from_arrays([(time, waves + noise)]))
    >>> found["frequency"].round(2).to_list(), found["combination"].to_list()
    ([3.1, 6.2], [None, '2f1'])
    """
    settings = SearchSettings(min_period, max_period)
    return modes_frame(curves.ids, modes_of(curves, frequencies, settings, n_jobs))


def check_frequencies(frequencies: int | str) -> None:
    is_count = isinstance(frequencies, int | np.integer) and 1 <= frequencies <= MOST_SIGNALS
    if not (is_count or frequencies == "auto"):
        raise StarsieveError(
            f"`frequencies=` must be a whole number from 1 to {MOST_SIGNALS} or auto, "
            f"not {frequencies}."
        )


def modes_of(
    curves: LightCurves, count: int | str, settings: SearchSettings, n_jobs: int | None
) -> list[tuple[Array, float]]:
    """Each star's MODE records and span."""
    check_frequencies(count)

    def modes(star: int) -> tuple[Array, float]:
        spectrum = prewhiten(curves.take([star]), count, settings)
        return spectrum.modes, spectrum.span

    return thread_map(modes, range(len(curves)), n_jobs)


def modes_frame(ids: list[str], stars: list[tuple[Array, float]]) -> "pl.DataFrame":
    import polars as pl

    modes = np.concatenate([np.empty(0, MODE), *(own for own, _ in stars)])
    places = np.repeat(np.arange(len(stars)), [len(own) for own, _ in stars])
    names = [name for own, span in stars for name in _combinations(own, span)]
    frame = (
        pl.DataFrame(modes).fill_nan(None).insert_column(0, pl.Series("id", ids, pl.String)[places])
    )
    return frame.insert_column(7, pl.Series("combination", names, pl.String))


def further_signals(stars: list[tuple[Array, float]], periods: Floats) -> Array:
    """Stars by SIGNAL records: the modes that are no harmonic of each star's period."""
    others = []
    for (modes, span), period in zip(stars, periods, strict=True):
        orders = modes["frequency"] * period
        others.append(modes[np.abs(orders - np.rint(orders).clip(1)) * span > UNRESOLVED * period])
    signals = np.full((len(stars), max(map(len, others), default=0)), np.nan, SIGNAL)
    for row, modes, (_, span) in zip(signals, others, stars, strict=True):
        own = row[: len(modes)]
        own["period"], own["amplitude"] = 1 / modes["frequency"], 2 * modes["amplitude"]
        # The amplitudes of noise follow Rayleigh's law at each frequency that was tried.
        tried = np.log(OVERSAMPLING * span * modes["frequency"].clip(USUAL_HIGHEST))
        own["log_false_alarm"] = (tried - np.pi / 4 * modes["snr"] ** 2).clip(max=0) / np.log(10)
    return signals


def prewhiten(one: LightCurves, count: int | str, settings: SearchSettings) -> Spectrum:
    """The spectrum of a batch of one star. It is empty if the star cannot be searched."""
    block = pool_star(one, 0)
    set_ranges(block, settings)
    series, (lowest, highest) = series_of(block, 0), block.stars[0][["lowest", "highest"]].item()
    if not (one.all_bands.usable[0] and lowest < highest):
        return Spectrum(np.empty(0, MODE), series.span, *np.empty((4, 0)))
    step = 1 / (OVERSAMPLING * series.span)
    grid = lowest + step * np.arange(int((highest - lowest) / step) + 1)
    reach = int(OVERSAMPLING * max(NOISE_BOX * series.span, NOISE_RESOLUTIONS) / 2)

    def spectrum(fit: _Fit) -> tuple[Floats, Floats, Floats]:
        """The amplitudes that a fit leaves, their running mean, and each mode's noise."""
        signal = series.full_weight * fit.residuals
        left = np.sqrt(2 * power_spectrum(series.time, signal, lowest, step, len(grid)))
        # Modes take some noise with them: three points' worth each.
        noise = _running_mean(left, reach) / math.sqrt(1 - fit.terms.size / len(signal))
        at = np.rint((fit.terms[0] - lowest) / step).astype(int).clip(0, len(grid) - 1)
        return left, noise, noise[at]

    def is_clear(fit: _Fit, noise: Floats) -> Array:
        return np.hypot(*fit.terms[1:]) >= LEAST_SNR * noise

    is_auto, misses = isinstance(count, str), 0
    most = min(MOST_SIGNALS if is_auto else int(count), len(series.y) // POINTS_A_MODE)
    fit = _fitted(series, np.empty((3, 0)))
    before, noise, own_noise = spectrum(fit)
    left = before
    while len(own_noise) < most and misses < PATIENCE:
        peak = _next_peak(left, LEAST_SNR * noise * is_auto, (fit.terms[0] - lowest) / step)
        if peak is None:
            break
        frequency = lowest + peak * step
        fit = _fitted(series, np.column_stack([fit.terms, _first_guess(series, fit, frequency)]))
        left, noise, own_noise = spectrum(fit)
        misses = misses + 1 if is_auto and not is_clear(fit, own_noise)[-1] else 0

    kept = is_clear(fit, own_noise) | (not is_auto)
    while True:
        fit = _fitted(series, fit.terms[:, kept], 1e-5)
        left, noise, own_noise = spectrum(fit)
        if (kept := is_clear(fit, own_noise) | (not is_auto)).all():
            break
    amplitudes = (series.scale * part for part in (before, left, noise))
    return Spectrum(_records(series, fit, own_noise), series.span, grid, *amplitudes)


def _running_mean(values: Floats, reach: int) -> Floats:
    """The mean within `reach` places on either side. At the ends the box stays whole."""
    width = min(2 * reach + 1, len(values))
    sums = np.cumsum(np.append(0, values), dtype=float)
    means = (sums[width:] - sums[:-width]) / width
    return np.pad(means, (width // 2, (width - 1) // 2), "edge")


def _next_peak(amplitudes: Floats, needed: Floats, taken: Floats) -> float | None:
    """The place of the highest peak away from those `taken`; if possible, one above `needed`."""
    left, centre, right = amplitudes[:-2], amplitudes[1:-1], amplitudes[2:]
    heights = centre * ((centre >= left) & (centre >= right))
    reach = UNRESOLVED * OVERSAMPLING
    for place in taken - 1:
        heights[max(math.ceil(place - reach), 0) : max(math.ceil(place + reach), 0)] = 0
    if not heights.any():
        return None
    clear = heights * (heights >= needed[1:-1])
    at = int((clear if clear.any() else heights).argmax())
    bend = 2 * centre[at] - left[at] - right[at]
    return float(at + 1 + ((right[at] - left[at]) / (2 * bend) if bend > 0 else 0))


def _first_guess(series: Series, fit: _Fit, frequency: float) -> list[float]:
    turns = np.exp(2j * np.pi * frequency * (series.time - series.full_weight @ series.time))
    overlap = 2 * (series.full_weight * fit.residuals) @ turns
    return [frequency, overlap.real, overlap.imag]


def _fitted(series: Series, terms: Floats, tolerance: float = 0.02) -> _Fit:
    """Gauss-Newton steps, until no frequency would move by `tolerance` cycles over the span."""
    fit, slope = _linearised(series, terms)
    for _ in range(MOST_ROUNDS if terms.size else 0):
        change = _step(fit, slope, series.span)
        moved = np.abs(change[0]).max() * series.span
        for share in (1, 0.3, 0.05):
            trial, trial_slope = _linearised(series, fit.terms + share * change)
            if series.full_weight @ (trial.residuals**2 - fit.residuals**2) <= 0:
                fit, slope = trial, trial_slope
                break
        if moved < tolerance or fit is not trial:
            break
    return fit


def _step(fit: _Fit, slope: Floats, span: float) -> Floats:
    """The change of the terms. Frequencies that would merge, into huge opposed waves, stay put."""
    frequency, free = fit.terms[0], np.ones(fit.terms.shape, bool)
    others = ~np.eye(len(frequency), dtype=bool)
    while True:
        change, own = np.zeros(free.shape), free.ravel()
        change[free] = _inverse(fit.normal[np.ix_(own, own)]) @ slope[own]
        change[0] = change[0].clip(-LONGEST_STEP / span, LONGEST_STEP / span)
        moved = frequency + change[0]
        nearest = np.abs(moved - moved[:, None]).min(axis=1, where=others, initial=np.inf)
        if not (merging := free[0] & (np.minimum(nearest, moved) * span < CLOSEST)).any():
            return change
        free[0, merging] = False


def _linearised(series: Series, terms: Floats) -> tuple[_Fit, Floats]:
    """The fit with these terms and an offset a group, and the right side of its equations."""
    frequency, cosine, sine = terms
    time, weight = series.time - series.full_weight @ series.time, series.full_weight
    residuals, products = np.empty(len(time)), np.zeros((terms.size + 1,) * 2)
    for first, last in zip(series.bounds[:-1], series.bounds[1:], strict=True):
        sums = np.zeros(terms.size + 1)
        for part in blocks(last - first, POINTS_AT_ONCE):
            own = slice(first + part.start, first + part.stop)
            angle = 2 * np.pi * np.outer(time[own], frequency)
            c, s = np.cos(angle), np.sin(angle)
            residuals[own] = series.y[own] - c @ cosine - s @ sine
            by_frequency = 2 * np.pi * time[own, None] * (c * sine - s * cosine)
            root = np.sqrt(weight[own])
            columns = np.column_stack([by_frequency, c, s, residuals[own]]) * root[:, None]
            products += columns.T @ columns
            sums += root @ columns
        share = weight[first:last].sum()
        products -= np.outer(sums, sums) / share
        residuals[first:last] -= sums[-1] / share
    return _Fit(terms, residuals, products[:-1, :-1]), products[:-1, -1]


def _inverse(normal: Floats) -> Floats:
    """Scaled to a unit diagonal first, and damped a little for modes that the times confound."""
    scale = 1 / np.sqrt(normal.diagonal().clip(1e-300))
    unit = normal * np.outer(scale, scale) + 1e-9 * np.eye(len(scale))
    return np.linalg.inv(unit) * np.outer(scale, scale)


def _records(series: Series, fit: _Fit, noise: Floats) -> Array:
    """MODE records. The errors take the noise at each frequency, but never less than white."""
    (frequency, cosine, sine), count = fit.terms, len(noise)
    freedom = 1 - (fit.terms.size + len(series.bounds) - 1) / len(series.y)
    white = np.sum((series.full_weight * fit.residuals) ** 2) / max(freedom, 0.1)
    variance = np.maximum(noise**2 / np.pi, white)
    covariance = np.einsum("ikjk->kij", _inverse(fit.normal).reshape(3, count, 3, count))

    def error(*derivatives: Floats | float) -> Floats:
        slope = np.column_stack(np.broadcast_arrays(frequency, *derivatives)[1:])
        return np.sqrt(variance * np.einsum("ki,kij,kj->k", slope, covariance, slope))

    modes, size, epoch = np.empty(count, MODE), np.hypot(cosine, sine), math.floor(series.start)
    since = epoch - series.start - series.full_weight @ series.time
    turn = 2 * np.pi * size**2
    modes["frequency"], modes["frequency_error"] = frequency, error(1, 0, 0)
    modes["amplitude"] = size * series.scale
    modes["amplitude_error"] = error(0, cosine / size, sine / size) * series.scale
    modes["phase"] = (np.arctan2(cosine, sine) / (2 * np.pi) + frequency * since) % 1
    modes["phase_error"] = error(since, sine / turn, -cosine / turn)
    modes["snr"], modes["epoch"] = size / noise, epoch
    return modes[np.argsort(-size, kind="stable")]


def _combinations(modes: Array, span: float) -> list[str | None]:
    """For each mode, how stronger independent ones add up to it, such as "2f1-f3"; or None."""
    frequency, error = modes["frequency"], modes["frequency_error"]
    names: list[str | None] = []
    sums: list[dict[int, int]] = []  # each a multiple by the place of its parent
    parents: list[int] = []
    for at in range(len(modes)):
        matches = []
        for terms in sums:
            miss = abs(frequency[at] - sum(k * frequency[i] for i, k in terms.items()))
            spread = math.hypot(error[at], *(k * error[i] for i, k in terms.items()))
            if miss * span < min(max(3 * spread * span, 0.03), 0.5):
                matches.append((len(terms), sum(map(abs, terms.values())), miss, _spelt(terms)))
        names.append(min(matches)[-1] if matches else None)
        if not matches and len(parents) < N_PARENTS:
            sums += [{at: k} for k in range(2, MOST_HARMONICS + 1)]
            for pair in (order for other in parents for order in permutations((other, at))):
                sums += [dict(zip(pair, factors, strict=True)) for factors in MIXTURES]
            parents.append(at)
    return names


def _spelt(terms: dict[int, int]) -> str:
    ordered = sorted(terms.items(), key=lambda term: (term[1] < 0, term[0]))
    parts = (f"{'+' if k > 0 else '-'}{abs(k) if abs(k) > 1 else ''}f{i + 1}" for i, k in ordered)
    return "".join(parts).removeprefix("+")
