"""Kepler, K2 and TESS: the missions' own files, and those of K2SFF, QLP, TGLC, eleanor, TASOC."""

from dataclasses import replace

import numpy as np

from starsieve.curves.io.band_columns import BandColumns, Rule, nonzero
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.io.surveys.usual import columns_with

_MISSIONS = {"kepler": "Kepler", "k2": "K2", "tess": "TESS"}
# Lightkurve's `flux` is the one that its user chose, and may have worked on. The last four are
# flattened for the search for planets, so they serve only where there is no other.
_FLUXES = (
    *("flux", "pdcsap_flux", "sap_flux", "corr_flux", "flux_corr", "raw_flux", "flux_raw"),
    *("aperture_flux", "psf_flux", "kspsap_flux", "det_flux", "cal_aper_flux", "cal_psf_flux"),
)
_MARKS = ("pdcsap_flux", "kspsap_flux", "det_flux", "tess_flags", "corr_flux", "flux_corr")
_FLAGS = ("quality", "sap_quality", "tess_flags", "tglc_flags")
# A flux without an error of its own has the relative error of another.
_ERRORS = {"kspsap_flux_err": "kspsap_flux", "det_flux_err": "det_flux", "flux_err": "raw_flux"}


def k2sff(table: RawTable) -> list[BandColumns]:
    """`FCOR` is freed of the spacecraft's roll, and `MOVING` marks the firing of its thrusters."""
    if not table.has("T", "FRAW", "FCOR"):
        return []
    found = columns_with(table, table.keys["t"], table.keys["fcor"], is_flux=True)
    found = replace(found, band_name="K2", survey="K2", rules=(Rule("moving", nonzero),))
    return [replace(found, time_zero=2_454_833, time_system="BJD_TDB")]


def kepler_or_tess(table: RawTable) -> list[BandColumns]:
    stated = (table.keyword(name) or "" for name in ("mission", "telescop"))
    mission = next((_MISSIONS[name] for name in map(str.lower, stated) if name in _MISSIONS), "")
    time, flux = table.find("time"), table.find(*_FLUXES)
    if not (time and flux and (mission or table.find(*_MARKS, "cadenceno"))):
        return []
    is_tasoc = "TASOC" in (table.keyword("origin") or "") or table.has("flux_corr", "pixel_quality")
    if table.header and flux == table.find("flux_corr") and table.has("flux_raw"):
        is_empty = np.isnan(table.fetch([flux], []).numbers[flux]).all()  # TASOC, uncorrected
        flux = table.keys["fluxraw"] if is_empty else flux
    found = columns_with(table, time, flux, is_flux=True)
    for error, over in _ERRORS.items():
        if not table.has(f"{flux}_err") and table.has(error, over):
            found = replace(found, error=table.find(error), error_over=table.find(over))
    tic = table.keyword("tic_id")
    return [
        replace(
            found,
            star=found.star or table.keyword("label") or (tic and f"TIC {tic}"),
            band_name=mission,
            survey=mission,
            is_calibrated=False,
            unit="ppm" if is_tasoc and flux == table.find("flux_corr") else "",
            time_zero=2_457_000 if mission == "TESS" else found.time_zero,
            time_system="BJD_TDB",
            rules=tuple(Rule(flag, nonzero) for flag in _FLAGS),
        )
    ]
