"""The period search."""
