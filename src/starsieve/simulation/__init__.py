"""Simulated stars of every class: to train on, to measure completeness with, and for the demo."""

from starsieve.simulation.inject import inject
from starsieve.simulation.kinds import KINDS, Kind, Signal, simulate
from starsieve.simulation.signals.cycles import Cycle
from starsieve.simulation.templates import Templates

__all__ = ["KINDS", "Cycle", "Kind", "Signal", "Templates", "inject", "simulate"]
