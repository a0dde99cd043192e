"""Other people's catalogues: reading them, and matching stars to them by position."""

from starsieve.catalogues.crossmatch import Crossmatch
from starsieve.catalogues.evidence import evidence_of
from starsieve.catalogues.known import classes_of

__all__ = ["Crossmatch", "classes_of", "evidence_of"]
