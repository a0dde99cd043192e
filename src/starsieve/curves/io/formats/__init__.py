"""From bytes, or from objects in memory, to columns."""
