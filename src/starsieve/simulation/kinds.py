"""Every class and subtype that can be simulated, and the call that simulates one."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Floats
from starsieve.errors import StarsieveError, some_of
from starsieve.features.colour import wavelength
from starsieve.simulation.signals import binaries, cycles, irregular, pulsators, transients
from starsieve.simulation.signals.cycles import Cycle

ONE_CYCLE = np.linspace(0, 1, 200)
# How many radians a pulsator's first harmonic lags behind V, by nanometres.
LAGS = (650, 800, 1250, 2200), (0, 0.2, 0.7, 1.15)


class Periods(NamedTuple):
    """A distribution whose logarithm is a triangle. With `tail`, a quarter lie above it."""

    least: float
    usual: float
    most: float
    tail: float | None = None

    def draw(self, random: Generator) -> float:
        logs = np.log(self[:3])
        if self.tail and random.random() < 0.25:
            logs = np.log([self.most, self.most, self.tail])
        return float(np.exp(random.triangular(*logs)))


class Kind(NamedTuple):
    """One kind of variable.

    Attributes
    ----------
    label : str
        Its class.
    signal : callable
        From times and a generator to V magnitudes. It also takes a cycle if `cycle` is given,
        and else a period if `periods` is.
    colour_slope : float
        Its amplitude goes as the wavelength to minus this power.
    cycle : callable, optional
        Draws a pulsator's cycle, from a generator and a period.
    periods : tuple, optional
        The least, usual and greatest period that is drawn. None for a kind that has none.

    Examples
    --------
    >>> KINDS["RRAB"].simulate(np.arange(5.0), np.random.default_rng(0)).shape
    (5,)
    """

    label: str
    signal: Callable[..., Floats]
    colour_slope: float
    cycle: Callable[..., Cycle] | None = None
    periods: Periods | None = None

    def simulate(
        self,
        time: Floats,
        random: Generator,
        cycle: Cycle | None = None,
        period: float | None = None,
    ) -> Floats:
        """Changes of V magnitude at ascending times. `cycle` may be a real star's."""
        if cycle:
            return (self.signal if self.cycle else pulsators.steady)(time, random, cycle)
        if not self.periods:
            return self.signal(time, random, *([self.cycle(random)] if self.cycle else []))
        period = period or self.periods.draw(random)
        return self.signal(time, random, self.cycle(random, period) if self.cycle else period)


def _pulsator(label: str, signal: Any, slope: float, cycle: Any, *periods: float) -> Kind:
    return Kind(label, signal, slope, cycle, Periods(*periods))


# By subtype or, where a class has none, by class.
KINDS = {
    "RRAB": _pulsator("RRLYR", pulsators.blazhko, 1.15, cycles.rr_lyrae_ab, 0.42, 0.56, 0.8),
    "RRC": _pulsator("RRLYR", pulsators.drifting, 1.2, cycles.rr_lyrae_c, 0.22, 0.33, 0.44),
    "RRD": _pulsator(
        "RRLYR", pulsators.double_mode_rr_lyrae, 1.2, cycles.rr_lyrae_d, 0.34, 0.36, 0.43
    ),
    "DCEP": _pulsator("CEP", pulsators.steady, 1.3, cycles.cepheid, 1.25, 4.5, 70),
    "DCEPS": _pulsator("CEP", pulsators.drifting, 1.3, cycles.overtone_cepheid, 0.55, 2.2, 6.5),
    "DCEP(B)": _pulsator(
        "CEP", pulsators.multimode_cepheid, 1.3, cycles.overtone_cepheid, 0.4, 1.3, 5
    ),
    "CWB": _pulsator("T2CEP", pulsators.steady, 1.1, cycles.bl_herculis, 0.95, 1.4, 4),
    "CWA": _pulsator("T2CEP", pulsators.restless, 0.8, cycles.w_virginis, 4, 12, 20),
    "RV": _pulsator("T2CEP", pulsators.restless, 1.0, cycles.rv_tauri, 20, 28, 75),
    "EA": Kind("ECL", binaries.detached, 0.15, None, Periods(0.3, 2, 12, 120)),
    "EB": Kind("ECL", binaries.semidetached, 0.15, None, Periods(0.36, 0.6, 5, 400)),
    "EW": Kind("ECL", binaries.contact, 0.2, None, Periods(0.21, 0.34, 0.55, 1.6)),
    "M": _pulsator("LPV", pulsators.long_period, 1.5, cycles.mira, 100, 300, 700),
    "SR": Kind("LPV", pulsators.semiregular, 1.5, None, Periods(9, 50, 450)),
    "ACEP": _pulsator("ACEP", pulsators.steady, 1.2, cycles.anomalous_cepheid, 0.55, 1.15, 2.5),
    "DSCT": _pulsator(
        "DSCT", pulsators.delta_scuti, 1.25, cycles.high_amplitude_delta_scuti, 0.028, 0.075, 0.26
    ),
    "GDOR": Kind("GDOR", pulsators.gamma_doradus, 1.2, None, Periods(0.3, 0.7, 2.8)),
    "SOLAR": Kind("SOLAR", pulsators.solar_like, 0.0),
    "ROT": Kind("ROT", irregular.spotted, 0.7, None, Periods(0.18, 5, 110)),
    "BE": Kind("BE", irregular.be_star, -0.9),
    "YSO": Kind("YSO", irregular.young, 0.8),
    "CV": Kind("CV", transients.cataclysmic, 0.4),
    "SN": Kind("SN", transients.supernova, 0.6),
    "ML": Kind("ML", transients.microlensing, 0.0),
    "QSO": Kind("QSO", irregular.quasar, 0.95),
}


