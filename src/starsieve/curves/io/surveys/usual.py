"""Light curves under the usual column names, and what names, units and keywords say of them."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from starsieve.curves.cleaning import UPPER_LIMIT
from starsieve.curves.io.band_columns import MJD_ZERO, TRUE, BandColumns, Rule
from starsieve.curves.io.raw_table import RawTable, key_of
from starsieve.curves.request import Request
from starsieve.curves.units import DAYS_IN

_TIMES = (
    *("time", "hjd", "bjd", "hmjd", "mhjd", "bmjd", "mjd", "jd", "btjd", "bkjd", "times"),
    *("obstime", "obsjd", "obsmjd", "mjdobs", "midpointmjdtai", "juliandate", "timebinstart"),
)
_JULIAN = re.compile(r"(time|expmidpt)?[hbm]{0,2}jd(\d+|tdb|utc|tt|tai)?|time(d|days?)|unix(time)?")
_VAGUE_TIMES = ("t", "date", "datetime", "timestamp", "dateobs", "epoch", "day", "days")
_MAGNITUDES = (
    *("mag", "magnitude", "mags", "magnitudes"),
    *("magpsfcorr", "magpsf", "psfmag", "magauto"),
)
_FLUXES = (
    *("flux", "pdcsapflux", "sapflux", "psfflux", "fluxes", "relflux", "normflux", "diffflux"),
    *("correctedflux", "normalizedflux", "normalisedflux", "relativeflux"),
)
_VAGUE_MAGNITUDES = ("m", "value", "brightness", "y")
_VAGUE_FLUXES = ("counts", "adu", "countrate")
_ERROR_WORDS = ("err", "error", "errs", "errors", "e", "er", "sigma", "sig", "unc", "uncertainty")
_IDS = (
    *("sourceid", "objectid", "starid", "objid", "oid", "id", "diaobjectid", "ps1objid"),
    *("targetid", "starname", "objectname", "star", "object", "source", "target", "name"),
    *("targetname", "sourcename", "tic", "ticid", "kic", "kicid", "kepid", "epic", "epicid"),
    *("gaiaid", "gaiasourceid", "ztfid", "ogleid", "designation", "cntr01"),
)
_BANDS = ("band", "filter", "passband", "filtercode", "photfilter", "bandpass", "filt")
_MORE_BANDS = ("filtername", "bandname", "filterid", "bandid", "fid", "flt")
SECTORS = ("sector", "quarter", "campaign", "sectors", "tesssector", "qtr")
_CAMERAS = (
    *("camera", "cam", "observercode", "observer", "obscode", "instrument", "telescope"),
    *("survey", "observatory"),
)
_RA = ("ra", "raj2000", "radeg", "raicrs", "objra", "coordra", "rightascension", "meanra", "ramean")
_DEC = ("dec", "dej2000", "decj2000", "decdeg", "dedeg", "deicrs", "objdec", "coorddec", "decl")
_LIMITS = ("fainterthan", "upperlimit", "isupperlimit", "islimit", "uplim", "nondetection")
_BAND = r"[ubvrijhkgzy]|ks|bp|rp"
_BAND_MAGNITUDE = re.compile(rf"({_BAND})[ _]?mag|mag[ _]?({_BAND})", re.IGNORECASE)
_NARROW = 6  # in a wider table, names such as `t` and `value` more often mean something else

_ZEROS = {"btjd": 2_457_000.0, "bkjd": 2_454_833.0}
_SCALE = re.compile(r"(?:jd|\W|_)(tdb|tcb|tt|tai|utc)(?![a-z])")
_PLACES = {"TOP": "JD", "GEO": "JD", "LOC": "JD", "HEL": "HJD", "BAR": "BJD", "SOL": "BJD"}
_AB_ZERO_POINTS = {"jy": 8.9, "mjy": 16.4, "ujy": 23.9, "µjy": 23.9, "μjy": 23.9, "njy": 31.4}
_SCALES = {"ppm": 1e-6, "ppt": 1e-3, "%": 1e-2, "percent": 1e-2, "mmag": 1e-3}


def usual(table: RawTable) -> list[BandColumns]:
    """The magnitudes, else one band for each column such as `Vmag`, else the fluxes."""
    time = find_time(table)
    if time is None:
        return []
    if value := table.find(*_MAGNITUDES):
        return [replace(columns_with(table, time, value), may_be_flux=value == "column_2")]
    if in_bands := list(_in_bands(table, time)):
        return in_bands
    if value := table.find(*_FLUXES):
        return [columns_with(table, time, value, is_flux=True)]
    if _is_narrow(table) and (value := table.find(*_VAGUE_FLUXES)):
        return [columns_with(table, time, value, is_flux=True)]
    value = table.find(*_VAGUE_MAGNITUDES) if _is_narrow(table) else None
    return [replace(columns_with(table, time, value), may_be_flux=True)] if value else []


def find_time(table: RawTable) -> str | None:
    julian = (name for key, name in table.keys.items() if _JULIAN.fullmatch(key))
    if time := table.find(*_TIMES) or next(julian, None):
        return time
    is_photometry = _is_narrow(table) or table.find(*_MAGNITUDES, *_FLUXES)
    return table.find(*_VAGUE_TIMES) if is_photometry else None


def columns_with(table: RawTable, time: str, value: str, is_flux: bool = False) -> BandColumns:
    """These two columns, with the error, id, band and others that go with them."""
    ra, dec = table.find(*_RA), table.find(*_DEC, "declination", "meandec", "decmean")
    return BandColumns(
        time,
        value,
        _find_error(table, value, is_flux),
        id=table.find(*_IDS),
        band=table.find(*_BANDS, *_MORE_BANDS),
        camera=table.find(*SECTORS, *_CAMERAS),
        ra=dec and ra if ra and table.unit(ra) not in ("h", "hour", "hourangle", "rad") else None,
        dec=ra and dec,
        method=table.find("mtype", "measurementmethod"),
        is_flux=is_flux,
        star=table.keyword("object", "ident", *_IDS[:6]),
        band_name=table.keyword(*_BANDS) or "",
        rules=tuple(Rule(name, TRUE, UPPER_LIMIT) for name in _LIMITS),
    )


def with_units(table: RawTable, band: BandColumns, request: Request) -> BandColumns:
    """A unit outranks a name: a `flux` in mag is a magnitude, and a `mag` in Jy is a flux."""
    unit, time_unit = table.unit(band.value) or band.unit, table.unit(band.time)
    time_unit = time_unit or ("jd" not in band.time.lower() and table.keyword("timeunit")) or ""
    is_flux = bool(re.search(r"jy$|electron|^e-|count|^ct\b|^adu|^erg|^pp[mt]$", unit))
    is_flux = (is_flux or band.is_flux) and not re.search("(?<!i)mag", unit)
    zero, system = _dates(table, band.time)
    band = replace(
        band,
        is_flux=is_flux,
        may_be_flux=band.may_be_flux and not unit,
        scale=_SCALES.get(unit, 1),
        error_scale=_SCALES.get(table.unit(band.error or "") or unit, 1),
        may_be_centred=unit in _SCALES or request.reference_mag is not None,
        days=DAYS_IN.get(time_unit.lower(), band.days),
        time_zero=band.time_zero if math.isnan(zero) else zero,
        time_system=band.time_system or system,
    )
    if is_flux and request.reference_mag is not None and band.zero_point is None:
        zero_point = _AB_ZERO_POINTS.get(unit)
        return replace(band, zero_point=zero_point, is_difference=zero_point is not None)
    return band


def _dates(table: RawTable, time: str) -> tuple[float, str]:
    """What to add for Julian dates, and their kind: by the column's name, its unit or keywords."""
    said = f"{time.rpartition('.')[2] if '.' in time[:-2] else time} {table.unit(time)}".lower()
    word = match[0] if (match := re.search(r"[hbm]{0,2}[tk]?jd", said)) else ""
    kind = next((f"{mark}JD" for mark in "HBM" if mark.lower() in word), "JD" if word else "")
    zero, stem = _zero(table, time, said, word)
    scale = _SCALE.search(said) if word else None
    named = scale[1] if scale else "tdb" if word in _ZEROS else None
    place = table.keyword("trefpos", "timeref")
    return zero, time_system(kind or stem, place, named or table.keyword("timesys"))


