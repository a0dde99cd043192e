"""The four panels of a star. Each takes axes, a batch of that one star, and its description."""

from collections.abc import Iterator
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
MOST_NAMED_BANDS = 8
CLOSE_UP_SHARE, CLOSE_UP_LEAST = 0.15, 30  # of the points
PERIODOGRAM_BINS = 1500
FIT_PHASES = np.linspace(0, 2, 2001)


class _Band(NamedTuple):
    place: int
    name: str
    colour: str
    time: Floats
    mag: Floats
    error: Floats


def raw(axes: Axes, one: LightCurves, star: Description) -> None:
    """Every band against time."""
    if not len(every := one.all_bands.time):
        _blank(axes, "no points")
        return
    start, bands = np.floor(every.min()), list(_bands(one))
    for band in bands:
        _points(axes, band.time - start, band)
    faint, bright = _limits(bands)
    outside = np.count_nonzero((one.all_bands.value > faint) | (one.all_bands.value < bright))
    notes = f"{len(every):,} points" + (f", {outside:,} off the scale" if outside else "")
    axes.set(xlabel=f"Days since {start:.0f} ({notes})", ylabel="Magnitude", ylim=(faint, bright))
    if any(band.name for band in bands):
        names = [style.shorten(band.name, 12) or "?" for band in bands[:MOST_NAMED_BANDS]]
        axes.legend(
            axes.lines[: len(names)],
            names,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            markerscale=7 / axes.lines[0].get_markersize(),
            handlelength=0.6,
            handletextpad=0.4,
            borderaxespad=0,
        )


def folded(axes: Axes, one: LightCurves, star: Description) -> None:
    """Two cycles with the fit or, for a variable without a period, its greatest excursion."""
    bands, fit = list(_bands(one)), star.fit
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
    faint, bright = _limits(bands)
    for band in bands:
        phase, at = two_cycles(band.time, star.period, epoch)
        _points(axes, phase, band._replace(mag=band.mag[at], error=band.error[at]))
        if fit:
            curve = fit.magnitude(epoch + star.period * FIT_PHASES, band.place)
            axes.plot(FIT_PHASES, curve, color=style.INK, lw=0.8, alpha=0.85, zorder=3)
            faint = max(faint, curve.max() + 0.03 * np.ptp(curve))
    axes.set(xlabel=f"Phase{origin}, for a period of {star.period:.7g} d", ylabel="Magnitude")
    axes.set(xlim=(0, 2), ylim=(faint, bright), xticks=[0, 0.5, 1, 1.5, 2])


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
    names, every = one.band_names(0), one.all_bands
    for place, (name, colour) in enumerate(zip(names, style.band_colours(names), strict=True)):
        if (at := every.band == place).any():
            yield _Band(place, name, colour, every.time[at], every.value[at], every.error[at])


def _limits(bands: list[_Band]) -> tuple[float, float]:
    faint, bright = zip(*(magnitude_limits(band.mag) for band in bands), strict=True)
    return max(faint), min(bright)


def _points(axes: Axes, x: Floats, band: _Band) -> None:
    drawn = np.random.default_rng(0).permutation(len(x))[:MOST_POINTS]
    few = len(x) <= MOST_ERROR_BARS
    if few:
        low, high = band.mag - band.error, band.mag + band.error
        axes.vlines(x, low, high, color=band.colour, lw=0.7, alpha=0.25)
    size = 3 if few else 1.2
    axes.plot(x[drawn], band.mag[drawn], ".", color=band.colour, ms=size, rasterized=not few)


def _blank(axes: Axes, why: str) -> None:
    axes.text(0.5, 0.5, why, ha="center", va="center", color=style.MUTED)
    axes.set_axis_off()