class Signal(NamedTuple):
    """A simulated star without noise, and its truth.

    Attributes
    ----------
    magnitude : ndarray
        The change at each time. NaN where a supernova with no host is too faint to be seen.
    kind, label : str
        Its name in `KINDS`, and its class.
    period : float
        Days; NaN for a kind that has none.
    amplitude : float
        From peak to peak in the main band, over the times given and one whole cycle.

    Examples
    --------
    >>> simulate("EW", [0.0, 1.0], period=0.3).label
    'ECL'
    """

    magnitude: Floats
    kind: str
    label: str
    period: float
    amplitude: float


def simulate(
    kind: str,
    time: Any,
    random: Generator | int = 0,
    *,
    period: float | None = None,
    amplitude: float | None = None,
    shape: Cycle | None = None,
    bands: Any = None,
    main_band: str | None = None,
) -> Signal:
    """Simulate a variable star without noise. What is not given is drawn.

    Parameters
    ----------
    kind : str
        A name in `KINDS`, or a class, of which a subtype is drawn.
    time : array
        Days, in any order.
    random : Generator or int
    period : float, optional
        Days; for a binary, the orbit.
    amplitude : float, optional
        Magnitudes from peak to peak in the main band.
    shape : Cycle, optional
        The folded curve in V, such as a real star's from `Templates`.
    bands : array of str, optional
        Each point's band. By default, and for a name that says nothing, V.
    main_band : str, optional
        By default the fullest.

    Returns
    -------
    Signal

    Examples
    --------
    >>> star = simulate("RRAB", np.linspace(0, 30, 500), period=0.55, amplitude=0.9)
    >>> star.period, round(float(np.ptp(star.magnitude)), 1)
    (0.55, 0.9)
    """
    random = np.random.default_rng(random)
    name = str(random.choice(kinds_of(kind)))
    own, time = KINDS[name], np.asarray(time, float)
    _check(name, time, period, amplitude, shape)
    if own.periods:
        period = period or (shape.period if shape else own.periods.draw(random))
        shape = shape or (own.cycle(random, period) if own.cycle else None)
    names, band = np.unique(np.full(len(time), "V") if bands is None else bands, False, True)
    names = np.append(names, main_band or names[np.bincount(band).argmax()])
    # One whole cycle in the main band shows the amplitude, though the times miss an eclipse.
    every = np.append(time, time[0] + period * ONE_CYCLE if period else [])
    band = np.append(band, np.full(len(every) - len(time), len(names) - 1))

    order, seed, magnitude = every.argsort(), random.integers(2**63), np.empty(len(every))
    lags = np.array([band_lag(each) if own.cycle else 0.0 for each in names]).round(1)
    for lag in np.unique(lags):
        cycle = shape and Cycle(period or shape.period, shape.delayed(lag).harmonics)
        drawn = own.simulate(every[order], np.random.default_rng(seed), cycle, period)
        magnitude[order] = np.where(lags[band[order]] == lag, drawn, magnitude[order])
    slope = own.colour_slope + random.normal(0, 0.2 if own.periods else 0.45) * bool(
        own.colour_slope
    )
    magnitude *= np.array([band_gain(each, slope) for each in names])[band]
    seen = magnitude[(names[band] == names[-1]) & np.isfinite(magnitude)]
    size = float(np.ptp(seen)) if len(seen) else 0.0
    if amplitude and size:
        magnitude, size = magnitude * amplitude / size, amplitude
    return Signal(magnitude[: len(time)], name, own.label, period or np.nan, size)


def kinds_of(name: str) -> list[str]:
    """The names in KINDS that a kind or a class stands for, in any letter case."""
    found = [own for own, kind in KINDS.items() if name.strip().upper() in (own, kind.label)]
    if not found:
        raise StarsieveError(f"{name} cannot be simulated. The kinds are {some_of(KINDS, 99)}.")
    return found


def band_gain(band: str, colour_slope: float) -> float:
    """The amplitude in a band over that in V. It stops falling in the infrared."""
    return float((min(max(_nanometres(band), 400), 1500) / wavelength("V")) ** -colour_slope)


def band_lag(band: str) -> float:
    """The `lag` of `Cycle.delayed` in a band."""
    return float(np.interp(_nanometres(band), *LAGS))


def _nanometres(band: str) -> float:
    return known if (known := wavelength(band)) > 0 else wavelength("V")


def _check(
    name: str, time: Floats, period: float | None, amplitude: float | None, shape: Cycle | None
) -> None:
    if time.ndim != 1 or not len(time) or not np.isfinite(time).all():
        raise StarsieveError("A signal needs a list of one or more finite times, in days.")
    for what, value in (("period", period), ("amplitude", amplitude)):
        if value is not None and not 0 < value < np.inf:
            raise StarsieveError(f"`{what}=` must be a number above zero, not {value}.")
    if not (periods := KINDS[name].periods):
        if period or shape:
            raise StarsieveError(f"{name} has no cycle. Leave out `period=` and `shape=`.")
    elif period and not periods.least / 5 < period < 5 * (periods.tail or periods.most):
        raise StarsieveError(
            f"No {name} star has a period of {period:g} days: most lie from {periods.least:g} to "
            f"{periods.tail or periods.most:g}. Give the period in days, or another kind."
        )
    if amplitude and amplitude > 20:
        raise StarsieveError(f"No star varies by {amplitude:g}. Give `amplitude=` in magnitudes.")
