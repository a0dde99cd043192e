"""Simulated stars of every class, for the demo and for planting in real curves.

A signal takes times in days and a random generator, and gives changes of V magnitude.
"""

from starsieve.simulation.kinds import KINDS, Kind

__all__ = ["KINDS", "Kind"]
