"""Recognise a table's survey from its content, and apply the user's choice of columns."""

from dataclasses import replace
from typing import Any

from starsieve.curves.io.band_columns import BandColumns
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.io.surveys import archives, asassn, atlas, gaia, rubin, tess, wise, ztf
from starsieve.curves.io.surveys.usual import columns_with, find_time, usual, with_units
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError, some_of

# Each gives a table's light curves, or none if the table is another's.
SURVEYS = (
    *(gaia.long_table, gaia.by_transit, tess.kepler_or_tess, wise.neowise, archives.asas3),
    *(asassn.sky_patrol, ztf.forced, ztf.alerts, ztf.releases, archives.aavso, archives.catalina),
    *(atlas.forced, archives.eros2, archives.pan_starrs, rubin.sources, usual),
)


def bands_of(table: RawTable, request: Request) -> list[BandColumns]:
    """The light curves in a table. A survey's flags hold under the user's columns too."""
    chosen = {role: _column(table, role, name) for role, name in request.columns}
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
    if name.isdecimal() and 1 <= int(name) <= len(table.names):
        return table.names[int(name) - 1]
    raise StarsieveError(
        f"no column {name!r} for {role} in `columns=`. Choose from {some_of(table.names, 20)}."
    )


def _of_value(
    table: RawTable, bands: list[BandColumns], time: str, value: str, is_flux: bool
) -> BandColumns:
    if same := [band for band in bands if band.value == value]:
        return replace(same[0], is_flux=is_flux)
    own = columns_with(table, time, value, is_flux)
    if len(bands) != 1:
        return own
    shared = ["id", "band", "band_name", "band_names", "star", "rules", "by_amateurs"]
    shared += ["time", "time_zero", "time_system", "survey"]
    return replace(own, is_calibrated=False, **{name: getattr(bands[0], name) for name in shared})


def _with_choices(band: BandColumns, chosen: dict[str, str | None]) -> BandColumns:
    if (time := chosen.get("time")) and time != band.time:
        band = replace(band, time=time, time_zero=float("nan"), time_system="")
    if "err" in chosen and chosen["err"] != band.error:
        band = replace(band, error=chosen["err"], error_over=None)
    columns: Any = {
        role: chosen[role] for role in {"id", "band", "camera", "ra", "dec"} & {*chosen}
    }
    band = replace(band, star=None if "id" in chosen else band.star, **columns)
    return replace(band, error=None) if band.error in (band.time, band.value) else band
