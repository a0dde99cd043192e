"""From columns to points to stars."""
