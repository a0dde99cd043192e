"""Cut big inputs into bounded shares of whole stars."""

from starsieve.curves.partition.pieces import Partition
from starsieve.curves.partition.planning import plan

__all__ = ["Partition", "plan"]
