"""Light curves: the batch type, the cleaning step and the readers."""

from starsieve.curves.bands import AllBands
from starsieve.curves.cleaning import OK
from starsieve.curves.io.formats.frames import is_table as is_table
from starsieve.curves.io.reader import looks_like_curves
from starsieve.curves.lightcurves import LightCurves
from starsieve.curves.read import iter_curves, read_curves
from starsieve.curves.read import stars_of as stars_of
from starsieve.curves.request import Columns as Columns
from starsieve.curves.request import Request as Request
from starsieve.curves.star import Star
from starsieve.curves.summary import ReadSummary as ReadSummary
from starsieve.curves.summary import listed as listed

__all__ = [
    "OK",
    "AllBands",
    "LightCurves",
    "Star",
    "iter_curves",
    "looks_like_curves",
    "read_curves",
]
