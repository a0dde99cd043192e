"""The catalogue for a paper: a row a variable, with verdicts applied, in a journal's formats."""

from starsieve.publishing.api import catalogue

__all__ = ["catalogue"]
