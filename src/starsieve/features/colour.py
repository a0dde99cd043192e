"""How a star's amplitude changes from band to band: pulsation heats, and an eclipse only hides."""

import numpy as np

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.features.feature import Feature

FEATURES = (
    Feature("colour_slope", "", "−d ln amplitude / d ln wavelength, over the bands of known name"),
    Feature("colour_precision", "", "one over the standard error of that; 0 with one band"),
)
BAND_FEATURES = (Feature("infrared", "", "1 if the main band lies beyond 1,100 nm, and else 0"),)

# Rough effective wavelengths in nanometres. An unlisted name is tried in the other case.
WAVELENGTHS = {
    **{"u": 360, "g": 480, "r": 625, "i": 770, "z": 900, "y": 1000, "c": 530, "o": 680},
    **{"zg": 480, "zr": 640, "zi": 790, "G": 620, "BP": 510, "RP": 780},
    **{"B": 440, "V": 550, "R": 650, "I": 800, "J": 1250, "H": 1650, "K": 2200, "Ks": 2150},
    **{"W1": 3400, "W2": 4600},
}
SYSTEMATIC = 0.03  # of an amplitude: the shape of a curve differs a little between bands


def wavelength(band: str) -> float:
    """In nanometres, or NaN for a name that says nothing."""
    spellings = (band, band.lower(), band.upper())
    return next((WAVELENGTHS[name] for name in spellings if name in WAVELENGTHS), np.nan)


def compute_band(curves: LightCurves) -> Floats:
    is_infrared = {band: wavelength(band) > 1100 for band in set(curves.bands)}
    return np.array([is_infrared[band] for band in curves.bands], float).reshape(-1, 1)


def compute(curves: LightCurves, gains: Floats) -> Floats:
    """A weighted line through the amplitudes that `pool_in_phase` found."""
    x: Floats = np.full(gains.shape[:2], np.nan)
    for star in np.flatnonzero(np.isfinite(gains[:, 1:, 0]).any(axis=1)).tolist():
        names = curves.band_names(star)[: x.shape[1]]
        x[star, : len(names)] = np.log([wavelength(name) for name in names])
    y, error = np.log(gains[..., 0]), gains[..., 1] / gains[..., 0]
    weight = np.where(np.isfinite(x + y), 1 / (error**2 + SYSTEMATIC**2), 0.0)
    x, y = np.nan_to_num(x), np.nan_to_num(y)
    x -= ((weight * x).sum(axis=1) / np.maximum(weight.sum(axis=1), 1e-300))[:, None]
    leverage = (weight * x * x).sum(axis=1)
    is_known = leverage > 1
    slope = -(weight * x * y).sum(axis=1) / np.where(is_known, leverage, np.nan)
    return np.column_stack([slope, np.sqrt(leverage) * is_known])
