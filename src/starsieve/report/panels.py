"""The panels of a star. Each takes axes, a batch of that one star, and its description."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.description import Description
from starsieve.description.classes import PULSATORS
from starsieve.period import all_band_periodogram
from starsieve.report import style
from starsieve.report.folding import magnitude_limits, two_cycles

MOST_POINTS = 20_000  # of a band
MOST_ERROR_BARS = 2000
MOST_NAMED_BANDS = 12
CROWDED, MOST_BANDS_APART = 2000, 2  # beyond either, a fold has its bands aligned
N_BINS, LEAST_IN_BIN = 100, 3  # bins across the phases that are drawn
NARROW = 0.12  # of the period: an eclipse that gets a panel of its own
CLOSE_UP_SHARE, CLOSE_UP_LEAST = 0.15, 30  # of the points
PERIODOGRAM_BINS = 1500
N_FIT_PHASES = 2001


class _Band(NamedTuple):
    place: int
    name: str
    colour: str
    time: Floats
    mag: Floats
    error: Floats
    surveys: list[str]


def raw(axes: Axes, one: LightCurves, star: Description) -> None:
    """Every band against time."""
    if not len(every := one.all_bands.time):
        _blank(axes, "no points")
        return
    start, bands = np.floor(every.min()), list(_bands(one))
    for band in bands:
        _points(axes, band.time - start, band, len(every) > CROWDED)
    flares = [flare.time - start for flare in star.flares]
    axes.vlines(flares, 0.95, 1, style.WARM, transform=axes.get_xaxis_transform())
    faint, bright = _limits(bands)
    outside = np.count_nonzero((one.all_bands.value > faint) | (one.all_bands.value < bright))
    notes = f"{len(every):,} points" + (f", {outside:,} off the scale" if outside else "")
    axes.set(xlabel=f"Days since {start:.0f} ({notes})", ylabel="Magnitude", ylim=(faint, bright))
    if any(band.name for band in bands):
        names = [_title(band) for band in bands[:MOST_NAMED_BANDS]]
        legend = axes.legend(
            axes.lines[: len(names)],
            names,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            markerscale=8 / axes.lines[0].get_markersize(),
            handlelength=0.6,
            handletextpad=0.4,
            borderaxespad=0,
            labelspacing=0.3,
        )
        for marker in legend.get_lines():
            marker.set_alpha(1)


def folded(axes: Axes, one: LightCurves, star: Description) -> None:
    """Two cycles with the fit or, for a variable without a period, its greatest excursion."""
    bands, fit = list(_bands(one)), star.fit
    if bands and not star.period and (transit := star.transit) and transit.period:
        reach = min(2 * transit.duration / transit.period, 0.5)
        _fold(axes, bands, replace(star, period=transit.period), transit.epoch, (-reach, reach))
        axes.set(xlabel=f"Phase from the transit, for a period of {transit.period:.6g} d")
        return
    if not (star.period and bands):
        if star.class_ and bands:
            _close_up(axes, bands, star)
        else:
            _blank(axes, "no period")
        return
    epoch, origin = bands[0].time[0], ""
    if fit:
        at_maximum = star.class_ in PULSATORS
        epoch = fit.epoch_of_maximum if at_maximum else fit.epoch_of_minimum
        origin = " from maximum" if at_maximum else " from minimum"
    _fold(axes, bands, star, epoch, (0, 2))
    axes.set(xlabel=f"Phase{origin}, for a period of {star.period:.7g} d")
    axes.set(xticks=[0, 0.5, 1, 1.5, 2])


def narrow_eclipses(star: Description) -> list[float]:
    """The phases of the eclipses that are too narrow to be seen well in the whole fold."""
    is_narrow = star.fit and (star.eclipse_duration or 1) < NARROW
    return [0.0, *filter(None, [star.secondary_phase])] if is_narrow else []


def eclipse(axes: Axes, one: LightCurves, star: Description, phase: float) -> None:
    """A close-up of one of the `narrow_eclipses`."""
    assert star.fit and star.eclipse_duration
    reach = 1.2 * star.eclipse_duration
    _fold(axes, list(_bands(one)), star, star.fit.epoch_of_minimum, (phase - reach, phase + reach))
    axes.set(xlabel=f"Phase, at the {'secondary' if phase else 'primary'} eclipse")
    axes.locator_params("x", nbins=5)


def _fold(
    axes: Axes, bands: list[_Band], star: Description, epoch: float, limits: tuple[float, float]
) -> None:
    """The points and the fit between two phases, with binned means if they crowd."""
    assert star.period
    fit, label = star.fit, "Magnitude"
    is_crowded = sum(len(band.time) for band in bands) > CROWDED
    if is_aligned := len(bands) > 1 and (is_crowded or len(bands) > MOST_BANDS_APART):
        level = np.median(bands[0].mag)
        bands = [band._replace(mag=band.mag - np.median(band.mag) + level) for band in bands]
        label = f"Magnitude, aligned to {style.shorten(bands[0].name, 12) or 'the main band'}"
    folds = []
    for band in bands:
        phase, at = two_cycles(band.time, star.period, epoch + limits[0] * star.period)
        at, phase = (part[phase <= np.ptp(limits)] for part in (at, phase))
        folds.append(band._replace(time=phase + limits[0], mag=band.mag[at], error=band.error[at]))
    is_binned = is_crowded and sum(len(fold.time) for fold in folds) > CROWDED / 2
    faint, bright = _limits(bands)
    for fold in folds:
        _points(axes, fold.time, fold, is_pale=is_binned, has_bars=not is_crowded)
        if fit and (fold is folds[0] or not is_aligned):
            phases = np.linspace(*limits, N_FIT_PHASES)
            curve = fit.magnitude(epoch + star.period * phases, fold.place)
            axes.plot(phases, curve, color=style.INK, lw=0.8, alpha=0.85, zorder=3)
            faint = max(faint, curve.max() + 0.03 * np.ptp(curve))
    if is_crowded:  # among thousands of points the wildest would flatten the curve
        faint, bright = _near_the_fit(bands, star, faint, bright)
    if is_binned:
        axes.plot(*_binned(folds, limits), "o", color=style.INK, ms=2.5, mew=0, zorder=4)
    axes.set(ylabel=label, xlim=limits, ylim=(faint, bright))


def _near_the_fit(
    bands: list[_Band], star: Description, faint: float, bright: float
) -> tuple[float, float]:
    """Limits that hold the fit and 99% of the points, within those given."""
    low, high = np.percentile(np.concatenate([band.mag for band in bands]), [0.5, 99.5])
    if star.fit:
        low, high = min(low, star.fit.brightest[0]), max(high, star.fit.faintest[0])
    return min(faint, high + 0.25 * (high - low)), max(bright, low - 0.1 * (high - low))


def _binned(folds: list[_Band], limits: tuple[float, float]) -> tuple[Floats, Floats]:
    """The middle of each bin in phase, and the median of its points, weighted by their errors."""
    phase, mag, error = np.hstack([[fold.time, fold.mag, fold.error] for fold in folds])
    weight = np.nan_to_num(1 / (1 + (error / np.median(np.nan_to_num(error, nan=1))) ** 2), nan=0.5)
    bins = ((phase - limits[0]) / np.ptp(limits) * N_BINS).round()
    members = (bins == at for at in np.flatnonzero(np.bincount(bins.astype(int)) >= LEAST_IN_BIN))
    medians = [
        (phase[own].mean(), np.quantile(mag[own], 0.5, weights=weight[own], method="inverted_cdf"))
        for own in members
    ]
    middles, mags = np.reshape(medians, (-1, 2)).T
    return middles, mags


def periodogram(axes: Axes, one: LightCurves, star: Description) -> None:
    """The power of all bands together, with the period and its rivals marked."""
    frequency, power = all_band_periodogram(one, 0) if one.all_bands.usable[0] else np.empty((2, 0))
    if not len(frequency):
        _blank(axes, "no periodogram")
        return
    # The highest power in each logarithmic bin keeps every peak that the eye could see.
    edges = np.geomspace(frequency[0], frequency[-1], PERIODOGRAM_BINS, endpoint=False)
    starts = np.unique(np.searchsorted(frequency, edges))
    peaks = np.fmax.reduceat(power, starts)
    axes.fill_between(1 / np.take(frequency, starts), peaks, color="#55627a", lw=0.6, zorder=2)
    if star.period:
        axes.axvline(star.period, color=style.WARM, lw=4, alpha=0.35, zorder=1)
    for rival in star.rivals:
        axes.axvline(rival.period, color=style.WARM, lw=0.8, ls=":", zorder=1)
    axes.set(xscale="log", xlabel="Period (d)", ylabel="Power", ylim=(0, None))
    style.plain_log_labels(axes.xaxis)


def classes(axes: Axes, one: LightCurves, star: Description) -> None:
    """The likeliest classes."""
    shares = ({star.class_: star.probability or 0} if star.class_ else {}) | star.runners_up
    if not shares:
        _blank(axes, "no class")
        return
    colours = [style.ACCENT if name == star.class_ else "#b6c0d1" for name in shares]
    bars = axes.barh(range(len(shares)), list(shares.values()), 0.7, color=colours)
    axes.bar_label(bars, fmt="{:.2f}", padding=3, fontsize=8)
    axes.set_yticks(range(len(shares)), [style.shorten(name, 16) for name in shares])
    axes.set(xlim=(0, 1.2), xticks=[0, 0.5, 1], xlabel="Probability")
    axes.tick_params(axis="y", length=0, labelcolor=style.INK)
    axes.invert_yaxis()
    axes.grid(False)


def _close_up(axes: Axes, bands: list[_Band], star: Description) -> None:
    main, seen = bands[0], star.bands[bands[0].name]
    is_real = main.mag == np.clip(main.mag, seen.brightest, seen.faintest)  # no lone outlier
    excursion = np.abs(main.mag - np.median(main.mag)) * is_real
    centre = main.time[excursion.argmax()] if star.epoch is None else star.epoch
    distances = np.sort(np.abs(main.time - centre))
    reach = distances[: max(CLOSE_UP_LEAST, int(CLOSE_UP_SHARE * len(distances)))][-1]
    start, near = np.floor(centre), []
    for band in bands:
        if (at := np.abs(band.time - centre) <= reach).any():
            near.append(band.mag[at].clip(*magnitude_limits(band.mag)[::-1]))
            part = band._replace(mag=band.mag[at], error=band.error[at])
            _points(axes, band.time[at] - start, part)
    axes.set(xlabel=f"Days since {start:.0f} (a close-up: it has no period)", ylabel="Magnitude")
    mags = np.concatenate(near)
    margin = 0.08 * np.ptp(mags) or 0.1
    axes.set(ylim=(mags.max() + margin, mags.min() - margin))


def _bands(one: LightCurves) -> Iterator[_Band]:
    names, every, sources = one.band_names(0), one.all_bands, one.sources(0)
    for place, (name, colour) in enumerate(zip(names, style.band_colours(names), strict=True)):
        if (at := every.band == place).any():
            surveys = sorted({sources[code].survey for code in np.unique(every.camera[at])} - {""})
            points = every.time[at], every.value[at], every.error[at]
            yield _Band(place, name, colour, *points, surveys)


def _title(band: _Band) -> str:
    """The band, and the surveys that it comes from."""
    others = ", ".join(survey for survey in band.surveys if survey not in band.name)
    return style.shorten((band.name or "?") + (f" ({others})" if others else ""), 24)


def _limits(bands: list[_Band]) -> tuple[float, float]:
    faint, bright = zip(*(magnitude_limits(band.mag) for band in bands), strict=True)
    return max(faint), min(bright)


def _points(
    axes: Axes, x: Floats, band: _Band, is_pale: bool = False, has_bars: bool = True
) -> None:
    drawn = np.random.default_rng(0).permutation(len(x))[:MOST_POINTS]
    few = len(x) <= MOST_ERROR_BARS and not is_pale
    if few and has_bars:
        low, high = band.mag - band.error, band.mag + band.error
        axes.vlines(x, low, high, color=band.colour, lw=0.7, alpha=0.25)
    # The most precise band lies on top.
    depth = 2 - np.arctan(np.median(np.nan_to_num(band.error))) / 2 if len(x) else 2
    size, alpha = 3 if few else 1.5, 0.45 if is_pale else 1
    points = x[drawn], band.mag[drawn]
    axes.plot(
        *points, ".", color=band.colour, ms=size, alpha=alpha, zorder=depth, rasterized=not few
    )


def _blank(axes: Axes, why: str) -> None:
    axes.text(0.5, 0.5, why, ha="center", va="center", color=style.MUTED)
    axes.set_axis_off()
