"""The shapes of real stars, which can be observed again at other times and with other noise."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.random import Generator

from starsieve.arrays import Array, Floats
from starsieve.files.atomic import atomic_path
from starsieve.simulation.degrade import Observations
from starsieve.simulation.kinds import KINDS, Signal, band_gain, band_lag, simulate
from starsieve.simulation.signals.cycles import Cycle

SHIPPED = Path(__file__).with_name("templates.parquet")
# The days over which the curve of a class without a cycle may be interpolated.
REACH = {"LPV": 10, "QSO": 50, "BE": 15, "ML": 3, "YSO": 0.6, "CV": 0.6}
LEAST_SIGNAL = 22  # the fitted curve's deviation over the error of the mean
CYCLE_SHARE, CURVE_SHARE = 0.65, 0.35  # of the signals of a kind that has templates


class Template(NamedTuple):
    """A star's `cycle` or, if it has none, its nightly `curve`. Both are as V would show them."""

    kind: str
    telescope: str
    credit: str
    cycle: Cycle | None = None
    curve: tuple[Floats, Floats] | None = None


class Templates:
    """Shapes of real stars, by kind.

    Parameters
    ----------
    templates : iterable of Template

    Examples
    --------
    >>> star = Templates.shipped().simulate("RRAB", np.arange(9.0), np.random.default_rng(0))[0]
    >>> star.label
    'RRLYR'
    """

    def __init__(self, templates: Iterable[Template] = ()) -> None:
        self.by_kind: dict[str, list[Template]] = {}
        for template in templates:
            self.by_kind.setdefault(template.kind, []).append(template)
        self._chances = {kind: _chances(own) for kind, own in self.by_kind.items()}

    @staticmethod
    @cache
    def shipped() -> "Templates":
        """The Fourier series of real pulsators, binaries and rotators that come with starsieve."""
        return Templates(
            Template(kind, telescope, credit, Cycle(period, np.array(cos) + 1j * np.array(sin)))
            for kind, telescope, credit, period, cos, sin in pl.read_parquet(SHIPPED).iter_rows()
        )

    @property
    def credits(self) -> list[str]:
        """The surveys whose stars these are. Cite them."""
        return sorted({each.credit for own in self.by_kind.values() for each in own})

    def without(self, telescope: str) -> "Templates":
        """Those of all other telescopes."""
        every = (each for own in self.by_kind.values() for each in own)
        return Templates(each for each in every if each.telescope != telescope)

    def draw(self, kind: str, random: Generator) -> Template:
        """One of a kind. Rare telescopes and periods are favoured, for other surveys' sake."""
        return self.by_kind[kind][self._chances[kind].searchsorted(random.random())]

    def simulate(
        self, kind: str, time: Floats, random: Generator, bands: Array | None = None, **given: Any
    ) -> tuple[Signal, str]:
        """As `simulate`, but often with a real shape. Also returns its telescope, or ""."""
        own = KINDS[kind]
        share = CYCLE_SHARE if own.cycle or own.label == "ECL" else CURVE_SHARE
        if kind not in self.by_kind or random.random() > share:
            return simulate(kind, time, random, bands=bands, **given), ""
        template = self.draw(kind, random)
        if template.curve:
            return _replayed(template, time, random, bands), template.telescope
        assert template.cycle and own.periods
        spread = 0.03 if own.label in ("RRLYR", "ACEP") else 0.08
        period = template.cycle.period * random.lognormal(0, spread)
        if kind in ("EB", "EW") and random.random() < 0.35:  # their shapes hardly depend on size
            period = own.periods.draw(random)
        given = {"shape": template.cycle} | given | {"period": given.get("period") or period}
        return simulate(kind, time, random, bands=bands, **given), template.telescope

    def save(self, path: str | os.PathLike[str], most: int = 250) -> None:
        """Write the cycles, up to `most` of a kind, for `shipped` to read."""
        random, rows = np.random.default_rng(0), []
        for kind in sorted(self.by_kind):
            places = np.unique(self._chances[kind].searchsorted(random.random(most)))
            for *about, cycle, _ in (self.by_kind[kind][place] for place in places):
                if isinstance(cycle, Cycle):
                    parts = cycle.harmonics.real.round(4), cycle.harmonics.imag.round(4)
                    rows.append((*about, round(cycle.period, 4), *map(list, parts)))
        names = "kind", "telescope", "credit", "period", "real", "imaginary"
        with atomic_path(path) as scratch:
            pl.DataFrame(rows, names, orient="row").write_parquet(scratch)


