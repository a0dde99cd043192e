"""Named feature groups and sets."""

from starsieve.features.sets import SETS, extract, extract_frame

__all__ = ["SETS", "extract", "extract_frame"]
