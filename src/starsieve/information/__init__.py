"""Discretising and counting: what every information criterion stands on."""

from starsieve.information.binning import DISCRETIZERS, Bins, discretize
from starsieve.information.counting import TIE, Counter, without_noise

__all__ = ["DISCRETIZERS", "TIE", "Bins", "Counter", "discretize", "without_noise"]
