"""Tables of rows and feature columns: the type, its readers and its writers."""

from starsieve.tables.table import Table

__all__ = ["Table"]
