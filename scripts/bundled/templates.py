"""Real stars as signals that can be observed again, at other times and with other noise."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from starsieve.features.colour import wavelength
from starsieve.simulation import KINDS
from starsieve.simulation.cycles import Cycle

V = wavelength("V")
# The days over which a class's curve may be interpolated.
REACH = {"LPV": 10, "QSO": 50, "BE": 15, "ML": 3, "YSO": 0.6, "CV": 0.6}
# A pulsator's template must lie within these periods, or its search is taken to have failed.
PERIODS = {
    **{"RRAB": (0.4, 1), "RRC": (0.2, 0.5), "RRD": (0.3, 0.45), "ACEP": (0.75, 3)},
    **{"DCEP": (0.9, 130), "DCEPS": (0.25, 7), "DCEP(B)": (0.25, 4), "DSCT": (0.03, 0.25)},
    **{"CWB": (0.9, 4), "CWA": (4, 20), "RV": (20, 100), "M": (90, 800), "ROT": (0.2, 100)},
}
LEAST_SIGNAL = 22  # the fitted curve's deviation over the error of the mean


class Template(NamedTuple):
    """A star's `cycle` or, if it has none, its nightly `curve`. Both are scaled to V."""

    kind: str
    subtype: str
    telescope: str
    cycle: Cycle | None = None
    curve: tuple | None = None


def band_gain(band, colour_slope):
    """The amplitude in a band over that in V. It stops falling in the infrared."""
    return (np.clip(np.nan_to_num(wavelength(band), nan=V), 400, 1500) / V) ** -colour_slope


def make_templates(real, found):
    """By kind: the templates, and each one's chance. `found` has the search's periods."""
    templates = defaultdict(list)
    rows = zip(real.facts.iter_rows(named=True), found.iter_rows(named=True), strict=True)
    for star, (facts, search) in enumerate(rows):
        for template in _templates_of(real.curves, star, facts, search):
            templates[template.kind].append(template)
    return {kind: (own, _chances(own)) for kind, own in templates.items()}


def _templates_of(curves, star, facts, search):
    label, subtype, listed = facts["label"], facts["subtype"], facts["period"]
    time, magnitude, error = curves.curve(star)
    if len(time) < 40 or not search["best_period"] > 0:
        return
    cycle = search["best_period"] / search["best_period_cycles"]
    kind = _kind(label, subtype, cycle)
    if kind not in KINDS:
        return
    magnitude = magnitude - np.median(magnitude)
    magnitude /= band_gain(curves.bands[star], KINDS[kind].colour_slope)
    if label in REACH and np.std(magnitude) > 2.5 * np.median(error):
        nights = np.unique(np.floor(time), return_inverse=True)[1]
        means = [np.bincount(nights, x) / np.bincount(nights) for x in (time, magnitude)]
        if kind != "M":
            yield Template(kind, subtype, facts["telescope"], curve=tuple(means))
    if label == "ECL":
        period = 2 * cycle if subtype in ("EW", "EB") else search["best_period"]
    elif kind in PERIODS and PERIODS[kind][0] < cycle < PERIODS[kind][1]:
        period = cycle
    else:
        return
    disagrees = listed and abs(period / listed - 1) > 0.01 and kind not in ("RRD", "DCEP(B)", "RV")
    if not disagrees and 3 * period < np.ptp(time) and (fit := _fit(time, magnitude, period, kind)):
        yield Template(kind, subtype, facts["telescope"], fit)


def _kind(label, subtype, cycle):
    """Type II Cepheids are subtyped by period. Other stars without a subtype keep none."""
    if subtype or label in KINDS:
        return subtype or label
    if label == "T2CEP":
        return "CWB" if cycle < 4 else "CWA" if cycle < 20 else "RV"
    return {"ECL": "EB", "LPV": "SR"}.get(label)


def _fit(time, magnitude, period, kind):
    """A Fourier series, with each harmonic shrunk by its noise; None if little is left."""
    most = 48 if kind == "EA" else 12 if kind in ("EB", "RRAB") else 8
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


def _chances(templates):
    """Favour the rarer telescopes and periods, which other surveys may be full of."""
    cells = [
        (t.telescope, np.floor(5 * np.log10(t.cycle.period)) if t.cycle else 0.0) for t in templates
    ]
    _, cell, sizes = np.unique(np.array(cells), axis=0, return_inverse=True, return_counts=True)
    return np.cumsum(chances := sizes[cell] ** -0.5) / chances.sum()


def observe(template, time, random):
    """The template's V magnitudes at these times; NaN where a curve says nothing."""
    if template.cycle:
        period, harmonics = template.cycle
        spread = 0.03 if KINDS[template.kind].label in ("RRLYR", "ACEP") else 0.08
        cycle = Cycle(period * random.lognormal(0, spread), harmonics)
        return KINDS[template.kind].simulate(time, random, cycle)
    nights, magnitude = template.curve
    shifted = (time - random.choice(time)) * random.lognormal(0, 0.12) + random.choice(nights)
    after = nights.searchsorted(shifted).clip(1, len(nights) - 1)
    nearest = np.minimum(np.abs(nights[after] - shifted), np.abs(nights[after - 1] - shifted))
    is_known = nearest < REACH[KINDS[template.kind].label]
    return np.where(is_known, np.interp(shifted, nights, magnitude), np.nan)
