"""Plots and self-contained HTML pages, from result objects."""

from starsieve.report.classify import ClassifyReport
from starsieve.report.compare import comparison_report
from starsieve.report.completeness import completeness_report
from starsieve.report.describe import description_report
from starsieve.report.evaluate import evaluation_report
from starsieve.report.frequencies import plot_frequencies
from starsieve.report.select import selection_report
from starsieve.report.stars import plot_stars

__all__ = [
    "ClassifyReport",
    "comparison_report",
    "completeness_report",
    "description_report",
    "evaluation_report",
    "plot_frequencies",
    "plot_stars",
    "selection_report",
]
