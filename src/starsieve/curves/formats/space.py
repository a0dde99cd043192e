"""Space missions. Each function gives a sheet's channels, or none if it is another's."""

import math
from dataclasses import replace
from functools import partial

import polars as pl

from starsieve.curves.cleaning import UPPER_LIMIT
from starsieve.curves.formats.channel import MJD_ZERO, Channel, Rule, nonzero, text, true
from starsieve.curves.formats.sheet import Sheet
from starsieve.curves.formats.usual import channel
from starsieve.files.cells import to_numbers

_GAIA_ZERO = 2_455_197.5
_MISSIONS = {"kepler": "Kepler", "k2": "K2", "tess": "TESS"}
# Lightkurve's `flux` is the one that its user chose, and may have worked on.
_MISSION_FLUXES = ("flux", "pdcsap_flux", "kspsap_flux", "det_flux", "sap_flux")


def gaia_long(sheet: Sheet) -> list[Channel]:
    is_gaia = sheet.find("transit_id", "rejected_by_photometry", "rejected_by_variability")
    if not (is_gaia and sheet.has("band", "time", "mag", "flux", "flux_error")):
        return []
    found = channel(sheet, sheet.keys["time"], sheet.keys["mag"])
    rules = tuple(Rule((f"rejected_by_{step}",), true) for step in ("photometry", "variability"))
    error, flux = sheet.find("flux_error"), sheet.find("flux")
    return [replace(found, error=error, error_over=flux, time_zero=_GAIA_ZERO, rules=rules)]


def gaia_by_transit(sheet: Sheet) -> list[Channel]:
    """Three bands side by side, in a row a transit or in arrays with a row a star."""
    channels = []
    for band, stem in (("G", "g_transit"), ("BP", "bp"), ("RP", "rp")):
        time, value = sheet.find(f"{stem}_time", f"{stem}_obs_time"), sheet.find(f"{stem}_mag")
        if time and value:
            flux = sheet.find(f"{stem}_flux")
            flags = (f"variability_flag_{band}_reject", f"photometry_flag_{band}_reject")
            channels.append(
                replace(
                    channel(sheet, time, value),
                    error=flux and sheet.find(f"{stem}_flux_error"),
                    error_over=flux,
                    band_name=band,
                    time_zero=_GAIA_ZERO,
                    rules=tuple(Rule((flag,), true) for flag in flags),
                )
            )
    return channels


def kepler_or_tess(sheet: Sheet) -> list[Channel]:
    stated = (sheet.keyword(name) or "" for name in ("mission", "telescop"))
    mission = next((_MISSIONS[name] for name in map(str.lower, stated) if name in _MISSIONS), "")
    time, flux = sheet.find("time"), sheet.find(*_MISSION_FLUXES)
    if not (time and flux and (mission or sheet.has("pdcsap_flux"))):
        return []
    found = channel(sheet, time, flux, is_flux=True)
    whole, fraction = (sheet.keyword(name) for name in ("bjdrefi", "bjdreff"))
    return [
        replace(
            found,
            star=found.star or sheet.keyword("label"),
            band_name=mission,
            time_zero=float(whole) + float(fraction or 0) if whole else math.nan,
            rules=(Rule(("quality",), nonzero), Rule(("sap_quality",), nonzero)),
        )
    ]


def neowise(sheet: Sheet) -> list[Channel]:
    """A cone search is one star: its `source_id` numbers the detections."""
    channels = []
    for band in (1, 2, 3, 4):
        time, value = sheet.find("mjd"), sheet.find(f"w{band}mpro", f"w{band}mpro_ep")
        if time and value:
            error = sheet.find(f"w{band}sigmpro", f"w{band}sigmpro_ep")
            rules = (
                Rule(("ph_qual",), partial(_is_limit, band), UPPER_LIMIT),
                Rule(("cc_flags",), partial(_is_contaminated, band)),
                Rule(("qual_frame",), lambda quality: to_numbers(quality) == 0),
            )
            channels.append(
                Channel(time, value, error, band_name=f"W{band}", time_zero=MJD_ZERO, rules=rules)
            )
    return channels


def _is_limit(band: int, qualities: pl.Series) -> pl.Series:
    return text(qualities).str.slice(band - 1, 1) == "U"


def _is_contaminated(band: int, flags: pl.Series) -> pl.Series:
    return ~text(flags).str.slice(band - 1, 1).is_in(["0", ""])
