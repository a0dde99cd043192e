"""The period search."""

from starsieve.period.search import Periods, find_periods, periodogram

__all__ = ["Periods", "find_periods", "periodogram"]
