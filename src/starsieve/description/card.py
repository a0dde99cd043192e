"""A description as labelled lines, for the terminal and the page alike."""

import math
from collections.abc import Iterator
from itertools import pairwise

from starsieve.catalogues.known import rules_out
from starsieve.description.classes import IN_WORDS
from starsieve.description.findings import finding_lines
from starsieve.description.records import Band, Description

LEAST_SHOWN = 0.005  # a probability that would print as 0.00
VSX_LEAST_CWA = 8.0  # days


def headline(star: Description) -> str:
    """The class in a few words, or why there is none."""
    if star.class_ is None:
        return star.status.partition(". ")[0]
    subtype = f" {star.subtype}" if star.subtype else ""
    return f"{star.class_}{subtype} ({star.probability:.2f})"


def lines(star: Description) -> list[tuple[str, str]]:
    """Labels and texts. A line that goes on from the one before has no label."""
    doubts = [("Cautions", phrase) for phrase in star.cautions]
    facts = *_identity(star), *_ephemeris(star), *_photometry(star), *finding_lines(star)
    labelled = pairwise([("", ""), *facts, *doubts])
    return [("" if label == last else label, text) for (last, _), (label, text) in labelled]


def _identity(star: Description) -> Iterator[tuple[str, str]]:
    if star.class_ is None:
        yield "Status", star.status
    else:
        yield "Class", _choice(star.class_, star.probability, star.runners_up)
    if star.subtype:
        yield "Subtype", _choice(star.subtype, star.subtype_probability, star.other_subtypes)
    if star.subtype in ("CWA", "CWB") and star.period:
        in_vsx = "CWA" if star.period > VSX_LEAST_CWA else "CWB"
        yield "Subtype", f"{in_vsx} for VSX, which parts CWA from CWB at 8 d; OGLE and we, at 4 d"
    if star.ra is not None and star.dec is not None:
        yield "Position", f"{star.ra:.6f}° {star.dec:+.6f}°"
    if star.joined:
        yield "Joined with", ", ".join(star.joined)
    if star.known_separation is not None:
        period = f"{star.known_period:.8g} d" if star.known_period else None
        facts = star.known_name, star.known_type, period, f"{star.known_separation:.1f}″ away"
        doubt = "; the class above disagrees" if rules_out(star.known_type, star.class_) else ""
        yield "Known as", ", ".join(filter(None, facts)) + doubt
    if measured := list(_evidence(star.evidence)):
        yield "Catalogued", ", ".join(measured)


def _evidence(given: dict[str, float]) -> Iterator[str]:
    titles = {"g_mag": "G", "bp_rp": "BP-RP", "j_k": "J-K", "w1_w2": "W1-W2"}
    yield from (f"{title} = {given[name]:.2f}" for name, title in titles.items() if name in given)
    if "parallax" in given:
        parallax = round(given["parallax"], 3)
        yield f"parallax {with_error(parallax, given.get('parallax_error'))} mas"


def _choice(name: str, probability: float | None, others: dict[str, float]) -> str:
    words = f", {IN_WORDS[name]}" if name in IN_WORDS else ""
    rest = [f"{other} {share:.2f}" for other, share in others.items() if share >= LEAST_SHOWN]
    return f"{name}{words}: {probability:.2f}" + (f"; then {', '.join(rest[:3])}" if rest else "")


def _ephemeris(star: Description) -> Iterator[tuple[str, str]]:
    if star.period:
        yield "Period", f"{with_error(star.period, star.period_error)} d"
    elif star.class_:
        yield "Period", "none"
    for rival in star.rivals:
        chance = f"probability {rival.probability:.2f}" if rival.probability else "not searched"
        yield "Rivals", ", ".join(filter(None, [f"{rival.period:.7g} d", rival.relation, chance]))
    if star.epoch is not None:
        for date in _dates(star, star.epoch):
            yield (star.epoch_of or "").capitalize(), date
    for label, share in (("Eclipse", star.eclipse_duration), ("Rise", star.rise_time)):
        if share and star.period:
            days = share * star.period
            length = f"{24 * days:.3g} h" if days < 1 else f"{days:.4g} d"
            yield label, f"{share:.1%} of the period, {length}"
    if star.secondary_phase:
        yield "Min II", f"at phase {star.secondary_phase:.{3 if star.eclipse_duration else 2}f}"


def _dates(star: Description, epoch: float) -> Iterator[str]:
    """The epoch as VSX wants it, and in the input's own system if that is another."""

    def figure(date: float) -> str:
        if star.epoch_error:
            return with_error(date, star.epoch_error)
        return f"{date:.2f}" + ("" if star.fit else " (brightest point)")

    if star.epoch_hjd is not None:
        yield f"HJD {figure(star.epoch_hjd)}"
    if star.epoch_jd is None:
        yield f"{figure(epoch)} in the input's own days, whose zero is unknown"
    elif star.epoch_hjd is None or star.time_system != "HJD":
        yield f"{star.time_system or 'JD'} {figure(star.epoch_jd)}"


def _photometry(star: Description) -> Iterator[tuple[str, str]]:
    width = max(map(len, star.bands), default=0)
    for name, band in sorted(star.bands.items(), key=lambda pair: not pair[1].is_fitted):
        if band.n_points:
            words = f"{name:{width}}  {_extremes(band)}, {band.n_points:,} point"
            words += "s" * (band.n_points > 1)
            yield "Fitted range" if band.is_fitted else "Range seen", words.lstrip()
    if star.dropped:
        main = next(iter(star.bands), "")
        causes = ", ".join(f"{count:,} {why}" for why, count in star.dropped.items())
        yield "Dropped", causes + (f" (in {main})" if len(star.bands) > 1 else "")


def _extremes(band: Band) -> str:
    assert band.brightest is not None and band.faintest is not None
    if not (extent := band.faintest - band.brightest):
        return f"{band.brightest:.2f}"
    form = ".2f" if extent >= 0.2 else ".3f" if extent >= 0.02 else ".4f"
    second = "" if band.secondary_minimum is None else f", Min II {band.secondary_minimum:{form}}"
    return f"{band.brightest:{form}} to {band.faintest:{form}} ({extent:{form}} mag){second}"


def with_error(value: float, error: float | None) -> str:
    """A value to the second digit of its error."""
    if not error:
        return f"{value:.8g}"
    decimals = min(max(1 - math.floor(math.log10(error)), 0), 12)
    return f"{value:.{decimals}f} ± {error:.{decimals}f}"
