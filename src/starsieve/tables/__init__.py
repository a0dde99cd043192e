"""Tables of rows and feature columns: the type, its readers and its writers."""

from starsieve.tables.formats import looks_like_table
from starsieve.tables.labels import read_labels
from starsieve.tables.metadata import read_costs, read_metadata
from starsieve.tables.reading import read_table
from starsieve.tables.roles import drop, take_out, with_features
from starsieve.tables.table import Table
from starsieve.tables.transforms import transform
from starsieve.tables.writing import check_table_suffix, write_table

__all__ = [
    "Table",
    "check_table_suffix",
    "drop",
    "looks_like_table",
    "read_costs",
    "read_labels",
    "read_metadata",
    "read_table",
    "take_out",
    "transform",
    "with_features",
    "write_table",
]
