"""The Rubin Observatory's sources, forced sources and alerts, whose fluxes are in nJy."""

from dataclasses import replace

from starsieve.curves.io.band_columns import TRUE, BandColumns, Rule
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.io.surveys.usual import columns_with, find_time

_FLAGS = ("pixelFlags_bad", "pixelFlags_saturatedCenter", "pixelFlags_crCenter", "invalidPsfFlag")


def sources(table: RawTable) -> list[BandColumns]:
    """`psfFlux` is the whole light, but in a table of difference sources it is a difference."""
    time, flux = find_time(table), table.find("scienceFlux", "psfFlux", "psfDiffFlux")
    marks = ("midpointMjdTai", "expMidptMJD", "diaObjectId", "diaSourceId", "psfFlux_flag")
    if not (time and flux and table.find(*marks)):
        return []
    is_dia = table.find("diaSourceId", "diaForcedSourceId", "diaObjectId")
    is_total = flux == table.find("scienceFlux") or table.has("psfFlux", "psfDiffFlux")
    found = columns_with(table, time, flux, is_flux=True)
    change = table.find("psfFlux" if flux == table.find("scienceFlux") else "psfDiffFlux")
    if is_total and change and (error := table.find(change + "Err")):
        kind = table.find("refExtendedness", "r_extendedness")
        found = replace(found, change=change, change_error=error, extendedness=kind)
    return [
        replace(
            found,
            id=table.find("objectId", "diaObjectId") or found.id,
            zero_point=31.4,
            survey="Rubin",
            time_system="MJD_TAI" if "mjd" in time.lower() else "",
            is_difference=not is_total and bool(is_dia or table.has("psfDiffFlux")),
            rules=tuple(Rule(flag, TRUE) for flag in (f"{flux}_flag", "psfFlux_flag", *_FLAGS)),
        )
    ]
