"""Other people's catalogues: reading them, and matching stars to them by position."""

from starsieve.catalogues.evidence import evidence_of

__all__ = ["evidence_of"]
