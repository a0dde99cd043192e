"""Recognise a table's survey from its content, and apply the user's choice of columns."""

import re
from dataclasses import replace
from typing import Any

from starsieve.curves.io.band_columns import BandColumns, Rule
from starsieve.curves.io.raw_table import RawTable, key_of, unit_in
from starsieve.curves.io.surveys import archives, asassn, atlas, gaia, rubin, tess, wasp, wise, ztf
from starsieve.curves.io.surveys.usual import columns_with, find_time, usual, with_units
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError, some_of

# Each gives a table's light curves, or none if the table is another's.
SURVEYS = (
    *(
        gaia.long_table,
        gaia.by_transit,
        gaia.from_vizier,
        tess.k2sff,
        tess.kepler_or_tess,
        wise.neowise,
        archives.asas3,
    ),
    *(asassn.sky_patrol, ztf.forced, ztf.alerts, ztf.releases, archives.aavso, archives.catalina),
    *(
        atlas.forced,
        archives.eros2,
        archives.pan_starrs,
        rubin.sources,
        wasp.super_wasp,
        ztf.lasair,
        usual,
    ),
)
_LIMITS = re.compile(r"(?i)non?_?det|lim")


def bands_of(table: RawTable, request: Request) -> list[BandColumns]:
    """The light curves in a table. A survey's flags hold under the user's columns too."""
    faults = []
    for nest in _nests(table, request):
        try:
            bands = _bands_of(own := replace(table, aliases=table.nests[nest]), request)
        except StarsieveError as fault:
            faults.append(fault)
            continue
        if all(band.value in table.nests[nest].values() for band in bands):
            return [replace(band, rules=_resolved(own, band.rules)) for band in bands]
    if faults:
        raise faults[0]
    return _bands_of(table, request)


def _nests(table: RawTable, request: Request) -> list[str]:
    """The nested columns that may hold the curve: any that the user names, else by their size."""
    named = {name.partition(".")[0] for _, name in request.columns} & {*table.nests}
    nests = [nest for nest in table.nests if nest in named or not named]
    return sorted(nests, key=lambda nest: bool(_LIMITS.search(nest)))


def _resolved(table: RawTable, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """The rules, on the full names of one nested column's fields."""
    found = ((rule, [table.find(name) for name in rule.columns.split()]) for rule in rules)
    return tuple(
        rule._replace(columns=" ".join(key_of(name) for name in names if name))
        for rule, names in found
        if all(names)
    )


def _bands_of(table: RawTable, request: Request) -> list[BandColumns]:
    chosen = {role: _column(table, role, name) for role, name in request.columns}
    units = {chosen[role] or "": unit_in(name) for role, name in request.columns if unit_in(name)}
    table = replace(table, units={**table.units, **units}) if units else table
    bands = next(filter(None, (recognise(table) for recognise in SURVEYS)), [])
    if value := chosen.get("mag") or chosen.get("flux"):
        time = chosen.get("time") or (bands[0].time if bands else find_time(table))
        bands = [_of_value(table, bands, time, value, "flux" in chosen)] if time else []
    elif not bands and (time := chosen.get("time")):
        bands = usual(replace(table, aliases={**table.aliases, "time": time}))
    if not bands:
        lacking = "magnitude or flux" if "time" in chosen or find_time(table) else "time"
        raise StarsieveError(
            f"no {lacking} column among {some_of(name[:30] for name in table.names)}. "
            'If it is a light curve, name them with `columns="time=NAME,mag=NAME,err=NAME"`.'
        )
    if request.reference_mag is not None:
        bands = [band.with_reference or band for band in bands]
    return [with_units(table, _with_choices(band, chosen), request) for band in bands]


def _column(table: RawTable, role: str, name: str) -> str | None:
    if not name or name in table.names:
        return name or None
    if found := table.find(name):
        return found
    if (place := key_of(name)).isdecimal() and 1 <= int(place) <= len(table.names):
        return table.names[int(place) - 1]
    raise StarsieveError(
        f"no column {name!r} for {role} in `columns=`. Choose from {some_of(table.names, 20)}."
    )


def _of_value(
    table: RawTable, bands: list[BandColumns], time: str, value: str, is_flux: bool
) -> BandColumns:
    if same := [band for band in bands if band.value == value]:
        return replace(same[0], is_flux=is_flux, may_be_flux=False)
    own = columns_with(table, time, value, is_flux)
    if len(bands) != 1:
        return own
    shared = ["id", "band", "band_name", "band_names", "star", "rules", "by_amateurs"]
    shared += ["time", "time_zero", "time_system", "days", "survey", "clock", "method"]
    return replace(own, is_calibrated=False, **{name: getattr(bands[0], name) for name in shared})


def _with_choices(band: BandColumns, chosen: dict[str, str | None]) -> BandColumns:
    if (time := chosen.get("time")) and time != band.time:
        band = replace(band, time=time, time_zero=float("nan"), time_system="", days=1)
    if "err" in chosen and chosen["err"] != band.error:
        band = replace(band, error=chosen["err"], error_over=None)
    columns: Any = {
        role: chosen[role] for role in {"id", "band", "camera", "ra", "dec"} & {*chosen}
    }
    columns |= {"camera_letters": None} if "camera" in chosen else {}
    band = replace(band, star=None if "id" in chosen else band.star, **columns)
    return replace(band, error=None) if band.error in (band.time, band.value) else band
