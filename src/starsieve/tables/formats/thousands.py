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
    for part in (cells.head(2000), cells):  # most tables are settled by their first cells
        if (part.str.contains(_FRACTION) & ~part.str.contains(_GROUPED)).any():
            return None
        if part is cells and not part.str.contains(".", literal=True).any():
            return None
    grouped, small = (
        cells.str.contains(form).fill_null(False).to_numpy() for form in (_GROUPED, _SMALL)
    )
    if not (grouped.reshape(-1, width).any(axis=0) & small.reshape(-1, width).any(axis=0)).any():
        return None
    text = cells.filter(grouped)
    are_counts = len(text) >= _MANY or text.str.contains(r"0$|\..*\.").any()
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
