"""What a catalogue of variables calls a star, and which of our classes that is."""

import re
from collections import Counter
from functools import lru_cache

import polars as pl

from starsieve.catalogues.columns import find, key_of, numbers, where
from starsieve.files.cells import is_missing

KNOWN = ("known_name", "known_type", "known_period", "known_separation")
NO_POSITION = "no position to match"

_NAMES = "name varname gcvs vsxname starname asassnname asassnv"
# A survey gives these to every star, so only a type makes such a row a known variable.
_IDS = "designation dr3name sourceid source id star object oid"
_TYPES = "type vartype variabilitytype vsxtype bestclassname mlclassification class label"
_PERIODS = "period per p pf"

# The designations of the GCVS, VSX, Gaia, OGLE and ASAS-SN, as patterns, and our own.
_DESIGNATIONS = {
    "ACEP": r"ACEP|BLBOO",
    "BE": r"BE|GCAS|LERI",
    "CEP": r"CEP|DCEPS?",
    "CONST": r"CONST|CST",
    "CV": r"CV|UG.*|N[ABCLR]?|AM|DQ|IBWD|VY",
    "DSCT": r"DSCTC?|HADS|SXPHE",
    "ECL": r"ECL|E[ABCDW]?|ESD",
    "GDOR": r"GDOR",
    "LPV": r"LPV|M|MIRA|SR[ABCDSV]?|L[BC]?|OSARG",
    "ML": r"ML|MICROLENS.*",
    "QSO": r"QSO|AGN|BLLAC",
    "ROT": r"ROT|BY|BYDRA|RS|RSCVN|ACV|SXARI|FKCOM|SOLAR_LIKE",
    "RRLYR": r"RR(LYR|AB|[CDE])?",
    "SN": r"SN.*",
    "SOLAR": r"SOLAR",
    "T2CEP": r"T2CEP|CW[AB]?|RV[AB]?|RVTAU",
    "YSO": r"YSO|[CW]?TTS|IN[ABST]*|IT|UXOR|FUOR|FU|EXOR|DIP",
}
# Designations that some catalogue uses for more than one of our classes.
_WIDER = {"CEP": {"T2CEP", "ACEP"}, "ELL": {"ECL", "ROT"}, "RS": {"ECL"}, "WTTS": {"ROT"}}


def known_columns(columns: list[str]) -> list[str | None]:
    """The columns of name, type and period; none unless there are the first two."""
    found = [find(columns, keys) for keys in (f"{_NAMES} {_IDS}", _TYPES, _PERIODS)]
    return found if all(found[:2]) else []


def known_of(frame: pl.DataFrame) -> pl.DataFrame:
    """The name, type and period of each row, and `is_known`. All null for a plain star."""
    name, kind, period = known_columns(frame.columns)
    assert name and kind
    names, types = _text(frame[name]), _text(frame[kind])
    types = where(types.cast(pl.Float64, strict=False).is_null(), types)  # a code, as in the SDSS
    is_known = types.is_not_null() | (names.is_not_null() & (key_of(name) in _NAMES.split()))
    values = names, types, numbers(frame, period, 0, 1e6)
    known = {title: where(is_known, cells) for title, cells in zip(KNOWN, values, strict=False)}
    return pl.DataFrame(known | {"is_known": is_known})


def _text(cells: pl.Series) -> pl.Series:
    text = cells.cast(pl.String).str.replace_all(r"\s+", " ").str.strip_chars()
    return where(~is_missing(text) | (text == "NA"), text)  # NA is a fast nova


@lru_cache(maxsize=4096)
def classes_of(known_type: str) -> frozenset[str]:
    """Give the classes that agree with a catalogue's type of variability.

    Parameters
    ----------
    known_type : str
        As the GCVS, VSX, Gaia, OGLE or ASAS-SN write it.

    Returns
    -------
    frozenset of str
        Empty for a type that says nothing of our classes, such as VAR.

    Examples
    --------
    >>> sorted(classes_of("EA/SD+DSCT:")), sorted(classes_of("MISC"))
    (['DSCT', 'ECL'], [])
    """
    found: set[str] = set()
    for part in re.split(r"[+|,;]", re.sub(r"\(.*?\)|[:? ]", "", known_type.upper())):
        first, *details = re.split(r"[/-]", part)
        for word in (first, *(word for word in details if word in ("ROT", "RS"))):
            found |= {name for name, form in _DESIGNATIONS.items() if re.fullmatch(form, word)}
            found |= _WIDER.get(word, set())
    return frozenset(found)


def rules_out(known_type: str | None, name: str | None) -> bool:
    """Whether `name` is a class of the bundled model that does not fit this type."""
    fitting = classes_of(known_type or "")
    return name in _DESIGNATIONS and bool(fitting) and name not in fitting


def disagrees(results: pl.DataFrame) -> pl.Series:
    """Which stars have a class that their `known_type` rules out."""
    return pl.Series(map(rules_out, results["known_type"], results["class"]), dtype=pl.Boolean)


def tally(results: pl.DataFrame) -> Counter[str]:
    """How many rows are known, new, unchecked, disagreeing or missed; nothing if not matched."""
    ours = [name for name in (*KNOWN, "cautions") if f"starsieve_{name}" in results.columns]
    results = results.drop(ours, strict=False).rename({f"starsieve_{name}": name for name in ours})
    if not {*KNOWN, "cautions"} <= {*results.columns}:
        return Counter()
    varies, is_known = results["class"].is_not_null(), results["known_separation"].is_not_null()
    unchecked = results["cautions"].fill_null("").str.contains_any([NO_POSITION, "vsx not reached"])
    known = results.filter(is_known).with_columns(pl.col("known_type").cast(pl.String))
    is_constant = known["known_type"].is_in(["CST", "CONST"]).fill_null(False)
    is_set_aside = known["status"] == "not variable" if "status" in known.columns else False
    stars = {
        "known": varies & is_known,
        "new": varies & ~is_known & ~unchecked,
        "unchecked": varies & ~is_known & unchecked,
        "disagreeing": disagrees(known),
        "missed": ~is_constant & is_set_aside,
    }
    return Counter({name: int(mask.sum()) for name, mask in stars.items()})


def in_words(counts: Counter[str]) -> str:
    """A `tally` as a sentence or two."""
    words = f"Variables: {counts['new']:,} new, {counts['known']:,} known"
    if counts["known"]:
        words += f", of which {counts['disagreeing']:,} disagree with their known type"
    if counts["unchecked"]:
        words += f"; {counts['unchecked']:,} could not be looked up"
    if counts["missed"]:
        words += f". Known variables set aside as not variable: {counts['missed']:,}"
    return words + "."
