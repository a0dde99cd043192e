"""Tables of rows and feature columns: the type, its readers and its writers."""

from starsieve.tables.labels import read_labels
from starsieve.tables.metadata import read_costs, read_metadata
from starsieve.tables.table import Table

__all__ = ["Table", "read_costs", "read_labels", "read_metadata"]
