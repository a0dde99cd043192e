"""The period search. `search.py` shows its steps, and each has a folder."""

from starsieve.period.fits.folded_curve import FoldedCurve, fit_fold
from starsieve.period.fourier import fit_fourier
from starsieve.period.frequencies import find_frequencies
from starsieve.period.periodograms import all_band_periodogram, periodogram
from starsieve.period.screening import Screen, screen
from starsieve.period.search import find_periods
from starsieve.period.settings import SearchSettings
from starsieve.period.solution import Periods

__all__ = [
    "FoldedCurve",
    "Periods",
    "Screen",
    "SearchSettings",
    "all_band_periodogram",
    "find_frequencies",
    "find_periods",
    "fit_fold",
    "fit_fourier",
    "periodogram",
    "screen",
]
