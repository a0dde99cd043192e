"""Light curves: the batch type, the cleaning step and the readers."""

from starsieve.curves.batch import LightCurves
from starsieve.curves.cleaning import OK

__all__ = ["OK", "LightCurves"]
