"""Light curves: the batch type, the cleaning step and the readers."""

from starsieve.curves.batch import LightCurves
from starsieve.curves.cleaning import OK
from starsieve.curves.reading import iter_curves, looks_like_curves, read_curves

__all__ = ["OK", "LightCurves", "iter_curves", "looks_like_curves", "read_curves"]