def fit_template(
    star: Observations, kind: str, period: float | None, telescope: str = "", credit: str = ""
) -> Template | None:
    """Of a star in one band, at a secure period if it has one. None if it shows too little."""
    own, (time, magnitude, error, band) = KINDS[kind], star.centred()
    gain = band_gain(band[0], own.colour_slope)
    if len(time) < 40:
        return None
    if own.label in REACH and kind != "M":
        nights = np.unique(np.floor(time), return_inverse=True)[1]
        means = [np.bincount(nights, x) / np.bincount(nights) for x in (time, magnitude / gain)]
        is_clear = np.std(magnitude) > 2.5 * np.median(error)
        return Template(kind, telescope, credit, curve=(means[0], means[1])) if is_clear else None
    if not (period and own.periods and 3 * period < np.ptp(time)):
        return None
    is_usual = 0.8 * own.periods.least < period < 1.5 * (own.periods.tail or own.periods.most)
    most = 48 if kind == "EA" else 12 if kind in ("EB", "RRAB") else 8
    if not is_usual or not (cycle := _fourier_series(time, magnitude / gain, period, most)):
        return None
    return Template(
        kind, telescope, credit, cycle.delayed(band_lag(band[0]) * bool(own.cycle), True)
    )


def _fourier_series(time: Floats, magnitude: Floats, period: float, most: int) -> Cycle | None:
    """Each harmonic is shrunk by its noise. None if little is left."""
    angles = 2 * np.pi * np.outer(time / period, np.arange(1, min(most, len(time) // 9) + 1))
    design = np.column_stack([np.cos(angles), np.sin(angles), np.ones(len(time))])
    kept = np.ones(len(time), bool)
    for _ in range(2):
        rows = design[kept]
        fit = np.linalg.solve(rows.T @ rows + 0.2 * np.eye(rows.shape[1]), rows.T @ magnitude[kept])
        residuals = magnitude - design @ fit
        kept = np.abs(residuals) < 4 * residuals[kept].std()
    cosines, sines = fit[:-1].reshape(2, -1)
    harmonics, noise = cosines - 1j * sines, residuals[kept].var() / kept.sum()
    harmonics *= (1 - 8 * noise / np.abs(harmonics) ** 2).clip(0)
    power = np.abs(harmonics) ** 2 / 2
    is_resolved = power[-2:].sum() < 0.004 * power.sum()
    if is_resolved and power.sum() > LEAST_SIGNAL**2 * noise:
        return Cycle(period, np.trim_zeros(harmonics, "b"))
    return None


def _chances(templates: list[Template]) -> Floats:
    """Cumulative, and by the inverse root of the number of like telescope and period."""
    cells = [
        (t.telescope, np.floor(5 * np.log10(t.cycle.period)) if t.cycle else 0.0) for t in templates
    ]
    _, cell, sizes = np.unique(np.array(cells), axis=0, return_inverse=True, return_counts=True)
    chances = np.cumsum(sizes[cell] ** -0.5)
    return chances / chances[-1]


def _replayed(template: Template, time: Floats, random: Generator, bands: Array | None) -> Signal:
    """The nightly curve, shifted and stretched; NaN where it says nothing."""
    assert template.curve
    own, (nights, magnitude) = KINDS[template.kind], template.curve
    shifted = (time - random.choice(time)) * random.lognormal(0, 0.12) + random.choice(nights)
    after = nights.searchsorted(shifted).clip(1, len(nights) - 1)
    nearest = np.minimum(np.abs(nights[after] - shifted), np.abs(nights[after - 1] - shifted))
    seen = np.where(nearest < REACH[own.label], np.interp(shifted, nights, magnitude), np.nan)
    if bands is not None:
        names, band = np.unique(bands, return_inverse=True)
        seen *= np.array([band_gain(name, own.colour_slope) for name in names])[band]
    return Signal(seen, template.kind, own.label, np.nan, float(np.ptp(magnitude)))
