"""Plots and self-contained HTML pages, from result objects."""
