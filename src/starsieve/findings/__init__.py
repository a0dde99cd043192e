"""What is found beside a star's class, and the detrending of dense photometry."""

from starsieve.findings.detrending import detrend
from starsieve.findings.flares import Flare, find_flares
from starsieve.findings.transits import Transit, find_transits

__all__ = ["Flare", "Transit", "detrend", "find_flares", "find_transits"]
