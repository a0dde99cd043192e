"""Light curves: the batch type, the cleaning step and the readers."""

from starsieve.curves.batch import OK, LightCurves

__all__ = ["OK", "LightCurves"]
