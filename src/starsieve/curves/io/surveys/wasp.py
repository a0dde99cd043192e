"""SuperWASP's FITS and IPAC files, from the NASA Exoplanet Archive."""

from dataclasses import replace

from starsieve.curves.io.band_columns import BandColumns
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.io.surveys.usual import columns_with


def super_wasp(table: RawTable) -> list[BandColumns]:
    """`TMID` counts heliocentric seconds, and a flux of a million is that of Vega."""
    if not table.has("tmid", "tamflux2"):
        return []
    found = columns_with(table, table.keys["tmid"], table.keys["tamflux2"], is_flux=True)
    return [
        replace(
            found,
            star=table.keyword("objname") or found.star,
            camera=table.find("imageid"),
            camera_letters=3,
            band_name="WASP",
            survey="SuperWASP",
            zero_point=15.0,
            days=1 / 86_400,
            time_zero=2_453_005.5,
            time_system="HJD",
        )
    ]
