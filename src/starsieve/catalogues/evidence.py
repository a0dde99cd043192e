"""A catalogue's brightnesses, colours and parallaxes, under our names and in our units."""

import logging

import numpy as np
import polars as pl

from starsieve.catalogues.columns import find, key_of, numbers, where
from starsieve.catalogues.positions import positions_of

log = logging.getLogger(__name__)

MEASURED = ("g_mag", "bp_rp", "parallax", "parallax_error", "j_k", "w1_w2")
EVIDENCE = ("ra", "dec", *MEASURED)

KEYS = {
    "g_mag": "photgmeanmag gaiagmag gaiamag gmag",
    "bp_rp": "bprp gaiabprp",
    "bp": "photbpmeanmag bpmag gaiabp bp",
    "rp": "photrpmeanmag rpmag gaiarp rp",
    "j_k": "jk jks",
    "j": "jmag jm jm2mass j",
    "k": "kmag ksmag km ksm km2mass ks k",
    "w1_w2": "w1w2",
    "w1": "w1mag w1mpro w1",
    "w2": "w2mag w2mpro w2",
    "parallax": "parallax plx plxvalue gaiaparallax",
    "parallax_error": "parallaxerror eplx parallaxerr plxerr plxerror eparallax",
    "parallax_over_error": "parallaxovererror rplx",
}
_PLACEHOLDERS = [
    sign * nines for nines in (9.99, 9.999, 99, 99.9, 99.99, 99.999) for sign in (1, -1)
]
_NEAREST_STAR = 0.8  # arcseconds
_LEAST_ERROR = 0.004  # milliarcseconds: Gaia's best are twice this
_ENOUGH_TO_JUDGE = 5


def evidence_of(frame: pl.DataFrame) -> pl.DataFrame:
    """Read what a table says of each star's position, brightness, colours and parallax.

    Parameters
    ----------
    frame : polars.DataFrame
        Metadata or a catalogue, with our column names or those of the Gaia archive or VizieR, in
        any letter case. Give it whole: the parallaxes' unit is judged from all of them.

    Returns
    -------
    polars.DataFrame
        The same rows, with the Float64 columns ra, dec, g_mag, bp_rp, parallax, parallax_error,
        j_k and w1_w2, which are null where unknown. Parallaxes are in milliarcseconds.

    Examples
    --------
    >>> table = pl.DataFrame({"RAJ2000": "02 00 00", "DEJ2000": "-00 30 00", "Plx": 1.5})
    >>> evidence_of(table).select("ra", "dec", "parallax", "bp_rp").rows()
    [(30.0, -0.5, 1.5, None)]
    """
    given = as_given(frame)
    return scaled(given, parallax_factors(given, frame.columns))


def as_given(frame: pl.DataFrame) -> pl.DataFrame:
    """`evidence_of` for a part of a table: the parallaxes stay in the table's unit."""
    names = evidence_columns(frame.columns)

    def magnitude(name: str) -> pl.Series:
        values = numbers(frame, names[name], -5, 29)
        return where(values != 0, values)

    def colour(name: str, blue: str, red: str) -> pl.Series:
        values = numbers(frame, names[name], -3, 9).fill_null(magnitude(blue) - magnitude(red))
        return where((values > -3) & (values < 9), values)

    parallax = numbers(frame, names["parallax"], -30, 1000 * _NEAREST_STAR)
    error = numbers(frame, names["parallax_error"], -1e-30, 90)
    is_placeholder = parallax.round(4).is_in(_PLACEHOLDERS) & error.is_null()
    parallax = where(~is_placeholder & ~((parallax == 0) & error.eq_missing(0)), parallax)
    error = error.fill_null(
        (parallax / numbers(frame, names["parallax_over_error"], -1e9, 1e9)).abs()
    )
    return positions_of(frame).with_columns(
        g_mag=magnitude("g_mag"),
        bp_rp=colour("bp_rp", "bp", "rp"),
        parallax=parallax,
        parallax_error=where((error > 0) & (error < 90) & parallax.is_not_null(), error),
        j_k=colour("j_k", "j", "k"),
        w1_w2=colour("w1_w2", "w1", "w2"),
    )


def evidence_columns(columns: list[str]) -> dict[str, str | None]:
    """The column that holds each of `KEYS`, if any does."""
    if {"rmag", "imag"} & set(columns):  # VizieR's `gmag` is then Sloan's g, and `Gmag` Gaia's G
        columns = [name for name in columns if name != "gmag"]
    found = {name: find(columns, keys) for name, keys in KEYS.items()}
    return found | {name: name for name in MEASURED if name in columns}


def scaled(evidence: pl.DataFrame, factors: tuple[float | None, float | None]) -> pl.DataFrame:
    both = zip(("parallax", "parallax_error"), factors, strict=True)
    return evidence.with_columns(pl.col(name) * pl.lit(factor, pl.Float64) for name, factor in both)


def parallax_factors(
    evidence: pl.DataFrame, columns: list[str]
) -> tuple[float | None, float | None]:
    """What turns the parallaxes and their errors into milliarcseconds; None if nobody can tell."""
    name = evidence_columns(columns)["parallax"] or ""
    unit = name.lower().replace(key_of(name), "")
    known = evidence.filter(pl.col("parallax") != 0)
    if "mas" in unit or known.is_empty():
        return 1, 1
    if "arcsec" in unit:
        return 1000, 1000
    parallax, errors = known["parallax"].to_numpy(), known["parallax_error"].drop_nulls().to_numpy()
    if np.abs(parallax).max() > _NEAREST_STAR:
        return 1, 1
    small_errors = len(errors) > 0 and np.median(errors) < _LEAST_ERROR
    is_few = len(known) < _ENOUGH_TO_JUDGE
    if small_errors and (is_few or np.ptp(parallax) > 0):  # one value for all: a galaxy's distance
        factors = 1000, 1000
    elif not _too_far(known) or (is_few and len(errors)):
        return 1, 1
    elif is_few:
        log.warning(
            "The parallaxes, such as %g, may be in arcseconds, and are left out. Add their errors, "
            "or name the column parallax_mas or parallax_arcsec.",
            parallax[0],
        )
        return None, None
    else:
        factors = 1000, 1
    log.warning(
        "The parallaxes are too small for milliarcseconds, and are read as arcseconds. If that is "
        "wrong, name the column parallax_mas."
    )
    return factors


def _too_far(known: pl.DataFrame) -> bool:
    """Whether, in milliarcseconds, these would be finer than Gaia measures or outshine any star."""
    size = known["parallax"].abs()
    typical = np.median(size.to_numpy())
    if (known["parallax"] < 0).sum() > len(known) / 5:  # noise, as in the Magellanic Clouds
        return bool(typical < 0.002)
    absolute = (known["g_mag"] + 5 * size.log10() - 10).drop_nulls().to_numpy()
    return bool(typical < 0.01 or (len(absolute) > 0 and np.median(absolute) < -7))
