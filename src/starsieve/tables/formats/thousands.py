"""Counts written as 1.234 and 12.500, which would pass for decimals."""

import logging

import numpy as np
import polars as pl

from starsieve.arrays import Floats

log = logging.getLogger(__name__)

_GROUPED = r"^[1-9]\d{0,2}(\.\d{3})+$"
_SMALL = r"^[1-9]\d{0,2}$"
_FRACTION = r"^[+-]?[\d.]*[.,]\d+([eE][+-]?\d+)?$"
_MANY = 20  # fractions in a row with exactly three decimals, which rounding does not give by chance


def grouped_counts(cells: pl.Series, width: int, file: str) -> Floats | None:
    """Row after row, the counts of the cells whose points group thousands, and NaN for the others.

    None unless every point in the table could be such a one, and a column of `width` mixes those
    cells with small whole numbers. A fixed format would write 987.000, and a free one 12.5.
    """
    if _has_fractions(cells.head(2000)):  # most tables are settled by their first cells
        return None
    if not cells.str.contains(".", literal=True).any() or _has_fractions(cells):
        return None
    grouped, small = (
        cells.str.contains(form).fill_null(False).to_numpy() for form in (_GROUPED, _SMALL)
    )
    text = cells.filter(grouped)
    has_millions = text.str.contains(r"\..*\.").any()
    mixed = grouped.reshape(-1, width).any(axis=0) & small.reshape(-1, width).any(axis=0)
    if not (has_millions or mixed.any()):
        return None
    are_counts = has_millions or len(text) >= _MANY or text.str.ends_with("0").any()
    read_as = text[0].replace(".", "") if are_counts else "decimals"
    log.warning(
        f"{file}: numbers such as {text[0]} are read as {read_as}. If that is wrong, save the file "
        "with decimal points and no thousands separator."
    )
    if not are_counts:
        return None
    counts = np.full(len(cells), np.nan)
    counts[grouped] = text.str.replace_all(".", "", literal=True).cast(pl.Float64).to_numpy()
    return counts


def _has_fractions(cells: pl.Series) -> bool:
    return bool((cells.str.contains(_FRACTION) & ~cells.str.contains(_GROUPED)).any())
