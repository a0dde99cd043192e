"""Amplitude spectra, before and after a star's frequencies are taken out."""

import os

import numpy as np
from matplotlib.axes import Axes

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError
from starsieve.period import SearchSettings
from starsieve.period.frequencies import LEAST_SNR, Spectrum, check_frequencies, prewhiten
from starsieve.report import style

MOST_STARS, MOST_LABELS = 12, 12
BINS = 2500  # more than the picture has pixels across
MILLI = 1000


def plot_frequencies(
    curves: LightCurves,
    path: str | os.PathLike[str],
    min_period: float | None = None,
    max_period: float | None = None,
    *,
    frequencies: int | str = "auto",
) -> None:
    """Draw each star's amplitude spectrum with its frequencies marked, and that of what they leave.

    Parameters
    ----------
    curves : LightCurves
        Up to 12 stars.
    path : path
        The suffix picks PNG, PDF, SVG or JPEG.
    min_period, max_period, frequencies
        As for `starsieve.period.find_frequencies`, whose rows the labels count.

    Examples
    --------
    >>> time = np.linspace(0, 20, 2000)
    >>> magnitude = np.random.default_rng(0).normal(15 + 0.1 * np.sin(20 * time), 0.01)
    >>> plot_frequencies(LightCurves.from_arrays([(time, magnitude)]), "spectrum.png")
    """
    style.check_image_suffix(path)
    check_frequencies(frequencies)
    if not 1 <= len(curves) <= MOST_STARS:
        raise StarsieveError(f"A sheet holds 1 to {MOST_STARS} spectra, not {len(curves):,}.")
    settings = SearchSettings(min_period, max_period)
    with style.drawing(10, 4.2 * len(curves)) as figure:
        rows = figure.subplots(2 * len(curves), height_ratios=[2, 1] * len(curves)).reshape(-1, 2)
        for at, (upper, lower) in enumerate(rows):
            spectrum = prewhiten(curves.take([at]), frequencies, settings)
            count = len(spectrum.modes)
            found = f"{count} frequenc{'y' if count == 1 else 'ies'}"
            found = found if len(spectrum.frequency) else "cannot be searched"
            upper.set_title(f"{style.shorten(curves.ids[at], 50)}  ·  {found}", fontweight="bold")
            if len(spectrum.frequency):
                _draw(upper, lower, spectrum)
        style.save(figure, path)


def _draw(upper: Axes, lower: Axes, spectrum: Spectrum) -> None:
    modes, grid = spectrum.modes, spectrum.frequency
    # A fast cadence's range is mostly empty, so the picture ends soon after the last frequency.
    end = min(1.5 * modes["frequency"].max() + 2, grid[-1]) if len(modes) else grid[-1]
    shown = int(np.searchsorted(grid, end, "right"))
    starts = np.arange(0, shown, 1 + shown // BINS)

    def highest(amplitudes: Floats) -> Floats:
        return MILLI * np.maximum.reduceat(amplitudes[:shown], starts)

    for axes, amplitudes in ((upper, spectrum.before), (lower, spectrum.after)):
        axes.fill_between(grid[starts], highest(amplitudes), color="#55627a", lw=0.5)
    upper.plot(modes["frequency"], MILLI * modes["amplitude"], ".", color=style.WARM)
    for number, mode in enumerate(modes[:MOST_LABELS], 1):
        place = mode["frequency"], MILLI * mode["amplitude"]
        upper.annotate(f"f{number}", place, (0, 4), textcoords="offset points", ha="center")
    limit = highest(LEAST_SNR * spectrum.noise)
    lower.plot(grid[starts], limit, color=style.WARM, lw=1, label="signal-to-noise of 4")
    lower.legend(loc="upper right")
    upper.margins(y=0.12)
    lower.margins(y=0.4)
    upper.set(xlim=(0, end), ylim=(0, None), ylabel="Amplitude (mmag)")
    lower.set(xlim=(0, end), ylim=(0, None), ylabel="Residuals (mmag)")
    lower.set_xlabel("Frequency (cycles a day)")
