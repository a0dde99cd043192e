"""The period search."""

from starsieve.period.results import Periods
from starsieve.period.screening import Screen, screen
from starsieve.period.search import find_periods
from starsieve.period.settings import SearchSettings
from starsieve.period.star import FoldedCurve, all_band_periodogram, fit_fold, periodogram

__all__ = [
    "FoldedCurve",
    "Periods",
    "Screen",
    "SearchSettings",
    "all_band_periodogram",
    "find_periods",
    "fit_fold",
    "periodogram",
    "screen",
]
