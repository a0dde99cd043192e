"""Whether labels that are numbers stand for classes or measure something."""

import logging
import re

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats
from starsieve.errors import StarsieveError, some_of
from starsieve.files.cells import to_numbers
from starsieve.tables.columns import plain
from starsieve.tables.roles import FEW_CLASSES, NOT_CLASSES, check_classes
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

OUTCOMES = ("auto", "classes", "numbers")
MOST_CODES = 10
_CODE = re.compile(r"\w*(class|cluster|group|type|category|code|leiden|louvain)(es|s|id)?")
_MEASURE = re.compile(
    r"(age|dose|time|weight)(at\w+|point|mg|kg|yrs?)?|ph|bmi|\w*(score|hour|day|week|month|year)s?"
)


def as_numbers(labels: Array) -> Floats:
    """NaN for text."""
    return to_numbers(pl.Series(labels, dtype=pl.String)).to_numpy()


def count_up(values: Floats) -> bool:
    """Whether sorted numbers run from -1, 0 or 1 in steps of one, with few gaps."""
    is_whole = not (values % 1).any()
    return bool(is_whole and abs(values[0]) <= 1 and np.ptp(values) <= 1.25 * len(values))


def measured_outcome(table: Table, outcome: str | None) -> Floats | None:
    """The labels as numbers, or None if they are classes. Every row has a label.

    With "auto" they are numbers unless they plainly are codes. With None only classes will do.
    """
    labels = np.asarray(table.y)
    if outcome == "classes" or (table.label_levels and outcome != "numbers"):
        return None
    numbers = as_numbers(labels)
    is_text = ~np.isfinite(numbers)
    values, sizes = np.unique(numbers[~is_text], return_counts=True)
    has_slips = len(values) > MOST_CODES and 4 * is_text.sum() <= len(labels)
    if is_text.any() and (outcome == "numbers" or (outcome and has_slips)):
        raise StarsieveError(
            f"The labels are numbers, but {str(labels[is_text][0])!r} for the sample "
            f"{table.ids[is_text.argmax()]}. Correct it, leave it empty, or add `drop_class=`."
        )
    are_plain = is_text.any() or _are_codes(values, sizes, plain(table.label_name))
    if outcome == "numbers" or (outcome and not are_plain):
        return numbers
    check_classes(labels)
    if not are_plain and len(values) > FEW_CLASSES and (values % 1).any():
        raise StarsieveError(f"The labels: {some_of(np.unique(labels), 6)} {NOT_CLASSES}")
    if not are_plain:
        log.warning(
            f"The labels are numbers, and are taken for {len(values)} classes without an order. "
            "Only select, with ftest or lasso, takes them for a measurement."
        )
    return None


def _are_codes(values: Floats, sizes: Array, name: str) -> bool:
    if len(values) <= 2:
        return True
    if _MEASURE.fullmatch(name) or (values % 1).any():
        return False
    repeat = len(values) <= FEW_CLASSES or 4 * (sizes == 1).sum() < len(values)
    if _CODE.fullmatch(name):
        return bool(repeat and (count_up(values) or len(values) <= MOST_CODES))
    return bool(repeat and count_up(values) and len(values) <= MOST_CODES)