def time_system(kind: str, place: str | None, scale: str | None) -> str:
    """A name such as `BJD_TDB`, from the kind of date and FITS's TREFPOS and TIMESYS."""
    place, scale = _PLACES.get((place or "")[:3].upper()), (scale or "").upper()
    if kind not in ("HJD", "BJD") and place and not (place == "JD" and kind):
        kind = place
    elif kind in ("JD", "MJD") and scale in ("TDB", "TCB") and not place:
        kind = "BJD"  # nobody keeps the barycentre's time on Earth
    is_told = scale in ("TDB", "TCB", "TT", "TAI") or (scale, kind) == ("UTC", "BJD")
    return f"{kind}_{scale}" if kind and is_told else kind


def _zero(table: RawTable, time: str, said: str, word: str) -> tuple[float, str]:
    """What to add for Julian dates, and the kind of date in the keyword that says so."""
    unit = DAYS_IN.get((table.keyword("timeunit") or "").lower(), 1)
    parts = table.number("timezero", "timezeri", "timeoffs"), table.number("timezerf")
    start = unit * sum(part for part in parts if math.isfinite(part))
    if offset := re.search(r"jd\D{0,6}(24\d{5}(\.\d+)?)", f"{time} {said}".lower()):
        return float(offset[1]), ""
    if "m" in word or word in _ZEROS:
        return _ZEROS.get(word, MJD_ZERO), ""
    for stem, zero in (("bjd", 0), ("mjd", MJD_ZERO), ("jd", 0)):
        whole = table.number(f"{stem}refi", f"{stem}ref")
        if whole > 0:
            fraction = table.number(f"{stem}reff")
            return zero + whole + (fraction if fraction > 0 else 0) + start, stem.upper()
    return (start, "JD") if start > 2_400_000 else (math.nan, "")


def _find_error(table: RawTable, value: str, is_flux: bool) -> str | None:
    stems = (
        key_of(value.rpartition(".")[2]),
        *(("flux", "f") if is_flux else ("mag", "m", "magnitude")),
    )
    names = [name for stem in stems for word in _ERROR_WORDS for name in (stem + word, word + stem)]
    names += ["d" + stem for stem in stems] + ["sigmapsfcorr"] * ("corr" in stems[0]) + ["sigmapsf"]
    return next((table.keys[key] for key in (*names, *_ERROR_WORDS) if key in table.keys), None)


def _in_bands(table: RawTable, time: str) -> Iterator[BandColumns]:
    for name in table.names:
        if match := _BAND_MAGNITUDE.fullmatch(name):
            band, found = match[1] or match[2], columns_with(table, time, name)
            own = table.find(*(text for w in _ERROR_WORDS for text in (band + w, w + band)))
            yield replace(found, error=own or found.error, band=None, band_name=band)


def _is_narrow(table: RawTable) -> bool:
    return len(table.names) <= _NARROW and not table.find("class", "label")
