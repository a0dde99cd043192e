"""Light curves under the usual column names."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from starsieve.curves.formats.channel import MJD_ZERO, Channel
from starsieve.curves.formats.sheet import Sheet, key_of

_TIMES = (
    *("time", "hjd", "bjd", "hmjd", "mhjd", "bmjd", "mjd", "jd", "btjd", "bkjd", "times"),
    *("obstime", "obsjd", "obsmjd", "mjdobs", "midpointmjdtai", "juliandate", "timebinstart"),
)
_JULIAN = re.compile(r"(time)?[hbm]{0,2}jd(\d+|tdb|utc|tt)?|time(d|days?)")
_VAGUE_TIMES = ("t", "date", "datetime", "timestamp", "dateobs", "epoch", "day", "days")
_MAGNITUDES = ("mag", "magnitude", "mags", "magnitudes", "magpsf", "psfmag", "magauto")
_FLUXES = ("flux", "pdcsapflux", "sapflux", "psfflux", "fluxes", "relflux", "normflux")
_VAGUE_MAGNITUDES = ("m", "value", "brightness", "y")
_ERROR_WORDS = ("err", "error", "errs", "errors", "e", "er", "sigma", "sig", "unc", "uncertainty")
_IDS = (
    *("sourceid", "objectid", "starid", "objid", "oid", "id", "diaobjectid", "ps1objid"),
    *("targetid", "starname", "objectname", "star", "object", "source", "target", "name"),
)
_BANDS = ("band", "filter", "passband", "filtercode", "photfilter", "bandpass", "filt")
_BAND = r"[ubvrijhkgzy]|ks|bp|rp"
_BAND_MAGNITUDE = re.compile(rf"({_BAND})[ _]?mag|mag[ _]?({_BAND})", re.IGNORECASE)
# In a wider table, names such as `t` and `value` more often mean something else.
_NARROW = 6


def usual(sheet: Sheet) -> list[Channel]:
    """The magnitudes, else one channel for each column such as `Vmag`, else the fluxes."""
    time = find_time(sheet)
    if time is None:
        return []
    if value := sheet.find(*_MAGNITUDES):
        return [channel(sheet, time, value)]
    if in_bands := list(_in_bands(sheet, time)):
        return in_bands
    if value := sheet.find(*_FLUXES):
        return [channel(sheet, time, value, is_flux=True)]
    if _is_narrow(sheet) and (value := sheet.find(*_VAGUE_MAGNITUDES)):
        return [channel(sheet, time, value)]
    return []


def find_time(sheet: Sheet) -> str | None:
    julian = (name for key, name in sheet.keys.items() if _JULIAN.fullmatch(key))
    if time := sheet.find(*_TIMES) or next(julian, None):
        return time
    is_photometry = _is_narrow(sheet) or sheet.find(*_MAGNITUDES, *_FLUXES)
    return sheet.find(*_VAGUE_TIMES) if is_photometry else None


def channel(sheet: Sheet, time: str, value: str, is_flux: bool = False) -> Channel:
    """A channel of these two columns, with the error, id and band that go with them."""
    return Channel(
        time,
        value,
        _find_error(sheet, value, is_flux),
        id=sheet.find(*_IDS),
        band=sheet.find(*_BANDS),
        is_flux=is_flux,
        star=sheet.keyword("object", "ident", *_IDS[:6]),
        band_name=sheet.keyword(*_BANDS) or "",
        time_zero=MJD_ZERO if re.fullmatch("[hb]?mjd|mhjd", _last_key(time)) else math.nan,
    )


def _find_error(sheet: Sheet, value: str, is_flux: bool) -> str | None:
    kind = ("flux", "f") if is_flux else ("mag", "m", "magnitude")
    names = [
        name
        for stem in (_last_key(value), *kind)
        for word in _ERROR_WORDS
        for name in (stem + word, word + stem)
    ]
    names += ["d" + stem for stem in (_last_key(value), *kind)] + ["sigmapsf"]
    return next((sheet.keys[key] for key in (*names, *_ERROR_WORDS) if key in sheet.keys), None)


def _in_bands(sheet: Sheet, time: str) -> Iterator[Channel]:
    for name in sheet.names:
        if match := _BAND_MAGNITUDE.fullmatch(name):
            band = match[1] or match[2]
            found = channel(sheet, time, name)
            own = sheet.find(*(text for w in _ERROR_WORDS for text in (band + w, w + band)))
            yield replace(found, error=own or found.error, band=None, band_name=band)


def _is_narrow(sheet: Sheet) -> bool:
    return len(sheet.names) <= _NARROW and not sheet.find("class", "label")


def _last_key(name: str) -> str:
    """The key of a nested column's own name: `mag` in `lightcurve.mag`."""
    return key_of(name.rpartition(".")[2])
