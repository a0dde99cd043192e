"""Sources that need only a few lines each: ASAS-3, AAVSO, Catalina, EROS-2 and Pan-STARRS."""

from dataclasses import replace

from starsieve.curves.cleaning import PLACEHOLDER
from starsieve.curves.io.band_columns import HJD_ZERO, MJD_ZERO, BandColumns, Rule
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.io.surveys.usual import columns_with, usual


def asas3(table: RawTable) -> list[BandColumns]:
    if not table.has("hjd", "mag_0", "mer_0", "grade"):
        return []
    # The apertures come in any order, the one that suits the star first.
    value, error = (next(n for k, n in table.keys.items() if k[:3] == s) for s in ("mag", "mer"))
    found = BandColumns(table.keys["hjd"], value, error, band_name="V", time_zero=HJD_ZERO)
    return [replace(found, survey="ASAS", rules=(Rule("grade", "^([^ABab]|..)"),))]


def aavso(table: RawTable) -> list[BandColumns]:
    if not (table.has("jd", "band") and table.find("observer code", "hquncertainty", "auid")):
        return []
    return [
        replace(
            found,
            time=table.keys["jd"],
            rules=(*found.rules, Rule("validation_flag", "(?i)^[TD]$")),
            clock="#DATE" if "#DATE" in table.names else None,
            by_amateurs=True,
            survey="AAVSO",
        )
        for found in usual(table)
    ]


def catalina(table: RawTable) -> list[BandColumns]:
    if not (table.has("mjd", "mag", "magerr") and table.find("masterid", "blend")):
        return []
    own = table.find("masterid")
    return [replace(b, id=own or b.id, band_name="V", survey="Catalina") for b in usual(table)]


def eros2(table: RawTable) -> list[BandColumns]:
    if not table.has("date", "MagR", "ErMagR", "MagB", "ErMagB"):
        return []
    return [
        BandColumns(
            table.keys["date"],
            table.keys[f"mag{band}"],
            table.keys[f"ermag{band}"],
            band_name=band.upper(),
            survey="EROS-2",
            is_calibrated=False,
            rules=(Rule(f"ermag{band}", lambda error: error >= 9.99, PLACEHOLDER),),
        )
        for band in "rb"
    ]


def pan_starrs(table: RawTable) -> list[BandColumns]:
    """Detections and forced photometry, whose fluxes are in Jy."""
    flux = table.find("psfFlux", "FpsfFlux")
    if not (flux and table.has("obsTime", "filterID")):
        return []
    found = columns_with(table, table.keys["obstime"], flux, is_flux=True)
    names = dict(zip("12345", "grizy", strict=True))
    rules = (Rule("psfQfPerfect", lambda unmasked: unmasked < 0.9),)
    found = replace(found, band_names=names, rules=rules, zero_point=8.9)
    return [replace(found, time_zero=MJD_ZERO, time_system="MJD_TAI", survey="Pan-STARRS")]
