"""Ground-based surveys. Each function gives a sheet's channels, or none if it is another's."""

import re
from dataclasses import replace

from starsieve.curves.cleaning import PLACEHOLDER, UPPER_LIMIT
from starsieve.curves.formats.channel import (
    HJD_ZERO,
    Channel,
    Rule,
    at_least,
    none_of,
    nonzero,
    one_of,
)
from starsieve.curves.formats.sheet import Sheet
from starsieve.curves.formats.usual import channel, usual
from starsieve.files.cells import to_numbers

_ZTF_BANDS = {"zg": "g", "zr": "r", "zi": "i", "1": "g", "2": "r", "3": "i"}


def asas3(sheet: Sheet) -> list[Channel]:
    if not sheet.has("hjd", "mag_0", "mer_0", "grade"):
        return []
    # The apertures come in any order, the one that suits the star first.
    value, error = (
        next(name for key, name in sheet.keys.items() if key.startswith(kind))
        for kind in ("mag", "mer")
    )
    rules = (Rule(("grade",), none_of("A", "B")),)
    time = sheet.keys["hjd"]
    return [Channel(time, value, error, band_name="V", time_zero=HJD_ZERO, rules=rules)]


def asassn(sheet: Sheet) -> list[Channel]:
    is_asassn = sheet.find("camera", "cam", "asas_sn_id") or sheet.has("limit", "fwhm")
    if not (is_asassn and sheet.find("hjd", "jd") and sheet.has("mag")):
        return []
    (found,) = usual(sheet)
    stated = re.search(r"SkyPatrol ID:\s*(\w+)", sheet.preamble)
    rules = (
        Rule(("mag",), at_least(99), UPPER_LIMIT),
        Rule((found.error or "mag_err",), at_least(99), UPPER_LIMIT),
        Rule(("quality",), none_of("G")),
    )
    star_column = sheet.find("asas_sn_id") or found.id
    return [replace(found, id=star_column, star=stated[1] if stated else found.star, rules=rules)]


def ztf(sheet: Sheet) -> list[Channel]:
    if not (sheet.has("mag") and sheet.find("catflags", "filtercode")):
        return []
    rules = (Rule(("catflags",), nonzero),)
    band = sheet.find("filtercode", "filterid", "fid")
    return [
        replace(found, band=band or found.band, band_names=_ZTF_BANDS, rules=rules)
        for found in usual(sheet)
    ]


def aavso(sheet: Sheet) -> list[Channel]:
    if not (sheet.has("jd", "magnitude", "band") and sheet.find("observer code", "hquncertainty")):
        return []
    found = channel(sheet, sheet.keys["jd"], sheet.keys["magnitude"])
    rules = (Rule(("validation flag",), one_of("T", "D")),)
    return [replace(found, rules=rules, errors_optional=True, ids_ignore_case=True)]


def catalina(sheet: Sheet) -> list[Channel]:
    if not (sheet.has("mjd", "mag", "magerr") and sheet.find("masterid", "blend")):
        return []
    (found,) = usual(sheet)
    return [replace(found, id=sheet.find("masterid") or found.id, band_name="V")]


def atlas(sheet: Sheet) -> list[Channel]:
    if not sheet.has("mjd", "m", "dm", "ujy", "dujy"):
        return []
    rules = (
        Rule(("err",), nonzero),
        Rule(("dujy",), lambda noise: to_numbers(noise) <= 0),
        Rule(
            ("ujy", "dujy"),
            lambda flux, noise: to_numbers(flux) < 3 * to_numbers(noise),
            UPPER_LIMIT,
        ),
    )
    found = channel(sheet, sheet.keys["mjd"], sheet.keys["m"])
    return [replace(found, error=sheet.keys["dm"], band=sheet.find("f"), rules=rules)]


def macho(sheet: Sheet) -> list[Channel]:
    stated = re.search(
        r"Field\s+Tile\s+Seq.*\s+#\s*(\d+)\s+(\d+)\s+(\d+)(?:\s+\S+\s+\S+\s+([A-Z])\b)?",
        sheet.preamble,
    )
    if not stated:
        return []
    star, band = ".".join(stated.group(1, 2, 3)), stated[4] or ""
    return [replace(found, star=star, band_name=band) for found in usual(sheet)]


def eros2(sheet: Sheet) -> list[Channel]:
    if not sheet.has("date", "MagR", "ErMagR", "MagB", "ErMagB"):
        return []
    stated = re.search(r"erosid.*\s+#\s*(\w+)", sheet.preamble)
    return [
        Channel(
            sheet.keys["date"],
            sheet.keys[f"mag{band}"],
            sheet.keys[f"ermag{band}"],
            star=stated[1] if stated else None,
            band_name=band.upper(),
            rules=(Rule((f"ermag{band}",), at_least(9.99), PLACEHOLDER),),
        )
        for band in "rb"
    ]
