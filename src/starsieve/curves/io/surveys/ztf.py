"""ZTF: data releases, alerts as the brokers serve them, and forced photometry."""

from dataclasses import replace
from typing import Any

from starsieve.curves.cleaning import UPPER_LIMIT
from starsieve.curves.io.band_columns import BandColumns, Rule, nonzero
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.io.surveys.usual import columns_with, find_time, usual

_BANDS = {f"{n}|{n}\\.0|z{band}|(?i:ztf)_?{band}": band for n, band in enumerate("gri", 1)}
# The cuts that the forced-photometry service recommends (Masci et al. 2023).
_BAD_IMAGES = (
    Rule("infobitssci", lambda bits: bits >= 2**25),
    Rule("scisigpix", lambda noise: noise > 25),
    Rule("sciinpseeing", lambda seeing: seeing > 4),
)


def releases(table: RawTable) -> list[BandColumns]:
    is_release = table.has("mag") and table.find("catflags", "filtercode")
    if not (is_release or (table.has("fid") and table.find("magpsf", "magpsf_corr"))):
        return []
    band, rules = table.find("filtercode", "filterid", "fid"), (Rule("catflags", nonzero),)
    known: Any = {"band_names": _BANDS, "rules": rules, "survey": "ZTF"}
    return [replace(b, band=band or b.band, **known) for b in usual(table)]


def alerts(table: RawTable) -> list[BandColumns]:
    """`magpsf` is the size of a difference, and `isdiffpos` its sign."""
    time, value = find_time(table), table.find("magpsf", "mag")
    total = table.find("magpsf_corr", "mag_corr", "dc_mag")
    if not (time and value and table.has("isdiffpos")):
        return []
    return [
        replace(
            columns_with(table, time, value),
            sign=table.find("isdiffpos"),
            reference=table.find("magnr"),
            distance=table.find("distnr"),
            total=total,
            star_score=table.find("sgscore1"),
            score_distance=table.find("distpsnr1"),
            sharpness=table.find("sharpnr"),
            survey="ZTF",
            is_difference=True,
            band_names=_BANDS,
            rules=(Rule("tag", "^badquality$"),),
        )
    ]


def lasair(table: RawTable) -> list[BandColumns]:
    """Its export of alerts. The status is the sign of the difference, or marks a limit."""
    time, value, status = (
        find_time(table),
        *map(table.find, ("unforced_mag", "unforced_mag_status")),
    )
    if not (time and value):
        return []
    found = replace(columns_with(table, time, value), band_names=_BANDS, survey="ZTF")
    rules = (Rule("unforced_mag_status", "(?i)^limit", UPPER_LIMIT),)
    return [replace(found, sign=status, is_difference=True, rules=rules)]


def forced(table: RawTable) -> list[BandColumns]:
    time, flux = find_time(table), table.find("forcediffimflux")
    if not (time and flux and table.has("forcediffimfluxunc", "zpdiff")):
        return []
    return [
        replace(
            columns_with(table, time, flux, is_flux=True),
            zero_point=table.find("zpdiff"),
            reference=table.find("nearestrefmag"),
            distance=table.find("dnearestrefsrc"),
            sharpness=table.find("nearestrefsharp"),
            is_difference=True,
            band_names=_BANDS,
            rules=_BAD_IMAGES,
            survey="ZTF",
        )
    ]
