"""Another address of `starsieve.classifiers.Auto`."""

from starsieve.classifiers.auto import Auto

__all__ = ["Auto"]
