"""ASAS-SN: both Sky Patrols, the databases and the Python client."""

from dataclasses import replace

from starsieve.curves.cleaning import UPPER_LIMIT
from starsieve.curves.io.band_columns import BandColumns, Rule
from starsieve.curves.io.raw_table import RawTable, key_of
from starsieve.curves.io.surveys.usual import usual

_CAMERA_BANDS = {"b[a-h]": "V", "b[i-zA-Z]": "g", "[^Vg]|..+": ""}


def sky_patrol(table: RawTable) -> list[BandColumns]:
    is_asassn = table.find("camera", "cam", "asas_sn_id") or table.has("limit", "fwhm")
    if not (is_asassn and table.find("hjd", "jd") and table.has("mag")):
        return []
    (found,) = usual(table)
    limits = (
        Rule(name, lambda cells: cells >= 99, UPPER_LIMIT)
        for name in ("mag", "mag_err", "mag_error")
    )
    rules = (*limits, *found.rules, Rule("quality", "^([^Gg]|..)"))
    found = replace(found, id=table.find("asas_sn_id") or found.id, rules=rules)
    if table.find("asas_sn_id") or table.has("limit", "fwhm") or table.has("hjd", "camera", "flux"):
        is_date = key_of(found.time) in ("hjd", "jd")  # its JD is heliocentric too
        found = replace(found, survey="ASAS-SN", time_system="HJD" * is_date)
    return [found if found.band else replace(found, band=found.camera, band_names=_CAMERA_BANDS)]
