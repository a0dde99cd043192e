"""The default classifier, and the recipes that it tries."""

from starsieve.classifiers.auto.blend import Auto

__all__ = ["Auto"]
