"""What is found beside a star's class, and the detrending of dense photometry."""

from starsieve.findings.detrending import detrend

__all__ = ["detrend"]
