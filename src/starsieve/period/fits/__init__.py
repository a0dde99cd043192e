"""Fits of a series at one frequency: harmonics, eclipses, and the folded curve."""
