"""Light curves: the batch type, the cleaning step and the readers."""

from starsieve.curves.bands import AllBands
from starsieve.curves.cleaning import OK
from starsieve.curves.formats.held import is_table as is_table
from starsieve.curves.lightcurves import LightCurves
from starsieve.curves.objects import stars_of as stars_of
from starsieve.curves.read import iter_curves, looks_like_curves, read_curves
from starsieve.curves.request import Columns as Columns
from starsieve.curves.request import Request as Request
from starsieve.curves.summary import ReadSummary as ReadSummary
from starsieve.curves.summary import listed as listed

__all__ = ["OK", "AllBands", "LightCurves", "iter_curves", "looks_like_curves", "read_curves"]
