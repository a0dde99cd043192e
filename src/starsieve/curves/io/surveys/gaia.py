"""Gaia's epoch photometry."""

from dataclasses import replace

from starsieve.curves.io.band_columns import TRUE, BandColumns, Rule
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.io.surveys.usual import columns_with


def long_table(table: RawTable) -> list[BandColumns]:
    is_gaia = table.find("transit_id", "rejected_by_photometry", "rejected_by_variability")
    if not (is_gaia and table.has("band", "time", "mag", "flux", "flux_error")):
        return []
    return [_band(table, table.keys["time"], table.keys["mag"], "flux", "rejected_by_{}", "")]


def by_transit(table: RawTable) -> list[BandColumns]:
    """Three bands side by side, in a row a transit or in arrays with a row a star."""
    return [
        _band(table, time, value, f"{stem}_flux", f"{{}}_flag_{band}_reject", band)
        for band, stem in (("G", "g_transit"), ("BP", "bp"), ("RP", "rp"))
        if (time := table.find(f"{stem}_time", f"{stem}_obs_time"))
        and (value := table.find(f"{stem}_mag"))
    ]


def from_vizier(table: RawTable) -> list[BandColumns]:
    """A row a transit, under the short names of VizieR's table I/355/epphot."""
    return [
        _band(table, time, value, f"F{band}", f"{band}rVFlag", band)
        for band in ("G", "BP", "RP")
        if (time := table.find(f"Time{band}")) and (value := table.find(f"{band}mag"))
    ]


def _band(table: RawTable, time: str, value: str, flux: str, flag: str, name: str) -> BandColumns:
    error = table.find(flux) and table.find(f"{flux}_error", f"e_{flux}")
    return replace(
        columns_with(table, time, value),
        error=error or table.find(f"e_{name}mag"),
        error_over=error and table.find(flux),
        band_name=name,
        survey="Gaia",
        time_zero=2_455_197.5,
        time_system="BJD_TCB",
        rules=tuple(Rule(flag.format(step), TRUE) for step in ("photometry", "variability")),
    )
