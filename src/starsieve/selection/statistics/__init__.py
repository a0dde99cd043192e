"""Tests of each column against the classes: effects, p-values and false discovery rates."""

from starsieve.selection.statistics.column_tests import (
    ColumnTests,
    benjamini_hochberg,
    run_column_tests,
)

__all__ = ["ColumnTests", "benjamini_hochberg", "run_column_tests"]
