"""Review by eye: a small server on loopback, and its one page."""

from starsieve.vetting.api import review
from starsieve.vetting.server import Review

__all__ = ["Review", "review"]
