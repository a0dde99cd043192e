"""One star in full: what a catalogue entry needs, and why the model gave its class."""

from starsieve.description.api import describe
from starsieve.description.records import Band, Description, Rival

__all__ = ["Band", "Description", "Rival", "describe"]
